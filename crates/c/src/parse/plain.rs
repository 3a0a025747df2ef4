//! A short cut for most members and parameters: a known type, stars, a name and perhaps a length.
//!
//! It only looks ahead, and leaves all else to the full grammar, whose answers it must give.

use eightbyte_abi::{Arch, Kind as Type, Length, Qualifiers, RecordKind, TypeId};
use eightbyte_report::Span;

use super::declarator::Indirection;
use super::scope::Binding;
use super::specifier::{Origin, add_qualifier};
use super::tree::Wanted;
use super::{Parser, Place};
use crate::literal;
use crate::names::Keyword;
use crate::token::{Kind, Token, flag};

/// How many words a type may have, and how many stars and qualifiers may follow them.
const LONGEST: usize = 8;

pub struct Plain {
    pub ty: TypeId,
    pub name: Option<Token>,
    /// A member's declarator, or the whole of a parameter.
    pub span: Span,
    /// The position of the `;`, `,` or `)` that follows.
    pub end: usize,
}

fn is_plain_name(token: Token) -> bool {
    token.kind == Kind::Identifier && token.name.is_ordinary() && !token.has(flag::DOUBT)
}

impl Parser<'_> {
    /// The member or parameter that stands here, if it is a plain one.
    #[inline]
    pub(super) fn plain(&mut self, place: Place) -> Option<Plain> {
        // On POWER, `vector` may be a keyword.
        if self.doubt.word.or(self.doubt.text).is_some()
            || self.types.target().arch == Arch::PowerPc64
        {
            return None;
        }
        let (mut ty, first) = self.plain_type(place)?;
        let mut at = first;
        if self.tokens[at].kind != Kind::Identifier {
            (ty, at) = self.plain_pointers(ty, at)?;
        }
        let name = Some(self.tokens[at]).filter(|&token| is_plain_name(token));
        at += usize::from(name.is_some());
        if name.is_some() && self.tokens[at].kind == Kind::LBracket {
            (ty, at) = (self.plain_array(ty, at)?, at + 3);
        }
        let (next, last) = (self.tokens[at], self.tokens[at - 1]);
        let (ends, from) = match place {
            Place::Member => (next.kind == Kind::Semicolon && name.is_some(), first),
            _ => (matches!(next.kind, Kind::Comma | Kind::RParen), self.position),
        };
        (ends && !next.has(flag::DOUBT)).then(|| Plain {
            ty,
            name,
            span: self.tokens[from].to(last),
            end: at,
        })
    }

    /// The type that the specifiers here name, and the position after them.
    #[inline]
    fn plain_type(&mut self, place: Place) -> Option<(TypeId, usize)> {
        use Keyword::*;
        // `words` has a byte for each keyword.
        let (mut at, mut words, mut named, mut is_const) = (self.position, 0_u64, None, false);
        loop {
            let token = self.tokens[at];
            if token.has(flag::DOUBT) || at == self.position + LONGEST {
                return None;
            }
            let has_type = words != 0 || named.is_some();
            match token.keyword() {
                None if token.kind != Kind::Identifier || has_type => break,
                None => named = Some(self.plain_typedef(at)?),
                Some(
                    word @ (Void | Bool | Char | Short | Int | Long | Signed | Unsigned | Float
                    | Double),
                ) => {
                    words = words << 8 | (word as u64 + 1);
                }
                Some(Const) => is_const = true,
                Some(key @ (Struct | Union | Enum)) if !has_type && !self.is_cxx() => {
                    at += 1;
                    named = Some(self.plain_tag(key, self.tokens[at])?);
                }
                Some(_) => return None,
            }
            at += 1;
        }
        let ty = match (named, self.keyword_types.get(&words)) {
            (Some(ty), _) if words == 0 => ty,
            (None, Some(&ty)) => ty,
            (None, None) if words != 0 => self.learn_keywords(words, at, place)?,
            _ => return None,
        };
        Some((self.qualified(ty, Qualifiers { is_const, ..Qualifiers::default() }), at))
    }

    /// Asks the full grammar what the keywords from here to `end` mean.
    #[cold]
    fn learn_keywords(&mut self, words: u64, end: usize, place: Place) -> Option<TypeId> {
        let next = self.tokens[end];
        if !is_plain_name(next) && !matches!(next.kind, Kind::Star | Kind::Comma | Kind::RParen) {
            return None;
        }
        let read = self.look_ahead(self.position, |parser| parser.specifiers(place));
        let ty = self.types.unaliased(read.ok().filter(|read| read.origin == Origin::Named)?.ty);
        self.keyword_types.insert(words, ty);
        Some(ty)
    }

    #[inline]
    fn plain_typedef(&mut self, position: usize) -> Option<TypeId> {
        let token = Some(self.tokens[position]).filter(|&token| is_plain_name(token))?;
        if !self.is_cxx() {
            return self.typedef_name(token);
        }
        match self.scope.tree.lookup(token.name, Wanted::Type) {
            Some(Binding::Typedef(ty)) if !self.scope.in_builtin => Some(ty),
            _ => None,
        }
    }

    fn plain_tag(&self, key: Keyword, tag: Token) -> Option<TypeId> {
        let ty = self.scope.tag(tag.name).filter(|_| is_plain_name(tag))?.ty;
        let declared = match self.types.plain_kind(ty) {
            Type::Record(id) if self.types.record(id).kind == RecordKind::Union => Keyword::Union,
            Type::Record(_) => Keyword::Struct,
            _ => Keyword::Enum,
        };
        (declared == key).then_some(ty)
    }

    fn plain_pointers(&mut self, mut ty: TypeId, start: usize) -> Option<(TypeId, usize)> {
        let mut at = start;
        while self.tokens[at].kind == Kind::Star {
            let mut qualifiers = Qualifiers::default();
            loop {
                if self.tokens[at].has(flag::DOUBT) || at == start + LONGEST {
                    return None;
                }
                at += 1;
                if !self.tokens[at]
                    .keyword()
                    .is_some_and(|word| add_qualifier(word, &mut qualifiers))
                {
                    break;
                }
            }
            ty = self.pointer_to(ty);
            ty = self.qualified(ty, qualifiers);
        }
        if self.tokens[at].kind == Kind::Amp && self.is_cxx() && !self.tokens[at].has(flag::DOUBT) {
            return Some((self.indirect(ty, Indirection::Reference { rvalue: false }), at + 1));
        }
        Some((ty, at))
    }

    fn plain_array(&mut self, element: TypeId, open: usize) -> Option<TypeId> {
        let &[open, number, close] = self.tokens[open..].first_chunk()?;
        let is_plain = number.kind == Kind::Number
            && close.kind == Kind::RBracket
            && (open.flags | number.flags | close.flags) & flag::DOUBT == 0
            && self.types.layout(element).is_ok();
        let length = literal::integer(is_plain.then(|| self.text(number))?)?.value;
        Some(self.types.array(element, Length::Fixed(u32::try_from(length).ok()?.into())))
    }
}
