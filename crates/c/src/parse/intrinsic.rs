//! Operators that are spelled as words, the compiler's built-in functions, and member access.

use eightbyte_abi::{Field, Float, Kind as Type, Length, Symbol, TypeId};
use eightbyte_report::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fault::Fault;
use super::value::{Constant, Value};
use super::{Parsed, Parser};
use crate::builtin;
use crate::names::Keyword;
use crate::token::{Kind, Token};

/// The source that holds the predefined macros.
const PREDEFINED: usize = 1;

impl Parser<'_> {
    /// An expression that starts with a word which nothing declares.
    pub(super) fn intrinsic(&mut self) -> Parsed<Value> {
        let word = self.token;
        let known = [Keyword::Sizeof, Keyword::Alignof, Keyword::Generic];
        if word.keyword().is_some_and(|keyword| !known.contains(&keyword)) {
            return Err(self.expected("an expression"));
        }
        self.bump();
        let parse: fn(&mut Self, Token) -> Parsed<Value> = match self.text(word) {
            "sizeof" => return self.size_of(word),
            "_Alignof" | "__alignof" | "__alignof__" | "alignof" => return self.align_of(word),
            "_Countof" => return self.count_of(word),
            _ if !self.at(Kind::LParen) => return Ok(self.undeclared_name(word)),
            "_Generic" => Self::generic_selection,
            "__builtin_offsetof" | "offsetof" => Self::offset_of,
            "__builtin_types_compatible_p" => Self::types_compatible,
            "__builtin_choose_expr" => Self::choose,
            "__builtin_constant_p" | "__builtin_expect" => Self::first_argument,
            name if bit_function(name).is_some() => Self::count_bits,
            name if constant_macro(name).is_some() => Self::integer_constant_macro,
            _ => {
                self.skip_group()?;
                return Ok(self.undeclared_name(word));
            }
        };
        self.bump();
        let value = parse(self, word)?;
        self.expect(Kind::RParen).map(|_| value)
    }

    fn undeclared_name(&mut self, word: Token) -> Value {
        let text = self.text(word);
        match text {
            "true" | "false" => return Value::int(self.types.bool(), (text == "true").into()),
            "nullptr" | "NULL" => return Value::int(self.types.pointer(self.types.void()), 0),
            _ => {}
        }
        let predefined = self.sources.get(PREDEFINED).map_or("", |source| &source.text);
        let is_limit =
            ["_MAX", "_MIN", "_BIT", "_MAX__"].iter().any(|ending| text.ends_with(ending));
        let limit = is_limit.then(|| builtin::limit(text, predefined)).flatten().map(String::from);
        if let Some(value) =
            limit.and_then(|limit| self.read_builtin(&limit, word, Self::expression))
        {
            return value;
        }
        let text = self.text(word);
        let message = Diagnostic::error(word.span(), format!("`{text}` is not defined"))
            .with_help(format!("include its header, or add `#define {text} …`"));
        let fault = self.once_for(word, message);
        self.unknown_value(fault)
    }

    fn size_of(&mut self, word: Token) -> Parsed<Value> {
        let ty = self.type_or_expression()?;
        if self.is_variable_length(ty) {
            return Ok(Value::variable(self.size_type()));
        }
        let size = self.layout_of(ty, self.since(word)).map(|layout| layout.size);
        Ok(self.size_value(size))
    }

    fn align_of(&mut self, word: Token) -> Parsed<Value> {
        let start = self.position;
        self.records.last_member = None;
        let mut ty = self.type_or_expression()?;
        if let Some(align) = self.declared_alignment(start) {
            return Ok(self.size_value(Ok(align)));
        }
        if let Type::Array { element, length: Length::Unspecified | Length::Variable } =
            self.types.plain_kind(ty)
        {
            ty = element;
        }
        let align = self.layout_of(ty, self.since(word)).map(|layout| layout.align);
        let preferred =
            if self.text(word).starts_with("__") { self.preferred_alignment(ty) } else { 1 };
        Ok(self.size_value(align.map(|align| align.max(preferred))))
    }

    /// What `__alignof` gives at least: 32-bit x86 aligns 8-byte scalars better outside records.
    fn preferred_alignment(&self, ty: TypeId) -> u64 {
        let mut scalar = self.types.innermost_element(ty);
        if let Type::Complex(part) = self.types.plain_kind(scalar) {
            scalar = part;
        }
        let is_wide = self.types.size(scalar) == 8
            && matches!(
                self.types.underlying_kind(scalar),
                Type::Int(_) | Type::Float(Float::Double)
            );
        if is_wide && !self.types.is_align_required(ty) { 8 } else { 1 }
    }

    /// If the operand from `start` on is just a variable or a member, the alignment that its
    /// declaration gives it, which attributes may have raised or lowered.
    fn declared_alignment(&self, start: usize) -> Option<u64> {
        let operand = &self.tokens[start..self.position];
        let first = operand.iter().position(|token| token.kind != Kind::LParen)?;
        let last = operand.iter().rposition(|token| token.kind != Kind::RParen)?;
        if first == last {
            return self
                .scope
                .object_alignments
                .get(&operand[last].name)
                .copied()
                .filter(|_| operand[last].is_name());
        }
        let is_operator = |token: &Token| token.kind.precedence() > 0 && token.kind != Kind::Star;
        let is_member = operand[first].kind != Kind::Star && !operand.iter().any(is_operator);
        let (position, align) = self.records.last_member?;
        (is_member && position == start + last + 1).then_some(align)
    }

    fn count_of(&mut self, word: Token) -> Parsed<Value> {
        let ty = self.type_or_expression()?;
        let count =
            self.by_value(ty, self.since(word)).and_then(|ty| match self.types.plain_kind(ty) {
                Type::Array { length: Length::Fixed(length), .. } => Ok(length),
                _ => Err(self.fault_at(word.span(), "`_Countof` takes an array")),
            });
        Ok(self.size_value(count))
    }

    fn generic_selection(&mut self, word: Token) -> Parsed<Value> {
        let control = if self.starts_type(self.token) {
            self.nested(Self::type_name)?
        } else {
            let value = self.constant_expression()?;
            self.rvalue(value).ty
        };
        let (mut chosen, mut default) = (None, None);
        let mut fault = self.unknown_part(control, word);
        while self.eat(Kind::Comma) {
            let is_default = self.text(self.token) == "default";
            let ty = if is_default {
                self.bump();
                None
            } else {
                Some(self.nested(Self::type_name)?)
            };
            self.expect(Kind::Colon)?;
            let value = self.constant_expression()?;
            match ty {
                Some(ty) if self.compatible(control, ty) => chosen = Some(value),
                Some(ty) => fault = fault.or(self.unknown_part(ty, word)),
                None => default = Some(value),
            }
        }
        Ok(match (chosen, fault, default) {
            (Some(value), ..) | (None, None, Some(value)) => value,
            _ => {
                let fault =
                    fault.unwrap_or_else(|| self.fault_at(word.span(), "no association fits"));
                self.unknown_value(fault)
            }
        })
    }

    /// Why `ty` cannot be compared with other types, if it is or points to an unknown one.
    pub(super) fn unknown_part(&mut self, mut ty: TypeId, at: Token) -> Option<Fault> {
        for _ in 0..crate::limits::NESTING {
            ty = self.pointee(self.types.innermost_element(ty)).unwrap_or(ty);
        }
        if self.is_unknown(ty) { self.by_value(ty, at.span()).err() } else { None }
    }

    fn types_compatible(&mut self, word: Token) -> Parsed<Value> {
        let first = self.nested(Self::type_name)?;
        self.expect(Kind::Comma)?;
        let second = self.nested(Self::type_name)?;
        if let Some(fault) = self.unknown_part(first, word).or(self.unknown_part(second, word)) {
            return Ok(self.unknown_value(fault));
        }
        let (first, second) = (self.unqualified_array(first), self.unqualified_array(second));
        Ok(self.int_value(self.compatible(first, second).into()))
    }

    fn choose(&mut self, _: Token) -> Parsed<Value> {
        let condition = self.integer_constant()?;
        self.expect(Kind::Comma)?;
        let then = self.constant_expression()?;
        self.expect(Kind::Comma)?;
        let otherwise = self.constant_expression()?;
        Ok(match condition {
            Ok(0) => otherwise,
            Ok(_) => then,
            Err(fault) => self.unknown_value(fault),
        })
    }

    /// `__builtin_expect`, which has two arguments, and `__builtin_constant_p`.
    fn first_argument(&mut self, _: Token) -> Parsed<Value> {
        let value = self.constant_expression()?;
        if self.eat(Kind::Comma) {
            self.constant_expression()?;
            return Ok(self.convert(value, self.types.int(eightbyte_abi::Int::Long)));
        }
        Ok(match value.constant {
            Constant::Unknown(_) => value,
            _ => self.int_value(value.truth().is_some().into()),
        })
    }

    /// `UINT64_C(1)` and its kin, with no `<stdint.h>`.
    fn integer_constant_macro(&mut self, word: Token) -> Parsed<Value> {
        let value = self.constant_expression()?;
        let name = constant_macro(self.text(word)).unwrap_or_default();
        let ty = self.read_builtin(&name, word, Self::type_name).unwrap_or(value.ty);
        let ty = self.common_type(ty, value.ty);
        Ok(self.convert(value, ty))
    }

    fn count_bits(&mut self, word: Token) -> Parsed<Value> {
        let value = self.constant_expression()?;
        let (function, suffix) = bit_function(self.text(word)).unwrap_or(("", ""));
        let size = match suffix {
            "" | "32" => 4,
            "l" => self.types.target().long_size(),
            "16" => 2,
            _ => 8,
        };
        let ty = self.int_of_size(size, false).map_or(value.ty, |int| self.types.int(int));
        let value = self.convert(value, ty);
        let Constant::Int(n) = value.constant else {
            return Ok(Value { constant: value.constant, ..self.int_value(0) });
        };
        let (n, unused) = (n as u64, 64 - size as u32 * 8);
        let count = match function {
            "bswap" => return Ok(Value::int(ty, (n.swap_bytes() >> unused).into())),
            "popcount" => n.count_ones(),
            "parity" => n.count_ones() % 2,
            "ffs" if n == 0 => 0,
            "ffs" => n.trailing_zeros() + 1,
            _ if n == 0 => return Ok(Value::variable(self.int_value(0).ty)),
            "clz" => n.leading_zeros() - unused,
            _ => n.trailing_zeros(),
        };
        Ok(self.int_value(count.into()))
    }

    fn offset_of(&mut self, _: Token) -> Parsed<Value> {
        let ty = self.nested(Self::type_name)?;
        self.expect(Kind::Comma)?;
        let name = self.expect_name()?;
        let member = self.member_of(Value { ty, constant: Constant::At(0) }, name);
        let member = self.postfix(member)?;
        Ok(self.address_of(member, self.size_type()))
    }

    pub(super) fn member_of(&mut self, object: Value, name: Token) -> Value {
        let found = self
            .by_value(object.ty, name.span())
            .ok()
            .and_then(|ty| self.find_member(ty, name.name.symbol(), &mut FxHashSet::default()));
        let Some((field, bits, align)) = found else {
            return self.misuse(object, name, &format!("there is no member `{}`", self.text(name)));
        };
        self.records.last_member = Some((self.position, align));
        let constant = match object.constant {
            Constant::At(address) if field.bit_width.is_none() => {
                Constant::At(address.wrapping_add((bits / 8).into()))
            }
            _ => object.failure(object),
        };
        if let Some(referent) = self.types.referent(field.ty) {
            return Value::variable(referent);
        }
        let ty = self.qualified(field.ty, self.qualifiers_of(object.ty));
        Value { ty, constant }
    }

    /// A member, perhaps of an anonymous member, with its offset in bits and its alignment.
    fn find_member(
        &mut self,
        ty: TypeId,
        name: Symbol,
        searched: &mut FxHashSet<TypeId>,
    ) -> Option<(Field, u64, u64)> {
        let body = self.types.body(ty).filter(|_| searched.insert(self.types.plain(ty)))?;
        let directory = self
            .records
            .directories
            .entry(self.types.plain(ty))
            .or_insert_with(|| Directory::of(&body.def.fields));
        let Some(&index) = directory.named.get(&name) else {
            let anonymous = directory
                .anonymous
                .iter()
                .map(|&index| (body.def.fields[index].ty, body.bit_offsets[index]));
            return anonymous.collect::<Vec<_>>().into_iter().find_map(|(ty, bits)| {
                self.find_member(ty, name, searched)
                    .map(|(field, inner, align)| (field, bits + inner, align))
            });
        };
        let (field, bits) = (body.def.fields[index], body.bit_offsets[index]);
        let declared = self
            .types
            .layout(field.ty)
            .or(self.types.layout(self.types.innermost_element(field.ty)));
        let natural = if field.packed || body.def.packed { 1 } else { declared.ok()?.align };
        let placed = 1 << ((bits / 8) | body.layout.align).trailing_zeros();
        Some((field, bits, natural.max(field.align.unwrap_or(1)).min(placed)))
    }
}

/// The indices of a record's fields.
pub struct Directory {
    named: FxHashMap<Symbol, usize>,
    anonymous: Vec<usize>,
}

impl Directory {
    fn of(fields: &[Field]) -> Self {
        let numbered = || fields.iter().enumerate();
        let is_anonymous = |field: &Field| field.name.is_none() && field.bit_width.is_none();
        Self {
            named: numbered().filter_map(|(index, field)| Some((field.name?, index))).collect(),
            anonymous: numbered()
                .filter(|entry| is_anonymous(entry.1))
                .map(|entry| entry.0)
                .collect(),
        }
    }
}

/// `__builtin_clzll` as `clz` and `ll`.
fn bit_function(name: &str) -> Option<(&'static str, &str)> {
    let name = name.strip_prefix("__builtin_")?;
    let functions = ["clz", "ctz", "ffs", "popcount", "parity", "bswap"];
    let (function, suffix) =
        functions.into_iter().find_map(|f| Some((f, name.strip_prefix(f)?)))?;
    let suffixes = if function == "bswap" { ["16", "32", "64"] } else { ["", "l", "ll"] };
    suffixes.contains(&suffix).then_some((function, suffix))
}

/// The type that `UINT64_C` is for.
fn constant_macro(name: &str) -> Option<String> {
    let stem = name.strip_suffix("_C")?;
    let width = stem.strip_prefix('U').unwrap_or(stem).strip_prefix("INT")?;
    ["8", "16", "32", "64", "MAX"].contains(&width).then(|| stem.to_ascii_lowercase() + "_t")
}
