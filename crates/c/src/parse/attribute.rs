//! Attributes in all their spellings: GNU's, C23's, Microsoft's, `_Alignas` and well-known macros.
//!
//! One that changes a layout or a convention is honoured or refused by name. The rest are skipped.

use eightbyte_abi::{Arch, Env, Target};
use eightbyte_report::{Diagnostic, Span};

use super::convention::Calling;
use super::fault::Fault;
use super::shape::Shape;
use super::{Parsed, Parser};
use crate::names::{Keyword, Name, listed};
use crate::token::{Kind, Token};
use crate::vocabulary::{self, Effect, Switch};
use crate::{Visibility, literal};

const MAX_ALIGNMENT: i128 = 1 << 32;

/// How an attribute was written, where that changes what it applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Gnu,
    Declspec,
    /// `__packed` or `__aligned(N)` with no definition.
    Word,
    /// `[[...]]` just after a type's specifiers, `*`, `]` or `)`, where it belongs to that type.
    OnType,
}

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub packed: bool,
    pub transparent: bool,
    pub align: Option<u64>,
    /// How the last `packed` or `aligned` was written.
    pub layout_spelling: Option<Spelling>,
    /// The part of `align` that `__declspec` gave. In front of `struct`, it goes to the record.
    pub declspec_align: Option<u64>,
    pub shape: Option<Shape>,
    pub mode: Option<Name>,
    /// The string of `target("...")`.
    pub target: Option<Name>,
    /// The string of `import_name` or `export_name`.
    pub wasm_name: Option<Name>,
    /// The string of `import_module`.
    pub wasm_module: Option<Name>,
    pub visibility: Option<Visibility>,
    /// By its keyword, or by `__declspec(thread)`.
    pub is_thread_local: bool,
    pub internal_linkage: bool,
    /// The strings of `abi_tag`, with commas between them.
    pub abi_tags: Option<Name>,
    pub has_alignas: bool,
    pub trivial_abi: bool,
    pub no_unique_address: bool,
    pub empty_bases: bool,
    /// `ms_struct`, or `gcc_struct`.
    pub ms_struct: Option<bool>,
    /// What they ask of the function type that they apply to.
    pub convention: Option<Calling>,
    /// The declared thing cannot be answered.
    pub fault: Option<Fault>,
}

impl Attributes {
    pub fn shapes_layout(&self) -> bool {
        self.packed || self.align.is_some()
    }

    /// Takes on what an earlier declaration of the same tag asked for.
    pub fn inherit(&mut self, earlier: &Self) {
        self.packed |= earlier.packed;
        self.trivial_abi |= earlier.trivial_abi;
        self.empty_bases |= earlier.empty_bases;
        self.abi_tags = self.abi_tags.or(earlier.abi_tags);
        self.ms_struct = self.ms_struct.or(earlier.ms_struct);
        self.align = self.align.max(earlier.align);
        self.fault = self.fault.or(earlier.fault);
    }

    /// In front of a definition, `__declspec(align)` belongs to what is defined.
    pub fn move_declspec_alignment(&mut self, to: &mut Self) {
        let moved = self.declspec_align.take();
        to.align = to.align.max(moved);
        self.align.take_if(|align| Some(*align) == moved);
    }

    fn raise_alignment(&mut self, align: u64) {
        self.align = self.align.max(Some(align).filter(|&align| align != 0));
    }

    pub fn refuse(&mut self, fault: Fault) {
        self.fault.get_or_insert(fault);
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        while matches!(self.token.kind, Kind::Identifier | Kind::LBracket)
            && self.attribute(into)?
        {}
        Ok(())
    }

    /// Whether an attribute specifier starts at `position`.
    #[inline(always)]
    pub(super) fn is_attribute(&self, position: usize) -> bool {
        let token = self.token_at(position);
        match (token.kind, token.keyword()) {
            (Kind::LBracket, _) => self.token_at(position + 1).kind == Kind::LBracket,
            (_, Some(keyword)) => {
                use Keyword::*;
                matches!(keyword, Attribute | Declspec | AttributeWord | Alignas)
            }
            (Kind::Identifier, None) => {
                token.name.is_soft_word() && self.is_attribute_word(token, position)
            }
            _ => false,
        }
    }

    #[cold]
    fn is_attribute_word(&self, token: Token, position: usize) -> bool {
        let (text, next) = (self.text(token), self.token_at(position + 1).kind);
        let fits = match vocabulary::known_word(text) {
            Some("aligned") => next == Kind::LParen,
            Some("packed") => true,
            Some(_) => matches!(next, Kind::Identifier | Kind::Star | Kind::LParen),
            None => text == "alignas" && next == Kind::LParen,
        };
        fits && self.is_undeclared(token)
    }

    /// Reads one attribute specifier, if one stands here.
    #[inline]
    pub(super) fn attribute(&mut self, into: &mut Attributes) -> Parsed<bool> {
        self.attribute_as(into, Spelling::Gnu)
    }

    /// The same, with what `[[...]]` means in this place (6.7.13.1).
    #[inline]
    pub(super) fn attribute_as(
        &mut self,
        into: &mut Attributes,
        brackets: Spelling,
    ) -> Parsed<bool> {
        if !self.is_attribute(self.position) {
            return Ok(false);
        }
        let outer = self.doubt.word.take();
        self.attribute_specifier(into, brackets)?;
        self.doubt.text = self.doubt.text.or(std::mem::replace(&mut self.doubt.word, outer));
        Ok(true)
    }

    #[inline(never)]
    fn attribute_specifier(&mut self, into: &mut Attributes, brackets: Spelling) -> Parsed<()> {
        let token = self.bump();
        match token.keyword() {
            _ if token.kind == Kind::LBracket => {
                self.bump();
                self.attribute_list(into, Kind::RBracket, brackets)?;
                self.expect(Kind::RBracket).map(drop)
            }
            Some(Keyword::Attribute) => {
                self.expect(Kind::LParen)?;
                self.expect(Kind::LParen)?;
                self.attribute_list(into, Kind::RParen, Spelling::Gnu)?;
                self.expect(Kind::RParen).map(drop)
            }
            Some(Keyword::Declspec) => {
                self.expect(Kind::LParen)?;
                self.attribute_list(into, Kind::RParen, Spelling::Declspec)
            }
            Some(Keyword::AttributeWord) => match vocabulary::effect(self.text(token)) {
                Some(effect) => self.apply_attribute(effect, token, into, Spelling::Gnu),
                None => Ok(()),
            },
            _ => match vocabulary::known_word(self.text(token)).map(vocabulary::effect) {
                Some(Some(effect)) => self.apply_attribute(effect, token, into, Spelling::Word),
                Some(None) => Ok(()),
                None => self.alignment_specifier(token, into),
            },
        }
    }

    fn attribute_list(
        &mut self,
        into: &mut Attributes,
        close: Kind,
        spelling: Spelling,
    ) -> Parsed<()> {
        let mut prefix = None;
        if self.at_keyword(Keyword::Using) && self.peek(2).kind == Kind::Colon {
            prefix = Some(self.peek(1));
            self.seek(self.position + 3);
        }
        while !self.eat(close) {
            if self.eat(Kind::Comma) {
                continue;
            }
            if !self.at(Kind::Identifier) {
                return Err(self.expected("an attribute"));
            }
            let (mut name, mut vendor) = (self.bump(), prefix);
            if self.eat(Kind::ColonColon) {
                vendor = Some(std::mem::replace(&mut name, self.bump()));
            }
            let text = vocabulary::bare(self.text(name));
            let vendor = vendor.map(|vendor| vocabulary::bare(self.text(vendor)));
            let known = match text {
                "no_unique_address" => {
                    close == Kind::RBracket
                        && vendor == self.types.target().is_msvc().then_some("msvc")
                }
                "align" | "empty_bases" | "property" | "thread" => spelling == Spelling::Declspec,
                "dllexport" | "dllimport" => {
                    vocabulary::clang_has_attribute(text, self.types.target())
                }
                _ if spelling == Spelling::Declspec => false,
                _ => vendor
                    .map_or(close != Kind::RBracket, |vendor| listed("gnu clang _Clang", vendor)),
            };
            match vocabulary::effect(text) {
                Some(effect) if known => self.apply_attribute(effect, name, into, spelling)?,
                Some(_) => {
                    let message = format!("clang ignores `{text}` when it is written this way");
                    self.warn(name, message);
                }
                None => self.symbol_attribute(name, known, into),
            }
            if self.at(Kind::LParen) {
                self.skip_group()?;
            }
        }
        Ok(())
    }

    /// Notes an attribute that changes no call, but how a symbol is reached. Reads no operand.
    fn symbol_attribute(&mut self, name: Token, known: bool, into: &mut Attributes) {
        let operand = self.peek(1);
        match (vocabulary::bare(self.text(name)), known, operand.kind) {
            ("visibility", true, Kind::String) if into.visibility != Some(Visibility::Dll) => {
                into.visibility = Some(Visibility::named(literal::contents(self.text(operand))))
            }
            ("import_module", true, Kind::String) => {
                let module = literal::string(self.text(operand));
                into.wasm_module = Some(Name(self.types.names.intern(&module).0))
            }
            ("dllexport" | "dllimport", true, _) => into.visibility = Some(Visibility::Dll),
            ("thread", true, _) => into.is_thread_local = true,
            ("internal_linkage", true, _) => into.internal_linkage = true,
            // In `__attribute__((MY_PACKING))`, the name is a macro that nothing defines.
            (text, ..) if !text.contains(char::is_lowercase) => {
                into.refuse(self.unknown_word(name, "it could be a convention or packing"))
            }
            _ => {}
        }
    }

    fn apply_attribute(
        &mut self,
        effect: Effect,
        name: Token,
        into: &mut Attributes,
        spelling: Spelling,
    ) -> Parsed<()> {
        match effect {
            Effect::Packed
            | Effect::Aligned
            | Effect::VectorSize
            | Effect::Mode
            | Effect::Target
                if spelling == Spelling::OnType =>
            {
                let message = format!(
                    "compilers disagree on `{}` after a type; put it just after the name or `struct`",
                    self.text(name)
                );
                into.refuse(self.error(name, message));
            }
            Effect::Packed => (into.packed, into.layout_spelling) = (true, Some(spelling)),
            Effect::Transparent => into.transparent = !self.is_cxx(),
            Effect::TrivialAbi => into.trivial_abi = true,
            Effect::NoUniqueAddress => into.no_unique_address = self.is_cxx(),
            Effect::EmptyBases => into.empty_bases = true,
            Effect::AbiTag => into.abi_tags = self.abi_tags(into.abi_tags)?,
            Effect::Aligned => {
                into.layout_spelling = Some(spelling);
                let earlier = into.align.take();
                self.aligned(name, into)?;
                if spelling == Spelling::Declspec {
                    into.declspec_align = into.declspec_align.max(into.align);
                }
                into.align = into.align.max(earlier);
            }
            Effect::VectorSize | Effect::ExtVector | Effect::Matrix => self.shape(effect, into)?,
            Effect::Mode => {
                self.expect(Kind::LParen)?;
                into.mode = Some(self.expect_name()?.name);
                self.expect(Kind::RParen)?;
            }
            Effect::Target => into.target = Some(self.string_operand()?),
            Effect::WasmName => into.wasm_name = Some(self.string_operand()?),
            Effect::MicrosoftLayout(switch) => into.ms_struct = Some(switch == Switch::On),
            Effect::Convention(wanted) => {
                into.convention = self.ask_convention(wanted, name, into.convention);
            }
            Effect::CallStandard => {
                let wanted = self.procedure_call_standard(name)?;
                into.convention = self.ask_convention(wanted, name, into.convention);
            }
            Effect::Regparm => {
                into.convention = Some(self.register_parameters(name)?.and(into.convention));
            }
            Effect::EnableIf if !self.is_cxx() => {}
            Effect::OtherConvention | Effect::EnableIf => {
                let why = "it is not the target's C calling convention with the plain symbol";
                let fault = self.refusal(name.span(), self.text(name).into(), why);
                into.convention = Some(Calling::refused(fault));
            }
            Effect::PointerSize(size) if size == self.types.target().pointer_size => {}
            Effect::Layout | Effect::PointerSize(_) | Effect::AddressSpace => {
                let why = "it changes how a value is laid out or passed";
                let fault = self.refusal(name.span(), self.text(name).into(), why);
                if effect == Effect::AddressSpace {
                    self.faults.through_pointers.insert(fault);
                }
                into.refuse(fault);
            }
        }
        Ok(())
    }

    pub(super) fn refusal(&mut self, span: Span, name: String, why: &str) -> Fault {
        self.once(
            name.clone(),
            Diagnostic::error(span, format!("`{name}` is not supported: {why}")),
        )
    }

    /// Adds the operands of `abi_tag` to the earlier tags. With none, a namespace's name is its tag.
    fn abi_tags(&mut self, earlier: Option<Name>) -> Parsed<Option<Name>> {
        let mut tags =
            Vec::from_iter(earlier.map(|tags| self.types.names.get(tags.symbol()).to_owned()));
        if self.eat(Kind::LParen) {
            while !self.eat(Kind::RParen) {
                tags.push(self.string()?);
                self.eat(Kind::Comma);
            }
        }
        Ok(Some(Name(self.types.names.intern(&tags.join(",")).0)))
    }

    /// A string in parentheses.
    pub(super) fn string_operand(&mut self) -> Parsed<Name> {
        self.expect(Kind::LParen)?;
        let text = self.string()?;
        self.expect(Kind::RParen)?;
        Ok(Name(self.types.names.intern(&text).0))
    }

    /// Adjacent string literals.
    pub(super) fn string(&mut self) -> Parsed<String> {
        if !self.at(Kind::String) {
            return Err(self.expected("a string"));
        }
        let mut text = String::new();
        while self.at(Kind::String) {
            let token = self.bump();
            text += &literal::string(self.text(token));
        }
        Ok(text)
    }

    fn aligned(&mut self, name: Token, into: &mut Attributes) -> Parsed<()> {
        let has_operand = self.eat(Kind::LParen) && !self.eat(Kind::RParen);
        if has_operand {
            let align = self.integer_constant()?;
            self.expect(Kind::RParen)?;
            self.ask_alignment(name, align, into);
        } else {
            into.raise_alignment(default_alignment(self.types.target()));
        }
        Ok(())
    }

    fn alignment_specifier(&mut self, name: Token, into: &mut Attributes) -> Parsed<()> {
        self.expect(Kind::LParen)?;
        let align = if self.is_type_name(self.position) {
            let ty = self.nested(Self::type_name)?;
            self.layout_of(ty, self.since(name)).map(|layout| layout.align.into())
        } else {
            self.integer_constant()?
        };
        self.expect(Kind::RParen)?;
        into.has_alignas = true;
        if align != Ok(0) {
            self.ask_alignment(name, align, into);
        }
        Ok(())
    }

    fn ask_alignment(&mut self, name: Token, align: Result<i128, Fault>, into: &mut Attributes) {
        match align {
            Ok(align @ 1..=MAX_ALIGNMENT) if align.count_ones() == 1 => {
                into.raise_alignment(align as u64);
            }
            Ok(_) => into.refuse(self.error(name, "an alignment is a power of two, up to 2^32")),
            Err(fault) => into.refuse(fault),
        }
    }

    /// The unit's target with the features of `target("avx2,no-sse4a,arch=haswell")`.
    pub(super) fn function_target(&mut self, features: Name, span: Span) -> Result<Target, Fault> {
        let mut target = self.types.target().clone();
        let list = self.types.names.get(features.symbol());
        let is_feature = |word: &&str| *word != "default" && !word.starts_with("fpmath=");
        let mut wanted = list.split(',').map(str::trim).filter(is_feature);
        let changes_layout = |feature: &str| feature.starts_with("long-double");
        match wanted.find(|f| changes_layout(f) || target.apply_option(&format!("-m{f}")).is_err())
        {
            Some(feature) => Err(self.refusal(
                span,
                format!("target(\"{feature}\")"),
                "the feature is not known",
            )),
            None => Ok(target),
        }
    }
}

/// What `aligned` with no argument asks for.
fn default_alignment(target: &Target) -> u64 {
    match target.arch {
        Arch::Arm if target.env != Env::Android => 8,
        Arch::S390x => 8,
        _ => 16,
    }
}
