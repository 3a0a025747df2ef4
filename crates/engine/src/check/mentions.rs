//! The places where the inputs give a symbol a signature.

use std::borrow::Cow;

use eightbyte_abi::{Convention, Role as WireRole, Target, WireParam, WireSignature};
use eightbyte_c::{Kind, Unit};
use eightbyte_ir::{Function, FunctionKind, Module, Param};
use eightbyte_report::check::{Role, WasmModule};
use eightbyte_report::{Span, WasmType};
use rustc_hash::{FxHashMap, FxHashSet};

use super::written::{aliases, plain_symbol, spell};

/// An IR function or call.
pub(super) struct Written<'a> {
    pub wire: Result<Cow<'a, WireSignature>, String>,
    /// A convention whose registers are not modelled.
    pub unmodelled: Option<String>,
    /// With the features of the function that it is, or that it stands in.
    pub target: &'a Target,
    pub names: Vec<Option<&'a str>>,
    /// A call through a declaration that has no prototype.
    pub is_unprototyped_call: bool,
    pub is_rustc: bool,
}

pub(super) enum Form<'a> {
    /// An index into the unit's functions.
    C(&'a Unit, usize),
    Ir(Box<Written<'a>>),
    Wasm(&'a WasmType),
}

pub(super) struct Mention<'a> {
    pub input: usize,
    /// What the linker matches.
    pub symbol: String,
    /// No other input can refer to it.
    pub is_local: bool,
    pub name: String,
    pub role: Role,
    pub span: Option<Span>,
    pub form: Form<'a>,
}

/// A function goes by its `import_name` or `export_name` if that is among `wasm_names`.
pub(super) fn of_header<'a>(
    input: usize,
    unit: &'a Unit,
    listed: &[usize],
    wasm_names: &FxHashSet<&str>,
) -> Vec<Mention<'a>> {
    let external = listed.iter().filter(|&&index| unit.functions[index].kind == Kind::External);
    let mention = |&index: &usize| {
        let function = &unit.functions[index];
        let renamed = function.wasm_name.clone().filter(|name| wasm_names.contains(name.as_str()));
        Mention {
            input,
            symbol: renamed
                .unwrap_or_else(|| plain_symbol(&function.ir_symbol(), unit.types.target())),
            is_local: false,
            name: function.name.clone(),
            role: Role::Prototype,
            span: Some(function.span),
            form: Form::C(unit, index),
        }
    };
    external.map(mention).collect()
}

pub(super) fn of_wasm(input: usize, module: &WasmModule) -> Vec<Mention<'_>> {
    let mentions = module.functions.iter().map(|function| Mention {
        input,
        symbol: function.name.clone(),
        is_local: false,
        name: function.name.clone(),
        role: function.role(),
        span: None,
        form: Form::Wasm(&function.ty),
    });
    mentions.collect()
}

/// Each function, and each call that differs from the earlier ones.
pub(super) fn of_module<'a>(input: usize, module: &'a Module) -> Vec<Mention<'a>> {
    let is_rustc = is_rustc(module);
    let mention = |name: &str, is_local, role, span, written| Mention {
        input,
        symbol: plain_symbol(name, module.target()),
        is_local,
        name: plain_symbol(name, module.target()).replace('\u{1}', ""),
        role,
        span: Some(span),
        form: Form::Ir(Box::new(written)),
    };
    let functions = module.functions().iter().filter(|own| own.kind != FunctionKind::Intrinsic);
    let written = |function: &'a Function| {
        let is_named = |name: &&str| !name.bytes().all(|byte| byte.is_ascii_digit());
        Written {
            wire: wire_of(module, function),
            unmodelled: match &function.kind {
                FunctionKind::OtherConvention(name) => Some(name.clone()),
                _ => None,
            },
            target: &function.target,
            names: function
                .params
                .iter()
                .map(|param| param.name.as_deref().filter(is_named))
                .collect(),
            is_unprototyped_call: false,
            is_rustc,
        }
    };
    let own = functions.clone().map(|own| {
        let role = if own.is_definition { Role::Definition } else { Role::Declaration };
        mention(&own.name, own.is_local, role, own.name_span, written(own))
    });
    let aliases = aliases(module).into_iter().map(|own| {
        mention(
            own.name,
            false,
            Role::Definition,
            own.span,
            written(&module.functions()[own.function]),
        )
    });
    let mut mentions: Vec<_> = own.chain(aliases).collect();

    let declared: FxHashMap<_, _> = functions.map(|own| (own.name.as_str(), own)).collect();
    let mut seen: FxHashMap<String, Vec<&Target>> = FxHashMap::default();
    for call in module.call_sites() {
        let callee = declared.get(call.callee.as_str());
        let is_unprototyped = callee.is_some_and(|own| {
            !own.is_definition && own.written.as_ref().is_ok_and(has_no_prototype)
        });
        let mut wire = call.written.map_err(|error| error.message);
        if let (Ok(wire), false) = (&mut wire, is_unprototyped) {
            wire.params.truncate(wire.fixed);
        }
        let target = &module.functions()[call.caller].target;
        let is_modelled = |keyword: &String| {
            Convention::from_keyword(keyword).is_some_and(|own| target.has_convention(own))
        };
        let unmodelled = call.convention.filter(|keyword| !is_modelled(keyword));
        let key = wire
            .as_ref()
            .map_or(call.callee.clone(), |wire| spell(&call.callee, wire, unmodelled.as_deref()));
        let targets = seen.entry(key).or_default();
        if !targets.contains(&target) {
            targets.push(target);
            let written = Written {
                wire: wire.map(Cow::Owned),
                unmodelled,
                target,
                names: Vec::new(),
                is_unprototyped_call: is_unprototyped,
                is_rustc,
            };
            mentions.push(mention(
                &call.callee,
                callee.is_some_and(|own| own.is_local),
                Role::Call,
                call.span,
                written,
            ));
        }
    }
    mentions
}

/// The reader takes an `sret` of an undefined type for a plain pointer, which would be a mismatch.
fn wire_of<'a>(module: &Module, function: &'a Function) -> Result<Cow<'a, WireSignature>, String> {
    let wire = function.written.as_ref().map_err(|error| error.message.clone())?;
    let is_lost = |(own, param): (&WireParam, &Param)| {
        own.role == WireRole::Plain && module.text()[param.span.range()].contains(" sret(")
    };
    match wire.params.iter().zip(&function.params).any(is_lost) {
        true => Err("the type of its `sret` is not defined".to_owned()),
        false => Ok(Cow::Borrowed(wire)),
    }
}

/// Clang declares C's `f()` as `f(...)`.
pub(super) fn has_no_prototype(wire: &WireSignature) -> bool {
    wire.variadic && wire.params.iter().all(|param| matches!(param.role, WireRole::Sret { .. }))
}

pub(super) fn is_rustc(module: &Module) -> bool {
    module.text().contains("!\"rustc version")
}
