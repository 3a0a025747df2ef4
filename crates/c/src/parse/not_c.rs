//! Recognises C++ in a text that is read as C, so that it is never taken for C.

use eightbyte_report::Diagnostic;

use super::Parser;
use super::fault::Fault;
use super::scope::Binding;
use crate::Evidence;
use crate::names::Keyword;
use crate::token::{Kind, Token};

impl Parser<'_> {
    /// Whether the text has shown itself to be C++, and the rest of it is not wanted.
    pub(super) fn has_yielded(&self) -> bool {
        self.yields_to_cxx
            && (self.faults.cxx.is_some() || self.faults.evidence == Evidence::Syntax)
    }

    #[cold]
    pub(super) fn cxx(&mut self, token: Token, feature: &str) -> Fault {
        let message = format!("{feature} is C++, but this is read as C");
        let fault =
            self.raise(token, Diagnostic::error(token.span(), message).with_help("use -x c++"));
        if !self.faults.tentative {
            self.faults.cxx.get_or_insert(fault);
        }
        fault
    }

    /// What the current token is in C++, if it can mean nothing in C.
    pub(super) fn cxx_token(&self) -> Option<&'static str> {
        let after_parameters = self.previous().kind == Kind::RParen;
        Some(match (self.token.kind, self.text(self.token)) {
            _ if self.is_cxx() => return None,
            (Kind::ColonColon, _) => "`::`",
            (Kind::Less, _) if self.previous().is_name() => "a template",
            (Kind::Arrow, _) if after_parameters => "a trailing return type",
            (_, "noexcept" | "throw") if after_parameters => "an exception specification",
            _ if self.text(self.previous()) == "operator" => "an operator function",
            _ => return None,
        })
    }

    /// Refuses a declaration that starts with one of C++'s keywords.
    pub(super) fn refuse_cxx_keyword(&mut self) -> Result<(), Fault> {
        let (word, next) = (self.token, self.peek(1));
        let feature = match (self.text(word), next.kind) {
            _ if self.is_cxx() => return Ok(()),
            ("class", Kind::Identifier | Kind::LBrace) => "`class`",
            ("namespace", Kind::Identifier | Kind::LBrace) => "`namespace`",
            ("template", Kind::Less) | ("typename", Kind::Identifier) | (_, Kind::Less) => {
                "a template"
            }
            ("using", Kind::Identifier) => "`using`",
            ("decltype", Kind::LParen) => "`decltype`",
            ("public" | "private" | "protected", Kind::Colon) => "an access specifier",
            ("virtual" | "explicit" | "friend" | "mutable", Kind::Identifier | Kind::Tilde) => {
                "this specifier"
            }
            (_, Kind::ColonColon) => "`::`",
            _ => return Ok(()),
        };
        let fault = self.cxx(word, feature);
        if matches!(feature, "`class`" | "`using`")
            && self.is_undeclared(next)
            && self.text(next) != "namespace"
        {
            let ty = self.poison(next.name.symbol(), fault);
            self.scope.bind(next.name, Binding::Typedef(ty));
        }
        Err(fault)
    }

    /// Reads `extern "C"`, if it stands here. What it encloses is still read as C.
    pub(super) fn linkage_specification(&mut self) -> bool {
        let found = self.at_keyword(Keyword::Extern) && self.peek(1).kind == Kind::String;
        if found {
            let token = Token { end: self.token.to(self.peek(1)).end, ..self.token };
            let message = "`extern \"C\"` is C++, but this is read as C";
            let help = "use -x c++, or put it within `#ifdef __cplusplus`";
            let fault = self.raise(token, Diagnostic::error(token.span(), message).with_help(help));
            self.faults.cxx.get_or_insert(fault);
            self.seek(self.position + 2);
        }
        found
    }
}
