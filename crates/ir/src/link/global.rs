//! Variables, functions, aliases and indirect functions: the words of each that bear on linking.

use std::borrow::Cow;

use eightbyte_report::Span;

use crate::syntax::{
    Attribute, Cursor, Kind, Parsed, Tree, Ty, Type, TypeTable, name_of, number_of, span,
};

/// A property with a fixed set of spellings.
pub(super) trait Keyword: Copy + Default + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    /// The word, after a blank; nothing for the default.
    fn text(self) -> String {
        let found = Self::WORDS.iter().find(|word| word.1 == self && self != Self::default());
        found.map(|word| format!(" {}", word.0)).unwrap_or_default()
    }
}

/// LangRef, "Linkage Types". The `_odr` kinds link as the plain ones do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Linkage {
    #[default]
    Unwritten,
    External,
    ExternWeak,
    AvailableExternally,
    LinkOnce,
    Weak,
    Common,
    Appending,
    Local,
}

impl Keyword for Linkage {
    const WORDS: &[(&str, Self)] = &[
        ("external", Self::External),
        ("extern_weak", Self::ExternWeak),
        ("available_externally", Self::AvailableExternally),
        ("linkonce", Self::LinkOnce),
        ("linkonce_odr", Self::LinkOnce),
        ("weak", Self::Weak),
        ("weak_odr", Self::Weak),
        ("common", Self::Common),
        ("appending", Self::Appending),
        ("internal", Self::Local),
        ("private", Self::Local),
    ];
}

/// From the widest to the narrowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
}

impl Keyword for Visibility {
    const WORDS: &[(&str, Self)] =
        &[("default", Self::Default), ("protected", Self::Protected), ("hidden", Self::Hidden)];
}

/// From the weakest promise to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum UnnamedAddr {
    #[default]
    No,
    Local,
    Global,
}

impl Keyword for UnnamedAddr {
    const WORDS: &[(&str, Self)] =
        &[("local_unnamed_addr", Self::Local), ("unnamed_addr", Self::Global)];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Form {
    #[default]
    Function,
    Variable,
    Constant,
    Alias,
    IFunc,
}

impl Keyword for Form {
    const WORDS: &[(&str, Self)] = &[
        ("global", Self::Variable),
        ("constant", Self::Constant),
        ("alias", Self::Alias),
        ("ifunc", Self::IFunc),
    ];
}

/// A property, and its text from the end of the token before. If it is not written, the span is
/// empty and stands where it would be.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Written<T> {
    pub value: T,
    pub span: Span,
}

impl<T: Keyword> Written<T> {
    fn parse(cursor: &mut Cursor) -> Self {
        let start = cursor.last_end;
        let found = T::WORDS.iter().find(|word| cursor.eat_word(word.0));
        Self { value: found.map(|word| word.1).unwrap_or_default(), span: cursor.since(start) }
    }
}

/// The words that every global may start with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prefix {
    pub linkage: Written<Linkage>,
    pub visibility: Written<Visibility>,
    /// From the linkage to the DLL storage class.
    pub span: Span,
}

impl Prefix {
    fn parse(cursor: &mut Cursor) -> Self {
        let linkage = Written::parse(cursor);
        let _ = cursor.eat_word("dso_local") || cursor.eat_word("dso_preemptable");
        let visibility = Written::parse(cursor);
        let _ = cursor.eat_word("dllimport") || cursor.eat_word("dllexport");
        Self { linkage, visibility, span: cursor.since(linkage.span.start) }
    }
}

#[derive(Debug)]
pub(super) struct Global<'a> {
    pub name: Cow<'a, str>,
    pub name_span: Span,
    pub span: Span,
    pub is_declaration: bool,
    pub prefix: Prefix,
    pub unnamed_addr: Written<UnnamedAddr>,
    pub form: Written<Form>,
    /// The type of what it holds, and the text that mentions all of that.
    pub ty: Ty,
    pub type_span: Span,
    pub address_space: u32,
    /// The initialiser, the aliasee or the resolver.
    pub value: Span,
    /// A variable's, or 0.
    pub align: Written<u64>,
    pub section: &'a str,
    /// Its `comdat` clause, which may name one, with the comma before it in a variable.
    pub comdat_clause: Option<Written<Option<&'a str>>>,
    /// An index into the module's comdats. An alias is in that of its aliasee.
    pub comdat: Option<usize>,
}

impl Global<'_> {
    pub fn linkage(&self) -> Linkage {
        self.prefix.linkage.value
    }

    pub fn is_unnamed(&self) -> bool {
        number_of(&self.name).is_some()
    }

    /// Whether another module can refer to it.
    pub fn is_shared(&self) -> bool {
        self.linkage() != Linkage::Local && !self.is_unnamed()
    }

    /// Whether the program gets its definition from here, if from nowhere else.
    pub fn provides(&self) -> bool {
        !self.is_declaration && self.linkage() != Linkage::AvailableExternally
    }

    /// Whether it is a definition that another module may replace, and that goes if it is unused.
    pub fn is_on_demand(&self) -> bool {
        matches!(self.linkage(), Linkage::LinkOnce | Linkage::AvailableExternally)
    }

    pub fn meaning(&self) -> Meaning {
        match self.form.value {
            Form::Alias | Form::IFunc => Meaning::OwnDefinition,
            _ => Meaning::Symbol,
        }
    }
}

/// What an entity means by the name of a global.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Symbol,
    /// The definition in its own module, even if an earlier module's has kept the name.
    OwnDefinition,
}

pub(super) fn function<'a>(text: &'a str, tree: &mut Tree, index: usize) -> Parsed<Global<'a>> {
    let (function, head) = (&tree.functions[index], &tree.functions[index].head);
    let params = tree.operands(head).iter().map(|operand| operand.ty).collect();
    let ty = Type::Function { result: head.result, params, variadic: head.fixed.is_some() };
    let ty = tree.types.intern(ty);
    let mut cursor = Cursor::new(text, head.prefix.start);
    while cursor.eat_kind(Kind::Metadata) {
        cursor.skip_metadata()?;
    }
    let comdat = Attribute::all(text, head.suffix).find(|attribute| attribute.name == "comdat");
    Ok(Global {
        name: name_of(&text[head.name.range()][1..]),
        name_span: head.name,
        span: function.span,
        is_declaration: function.body_start.is_none(),
        prefix: Prefix::parse(&mut cursor),
        unnamed_addr: Written::parse(&mut Cursor::new(text, head.list_end)),
        form: Written::default(),
        ty,
        type_span: span(head.type_span.start, head.list_end),
        address_space: head.address_space,
        value: Span::default(),
        align: Written::default(),
        section: "",
        comdat_clause: comdat.map(|clause| comdat_clause(clause, clause.span.start)),
        comdat: None,
    })
}

fn comdat_clause(clause: Attribute<'_>, start: u32) -> Written<Option<&str>> {
    Written { value: clause.argument.trim().strip_prefix('$'), span: span(start, clause.span.end) }
}

/// Reads a variable, an alias or an indirect function.
pub(super) fn variable<'a>(mut cursor: Cursor<'a>, types: &mut TypeTable) -> Parsed<Global<'a>> {
    let (name, name_span) = (name_of(&cursor.spelling()[1..]), cursor.bump().span());
    cursor.expect(b'=')?;
    let prefix = Prefix::parse(&mut cursor);
    if cursor.word() == "thread_local" {
        Attribute::parse(&mut cursor)?;
    }
    let unnamed_addr = Written::parse(&mut cursor);
    let mut address_space =
        if cursor.eat_word("addrspace") { cursor.parenthesized_number()? } else { 0 };
    cursor.eat_word("externally_initialized");
    let form = Written::parse(&mut cursor);
    if form.value == Form::Function {
        return cursor.expected("`global`, `constant`, `alias` or `ifunc`");
    }
    let (ty, type_span) = types.parse_spanned(&mut cursor)?;
    let is_indirect = matches!(form.value, Form::Alias | Form::IFunc);
    if is_indirect {
        cursor.expect(b',')?;
        address_space = aliasee_address_space(&mut cursor, types)?;
    }
    let is_declaration =
        !is_indirect && matches!(prefix.linkage.value, Linkage::External | Linkage::ExternWeak);
    let value = if is_declaration { span(type_span.end, type_span.end) } else { cursor.value()? };
    let mut global = Global {
        name,
        name_span,
        span: span(name_span.start, cursor.text.len() as u32),
        is_declaration,
        prefix,
        unnamed_addr,
        form,
        ty,
        type_span,
        address_space,
        value,
        align: Written { value: 0, span: span(value.end, value.end) },
        section: "",
        comdat_clause: None,
        comdat: None,
    };
    read_clauses(&mut cursor, &mut global)?;
    Ok(global)
}

/// Moves past the aliasee's type. A cast or a `getelementptr` may come without one, and then has
/// the address space of the type that it ends with, or of its pointer operand.
fn aliasee_address_space(cursor: &mut Cursor, types: &mut TypeTable) -> Parsed<u32> {
    let mut inside = *cursor;
    let last_before_type = match cursor.word() {
        "getelementptr" => ",",
        "bitcast" | "addrspacecast" | "inttoptr" => "to",
        _ => return types.parse(cursor).map(|ty| types.address_space(ty)),
    };
    while !inside.eat(b'(') {
        if inside.eat_word("inrange") {
            inside.skip_item()?;
        } else {
            inside.expect_kind(Kind::Word, "`(`")?;
        }
    }
    while inside.spelling() != last_before_type {
        inside.skip_item()?;
    }
    inside.bump();
    types.parse(&mut inside).map(|ty| types.address_space(ty))
}

fn read_clauses<'a>(cursor: &mut Cursor<'a>, global: &mut Global<'a>) -> Parsed<()> {
    while !cursor.at_end() {
        let start = cursor.last_end;
        cursor.eat(b',');
        if cursor.eat_word("align") {
            global.align = Written { value: cursor.number()?, span: cursor.since(start) };
            continue;
        }
        let clause = Attribute::parse(cursor)?;
        match clause.name {
            "comdat" => global.comdat_clause = Some(comdat_clause(clause, start)),
            "section" => global.section = clause.argument,
            _ => {}
        }
    }
    Ok(())
}
