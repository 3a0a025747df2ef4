//! What a missing header might have changed.
//!
//! Once an include is missing, `#if` on an undefined macro is a guess. Reading follows the guess
//! but marks every token that could have been otherwise, and the parser refuses the types and
//! functions that those tokens shape. Differences that cannot bear on a call, such as export
//! macros, are not marked.

use eightbyte_abi::Target;
use eightbyte_report::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Preprocessor;
use super::define::{Body, Shape};
use crate::names::{Keyword, Name, listed};
use crate::token::{Kind, Token, flag};
use crate::{builtin, vocabulary};

/// How many tokens are looked at, through macros, before a text is assumed to matter.
const SURVEY: usize = 128;

/// Why something is in doubt: the number of a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cause(u32);

#[derive(Default)]
pub struct Doubts {
    /// The first include that was not found.
    pub(super) missing: Option<String>,
    /// One of them was a system header's, so those are in doubt as well.
    missing_from_system: bool,
    messages: Vec<Diagnostic>,
    by_macro: FxHashMap<Name, Cause>,
    by_place: FxHashMap<(u16, u32), Cause>,
    /// Each output position from which the enclosing groups' doubt changes.
    regions: Vec<(usize, Option<Cause>)>,
    /// Names that a skipped group in doubt may declare.
    rivals: FxHashSet<Name>,
    /// Causes that made an `#include` be skipped, with whatever it declares.
    hiding_includes: FxHashSet<Cause>,
    /// A position of the output, and how many brackets are open there.
    pub(super) open_brackets: (usize, usize),
}

#[derive(Clone, Copy)]
pub struct MacroDoubt {
    pub cause: Cause,
    /// What its possible definitions amount to, if it has any.
    bearing: Option<Bearing>,
    /// It is defined as nothing only in case no header has defined it.
    is_placeholder: bool,
}

/// How much a piece of text can change a declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bearing {
    None,
    /// It is a type's name or a number.
    Word,
    Text,
}

impl Bearing {
    fn either(self, other: Option<Self>) -> Self {
        if other.is_none_or(|other| other == self) { self } else { Self::Text }
    }
}

impl Doubts {
    pub fn missing_include(&self) -> Option<&str> {
        self.missing.as_deref()
    }

    pub(super) fn note_missing(&mut self, header: &str, system: u8) {
        self.missing.get_or_insert_with(|| header.into());
        self.missing_from_system |= system != 0;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub(super) fn possible(&self, hosted: bool) -> bool {
        hosted || self.missing.is_some() || !self.messages.is_empty()
    }

    pub fn message(&self, cause: Cause) -> &Diagnostic {
        &self.messages[cause.0 as usize]
    }

    pub(super) fn add(&mut self, message: Diagnostic) -> Cause {
        self.messages.push(message);
        Cause(self.messages.len() as u32 - 1)
    }

    /// Why a token with one of the [`flag::DOUBT`] flags has it.
    pub fn cause_at(&self, token: Token) -> Cause {
        self.by_place.get(&(token.file, token.start)).copied().unwrap_or_default()
    }

    pub(super) fn mark(&mut self, token: &mut Token, flags: u8, cause: Cause) {
        token.flags |= flags;
        self.by_place.insert((token.file, token.start), cause);
    }

    fn spares(&self, flags: u8) -> bool {
        flags & flag::SYSTEM != 0 && !self.missing_from_system
    }

    /// The doubt of the groups around `token`, which stands at `position` of the output.
    pub fn around(&self, token: Token, position: usize) -> Option<Cause> {
        let after = self.regions.partition_point(|region| region.0 <= position);
        self.regions[..after].last()?.1.filter(|_| !self.spares(token.flags))
    }

    /// Whether, had `cause` turned out otherwise, `name` might have another declaration.
    pub fn has_rival(&self, name: Name, cause: Cause) -> bool {
        self.rivals.contains(&name) || self.hiding_includes.contains(&cause)
    }
}

impl Preprocessor<'_> {
    pub(super) fn enclosing_doubt(&self) -> Option<Cause> {
        self.conditionals.last()?.inherited
    }

    pub(super) fn current_doubt(&self) -> Option<Cause> {
        self.enclosing_doubt().filter(|_| !self.out.doubts.spares(self.frame.system))
    }

    pub(super) fn track_doubtful_region(&mut self) {
        let (doubt, regions) = (self.enclosing_doubt(), &mut self.out.doubts.regions);
        if regions.last().and_then(|region| region.1) != doubt {
            regions.push((self.out.tokens.len(), doubt));
        }
    }

    /// Whether it is in doubt that `name` is defined, or that it is not.
    pub(super) fn doubt_about(&mut self, name: Token) -> Option<Cause> {
        if self.out.doubts.spares(self.frame.system) {
            return None;
        }
        match self.macro_named(name.name) {
            Some(known) => known.doubt.map(|doubt| doubt.cause),
            None if self.out.doubts.missing.is_some() => {
                (!is_compilers(self.spelling(name))).then(|| self.undefined_macro(name))
            }
            None => (self.out.hosted && is_posix(self.spelling(name)))
                .then(|| self.undefined_macro(name)),
        }
    }

    /// The same for its value. Text that compares `SIZE_MAX` was cut from a file that defined it.
    pub(super) fn doubt_about_value(&mut self, name: Token) -> Option<Cause> {
        let text = self.spelling(name);
        let is_limit = !name.has(flag::SYSTEM)
            && self.macro_named(name.name).is_none()
            && (text.ends_with("_MAX") || text.ends_with("_BIT"))
            && builtin::limit(text, "").is_some();
        if is_limit { Some(self.undefined_macro(name)) } else { self.doubt_about(name) }
    }

    pub(super) fn doubt_about_call(&mut self, name: Token) -> Option<Cause> {
        self.out.doubts.missing.is_some().then(|| self.undefined_macro(name))
    }

    fn undefined_macro(&mut self, name: Token) -> Cause {
        if let Some(&cause) = self.out.doubts.by_macro.get(&name.name) {
            return cause;
        }
        let text = self.spelling(name);
        let source = match self.out.doubts.missing_include() {
            Some(header) => format!("the missing {header} may define it"),
            None if !is_posix(text) => "<limits.h> or <stdint.h> would define it".into(),
            None => "the built-in headers hold only part of the C library".into(),
        };
        let message = format!("the answer depends on `{text}`, which is undefined, but {source}");
        let help = format!("give the header's folder with -I, or settle it: -D{text} or -U{text}");
        let cause = self.out.doubts.add(Diagnostic::error(name.span(), message).with_help(help));
        self.out.doubts.by_macro.insert(name.name, cause);
        cause
    }

    pub(super) fn faulty_condition(&mut self, at: Token) -> Option<Cause> {
        let message = "the answer depends on this condition, which could not be evaluated";
        Some(self.out.doubts.add(Diagnostic::error(at.span(), message)))
    }

    /// The doubt that `name` has once it is given `body` here.
    pub(super) fn doubt_for_definition(&mut self, name: Name, body: Body) -> Option<MacroDoubt> {
        let cause = self.current_doubt()?;
        Some(self.with_alternative(name, body, cause))
    }

    fn with_alternative(&mut self, name: Name, body: Body, cause: Cause) -> MacroDoubt {
        let earlier = self.bearing_of_macro(name, &mut { SURVEY });
        let bearing =
            self.bearing_of_body(body, &mut { SURVEY }).map(|bearing| bearing.either(earlier));
        let is_placeholder =
            self.out.doubts.by_macro.get(&name) == Some(&cause) && bearing == Some(Bearing::None);
        let text = self.out.names.text(name);
        let may_matter =
            is_placeholder && (vocabulary::suggests_layout(text) || text.contains("_ABI"));
        let is_placeholder = is_placeholder && !vocabulary::is_export_word(text);
        MacroDoubt {
            cause,
            bearing: if may_matter { Some(Bearing::Text) } else { bearing.or(earlier) },
            is_placeholder,
        }
    }

    /// `name`, marked if macro number `index` could have stood for something else.
    #[inline]
    pub(super) fn with_doubt(&mut self, mut name: Token, index: usize) -> Token {
        let doubt = self.macros.list[index].doubt.filter(|_| !self.out.doubts.spares(name.flags));
        let Some(MacroDoubt { cause, bearing, is_placeholder }) = doubt else { return name };
        let shapes_record = self.out.tokens.last().is_some_and(|last| {
            matches!(last.kind, Kind::Semicolon | Kind::LBrace | Kind::RBrace | Kind::RBracket)
                || matches!(last.keyword(), Some(Keyword::Struct | Keyword::Union | Keyword::Enum))
        });
        match bearing {
            Some(Bearing::Word) => self.out.doubts.mark(&mut name, flag::OTHER_WORD, cause),
            Some(Bearing::Text) => self.out.doubts.mark(&mut name, flag::OTHER_TEXT, cause),
            // In a record, a header might have put members or packing here.
            _ if is_placeholder && shapes_record => {
                self.owe(flag::OTHER_DECLARATIONS, cause);
            }
            _ => {}
        }
        name
    }

    pub(super) fn owe(&mut self, flags: u8, cause: Cause) {
        self.owed.get_or_insert((0, cause)).0 |= flags;
    }

    /// Marks a place where text is missing, if that is among members, enumerators or parameters.
    pub(super) fn doubt_gap(&mut self, span: Span, text: &str) {
        let (position, mut depth) = self.out.doubts.open_brackets;
        for token in self.out.tokens.iter().skip(position) {
            depth = (depth + usize::from(token.kind.opens()))
                .saturating_sub(token.kind.closes().into());
        }
        self.out.doubts.open_brackets = (self.out.tokens.len(), depth);
        if depth > 0 {
            let message = format!("the answer depends on {text}, which is missing");
            let cause = self.out.doubts.add(Diagnostic::error(span, message));
            self.owe(flag::OTHER_DECLARATIONS, cause);
        }
    }

    pub(super) fn pay_doubt(&mut self, token: &mut Token) {
        if let Some((flags, cause)) = self.owed.take() {
            self.out.doubts.mark(token, flags, cause);
        }
    }

    /// Marks both ends of the group that was just read, if choosing it was a guess.
    pub(super) fn end_doubtful_group(&mut self) {
        let Some(conditional) = self.conditionals.last() else { return };
        let (Some(cause), first) = (conditional.doubt, conditional.first_token) else { return };
        let tokens = std::mem::take(&mut self.out.tokens);
        let flags = self.edge_flags(&tokens[first..]);
        self.out.tokens = tokens;
        if flags != 0 {
            self.out.doubts.mark(&mut self.out.tokens[first], flags, cause);
            self.owe(flags, cause);
        }
    }

    /// The flags for the place where `tokens` might or might not stand.
    fn edge_flags(&mut self, tokens: &[Token]) -> u8 {
        match tokens.last().map(|last| last.kind) {
            Some(Kind::Semicolon | Kind::RBrace) => flag::OTHER_DECLARATIONS,
            _ if self.bearing(tokens, &mut { SURVEY }) == Bearing::None => 0,
            _ => flag::OTHER_TEXT,
        }
    }

    /// Looks through skipped text, up to the next directive, for what it would have changed.
    pub(super) fn survey_skipped_text(&mut self, cause: Cause) {
        self.skip_line();
        let (mut lexer, mut tokens, mut depth) = (self.frame.lexer, self.list(), 0_usize);
        loop {
            let token = lexer
                .next(&self.out.sources[lexer.file as usize].text, &mut self.out.names.symbols);
            match token.kind {
                Kind::End => break,
                Kind::Hash if token.has(flag::LINE_START) => break,
                Kind::LBrace => depth += 1,
                Kind::RBrace => depth = depth.saturating_sub(1),
                Kind::Identifier if depth == 0 => _ = self.out.doubts.rivals.insert(token.name),
                Kind::String if self.spelling(token).starts_with("\"pack") => {
                    self.out.pragmas.doubt_packing(self.out.names.spelling(token), cause);
                }
                _ => {}
            }
            tokens.push(token);
        }
        match self.edge_flags(&tokens) {
            0 => {}
            flags => self.owe(flags, cause),
        }
        self.recycle(tokens);
    }

    pub(super) fn survey_skipped_directive(&mut self, directive: &str, cause: Cause) {
        let line = self.rest_of_line();
        match (directive, line.first()) {
            ("define" | "undef", Some(name)) if name.kind == Kind::Identifier => {
                let defined = Body::Unread { file: name.file, position: name.end };
                let body = if directive == "define" { defined } else { Body::Absent };
                let doubt = self.with_alternative(name.name, body, cause);
                let kept = self.macro_named(name.name).map_or(Body::Absent, |kept| kept.body);
                self.set_macro(name.name, kept, Some(doubt));
            }
            ("pragma" | "include", _) => {
                let text = self.joined(&line);
                let packing = ["pack(", "pack (", "pshpack", "poppack", "ms_struct"];
                if packing.iter().any(|word| text.contains(word)) {
                    self.out.pragmas.doubt_packing(&text, cause);
                } else if directive == "include" && !text.starts_with('<') {
                    self.out.doubts.hiding_includes.insert(cause);
                }
            }
            _ => {}
        }
        self.recycle(line);
    }

    fn bearing_of_macro(&mut self, name: Name, budget: &mut usize) -> Option<Bearing> {
        let index = self.out.names.macro_of(name)?;
        if let Some(doubt) = self.macros.list[index].doubt {
            return doubt.bearing;
        }
        let body = self.body(index);
        self.bearing_of_body(body, budget)
    }

    fn bearing_of_body(&mut self, body: Body, budget: &mut usize) -> Option<Bearing> {
        let definition = match body {
            Body::Absent => return None,
            Body::Special(_) => return Some(Bearing::Text),
            Body::Read(definition) => definition,
            Body::Unread { file, position } => self.read_definition(file, position).ok()?,
        };
        let tokens = self.macros.replacements[definition.replacement()].iter();
        let tokens: Vec<_> = tokens.take(SURVEY).copied().collect();
        Some(match self.bearing(&tokens, budget) {
            Bearing::Word if definition.shape != Shape::Object => Bearing::Text,
            bearing => bearing,
        })
    }

    fn bearing(&mut self, mut tokens: &[Token], budget: &mut usize) -> Bearing {
        let Some(left) = budget.checked_sub(tokens.len() + 1) else { return Bearing::Text };
        *budget = left;
        let mut bearing = Bearing::None;
        while let [first, rest @ ..] = tokens {
            let group = super::define::parenthesised(rest).unwrap_or(0);
            let (found, skipped) = match first.keyword() {
                Some(Keyword::Attribute | Keyword::Declspec) => {
                    (self.bearing_of_attributes(&rest[..group]), group)
                }
                Some(keyword) => {
                    (bearing_of_keyword(keyword, self.spelling(*first), self.target), 0)
                }
                None if first.kind == Kind::Identifier => {
                    match self.bearing_of_name(*first, budget) {
                        Bearing::None => (Bearing::None, group),
                        found => (found, 0),
                    }
                }
                None => (bearing_of_kind(first.kind), 0),
            };
            match found {
                Bearing::Text => return found,
                Bearing::Word => bearing = found,
                Bearing::None => {}
            }
            tokens = &rest[skipped..];
        }
        bearing
    }

    fn bearing_of_attributes(&self, tokens: &[Token]) -> Bearing {
        let matters =
            |&token: &Token| vocabulary::bears_on_calls(self.spelling(token), self.target);
        if tokens.iter().any(matters) { Bearing::Text } else { Bearing::None }
    }

    fn bearing_of_name(&mut self, name: Token, budget: &mut usize) -> Bearing {
        let found = self.bearing_of_macro(name.name, budget);
        found.unwrap_or_else(|| match vocabulary::known_word(self.spelling(name)) {
            Some(attribute) if vocabulary::bears_on_calls(attribute, self.target) => Bearing::Text,
            Some(_) => Bearing::None,
            None if vocabulary::is_export_word(self.spelling(name)) => Bearing::None,
            None => Bearing::Word,
        })
    }
}

fn bearing_of_keyword(keyword: Keyword, spelling: &str, target: &Target) -> Bearing {
    use Keyword::*;
    match keyword {
        AttributeWord if vocabulary::bears_on_calls(spelling, target) => Bearing::Text,
        AttributeWord | Extern | Static | Inline | Inert | ThreadLocal | Extension | Const
        | Volatile | Restrict | Constexpr | Consteval | Explicit | Noexcept | Throw => {
            Bearing::None
        }
        Virtual | Friend | Access | Namespace | Using | Template | Typedef | Alignas | Asm
        | Statement | StaticAssert => Bearing::Text,
        _ => Bearing::Word,
    }
}

fn bearing_of_kind(kind: Kind) -> Bearing {
    use Kind::*;
    match kind {
        Parameter | String | LParen | RParen => Bearing::None,
        Comma | Semicolon | Colon | LBrace | RBrace | LBracket | RBracket => Bearing::Text,
        _ => Bearing::Word,
    }
}

/// Whether only a compiler defines this macro, so that no missing header can have.
fn is_compilers(name: &str) -> bool {
    const PREFIXES: &str = "_M_ _MSC_ _MSVC_ _WIN _ARCH_ _MIPS _CRAY __ARM __arm __aarch64 __riscv \
        __mips __sparc __powerpc __ppc __hppa __ia64 __i386 __alpha __s390 __wasm __loongarch \
        __INTEL_ __IBM __SUNPRO_ __HP_ __PGI __NVCOMPILER __CUDA __OPENCL __GNUC_ __GNUG_ __GXX_ \
        __STDC_VERSION __STDC_NO_ __cpp_ __has_ __MINGW __APPLE __ANDROID";
    const NAMES: &str = "__cplusplus c_plusplus WIN32 WIN64 __WIN32 _AIX _LP64 _ILP32 _OPENMP \
        __sun sun __sgi sgi __hpux hpux __linux linux __unix unix __amd64 __x86_64 __VMS VMS \
        __vxworks __ICC __ICL __ECC __DECC __CC_ARM __SVR4 macintosh RC_INVOKED SWIG MSDOS OS2";
    let is_option =
        ["__USE_", "__HAVE_", "__CONFIG", "__ENABLE"].iter().any(|p| name.starts_with(p));
    (name.starts_with("__") && name.ends_with("__") && !is_option)
        || PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
        || listed(NAMES, name)
}

/// Whether POSIX reserves this name for headers that the built-in ones only stand in for.
fn is_posix(name: &str) -> bool {
    const PREFIXES: &str = "AF_ PF_ SO_ SOCK_ SOL_ MSG_ IP_ IPV6_ IPPROTO_ TCP_ AI_ NI_ EAI_ O_ \
        F_GET F_SET S_I MAP_ PROT_ RTLD_ RLIMIT_ CLOCK_ PTHREAD_ _SC_ _PC_ TIOC SA_ LC_ DT_ __USE_";
    const NAMES: &str = "PATH_MAX NAME_MAX IOV_MAX MAXPATHLEN NSIG FD_SETSIZE _POSIX_VERSION \
        _POSIX_THREADS _POSIX_TIMERS _POSIX_BARRIERS _POSIX_SPIN_LOCKS _POSIX_SEMAPHORES";
    PREFIXES.split(' ').any(|prefix| name.starts_with(prefix)) || listed(NAMES, name)
}
