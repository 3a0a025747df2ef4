//! Puts a difference into words, and finds the edit behind it.

use std::cell::OnceCell;

use eightbyte_abi::Kind;
use eightbyte_report::diff::{Cause, EditedLine, Verdict};

use super::calls::Comparison;
use super::edits::{Line, Spans};
use super::graph::{Edge, Finding, Graph, Hold, Level, Node, Pair};

const MOST_CAUSES: usize = 4;
const MOST_CLAUSES: usize = 4;
const LONGEST_PATH: usize = 4;

/// What is said of a culprit, whichever function reaches it.
struct Account {
    /// The node that it is about.
    node: usize,
    clauses: String,
    edit: Vec<EditedLine>,
}

pub(super) struct Causes<'a, 'g> {
    graph: &'g Graph<'a>,
    accounts: Vec<OnceCell<Account>>,
}

/// The gravest findings of a level.
fn gravest(level: &Level) -> Vec<&Finding> {
    let verdict = level.verdict();
    level.findings.iter().filter(|finding| finding.verdict == verdict).collect()
}

fn clauses(findings: &[&Finding]) -> String {
    let texts: Vec<_> = findings.iter().take(MOST_CLAUSES).map(|own| own.text.as_str()).collect();
    match findings.len().saturating_sub(MOST_CLAUSES) {
        0 => texts.join("; "),
        more => format!("{}; and {more} more", texts.join("; ")),
    }
}

impl<'a, 'g> Causes<'a, 'g> {
    pub(super) fn new(graph: &'g Graph<'a>) -> Self {
        Self { graph, accounts: graph.nodes.iter().map(|_| OnceCell::new()).collect() }
    }

    pub(super) fn verdict(&self, found: &Comparison) -> Verdict {
        let reached = found.level.edges.iter().map(|edge| self.graph.nodes[edge.to].verdict);
        let moved = (!found.moves.is_empty()).then_some(Verdict::Breaking);
        reached.chain(moved).fold(found.level.verdict(), Verdict::max)
    }

    /// Why a declaration has its verdict: first what changed in it, then in what it leads to.
    pub(super) fn of(&self, found: &Comparison, declaration: Spans) -> Vec<Cause> {
        let (graph, level, verdict) = (self.graph, &found.level, self.verdict(found));
        let mut accounts: Vec<(&Edge, &Account)> = Vec::new();
        let moved = found.moves.iter().filter_map(|moved| Some(&level.edges[moved.edge?]));
        let moved =
            moved.filter(|edge| graph.nodes[edge.to].is_touched).map(|edge| (edge, edge.to));
        let reached = level.edges.iter().filter(|edge| graph.nodes[edge.to].verdict == verdict);
        let reached = reached.filter(|_| verdict > Verdict::Unchanged);
        for (edge, node) in moved.chain(reached.map(|edge| (edge, graph.nodes[edge.to].culprit))) {
            let account = self.account(node);
            if accounts.len() < MOST_CAUSES && accounts.iter().all(|own| own.1.node != account.node)
            {
                accounts.push((edge, account));
            }
        }
        let mut causes = Vec::new();
        let has_moved = !found.moves.is_empty();
        let is_own = level.verdict() == verdict || has_moved && accounts.is_empty();
        if is_own && verdict > Verdict::Unchanged {
            let findings = gravest(level);
            let text = if findings.is_empty() {
                "its declaration changed".to_owned()
            } else {
                clauses(&findings)
            };
            causes.push(Cause {
                text,
                edit: self.edit(graph.edits.between(declaration), &findings, declaration),
            });
        }
        causes.extend(accounts.into_iter().map(|(edge, account)| Cause {
            text: format!("{}: {}", self.heading(edge, account.node), account.clauses),
            edit: account.edit.clone(),
        }));
        causes
    }

    /// `struct S`, and how the function gets there.
    fn heading(&self, first: &Edge, last: usize) -> String {
        let Graph { nodes, sides, .. } = self.graph;
        let name = sides[1].spell(nodes[last].pair, 1);
        if first.step.is_empty() && first.to == last {
            return format!("`{name}`");
        }
        let (mut steps, mut at) = (vec![first.step.as_str()], first.to);
        while at != last {
            let onward = nodes[at].onward.filter(|_| {
                at != nodes[at].culprit && self.account(nodes[at].culprit).node == last
            });
            let edge = onward
                .map(|edge| &nodes[at].level.edges[edge])
                .or_else(|| self.touched_part(&nodes[at]));
            let Some(edge) = edge.filter(|_| steps.len() < LONGEST_PATH) else {
                steps.push("…");
                break;
            };
            steps.push(&edge.step);
            at = edge.to;
        }
        steps.retain(|step| !step.is_empty());
        match (first.hold, &steps[..]) {
            (Hold::ByValue, ["result"]) => format!("`{name}`, the type of the result"),
            (Hold::ByValue, [only]) if !first.step.is_empty() => {
                format!("`{name}`, the type of `{only}`")
            }
            _ => format!("`{name}`, reached through `{}`", steps.join(".")),
        }
    }

    fn touched_part<'n>(&self, node: &'n Node) -> Option<&'n Edge> {
        let held = node.level.edges.iter().filter(|edge| edge.hold == Hold::ByValue);
        let touched = held.filter(|edge| self.graph.nodes[edge.to].is_touched);
        touched.rev().max_by_key(|edge| self.graph.nodes[edge.to].level.verdict())
    }

    /// A record that only grew with one of its members is not the cause; that member's type is.
    fn account(&self, at: usize) -> &Account {
        let node = &self.graph.nodes[at];
        let is_callback = matches!(node.pair, Pair::Types([ty, _]) if matches!(self.graph.sides[0].types.kind(ty), Kind::Function(_)));
        let verdict = node.level.verdict();
        self.accounts[at].get_or_init(|| {
            let part = self.touched_part(node).filter(|_| !node.is_edited).map(|edge| edge.to);
            let findings = gravest(&node.level);
            match part.map(|part| self.account(part)) {
                Some(inner)
                    if is_callback || self.graph.nodes[inner.node].level.verdict() < verdict =>
                {
                    let name = self.graph.sides[1].spell(self.graph.nodes[inner.node].pair, 1);
                    let mut lines = self.own_edit(node, &findings);
                    if is_callback || lines.is_empty() {
                        lines.clone_from(&inner.edit);
                    }
                    let clauses = format!("{}; in `{name}`, {}", clauses(&findings), inner.clauses);
                    Account { node: at, clauses, edit: lines }
                }
                Some(inner) => Account {
                    node: inner.node,
                    clauses: inner.clauses.clone(),
                    edit: inner.edit.clone(),
                },
                None if findings.is_empty() => Account {
                    node: at,
                    clauses: "its definition changed".to_owned(),
                    edit: self.own_edit(node, &findings),
                },
                None => Account {
                    node: at,
                    clauses: clauses(&findings),
                    edit: self.own_edit(node, &findings),
                },
            }
        })
    }

    fn own_edit(&self, node: &Node, findings: &[&Finding]) -> Vec<EditedLine> {
        let Graph { edits, sides, .. } = self.graph;
        let is_renamed = sides[0].spell(node.pair, 0) != sides[1].spell(node.pair, 1);
        if node.definition.iter().all(Option::is_none) || is_renamed {
            let lines = [
                edits.between(node.mention),
                edits.definitions(node.mention),
                edits.changed_in(node.definition),
            ];
            return self.edit(lines.concat(), findings, node.mention);
        }
        self.edit(edits.between(node.definition), findings, node.definition)
    }

    /// `lines`, the changed definitions that the findings rest on, and failing those a wider search.
    fn edit(
        &self,
        mut lines: Vec<Line<'a>>,
        findings: &[&Finding],
        whole: Spans,
    ) -> Vec<EditedLine> {
        let edits = self.graph.edits;
        if findings.first().is_some_and(|finding| finding.verdict == Verdict::Undecided) {
            return edits.shown(&lines);
        }
        lines.extend(
            findings.iter().take(MOST_CLAUSES).flat_map(|own| edits.definitions(own.spans)),
        );
        let wider: [&dyn Fn() -> Vec<Line<'a>>; 3] =
            [&|| edits.changed_in(whole), &|| edits.definitions(whole), &|| edits.elsewhere()];
        if lines.is_empty() {
            lines =
                wider.iter().map(|search| search()).find(|own| !own.is_empty()).unwrap_or_default();
        }
        edits.shown(&lines)
    }
}
