//! IR types as the module spells them, interned so that equal types have equal indices.

use std::fmt::Write;
use std::slice;
use std::sync::Arc;

use eightbyte_abi::Names;
use eightbyte_report::Span;
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parsed};
use super::lexer::{Kind, name_of};

/// How deeply one type may nest. It bounds every recursion over types.
const MAX_NESTING: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty(u32);

impl Ty {
    pub const VOID: Self = Self(0);
    pub const POINTER: Self = Self(1);
    pub const BYTE: Self = Self(2);

    /// The types that every table starts with.
    fn common(word: &str) -> Option<Self> {
        Some(match word {
            "void" => Self::VOID,
            "i8" => Self::BYTE,
            "i16" => Self(3),
            "i32" => Self(4),
            "i64" => Self(5),
            "float" => Self(6),
            "double" => Self(7),
            _ => return None,
        })
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Int(u32),
    /// A floating-point type, or one such as `label` that C has no word for.
    Keyword(&'static str),
    /// `target("name", ...)`, as spelled.
    Extension(Box<str>),
    /// `pointee` is present in a typed pointer.
    Pointer {
        address_space: u32,
        pointee: Option<Ty>,
    },
    Vector {
        scalable: bool,
        length: u64,
        element: Ty,
    },
    Array {
        length: u64,
        element: Ty,
    },
    Struct {
        packed: bool,
        fields: Arc<[Ty]>,
    },
    Function {
        result: Ty,
        params: Arc<[Ty]>,
        variadic: bool,
    },
    /// An index into the table's names.
    Named(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct NamedType {
    /// With its sigil and any quotes.
    pub spelling: Arc<str>,
    ty: Ty,
    pub is_defined: bool,
    /// Absent if the type is opaque or never defined.
    pub body: Option<Ty>,
}

#[derive(Clone, Debug)]
pub(crate) struct TypeTable {
    types: Vec<Type>,
    /// How deeply each is nested, not counting what names stand for.
    depths: Vec<u32>,
    indices: FxHashMap<Type, Ty>,
    named: Vec<NamedType>,
    /// A symbol is an index into `named`.
    names: Names,
    pub has_numbered_name: bool,
}

fn keyword(word: &str) -> Option<&'static str> {
    macro_rules! one_of {
        ($($keyword:literal)*) => { match word { $($keyword => Some($keyword),)* _ => None } };
    }
    one_of!("double" "float" "half" "bfloat" "x86_fp80" "fp128" "ppc_fp128"
        "label" "metadata" "token" "x86_mmx" "x86_amx")
}

fn int_width(word: &str) -> Option<u32> {
    super::number_of(word.strip_prefix('i')?)
}

pub(crate) fn is_type_word(word: &str) -> bool {
    matches!(word, "ptr" | "void" | "target")
        || int_width(word).is_some()
        || keyword(word).is_some()
}

impl Default for TypeTable {
    fn default() -> Self {
        let mut table = Self {
            types: Vec::new(),
            depths: Vec::new(),
            indices: FxHashMap::default(),
            named: Vec::new(),
            names: Names::default(),
            has_numbered_name: false,
        };
        table.intern(Type::Void);
        table.intern(Type::Pointer { address_space: 0, pointee: None });
        for bits in [8, 16, 32, 64] {
            table.intern(Type::Int(bits));
        }
        table.intern(Type::Keyword("float"));
        table.intern(Type::Keyword("double"));
        table
    }
}

impl TypeTable {
    pub fn get(&self, ty: Ty) -> &Type {
        &self.types[ty.index()]
    }

    pub fn named(&self, index: u32) -> &NamedType {
        &self.named[index as usize]
    }

    /// What a name stands for; any other type itself.
    pub fn body(&self, ty: Ty) -> &Type {
        match *self.get(ty) {
            Type::Named(index) => self.get(self.named(index).body.unwrap_or(ty)),
            _ => self.get(ty),
        }
    }

    /// The types' names, and how many there are.
    pub fn names(&self) -> (&Names, u32) {
        (&self.names, self.named.len() as u32)
    }

    /// By its spelling after the `%`.
    pub fn find_name(&self, spelling: &str) -> Option<Ty> {
        Some(self.named.get(self.names.find(&name_of(spelling))?.0 as usize)?.ty)
    }

    pub fn has_undefined_name(&self) -> bool {
        self.named.iter().any(|named| !named.is_defined)
    }

    pub fn intern(&mut self, ty: Type) -> Ty {
        if let Some(&known) = self.indices.get(&ty) {
            return known;
        }
        let index = Ty(self.types.len() as u32);
        let inner = match &ty {
            Type::Pointer { pointee, .. } => pointee.as_slice(),
            Type::Vector { element, .. } | Type::Array { element, .. } => slice::from_ref(element),
            Type::Struct { fields, .. } => fields,
            Type::Function { result, params, .. } => &[params, slice::from_ref(result)].concat(),
            _ => &[],
        };
        self.depths.push(inner.iter().map(|ty| self.depths[ty.index()] + 1).max().unwrap_or(0));
        self.types.push(ty.clone());
        self.indices.insert(ty, index);
        index
    }

    fn intern_name(&mut self, spelling: &str) -> Ty {
        let name = name_of(&spelling[1..]);
        if let Some(known) = self.named.get(self.names.intern(&name).0 as usize) {
            return known.ty;
        }
        let ty = Ty(self.types.len() as u32);
        self.depths.push(0);
        self.types.push(Type::Named(self.named.len() as u32));
        self.named.push(NamedType { spelling: spelling.into(), ty, is_defined: false, body: None });
        self.has_numbered_name |= super::number_of(&name).is_some();

        ty
    }

    /// Gives `%name` its body. False if it had a definition already.
    pub fn define(&mut self, spelling: &str, body: Option<Ty>) -> bool {
        let ty = self.intern_name(spelling);
        let Type::Named(index) = *self.get(ty) else { return false };
        let named = &mut self.named[index as usize];
        let is_first = !std::mem::replace(&mut named.is_defined, true);
        if is_first {
            named.body = body;
        }
        is_first
    }

    pub fn address_space(&self, ty: Ty) -> u32 {
        match *self.get(ty) {
            Type::Pointer { address_space, .. } => address_space,
            _ => 0,
        }
    }

    pub fn parse(&mut self, cursor: &mut Cursor) -> Parsed<Ty> {
        self.parse_nested(cursor, 0)
    }

    /// A type and the text that spells it.
    pub fn parse_spanned(&mut self, cursor: &mut Cursor) -> Parsed<(Ty, Span)> {
        let start = cursor.token.start;
        Ok((self.parse(cursor)?, cursor.since(start)))
    }

    fn parse_nested(&mut self, cursor: &mut Cursor, depth: u32) -> Parsed<Ty> {
        let too_deep = || format!("this type nests more than {MAX_NESTING} levels deep");
        if depth > MAX_NESTING {
            return cursor.error(too_deep());
        }
        let mut ty = self.parse_base(cursor, depth)?;
        loop {
            let derived = if cursor.at(b'(') {
                self.parse_function(cursor, ty, depth)?
            } else if cursor.at(b'*') || at_typed_address_space(cursor) {
                let address_space = parse_address_space(cursor)?;
                cursor.expect(b'*')?;
                Type::Pointer { address_space, pointee: Some(ty) }
            } else {
                return Ok(ty);
            };
            ty = self.intern(derived);
            if self.depths[ty.index()] > MAX_NESTING {
                return cursor.error(too_deep());
            }
        }
    }

    fn parse_base(&mut self, cursor: &mut Cursor, depth: u32) -> Parsed<Ty> {
        let ty = match cursor.token.kind {
            Kind::Word => return self.parse_word(cursor),
            Kind::Local => {
                let ty = self.intern_name(cursor.spelling());
                cursor.bump();
                return Ok(ty);
            }
            Kind::Punct(b'{') => self.parse_struct(cursor, false, depth)?,
            Kind::Punct(b'[') => {
                cursor.bump();
                let (length, element) = self.parse_elements(cursor, depth)?;
                cursor.expect(b']')?;
                Type::Array { length, element }
            }
            Kind::Punct(b'<') => {
                cursor.bump();
                let ty = if cursor.at(b'{') {
                    self.parse_struct(cursor, true, depth)?
                } else {
                    let scalable = cursor.eat_word("vscale") && cursor.eat_word("x");
                    let (length, element) = self.parse_elements(cursor, depth)?;
                    Type::Vector { scalable, length, element }
                };
                cursor.expect(b'>')?;
                ty
            }
            _ => return cursor.expected("a type"),
        };
        Ok(self.intern(ty))
    }

    fn parse_word(&mut self, cursor: &mut Cursor) -> Parsed<Ty> {
        let (start, word) = (cursor.token.start, cursor.spelling());
        let ty = if cursor.eat_word("ptr") {
            match parse_address_space(cursor)? {
                0 => return Ok(Ty::POINTER),
                address_space => Type::Pointer { address_space, pointee: None },
            }
        } else if let Some(ty) = Ty::common(word) {
            cursor.bump();
            return Ok(ty);
        } else if cursor.eat_word("target") {
            cursor.skip_item()?;
            Type::Extension(cursor.text[cursor.since(start).range()].into())
        } else {
            // LangRef, "Integer Type": from 1 bit to 2^23.
            let int = int_width(word).filter(|bits| (1..=1 << 23).contains(bits)).map(Type::Int);
            let Some(ty) = int.or_else(|| keyword(word).map(Type::Keyword)) else {
                return cursor.expected("a type");
            };
            cursor.bump();
            ty
        };
        Ok(self.intern(ty))
    }

    /// `N x T`
    fn parse_elements(&mut self, cursor: &mut Cursor, depth: u32) -> Parsed<(u64, Ty)> {
        let length = cursor.number()?;
        if !cursor.eat_word("x") {
            return cursor.expected("`x`");
        }
        Ok((length, self.parse_nested(cursor, depth + 1)?))
    }

    fn parse_struct(&mut self, cursor: &mut Cursor, packed: bool, depth: u32) -> Parsed<Type> {
        cursor.bump();
        let mut fields = Vec::with_capacity(8);
        while !cursor.eat(b'}') {
            if !fields.is_empty() && !cursor.eat(b',') {
                return cursor.expected("`,` or `}`");
            }
            fields.push(self.parse_nested(cursor, depth + 1)?);
        }
        Ok(Type::Struct { packed, fields: fields.into() })
    }

    fn parse_function(&mut self, cursor: &mut Cursor, result: Ty, depth: u32) -> Parsed<Type> {
        cursor.bump();
        let (mut params, mut variadic) = (Vec::new(), false);
        while !variadic && !cursor.at(b')') {
            if !params.is_empty() && !cursor.eat(b',') {
                return cursor.expected("`,` or `)`");
            }
            variadic = cursor.eat_kind(Kind::Ellipsis);
            if !variadic {
                params.push(self.parse_nested(cursor, depth + 1)?);
            }
        }
        cursor.expect(b')')?;
        Ok(Type::Function { result, params: params.into(), variadic })
    }

    /// The type as LLVM prints it.
    pub fn text(&self, ty: Ty) -> String {
        let mut text = String::new();
        let _ = self.write(ty, &mut text);
        text
    }

    fn write(&self, ty: Ty, out: &mut String) -> std::fmt::Result {
        match self.get(ty) {
            Type::Void => out.write_str("void"),
            Type::Int(bits) => write!(out, "i{bits}"),
            Type::Keyword(word) => out.write_str(word),
            Type::Extension(text) => out.write_str(text),
            Type::Named(index) => out.write_str(&self.named(*index).spelling),
            &Type::Pointer { address_space, pointee } => {
                match pointee {
                    Some(pointee) => self.write(pointee, out)?,
                    None => out.push_str("ptr"),
                }
                if address_space != 0 {
                    write!(out, " addrspace({address_space})")?;
                }
                out.write_str(if pointee.is_some() { "*" } else { "" })
            }
            &Type::Vector { scalable, length, element } => {
                write!(out, "<{}{length} x ", if scalable { "vscale x " } else { "" })?;
                self.write(element, out)?;
                out.write_str(">")
            }
            &Type::Array { length, element } => {
                write!(out, "[{length} x ")?;
                self.write(element, out)?;
                out.write_str("]")
            }
            Type::Struct { packed, fields } => {
                let space = if fields.is_empty() { "" } else { " " };
                write!(out, "{}{{{space}", if *packed { "<" } else { "" })?;
                self.write_list(fields, out)?;
                write!(out, "{space}}}{}", if *packed { ">" } else { "" })
            }
            Type::Function { result, params, variadic } => {
                self.write(*result, out)?;
                out.push_str(" (");
                self.write_list(params, out)?;
                out.write_str(match (variadic, params.is_empty()) {
                    (false, _) => ")",
                    (true, true) => "...)",
                    (true, false) => ", ...)",
                })
            }
        }
    }

    fn write_list(&self, types: &[Ty], out: &mut String) -> std::fmt::Result {
        for (index, &ty) in types.iter().enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
            self.write(ty, out)?;
        }
        Ok(())
    }
}

/// `addrspace(N)*`, as opposed to the address space of a global or an `alloca`.
fn at_typed_address_space(cursor: &Cursor) -> bool {
    cursor.word() == "addrspace" && {
        let mut ahead = *cursor;
        parse_address_space(&mut ahead).is_ok() && ahead.at(b'*')
    }
}

pub(super) fn parse_address_space(cursor: &mut Cursor) -> Parsed<u32> {
    if cursor.eat_word("addrspace") { cursor.parenthesized_number() } else { Ok(0) }
}
