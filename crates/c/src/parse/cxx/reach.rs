//! The instances that are only pointed to. No call needs their layouts, but a comparison does.

use std::hash::{Hash, Hasher};

use eightbyte_abi::{FunctionId, RecordId};
use rustc_hash::{FxHashMap, FxHasher};

use super::argument::Argument;
use super::class::Progress;
use super::template::TemplateId;
use crate::cxx::{Pattern, TemplateArgument};
use crate::parse::Parser;

/// An instance may point to another without end, as `List<N>` to `List<N + 1>`.
const MOST_ROUNDS: usize = 8;

impl Parser<'_> {
    /// Lays out the user's instances, and the library's that a function type passes. Then notes what
    /// each class is made from.
    pub(super) fn lay_out_instances(&mut self) {
        let is_partial = self.faults.is_partial;
        let (candidates, log) = (self.records.candidates.len(), std::mem::take(&mut self.log));
        let (mut classes, mut functions) = (0..0, 0..0);
        for _ in 0..MOST_ROUNDS {
            classes = classes.end..self.cxx.classes.len() as u32;
            functions = functions.end..self.functions.prototypes.len() as u32;
            let own = classes.clone().map(RecordId).filter(|&id| !self.is_library_class(id));
            let signatures = functions.clone().map(|id| self.types.signature(FunctionId(id)));
            let values = signatures.flat_map(|own| own.params.iter().chain([&own.result]));
            let wanted: Vec<_> = own.chain(values.filter_map(|&ty| self.class_of(ty))).collect();
            wanted.into_iter().for_each(|id| self.try_instance(id));
        }
        self.records.candidates.truncate(candidates);
        (self.log, self.faults.is_partial) = (log, is_partial);
        let mut digests = FxHashMap::default();
        for id in (0..self.cxx.classes.len() as u32).map(RecordId) {
            let pattern = self.pattern(id, &mut digests);
            self.summary.patterns.extend(pattern.map(|pattern| (id, pattern)));
        }
    }

    /// One that cannot be read stays as it was, since nothing needs it.
    fn try_instance(&mut self, id: RecordId) {
        let facts = self.facts(id);
        if facts.instance.is_some() && facts.progress == Progress::Declared {
            self.tentatively(|parser| parser.complete_class(id));
            let ty = self.types.record(id).ty;
            self.faults.of_type.remove(&ty);
            self.faults.at_use.remove(&ty);
        }
    }

    fn pattern(&self, id: RecordId, digests: &mut FxHashMap<TemplateId, u64>) -> Option<Pattern> {
        let (facts, tree) = (self.facts(id), &self.scope.tree);
        let is_library = self.is_library_class(id);
        let Some(instance) = &facts.instance else {
            let name = is_library.then(|| tree[facts.scope].path.clone())?;
            return Some(Pattern { name, ..Pattern::default() });
        };
        let template = &self.cxx.templates[instance.template];
        let is_defined = template.definition.is_some() || !template.partials.is_empty();
        let mut arguments = Vec::new();
        self.flatten(&instance.arguments, &mut arguments);
        let digest = (!is_library).then(|| {
            *digests.entry(instance.template).or_insert_with(|| self.digest(instance.template))
        });
        let name = tree.qualify(template.owner, self.text(template.name));
        (is_library || is_defined).then_some(Pattern {
            name,
            arguments,
            digest,
            virtuals: facts.declared.virtual_types.clone(),
        })
    }

    fn flatten(&self, arguments: &[Argument], into: &mut Vec<TemplateArgument>) {
        for argument in arguments {
            match *argument {
                Argument::Type(ty) => into.push(TemplateArgument::Type(ty)),
                Argument::Integer { value, .. } => into.push(TemplateArgument::Integer(value)),
                Argument::Template(id) => {
                    let name = self.text(self.cxx.templates[id].name).to_owned();
                    into.push(TemplateArgument::Template(name))
                }
                Argument::Pack(ref pack) => self.flatten(pack, into),
            }
        }
    }

    /// Of the tokens of its definition and its partial specialisations.
    fn digest(&self, id: TemplateId) -> u64 {
        let (template, mut hasher) = (&self.cxx.templates[id], FxHasher::default());
        let partials = template.partials.iter().filter_map(|partial| partial.patterns.first());
        let partials = partials.map(|pattern| pattern.start..self.declaration_end(pattern.start));
        for range in template.definition.iter().map(|own| own.tokens.clone()).chain(partials) {
            self.tokens[range].iter().for_each(|&token| self.text(token).hash(&mut hasher));
        }
        hasher.finish()
    }
}
