//! Compares classes by what they are made from, where their layouts do not tell all: those of the
//! C++ library, and instances of templates that cannot be read.

use eightbyte_abi::{Kind, RecordId, TypeId};
use eightbyte_c::{Pattern, TemplateArgument};
use eightbyte_report::diff::Verdict;

use super::edits::{NOWHERE, Spans};
use super::graph::{Graph, Hold, Level};
use super::types::Slot;

impl<'a> Graph<'a> {
    fn pattern(&self, half: usize, id: RecordId) -> Option<&'a Pattern> {
        self.sides[half].unit?.pattern(id)
    }

    /// Returns whether that is all that there is to compare.
    pub(super) fn compare_patterns(
        &mut self,
        level: &mut Level,
        ids: [RecordId; 2],
        spans: Spans,
    ) -> bool {
        let records = [0, 1].map(|at| self.sides[at].types.record(ids[at]));
        let has_layouts = records.iter().all(|record| record.body.is_some());
        let patterns = [0, 1].map(|at| self.pattern(at, ids[at]));
        let is_library = patterns.map(|own| own.is_some_and(|own| own.digest.is_none()));
        let is_other = match patterns {
            _ if has_layouts && is_library != [true; 2] => return false,
            [Some(old), Some(new)] => !is_alike([old, new], is_library),
            _ if is_library == [false; 2] => return false,
            _ => true,
        };
        if is_other {
            let was = self.sides[0].types.spell(records[0].ty);
            level.find(Verdict::Breaking, spans, format!("it takes the place of `{was}`"));
        } else if let [Some(old), Some(new)] = patterns {
            self.compare_arguments(level, [old, new], spans);
        }
        level.verdict == Verdict::Breaking || !has_layouts
    }

    /// `names` are those of the virtual functions, which are the same in both.
    pub(super) fn compare_instance_virtuals(
        &mut self,
        level: &mut Level,
        ids: [RecordId; 2],
        names: &[String],
    ) {
        let [Some(old), Some(new)] = [0, 1].map(|at| self.pattern(at, ids[at])) else { return };
        let first = level.edges.len();
        for (name, (&was, &is)) in names.iter().zip(old.virtuals.iter().zip(&new.virtuals)) {
            for types in self.parts([was, is]) {
                let slot = Slot { step: name, title: &format!("`{name}`"), types, spans: NOWHERE };
                self.compare_slot(level, &slot);
            }
        }
        level.edges[first..].iter_mut().for_each(|edge| edge.hold = Hold::BehindPointer);
    }

    /// The types themselves, or the values of function types that cannot be answered, as that of
    /// `std::function<void(std::map<int, int>)>`.
    fn parts(&self, types: [TypeId; 2]) -> Vec<[TypeId; 2]> {
        let values = |at: usize| {
            let own = &self.sides[at].types;
            let Kind::Function(id) = own.plain_kind(types[at]) else { return None };
            let values = [&[own.signature(id).result], &own.signature(id).params[..]].concat();
            let is_laid_out = |&ty: &TypeId| own.plain(ty) == own.void() || own.layout(ty).is_ok();
            Some((values.iter().all(is_laid_out), values))
        };
        match (values(0), values(1)) {
            (Some((was_known, old)), Some((is_known, new)))
                if !(was_known && is_known) && old.len() == new.len() =>
            {
                old.into_iter().zip(new).map(<[_; 2]>::from).collect()
            }
            _ => vec![types],
        }
    }

    fn compare_arguments(&mut self, level: &mut Level, [old, new]: [&Pattern; 2], spans: Spans) {
        self.steps += old.arguments.len();
        for (number, arguments) in (1..).zip(old.arguments.iter().zip(&new.arguments)) {
            if let (&TemplateArgument::Type(was), &TemplateArgument::Type(is)) = arguments {
                let title = &format!("template argument {number}");
                for types in self.parts([was, is]) {
                    self.compare_slot(level, &Slot { step: "", title, types, spans });
                }
            }
        }
        level.edges.iter_mut().for_each(|edge| edge.hold = Hold::BehindPointer);
        if old.digest != new.digest {
            let text = "its template changed, and this instance cannot be laid out";
            level.find(Verdict::Undecided, spans, text.to_owned());
        }
    }
}

/// Whether they differ in nothing but types. A template of the user's may have been renamed.
fn is_alike([old, new]: [&Pattern; 2], is_library: [bool; 2]) -> bool {
    let mut arguments = old.arguments.iter().zip(&new.arguments);
    (old.name == new.name || is_library == [false; 2])
        && old.arguments.len() == new.arguments.len()
        && arguments.all(|both| {
            matches!(both, (TemplateArgument::Type(_), TemplateArgument::Type(_)))
                || both.0 == both.1
        })
}
