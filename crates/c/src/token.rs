//! Preprocessing tokens (C23 6.4): sixteen bytes each, with their text interned.

use eightbyte_report::Span;

use crate::names::{Keyword, Name};

macro_rules! kinds {
    ($($(#[$doc:meta])* $other:ident,)* ; $($punctuator:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind { $($(#[$doc])* $other,)* $($punctuator,)* }

        impl Kind {
            /// How a punctuator is spelled.
            pub fn punctuator(self) -> Option<&'static str> {
                match self { $(Self::$punctuator => Some($text),)* _ => None }
            }
        }
    };
}

kinds! {
    Identifier,
    Number,
    Character,
    String,
    /// A stray character, or a quotation that its line does not close.
    Other,
    /// A `/*` that nothing closes.
    OpenComment,
    /// The end of the input, of a directive's line, or of a list being expanded.
    End,
    /// In a replacement list: the parameter whose index is in `name`.
    Parameter,
    /// An empty operand of `##` (6.10.5.3).
    Placemarker,
    /// Follows a macro's replacement: from here on, macro number `name` may expand again.
    EndOfMacro,
    /// Where a macro whose definition is in doubt was used, even if it left no tokens.
    Gap,
    ;
    LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}"
    Comma "," Semicolon ";" Colon ":" ColonColon "::" Question "?" Dot "." Ellipsis "..." Arrow "->"
    Star "*" Slash "/" Percent "%" Plus "+" Minus "-" PlusPlus "++" MinusMinus "--"
    Amp "&" Pipe "|" Caret "^" Tilde "~" Bang "!" AmpAmp "&&" PipePipe "||"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" BangEqual "!="
    ShiftLeft "<<" ShiftRight ">>" Equal "=" Hash "#" HashHash "##"
    StarEqual "*=" SlashEqual "/=" PercentEqual "%=" PlusEqual "+=" MinusEqual "-="
    AmpEqual "&=" PipeEqual "|=" CaretEqual "^=" ShiftLeftEqual "<<=" ShiftRightEqual ">>="
}

impl Kind {
    /// How tightly a binary operator binds (6.5.6 to 6.5.15); 0 for any other token.
    pub fn precedence(self) -> u8 {
        match self {
            Self::PipePipe => 1,
            Self::AmpAmp => 2,
            Self::Pipe => 3,
            Self::Caret => 4,
            Self::Amp => 5,
            Self::EqualEqual | Self::BangEqual => 6,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 7,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Plus | Self::Minus => 9,
            Self::Star | Self::Slash | Self::Percent => 10,
            _ => 0,
        }
    }

    /// Whether a relational or equality operator holds for operands in this order.
    pub fn compares(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::Greater => order.is_gt(),
            Self::LessEqual => order.is_le(),
            Self::GreaterEqual => order.is_ge(),
            Self::EqualEqual => order.is_eq(),
            _ => order.is_ne(),
        }
    }

    pub fn opens(self) -> bool {
        matches!(self, Self::LParen | Self::LBracket | Self::LBrace)
    }

    pub fn closes(self) -> bool {
        matches!(self, Self::RParen | Self::RBracket | Self::RBrace)
    }
}

/// The bits of [`Token::flags`].
pub mod flag {
    /// White space comes before the token.
    pub const SPACE: u8 = 1;
    /// The token is the first of its line.
    pub const LINE_START: u8 = 2;
    /// A macro's name met inside its own replacement, never to be replaced (6.10.5.4).
    pub const NO_EXPAND: u8 = 4;
    /// The token stands in a header of the C library or the compiler.
    pub const SYSTEM: u8 = 8;
    /// With a missing header, this could have been another type or number.
    pub const OTHER_WORD: u8 = 16;
    /// With a missing header, anything could have stood at or just before this token.
    pub const OTHER_TEXT: u8 = 32;
    /// With a missing header, whole declarations could come or go just before this token.
    pub const OTHER_DECLARATIONS: u8 = 64;
    pub const DOUBT: u8 = OTHER_WORD | OTHER_TEXT | OTHER_DECLARATIONS;
    /// An opening bracket that nothing closes.
    pub const UNCLOSED: u8 = 128;
}

/// A token and its place. One that a macro supplied has the place of the macro's use.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u8,
    pub file: u16,
    /// The text, unless a punctuator. On `{`, the number of the layout pragmas in force.
    pub name: Name,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn end(file: u16, at: u32) -> Self {
        Self { kind: Kind::End, flags: 0, file, name: Name(0), start: at, end: at }
    }

    pub fn span(self) -> Span {
        Span { file: self.file.into(), start: self.start, end: self.end }
    }

    /// From this token to `last`, or this token alone if macros have put them out of order.
    pub fn to(self, last: Token) -> Span {
        let end = if last.file == self.file { last.end.max(self.end) } else { self.end };
        Span { end, ..self.span() }
    }

    pub fn has(self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// Another token in the same place.
    pub fn becomes(self, kind: Kind, name: Name) -> Token {
        Token { kind, name, ..self }
    }

    pub fn keyword(self) -> Option<Keyword> {
        if self.kind == Kind::Identifier { self.name.keyword() } else { None }
    }

    /// The token as it is written.
    #[inline]
    pub fn spelling(self, symbols: &eightbyte_abi::Names) -> &str {
        match self.kind {
            Kind::Identifier | Kind::Number | Kind::Character | Kind::String | Kind::Other => {
                symbols.get(self.name.symbol())
            }
            kind => kind.punctuator().unwrap_or(""),
        }
    }

    /// An identifier that is no keyword.
    pub fn is_name(self) -> bool {
        self.kind == Kind::Identifier && self.name.keyword().is_none()
    }
}
