//! External declarations (C23 6.9).

use eightbyte_abi::{FunctionId, Kind as Type};
use eightbyte_report::{Diagnostic, Severity, Span};

use super::attribute::Attributes;
use super::convention::Calling;
use super::declarator::Declarator;
use super::fault::Fault;
use super::function::{Declaration, Form, Properties, Prototype, Subject};
use super::scope::Binding;
use super::specifier::{Origin, Specifiers, Storage};
use super::{Doubt, Parsed, Parser, Place};
use crate::Edition;
use crate::names::Keyword;
use crate::token::{Kind, Token, flag};

/// Whether a declarator was followed by a function's body.
#[derive(PartialEq, Eq)]
pub enum Ending {
    Declaration,
    Definition,
}

impl Parser<'_> {
    /// Reads the declarations that start before the position `end`.
    pub(super) fn translation_unit(&mut self, end: usize) {
        while self.position < end && !self.at(Kind::End) && !self.has_yielded() {
            // Declarations that may come or go before this one do not change it.
            self.token.flags &= !flag::OTHER_DECLARATIONS;
            (self.doubt, self.functions.declaring) = (Doubt::default(), None);
            let start = self.position;
            if self.at(Kind::RBrace) && self.linkage_blocks > 0 {
                self.linkage_blocks -= 1;
                self.bump();
            } else if self.linkage_specification() {
                self.linkage_blocks += usize::from(self.eat(Kind::LBrace));
            } else if let Err(fault) = self.external_declaration() {
                self.recover(start, fault);
            }
        }
    }

    fn external_declaration(&mut self) -> Parsed<()> {
        let start = self.position;
        if self.eat(Kind::Semicolon) || self.static_assertion()? {
            return Ok(());
        }
        if self.at_keyword(Keyword::Asm) {
            while self.bump().kind == Kind::Identifier && !self.at(Kind::LParen) {}
            return self.skip_group();
        }
        let specifiers = self.specifiers(Place::File)?;
        if specifiers.origin == Origin::Absent && self.only_macros(&specifiers) {
            return Ok(());
        }
        if self.position > start && self.eat(Kind::Semicolon) {
            self.warn_of_misplaced_layout(&specifiers, self.tokens[start]);
            if specifiers.origin == Origin::Named {
                self.macros_as_empty(specifiers.macros);
            }
            return Ok(());
        }
        let implicit_int = self.options.standard.edition < Edition::C99;
        let has_declarator =
            self.token.is_name() || self.at(Kind::Star) || (self.at(Kind::LParen) && implicit_int);
        if specifiers.origin == Origin::Absent && !specifiers.inferred && !has_declarator {
            return Err(self.expected("a declaration"));
        }
        let mut doubt = None;
        while self.init_declarator(&specifiers, start, &mut doubt)? == Ending::Declaration {
            self.functions.declaring = None;
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
        }
        Ok(())
    }

    fn warn_of_misplaced_layout(&mut self, specifiers: &Specifiers, first: Token) {
        if specifiers.attributes.shapes_layout() {
            self.warn(first, "compilers ignore an attribute in front of `struct`; put it after");
        }
    }

    fn init_declarator(
        &mut self,
        specifiers: &Specifiers,
        start: usize,
        doubt: &mut Option<Fault>,
    ) -> Parsed<Ending> {
        let mut declarator = self.declarator(specifiers, Place::File)?;
        let Some(name) = declarator.name else {
            return Err(self.expected("a name or `;`"));
        };
        *doubt = doubt.or(self.take_doubt());
        if let (Origin::Untagged, Type::Record(id)) =
            (specifiers.origin, self.types.plain_kind(specifiers.ty))
        {
            self.records.declarators.entry(id).or_insert(name.name);
        }
        let function =
            self.function_id(declarator.ty).filter(|_| specifiers.storage != Storage::Typedef);
        let is_old_style = function
            .is_some_and(|id| self.functions.prototypes[id.0 as usize].form == Form::OldStyle);
        let defines = function.is_some() && (is_old_style || self.at(Kind::LBrace));
        // `PACKED_STRUCT tag {` and `typedef NS_ENUM(int, E) {`.
        if self.at(Kind::LBrace)
            && !defines
            && let Some(word) = self.first_macro(start)
        {
            return Err(self.unknown_word(word, "it could begin a definition"));
        }
        if specifiers.origin == Origin::Absent && !specifiers.inferred {
            self.implicit_int(name, defines)?;
        }
        if !defines
            && !matches!(self.token.kind, Kind::Comma | Kind::Semicolon | Kind::Equal | Kind::End)
        {
            return Err(self.expected("`;`"));
        }
        declarator.attributes.fault = declarator.attributes.fault.or(*doubt);
        match function {
            Some(id) => return self.function(id, specifiers, declarator, start),
            None if specifiers.storage == Storage::Typedef => {
                self.typedef(specifiers, declarator, start)
            }
            // `int f OF((void));`
            None if let (Some(word), [Kind::RParen, Kind::RParen]) = (
                declarator.stray,
                [2, 1].map(|back| self.tokens[self.position.saturating_sub(back)].kind),
            ) =>
            {
                self.functions.declaring = Some((name, true));
                return Err(self.unknown_word(word, "it could stand for the parameters"));
            }
            None => self.object(specifiers, &declarator, name)?,
        }
        Ok(Ending::Declaration)
    }

    fn implicit_int(&mut self, name: Token, defines: bool) -> Parsed<()> {
        if self.options.standard.edition < Edition::C99 {
            return Ok(());
        }
        let message = format!("`{}` has no type", self.text(name));
        if defines {
            self.warn(name, message + ", so it returns `int` as in C89");
            return Ok(());
        }
        let help = "C89 takes it for `int`: use -std=gnu89 if that is meant";
        Err(self.raise(name, Diagnostic::error(name.span(), message).with_help(help)))
    }

    /// The span of the tokens from `start` to the last one read, in whatever order macros left them.
    pub(super) fn hull(&self, start: usize, name: Token) -> Span {
        let tokens = self.tokens[start..self.position.min(start + 1024)].iter();
        let tokens = tokens.chain([&self.tokens[self.position - 1]]);
        tokens.filter(|token| token.file == name.file).fold(name.span(), |span, token| Span {
            start: span.start.min(token.start),
            end: span.end.max(token.end),
            ..span
        })
    }

    fn function(
        &mut self,
        id: FunctionId,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        start: usize,
    ) -> Parsed<Ending> {
        let Some(name) = declarator.name else { return Ok(Ending::Declaration) };
        let mut declaration = self.function_declaration(specifiers, &mut declarator, name, start);
        let defines = self.at(Kind::LBrace)
            || self.functions.prototypes[id.0 as usize].form == Form::OldStyle;
        if defines {
            declaration.ty = Some(self.definition_type(declarator.ty)?);
            declaration.fault = declaration.fault.or(self.take_doubt());
        }
        self.declare_function(name, declaration);
        self.functions.declaring = None;
        if !defines {
            return Ok(Ending::Declaration);
        }
        self.skip_group()?;
        Ok(Ending::Definition)
    }

    /// What the declaration from `start` up to here says about the function `name`.
    #[inline]
    pub(super) fn function_declaration(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        name: Token,
        start: usize,
    ) -> Declaration {
        let span = self.hull(start, name);
        let macros = self.macros_as_empty(specifiers.macros);
        self.pragma_attributes(start, &mut declarator.attributes);
        let Attributes { target: features, wasm_name, wasm_module, convention, fault, .. } =
            declarator.attributes;
        let is_plain = |prototype: &Prototype| prototype.calling.convention.is_none();
        let usual = self
            .entry_point_convention(name)
            .filter(|_| self.prototype(Some(declarator.ty)).is_some_and(is_plain));
        if let Some(calling) = convention.or(usual) {
            declarator.ty = self.with_convention(declarator.ty, calling).unwrap_or(declarator.ty);
        }
        let stray = declarator
            .stray
            .map(|word| self.unknown_word(word, "it could be a calling convention"));
        let rival = self
            .doubts
            .around(name, start)
            .filter(|&cause| self.doubts.has_rival(name.name, cause));
        let fault = stray.or(macros).or(fault).or(self.fault_of_cause(rival));
        let label = declarator.label.or_else(|| self.pragmas.symbols.get(&name.name).copied());
        let internal =
            specifiers.storage == Storage::Static || declarator.attributes.internal_linkage;
        // In C, `extern inline` is the one definition that does have the symbol.
        let inline = specifiers.modifiers.is_inline
            && (specifiers.storage != Storage::Extern || self.is_cxx());
        let visibility = declarator.attributes.visibility.or_else(|| match self.grammar {
            Some(cxx) => (cxx.visibility)(self, specifiers.modifiers.is_friend),
            None => self.pragmas.visibility_at(start, 0),
        });
        let properties =
            Properties { internal, inline, label, features, wasm_name, wasm_module, visibility };
        Declaration { ty: Some(declarator.ty), span, properties, fault }
    }

    /// Adds the attributes of `#pragma clang attribute`.
    pub(super) fn pragma_attributes(&mut self, position: usize, into: &mut Attributes) {
        for tokens in self.pragmas.attributes_at(position) {
            if let Err(fault) = self.aside(&tokens, |parser| parser.attributes(into)) {
                into.fault = Some(fault);
            }
        }
    }

    pub(super) fn typedef(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        start: usize,
    ) {
        let Some(name) = declarator.name else { return };
        let stray = declarator
            .stray
            .map(|word| self.unknown_word(word, "it could be a convention or an alignment"));
        let fault = stray.or_else(|| self.macros_as_fault(specifiers.macros));
        let fault = declarator.attributes.fault.or(fault).or(self.doubt_around(start));
        declarator.attributes.fault = fault;
        let Attributes { mut align, packed, transparent, .. } = declarator.attributes;
        if packed {
            self.warn(name, "compilers ignore `packed` on a typedef; put it just after the `}`");
        }
        if let (true, Type::Record(id)) = (transparent, self.types.plain_kind(declarator.ty)) {
            self.make_transparent(id, name);
        }
        let symbol = name.name.symbol();
        if let Some(last) = self.records.enums.last_mut()
            && specifiers.origin == Origin::Defined
            && last.ty == self.types.plain(declarator.ty)
        {
            last.typedef_name.get_or_insert(symbol);
        }
        // Alignments add up over a typedef's declarations, and the greatest wins.
        if let Binding::Typedef(old) = self.scope.own_binding(name.name)
            && let Type::Alias { align: earlier, .. } = self.types.kind(old)
        {
            align = align.max(earlier);
        }
        let mut ty = match fault {
            Some(fault) if self.function_id(declarator.ty).is_some() => {
                let inner = self
                    .with_convention(declarator.ty, Calling::refused(fault))
                    .unwrap_or(declarator.ty);
                self.alias(symbol, inner, None)
            }
            Some(fault) => self.poison(symbol, fault),
            None => self.alias(symbol, declarator.ty, align),
        };
        match self.scope.own_binding(name.name) {
            Binding::Typedef(old)
                if fault.is_none() && !self.is_unknown(old) && !self.agree(old, ty) =>
            {
                let fault =
                    self.error(name, format!("`{}` was another type before", self.text(name)));
                ty = self.poison(symbol, fault);
            }
            Binding::Typedef(old)
                if fault.is_none() && align.is_none() && !self.is_unknown(old) =>
            {
                return;
            }
            Binding::Typedef(_) => {}
            _ => self.list_callback(Subject::Typedef, &declarator, start),
        }
        self.scope.bind(name.name, Binding::Typedef(ty));
    }

    /// Reads a `static_assert` if one stands here, and checks it (6.7.12).
    #[inline]
    pub(super) fn static_assertion(&mut self) -> Parsed<bool> {
        let may_be =
            matches!(self.token.keyword(), Some(Keyword::Extension | Keyword::StaticAssert))
                || self.token.name.is_soft_word();
        if may_be { self.read_static_assertion() } else { Ok(false) }
    }

    fn read_static_assertion(&mut self) -> Parsed<bool> {
        let ahead = usize::from(self.at_keyword(Keyword::Extension));
        let keyword = self.peek(ahead);
        let is_word = || {
            keyword.name.soft_word() == Some("static_assert")
                && self.is_undeclared(keyword)
                && self.peek(ahead + 1).kind == Kind::LParen
        };
        if keyword.keyword() != Some(Keyword::StaticAssert) && !is_word() {
            return Ok(false);
        }
        self.seek(self.position + ahead + 1);
        self.expect(Kind::LParen)?;
        let holds = self.integer_constant()?;
        let text =
            if self.eat(Kind::Comma) { format!(": {}", self.string()?) } else { String::new() };
        self.expect(Kind::RParen)?;
        let place = Token { end: self.since(keyword).end, ..keyword };
        match holds {
            Ok(0) if self.doubt_around(self.position - 1).is_some() => {
                self.warn(place, format!("static assertion failed{text}"));
            }
            Ok(0) => _ = self.error(place, format!("static assertion failed{text}")),
            Ok(_) => {}
            Err(fault) if !keyword.has(flag::SYSTEM) => {
                let mut cause = self.message(fault);
                cause.message = format!("this assertion is not checked: {}", cause.message);
                self.log.add(Diagnostic {
                    severity: Severity::Warning,
                    span: Some(place.span()),
                    ..cause
                });
            }
            Err(_) => {}
        }
        self.expect(Kind::Semicolon)?;
        Ok(true)
    }
}
