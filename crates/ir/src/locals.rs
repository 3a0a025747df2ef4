//! The values and blocks of one function: who defines each, and who uses it.

use std::ops::Range;

use eightbyte_abi::Symbol;
use eightbyte_report::Span;

use crate::module::Module;
use crate::scope::Scope;
use crate::syntax::{
    Call, Cursor, FunctionSyntax, Instruction, Kind, Opcode, Ty, bare_name_end, is_type_word,
    line_length, number_of, span,
};

/// How many bytes of text share an entry of [`Locals::first_uses`].
const STRETCH: u32 = 8;

/// An index into [`Locals`].
pub(crate) type Local = usize;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Name {
    Number(u32),
    Text(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    Param(usize),
    /// The index of the instruction.
    Instruction(usize),
    /// The index of the block's label or first instruction.
    Block(usize),
}

pub(crate) struct LocalInfo {
    pub name: Name,
    pub definition: Definition,
    /// The token that names it where it is defined. Empty if its number is implicit.
    pub token: Span,
    last_use: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    /// Its place in [`Locals::uses`].
    pub index: usize,
    pub local: Local,
    /// The index of the instruction, or of the label whose `; preds =` comment this is in.
    pub at: usize,
    pub span: Span,
    previous: Option<u32>,
}

pub(crate) struct Locals<'a> {
    pub instructions: &'a [Instruction],
    pub infos: Vec<LocalInfo>,
    /// In the order of the text.
    pub uses: Vec<Use>,
    /// For each stretch of the text from `start` on, the first use that is not before it.
    first_uses: Vec<u32>,
    start: u32,
    /// For each instruction, its block and its result.
    sites: Vec<(Local, Option<Local>)>,
    calls: &'a [Call],
    first_instruction: u32,
    /// The unnamed locals with their numbers, which rise.
    numbered: Vec<(u32, Local)>,
    /// Whether a local is spelled like a type.
    shares_names: bool,
}

impl<'a> Locals<'a> {
    /// The parameters come first, so a parameter's index is its `Local`.
    pub fn new(module: &'a Module, function: &FunctionSyntax, scope: &mut Scope) -> Self {
        scope.enter_function();
        let (text, tree) = (module.text(), &module.tree);
        let (params, instructions) = (tree.operands(&function.head), tree.instructions(function));
        let count = params.len() + instructions.len();
        let mut locals = Self {
            instructions,
            infos: Vec::with_capacity(count),
            uses: Vec::with_capacity(count * 2),
            first_uses: Vec::with_capacity(count * 6),
            start: function.head.list_end,
            sites: Vec::with_capacity(instructions.len()),
            calls: tree.calls(function),
            first_instruction: function.instructions.start,
            numbered: Vec::new(),
            shares_names: false,
        };
        for (index, param) in params.iter().enumerate() {
            locals.define(scope, text, param.value(), Definition::Param(index));
        }
        locals.define_body(scope, text);
        locals.find_uses(scope, module);
        locals
    }

    fn find_uses(&mut self, scope: &mut Scope, module: &Module) {
        let (text, types) = (module.text(), &module.vocabulary.shapes.types);
        let shares_names =
            self.shares_names || (types.has_numbered_name && !self.numbered.is_empty());
        for (at, instruction) in self.instructions.iter().enumerate() {
            let visit = &mut |token| self.add_use(scope, text, token, at);
            match instruction.opcode {
                Opcode::Label => for_each_predecessor(text, instruction.end, visit),
                // A `blockaddress` may name a block of another function.
                _ if shares_names || module.has_block_address => {
                    for_each_use(text, instruction, visit)
                }
                _ => for_each_percent(text, instruction.operands(), visit),
            }
        }
    }

    fn define_body(&mut self, scope: &mut Scope, text: &str) {
        let mut block = None;
        for (at, instruction) in self.instructions.iter().enumerate() {
            let is_label = instruction.opcode == Opcode::Label;
            let current = match block {
                Some(current) if !is_label => current,
                _ => {
                    let token = if is_label { instruction.span() } else { Span::default() };
                    self.define(scope, text, token, Definition::Block(at))
                }
            };
            let result = self
                .has_result(at)
                .then(|| self.define(scope, text, instruction.name(), Definition::Instruction(at)));
            self.sites.push((current, result));
            block = (!instruction.opcode.is_terminator()).then_some(current);
        }
    }

    /// An instruction with a result takes a number even if it is not given one in the text.
    fn has_result(&self, at: usize) -> bool {
        use Opcode::*;
        match self.instructions[at].opcode {
            Label | DebugRecord | UseListOrder | Store | Barrier | Ret | Branch => false,
            Call | Invoke | CallBr => {
                self.call(at).is_some_and(|call| call.head.result != Ty::VOID)
            }
            _ => true,
        }
    }

    fn define(
        &mut self,
        scope: &mut Scope,
        text: &str,
        token: Span,
        definition: Definition,
    ) -> Local {
        let (local, Range { start, end }) = (self.infos.len(), token.range());
        let range = match definition {
            _ if start == end => None,
            Definition::Block(_) => Some(start..end - 1),
            _ => Some(start + 1..end),
        };
        let spelling = range.clone().map(|range| &text[range]);
        let next = || self.numbered.last().map_or(0, |last| last.0.saturating_add(1));
        let name = match spelling.map_or_else(|| Some(next()), number_of) {
            Some(number) => {
                self.numbered.push((number, local));
                Name::Number(number)
            }
            None => {
                let name = scope.symbol_at(text, range.unwrap_or_default());
                scope.claim(name, Some(local));
                self.shares_names |= scope.is_type(name);
                Name::Text(name)
            }
        };
        self.infos.push(LocalInfo { name, definition, token, last_use: None });
        local
    }

    fn add_use(&mut self, scope: &mut Scope, text: &str, token: Span, at: usize) {
        let spelling = &text[token.range()][1..];
        let local = match number_of(spelling) {
            Some(number) => self.with_number(number),
            None => {
                let name = scope.symbol_at(text, token.start as usize + 1..token.end as usize);
                scope.find(name)
            }
        };
        // Anything else is a type, or an undefined value, which is LLVM's to report.
        let Some(local) = local else { return };
        let index = self.uses.len();
        self.first_uses.resize(((token.start - self.start) / STRETCH) as usize + 1, index as u32);
        let previous = self.infos[local].last_use.replace(index as u32);
        self.uses.push(Use { index, local, at, span: token, previous });
    }

    fn with_number(&self, number: u32) -> Option<Local> {
        // Numbers seldom have gaps.
        let guess = self.numbered.get(number as usize).filter(|guess| guess.0 == number);
        let found =
            guess.or_else(|| self.numbered.get(self.numbered.partition_point(|n| n.0 < number)));
        Some(found.filter(|found| found.0 == number)?.1)
    }

    /// The uses of a local, last first.
    pub fn uses_of(&self, local: Local) -> impl Iterator<Item = &Use> {
        let at = |index: Option<u32>| index.map(|index| &self.uses[index as usize]);
        std::iter::successors(at(self.infos[local].last_use), move |each| at(each.previous))
    }

    pub fn only_use(&self, local: Local) -> Option<&Use> {
        self.uses_of(local).next().filter(|only| only.previous.is_none())
    }

    /// The uses from `start` in the text on.
    pub fn uses_from(&self, start: u32) -> &[Use] {
        let first = self.first_uses.get((start.saturating_sub(self.start) / STRETCH) as usize);
        let rest = first.map_or(&[][..], |&first| &self.uses[first as usize..]);
        &rest[rest.iter().take_while(|each| each.span.start < start).count()..]
    }

    /// The use that an operand is, unless it is a constant.
    pub fn use_at(&self, operand: Span) -> Option<&Use> {
        self.uses_from(operand.start).first().filter(|first| first.span == operand)
    }

    pub fn named_by(&self, operand: Span) -> Option<Local> {
        Some(self.use_at(operand)?.local)
    }

    pub fn block(&self, at: usize) -> Local {
        self.sites[at].0
    }

    pub fn result(&self, at: usize) -> Option<Local> {
        self.sites[at].1
    }

    /// The index of the instruction that defines a local, if it has this opcode.
    pub fn defined_by(&self, local: Local, opcode: Opcode) -> Option<usize> {
        match self.infos[local].definition {
            Definition::Instruction(at) if self.instructions[at].opcode == opcode => Some(at),
            _ => None,
        }
    }

    pub fn call(&self, at: usize) -> Option<&'a Call> {
        let instruction = self.first_instruction + at as u32;
        let index = self.calls.binary_search_by_key(&instruction, |call| call.instruction).ok()?;
        Some(&self.calls[index])
    }

    /// The pointer that a `getelementptr` or a `bitcast` starts from. If that is a constant this
    /// may give an index, which leads to no `alloca`.
    pub fn base_of(&self, pointer: Local) -> Option<Local> {
        let at = self.defined_by(pointer, Opcode::Address)?;
        let first = self.uses_from(self.instructions[at].start).first();
        Some(first.filter(|base| base.at == at)?.local)
    }
}

/// Visits every `%name` outside strings and comments. Only those need the lexer.
fn for_each_percent(text: &str, range: Span, visit: &mut impl FnMut(Span)) {
    let (bytes, mut at) = (&text.as_bytes()[..range.end as usize], range.start as usize);
    while let Some(&byte) = bytes.get(at) {
        if !matches!(byte, b'%' | b'"' | b';' | b'/') {
            at += 1;
        } else if byte == b'%' && bytes.get(at + 1) != Some(&b'"') {
            let start = at;
            at = bare_name_end(bytes, start + 1);
            visit(span(start as u32, at as u32));
        } else {
            let token = Cursor::within(text, span(at as u32, range.end)).token;
            if token.kind == Kind::Local {
                visit(token.span());
            }
            at = token.end as usize;
        }
    }
}

/// Visits the tokens that name a value or a block.
///
/// Types are spelled alike, and `%0` may be both. But a value always follows its type, except as
/// the second operand of a binary operation, in a `phi`, and after `within` or `from`.
fn for_each_use(text: &str, instruction: &Instruction, visit: &mut impl FnMut(Span)) {
    let mut cursor = Cursor::within(text, instruction.operands());
    // One bit for each open bracket, the lowest for the innermost: has a type been read?
    let mut has_type = 0_u64;
    let (mut depth, mut has_only_values) = (0_u32, false);
    while !cursor.at_end() {
        let word = cursor.word();
        let token = cursor.bump();
        match token.kind {
            Kind::Local if has_type & 1 == 1 || (has_only_values && depth <= 1) => {
                visit(token.span())
            }
            Kind::Local => has_type |= 1,
            Kind::Word => match word {
                "blockaddress" => drop(cursor.skip_item()),
                "to" | "metadata" | "catch" | "filter" => has_type &= !1,
                _ => has_type |= u64::from(matches!(word, "within" | "from") || is_type_word(word)),
            },
            Kind::Punct(b',') if depth == 0 && instruction.opcode == Opcode::Binary => {
                has_type |= 1
            }
            Kind::Punct(b',') => has_type &= !1,
            Kind::Punct(bracket) if token.opens() => {
                let follows_type = bracket == b'[' && depth == 0 && has_type & 1 == 1;
                has_only_values |= follows_type && instruction.opcode == Opcode::Phi;
                (has_type, depth) = (has_type << 1, depth + 1);
            }
            Kind::Punct(bracket) if token.closes() => {
                has_type = has_type >> 1 | u64::from(bracket != b')');
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
    }
}

/// Visits the blocks in the `; preds = %a, %b` comment after a label.
fn for_each_predecessor(text: &str, label_end: u32, visit: &mut impl FnMut(Span)) {
    let rest = text[label_end as usize..].trim_start_matches([' ', '\t']);
    let Some(list) = rest.strip_prefix("; preds =") else { return };
    let start = (text.len() - list.len()) as u32;
    let end = start + line_length(list) as u32;
    let mut cursor = Cursor::within(text, span(start, end));
    while cursor.token.kind == Kind::Local {
        visit(cursor.bump().span());
        cursor.eat(b',');
    }
}
