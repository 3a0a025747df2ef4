//! The target of each function: the module's, with the function's own processor and features.

use eightbyte_abi::{Names, Symbol, Target};
use eightbyte_report::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::module::Options;
use crate::setup::Setup;
use crate::syntax::{Attribute, Head, Trait, Tree};

/// What a list of attributes names, as symbols of [`Processors::words`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Choice {
    cpu: Option<Symbol>,
    features: Option<Symbol>,
}

impl Choice {
    fn over(self, earlier: Self) -> Self {
        Self { cpu: self.cpu.or(earlier.cpu), features: self.features.or(earlier.features) }
    }
}

pub(crate) struct Processors<'a> {
    text: &'a str,
    tree: &'a Tree,
    setup: &'a Setup,
    options: &'a Options,
    words: Names,
    /// A group is read once, however many functions share it.
    groups: FxHashMap<u32, Choice>,
    indices: FxHashMap<Choice, u32>,
    pub targets: Vec<Target>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Processors<'a> {
    pub fn new(text: &'a str, tree: &'a Tree, setup: &'a Setup, options: &'a Options) -> Self {
        let (words, groups, indices, targets, warnings) = Default::default();
        Self { text, tree, setup, options, words, groups, indices, targets, warnings }
    }

    /// An index into `targets`.
    pub fn target_index(&mut self, head: &Head) -> u32 {
        let mut choice = Choice::default();
        if head.traits.has(Trait::Processor) {
            choice = self.choice(head.suffix);
        } else {
            for &group in self.tree.groups_of(head) {
                choice = self.choice_of_group(group).over(choice);
            }
        }
        let index = *self.indices.entry(choice).or_insert(self.targets.len() as u32);
        if index as usize == self.targets.len() {
            self.add_target(choice, head.name);
        }
        index
    }

    fn choice(&mut self, list: Span) -> Choice {
        let mut choice = Choice::default();
        for attribute in Attribute::all(self.text, list) {
            match (attribute.name, attribute.group()) {
                ("\"target-cpu\"", _) => choice.cpu = Some(self.words.intern(attribute.argument)),
                ("\"target-features\"", _) => {
                    choice.features = Some(self.words.intern(attribute.argument));
                }
                (_, Some(group)) => choice = self.choice_of_group(group).over(choice),
                _ => {}
            }
        }
        choice
    }

    fn choice_of_group(&mut self, group: u32) -> Choice {
        if let Some(&known) = self.groups.get(&group) {
            return known;
        }
        let choice = self.tree.groups.get(&group).map(|&list| self.choice(list));
        *self.groups.entry(group).or_insert(choice.unwrap_or_default())
    }

    fn add_target(&mut self, Choice { cpu, features }: Choice, function: Span) {
        let mut target = self.setup.target.clone();
        let own =
            |word: Option<Symbol>| Some(self.words.get(word?)).filter(|_| !self.setup.is_foreign);
        if let Some(Err(error)) = own(cpu).map(|cpu| target.set_cpu(cpu)) {
            let message =
                format!("{error}, so only \"target-features\" decides the vector registers");
            self.warnings.push(Diagnostic::warning(function, message));
        }
        target.apply_features(own(features).unwrap_or_default());
        self.options.features.iter().for_each(|feature| target.apply_features(feature));
        self.targets.push(target);
    }
}
