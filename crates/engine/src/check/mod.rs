//! Holds callers, callees and prototypes against one another.
//!
//! ```
//! use eightbyte_engine::check::check;
//! use eightbyte_report::check::{Agreement, CheckInput, CheckRequest};
//!
//! let input = |name: &str, text: &str| CheckInput { name: name.into(), text: text.into(), wasm: None };
//! let inputs = vec![
//!     input("api.h", "struct P { int x, y; }; void f(struct P p);"),
//!     input("user.ll", "declare void @f({ i32, i32 })"),
//! ];
//! let found = check(CheckRequest { inputs, ..CheckRequest::default() });
//! assert_eq!(found.verdict, Agreement::Mismatch);
//! ```

mod claim;
mod footprint;
mod inputs;
mod mentions;
pub(crate) mod places;
mod wasm;
pub(crate) mod written;

use eightbyte_report::check::{Agreement, Check, CheckRequest, Party, Role, Symbol, Unmatched};
use eightbyte_report::{Diagnostic, Message, Request, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analysis, Input};
use crate::lines::Lines;
use crate::settings::refusal;
use claim::{Claim, Context};
use inputs::{Contents, Inputs};
use mentions::Mention;
pub use wasm::wasm_report;

/// Types are forgotten after each batch of symbols. A bounded number keeps the time linear.
const BATCHES: usize = 16;

/// Hears of each input once it has been read, with its messages, whose spans point into it.
pub type Listener<'a> = &'a mut dyn FnMut(&Analysis, &[Message]);

/// Checks inputs whose includes are among the request's own `files`.
pub fn check(request: CheckRequest) -> Check {
    check_with(request, &Analysis::for_lowering, &mut |_, _| {}).0
}

/// Like [`check`], with includes from wherever `read` finds them. Also gives the errors that
/// belong to no one input, of which `listen` does not hear.
pub fn check_with(
    request: CheckRequest,
    read: &dyn Fn(Request) -> Analysis,
    listen: Listener<'_>,
) -> (Check, Vec<Message>) {
    let (inputs, mut errors) = Inputs::read(request, read);
    let mentions = if errors.is_empty() { inputs.mentions() } else { Vec::new() };
    let mut checker = Checker {
        inputs: &inputs,
        context: Context::new(&inputs.target),
        lines: FxHashMap::default(),
        has_unstated: false,
    };
    let (functions, unmatched, common) = checker.symbols(&mentions);
    let mut diagnostics = Vec::new();
    for text in inputs.files.iter().filter_map(|file| file.text()) {
        diagnostics.extend(located(&text.analysis, text.diagnostics.clone(), listen));
    }
    let is_error = |message: &Message| message.severity == Severity::Error;
    if common == 0 && errors.is_empty() && !diagnostics.iter().any(is_error) {
        errors.push(nothing_in_common(&inputs));
    }
    let errors: Vec<_> = errors.into_iter().map(unplaced).collect();
    diagnostics.extend(errors.iter().cloned());

    let is_whole = !diagnostics.iter().any(is_error);
    let least = if is_whole { Agreement::Agree } else { Agreement::Undecided };
    let verdict = functions.iter().map(|symbol| symbol.status).fold(least, Agreement::max);
    let assumptions = inputs.files.iter().find_map(|file| Some(&file.text()?.analysis.assumptions));
    let check = Check {
        schema: 1,
        target: inputs.triple.clone(),
        compiler: assumptions.map_or("clang 22".into(), |own| own.compiler.clone()),
        options: assumptions.map(|own| own.options.clone()).unwrap_or_default(),
        verdict,
        summary: summary(verdict, &functions, unmatched.len(), is_whole),
        limits: checker.limits(),
        diagnostics,
        functions,
        unmatched,
    };
    (check, errors)
}

/// Messages for a result that holds several inputs, where a span would not say which it is in.
pub(crate) fn located(
    analysis: &Analysis,
    diagnostics: Vec<Diagnostic>,
    listen: Listener<'_>,
) -> Vec<Message> {
    let mut messages = analysis.locate(diagnostics);
    listen(analysis, &messages);
    messages.iter_mut().for_each(|message| message.span = None);
    messages
}

fn unplaced(Diagnostic { severity, message, help, .. }: Diagnostic) -> Message {
    Message { severity, message, help, file: None, line: None, column: None, span: None }
}

/// `2 breaking, 1 added`, without what there is none of.
pub(crate) fn counted(counts: &[(usize, &str)]) -> String {
    let present = counts.iter().filter(|(count, _)| *count > 0);
    present.map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ")
}

fn nothing_in_common(inputs: &Inputs) -> Diagnostic {
    let has_rust = inputs.files.iter().filter_map(|file| file.text()).any(|text| {
        matches!(&text.analysis.input, Input::Ir(input) if mentions::is_rustc(&input.module))
    });
    refusal("the inputs have no symbol in common, so nothing was compared").with_help(match has_rust {
        true => "rustc declares only the foreign functions that are used: take the address of each in a `#[unsafe(no_mangle)]` function",
        false => "give two or more of a header, `.ll` files and `.wasm` files; C++ symbols are mangled unless they are `extern \"C\"`",
    })
}

fn summary(verdict: Agreement, symbols: &[Symbol], unmatched: usize, is_whole: bool) -> String {
    let count = |status| symbols.iter().filter(|symbol| symbol.status == status).count();
    let of_all = |count: usize| match symbols.len() {
        1 => "the 1 symbol that was compared".to_owned(),
        2 if count == 2 => "both symbols that were compared".to_owned(),
        all if count == all => format!("all {all} symbols that were compared"),
        all => format!("{count} of the {all} symbols that were compared"),
    };
    let lead = match verdict {
        _ if symbols.is_empty() => "Undecided: nothing was compared".to_owned(),
        Agreement::Agree => format!("The places agree for {}", of_all(symbols.len())),
        Agreement::Undecided => format!(
            "Undecided: the places are known to be the same for {}",
            of_all(count(Agreement::Agree))
        ),
        Agreement::Mismatch => format!("Mismatch in {}", of_all(count(Agreement::Mismatch))),
    };
    let unmatched = match unmatched {
        0 => String::new(),
        1 => "; 1 prototype had no counterpart".to_owned(),
        count => format!("; {count} prototypes had no counterpart"),
    };
    let unread =
        if is_whole || symbols.is_empty() { "" } else { "; the input could not be fully read" };
    format!("{lead}{unmatched}{unread}.")
}

struct Checker<'a> {
    inputs: &'a Inputs,
    context: Context<'a>,
    /// By input and file.
    lines: FxHashMap<(usize, u32), Lines>,
    has_unstated: bool,
}

impl<'a> Checker<'a> {
    /// The symbols that were compared, the prototypes that were not, and how many symbols the
    /// inputs share.
    fn symbols(&mut self, mentions: &'a [Mention<'a>]) -> (Vec<Symbol>, Vec<Unmatched>, usize) {
        let (mut positions, mut groups) = (FxHashMap::default(), Vec::<Vec<_>>::new());
        for mention in mentions {
            let key = (mention.symbol.as_str(), mention.is_local.then_some(mention.input));
            let position = *positions.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(mention);
        }
        let (mut symbols, mut unmatched, mut common) = (Vec::new(), Vec::new(), 0);
        let batch = (groups.len() / BATCHES).max(256);
        for (at, group) in groups.into_iter().enumerate() {
            if at % batch == batch - 1 {
                self.context = Context::new(&self.inputs.target);
            }
            let first = group[0];
            let is_shared = group.iter().any(|other| other.input != first.input)
                || self.inputs.files.len() == 1 && group.len() > 1;
            if group.len() > 1 {
                // A module's calls are held against its own functions too, but that is worth no line.
                let symbol = self.symbol(&group);
                symbols
                    .extend((is_shared || symbol.status == Agreement::Mismatch).then_some(symbol));
            }
            if !is_shared && first.role == Role::Prototype {
                let (file, line) = self.locate(first);
                unmatched.push(Unmatched {
                    name: first.name.clone(),
                    file,
                    line: line.unwrap_or(1),
                });
            }
            common += usize::from(is_shared);
        }
        (symbols, unmatched, common)
    }

    fn symbol(&mut self, group: &[&'a Mention<'a>]) -> Symbol {
        let mut claims: Vec<_> =
            (group.iter()).map(|mention| Claim::new(mention, &mut self.context)).collect();
        let first = (0..claims.len()).min_by_key(|&at| claims[at].rank()).unwrap_or(0);
        claims[..=first].rotate_right(1);
        let (mut parties, mut seen) = (Vec::with_capacity(claims.len()), FxHashSet::default());
        for claim in &claims {
            let (status, problems) = match parties.is_empty() {
                true => (Agreement::Agree, Vec::new()),
                false => claims[0].judge(claim, &mut self.context),
            };
            // A call that is written as its declaration is adds nothing.
            let is_fresh = seen.insert((claim.mention.input, &claim.signature, problems.clone()));
            if !is_fresh && claim.mention.role == Role::Call {
                continue;
            }
            self.has_unstated |= claim.is_unstated() && claim.mention.role == Role::Prototype;
            let (file, line) = self.locate(claim.mention);
            let (signature, places) = (claim.signature.clone(), claim.places.clone());
            parties.push(Party {
                role: claim.mention.role,
                file,
                line,
                signature,
                places,
                status,
                problems,
            });
        }
        let status = parties.iter().map(|party| party.status).max().unwrap_or_default();
        Symbol { name: claims[0].mention.name.clone(), status, parties }
    }

    fn locate(&mut self, mention: &Mention<'_>) -> (String, Option<u32>) {
        let file = &self.inputs.files[mention.input];
        let source = file
            .text()
            .zip(mention.span)
            .and_then(|(own, span)| Some((own.analysis.source(span.file)?, span)));
        let Some(((name, text), span)) = source else { return (file.name.clone(), None) };
        let lines =
            self.lines.entry((mention.input, span.file)).or_insert_with(|| Lines::new(text));
        (name.to_owned(), Some(lines.at(span.start) + 1))
    }

    fn limits(&self) -> Vec<String> {
        let files = &self.inputs.files;
        let has = |wanted: fn(&Input) -> bool| {
            files.iter().filter_map(|file| file.text()).any(|own| wanted(&own.analysis.input))
        };
        let has_wasm = files.iter().any(|file| matches!(file.contents, Contents::Wasm(_)));
        let has_ir = has(|input| matches!(input, Input::Ir(_)));
        let limits = [
            (
                has_ir,
                "Registers, stack bytes and extension were compared. IR does not show members or pointees, so those were not, nor were indirect calls.",
            ),
            (
                has_wasm,
                "Of a `.wasm` file, only function types were compared. It does not show members, pointees or extension.",
            ),
            (
                !has_ir && !has_wasm,
                "Registers, stack bytes and extension were compared. Members and pointees were not; `diff` compares those.",
            ),
            (
                self.has_unstated,
                "A function that is declared as `f()` has no prototype, so only its result was compared.",
            ),
            (
                has(|input| matches!(input, Input::C(unit) if unit.is_partial)),
                "Part of a header could not be read, and what it declares was not compared.",
            ),
        ];
        limits.into_iter().filter(|limit| limit.0).map(|limit| limit.1.to_owned()).collect()
    }
}
