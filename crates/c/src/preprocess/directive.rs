//! Directives and conditional inclusion (C23 6.10.2, 6.10.6, 6.10.7).

use eightbyte_report::{Diagnostic, Severity, Span};

use super::condition::Truth;
use super::include::Search;
use super::{Cause, Preprocessor, system};
use crate::literal;
use crate::names::Name;
use crate::token::{Kind, Token, flag};

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    span: Span,
    /// One of its groups has been chosen.
    taken: bool,
    /// The choice so far depended on a macro that a missing header might define.
    pub doubt: Option<Cause>,
    /// `doubt`, or else that of the conditionals around it.
    pub inherited: Option<Cause>,
    /// Where the chosen group starts in the output.
    pub first_token: usize,
    /// The macro of an `#ifndef` that opens its file and has no other group.
    guard: Option<Name>,
}

#[derive(Clone, Copy)]
enum Test {
    Expression,
    Defined,
    Undefined,
    Always,
}

enum Branch {
    If(Test),
    Else(Test),
    End,
}

fn branch(directive: &str) -> Option<Branch> {
    Some(match directive {
        "if" => Branch::If(Test::Expression),
        "ifdef" => Branch::If(Test::Defined),
        "ifndef" => Branch::If(Test::Undefined),
        "elif" => Branch::Else(Test::Expression),
        "elifdef" => Branch::Else(Test::Defined),
        "elifndef" => Branch::Else(Test::Undefined),
        "else" => Branch::Else(Test::Always),
        "endif" => Branch::End,
        _ => return None,
    })
}

impl Preprocessor<'_> {
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Token) {
        let text = &self.out.sources[hash.file as usize].text;
        let before = self.frame.lexer;
        let name = self.frame.lexer.directive_name(text);
        let at = Token { end: self.frame.lexer.position as u32, ..hash };
        match &*name {
            "define" => self.define(),
            "undef" => self.undefine(),
            "include" => return self.include(at, Search::First),
            "include_next" => return self.include(at, Search::Next),
            "import" => return self.include(at, Search::Once),
            "pragma" => {
                let tokens = self.rest_of_line();
                self.pragma(at, &tokens);
                self.recycle(tokens);
            }
            "error" => self.user_message(at, Severity::Error),
            "warning" => self.user_message(at, Severity::Warning),
            "line" => self.line_marker(at),
            "embed" => self.embed(at),
            "" | "ident" | "sccs" | "assert" | "unassert" => {}
            number if number.as_bytes()[0].is_ascii_digit() => {
                self.frame.lexer = before;
                self.line_marker(at);
            }
            other => match branch(other) {
                Some(Branch::If(test)) => self.open_conditional(at, test),
                Some(branch) => self.leave_group(at, branch),
                None => self.error(at.span(), format!("unknown directive `#{other}`")),
            },
        }
        self.skip_line();
    }

    fn open_conditional(&mut self, at: Token, test: Test) {
        let guard = self.opens_file(at).then(|| self.negated_macro(test)).flatten();
        let (before, may_doubt) = (self.frame.lexer, self.out.doubts.possible(self.out.hosted));
        let mut truth = self.test(at, test);
        if may_doubt && truth.doubt.is_some() {
            let after = std::mem::replace(&mut self.frame.lexer, before);
            truth.doubt.take_if(|_| self.is_include_guard(at, test));
            self.frame.lexer = after;
        }
        self.conditionals.push(Conditional {
            span: at.span(),
            taken: truth.holds,
            doubt: truth.doubt,
            inherited: truth.doubt.or(self.current_doubt()),
            first_token: self.out.tokens.len(),
            guard,
        });
        if !truth.holds {
            self.skip_groups();
        }
    }

    /// Handles the `#elif`, `#else` or `#endif` that ends a group which was being read.
    fn leave_group(&mut self, at: Token, branch: Branch) {
        if self.conditionals.len() == self.frame.conditionals {
            self.doubt_gap(at.span(), "the condition that this directive belongs to");
            return self.error(at.span(), "this directive has no `#if`");
        }
        self.end_doubtful_group();
        match branch {
            Branch::End => self.close_conditional(),
            _ => {
                self.innermost().guard = None;
                self.skip_groups();
            }
        }
    }

    fn innermost(&mut self) -> &mut Conditional {
        let last = self.conditionals.len() - 1;
        &mut self.conditionals[last]
    }

    /// Skips to the next group that is chosen, or past the `#endif`.
    fn skip_groups(&mut self) {
        let mut depth = 0_usize;
        while !self.stopped {
            let doubt = self.innermost().doubt;
            if let Some(cause) = doubt {
                self.survey_skipped_text(cause);
            }
            let text = &self.out.sources[self.frame.lexer.file as usize].text;
            if !self.frame.lexer.skip_to_directive(text) {
                return;
            }
            let start = self.frame.lexer.position as u32 - 1;
            let name = self.frame.lexer.directive_name(text);
            let other = doubt.map(|cause| (name.to_string(), cause));
            match (branch(&name), other) {
                (Some(Branch::If(_)), _) => depth += 1,
                (Some(Branch::End), _) if depth == 0 => return self.close_conditional(),
                (Some(Branch::End), _) => depth -= 1,
                (Some(Branch::Else(test)), _) if depth == 0 && self.try_group(start, test) => {
                    return;
                }
                (None, Some((name, cause))) => self.survey_skipped_directive(&name, cause),
                _ => {}
            }
        }
    }

    fn try_group(&mut self, start: u32, test: Test) -> bool {
        let at = Token { kind: Kind::Hash, start, ..self.end_token() };
        self.innermost().guard = None;
        if self.innermost().taken {
            return false;
        }
        let (truth, first_token) = (self.test(at, test), self.out.tokens.len());
        let conditional = self.innermost();
        conditional.doubt = conditional.doubt.or(truth.doubt);
        conditional.inherited = conditional.doubt.or(conditional.inherited);
        (conditional.taken, conditional.first_token) = (truth.holds, first_token);
        truth.holds
    }

    fn close_conditional(&mut self) {
        if let Some(guard) = self.conditionals.pop().and_then(|conditional| conditional.guard) {
            self.skip_line();
            let lexer = self.frame.lexer;
            if lexer.at_end(&self.out.sources[lexer.file as usize].text) {
                self.includes.set_guard(lexer.file, guard);
            }
        }
    }

    /// Reports the conditionals that the current file leaves open.
    pub(super) fn close_file_conditionals(&mut self) {
        while self.conditionals.len() > self.frame.conditionals {
            self.end_doubtful_group();
            let span = self.innermost().span;
            self.conditionals.pop();
            self.error(span, "this `#if` has no `#endif`");
        }
    }

    fn test(&mut self, at: Token, test: Test) -> Truth {
        let negated = match test {
            Test::Always => return Truth { holds: true, doubt: None },
            Test::Expression => return self.condition(at),
            Test::Defined => false,
            Test::Undefined => true,
        };
        match self.macro_name() {
            Some(name) => Truth {
                holds: self.is_defined(name.name) != negated,
                doubt: self.doubt_about(name),
            },
            None => Truth { holds: false, doubt: self.faulty_condition(at) },
        }
    }

    fn opens_file(&mut self, at: Token) -> bool {
        self.conditionals.len() == self.frame.conditionals
            && self.first_token_of(at.file) == at.start as usize
    }

    /// The `X` of `#ifndef X` or `#if !defined(X)`, without moving on.
    fn negated_macro(&mut self, test: Test) -> Option<Name> {
        let before = self.frame.lexer;
        let line = self.rest_of_line();
        self.frame.lexer = before;
        let name = match (test, line.as_slice()) {
            (Test::Undefined, [name, ..]) => Some(name),
            (Test::Expression, [not, defined, name] | [not, defined, _, name, _])
                if not.kind == Kind::Bang && self.spelling(*defined) == "defined" =>
            {
                Some(name)
            }
            _ => None,
        };
        let name = name.filter(|name| name.kind == Kind::Identifier).map(|name| name.name);
        self.recycle(line);
        name
    }

    /// Whether this conditional only keeps its text from being read twice: its macro is named like
    /// a guard, or it opens its file and goes on to define the macro as nothing.
    fn is_include_guard(&mut self, at: Token, test: Test) -> bool {
        let Some(name) = self.negated_macro(test) else { return false };
        let opens_file = self.opens_file(at);
        let (mut lexer, names) = (self.frame.lexer, &mut self.out.names.symbols);
        let text = &self.out.sources[lexer.file as usize].text;
        lexer.skip_line(text);
        let defined_next = lexer.next(text, names).kind == Kind::Hash
            && lexer.directive_name(text) == "define"
            && lexer.next_in_line(text, names).name == name;
        let spelling = names.get(name.symbol()).trim_matches('_').to_ascii_uppercase();
        let named = ["_H", "_INC", "_GUARD"].iter().any(|ending| spelling.ends_with(ending))
            || spelling.contains("INCLUDED");
        if named {
            return defined_next || !spelling.contains("HAVE_");
        }
        let is_empty = defined_next && lexer.next_in_line(text, names).kind == Kind::End;
        let ends =
            lexer.next(text, names).kind == Kind::Hash && lexer.directive_name(text) == "endif";
        opens_file && is_empty && !ends
    }

    /// `#error` and `#warning`.
    fn user_message(&mut self, at: Token, severity: Severity) {
        let line = self.rest_of_line();
        let span = at.to(line.last().copied().unwrap_or(at));
        let text = self.joined(&line);
        match severity {
            Severity::Error if self.current_doubt().is_none() => {
                self.error(span, format!("#error {text}"));
            }
            Severity::Error => self.report(
                Diagnostic::warning(span, format!("#error {text}"))
                    .with_help("a missing include might have prevented this"),
            ),
            _ if self.frame.system != 0 => {}
            _ => self.report(Diagnostic::warning(span, format!("#warning {text}"))),
        }
    }

    /// `#line`, and the `# 12 "file" 3` of preprocessed text. Places stay those of the text as
    /// given; the marker only tells whose declarations follow.
    fn line_marker(&mut self, at: Token) {
        let line = self.rest_of_line();
        let tokens = self.expand_list(at, &line);
        let number = tokens.first().and_then(|&number| self.spelling(number).parse::<u32>().ok());
        let Some(number) = number else { return self.error(at.span(), "expected a line number") };
        self.frame.line = (self.frame.lexer.position, u64::from(number).wrapping_sub(1));
        if let Some(&path) = tokens.get(1).filter(|path| path.kind == Kind::String && at.file == 0)
        {
            let is_main = *self.includes.first_marked.get_or_insert(path.name) == path.name;
            let flagged = tokens[2..].iter().any(|&flag| self.spelling(flag) == "3");
            let system = flagged
                && !is_main
                && system::is_system_path(&literal::string(self.spelling(path)));
            self.frame.system = if system { flag::SYSTEM } else { 0 };
        }
        self.recycle(line);
        self.recycle(tokens);
    }

    /// The bytes of `#embed` are not read: a stray token makes what depends on them unanswerable.
    fn embed(&mut self, at: Token) {
        let name = self.out.names.intern("#embed");
        self.out.tokens.push(at.becomes(Kind::Other, name));
    }
}
