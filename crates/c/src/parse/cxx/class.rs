//! Classes: their heads, their bases, and their completion (C++23 11).

use eightbyte_abi::{
    Base, Class, Env, Inheritance, Kind as Type, Os, RecordId, RecordKind, TypeId,
};
use eightbyte_report::Span;

use super::instance::Instance;
use super::member::Access;
use super::path::{Path, Qualifier};
use super::special::Declared;
use super::triviality::Resolution;
use crate::names::{Keyword, Name};
use crate::parse::attribute::Attributes;
use crate::parse::fault::Fault;
use crate::parse::member::Body;
use crate::parse::scope::Binding;
use crate::parse::specifier::{Collected, Origin, Storage};
use crate::parse::tree::{Ancestor, GLOBAL, ScopeId, Sort, Wanted};
use crate::parse::{Parsed, Parser, Place};
use crate::token::{Kind, Token, flag};
use crate::{RecordDecl, limits, vocabulary};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Declared,
    /// An explicit specialisation is declared, so the template does not define it.
    Specialised,
    Open,
    Closed,
    /// Defined by us, so a definition of the user's replaces it.
    BuiltIn,
}

/// What is known of a class besides its record.
#[derive(Default)]
pub(super) struct Facts {
    pub scope: ScopeId,
    pub progress: Progress,
    /// Filled in as the definition is read.
    pub class: Class,
    pub declared: Declared,
    pub resolution: Resolution,
    pub instance: Option<Instance>,
    /// What earlier declarations asked for.
    pub attributes: Attributes,
    pub is_final: bool,
    /// A header that was not read may give it another name or namespace.
    pub is_adrift: bool,
}

/// From the class key to the bases or the brace.
pub struct Head {
    pub keyword: Token,
    pub attributes: Attributes,
    pub inheritance: Option<Inheritance>,
}

impl Head {
    pub fn kind(&self) -> RecordKind {
        if self.keyword.keyword() == Some(Keyword::Union) {
            RecordKind::Union
        } else {
            RecordKind::Struct
        }
    }
}

impl Parser<'_> {
    pub(super) fn facts(&self, id: RecordId) -> &Facts {
        &self.cxx.classes[id.0 as usize]
    }

    pub(super) fn facts_mut(&mut self, id: RecordId) -> &mut Facts {
        &mut self.cxx.classes[id.0 as usize]
    }

    pub(super) fn class_of(&self, ty: TypeId) -> Option<RecordId> {
        match self.types.plain_kind(ty) {
            Type::Record(id) => Some(id),
            _ => None,
        }
    }

    /// The class whose scope this is.
    pub(super) fn class_in(&self, scope: ScopeId) -> Option<RecordId> {
        self.class_of(self.scope.tree[scope].ty?)
    }

    /// A new class in `owner`, shown as `label`. Its name is bound only inside it.
    pub(super) fn new_class(
        &mut self,
        owner: ScopeId,
        kind: RecordKind,
        name: Option<Name>,
        label: &str,
    ) -> RecordId {
        let scope = self.scope.tree.add_child(owner, Sort::Class, name, label);
        let tag = name.map(|_| self.types.names.intern(&self.scope.tree[scope].path));
        let id = self.types.declare_record(kind, tag);
        let ty = self.types.record(id).ty;
        self.scope.tree[scope].ty = Some(ty);
        if let Some(name) = name {
            self.scope.tree.bind_tag(scope, name, Binding::Typedef(ty));
        }
        let is_adrift = self.scope.in_builtin && !self.is_stand_in_named_right(name);
        self.cxx.classes.push(Facts { scope, is_adrift, ..Facts::default() });
        id
    }

    /// Whether a built-in struct has the tag that the C library gives it. Where the standards leave
    /// the tag open, only glibc's are known.
    fn is_stand_in_named_right(&self, tag: Option<Name>) -> bool {
        let target = self.types.target();
        let is_settled =
            |tag: &str| !tag.starts_with("__") || tag.starts_with("__va_list") || tag == "__sFILE";
        (target.os, target.env) == (Os::Linux, Env::Gnu)
            || tag.is_some_and(|tag| is_settled(self.name_text(tag)))
    }

    fn declare_class(&mut self, owner: ScopeId, kind: RecordKind, name: Token) -> RecordId {
        let label = self.text(name).to_owned();
        let id = self.new_class(owner, kind, Some(name.name), &label);
        self.scope.tree.bind_tag(owner, name.name, Binding::Typedef(self.types.record(id).ty));
        id
    }

    /// Reads the class key and what stands between it and the name.
    pub(super) fn class_head(&mut self) -> Parsed<Head> {
        let mut head =
            Head { keyword: self.bump(), attributes: Attributes::default(), inheritance: None };
        loop {
            self.attributes(&mut head.attributes)?;
            if self.macro_before_tag(&mut head.attributes) {
                continue;
            }
            let inheritance = match self.text(self.token) {
                "__single_inheritance" => Inheritance::Single,
                "__multiple_inheritance" => Inheritance::Multiple,
                "__virtual_inheritance" => Inheritance::Virtual,

                _ => return Ok(head),
            };
            self.bump();
            head.inheritance = Some(inheritance);
        }
    }

    /// Takes the undefined word in `class WORD Name {`. Only an export macro is surely harmless.
    pub(super) fn macro_before_tag(&mut self, attributes: &mut Attributes) -> bool {
        if !self.is_undeclared(self.token)
            || !self.is_macro_like(self.position)
            || self.text(self.token).ends_with("_inheritance")
        {
            return false;
        }
        let word = self.word_at(self.position);
        let (text, next, after) =
            (self.text(self.token), self.token_at(word.end), self.token_at(word.end + 1));
        let is_harmless = vocabulary::is_export_word(text) || vocabulary::is_remark(text);
        let is_stray = match after.kind {
            _ if next.kind == Kind::LBrace => {
                word.has_arguments() || vocabulary::is_packing_word(text)
            }
            _ if !next.is_name() || self.text(next) == "final" => false,
            Kind::LBrace | Kind::ColonColon | Kind::Less => true,
            Kind::Colon => self.token_at(word.end + 2).kind != Kind::Number,
            _ => is_harmless || self.text(after) == "final",
        };
        if is_stray {
            let token = self.take_word(word);
            let fault = if is_harmless {
                self.read_as_empty(token)
            } else {
                Some(self.unknown_word(token, "it could be packing or an alignment"))
            };
            attributes.fault = attributes.fault.or(fault);
        }
        is_stray
    }

    /// Whether the bases or the body of a class start here.
    pub(super) fn at_class_definition(&self) -> bool {
        let is_final = self.at_word("final") || self.at_word("__final") || self.at_word("sealed");
        matches!(self.peek(usize::from(is_final)).kind, Kind::LBrace | Kind::Colon)
    }

    pub(super) fn class_specifier(
        &mut self,
        outer: &mut Collected,
        place: Place,
    ) -> Parsed<(TypeId, Origin)> {
        let start = self.position;
        let mut head = self.class_head()?;
        let path = self.path(Wanted::Tag);
        let defines = self.at_class_definition()
            && (place != Place::TypeName
                || outer.storage == Storage::Typedef
                || self.scope.in_builtin);
        if defines || self.at(Kind::Semicolon) {
            outer.attributes.move_declspec_alignment(&mut head.attributes);
        }
        let declares = defines
            || self.at(Kind::Semicolon) && !outer.modifiers.is_friend && place != Place::TypeName;
        let ty = match &path {
            Some(path) if declares => self.class_declared(path, head.kind(), defines),
            Some(path) => self.class_mentioned(path, head.kind()),
            None if defines => {
                let id = self.new_class(self.scope.tree.current, head.kind(), None, "{…}");
                self.types.record(id).ty
            }
            None => return Err(self.expected("a name or `{`")),
        };
        let Some(id) = self.class_of(ty) else {
            if defines {
                self.skip_class_definition()?;
            }
            return Ok((ty, Origin::Named));
        };
        if declares {
            self.settle_visibility(id, head.attributes.visibility);
        }
        if let Some(model) = head.inheritance {
            self.types.fix_inheritance(id, model);
        }
        if !defines {
            let facts = self.facts_mut(id);
            facts.attributes.inherit(&head.attributes);
            let (scope, tags) = (facts.scope, facts.attributes.abi_tags);
            self.scope.tree[scope].tags = self.scope.tree[scope].tags.or(tags);
            return Ok((ty, Origin::Named));
        }
        self.class_definition(id, head, outer, place, start)?;
        Ok((ty, if path.is_some() { Origin::Defined } else { Origin::Untagged }))
    }

    fn skip_class_definition(&mut self) -> Parsed<()> {
        while !matches!(self.token.kind, Kind::LBrace | Kind::Semicolon | Kind::RBrace | Kind::End)
        {
            self.seek(self.step_over(self.position, super::skip::Angles::Arguments));
        }
        self.skip_group()
    }

    /// The class of `struct Name` in passing, which declares it in the nearest namespace if need be.
    fn class_mentioned(&mut self, path: &Path, kind: RecordKind) -> TypeId {
        if path.binding != Binding::None || !path.is_simple() {
            return self.type_of_path(path);
        }
        let is_builtin = self.builtin_text(&format!("struct:{}", self.text(path.name))).is_some();
        let owner = if is_builtin { GLOBAL } else { self.scope.tree.innermost_namespace() };
        if let Some(Binding::Typedef(ty)) = self.scope.tree.own(owner, path.name.name, Wanted::Tag)
        {
            return ty;
        }
        let id = self.declare_class(owner, kind, path.name);
        let is_friend =
            self.tokens[path.start.saturating_sub(2)].keyword() == Some(Keyword::Friend);
        self.facts_mut(id).is_adrift = owner != GLOBAL && !is_friend && self.lacks_headers();
        self.types.record(id).ty
    }

    /// The tag that `scope` has already. In `std`, a declaration repeats the model's.
    pub(super) fn earlier_tag(&self, scope: ScopeId, name: Name, defines: bool) -> Option<Binding> {
        let tree = &self.scope.tree;
        if scope == self.cxx.std && scope != GLOBAL && !defines {
            tree.member(scope, name, Wanted::Tag)
        } else {
            tree.own(scope, name, Wanted::Tag)
        }
    }

    /// The class that `struct Name;` or a definition is about.
    fn class_declared(&mut self, path: &Path, kind: RecordKind, defines: bool) -> TypeId {
        let (owner, earlier) = match path.qualifier {
            Qualifier::None if !path.has_arguments => {
                let owner = self.scope.tree.current;
                (owner, self.earlier_tag(owner, path.name.name, defines))
            }
            Qualifier::Scope(scope) if !path.has_arguments => (scope, Some(path.binding)),
            _ => {
                let ty = self.type_of_path(path);
                let pending =
                    self.class_of(ty).filter(|&id| self.facts(id).progress == Progress::Declared);
                match pending {
                    Some(id) => self.facts_mut(id).progress = Progress::Specialised,
                    None if defines => return self.respecialised(ty, path.name),
                    None => {}
                }
                return ty;
            }
        };
        let earlier = match earlier {
            Some(Binding::Typedef(ty)) => self.class_of(ty),
            _ => None,
        };
        let progress = earlier.map(|id| self.facts(id).progress);
        let id = match (earlier, progress) {
            (Some(id), Some(Progress::Declared | Progress::Specialised)) => id,
            (Some(id), _) if !defines => id,
            _ => self.declare_class(owner, kind, path.name),
        };
        let is_in_instance =
            self.class_in(owner).is_some_and(|outer| self.facts(outer).instance.is_some());
        if defines && matches!(progress, Some(Progress::Open | Progress::Closed)) && !is_in_instance
        {
            let message = format!("`{}` is defined twice", self.text(path.name));
            self.facts_mut(id).attributes.fault = Some(self.error(path.name, message));
        }
        self.facts_mut(id).is_adrift &= self.scope.in_builtin;
        self.types.record(id).ty
    }

    /// Reads a definition from `final`, the bases or the brace on.
    pub(super) fn class_definition(
        &mut self,
        id: RecordId,
        mut head: Head,
        outer: &mut Collected,
        place: Place,
        start: usize,
    ) -> Parsed<()> {
        head.attributes.inherit(&self.facts(id).attributes);
        let mut body = self.open_record(id, outer, &mut head.attributes, start);
        let is_final = self.token.is_name() && self.bump().is_name();
        let is_replaying = self.is_replaying();
        let spelled_class = head.keyword.keyword() == Some(Keyword::Class);
        let facts = self.facts_mut(id);
        (facts.progress, facts.is_final, facts.class.spelled_class) =
            (Progress::Open, is_final, spelled_class);
        facts.class.unlike_c = is_replaying && facts.instance.is_none();
        facts.declared.access = if spelled_class { Access::Private } else { Access::Public };
        let scope = facts.scope;
        self.scope.tree[scope].tags = self.scope.tree[scope].tags.or(head.attributes.abi_tags);

        let enclosing = std::mem::replace(&mut self.scope.tree.current, scope);
        let declaring = self.functions.declaring.take();
        let prototypes = std::mem::take(&mut self.scope.prototypes);
        let mut brace = self.token;
        let read = self.nested(|parser| {
            parser.base_clause(&mut body)?;
            brace = parser.token;
            parser.class_members(&mut body)
        });
        (self.scope.tree.current, self.functions.declaring, self.scope.prototypes) =
            (enclosing, declaring, prototypes);

        let (span, ty) = (self.since(head.keyword), self.types.record(id).ty);
        let read = read.and_then(|()| self.definition_tail(outer, &mut head.attributes, place));
        body.spoil(read.err().or(head.attributes.fault));
        self.facts_mut(id).progress =
            if self.scope.in_builtin { Progress::BuiltIn } else { Progress::Closed };
        let brace =
            if brace.kind == Kind::LBrace { brace } else { brace.becomes(Kind::LBrace, Name(0)) };
        let decl = RecordDecl { ty, span, system: head.keyword.has(flag::SYSTEM) };
        self.conclude_class(body, head.attributes, brace, decl);
        read
    }

    fn base_clause(&mut self, body: &mut Body) -> Parsed<()> {
        let mut ancestors = Vec::new();
        if self.at(Kind::Colon) {
            while self.at(Kind::Colon) || self.at(Kind::Comma) {
                self.bump();
                self.base_specifier(body, &mut ancestors)?;
            }
        }
        // The last mention of each is kept, which comes after every class that derives from it.
        let mut seen = rustc_hash::FxHashSet::default();
        ancestors.reverse();
        ancestors.retain(|ancestor: &Ancestor| seen.insert(ancestor.scope));
        ancestors.reverse();
        if ancestors.len() > limits::BASES {
            let message = format!(
                "this class has more than {} bases in all, which is the limit",
                limits::BASES
            );
            return Err(self.error(self.previous(), message));
        }
        let scope = self.scope.tree.current;
        self.scope.tree[scope].ancestors = ancestors;
        Ok(())
    }

    fn base_specifier(&mut self, body: &mut Body, ancestors: &mut Vec<Ancestor>) -> Parsed<()> {
        let (first, mut is_virtual) = (self.token, false);
        self.attributes(&mut Attributes::default())?;
        while let Some(keyword @ (Keyword::Virtual | Keyword::Access)) = self.token.keyword() {
            is_virtual |= keyword == Keyword::Virtual;
            self.bump();
        }
        let start = self.position;
        let ty = match self.path(Wanted::Type) {
            Some(path) => self.type_of_path(&path),
            None if self.at_keyword(Keyword::Decltype) => self.decltype()?,
            None => return Err(self.expected("a base class")),
        };
        self.eat(Kind::Ellipsis);
        let span = self.since(first);
        let checked = self.base_class(ty, span);
        body.spoil(checked.err().or(self.take_doubt()));
        if !self.is_read_as_base(ty) {
            let declared = &mut self.facts_mut(body.id).declared;
            declared.unread_base = declared.unread_base.or(checked.err());
        }
        let Some(class) = self.class_of(ty).filter(|&class| class != body.id) else {
            return Ok(());
        };
        let (scope, dependent) = (self.facts(class).scope, self.is_dependent(start..self.position));
        let inherited = self.scope.tree[scope].ancestors.iter();
        ancestors.push(Ancestor { scope, dependent });
        ancestors.extend(
            inherited.map(|base| Ancestor { dependent: dependent || base.dependent, ..*base }),
        );
        let facts = self.facts_mut(body.id);
        facts.class.bases.push(Base { class, is_virtual });
        facts.declared.base_spans.push(span);
        if facts.class.bases.len() > limits::BASES {
            return Err(self.error(
                first,
                format!("this class has more than {} bases, which is the limit", limits::BASES),
            ));
        }
        Ok(())
    }

    /// Whether the bases and the functions of a class are known, though its layout may not be.
    fn is_read_as_base(&self, ty: TypeId) -> bool {
        let Some(id) = self.class_of(ty) else { return false };
        let node = &self.scope.tree[self.facts(id).scope];
        // Of the library's classes, only the streams have virtual bases, and none is abstract.
        if node.is_library && self.cxx.library.is_some() {
            return !node.path.contains("stream") || node.path.contains("streambuf");
        }
        self.facts(id).progress != Progress::Declared
            && !self.faults.at_use.contains_key(&self.types.plain(ty))
    }

    fn base_class(&mut self, ty: TypeId, span: Span) -> Result<RecordId, Fault> {
        let ty = self.by_value(ty, span)?;
        self.class_of(ty).ok_or_else(|| self.fault_at(span, "a base has to be a class"))
    }

    /// Under Microsoft's ABI, the first need for a member pointer's size settles it for the class.
    pub(super) fn settle_member_pointer(&mut self, ty: TypeId) {
        if let Type::MemberPointer { class, .. } =
            self.types.plain_kind(self.types.innermost_element(ty))
            && self.types.target().is_msvc()
        {
            self.complete_class(class);
            let facts = self.facts(class);
            let model = match facts.progress {
                Progress::Open => self.types.inheritance_for(&facts.class),
                _ => self.types.inheritance(class),
            };
            self.types.fix_inheritance(class, model);
        }
    }
}
