//! The types that no function leads to. Nothing says how they are used, so they go by name.

use eightbyte_abi::{Kind, Record, Signature, Symbol};
use eightbyte_report::Span;
use eightbyte_report::diff::{Subject, Verdict, Version};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Comparison, Moved};
use super::graph::{Edge, Graph, Hold, Pair};
use super::pairing::{Paired, pair};
use super::pending::{Pending, Single};
use super::side::Side;

struct Named<'a> {
    name: &'a str,
    record: &'a Record,
    span: Span,
}

fn named_records<'a>(side: &'a Side<'_>) -> Vec<Named<'a>> {
    let records = side.unit.iter().flat_map(|unit| &unit.records).filter(|own| !own.system);
    let named = records.filter_map(|own| match side.types.plain_kind(own.ty) {
        Kind::Record(id) => Some(Named {
            name: side.record_name(id)?,
            record: side.types.record(id),
            span: own.span,
        }),
        _ => None,
    });
    named.collect()
}

impl<'a> Graph<'a> {
    /// The user's records that have not been reached so far: those of both versions, and of one.
    pub(super) fn lone_records(&mut self) -> (Vec<Pending>, Vec<Single<'a>>) {
        let pairs = self
            .nodes
            .iter()
            .filter_map(|node| if let Pair::Types(types) = node.pair { Some(types) } else { None });
        let reached: FxHashSet<_> =
            pairs.flat_map(|types| Version::BOTH.into_iter().zip(types)).collect();
        let lists = self.sides.map(named_records);
        let is_lone = |version: Version, at: usize| {
            !reached.contains(&(version, lists[version as usize][at].record.ty))
        };
        let (mut pending, mut singles) = (Vec::new(), Vec::new());
        for paired in pair([&lists[0], &lists[1]], &[&|_, own| Some(own.name.into())]) {
            match paired {
                Paired::Both([old, new]) if is_lone(Version::Old, old) => {
                    pending.push(self.lone_record([lists[0][old].record, lists[1][new].record]))
                }
                Paired::Only(version, at) if is_lone(version, at) => {
                    let Named { name, record, span } = lists[version as usize][at];
                    let prototype = self.sides[version as usize].types.spell(record.ty);
                    singles.push(Single { version, name, subject: Subject::Type, prototype, span });
                }
                _ => {}
            }
        }
        (pending, singles)
    }

    /// As `T f(T)`.
    fn lone_record(&mut self, records: [&Record; 2]) -> Pending {
        let types = records.map(|record| record.ty);
        let mut own = self.lone_type(Pair::Types(types));
        if let Ok(found) = self.compare_signatures(types.map(|ty| Signature::new(ty, vec![ty]))) {
            let of_this_type = |mut moved: Moved| {
                moved.places.value = moved.places.value.replace("#1", "argument");
                Moved { edge: Some(0), ..moved }
            };
            own.found.moves = found.moves.into_iter().map(of_this_type).collect();
        }
        let aligns = records
            .map(|own| own.typedef_align.or(own.body.as_ref().map(|body| body.layout.align)));
        if let [Some(was), Some(is)] = aligns
            && was != is
            && records.iter().any(|own| own.typedef_align.is_some())
        {
            let text = format!("its alignment went from {was} to {is}");
            own.found.level.find(Verdict::Breaking, own.spans, text);
        }
        own
    }

    /// The user's enums that have not been reached so far. Their values still reach functions as
    /// integers. Many have no name, so they go by their enumerators.
    pub(super) fn lone_enums(&mut self) -> Vec<Pending> {
        let pairs = self
            .nodes
            .iter()
            .filter_map(|node| if let Pair::Enums(enums) = node.pair { Some(enums) } else { None });
        let reached: FxHashSet<_> = pairs.map(|[old, _]| old).collect();
        let [old, new] = self.sides;
        let keys = |side: &'a Side<'a>, at: usize| {
            let scope = side.enums()[at].scope.map_or(String::new(), |scope| {
                [side.types.names.get(scope), " ", &side.spell(Pair::Enums([at; 2]), 0)].concat()
            });
            let key =
                move |&(name, _): &(Symbol, _)| [&scope, " ", side.types.names.get(name)].concat();
            side.enums()[at].enumerators.iter().map(key)
        };
        let owners: FxHashMap<_, _> =
            (0..new.enums().len()).flat_map(|at| keys(new, at).map(move |key| (key, at))).collect();
        let partner =
            |at| keys(old, at).find_map(|key| Some(Pair::Enums([at, *owners.get(&key)?])));
        let lone = (0..old.enums().len()).filter(|at| !reached.contains(at));
        lone.filter_map(partner).map(|pair| self.lone_type(pair)).collect()
    }

    fn lone_type(&mut self, pair: Pair) -> Pending {
        let prototypes = [0, 1].map(|at| self.sides[at].spell(pair, at));
        let spans = self.definition(pair);
        let mut found = Comparison::default();
        let to = self.node(pair, spans);
        found.level.edges.push(Edge { to, step: "".into(), hold: Hold::ByValue });
        Pending { name: prototypes[1].clone(), subject: Subject::Type, prototypes, spans, found }
    }
}
