//! Types written as C or C++.

use std::fmt::Write;

use super::{Kind, Length, Qualifiers, RecordId, Signature, TypeId, Types};

/// `typeof` can build a type whose spelling doubles with each line, so spelling stops somewhere.
const MAX_PARTS: u32 = 400;

/// C writes a type on both sides of the name: `int (*` name `)[3]`.
struct Speller<'a> {
    types: &'a Types,
    text: &'a mut String,
    parts_left: u32,
}

impl Types {
    /// The type as a cast would write it.
    pub fn spell(&self, ty: TypeId) -> String {
        self.declaration(ty, "")
    }

    /// The type around a name: `int (*name)[3]`.
    pub fn declaration(&self, ty: TypeId, name: &str) -> String {
        let mut text = String::with_capacity(24 + name.len());
        Speller { types: self, text: &mut text, parts_left: MAX_PARTS }.declaration(ty, name);
        text
    }
}

impl Speller<'_> {
    fn declaration(&mut self, ty: TypeId, name: &str) {
        // From the outermost declarator part down to the specifier.
        let mut chain = Vec::new();
        let mut base = ty;
        let mut qualifiers = Qualifiers::default();
        loop {
            if self.parts_left == 0 {
                self.text.push('…');
                return;
            }
            self.parts_left -= 1;
            let kind = self.types.kind(base);
            base = match kind {
                Kind::Alias { name: None, inner, .. } => inner,
                Kind::Qualified { inner, qualifiers: more } => {
                    qualifiers.is_const |= more.is_const;
                    qualifiers.is_volatile |= more.is_volatile;
                    qualifiers.is_restrict |= more.is_restrict;
                    inner
                }
                Kind::Pointer { pointee, .. }
                | Kind::MemberPointer { pointee, .. }
                | Kind::Reference { referent: pointee, .. } => {
                    chain.push((kind, std::mem::take(&mut qualifiers)));
                    pointee
                }
                Kind::Array { element, .. } => {
                    chain.push((kind, Qualifiers::default()));
                    element
                }
                Kind::Function(id) => {
                    chain.push((kind, Qualifiers::default()));
                    self.types.signature(id).result
                }
                _ => break,
            };
        }
        self.qualifiers(qualifiers);
        self.specifier(base);
        let is_suffix = |kind| matches!(kind, Kind::Array { .. } | Kind::Function(_));
        let parenthesised = |at: usize| {
            !is_suffix(chain[at].0) && chain.get(at + 1).is_some_and(|next| is_suffix(next.0))
        };
        for (at, &(kind, qualifiers)) in
            chain.iter().enumerate().rev().filter(|part| !is_suffix(part.1.0))
        {
            self.word(if parenthesised(at) { "(" } else { "" });
            if let Kind::MemberPointer { class, .. } = kind {
                self.record(class);
                self.text.push_str("::");
            }
            self.text.push_str(match kind {
                Kind::Reference { rvalue: true, .. } => "&&",
                Kind::Reference { .. } => "&",
                _ => "*",
            });
            self.qualifiers(qualifiers);
        }
        if !name.is_empty() {
            self.word(name);
        }
        for (at, &(kind, _)) in chain.iter().enumerate() {
            match kind {
                Kind::Array { length: Length::Fixed(length), .. } => {
                    self.write(format_args!("[{length}]"))
                }
                Kind::Array { length: Length::Unspecified, .. } => self.text.push_str("[]"),
                Kind::Array { length: Length::Variable, .. } => self.text.push_str("[*]"),
                Kind::Function(id) => self.params(self.types.signature(id)),
                _ if parenthesised(at) => self.text.push(')'),
                _ => {}
            }
        }
    }

    /// Writes a word, after a space where C's habits want one.
    fn word(&mut self, word: &str) {
        if !self.text.is_empty() && !self.text.ends_with([' ', '*', '&', '(']) {
            self.text.push(' ');
        }
        self.text.push_str(word);
    }

    fn write(&mut self, text: std::fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = self.text.write_fmt(text);
    }

    fn qualifiers(&mut self, qualifiers: Qualifiers) {
        let Qualifiers { is_const, is_volatile, is_restrict } = qualifiers;
        for (present, word) in
            [(is_const, "const"), (is_volatile, "volatile"), (is_restrict, "restrict")]
        {
            if present {
                self.word(word);
            }
        }
    }

    fn params(&mut self, signature: &Signature) {
        self.text.push('(');
        for (index, &param) in signature.params.iter().enumerate() {
            self.text.push_str(if index == 0 { "" } else { ", " });
            self.declaration(param, "");
        }
        self.text.push_str(match (signature.params.is_empty(), signature.variadic) {
            (true, false) if !self.types.is_cxx => "void)",
            (true, true) if self.types.is_cxx => "...)",
            (false, true) => ", ...)",
            _ => ")",
        });
    }

    fn record(&mut self, id: RecordId) {
        let (record, names) = (self.types.record(id), &self.types.names);
        let is_class =
            self.types.is_cxx || record.body.as_ref().is_some_and(|body| body.def.class.is_some());
        match (record.tag, record.typedef_name) {
            (None, Some(name)) => self.word(names.get(name)),
            (Some(tag), _) if is_class => self.word(names.get(tag)),
            (tag, _) => {
                self.word(record.kind.keyword());
                self.word(tag.map_or("{…}", |tag| names.get(tag)));
            }
        }
    }

    fn specifier(&mut self, ty: TypeId) {
        let names = &self.types.names;
        match self.types.kind(ty) {
            Kind::Void => self.word("void"),
            Kind::Bool => self.word("bool"),
            Kind::Int(int) => self.word(int.spelling()),
            Kind::Float(float) => self.word(float.spelling()),
            Kind::BitInt { bits, signed } => {
                self.word(if signed { "_BitInt" } else { "unsigned _BitInt" });
                self.write(format_args!("({bits})"));
            }
            Kind::Complex(part) => {
                self.word("_Complex");
                self.declaration(part, "");
            }
            Kind::Atomic(value) => {
                self.word("_Atomic(");
                self.declaration(value, "");
                self.text.push(')');
            }
            Kind::Vector { element, count } => {
                self.declaration(element, "");
                self.write(format_args!(" __attribute__((ext_vector_type({count})))"));
            }
            Kind::Matrix { element, rows, columns } => {
                self.declaration(element, "");
                self.write(format_args!(" __attribute__((matrix_type({rows}, {columns})))"));
            }
            Kind::Record(id) => self.record(id),
            Kind::Distinct { name, .. } => self.word(name.spelling()),
            Kind::Enum { tag: Some(tag), .. } if self.types.is_cxx => self.word(names.get(tag)),
            Kind::Enum { tag, .. } => {
                self.word("enum");
                self.word(tag.map_or("{…}", |tag| names.get(tag)));
            }
            Kind::Alias { name: Some(name), .. } | Kind::Unknown(name) => {
                self.word(names.get(name))
            }
            _ => unreachable!("`declaration` has taken the declarator parts off"),
        }
    }
}
