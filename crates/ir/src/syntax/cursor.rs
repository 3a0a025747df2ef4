//! A position in the token stream, with the steps that every production shares.

use eightbyte_report::{Diagnostic, Span};

use super::lexer::{Kind, Token, group_end_on_line, number_of, span, token_at};
use super::opcode::Opcode;

/// Boxed, to keep the results of the hot paths small.
pub(crate) type Parsed<T> = Result<T, Box<Diagnostic>>;

/// What the tokens so far tell about the module as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Seen {
    pub opaque_pointer: bool,
    pub typed_pointer: bool,
    /// One more than the highest attribute group mentioned.
    pub groups: u32,
    /// One more than the highest metadata node mentioned.
    pub nodes: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub text: &'a str,
    pub token: Token,
    /// Where the previous token ended.
    pub last_end: u32,
    pub seen: Seen,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(text: &'a str, at: u32) -> Self {
        let token = Token { kind: Kind::End, starts_line: false, start: at, end: at };
        let mut cursor = Self { text, token, last_end: at, seen: Seen::default() };
        cursor.jump(at);
        cursor
    }

    /// A cursor that ends where `range` does.
    pub fn within(text: &'a str, range: Span) -> Self {
        Self::new(&text[..range.end as usize], range.start)
    }

    #[inline]
    pub fn spelling(&self) -> &'a str {
        &self.text[self.token.start as usize..self.token.end as usize]
    }

    /// The current token if it is a word, else nothing.
    #[inline]
    pub fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.spelling() } else { "" }
    }

    #[inline]
    pub fn bump(&mut self) -> Token {
        let token = self.token;
        self.jump(token.end);
        token
    }

    /// Goes on from `to`. This is the one place where the lexer is inlined.
    #[inline(never)]
    pub fn jump(&mut self, to: u32) {
        self.last_end = to;
        self.token = token_at(self.text, to as usize);
        let count = |seen: u32, spelling: &str| {
            number_of(&spelling[1..]).map_or(seen, |number| seen.max(number.saturating_add(1)))
        };
        match self.token.kind {
            Kind::Word if !self.seen.opaque_pointer => {
                self.seen.opaque_pointer = self.spelling() == "ptr";
            }
            Kind::Punct(b'*') => self.seen.typed_pointer = true,
            Kind::Group => self.seen.groups = count(self.seen.groups, self.spelling()),
            Kind::Metadata => self.seen.nodes = count(self.seen.nodes, self.spelling()),
            _ => {}
        }
    }

    pub fn peek(&self) -> Token {
        let mut ahead = *self;
        ahead.bump();
        ahead.token
    }

    /// From `start` to the end of the previous token; empty, at `start`, if nothing was read.
    pub fn since(&self, start: u32) -> Span {
        span(start, self.last_end.max(start))
    }

    #[inline]
    pub fn at(&self, punct: u8) -> bool {
        self.token.kind == Kind::Punct(punct)
    }

    pub fn at_end(&self) -> bool {
        self.token.kind == Kind::End
    }

    /// Whether the current token is followed by `=`.
    pub fn at_assignment(&self) -> bool {
        match self.text.as_bytes()[self.token.end as usize..] {
            [b' ', b'=', ..] => true,
            [b',' | b')' | b'*', ..] | [b' ', b'%' | b'a'..=b'z', ..] => false,
            _ => self.peek().kind == Kind::Punct(b'='),
        }
    }

    #[inline]
    pub fn eat(&mut self, punct: u8) -> bool {
        self.eat_kind(Kind::Punct(punct))
    }

    #[inline]
    pub fn eat_kind(&mut self, kind: Kind) -> bool {
        let found = self.token.kind == kind;
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat_kind(Kind::Word)
    }

    pub fn expect(&mut self, punct: u8) -> Parsed<()> {
        if self.eat(punct) { Ok(()) } else { self.expected(&format!("`{}`", punct as char)) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Parsed<Token> {
        if self.token.kind == kind { Ok(self.bump()) } else { self.expected(what) }
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        let Ok(number) = self.spelling().parse() else { return self.expected("a number") };
        self.bump();
        Ok(number)
    }

    /// `(N)`
    pub fn parenthesized_number(&mut self) -> Parsed<u32> {
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')')?;
        Ok(number)
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(self.unexpected(what))
    }

    #[cold]
    fn unexpected(&self, what: &str) -> Box<Diagnostic> {
        let spelling = self.spelling();
        let found = match (self.token.kind, spelling.chars().next()) {
            (_, None) => "the end of the text".to_owned(),
            (Kind::Stray, Some('"')) => "a string that is never closed".to_owned(),
            (Kind::Stray, _) if spelling.starts_with("/*") => {
                "a comment that is never closed".to_owned()
            }
            (Kind::Stray, Some(c)) if !c.is_ascii_graphic() => {
                format!("the character U+{:04X}", c as u32)
            }
            _ => {
                let shown = &spelling[..spelling.floor_char_boundary(40)];
                format!("`{}`", shown.split(char::is_control).next().unwrap_or(shown))
            }
        };
        Box::new(Diagnostic::error(self.token.span(), format!("expected {what}, found {found}")))
    }

    pub fn error<T>(&self, message: String) -> Parsed<T> {
        Err(Box::new(Diagnostic::error(self.token.span(), message)))
    }

    /// Skips from an opening bracket to just after the one that closes it.
    pub fn skip_group(&mut self) -> Parsed<()> {
        let open = self.token;
        let mut depth = 0_u32;
        loop {
            if self.token.kind == Kind::Stray {
                return self.expected("a type, a value or a closing bracket");
            }
            if self.at_end() || (self.token.starts_line && depth > 0 && self.at_entity()) {
                let message = format!("this `{}` is never closed", &self.text[open.span().range()]);
                return Err(Box::new(Diagnostic::error(open.span(), message)));
            }
            let token = self.bump();
            depth = depth + u32::from(token.opens()) - u32::from(token.closes());
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Like `skip_group` but several times faster, for text whose tokens tell nothing.
    pub fn skip_opaque_group(&mut self) -> Parsed<()> {
        let Some(end) = group_end_on_line(self.text.as_bytes(), self.token.start as usize) else {
            return self.skip_group();
        };
        self.jump(end as u32);
        Ok(())
    }

    /// Skips one token or one bracketed group.
    pub fn skip_item(&mut self) -> Parsed<()> {
        match self.token.kind {
            _ if self.token.opens() => self.skip_group(),
            Kind::End | Kind::Stray | Kind::Punct(b')' | b']' | b'}' | b'>') => {
                self.expected("a type or a value")
            }
            _ => {
                self.bump();
                Ok(())
            }
        }
    }

    /// Whether a top-level entity starts here (or, in a body, an instruction with a result).
    pub fn at_entity(&self) -> bool {
        match self.token.kind {
            Kind::Local | Kind::Global | Kind::Comdat | Kind::Metadata | Kind::Summary => {
                self.at_assignment()
            }
            Kind::Word => match self.spelling() {
                "define" | "declare" | "attributes" | "source_filename" | "module" | "deplibs"
                | "uselistorder" | "uselistorder_bb" => true,
                "target" => self.peek().kind == Kind::Word,
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether a value starts here, as opposed to an attribute of one.
    pub fn at_value(&self) -> bool {
        match self.token.kind {
            Kind::String => false,
            Kind::Word => match self.spelling() {
                "true"
                | "false"
                | "null"
                | "none"
                | "undef"
                | "poison"
                | "zeroinitializer"
                | "c"
                | "asm"
                | "blockaddress"
                | "splat"
                | "ptrauth"
                | "no_cfi"
                | "dso_local_equivalent" => true,
                word => {
                    Opcode::from_word(word).is_some()
                        || word.starts_with("u0x")
                        || word.starts_with("s0x")
                }
            },
            _ => true,
        }
    }

    /// Skips a value whose type has been read, and gives its span.
    pub fn value(&mut self) -> Parsed<Span> {
        let start = self.token.start;
        match self.word() {
            "" if self.token.kind == Kind::Metadata => self.skip_metadata()?,
            "" if matches!(self.token.kind, Kind::Punct(_)) && !self.token.opens() => {
                return self.expected("a value");
            }
            "" => self.skip_item()?,
            "c" | "no_cfi" | "dso_local_equivalent" => {
                self.bump();
                self.skip_item()?;
            }
            "asm" => {
                while self.eat_kind(Kind::Word) {}
                self.expect_kind(Kind::String, "the assembly text")?;
                self.expect(b',')?;
                self.expect_kind(Kind::String, "the constraints")?;
            }
            word if matches!(word, "blockaddress" | "splat" | "ptrauth")
                || Opcode::from_word(word).is_some() =>
            {
                self.skip_constant_expression()?;
            }
            _ if self.at_value() => self.skip_item()?,
            _ => return self.expected("a value"),
        }
        Ok(self.since(start))
    }

    fn skip_constant_expression(&mut self) -> Parsed<()> {
        while self.token.kind == Kind::Word {
            let has_range = self.word() == "inrange";
            self.bump();
            if has_range {
                self.skip_item()?;
            }
        }
        if self.at(b'(') { self.skip_group() } else { self.expected("`(`") }
    }

    /// Skips `!0`, `!"text"`, `!{...}` or `!DIKind(...)`.
    pub fn skip_metadata(&mut self) -> Parsed<()> {
        let name = self.spelling();
        self.expect_kind(Kind::Metadata, "metadata")?;
        match self.token.kind {
            Kind::String if name == "!" => self.skip_item(),
            Kind::Punct(b'{') if name == "!" => self.skip_group(),
            _ if name == "!" => self.expected("`{` or a string"),
            Kind::Punct(b'(') if number_of(&name[1..]).is_none() => self.skip_opaque_group(),
            _ => Ok(()),
        }
    }
}
