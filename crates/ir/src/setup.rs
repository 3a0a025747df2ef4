//! The target of a module, and which of its settings the output has to state.

use eightbyte_abi::{Arch, DataLayout, TARGETS, Target, TargetError};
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

/// What a module's triple says.
enum Own {
    Nothing,
    Unknown(Diagnostic),
    Known(Target),
}

fn given(text: &str, setting: Option<Setting>) -> Option<Span> {
    Some(setting?.value).filter(|value| !matches!(&text[value.range()], "" | LLVMLITE_TRIPLE))
}

impl Own {
    fn new(text: &str, tree: &Tree) -> Self {
        let Some(triple) = given(text, tree.triple) else { return Self::Nothing };
        let help = match text[triple.range()].starts_with("spir") {
            true => "for Intel's GPU convention, give --target igc",
            false => "`eightbyte targets` lists the targets, and --target overrides the module's",
        };
        let unknown =
            |error: TargetError| Diagnostic::error(triple, error.to_string()).with_help(help);
        Target::parse(&text[triple.range()])
            .map_or_else(|error| Self::Unknown(unknown(error)), Self::Known)
    }

    fn target(&self) -> Option<&Target> {
        match self {
            Self::Known(target) => Some(target),
            _ => None,
        }
    }

    /// Whether it names a target, and one that is not like this one.
    fn is_unlike(&self, is_like: impl FnOnce(&Target) -> bool) -> bool {
        !matches!(self, Self::Nothing) && !self.target().is_some_and(is_like)
    }
}

impl Setup {
    pub fn new(
        text: &str,
        tree: &Tree,
        options: &Options,
        dialect: Dialect,
    ) -> Result<Self, Diagnostic> {
        let own = Own::new(text, tree);
        let named = named_target(options, &own)?;
        let others = options.plans.as_ref().map(|plans| plans.others);
        let keeps_others = others.is_some_and(|o| o.map_or(named.is_none(), |o| o == Others::Keep));
        if let (None, Own::Unknown(error), false) = (&named, &own, keeps_others) {
            return Err(error.clone());
        }
        let target = named.unwrap_or_default();
        let is_igc = target.arch == Arch::Igc;
        // Neither a file of plans nor `igc` says what machine the module is for.
        let retargets = options.target.is_some() && !is_igc;
        let is_replaced = retargets && own.is_unlike(|own| is_same_kind(own, &target));
        let is_foreign = !is_igc && own.is_unlike(|own| own.arch == target.arch);
        let mut setup = Self { target, keeps_others, is_foreign, ..Self::default() };
        let written = given(text, tree.data_layout);
        setup.choose_layout(text, written.filter(|_| !is_replaced), &own, retargets, dialect)?;
        if written.is_none() && (is_igc || others.is_some()) {
            setup.layout = LayoutSource::Nowhere;
        }
        setup.abi_flag = (!setup.target.is_x86() && !is_igc).then(|| abi_flag(text)).flatten();
        if let Some(flag) = setup.abi_flag.filter(|_| !is_replaced) {
            let name = &text[flag.range()];
            let refusal = |_| Diagnostic::error(flag, format!("the ABI `{name}` is not supported"));
            setup.target.apply_option(&format!("-mabi={name}")).map_err(refusal)?;
        }
        apply_options(&mut setup.target, options);
        setup.states_triple = (retargets || (others.is_none() && !is_igc))
            && own.target().is_none_or(|own| own.triple() != setup.target.triple());
        Ok(setup)
    }

    fn choose_layout(
        &mut self,
        text: &str,
        written: Option<Span>,
        own: &Own,
        retargets: bool,
        dialect: Dialect,
    ) -> Result<(), Diagnostic> {
        let refusal = |message| Diagnostic::new(Severity::Error, written, message);
        let upgraded = |at: Span| DataLayout::parse(&dialect.upgraded_layout(&text[at.range()]));
        let mut kept = written.map(upgraded).transpose().map_err(refusal)?;
        let is_igc = self.target.arch == Arch::Igc;
        let is_alone = matches!(own, Own::Nothing) && !is_igc && !self.keeps_others;
        if kept.take_if(|kept| is_alone && is_for_another(kept, &self.target)).is_some()
            && !retargets
        {
            let message = format!("this data layout is not for `{}`", self.target.triple());
            return Err(refusal(message).with_help("name the module's target with --target"));
        }
        self.layout = if kept.is_some() { LayoutSource::Module } else { LayoutSource::Target };
        let usual = own.target().filter(|_| is_igc).unwrap_or(&self.target).data_layout().as_str();
        let layout = kept.map_or_else(|| DataLayout::parse(&dialect.own_layout(usual)), Ok);
        self.target.set_data_layout(layout.map_err(refusal)?);
        Ok(())
    }
}

/// The target that the options, the module or the plans name, in that order.
fn named_target(options: &Options, own: &Own) -> Result<Option<Target>, Diagnostic> {
    let named = options.target.as_ref().or(own.target()).cloned();
    let Some(triple) = options.plans.as_ref().and_then(|plans| plans.target.as_deref()) else {
        return Ok(named);
    };
    let is_unknown = matches!(own, Own::Unknown(_));
    let suits = |named: &Target, planned: &Target| {
        let usual = Target::parse(named.triple());
        is_same_kind(named, planned)
            && usual.is_ok_and(|usual| usual.float_abi == planned.float_abi)
    };
    match (named, Target::parse(triple).ok()) {
        (_, Some(planned)) if planned.arch == Arch::Igc && options.target.is_none() => {
            Ok(Some(planned))
        }
        (Some(named), Some(planned)) if suits(&named, &planned) => Ok(Some(named)),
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
    let planned = options.plans.iter().flat_map(|plans| &plans.options);
    for option in planned.chain(&options.machine) {
        // One that is for C or for another triple, such as `-m64`, changes nothing.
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
