//! C++ declarations, as far as they decide a call.
//!
//! The parser of C does the work that the languages share. Where C++ has more, it calls out
//! through [`Grammar`], which only [`run`] fills in, so a program that reads only C links none of
//! this. There is still no syntax tree: a template is kept as a place in the tokens, and read
//! again for each instance that needs a layout.

mod argument;
mod canonical;
mod class;
mod declaration;
mod declarator;
mod enumeration;
mod expression;
mod function;
mod instance;
mod listing;
mod mangle;
mod member;
mod namespace;
mod partial;
mod path;
mod reach;
mod skip;
mod special;
mod specifier;
mod template;
mod triviality;
mod verdict;
mod visibility;

use eightbyte_abi::{Distinct, Int, Kind as Type, Target, TypeId};
use rustc_hash::FxHashMap;

pub use self::declarator::{DeclaratorId, Tail};
pub use self::template::TemplateId;
use super::declarator::{Declarator, Indirection};
use super::function::Parameters;
use super::scope::Binding;
use super::specifier::{Collected, Step};
use super::tree::{GLOBAL, Node, ScopeId, Sort};
use super::value::Value;
use super::{Mark, Parsed, Parser, Place};
use crate::names::Name;
use crate::preprocess::Preprocessed;
use crate::{Function, Library, Options, Unit, Variable, Visibility};

/// Where C++ goes beyond C.
pub(super) struct Grammar<'a> {
    /// Reads one specifier, unless C's rules are to.
    pub specifier: fn(&mut Parser<'a>, &mut Collected, Place) -> Parsed<Option<Step>>,
    /// Whether the name that starts at a position, qualified or not, is a type's.
    pub names_type: fn(&mut Parser<'a>, usize) -> bool,
    /// Whether a type starts at a position where an expression could too.
    pub is_type_id: fn(&mut Parser<'a>, usize) -> bool,
    /// Reads `&`, `&&` or `Class::*`.
    pub indirection: fn(&mut Parser<'a>) -> Option<Indirection>,
    /// Whether a parenthesis holds a declarator, if C's rules cannot tell from the token at a position.
    pub opens_declarator: fn(&mut Parser<'a>, usize) -> Option<bool>,
    /// Reads a declarator's name, unless it is a plain one.
    pub declarator_id: fn(&mut Parser<'a>, &mut Declarator, Place) -> Parsed<bool>,
    /// Whether the parenthesis here holds parameters, not a variable's initializer.
    pub opens_parameters: fn(&mut Parser<'a>) -> bool,
    /// Reads what follows a parameter list and belongs to the function's type.
    pub function_tail: fn(&mut Parser<'a>, &mut Parameters) -> Parsed<()>,
    /// The position after the initializer or default argument that starts at a position.
    pub expression_end: fn(&Parser<'a>, usize) -> usize,
    /// Reads an operand that starts with a word or `::`.
    pub operand: fn(&mut Parser<'a>) -> Parsed<Value>,
    /// Gives a class its definition, if a template or a built-in type has one for it.
    pub complete: fn(&mut Parser<'a>, eightbyte_abi::RecordId),
    /// Fixes the size of a member pointer that is about to be needed.
    pub settle: fn(&mut Parser<'a>, TypeId),
    /// That of a function which states none, given whether it is a friend.
    pub visibility: fn(&Parser<'a>, bool) -> Option<Visibility>,
    /// Adds what a variable's scope and linkage say.
    pub variable: fn(&mut Parser<'a>, &mut Variable, &Declarator),
    /// Gives the listed functions their qualified names, their symbols and `this`.
    pub describe: fn(&mut Parser<'a>, &mut [Function]),
}

/// What the reader of C++ keeps. For C it stays empty.
#[derive(Default)]
pub struct State {
    /// By [`eightbyte_abi::RecordId`].
    classes: Vec<class::Facts>,
    enums: FxHashMap<TypeId, ScopeId>,
    enum_tags: FxHashMap<Name, ScopeId>,
    templates: template::Templates,
    functions: function::Functions,
    canonical: canonical::Tables,
    /// Those of parameters' types, which recur.
    spellings: FxHashMap<TypeId, String>,
    /// The user's `std`, through which the model's names are seen.
    std: ScopeId,
    library: Option<Library>,
    /// The source that holds the model.
    library_file: u16,
    has_c_linkage: bool,
    /// The position of the innermost namespace block that states a visibility.
    visibility_start: usize,
}

impl<'a> Parser<'a> {
    const CXX: Grammar<'a> = Grammar {
        specifier: Self::cxx_specifier,
        names_type: |parser, position| parser.type_end(position).is_some(),
        is_type_id: Self::is_type_id,
        indirection: Self::cxx_indirection,
        opens_declarator: Self::cxx_opens_declarator,
        declarator_id: Self::declarator_id,
        opens_parameters: Self::opens_parameters,
        function_tail: Self::function_tail,
        expression_end: Self::expression_end,
        operand: Self::operand,
        complete: Self::complete_class,
        settle: Self::settle_member_pointer,
        visibility: Self::inherited_visibility,
        variable: Self::describe_variable,
        describe: Self::describe_functions,
    };
}

pub fn run(
    input: Preprocessed,
    target: &Target,
    options: &Options,
    library: Option<Library>,
) -> Unit {
    let (mut parser, model) = (Parser::new(target, options), input.model);
    let calls = parser.take_rest(input);
    (parser.grammar, parser.types.is_cxx, parser.cxx.library) = (Some(&Parser::CXX), true, library);
    parser.scope.tree.add(Node::default());
    parser.declare_distinct_types();
    parser.read_model(model);
    parser.seek(0);
    parser.declarations(declaration::Until::End);
    if options.all_instances {
        parser.lay_out_instances();
    }
    parser.finish(&calls)
}

impl Parser<'_> {
    fn intern(&mut self, text: &str) -> Name {
        Name(self.types.names.intern(text).0)
    }

    fn name_text(&self, name: Name) -> &str {
        self.types.names.get(name.symbol())
    }

    fn distinct_type(&mut self, name: Distinct) -> TypeId {
        let inner = match name {
            Distinct::WideChar => self.types.int(self.types.target().wchar()),
            Distinct::Char8 => self.types.int(Int::UnsignedChar),
            Distinct::Char16 => self.types.int(Int::UnsignedShort),
            Distinct::Char32 => self.types.int(Int::UnsignedInt),
            Distinct::NullPointer => self.types.pointer(self.types.void()),
        };
        self.types.intern(Type::Distinct { name, inner })
    }

    /// They are built-in names and not keywords, since older editions leave some of them free.
    fn declare_distinct_types(&mut self) {
        for distinct in Distinct::ALL {
            let name = self.intern(distinct.spelling().trim_start_matches("std::"));
            let ty = self.distinct_type(distinct);
            self.scope.builtin_typedefs.insert(name, Some(ty));
        }
    }

    /// Reads the model of the standard library. The user's `std` is another scope that sees the
    /// model's, so that the user's definitions of the same names win.
    fn read_model(&mut self, start: usize) {
        self.seek(start);
        self.cxx.library_file = self.token.file;
        self.scope.tree[GLOBAL].is_library = true;
        self.declarations(declaration::Until::End);
        self.functions.entries.clear();
        self.cxx.functions = function::Functions::default();
        let name = self.intern("std");
        let tree = &mut self.scope.tree;
        tree[GLOBAL].is_library = false;
        self.cxx.std = tree.add_child(GLOBAL, Sort::Namespace, Some(name), "std");
        if let Binding::Namespace(model) = tree.ordinary(GLOBAL, name) {
            tree[self.cxx.std].nominated.push(model);
        }
        tree.bind(GLOBAL, name, Binding::Namespace(self.cxx.std));
    }

    fn at_word(&self, word: &str) -> bool {
        self.token.is_name() && self.text(self.token) == word
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.bump();
        }
        found
    }

    fn eat_keyword(&mut self, keyword: crate::names::Keyword) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.bump();
        }
        found
    }
}
