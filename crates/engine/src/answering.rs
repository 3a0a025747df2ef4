//! Answers an analysis's functions, whatever its language.

use eightbyte_ir::Planner;
use eightbyte_report::{Answer, Diagnostic, Function, Reading, Severity};
use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Input};
use crate::rival::{Opinion, rival_target};
use crate::{Depth, Plans, c_input};

impl Analysis {
    /// Visits the input's functions at these indices. Returns the errors of those that fail.
    pub(crate) fn visit(
        &mut self,
        indices: &[usize],
        depth: Depth,
        plans: Plans,
        visit: &mut dyn FnMut(Function),
    ) -> Vec<Diagnostic> {
        let mut failures = Vec::new();
        // Each batch starts its caches anew, so their number is bounded.
        for batch in indices.chunks((indices.len() / 256).max(32)) {
            for (answer, &index) in self.answers(batch, depth, plans).into_iter().zip(batch) {
                visit(match answer {
                    Ok(answer) => Function::Answered(Box::new(answer)),
                    Err(error) => {
                        failures.push(error.clone());
                        let name = self.heading(index).name.to_owned();
                        Function::Failed { name, error: error.message }
                    }
                });
            }
        }
        failures
    }

    pub(crate) fn answers(
        &mut self,
        indices: &[usize],
        depth: Depth,
        plans: Plans,
    ) -> Vec<Result<Answer, Diagnostic>> {
        match &mut self.input {
            Input::C(unit) => {
                let has_twin =
                    self.twins.iter().any(|twin| matches!(twin.opinion, Opinion::Compiler(_)));
                let rival = rival_target(unit.types.target()).filter(|_| !has_twin);
                let mut answers = c_input::answers(unit, indices, depth, plans, rival.as_ref());
                for twin in &mut self.twins {
                    twin.dispute(unit, indices, depth, &mut answers);
                }
                answers
            }
            Input::Ir(input) => input.answers(indices, depth, plans),
            Input::Refused => Vec::new(),
        }
    }

    /// What the functions that have no answer add to reading's diagnostics.
    pub(crate) fn answer_diagnostics(&self, mut failures: Vec<Diagnostic>) -> Vec<Diagnostic> {
        failures.retain(|failure| failure.severity == Severity::Error);
        match &self.input {
            Input::Ir(input) if self.assumptions.reading != Some(Reading::Lowered) => {
                failures.extend(Planner::new(&input.module, input.header().as_ref()).notes())
            }
            // The C reader has reported each cause once, however many functions it stops.
            Input::C(_) => {
                let reported: FxHashSet<_> = self.diagnostics.iter().map(|own| own.span).collect();
                failures.retain(|failure| !reported.contains(&failure.span));
            }
            _ => {}
        }
        failures
    }
}
