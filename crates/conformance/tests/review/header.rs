//! Small random headers, held as data so that they can be edited.

use std::fmt::Write;

use eightbyte_conformance::Rng;

pub const SCALARS: [&str; 13] = [
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "long long",
    "float",
    "double",
    "long double",
    "float _Complex",
];
const RECORDS: usize = 4;
const CALLBACKS: usize = 2;
const FUNCTIONS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Scalar(&'static str),
    Enum,
    Record(usize),
    Callback(usize),
    Pointer(Box<Type>),
    Array(Box<Type>, usize),
    Typedef(Box<Type>),
}

/// A member or a parameter. Its `id` survives edits.
#[derive(Clone, Debug)]
pub struct Slot {
    pub id: usize,
    pub is_renamed: bool,
    pub ty: Type,
    pub bits: Option<usize>,
    /// A bit-field with no name.
    pub is_padding: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub is_union: bool,
    pub is_renamed: bool,
    pub members: Vec<Slot>,
    pub attribute: &'static str,
    pub pack: Option<usize>,
    pub base: Option<usize>,
    /// A C++ member function.
    pub special: &'static str,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub is_renamed: bool,
    pub is_removed: bool,
    pub result: Option<Type>,
    pub params: Vec<Slot>,
    pub is_variadic: bool,
    pub convention: &'static str,
}

#[derive(Clone, Debug)]
pub struct Header {
    pub is_cxx: bool,
    /// What the target puts before a C name.
    pub label_prefix: &'static str,
    pub enumeration: &'static str,
    pub records: Vec<Record>,
    pub callbacks: Vec<Function>,
    pub functions: Vec<Function>,
    /// Chooses among the orders in which the declarations may stand.
    pub order: u64,
}

pub const ENUMS: [&str; 4] = [
    "enum @E { @A, @B };",
    "enum @E { @A, @B, @C = -1 };",
    "enum __attribute__((packed)) @E { @A, @B };",
    "enum @E : long long { @A, @B };",
];

/// Only the records before `held` can be held by value.
pub fn random_type(rng: &mut Rng, held: usize, callbacks: usize) -> Type {
    match rng.below(20) {
        0..=4 if held > 0 => Type::Record(rng.below(held)),
        5..=7 => Type::Pointer(Box::new(Type::Record(rng.below(RECORDS)))),
        8 => Type::Pointer(Box::new(random_type(rng, held, callbacks))),
        9 | 10 if callbacks > 0 => Type::Callback(rng.below(callbacks)),
        11 => Type::Enum,
        _ => Type::Scalar(rng.pick(&SCALARS)),
    }
}

pub fn random_member(rng: &mut Rng, id: usize, record: usize) -> Slot {
    let (ty, bits) = match rng.below(10) {
        0 => (Type::Array(Box::new(random_type(rng, record, CALLBACKS)), rng.between(1, 3)), None),
        1 => (Type::Scalar(rng.pick(&["int", "unsigned", "short"])), Some(rng.between(1, 15))),
        _ => (random_type(rng, record, CALLBACKS), None),
    };
    Slot { id, is_renamed: false, ty, bits, is_padding: false }
}

/// `callbacks` is how many of them it may use.
pub fn random_param(rng: &mut Rng, id: usize, callbacks: usize) -> Slot {
    let ty = random_type(rng, RECORDS, callbacks);
    Slot { id, is_renamed: false, ty, bits: None, is_padding: false }
}

fn random_function(rng: &mut Rng, callbacks: usize) -> Function {
    Function {
        result: rng.percent(70).then(|| random_type(rng, RECORDS, callbacks)),
        params: (0..rng.between(1, 4)).map(|id| random_param(rng, id, callbacks)).collect(),
        is_variadic: rng.percent(5),
        ..Function::default()
    }
}

impl Header {
    pub fn random(rng: &mut Rng, is_cxx: bool, label_prefix: &'static str) -> Self {
        let mut record = |at| Record {
            is_union: !is_cxx && rng.percent(15),
            members: (0..rng.between(1, 4)).map(|id| random_member(rng, id, at)).collect(),
            base: (is_cxx && at > 0 && rng.percent(25)).then(|| rng.below(at)),
            ..Record::default()
        };
        Self {
            records: (0..RECORDS).map(&mut record).collect(),
            callbacks: (0..CALLBACKS).map(|at| random_function(rng, at)).collect(),
            functions: (0..FUNCTIONS).map(|_| random_function(rng, CALLBACKS)).collect(),
            enumeration: ENUMS[0],
            order: 0,
            is_cxx,
            label_prefix,
        }
    }

    /// Every name starts with `prefix`, so that many headers fit into one file.
    pub fn text(&self, prefix: &str) -> String {
        let mut writer = Writer { header: self, text: String::new(), typedefs: 0 };
        writer.declarations();
        writer.text.replace('@', prefix)
    }

    pub fn tag(&self, at: usize) -> String {
        format!("@{}{at}", if self.records[at].is_renamed { "Renamed" } else { "R" })
    }

    pub fn record_type(&self, at: usize) -> String {
        format!("{} {}", if self.records[at].is_union { "union" } else { "struct" }, self.tag(at))
    }

    pub fn function_name(&self, at: usize) -> String {
        format!("@{}{at}", if self.functions[at].is_renamed { "renamed" } else { "f" })
    }
}

impl Type {
    /// The records that must be complete before it can be declared.
    fn needs(&self) -> Option<usize> {
        match self {
            &Self::Record(at) => Some(at),
            Self::Array(inner, _) | Self::Typedef(inner) => inner.needs(),
            _ => None,
        }
    }
}

struct Writer<'a> {
    header: &'a Header,
    text: String,
    typedefs: usize,
}

impl Writer<'_> {
    fn declarations(&mut self) {
        let header = self.header;
        self.text += header.enumeration;
        (0..RECORDS).for_each(|at| self.text += &format!("\n{};", header.record_type(at)));
        self.text.push('\n');
        for (at, callback) in header.callbacks.iter().enumerate() {
            let declaration = self.function(callback, &format!("@Callback{at}"));
            writeln!(self.text, "typedef {declaration};").expect("a string");
        }
        let mut rng = Rng::fixed(header.order);
        let mut waiting: Vec<_> = (0..RECORDS + FUNCTIONS).collect();
        while !waiting.is_empty() {
            let at = if header.order == 0 { 0 } else { rng.below(waiting.len()) };
            let needs = header.records.get(waiting[at]).into_iter().flat_map(|record| {
                record.members.iter().filter_map(|member| member.ty.needs()).chain(record.base)
            });
            if needs.into_iter().all(|needed| !waiting.contains(&needed)) {
                match waiting.remove(at) {
                    record @ ..RECORDS => self.record(record),
                    function => self.prototype(function - RECORDS),
                }
            }
        }
    }

    fn declare(&mut self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Scalar(scalar) => format!("{scalar} {name}"),
            Type::Enum => format!("enum @E {name}"),
            &Type::Record(at) => format!("{} {name}", self.header.record_type(at)),
            Type::Callback(at) => format!("@Callback{at} *{name}"),
            Type::Pointer(inner) => self.declare(inner, &format!("*{name}")),
            Type::Array(inner, length) => self.declare(inner, &format!("{name}[{length}]")),
            Type::Typedef(inner) => {
                self.typedefs += 1;
                let alias = format!("@T{}", self.typedefs);
                let declaration = self.declare(inner, &alias);
                writeln!(self.text, "typedef {declaration};").expect("a string");
                format!("{alias} {name}")
            }
        }
    }

    fn slot(&mut self, slot: &Slot) -> String {
        let name = format!("{}{}", if slot.is_renamed { "renamed" } else { "v" }, slot.id);
        let width = slot.bits.map(|bits| format!(" : {bits}")).unwrap_or_default();
        self.declare(&slot.ty, if slot.is_padding { "" } else { &name }) + &width
    }

    fn record(&mut self, at: usize) {
        let (header, record) = (self.header, &self.header.records[at]);
        let members: String =
            record.members.iter().map(|own| format!("  {};\n", self.slot(own))).collect();
        let base = record.base.map(|base| format!(" : {}", header.tag(base))).unwrap_or_default();
        let special = record.special.replace('$', &header.tag(at));
        let body = format!(
            "{}{base} {{\n{members}  {special}\n}} {};\n",
            header.record_type(at),
            record.attribute
        );
        self.text += &match record.pack {
            Some(pack) => format!("#pragma pack(push, {pack})\n{body}#pragma pack(pop)\n"),
            None => body,
        };
    }

    fn function(&mut self, function: &Function, name: &str) -> String {
        let params: Vec<_> = function.params.iter().map(|param| self.slot(param)).collect();
        let head = format!(
            "{name}({}{})",
            params.join(", "),
            if function.is_variadic { ", ..." } else { "" }
        );
        let declaration = match &function.result {
            Some(result) => self.declare(result, &head),
            None => format!("void {head}"),
        };
        format!("{} {declaration}", function.convention)
    }

    fn prototype(&mut self, at: usize) {
        let (header, function) = (self.header, &self.header.functions[at]);
        if !function.is_removed {
            let declaration = self.function(function, &header.function_name(at));
            let label = if function.is_renamed {
                format!(" __asm__(\"{}@f{at}\")", header.label_prefix)
            } else {
                String::new()
            };
            let linkage = if header.is_cxx { "extern \"C\" " } else { "" };
            writeln!(self.text, "{linkage}{declaration}{label};").expect("a string");
        }
    }
}
