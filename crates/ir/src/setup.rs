//! The target of a module, and which of its settings the output has to state.

use eightbyte_abi::{Arch, DataLayout, TARGETS, Target};
use eightbyte_report::plan::Others;
use eightbyte_report::{Diagnostic, Severity, Span};
use memchr::memmem;

use crate::dialect::{Dialect, LLVMLITE_TRIPLE};
use crate::module::Options;
use crate::syntax::{Cursor, Kind, Setting, Tree, span};

/// Where the output's data layout comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LayoutSource {
    #[default]
    Module,
    Target,
    /// It has none, and the target's serves only to classify.
    Nowhere,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Setup {
    /// With the module's layout, and with the options applied.
    pub target: Target,
    pub layout: LayoutSource,
    pub states_triple: bool,
    /// The name in the module's flag `target-abi`, between its quotes.
    pub abi_flag: Option<Span>,
    /// The module was written for another kind of target, or for one that is not known.
    pub is_foreign: bool,
    /// What has no plan of its own stays as it is written.
    pub keeps_others: bool,
}

fn refusal(message: String) -> Diagnostic {
    Diagnostic::new(Severity::Error, None, message)
}

/// Whether code for one can be code for the other.
fn is_same_kind(a: &Target, b: &Target) -> bool {
    a.arch == b.arch && a.data_layout() == b.data_layout()
}

impl Setup {
    pub fn new(
        text: &str,
        tree: &Tree,
        options: &Options,
        dialect: Dialect,
    ) -> Result<Self, Diagnostic> {
        let is_given =
            |setting: &Setting| !matches!(&text[setting.value.range()], "" | LLVMLITE_TRIPLE);
        let own = tree.triple.filter(is_given).map(|triple| {
            Target::parse(&text[triple.value.range()]).map_err(|error| {
                let help = match text[triple.value.range()].starts_with("spir") {
                    true => "for Intel's GPU convention, give --target igc",
                    false => {
                        "`eightbyte targets` lists the targets, and --target overrides the module's"
                    }
                };
                Diagnostic::error(triple.value, error.to_string()).with_help(help)
            })
        });
        let others = options.plans.as_ref().map(|plans| plans.others);
        let named = named_target(options, own.as_ref())?;
        let keeps_others = others.is_some_and(|o| o.map_or(named.is_none(), |o| o == Others::Keep));
        if let (None, Some(Err(error)), false) = (&named, &own, keeps_others) {
            return Err(error.clone());
        }
        let is_named = named.is_some();
        let mut target = named.unwrap_or_default();
        let is_igc = target.arch == Arch::Igc;
        // Neither a file of plans nor `igc` says what machine the module is for.
        let is_silent = is_igc || (others.is_some() && options.target.is_none());
        let own = own.map(Result::ok);
        let is_same_arch = own.iter().flatten().any(|own| own.arch == target.arch);
        let is_unknown = own == Some(None) && !is_named;
        let is_foreign = !is_silent
            && own
                .as_ref()
                .is_some_and(|own| own.as_ref().is_none_or(|own| !is_same_kind(own, &target)));
        let usual = own.as_ref().and_then(Option::as_ref).filter(|_| is_igc).unwrap_or(&target);

        let written = tree.data_layout.filter(is_given).map(|written| written.value);
        let parse = |layout: &str| {
            DataLayout::parse(layout).map_err(|e| Diagnostic::new(Severity::Error, written, e))
        };
        let upgraded = |at: Span| parse(&dialect.upgraded_layout(&text[at.range()]));
        let mut kept = written.filter(|_| !is_foreign).map(upgraded).transpose()?;
        if own.is_none()
            && !is_igc
            && !keeps_others
            && kept.as_ref().is_some_and(|kept| is_for_another(kept, &target))
        {
            if !is_named || is_silent {
                let message = format!("this data layout is not for `{}`", target.triple());
                let error = Diagnostic::new(Severity::Error, written, message);
                return Err(error.with_help("name the module's target with --target"));
            }
            kept = None;
        }
        let layout = match (&kept, written) {
            (Some(_), _) => LayoutSource::Module,
            (None, None) if is_igc || others.is_some() => LayoutSource::Nowhere,
            (None, _) => LayoutSource::Target,
        };
        let data_layout =
            kept.map_or_else(|| parse(&dialect.own_layout(usual.data_layout().as_str())), Ok)?;
        target.set_data_layout(data_layout);
        let states_triple =
            !is_silent && own.flatten().is_none_or(|own| own.triple() != target.triple());
        let abi_flag = (is_named && !target.is_x86() && !is_igc).then(|| abi_flag(text)).flatten();
        if let Some(flag) = abi_flag.filter(|_| !is_foreign) {
            let name = &text[flag.range()];
            let refusal = |_| Diagnostic::error(flag, format!("the ABI `{name}` is not supported"));
            target.apply_option(&format!("-mabi={name}")).map_err(refusal)?;
        }
        apply_options(&mut target, options);
        let is_foreign = is_foreign && !is_same_arch || is_unknown;
        Ok(Self { target, layout, states_triple, abi_flag, is_foreign, keeps_others })
    }
}

/// The target that the options, the module or the plans name, in that order.
fn named_target(
    options: &Options,
    own: Option<&Result<Target, Diagnostic>>,
) -> Result<Option<Target>, Diagnostic> {
    let named = options.target.clone().or_else(|| own?.clone().ok());
    let Some(triple) = options.plans.as_ref().and_then(|plans| plans.target.as_deref()) else {
        return Ok(named);
    };
    let is_unknown = own.is_some_and(Result::is_err);
    match (named, Target::parse(triple).ok()) {
        (_, Some(planned)) if planned.arch == Arch::Igc && options.target.is_none() => {
            Ok(Some(planned))
        }
        (Some(named), Some(planned)) if is_same_kind(&named, &planned) => Ok(Some(named)),
        (None, None) => Ok(None),
        (None, Some(planned)) if !is_unknown => Ok(Some(planned)),
        (named, _) => {
            let named = named.map_or("another target".to_owned(), |t| format!("`{}`", t.triple()));
            let message = format!("the plans are for `{triple}`, and the module is for {named}");
            Err(refusal(message).with_help("to change the module's target, give --target"))
        }
    }
}

/// Whether a layout that comes with no triple is plainly some other target's.
fn is_for_another(layout: &DataLayout, target: &Target) -> bool {
    let usual = target.data_layout();
    let has_it = |&(triple, _): &(&str, &str)| {
        Target::parse(triple)
            .is_ok_and(|other| other.arch != target.arch && other.data_layout() == layout)
    };
    (layout.big_endian, layout.pointer(0).size) != (usual.big_endian, usual.pointer(0).size)
        || (layout != usual && TARGETS.iter().any(has_it))
}

/// The name in `!{i32 1, !"target-abi", !"name"}`.
fn abi_flag(text: &str) -> Option<Span> {
    const KEY: &str = "!\"target-abi\"";
    memmem::find_iter(text.as_bytes(), KEY).find_map(|at| {
        let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        let mut cursor = Cursor::new(text, (at + KEY.len()) as u32);
        let is_flag = !line.contains(';') && cursor.eat(b',') && cursor.eat_kind(Kind::Metadata);
        let name = Some(cursor.token).filter(|name| is_flag && name.kind == Kind::String)?;
        Some(span(name.start + 1, name.end - 1))
    })
}

fn apply_options(target: &mut Target, options: &Options) {
    for option in &options.machine {
        // One that does not suit the module's own triple, such as `-m64`, changes nothing.
        let _ = target.apply_option(option);
    }
    options.features.iter().for_each(|feature| target.apply_features(feature));
    target.abi_compat = options.abi_compat.or(target.abi_compat);
    target.compiler = options.compiler.unwrap_or(target.compiler);
}

/// The triple that a module's text states, found without reading the module.
pub fn stated_triple(text: &str) -> Option<&str> {
    memmem::find_iter(text.as_bytes(), "triple").find_map(|at| {
        let before = text[..at].trim_end_matches([' ', '\t']).strip_suffix("target")?;
        let indent = before.trim_end_matches([' ', '\t', '\u{feff}']);
        let mut cursor = Cursor::new(text, at as u32);
        let is_setting = indent.is_empty() || indent.ends_with(['\n', '\r']);
        let is_setting = is_setting && cursor.eat_word("triple") && cursor.eat(b'=');
        cursor.spelling().strip_prefix('"')?.strip_suffix('"').filter(|_| is_setting)
    })
}
