//! Plans that are not a target's C convention: those of a file, and those of `igc`.

pub(crate) mod igc;

use eightbyte_report::plan::{Call, Exported, Function, Plan, Plans, VERSION, Versions};
use eightbyte_report::{Diagnostic, File, FunctionKind, Span};

use crate::analysis::{Analysis, Input};
use crate::describe::Depth;
use crate::settings::refusal;

/// The [`Span::file`] of the request's plans.
pub(crate) const PLAN_FILE: u32 = u32::MAX;

/// The longest file of plans, in bytes.
const MAX_PLANS: usize = 1 << 29;

impl Analysis {
    /// The plans of the listed functions and of their calls, as a file that a request can have.
    pub fn plans(&mut self) -> String {
        let answers = self
            .answers(&self.listed.clone(), Depth::Brief, crate::Plans::With)
            .into_iter()
            .flatten();
        let functions =
            answers.filter(|answer| answer.kind == FunctionKind::Function).filter_map(|answer| {
                let plan = answer.plan?;
                let name = plan.symbol.clone().unwrap_or(answer.name);
                let plan = Some(Plan { version: None, symbol: None, ..plan });
                Some(Function { name, kind: answer.kind, plan })
            });
        let mut calls = self.call_plans();
        calls.iter_mut().for_each(|call| call.plan.version = None);
        let plans = Plans {
            version: VERSION,
            target: Some(self.assumptions.target.clone()),
            options: self.assumptions.options.clone(),
            functions: functions.collect(),
            calls,
            ..Plans::default()
        };
        serde_json::to_string_pretty(&plans).unwrap_or_default() + "\n"
    }

    /// For IR: the plans of the calls that follow no function's, as a report lists them.
    pub fn call_plans(&self) -> Vec<Call> {
        match &self.input {
            Input::Ir(input) => input.exports().calls.clone(),
            _ => Vec::new(),
        }
    }

    /// The request's plans, if it has any.
    pub(crate) fn given_plans(&self) -> Result<Option<Plans>, Diagnostic> {
        self.request.plan.as_ref().filter(|_| cfg!(not(feature = "lean"))).map(read).transpose()
    }
}

/// Reads a file of plans, or the output of `explain --format json`.
fn read(file: &File) -> Result<Plans, Diagnostic> {
    let text = file.text.trim_start_matches('\u{feff}');
    let refuse = |cause: &str| refusal(format!("in the plans of `{}`: {cause}", file.name));
    let malformed = |error: serde_json::Error| {
        let (message, skipped) = (error.to_string(), file.text.len() - text.len());
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let [start, end] = [text.floor_char_boundary(at), text.ceil_char_boundary(at + 1)];
        let span =
            Span { file: PLAN_FILE, start: (skipped + start) as u32, end: (skipped + end) as u32 };
        Diagnostic { span: Some(span), ..refuse(&cause.replace("unknown variant", "unknown word")) }
    };
    if text.len() > MAX_PLANS {
        return Err(refuse(&format!("the file is larger than {} MiB", MAX_PLANS >> 20)));
    }
    if text.trim_start().starts_with('[') {
        let help = "`explain` prints a list for several targets: give it one";
        return Err(refuse("this is a list, and must be an object").with_help(help));
    }
    let Versions { version, schema } = serde_json::from_str(text).map_err(malformed)?;
    match (version, schema) {
        (Some(VERSION), _) => serde_json::from_str(text).map_err(malformed),
        (None, Some(1)) => {
            let Exported { target, options, functions, calls } =
                serde_json::from_str(text).map_err(malformed)?;
            if functions.iter().all(|function| function.plan.is_none()) && !functions.is_empty() {
                return Err(refuse("no function of this report has a `plan`"));
            }
            Ok(Plans {
                version: VERSION,
                target,
                options,
                others: None,
                functions,
                calls,
                is_exported: true,
            })
        }
        (Some(other), _) | (_, Some(other)) => {
            Err(refuse(&format!("this is version {other}, and only version {VERSION} is known")))
        }
        (None, None) => Err(refuse("there is no version").with_help("add `\"version\": 1`")),
    }
}
