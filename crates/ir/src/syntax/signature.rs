//! Function heads and calls: the two places where a signature is written.

use std::ops::Range;

use eightbyte_report::Span;

use super::attributes::{Attribute, Attributes, Traits};
use super::cursor::{Cursor, Parsed};
use super::lexer::{Kind, Token, demangled_name_end, span};
use super::module::Parser;
use super::opcode::{Opcode, is_continuation};
use super::types::{Ty, Type, is_type_word, parse_address_space};

/// A parameter or an argument: `T attributes value`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub ty: Ty,
    pub attributes: Attributes,
    start: u32,
    type_end: u32,
    attributes_end: u32,
    value_start: u32,
    end: u32,
}

impl Operand {
    pub fn span(&self) -> Span {
        span(self.start, self.end)
    }

    pub fn type_span(&self) -> Span {
        span(self.start, self.type_end)
    }

    pub fn attribute_span(&self) -> Span {
        span(self.type_end, self.attributes_end)
    }

    /// The argument, or the parameter's name. Empty for a parameter with none.
    pub fn value(&self) -> Span {
        span(self.value_start, self.end)
    }
}

/// What a function's head and a call have in common.
#[derive(Clone, Debug)]
pub(crate) struct Head {
    /// From the end of the keyword to the result type: linkage, flags, convention, and the
    /// result's attributes.
    pub prefix: Span,
    /// Present if the convention is not C's.
    pub convention: Option<Span>,
    pub result: Ty,
    pub result_attributes: Attributes,
    /// The result type; in a call that spells out its function type, all of that.
    pub type_span: Span,
    pub spells_function_type: bool,
    /// The function's name, or the callee.
    pub name: Span,
    /// Indices into the tree's operands.
    pub operands: Range<u32>,
    /// How many of the operands the function type names, if it is variadic.
    pub fixed: Option<u32>,
    /// Just after the closing parenthesis.
    pub list_end: u32,
    /// The function attributes and, on a function, its other clauses.
    pub suffix: Span,
    /// Those of the attributes that stand there themselves.
    pub traits: Traits,
    /// Indices into the tree's references to groups.
    pub(super) groups: Range<u32>,
    /// The address space of the function's code.
    pub address_space: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tail {
    No,
    May,
    Must,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub head: Head,
    pub tail: Tail,
    /// `tail call`, `invoke` and so on.
    pub keyword: Span,
    /// An index into the tree's instructions.
    pub instruction: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Parameters,
    Arguments,
}

impl Parser<'_> {
    /// From just after `define` or `declare` to the end of the attributes.
    pub fn function_head(&mut self) -> Parsed<Head> {
        let mut head = self.head_start()?;
        let variadic = self.name_and_operands(&mut head, List::Parameters)?;
        head.fixed = variadic.then_some(head.operands.len() as u32);
        while matches!(
            self.cursor.token.kind,
            Kind::Word | Kind::String | Kind::Group | Kind::Metadata
        ) && !self.cursor.at_entity()
            && !at_stray_word(&self.cursor)
        {
            if self.cursor.word() == "addrspace" {
                head.address_space = parse_address_space(&mut self.cursor)?;
            } else {
                self.function_attribute(&mut head)?;
            }
        }
        head.suffix = self.cursor.since(head.list_end);
        Ok(head)
    }

    /// From the first keyword to the end of the function attributes.
    pub fn call(&mut self, instruction: u32) -> Parsed<Call> {
        let marker = self.cursor.word();
        let start = self.cursor.bump().start;
        if marker.ends_with("tail") && !self.cursor.eat_word("call") {
            return self.cursor.expected("`call`");
        }
        let tail = match marker {
            "tail" => Tail::May,
            "musttail" => Tail::Must,
            _ => Tail::No,
        };
        let keyword = self.cursor.since(start);
        let mut head = self.head_start()?;
        self.name_and_operands(&mut head, List::Arguments)?;
        self.apply_function_type(&mut head)?;
        while self.at_call_attribute() {
            self.function_attribute(&mut head)?;
        }
        head.suffix = self.cursor.since(head.list_end);
        Ok(Call { head, tail, keyword, instruction })
    }

    fn function_attribute(&mut self, head: &mut Head) -> Parsed<()> {
        let attribute = Attribute::parse(&mut self.cursor)?;
        head.traits = head.traits.with(Traits::of(&attribute));
        self.tree.group_references.extend(attribute.group());
        head.groups.end = self.tree.group_references.len() as u32;
        Ok(())
    }

    fn at_call_attribute(&self) -> bool {
        match (self.cursor.token.kind, self.cursor.word()) {
            (Kind::Group | Kind::String, _) => true,
            (Kind::Word, word) => {
                word != "to"
                    && Opcode::from_word(word).is_none()
                    && !self.cursor.at_entity()
                    && !at_stray_word(&self.cursor)
            }
            _ => false,
        }
    }

    fn apply_function_type(&self, head: &mut Head) -> Parsed<()> {
        let Type::Function { result, params, variadic } = self.tree.types.get(head.result) else {
            return Ok(());
        };
        let arguments = self.tree.operands(head);
        let count_fits =
            arguments.len() == params.len() || *variadic && arguments.len() > params.len();
        if !count_fits
            || arguments.iter().zip(params.iter()).any(|(argument, &ty)| argument.ty != ty)
        {
            let message = "the arguments of this call do not match its function type";
            return Err(Box::new(eightbyte_report::Diagnostic::error(head.type_span, message)));
        }
        head.fixed = variadic.then_some(params.len() as u32);
        head.result = *result;
        head.spells_function_type = true;
        Ok(())
    }

    fn head_start(&mut self) -> Parsed<Head> {
        let start = self.cursor.last_end;
        let (mut convention, mut address_space) = (None, 0);
        let mut result_attributes = Attributes::default();
        loop {
            let word = self.cursor.word();
            if !matches!(self.cursor.token.kind, Kind::Word | Kind::String | Kind::Metadata)
                || is_type_word(word)
            {
                break;
            } else if is_convention(word) {
                let attribute = Attribute::parse(&mut self.cursor)?;
                let is_c = matches!((word, attribute.argument), ("ccc" | "cc0", _) | ("cc", "0"));
                convention = (!is_c).then_some(attribute.span);
            } else if word == "addrspace" {
                address_space = parse_address_space(&mut self.cursor)?;
            } else if !self.cursor.at_entity() {
                result_attributes.parse_one(&mut self.cursor, &mut self.tree.types)?;
            } else {
                break;
            }
        }
        let prefix = self.cursor.since(start);
        let (result, type_span) = self.tree.types.parse_spanned(&mut self.cursor)?;
        let references = self.tree.group_references.len() as u32;
        Ok(Head {
            prefix,
            convention,
            result,
            result_attributes,
            type_span,
            spells_function_type: false,
            name: Span::default(),
            operands: 0..0,
            fixed: None,
            list_end: 0,
            suffix: Span::default(),
            traits: Traits::default(),
            groups: references..references,
            address_space,
        })
    }

    /// Compiler Explorer demangles names, so one that is not IR gets a second try as C++.
    fn name_and_operands(&mut self, head: &mut Head, list: List) -> Parsed<bool> {
        let start = self.cursor.token.start;
        let name = match list {
            List::Parameters => {
                self.cursor.expect_kind(Kind::Global, "the function's name").map(Token::span)
            }
            List::Arguments => self.cursor.value(),
        };
        let outcome = name.and_then(|name| {
            head.name = name;
            self.operands(head, list)
        });
        let text = self.cursor.text;
        let goes_on = self.cursor.at(b'(') || self.cursor.at(b':') || self.cursor.word() == "const";
        if (outcome.is_err() || goes_on)
            && text[start as usize..].starts_with('@')
            && let Some(end) = demangled_name_end(text, start as usize)
        {
            head.name = span(start, end as u32);
            self.cursor.jump(head.name.end);
            return self.operands(head, list);
        }
        outcome
    }

    /// Reads `(...)` into the head, and tells whether it ends with an ellipsis.
    fn operands(&mut self, head: &mut Head, list: List) -> Parsed<bool> {
        self.cursor.expect(b'(')?;
        let first = self.tree.operands.len();
        let mut has_ellipsis = false;
        while !has_ellipsis && !self.cursor.at(b')') {
            if self.tree.operands.len() > first && !self.cursor.eat(b',') {
                return self.cursor.expected("`,` or `)`");
            }
            has_ellipsis = self.cursor.eat_kind(Kind::Ellipsis);
            if !has_ellipsis {
                let operand = self.operand(list)?;
                self.tree.operands.push(operand);
            }
        }
        self.cursor.expect(b')')?;
        head.operands = first as u32..self.tree.operands.len() as u32;
        head.list_end = self.cursor.last_end;
        Ok(has_ellipsis)
    }

    fn operand(&mut self, list: List) -> Parsed<Operand> {
        let is_metadata = self.cursor.word() == "metadata";
        let (ty, type_span) = self.tree.types.parse_spanned(&mut self.cursor)?;
        let mut attributes = Attributes::default();
        while !is_metadata && !self.cursor.at_value() && !self.cursor.at_entity() {
            attributes.parse_one(&mut self.cursor, &mut self.tree.types)?;
        }
        let attributes_end = self.cursor.last_end;
        let next = self.cursor.token;
        if list == List::Parameters {
            self.cursor.eat_kind(Kind::Local);
        } else {
            if is_metadata && next.kind != Kind::Metadata {
                self.tree.types.parse(&mut self.cursor)?;
            }
            self.cursor.value()?;
        }
        let end = self.cursor.last_end;
        let (start, type_end, value_start) = (type_span.start, type_span.end, next.start.min(end));
        Ok(Operand { ty, attributes, start, type_end, attributes_end, value_start, end })
    }
}

pub(crate) fn is_convention(word: &str) -> bool {
    word.ends_with("cc")
        || word.strip_prefix("cc").is_some_and(|rest| super::number_of(rest).is_some())
        || matches!(word, "intel_ocl_bi" | "hhvm_ccc")
        || ["spir_", "ptx_", "amdgpu_", "aarch64_", "riscv_"].iter().any(|p| word.starts_with(p))
}

/// Whether a line starts here with a word that cannot continue the line before.
pub(super) fn at_stray_word(cursor: &Cursor) -> bool {
    let word = cursor.word();
    cursor.token.starts_line
        && !word.is_empty()
        && !is_continuation(word)
        && !is_type_word(word)
        && !cursor.at_value()
}
