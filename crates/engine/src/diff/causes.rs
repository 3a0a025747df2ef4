//! Puts a difference into words, and finds the edit behind it.

use std::cell::OnceCell;

use eightbyte_report::diff::{Cause, EditedLine, Verdict};

use super::calls::Comparison;
use super::edits::{Line, Spans};
use super::graph::{Edge, Finding, Graph, Hold, Level, Node};

const MOST_CAUSES: usize = 4;
const MOST_CLAUSES: usize = 4;
const LONGEST_PATH: usize = 4;

/// What is said of a culprit, whichever function reaches it.
#[derive(Clone)]
struct Account {
    /// The node that it is about.
    node: usize,
    clauses: String,
    edit: Vec<EditedLine>,
}

pub(super) struct Causes<'a, 'g> {
    pub graph: &'g Graph<'a>,
    accounts: Vec<OnceCell<Box<Account>>>,
}

/// The gravest findings of a level.
fn gravest(level: &Level) -> Vec<&Finding> {
    level.findings.iter().filter(|finding| finding.verdict == level.verdict).collect()
}

fn clauses(findings: &[&Finding], otherwise: &str) -> String {
    let texts: Vec<_> = findings.iter().take(MOST_CLAUSES).map(|own| own.text.as_str()).collect();
    match findings.len() {
        0 => otherwise.to_owned(),
        1..=MOST_CLAUSES => texts.join("; "),
        count => format!("{}; and {} more", texts.join("; "), count - MOST_CLAUSES),
    }
}

impl<'a, 'g> Causes<'a, 'g> {
    pub(super) fn new(graph: &'g Graph<'a>) -> Self {
        Self { graph, accounts: graph.nodes.iter().map(|_| OnceCell::new()).collect() }
    }

    pub(super) fn verdict(&self, found: &Comparison) -> Verdict {
        let reached = found.level.edges.iter().map(|edge| self.graph.nodes[edge.to].verdict);
        let moved = (!found.moves.is_empty()).then_some(Verdict::Breaking);
        reached.chain(moved).fold(found.level.verdict, Verdict::max)
    }

    /// Why a declaration has its verdict: first what changed in it, then in what it leads to.
    pub(super) fn of(&self, found: &Comparison, declaration: Spans) -> Vec<Cause> {
        let verdict = self.verdict(found);
        let accounts = self.accounts_of(found, verdict);
        let own = (found.level.verdict == verdict || accounts.is_empty()).then(|| {
            let findings = gravest(&found.level);
            let edit = self.edit(self.graph.edits.between(declaration), &findings, declaration);
            Cause { text: clauses(&findings, "its declaration changed"), edit }
        });
        let reached = accounts.into_iter().map(|(edge, account)| Cause {
            text: format!("{}: {}", self.heading(edge, account.node), account.clauses),
            edit: account.edit.clone(),
        });
        own.into_iter().chain(reached).collect()
    }

    /// The changed types of the values that moved, and the culprits for the verdict, each with the
    /// first edge towards it.
    fn accounts_of<'f>(
        &self,
        found: &'f Comparison,
        verdict: Verdict,
    ) -> Vec<(&'f Edge, &Account)> {
        let (nodes, edges) = (&self.graph.nodes, &found.level.edges);
        let moved = found.moves.iter().filter_map(|moved| Some(&edges[moved.edge?]));
        let moved = moved.filter(|edge| nodes[edge.to].is_touched).map(|edge| (edge, edge.to));
        let reached = edges.iter().filter(|edge| nodes[edge.to].verdict == verdict);
        let mut accounts: Vec<(_, &Account)> = Vec::new();
        for (edge, node) in moved.chain(reached.map(|edge| (edge, nodes[edge.to].culprit))) {
            let account = self.account(node);
            if accounts.len() < MOST_CAUSES && accounts.iter().all(|own| own.1.node != account.node)
            {
                accounts.push((edge, account));
            }
        }
        accounts
    }

    /// `struct S`, and how the function gets there.
    fn heading(&self, first: &Edge, last: usize) -> String {
        let Graph { nodes, sides, .. } = self.graph;
        let name = sides[1].spell(nodes[last].pair, 1);
        if first.step.is_empty() && first.to == last {
            return format!("`{name}`");
        }
        let (mut steps, mut at) = (vec![&*first.step], first.to);
        while at != last {
            let onward = nodes[at].onward.filter(|_| {
                at != nodes[at].culprit && self.account(nodes[at].culprit).node == last
            });
            let edge = onward.or(nodes[at].touched_part).map(|edge| &nodes[at].level.edges[edge]);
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

    /// A record that only grew with one of its members is not the cause; that member's type is.
    fn account(&self, at: usize) -> &Account {
        self.accounts[at].get_or_init(|| Box::new(self.new_account(at)))
    }

    fn new_account(&self, at: usize) -> Account {
        let Graph { nodes, sides, edits, .. } = self.graph;
        let (node, findings) = (&nodes[at], gravest(&nodes[at].level));
        let definition = self.graph.definition(node.pair);
        let part = node.touched_part.filter(|&edge| {
            let part = &nodes[node.level.edges[edge].to];
            !node.is_edited
                || findings.is_empty() && part.verdict == Verdict::Breaking
                || edits.differ_only_within(definition, self.graph.definition(part.pair))
        });
        let Some(inner) = part.map(|edge| self.account(node.level.edges[edge].to)) else {
            let clauses = clauses(&findings, "its definition changed");
            return Account { node: at, clauses, edit: self.own_edit(node, &findings) };
        };
        if nodes[inner.node].level.verdict >= node.level.verdict {
            return inner.clone();
        }
        // As when a callback's argument moves because its class gained a destructor.
        let name = sides[1].spell(nodes[inner.node].pair, 1);
        let clauses = format!("{}; in `{name}`, {}", clauses(&findings, ""), inner.clauses);
        let mut edit = inner.edit.clone();
        if definition[1].is_some() {
            edit.extend(
                self.own_edit(node, &findings)
                    .into_iter()
                    .filter(|line| !inner.edit.contains(line)),
            );
        }
        Account { node: at, clauses, edit }
    }

    fn own_edit(&self, node: &Node, findings: &[&Finding]) -> Vec<EditedLine> {
        let Graph { edits, sides, .. } = self.graph;
        let definition = self.graph.definition(node.pair);
        let is_renamed = sides[0].spell(node.pair, 0) != sides[1].spell(node.pair, 1);
        if definition.iter().all(Option::is_none) || is_renamed {
            let lines = [
                edits.between(node.mention),
                edits.definitions(node.mention),
                edits.changed_in(definition),
            ];
            return self.edit(lines.concat(), findings, node.mention);
        }
        self.edit(edits.between(definition), findings, definition)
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
