//! The table of macros, `#define` and `#undef` (C23 6.10.5).

use super::Preprocessor;
use super::doubt::MacroDoubt;
use super::features::Special;
use crate::lex::Lexer;
use crate::names::Name;
use crate::token::{Kind, Token, flag};

#[derive(Default)]
pub struct Macros {
    pub list: Vec<Macro>,
    /// The replacement lists that have been read, one after another.
    pub replacements: Vec<Token>,
    /// `__VA_ARGS__` and `__VA_OPT__`.
    pub variadic_names: [Name; 2],
}

#[derive(Clone, Copy)]
pub struct Macro {
    pub body: Body,
    /// Its replacement is being rescanned.
    pub active: bool,
    pub doubt: Option<MacroDoubt>,
}

#[derive(Clone, Copy)]
pub enum Body {
    /// Undefined by `#undef` or `-U`, or defined only in a skipped branch.
    Absent,
    /// Defined from just after the name, at this place, and not yet read.
    Unread {
        file: u16,
        position: u32,
    },
    Read(Definition),
    Special(Special),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Object,
    Function,
    /// The last parameter takes the remaining arguments.
    Variadic,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub shape: Shape,
    pub parameters: u32,
    /// The range in [`Macros::replacements`].
    start: u32,
    end: u32,
}

impl Definition {
    pub fn replacement(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Stands for `__VA_OPT__` among the parameter numbers of a replacement list.
pub const VA_OPT: Name = Name(u32::MAX);
/// C23 5.2.5.2 asks for 127.
const MOST_PARAMETERS: usize = 4096;

impl Preprocessor<'_> {
    pub(super) fn macro_name(&mut self) -> Option<Token> {
        let name = self.line_token();
        if name.kind != Kind::Identifier {
            self.error(name.span(), "expected a macro's name");
            return None;
        }
        Some(name)
    }

    pub(super) fn define(&mut self) {
        let Some(name) = self.macro_name() else { return };
        let body = Body::Unread { file: name.file, position: name.end };
        let doubt = self.doubt_for_definition(name.name, body);
        self.set_macro(name.name, body, doubt);
    }

    pub(super) fn undefine(&mut self) {
        let Some(name) = self.macro_name() else { return };
        let doubt = self.doubt_for_definition(name.name, Body::Absent);
        self.set_macro(name.name, Body::Absent, doubt);
    }

    pub(super) fn set_macro(&mut self, name: Name, body: Body, doubt: Option<MacroDoubt>) {
        self.out.names.set_macro(name, Some(self.macros.list.len()));
        self.macros.list.push(Macro { body, active: false, doubt });
    }

    pub(super) fn macro_named(&self, name: Name) -> Option<Macro> {
        self.out.names.macro_of(name).map(|index| self.macros.list[index])
    }

    pub(super) fn is_defined(&self, name: Name) -> bool {
        self.macro_named(name).is_some_and(|found| !matches!(found.body, Body::Absent))
    }

    /// A macro's body, read now if it has not been. A faulty definition counts as absent.
    #[inline]
    pub(super) fn body(&mut self, index: usize) -> Body {
        if let Body::Unread { file, position } = self.macros.list[index].body {
            self.macros.list[index].body = match self.read_definition(file, position) {
                Ok(definition) => Body::Read(definition),
                Err((token, message)) => {
                    self.error(token.span(), message);
                    Body::Absent
                }
            };
        }
        self.macros.list[index].body
    }

    pub(super) fn read_definition(
        &mut self,
        file: u16,
        position: u32,
    ) -> Result<Definition, (Token, &'static str)> {
        let mut lexer = Lexer::new(file, position as usize);
        let (text, names) = (&self.out.sources[file as usize].text, &mut self.out.names);
        let [va_args, va_opt] = self.macros.variadic_names;
        let mut next = || lexer.next_in_line(text, &mut names.symbols);
        let (mut token, mut shape, mut parameters) = (next(), Shape::Object, Vec::new());
        if token.kind == Kind::LParen && !token.has(flag::SPACE) {
            shape = read_parameters(&mut next, &mut parameters, va_args)?;
            token = next();
        }
        let list = &mut self.macros.replacements;
        let start = list.len();
        while !matches!(token.kind, Kind::End | Kind::OpenComment) {
            if token.kind == Kind::Identifier {
                if let Some(index) = parameters.iter().position(|&name| name == token.name) {
                    token = token.becomes(Kind::Parameter, Name(index as u32));
                } else if token.name == va_opt && shape == Shape::Variadic {
                    token = token.becomes(Kind::Parameter, VA_OPT);
                }
            }
            list.push(token);
            token = next();
        }
        check_operators(&list[start..], shape)?;
        let (start, end) = (start as u32, list.len() as u32);
        Ok(Definition { shape, parameters: parameters.len() as u32, start, end })
    }
}

fn read_parameters(
    next: &mut impl FnMut() -> Token,
    parameters: &mut Vec<Name>,
    va_args: Name,
) -> Result<Shape, (Token, &'static str)> {
    loop {
        let mut token = next();
        match token.kind {
            Kind::RParen if parameters.is_empty() => return Ok(Shape::Function),
            Kind::Ellipsis => parameters.push(va_args),
            Kind::Identifier if parameters.len() == MOST_PARAMETERS => {
                return Err((token, "a macro may have at most 4096 parameters"));
            }
            Kind::Identifier => {
                parameters.push(token.name);
                token = next();
            }
            _ => return Err((token, "expected the name of a macro parameter")),
        }
        match token.kind {
            Kind::Comma => {}
            Kind::RParen => return Ok(Shape::Function),
            Kind::Ellipsis if next().kind == Kind::RParen => return Ok(Shape::Variadic),
            _ => return Err((token, "expected `)` after the macro's parameters")),
        }
    }
}

/// The constraints on `#`, `##` and `__VA_OPT__`, which substitution relies on.
fn check_operators(list: &[Token], shape: Shape) -> Result<(), (Token, &'static str)> {
    let mut va_opt_end = 0;
    for (index, &token) in list.iter().enumerate() {
        let next = list.get(index + 1).map(|next| next.kind);
        match token.kind {
            Kind::HashHash if index == 0 || next.is_none() => {
                return Err((token, "`##` cannot stand at either end of a macro"));
            }
            Kind::Hash if shape != Shape::Object && next != Some(Kind::Parameter) => {
                return Err((token, "`#` must be followed by a macro parameter"));
            }
            Kind::Parameter if token.name == VA_OPT => {
                let len = parenthesised(&list[index + 1..]).filter(|_| index >= va_opt_end);
                let len = len.ok_or((token, "`__VA_OPT__` needs parentheses and cannot nest"))?;
                va_opt_end = index + 1 + len;
            }
            _ => {}
        }
    }
    Ok(())
}

/// The length of the parenthesised group that `tokens` starts with, both parentheses included.
pub fn parenthesised(tokens: &[Token]) -> Option<usize> {
    if tokens.first()?.kind != Kind::LParen {
        return None;
    }
    let mut depth = 0_usize;
    let close = tokens.iter().position(|token| {
        depth += usize::from(token.kind == Kind::LParen);
        depth -= usize::from(token.kind == Kind::RParen);
        depth == 0
    });
    Some(close? + 1)
}
