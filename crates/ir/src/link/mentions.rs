//! Finds every place where a module mentions a type, a global, a node or an attribute group.
//!
//! Types and a function's own values share the sigil `%`, and one name may be both. A `%name` is
//! a value if it follows a whole type, or stands in one of the few places where the grammar leaves
//! the type out. Anywhere else it is a type.

use eightbyte_report::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::unit::{Entity, Unit};
use crate::syntax::{Cursor, Kind, Opcode, is_type_word, name_of, number_of, span};

/// A module that lacks more names than this is a fragment, and the rest would say nothing new.
const MAX_ERRORS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// An index into the module's named types.
    Type(u32),
    /// An index into its globals. The mention includes a `no_cfi` or `dso_local_equivalent`.
    Global(u32),
    /// The function of a `blockaddress`.
    BlockOwner(u32),
    /// An index into its numbered entities.
    Node(u32),
    Group(u32),
    /// `sret(T)` or one of its kin, whole. The mentions inside it follow.
    TypedAttribute,
    /// Text that means nothing in the linked module.
    Stale,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub start: u32,
    pub end: u32,
    pub target: Target,
}

impl Mention {
    pub fn span(self) -> Span {
        span(self.start, self.end)
    }
}

/// The mentions in the order of the text, and an error for each name that is not defined.
pub(super) fn find(unit: &Unit) -> (Vec<Mention>, Vec<Diagnostic>) {
    let mut finder = Finder {
        unit,
        mentions: Vec::new(),
        brackets: Vec::new(),
        missing: FxHashSet::default(),
        errors: Vec::new(),
    };
    for &entity in &unit.entities {
        match entity {
            Entity::Function(index) => finder.function(index),
            Entity::Other(range) => finder.scan(range, None),
        }
    }
    (finder.mentions, finder.errors)
}

/// What a `%name` would be at the current token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    Type,
    Value,
}

#[derive(Clone, Copy)]
enum Bracket {
    /// The `[value, block]` of a `phi`.
    Incoming,
    BlockAddress,
    /// What was expected before it is expected after it.
    Parenthesis(Expect),
    /// The same, for the mention with this index.
    TypedAttribute(usize, Expect),
    Other,
}

struct Finder<'a> {
    unit: &'a Unit<'a>,
    mentions: Vec<Mention>,
    brackets: Vec<Bracket>,
    missing: FxHashSet<&'a str>,
    errors: Vec<Diagnostic>,
}

impl<'a> Finder<'a> {
    fn function(&mut self, index: usize) {
        let function = &self.unit.tree.functions[index];
        let (whole, name) = (function.span, function.head.name);
        self.scan(span(whole.start, name.start), None);
        self.scan(span(name.end, function.body_start.unwrap_or(whole.end)), None);
        for instruction in self.unit.tree.instructions(function) {
            let range = span(instruction.operation, instruction.end);
            match instruction.opcode {
                Opcode::Label => {}
                Opcode::UseListOrder => self.push(range, Target::Stale),
                opcode => self.scan(range, Some(opcode)),
            }
        }
    }

    fn scan(&mut self, range: Span, opcode: Option<Opcode>) {
        let mut cursor = self.unit.cursor(range);
        let mut expect = Expect::Type;
        self.brackets.clear();
        while !cursor.at_end() {
            expect = match cursor.token.kind {
                Kind::Word => self.word(&mut cursor, expect),
                Kind::Punct(b')' | b']' | b'}' | b'>') => self.close(cursor.token.end),
                Kind::Punct(byte) => self.punctuation(byte, expect, opcode),
                Kind::Number | Kind::String => expect,
                Kind::Local if expect == Expect::Value => Expect::Type,
                Kind::Local => {
                    let index = self.unit.type_index(cursor.spelling());
                    self.push_found(&cursor, cursor.token.start, index.map(Target::Type));
                    Expect::Value
                }
                _ => {
                    self.other_name(&cursor);
                    Expect::Type
                }
            };
            cursor.bump();
        }
    }

    fn word(&mut self, cursor: &mut Cursor<'a>, expect: Expect) -> Expect {
        let start = cursor.token.start;
        match cursor.spelling() {
            "sret" | "byval" | "byref" | "inalloca" | "preallocated" | "elementtype" => {
                if cursor.peek().kind != Kind::Punct(b'(') {
                    return expect;
                }
                cursor.bump();
                self.brackets.push(Bracket::TypedAttribute(self.mentions.len(), expect));
                self.push(span(start, start), Target::TypedAttribute);
                Expect::Type
            }
            "blockaddress" => {
                cursor.bump();
                self.brackets.push(Bracket::BlockAddress);
                Expect::Value
            }
            "no_cfi" | "dso_local_equivalent" if cursor.peek().kind == Kind::Global => {
                cursor.bump();
                self.push_found(cursor, start, self.global(cursor).map(Target::Global));
                Expect::Type
            }
            // It promises not to call back into its caller's module, which now holds more.
            "nocallback" => {
                self.push(span(cursor.last_end, cursor.token.end), Target::Stale);
                expect
            }
            "within" | "from" => Expect::Value,
            "metadata" | "x" | "to" | "catch" | "filter" | "cleanup" | "prefix" | "prologue"
            | "personality" => Expect::Type,
            word if is_type_word(word) => Expect::Value,
            _ => expect,
        }
    }

    fn punctuation(&mut self, byte: u8, expect: Expect, opcode: Option<Opcode>) -> Expect {
        let bracket = match (byte, self.brackets.last()) {
            (b'[', None) if opcode == Some(Opcode::Phi) => Bracket::Incoming,
            (b'(', _) => Bracket::Parenthesis(expect),
            (b'[' | b'{' | b'<', _) => Bracket::Other,
            (b',', None) if opcode == Some(Opcode::Binary) => return Expect::Value,
            (b',', Some(Bracket::Incoming | Bracket::BlockAddress)) | (b'*', _) => {
                return Expect::Value;
            }
            _ => return Expect::Type,
        };
        self.brackets.push(bracket);
        if matches!(bracket, Bracket::Incoming) { Expect::Value } else { Expect::Type }
    }

    fn close(&mut self, end: u32) -> Expect {
        match self.brackets.pop() {
            Some(Bracket::Parenthesis(before)) => before,
            Some(Bracket::TypedAttribute(index, before)) => {
                self.mentions[index].end = end;
                before
            }
            _ => Expect::Value,
        }
    }

    fn other_name(&mut self, cursor: &Cursor<'a>) {
        let number = || number_of(&cursor.spelling()[1..]);
        let target = match cursor.token.kind {
            Kind::Global if matches!(self.brackets.last(), Some(Bracket::BlockAddress)) => {
                self.global(cursor).map(Target::BlockOwner)
            }
            Kind::Global => self.global(cursor).map(Target::Global),
            // LLVM reads a group that is not defined as an empty one.
            Kind::Group => {
                let index = number().and_then(|number| self.unit.groups.get(&number));
                Some(index.map_or(Target::Stale, |&index| Target::Group(index)))
            }
            Kind::Metadata => {
                let Some(number) = number() else { return };
                self.unit.nodes.get(&number).copied().map(Target::Node)
            }
            _ => return,
        };
        self.push_found(cursor, cursor.token.start, target);
    }

    fn global(&self, cursor: &Cursor) -> Option<u32> {
        self.unit.global_names.get(&name_of(&cursor.spelling()[1..])).copied()
    }

    fn push_found(&mut self, cursor: &Cursor<'a>, start: u32, target: Option<Target>) {
        let spelling = cursor.spelling();
        if let Some(target) = target {
            self.push(span(start, cursor.token.end), target);
        } else if self.errors.len() < MAX_ERRORS && self.missing.insert(spelling) {
            let message = format!("`{spelling}` is not defined or declared in {}", self.unit.name);
            let error = Diagnostic::error(cursor.token.span(), message);
            self.errors.push(error.with_help("only whole modules can be linked"));
        }
    }

    fn push(&mut self, range: Span, target: Target) {
        self.mentions.push(Mention { start: range.start, end: range.end, target });
    }
}
