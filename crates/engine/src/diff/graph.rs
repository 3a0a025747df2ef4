//! The pairs of types that two versions of an interface lead to, and what differs in each.
//!
//! Each pair is compared once, one level deep, and the verdicts then flow back along the edges. So
//! recursive types end, the stack stays flat, and the time is linear in the number of pairs.

use std::collections::VecDeque;

use eightbyte_abi::{Classifier, TypeId};
use eightbyte_report::diff::Verdict;
use rustc_hash::FxHashMap;

use super::edits::{Edits, Spans};
use super::side::Side;

/// Two rings of records of coprime lengths pair each with each, and many small records may all
/// become one wide one. Real headers stay near one step for each member.
const STEPS_PER_MEMBER: usize = 4;
const SPARE_STEPS: usize = 1 << 17;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pair {
    Types([TypeId; 2]),
    /// Indices into each unit's enums.
    Enums([usize; 2]),
}

/// One difference, as a clause.
pub(super) struct Finding {
    pub verdict: Verdict,
    pub text: String,
    /// The member or parameter that it is about.
    pub spans: Spans,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hold {
    ByValue,
    BehindPointer,
}

pub(super) struct Edge {
    pub to: usize,
    /// The member or parameter that leads there.
    pub step: Box<str>,
    pub hold: Hold,
}

/// What one level of comparison gives.
#[derive(Default)]
pub(super) struct Level {
    pub findings: Vec<Finding>,
    pub edges: Vec<Edge>,
    /// That of the gravest finding.
    pub verdict: Verdict,
}

impl Level {
    /// A large header has very many levels, and most have one edge or finding.
    pub(super) fn shrink(&mut self) {
        self.edges.shrink_to_fit();
        self.findings.shrink_to_fit();
    }

    pub(super) fn find(&mut self, verdict: Verdict, spans: Spans, text: String) {
        self.verdict = self.verdict.max(verdict);
        self.findings.push(Finding { verdict, text, spans });
    }
}

/// For each node, the nodes that lead to it, each with the index of its edge.
type Sources = [Vec<(usize, usize)>];

pub(super) struct Node {
    pub pair: Pair,
    pub level: Level,
    /// The member or parameter that first led here.
    pub mention: Spans,
    /// Its own declaration changed, as opposed to something that it holds.
    pub is_edited: bool,

    /// The gravest difference here or beyond.
    pub verdict: Verdict,
    /// The nearest node that has such a difference.
    pub culprit: usize,
    /// The edge towards it.
    pub onward: Option<usize>,
    /// It, or something that it holds by value, was edited or differs.
    pub is_touched: bool,
    /// The edge to the gravest such part.
    pub touched_part: Option<usize>,
}

pub(super) struct Graph<'a> {
    pub sides: [&'a Side<'a>; 2],
    pub edits: &'a Edits<'a>,
    pub classifiers: [Classifier<'a>; 2],
    pub nodes: Vec<Node>,
    ids: FxHashMap<Pair, usize>,
    expanded: usize,
    /// How many pairs, members, enumerators and parameters have been compared.
    pub steps: usize,
}

impl<'a> Graph<'a> {
    pub(super) fn new(sides: [&'a Side<'a>; 2], edits: &'a Edits<'a>) -> Self {
        let classifiers = sides.map(|side| Classifier::new(&side.types));
        Self {
            sides,
            edits,
            classifiers,
            nodes: Vec::with_capacity(sides[1].types.records().len() + sides[1].entries.len()),
            ids: FxHashMap::default(),
            expanded: 0,
            steps: 0,
        }
    }

    /// The pair's node, which [`Self::expand`] will fill.
    pub(super) fn node(&mut self, pair: Pair, mention: Spans) -> usize {
        *self.ids.entry(pair).or_insert_with(|| {
            self.nodes.push(Node {
                pair,
                level: Level::default(),
                mention,
                is_edited: false,
                verdict: Verdict::Unchanged,
                culprit: self.nodes.len(),
                onward: None,
                is_touched: false,
                touched_part: None,
            });
            self.nodes.len() - 1
        })
    }

    /// Where the types are defined, if they are records or enums.
    pub(super) fn definition(&self, pair: Pair) -> Spans {
        [0, 1].map(|at| self.sides[at].definition(pair, at))
    }

    /// Compares every pair that has come up, and those that they lead to.
    pub(super) fn expand(&mut self) {
        let limit = SPARE_STEPS + STEPS_PER_MEMBER * (self.sides[0].size() + self.sides[1].size());
        while let Some(&Node { pair, mention, .. }) = self.nodes.get(self.expanded) {
            let mut level = Level::default();
            let mut is_edited = self.edits.differ(self.definition(pair));
            match pair {
                _ if self.steps > limit => {
                    let text =
                        format!("the comparison stops after {limit} pairs of types and members");
                    level.find(Verdict::Undecided, mention, text);
                }
                Pair::Types(types) => is_edited |= self.compare_pair(&mut level, types, mention),
                Pair::Enums(enums) => self.compare_enums(&mut level, enums),
            }
            level.shrink();
            self.steps += 1;
            let node = &mut self.nodes[self.expanded];
            (node.level, node.is_edited) = (level, is_edited);
            self.expanded += 1;
        }
    }

    /// Gives each node its verdict and its culprit, once all pairs have been compared.
    pub(super) fn settle(&mut self) {
        // What they hold is needed no more, and the causes can use its room.
        self.classifiers = self.sides.map(|side| Classifier::new(&side.types));
        self.ids = FxHashMap::default();
        let mut sources = vec![Vec::new(); self.nodes.len()];
        for (from, node) in self.nodes.iter().enumerate() {
            for (index, edge) in node.level.edges.iter().enumerate() {
                sources[edge.to].push((from, index));
            }
        }
        for verdict in [Verdict::Breaking, Verdict::Undecided, Verdict::Compatible] {
            self.spread_verdict(verdict, &sources);
        }
        self.spread_touch(&sources);
    }

    /// Breadth first, so that each node gets the nearest culprit.
    fn spread_verdict(&mut self, verdict: Verdict, sources: &Sources) {
        let is_open = |node: &Node| node.verdict == Verdict::Unchanged;
        let mut queue =
            VecDeque::from(self.select(|node| is_open(node) && node.level.verdict == verdict));
        queue.iter().for_each(|&at| self.nodes[at].verdict = verdict);
        while let Some(at) = queue.pop_front() {
            let culprit = self.nodes[at].culprit;
            for &(from, edge) in &sources[at] {
                let node = &mut self.nodes[from];
                if is_open(node) {
                    (node.verdict, node.culprit, node.onward) = (verdict, culprit, Some(edge));
                    queue.push_back(from);
                }
            }
        }
    }

    fn spread_touch(&mut self, sources: &Sources) {
        let mut waiting = self.select(|node| node.is_edited || !node.level.findings.is_empty());
        while let Some(at) = waiting.pop() {
            if std::mem::replace(&mut self.nodes[at].is_touched, true) {
                continue;
            }
            for &(from, edge) in &sources[at] {
                let Node { level, touched_part, .. } = &self.nodes[from];
                if level.edges[edge].hold == Hold::ByValue {
                    let gravity = |&edge: &usize| self.nodes[level.edges[edge].to].level.verdict;
                    self.nodes[from].touched_part =
                        touched_part.iter().copied().chain([edge]).max_by_key(gravity);
                    waiting.push(from);
                }
            }
        }
    }

    fn select(&self, wanted: impl Fn(&Node) -> bool) -> Vec<usize> {
        (0..self.nodes.len()).filter(|&at| wanted(&self.nodes[at])).collect()
    }
}
