//! The top level of a module. After an error, reading goes on with the next entity.

use std::ops::Range;

use eightbyte_report::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::attributes::{Attribute, Traits};
use super::body::Instruction;
use super::cursor::{Cursor, Parsed, Seen};
use super::lexer::{Kind, number_of, span};
use super::signature::{Call, Head, Operand, at_stray_word};
use super::types::{Ty, Type, TypeTable};

/// Text that is not IR at all would otherwise give an error for every line.
const MAX_ERRORS: usize = 100;

/// A `define` or a `declare`.
#[derive(Clone, Debug)]
pub(crate) struct FunctionSyntax {
    pub span: Span,
    pub head: Head,
    /// Just after the body's `{`.
    pub body_start: Option<u32>,
    pub instructions: Range<u32>,
    pub calls: Range<u32>,
    pub va_args: Range<u32>,
}

/// `target triple = "..."` or `target datalayout = "..."`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub line: Span,
    /// Between the quotes.
    pub value: Span,
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub types: TypeTable,
    pub functions: Vec<FunctionSyntax>,
    pub operands: Vec<Operand>,
    pub instructions: Vec<Instruction>,
    pub calls: Vec<Call>,
    /// The types that `va_arg` fetches.
    pub va_args: Vec<(Ty, Span)>,
    /// The inside of each attribute group's braces.
    pub groups: FxHashMap<u32, Span>,
    group_traits: FxHashMap<u32, Traits>,
    /// The names of the variables, aliases and indirect functions.
    pub globals: Vec<Span>,
    /// The numbers of the groups that heads refer to.
    pub(super) group_references: Vec<u32>,
    pub use_list_orders: Vec<Span>,
    pub triple: Option<Setting>,
    pub data_layout: Option<Setting>,
    /// Where the first entity after the source file's name and the settings starts.
    pub first_entity: Option<u32>,
    /// The strings that `!llvm.ident` lists.
    pub idents: Vec<Span>,
    pub has_marker: bool,
    /// One more than the highest metadata node defined.
    pub defined_nodes: u32,
    pub seen: Seen,
    pub errors: Vec<Diagnostic>,
}

fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

impl Tree {
    /// The named metadata that says that a module has been lowered. `opt` keeps it.
    pub const MARKER: &str = "!eightbyte.lowered";

    pub fn parse(text: &str) -> Self {
        let cursor = Cursor::new(text, 0);
        let mut parser =
            Parser { cursor, tree: Self::default(), ident_nodes: None, strings: Vec::new() };
        // A vector that has to grow touches its memory twice.
        let length = text.len().min(1 << 25);
        parser.tree.instructions.reserve(length / 24);
        parser.tree.operands.reserve(length / 24);
        parser.tree.calls.reserve(length / 128);
        parser.tree.functions.reserve(length / 128);
        parser.module();
        parser.finish()
    }

    pub fn operands(&self, head: &Head) -> &[Operand] {
        slice(&self.operands, &head.operands)
    }

    /// The operands that the function type names.
    pub fn fixed_operands(&self, head: &Head) -> &[Operand] {
        let operands = self.operands(head);
        head.fixed.map_or(operands, |fixed| &operands[..fixed as usize])
    }

    pub fn function_type(&self, types: &mut TypeTable, head: &Head) -> Ty {
        let params = self.fixed_operands(head).iter().map(|operand| operand.ty).collect();
        types.intern(Type::Function { result: head.result, params, variadic: head.fixed.is_some() })
    }

    pub fn instructions(&self, function: &FunctionSyntax) -> &[Instruction] {
        slice(&self.instructions, &function.instructions)
    }

    pub fn calls(&self, function: &FunctionSyntax) -> &[Call] {
        slice(&self.calls, &function.calls)
    }

    pub fn va_args(&self, function: &FunctionSyntax) -> &[(Ty, Span)] {
        slice(&self.va_args, &function.va_args)
    }

    pub fn groups_of(&self, head: &Head) -> &[u32] {
        slice(&self.group_references, &head.groups)
    }

    /// Those of a function's or a call's attributes, with the groups opened.
    pub fn traits(&self, head: &Head) -> Traits {
        let groups = self.groups_of(head).iter().filter_map(|group| self.group_traits.get(group));
        groups.copied().fold(head.traits, Traits::with)
    }
}

pub(super) struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub tree: Tree,
    ident_nodes: Option<Span>,
    /// The nodes that start with a string, any of which `!llvm.ident` may turn out to list.
    strings: Vec<(u32, Span)>,
}

impl Parser<'_> {
    fn module(&mut self) {
        while !self.cursor.at_end() {
            let start = self.cursor;
            let Err(error) = self.entity() else { continue };
            if self.tree.errors.len() == MAX_ERRORS {
                let message = format!("reading stops here, after {MAX_ERRORS} errors");
                self.tree.errors.push(Diagnostic::error(start.token.span(), message));
                return;
            }
            self.tree.errors.push(*error);
            self.recover(start);
        }
    }

    /// Moves to the next line that starts an entity.
    fn recover(&mut self, failed: Cursor) {
        if self.cursor.token.start == failed.token.start {
            self.cursor.bump();
        }
        while !self.cursor.at_end() {
            if self.cursor.token.starts_line && self.cursor.at_entity() {
                let mut ahead = self.cursor;
                ahead.bump();
                ahead.bump();
                if self.cursor.token.kind != Kind::Local || ahead.word() == "type" {
                    return;
                }
            }
            self.cursor.bump();
        }
    }

    fn finish(mut self) -> Tree {
        if let Some(list) = self.ident_nodes {
            let mut nodes = Cursor::within(self.cursor.text, list);
            let strings: FxHashMap<u32, Span> = self.strings.into_iter().collect();
            while !nodes.at_end() {
                let number = nodes.spelling().strip_prefix('!').and_then(number_of);
                self.tree.idents.extend(number.and_then(|number| strings.get(&number)));
                nodes.bump();
            }
        }
        self.tree.seen = self.cursor.seen;
        self.tree
    }

    fn entity(&mut self) -> Parsed<()> {
        let (token, word) = (self.cursor.token, self.cursor.word());
        if !matches!(word, "target" | "source_filename") {
            self.tree.first_entity.get_or_insert(token.start);
        }
        match (token.kind, word) {
            (Kind::Metadata, _) => self.metadata(),
            (_, "define" | "declare") => self.function(),
            (Kind::Local, _) => self.type_definition(),
            (_, "attributes") => self.attribute_group(),
            (_, "target") => self.setting(),
            (_, "uselistorder" | "uselistorder_bb") => {
                self.skip_entity()?;
                self.tree.use_list_orders.push(self.cursor.since(token.start));
                Ok(())
            }
            (Kind::Global, _) if self.cursor.at_entity() => {
                self.tree.globals.push(token.span());
                self.skip_entity()
            }
            _ if self.cursor.at_entity() => self.skip_entity(),
            _ => self.cursor.expected("a definition, a declaration, a type or a global"),
        }
    }

    /// Skips an entity that holds no signature.
    fn skip_entity(&mut self) -> Parsed<()> {
        self.cursor.bump();
        while !self.cursor.at_end() && !self.cursor.at_entity() && !at_stray_word(&self.cursor) {
            self.cursor.skip_item()?;
        }
        Ok(())
    }

    fn setting(&mut self) -> Parsed<()> {
        let start = self.cursor.bump().start;
        let slot = if self.cursor.eat_word("triple") {
            &mut self.tree.triple
        } else if self.cursor.eat_word("datalayout") {
            &mut self.tree.data_layout
        } else {
            return self.cursor.expected("`triple` or `datalayout`");
        };
        self.cursor.expect(b'=')?;
        let string = self.cursor.expect_kind(Kind::String, "a string")?;
        let value = span(string.start + 1, string.end - 1);
        *slot = Some(Setting { line: span(start, string.end), value });
        Ok(())
    }

    fn type_definition(&mut self) -> Parsed<()> {
        let (spelling, name) = (self.cursor.spelling(), self.cursor.bump().span());
        self.cursor.expect(b'=')?;
        if !self.cursor.eat_word("type") {
            return self.cursor.expected("`type`").map_err(|error| {
                Box::new(error.with_help("an instruction must stand inside a `define`"))
            });
        }
        let is_opaque = self.cursor.eat_word("opaque");
        let body = if is_opaque { None } else { Some(self.tree.types.parse(&mut self.cursor)?) };
        if self.tree.types.define(spelling, body) {
            return Ok(());
        }
        Err(Box::new(Diagnostic::error(name, format!("the type `{spelling}` is defined twice"))))
    }

    fn attribute_group(&mut self) -> Parsed<()> {
        self.cursor.bump();
        let number = self.cursor.spelling().strip_prefix('#').and_then(number_of);
        let Some(number) = number else { return self.cursor.expected("a group such as `#0`") };
        self.cursor.bump();
        self.cursor.expect(b'=')?;
        self.cursor.expect(b'{')?;
        let start = self.cursor.last_end;
        let mut traits = Traits::default();
        while !self.cursor.at(b'}') && !self.cursor.at_entity() {
            if self.cursor.token.kind == Kind::Group {
                return self.cursor.error("an attribute group cannot be used here".to_owned());
            }
            traits = traits.with(Traits::of(&Attribute::parse(&mut self.cursor)?));
        }
        self.tree.group_traits.insert(number, traits);
        self.tree.groups.insert(number, self.cursor.since(start));
        self.cursor.expect(b'}')?;
        Ok(())
    }

    fn metadata(&mut self) -> Parsed<()> {
        let name = self.cursor.spelling();
        let number = number_of(&name[1..]);
        self.cursor.bump();
        self.cursor.expect(b'=')?;
        self.cursor.eat_word("distinct");
        self.cursor.expect_kind(Kind::Metadata, "a metadata node")?;
        let open = self.cursor.token;
        if !open.opens() {
            return self.cursor.expected("`{` or `(`");
        }
        let mut inside = self.cursor;
        self.cursor.skip_opaque_group()?;
        if let Some(number) = number {
            self.tree.defined_nodes = self.tree.defined_nodes.max(number.saturating_add(1));
            if inside.eat(b'{')
                && inside.eat_kind(Kind::Metadata)
                && inside.token.kind == Kind::String
            {
                self.strings.push((number, inside.token.span()));
            }
        } else if name == "!llvm.ident" {
            self.ident_nodes = Some(self.cursor.since(open.start));
        }
        self.tree.has_marker |= name == Tree::MARKER;
        Ok(())
    }

    /// A function whose body has an error is kept, for the sake of its signature.
    fn function(&mut self) -> Parsed<()> {
        let is_definition = self.cursor.word() == "define";
        let start = self.cursor.bump().start;
        let head = self.function_head()?;
        let counts = |tree: &Tree| [tree.instructions.len(), tree.calls.len(), tree.va_args.len()];
        let before = counts(&self.tree);
        let body_start = is_definition.then_some(self.cursor.token.end);
        let outcome = if is_definition { self.body() } else { Ok(()) };
        let after = if outcome.is_ok() { counts(&self.tree) } else { before };
        let [instructions, calls, va_args] = [0, 1, 2].map(|i| before[i] as u32..after[i] as u32);
        let span = self.cursor.since(start);
        let function = FunctionSyntax { span, head, body_start, instructions, calls, va_args };
        self.tree.functions.push(function);
        outcome
    }
}
