//! Plans that are not a target's C convention: those of a file, and those of `igc`.

pub(crate) mod igc;

use eightbyte_report::plan::{Call, Exported, Plans, VERSION, Versions};
use eightbyte_report::{Diagnostic, File};

use crate::analysis::{Analysis, Input};
use crate::settings::refusal;

/// The longest file of plans, in bytes.
const MAX_PLANS: usize = 1 << 29;

impl Analysis {
    /// For IR: the plans of the calls that follow no function's, for [`Report::calls`].
    ///
    /// [`Report::calls`]: eightbyte_report::Report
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
        let cause = error.to_string().replace("unknown variant", "unknown word");
        refuse(&cause).with_help("docs/plans.md describes the format")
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
            let Exported { target, functions, calls } =
                serde_json::from_str(text).map_err(malformed)?;
            if functions.iter().all(|function| function.plan.is_none()) && !functions.is_empty() {
                return Err(refuse("no function of this report has a `plan`"));
            }
            Ok(Plans {
                version: VERSION,
                target,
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
