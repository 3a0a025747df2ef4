//! IR for C prototypes: naive text is generated, and the rewriter lowers it like any other.

use std::borrow::Cow;
use std::rc::Rc;

use eightbyte_abi::{Arch, Kind, Names, Target, TypeId, Types, Wire, WireStruct};
use eightbyte_report::plan::{self, Plans};
use eightbyte_report::{Diagnostic, Severity, Span};
use rustc_hash::FxHashMap;

use crate::module::{Module, Options, Origin, Reading, read_from};
use crate::planner::{Header, Prototype, is_non_trivial, symbol};
use crate::rewrite::{Lowered, lower};
use crate::slot_at;
use crate::stubs::{Form, List, Slot, Slots};
use crate::syntax::quoted;

/// The declaration, the caller, the callee and the body.
const FUNCTIONS_WITH_STUBS: usize = 4;

/// A module for a header, before and after lowering.
#[derive(Clone, Debug)]
pub struct Declared {
    pub naive: String,
    /// Its marks' functions index the header's prototypes.
    pub lowered: Lowered,
}

/// Writes a `declare` for each prototype and, with `stubs`, a caller and a callee.
///
/// # Errors
/// A prototype passes a type that has no layout, or its stubs would need `inalloca`.
pub fn declare(
    header: &Header,
    target: &Target,
    stubs: bool,
    llvm: Option<u32>,
) -> Result<Declared, Vec<Diagnostic>> {
    declare_with(header, target, Wishes { stubs, llvm, ..Wishes::default() })
}

/// How to declare a header.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    pub stubs: bool,
    pub llvm: Option<u32>,
    /// Plans that beat the target's. A callee stub has its function's.
    pub plans: Option<Plans>,
    /// By prototype: a comment for the line above its declaration.
    pub remarks: Vec<Option<String>>,
}

/// Like [`declare`], with more to choose.
///
/// # Errors
/// As for [`declare`], or a plan does not fit.
pub fn declare_with(
    header: &Header,
    target: &Target,
    wishes: Wishes,
) -> Result<Declared, Vec<Diagnostic>> {
    let Wishes { stubs, llvm, mut plans, remarks } = wishes;
    check_layouts(header)?;
    let mut writer = Writer {
        types: header.types,
        has_typed_pointers: llvm.is_some_and(|version| version < 15),
        has_stubs: stubs,
        usual_features: Target::parse(target.triple()).ok().and_then(|it| it.register_features()),
        symbols: Names::default(),
        defined: Names::default(),
        forms: Vec::new(),
        definitions: String::new(),
        functions: String::new(),
    };
    // Which prototype each function of the module serves, and the prototypes that it is bound to.
    let (mut owners, mut bound, mut firsts) = (Vec::new(), Vec::new(), Vec::new());
    for (prototype, index) in header.prototypes.iter().zip(0..) {
        if writer.symbols.intern(&prototype.symbol).0 as usize == firsts.len() {
            firsts.push((prototype, index));
        }
    }
    for (prototype, index) in firsts {
        owners.resize(owners.len() + if stubs { FUNCTIONS_WITH_STUBS } else { 1 }, index);
        let remark = remarks.get(index as usize).and_then(Option::as_deref);
        let target = prototype.target.as_ref().unwrap_or(target);
        if let Some(symbol) = writer.prototype(prototype, target, remark) {
            bound.push(prototype.clone());
            bound.push(Prototype { symbol, ..prototype.clone() });
        }
    }
    plans.iter_mut().for_each(|plans| plan_callee_stubs(plans, &bound));
    let naive = writer.finish(target);
    let options = Options {
        target: Some(target.clone()),
        assume: Some(Reading::Naive),
        llvm,
        plans,
        ..Options::default()
    };
    let header = if stubs { &Header { types: header.types, prototypes: &bound } } else { header };
    let module = read_from(Origin::Header, &naive, &options);
    let mut lowered =
        lower(&module, Some(header)).map_err(|errors| for_user(errors, &module, stubs))?;
    lowered.diagnostics = for_user(lowered.diagnostics, &module, stubs);
    for mark in &mut lowered.marks {
        mark.function = mark.function.map(|function| owners[function as usize]);
    }
    Ok(Declared { naive, lowered })
}

/// The positions are in text that the user has not seen, and a callee stub only repeats what is
/// said of its function.
fn for_user(diagnostics: Vec<Diagnostic>, module: &Module, has_stubs: bool) -> Vec<Diagnostic> {
    let is_in_callee = |span: Span| {
        let function = module.functions().partition_point(|it| it.span.end <= span.start);
        has_stubs && function % FUNCTIONS_WITH_STUBS == 2
    };
    let mut kept: Vec<_> =
        diagnostics.into_iter().filter(|it| it.severity != Severity::Note).collect();
    if !kept.iter().all(|it| it.span.is_some_and(is_in_callee)) {
        kept.retain(|it| !it.span.is_some_and(is_in_callee));
    }
    kept.into_iter().map(|diagnostic| Diagnostic { span: None, ..diagnostic }).collect()
}

/// `bound` has each prototype and then that of its callee stub.
fn plan_callee_stubs(plans: &mut Plans, bound: &[Prototype]) {
    let stubs: FxHashMap<_, _> =
        bound.chunks(2).map(|pair| (symbol(&pair[0].symbol), &pair[1].symbol)).collect();
    let for_stub = |function: &plan::Function| {
        let plan = function.plan.as_ref()?;
        let name = stubs.get(symbol(plan.symbol.as_ref().unwrap_or(&function.name)))?;
        let plan = Some(plan::Plan { symbol: None, ..plan.clone() });
        Some(plan::Function { name: (*name).clone(), plan, kind: function.kind })
    };
    let added: Vec<_> = plans.functions.iter().filter_map(for_stub).collect();
    plans.functions.extend(added);
}

fn check_layouts(Header { types, prototypes }: &Header) -> Result<(), Vec<Diagnostic>> {
    let errors: Vec<_> = (prototypes.iter())
        .filter_map(|Prototype { symbol, signature, .. }| {
            let result = Some(&signature.result).filter(|&&ty| types.plain_kind(ty) != Kind::Void);
            let (ty, cause) = result
                .into_iter()
                .chain(&signature.params)
                .find_map(|&ty| Some((ty, types.layout(ty).err()?)))?;
            let message = format!("`{symbol}` cannot pass `{}` by value: {cause}", types.spell(ty));
            Some(Diagnostic::new(Severity::Error, None, message))
        })
        .collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

struct Writer<'a> {
    types: &'a Types,
    has_typed_pointers: bool,
    has_stubs: bool,
    /// The triple's own, which a declaration need not state. The back end needs them on a definition.
    usual_features: Option<String>,
    symbols: Names,
    /// The named structs that have a definition.
    defined: Names,
    /// By C type.
    forms: Vec<Option<Rc<Form>>>,
    definitions: String,
    functions: String,
}

impl Writer<'_> {
    /// Writes one prototype, and gives the symbol of its callee stub.
    fn prototype(
        &mut self,
        prototype: &Prototype,
        target: &Target,
        remark: Option<&str>,
    ) -> Option<String> {
        let (slots, name) = (self.slots(prototype, target), quoted(&prototype.symbol));
        let has_names = has_names(prototype);
        let has_gap = self.has_stubs || self.functions.is_empty();
        self.functions.push_str(if has_gap { "\n" } else { "" });
        let lines = remark.into_iter().flat_map(|remark| remark.split(['\n', '\r']));
        lines.for_each(|line| self.functions.extend(["; ", line, "\n"]));
        self.functions.push_str("declare ");
        slots.write_head(
            &mut self.functions,
            &name,
            if has_names { List::Parameters } else { List::Types },
        );
        // It tells WebAssembly's back end that this ellipsis has no buffer.
        if slots.is_variadic && prototype.signature.is_unprototyped && target.arch == Arch::Wasm32 {
            self.functions.push_str(" \"no-prototype\"");
        }
        if slots.features != self.usual_features {
            slots.write_attributes(&mut self.functions);
        }
        self.functions.push('\n');
        self.has_stubs.then(|| {
            let [caller, callee, body] = ["caller", "callee", "body"].map(|role| {
                unique(&mut self.symbols, format!("{}_{role}", symbol(&prototype.symbol)))
            });
            slots.write_caller(&mut self.functions, &quoted(&caller), &name);
            slots.write_callee(&mut self.functions, &quoted(&callee), &quoted(&body));
            callee
        })
    }

    fn slots<'p>(&mut self, prototype: &'p Prototype, target: &Target) -> Slots<'p> {
        let (signature, given) = (&prototype.signature, &prototype.param_names);
        let is_complete = given.iter().flatten().count() == signature.params.len();
        let invents_names = self.has_stubs || (has_names(prototype) && !is_complete);
        let mut taken = Names::default();
        for name in given.iter().flatten().filter(|_| invents_names) {
            taken.intern(name);
        }
        let has_result = self.types.plain_kind(signature.result) != Kind::Void;
        let mut slot = |ty, param: Option<usize>| {
            let name = match (param, param.and_then(|index| given.get(index)?.as_deref())) {
                (_, Some(name)) => Cow::Borrowed(name),
                _ if !invents_names => Cow::Borrowed(""),
                (Some(index), _) => unique(&mut taken, format!("arg{index}")).into(),
                (None, _) => unique(&mut taken, "result".to_owned()).into(),
            };
            let form = self.form(ty);
            Slot { name, is_address: form.is_pinned && param.is_some(), form }
        };

        // Clang calls a function with no prototype as a variadic one on x86-64 System V alone.
        let is_called_plainly =
            signature.is_unprototyped && !target.uses_sysv64(signature.convention);
        Slots {
            params: signature.params.iter().enumerate().map(|(i, &ty)| slot(ty, Some(i))).collect(),
            result: has_result.then(|| slot(signature.result, None)),
            is_variadic: signature.variadic && !(self.has_stubs && is_called_plainly),
            features: target.register_features(),
        }
    }

    fn form(&mut self, ty: TypeId) -> Rc<Form> {
        let known = slot_at(&mut self.forms, ty.0 as usize).take();
        let form = known.unwrap_or_else(|| Rc::new(self.new_form(ty)));
        self.forms[ty.0 as usize].insert(form).clone()
    }

    fn new_form(&mut self, ty: TypeId) -> Form {
        let wire = self.types.value_type(ty);
        self.define_structs(&wire);
        let size = self.types.size(ty);
        let text = self.spelled(&wire);
        let stored = match (self.types.underlying_kind(ty), &wire) {
            (Kind::Bool | Kind::BitInt { .. }, &Wire::Int(bits)) if bits % 8 != 0 => {
                format!("i{}", size * 8)
            }
            _ => text.clone(),
        };
        let is_signed = matches!(self.types.underlying_kind(ty), Kind::BitInt { signed: true, .. });
        Form {
            pointer: if self.has_typed_pointers { format!("{stored}*") } else { "ptr".to_owned() },
            ty: text,
            stored,
            align: self.types.layout(ty).map_or(1, |layout| layout.align),
            is_pinned: self.has_stubs && is_non_trivial(self.types, ty),
            widening: if is_signed { "sext" } else { "zext" },
        }
    }

    fn define_structs(&mut self, wire: &Wire) {
        match wire {
            Wire::Array(_, element) => self.define_structs(element),
            Wire::Struct(body) => {
                if let Some(name) = &body.name {
                    if self.defined.find(name).is_some() {
                        return;
                    }
                    self.defined.intern(name);
                    let body = self.spelled_body(body);
                    self.definitions.extend(["%", name, " = type ", &body, "\n"]);
                }
                body.fields.iter().for_each(|field| self.define_structs(field));
            }
            _ => {}
        }
    }

    fn spelled(&self, wire: &Wire) -> String {
        match wire {
            _ if !self.has_typed_pointers => wire.to_string(),
            Wire::Pointer { address_space: 0 } => "i8*".to_owned(),
            Wire::Pointer { address_space } => format!("i8 addrspace({address_space})*"),
            Wire::Array(length, element) => format!("[{length} x {}]", self.spelled(element)),
            Wire::Struct(body) if body.name.is_none() => self.spelled_body(body),
            _ => wire.to_string(),
        }
    }

    fn spelled_body(&self, body: &WireStruct) -> String {
        if !self.has_typed_pointers {
            return body.body().to_string();
        }
        let fields: Vec<_> = body.fields.iter().map(|field| self.spelled(field)).collect();
        let [open, close] = if body.packed { ["<{", "}>"] } else { ["{", "}"] };
        format!("{open} {} {close}", fields.join(", "))
    }

    fn finish(self, target: &Target) -> String {
        let (layout, triple) = (target.data_layout().as_str(), target.triple());
        let gap = if self.definitions.is_empty() { "" } else { "\n" };
        format!(
            "target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n{gap}{}{}",
            self.definitions, self.functions
        )
    }
}

fn has_names(prototype: &Prototype) -> bool {
    prototype.param_names.iter().any(Option::is_some)
}

fn unique(taken: &mut Names, mut name: String) -> String {
    while taken.find(&name).is_some() {
        name.push('_');
    }
    taken.intern(&name);
    name
}
