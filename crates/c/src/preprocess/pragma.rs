//! The pragmas that bear on layout, symbols or reading (C23 6.10.8). Others are ignored.

use std::ops::Range;

use eightbyte_abi::VtorDisp;
use eightbyte_report::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::define::{Body, parenthesised};
use super::{Cause, Preprocessor};
use crate::names::Name;
use crate::token::{Kind, Token};
use crate::vocabulary::{self, Switch};
use crate::{Visibility, lex, limits, literal};

/// What the pragmas in force say about a record.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct LayoutPragmas {
    /// The greatest alignment that a member may have.
    pub pack: Option<u32>,
    pub doubt: Option<Cause>,
    /// `#pragma ms_struct on`.
    pub ms_struct: bool,
    pub vtordisp: VtorDisp,
    /// A way of laying out that is not modelled, and the pragma that asks for it.
    pub unsupported: Option<(&'static str, Span)>,
}

/// `#pragma clang attribute`: attributes for the functions in a range of the output.
struct AttributeRegion {
    range: Range<usize>,
    attributes: Vec<Token>,
}

/// A visibility, and the position in the output at which it was pushed.
type Pushed = (usize, Visibility);

#[derive(Default)]
pub struct Pragmas {
    now: LayoutPragmas,
    /// The states that a `{` has referred to, after the default one.
    used: Vec<LayoutPragmas>,
    pack_stack: Vec<(Option<Name>, LayoutPragmas)>,
    vtordisp_stack: Vec<VtorDisp>,
    macro_stacks: FxHashMap<Name, Vec<Option<usize>>>,
    open_regions: Vec<usize>,
    /// In order of their starts; only those that bear on calls.
    attribute_regions: Vec<AttributeRegion>,
    /// Each `#pragma GCC visibility` in order: its position, and the push that is then in force.
    visibilities: Vec<(usize, Option<Pushed>)>,
    visibility_stack: Vec<Pushed>,
    /// `#pragma redefine_extname`.
    pub symbols: FxHashMap<Name, Name>,
}

impl Pragmas {
    /// The number of the present state, for a `{` to carry.
    #[inline]
    pub(super) fn current(&mut self) -> Name {
        if self.used.last().copied().unwrap_or_default() != self.now {
            self.used.push(self.now);
        }
        Name(self.used.len() as u32)
    }

    pub(super) fn leave_functions_alone(&self) -> bool {
        self.attribute_regions.is_empty() && self.symbols.is_empty() && self.visibilities.is_empty()
    }

    pub(super) fn reset_layout(&mut self) {
        self.now = LayoutPragmas::default();
    }

    pub fn at(&self, brace: Token) -> LayoutPragmas {
        brace.name.index().checked_sub(1).map(|index| self.used[index]).unwrap_or_default()
    }

    /// The attributes for a function that starts at `position` of the output.
    #[inline]
    pub fn attributes_at(&self, position: usize) -> Vec<Vec<Token>> {
        if self.attribute_regions.is_empty() {
            return Vec::new();
        }
        let regions =
            self.attribute_regions.iter().filter(|region| region.range.contains(&position));
        regions.map(|region| region.attributes.clone()).collect()
    }

    /// What is in force at `position` of the output, unless it was pushed before `start`.
    pub fn visibility_at(&self, position: usize, start: usize) -> Option<Visibility> {
        let count = self.visibilities.partition_point(|change| change.0 <= position);
        let (since, visibility) = self.visibilities[..count].last()?.1?;
        (since >= start).then_some(visibility)
    }

    /// Notes a packing pragma that a missing header might have switched on or off. One that ends
    /// the packing under the same condition as began it leaves things certain again.
    pub(super) fn doubt_packing(&mut self, pragma: &str, cause: Cause) {
        let ends = pragma.contains("pop") || pragma.replace(' ', "").contains("()");
        self.now.doubt = match self.now.doubt {
            Some(begun) if ends => Some(begun).filter(|&begun| begun != cause),
            None if ends && self.now.pack.is_none() => None,
            _ => Some(cause),
        };
    }

    fn push(&mut self, label: Option<Name>) {
        self.pack_stack.push((label, self.now));
    }

    fn pop(&mut self, label: Option<Name>) {
        let found = self.pack_stack.iter().rposition(|entry| label.is_none() || entry.0 == label);
        if let Some(index) = found {
            let LayoutPragmas { pack, doubt, .. } = self.pack_stack[index].1;
            self.now = LayoutPragmas { pack, doubt, ..self.now };
            self.pack_stack.truncate(index);
        }
    }

    fn set(&mut self, pack: u32) {
        (self.now.pack, self.now.doubt) = (Some(pack).filter(|&pack| pack != 0), None);
    }
}

impl Preprocessor<'_> {
    /// `_Pragma("...")` (6.10.11).
    pub(super) fn pragma_operator(&mut self, at: Token, operand: &[Token]) {
        let operand = self.expand_list(at, operand);
        let [string @ Token { kind: Kind::String, .. }] = operand[..] else {
            return self.error(at.span(), "`_Pragma` takes one string");
        };
        let text = literal::contents(self.spelling(string)).replace("\\\"", "\"");
        let mut tokens = lex::tokens(&text.replace("\\\\", "\\"), &mut self.out.names.symbols);
        for token in &mut tokens {
            (token.file, token.start, token.end) = (at.file, at.start, at.end);
        }
        self.pragma(at, &tokens);
    }

    pub(super) fn pragma(&mut self, at: Token, tokens: &[Token]) {
        let word = |index: usize| tokens.get(index).map_or("", |&token| self.spelling(token));
        let span = at.to(tokens.last().copied().unwrap_or(at));
        match (word(0), word(1)) {
            ("once", _) => self.includes.set_once(self.frame.lexer.file),
            ("pack", _) => self.pack(at, span, &tokens[1..]),
            ("options", "align") | ("align", "=") => self.align(span, tokens[tokens.len() - 1]),
            ("ms_struct", switch) => self.out.pragmas.now.ms_struct = switch == "on",
            ("scalar_storage_order", "big") => {
                self.out.pragmas.now.unsupported = Some(("scalar_storage_order", span));
            }
            ("vtordisp", "(") => self.vtordisp(&tokens[2..]),
            ("pointers_to_members", _) if self.target.is_msvc() && self.extension.is_some() => {
                let is_usual = word(2) == "best_case";
                self.out.pragmas.now.unsupported =
                    (!is_usual).then_some(("pointers_to_members", span));
            }
            ("scalar_storage_order", _) => self.out.pragmas.now.unsupported = None,
            ("push_macro" | "pop_macro", "(") if tokens.len() > 2 => self.stack_macro(tokens),
            ("redefine_extname", _) if tokens.len() == 3 => {
                self.out.pragmas.symbols.insert(tokens[1].name, tokens[2].name);
            }
            ("clang", "attribute") => self.attribute_region(at, &tokens[2..]),
            ("GCC", "visibility") => {
                let here = self.out.tokens.len();
                let pushed = (word(2) == "push").then(|| (here, Visibility::named(word(4))));
                let Pragmas { visibilities, visibility_stack: stack, .. } = &mut self.out.pragmas;
                match pushed {
                    Some(pushed) => stack.push(pushed),
                    None => _ = stack.pop(),
                }
                visibilities.push((here, stack.last().copied()));
            }
            ("GCC", "error") => self.error(span, literal::string(word(2).trim_matches('('))),
            ("GCC", "target") if self.frame.system == 0 => self.report(
                Diagnostic::warning(span, "`#pragma GCC target` is ignored, as clang ignores it")
                    .with_help("GCC obeys it: give the matching option, such as -mavx"),
            ),
            _ => {}
        }
    }

    /// Microsoft's `vtordisp(push, 2)` and its shorter forms, from after the parenthesis.
    fn vtordisp(&mut self, operands: &[Token]) {
        let pragmas = &mut self.out.pragmas;
        for (index, &operand) in operands.iter().enumerate() {
            pragmas.now.vtordisp = match self.out.names.spelling(operand) {
                "push" => {
                    pragmas.vtordisp_stack.push(pragmas.now.vtordisp);
                    continue;
                }
                "pop" => pragmas.vtordisp_stack.pop().unwrap_or(pragmas.now.vtordisp),
                "0" | "off" => VtorDisp::Never,
                "1" | "on" => VtorDisp::ForOverrides,
                "2" => VtorDisp::Always,
                ")" if index == 0 => VtorDisp::default(),
                _ => continue,
            };
        }
    }

    fn pack(&mut self, at: Token, span: Span, operands: &[Token]) {
        if self.out.pragmas.pack_stack.len() > limits::PRAGMAS {
            return self.stop(span, "`#pragma pack` nests more than", limits::PRAGMAS, "deep");
        }
        let operands = self.expand_list(at, operands);
        let doubtful = operands.iter().find(|token| token.has(crate::token::flag::DOUBT));
        let mut doubt = doubtful.map(|&token| self.out.doubts.cause_at(token));
        let before = self.out.pragmas.now.doubt;
        match self.apply_pack(&operands) {
            Ok(Some(label)) if self.out.doubts.missing_include().is_some() => {
                doubt = doubt.or(self.doubt_about(label));
            }
            Ok(Some(label)) if vocabulary::suggests_layout(self.spelling(label)) => {
                let text = self.spelling(label);
                let message = format!("`{text}` is not defined, and it could be an alignment");
                let help = format!("add what it stands for, such as `#define {text} 8`");
                let message = Diagnostic::error(label.span(), message).with_help(help);
                doubt = Some(self.out.doubts.add(message));
            }
            Ok(_) => {}
            Err(()) => {
                let message =
                    "`#pragma pack` takes 1, 2, 4, 8 or 16, with `push` or `pop` before it";
                let cause = self.out.doubts.add(Diagnostic::error(span, message));
                self.report(Diagnostic::warning(span, message));
                doubt = Some(cause);
            }
        }
        if let Some(cause) = self.enclosing_doubt() {
            let text = self.joined(&operands);
            self.out.pragmas.now.doubt = before;
            self.out.pragmas.doubt_packing(&text, cause);
        }
        self.out.pragmas.now.doubt = doubt.or(self.out.pragmas.now.doubt);
    }

    /// Carries out `(push, label, 4)` and its shorter forms. Gives a label that was pushed with
    /// no number, since it may be a macro for one.
    fn apply_pack(&mut self, operands: &[Token]) -> Result<Option<Token>, ()> {
        let len = parenthesised(operands).filter(|&len| len == operands.len()).ok_or(())?;
        let inner = &operands[1..len - 1];
        let number = inner.last().filter(|token| token.kind == Kind::Number);
        let words = &inner[..inner.len() - usize::from(number.is_some())];
        let fits = |(token, kind): (&Token, &Kind)| token.kind == *kind;
        let form = [Kind::Identifier, Kind::Comma, Kind::Identifier, Kind::Comma];
        let is_whole = inner.is_empty() || inner.len() % 2 == 1 && words.len() <= form.len();
        if !is_whole || !words.iter().zip(&form).all(fits) {
            return Err(());
        }
        let pack = number.map(|&token| literal::integer(self.spelling(token)).map(|n| n.value));
        let pack = match pack {
            Some(Some(pack @ (0 | 1 | 2 | 4 | 8 | 16))) => Some(pack as u32),
            Some(_) => return Err(()),
            None => inner.is_empty().then_some(0),
        };
        let (action, label) = (words.first().copied(), words.get(2).copied());
        match action.map(|action| self.out.names.spelling(action)) {
            Some("push") => self.out.pragmas.push(label.map(|label| label.name)),
            Some("pop") => self.out.pragmas.pop(label.map(|label| label.name)),
            Some("show") | None => {}
            Some(_) => return Err(()),
        }
        if let Some(pack) = pack {
            self.out.pragmas.set(pack);
        }
        Ok(label.filter(|_| pack.is_none() && action.is_some_and(|a| self.spelling(a) == "push")))
    }

    /// A header named like `pack_begin.h` most likely holds a `#pragma pack`.
    pub(super) fn missing_packing_header(&mut self, header: &str, span: Span) {
        match vocabulary::packing_switch(header) {
            Some(Switch::On) => {
                let message = format!("the missing {header} may change how records are packed");
                let cause = self.out.doubts.add(Diagnostic::error(span, message));
                self.out.pragmas.push(None);
                self.out.pragmas.now.doubt = Some(cause);
            }
            Some(Switch::Off) if self.out.pragmas.now.doubt.is_some() => self.out.pragmas.pop(None),
            _ => {}
        }
    }

    /// Apple's `#pragma options align=packed`, which shares the stack of `#pragma pack`.
    fn align(&mut self, span: Span, mode: Token) {
        let pragmas = &mut self.out.pragmas;
        let mode = self.out.names.spelling(mode);
        if mode == "reset" {
            pragmas.now.unsupported = pragmas.now.unsupported.filter(|(name, _)| *name != "mac68k");
            return if pragmas.pack_stack.is_empty() { pragmas.set(0) } else { pragmas.pop(None) };
        }
        pragmas.push(None);
        pragmas.set((mode == "packed").into());
        if mode == "mac68k" {
            pragmas.now.unsupported = Some(("mac68k", span));
        }
    }

    /// `push_macro("NAME")` and `pop_macro("NAME")`.
    fn stack_macro(&mut self, tokens: &[Token]) {
        let name = literal::string(self.spelling(tokens[2]));
        let name = self.out.names.intern(&name);
        let stack = self.out.pragmas.macro_stacks.entry(name).or_default();
        if self.out.names.spelling(tokens[0]) == "push_macro" {
            return stack.push(self.out.names.macro_of(name));
        }
        match stack.pop() {
            Some(None) => self.set_macro(name, Body::Absent, None),
            Some(saved) => self.out.names.set_macro(name, saved),
            None => {}
        }
    }

    /// `#pragma clang attribute push(ATTRIBUTE, apply_to = ...)` and `pop`.
    fn attribute_region(&mut self, at: Token, tokens: &[Token]) {
        let tokens = self.expand_list(at, tokens);
        let find = |word| tokens.iter().position(|&token| self.spelling(token) == word);
        let (push, pop, subjects) = (find("push"), find("pop"), find("apply_to"));
        let open = find("(").map_or(0, |open| open + 1);
        let attributes = tokens.get(open..subjects.unwrap_or(0).saturating_sub(1)).unwrap_or(&[]);
        let matters =
            attributes.iter().any(|&t| vocabulary::bears_on_calls(self.spelling(t), self.target))
                || find("visibility").and(find("function")).is_some();
        let (here, pragmas) = (self.out.tokens.len(), &mut self.out.pragmas);
        if pop.is_some() && subjects.is_none() {
            let first = pragmas.open_regions.pop().unwrap_or(usize::MAX);
            for region in pragmas.attribute_regions.iter_mut().skip(first) {
                region.range.end = region.range.end.min(here);
            }
            return;
        }
        if push.is_some() {
            pragmas.open_regions.push(pragmas.attribute_regions.len());
        }
        if matters && pragmas.attribute_regions.len() == limits::PRAGMAS {
            self.stop(at.span(), "there are more than", limits::PRAGMAS, "such pragmas");
        } else if matters {
            let region = AttributeRegion { range: here..usize::MAX, attributes: attributes.into() };
            pragmas.attribute_regions.push(region);
        }
    }
}
