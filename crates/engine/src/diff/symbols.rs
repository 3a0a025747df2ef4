//! Compares how two versions of a function or a variable are reached from another binary.

use eightbyte_abi::{Arch, Kind, Length, TypeId, Types};
use eightbyte_c::Visibility;
use eightbyte_report::diff::Verdict;

use super::edits::NOWHERE;
use super::graph::{Graph, Level};
use super::side::{Entry, Side, Variable};
use super::types::Slot;

/// The last `-fvisibility=` decides.
fn stated_default(side: &Side<'_>) -> Option<Visibility> {
    let mut options = side.analysis.request.options.iter().rev();
    let word = options.find_map(|option| option.strip_prefix("-fvisibility="));
    word.filter(|_| side.unit.is_some()).map(Visibility::named)
}

/// An array's element, and whether its length is left out.
fn element(types: &Types, ty: TypeId) -> Option<(TypeId, bool)> {
    match types.plain_kind(ty) {
        Kind::Array { element, length } => Some((element, length == Length::Unspecified)),
        _ => None,
    }
}

pub(super) fn compare_symbols(level: &mut Level, [old, new]: [&Entry<'_>; 2]) {
    let [was, is] = [old, new].map(Entry::shown_symbol);
    let (verdict, text) = match old.is_exported {
        true if !new.is_exported => {
            (Verdict::Breaking, format!("the symbol `{was}` is no longer provided"))
        }
        true if old.symbol != new.symbol => {
            (Verdict::Breaking, format!("its symbol was `{was}` and is now `{is}`"))
        }
        _ if old.stem != new.stem => {
            (Verdict::Compatible, format!("it was named `{}`, and keeps its symbol", old.stem))
        }
        _ => return,
    };
    level.find(verdict, NOWHERE, text);
}

impl Graph<'_> {
    pub(super) fn compare_visibility(&self, level: &mut Level, entries: [&Entry<'_>; 2]) {
        use Visibility::{Dll, Hidden, Visible};
        if entries[0].visibility == entries[1].visibility
            || entries.iter().any(|own| !own.is_exported)
        {
            return;
        }
        let [old, new] = [0, 1].map(|at| entries[at].visibility.or(stated_default(self.sides[at])));
        let target = self.sides[1].types.target();
        let hides = target.arch == Arch::Wasm32 || target.is_playstation();
        let (verdict, text) = match (old, new) {
            _ if old == new => return,
            (Some(Dll), _) => {
                (Verdict::Breaking, "it is no longer marked as exported from its DLL")
            }
            (_, Some(Hidden)) => {
                (Verdict::Breaking, "it is now hidden, so its symbol leaves the shared library")
            }
            (Some(Visible), None) if hides => (
                Verdict::Breaking,
                "it is no longer marked visible, and this target hides the rest",
            ),
            (Some(Visible), None) => (
                Verdict::Compatible,
                "it is no longer marked visible, which would hide it under `-fvisibility=hidden`",
            ),
            (Some(Hidden), _) => (Verdict::Compatible, "it is no longer hidden"),
            _ => (Verdict::Compatible, "it is now marked as exported"),
        };
        level.find(verdict, NOWHERE, text.to_owned());
    }

    pub(super) fn compare_variables(
        &mut self,
        level: &mut Level,
        slot: Slot<'_>,
        [old, new]: [&Variable; 2],
    ) {
        let types = self.sides.map(|side| &*side.types);
        let sizes = [0, 1].map(|at| types[at].size(slot.types[at]));
        match [0, 1].map(|at| element(types[at], slot.types[at])) {
            _ if old.is_shapeless || new.is_shapeless => {
                if let [was @ (1..), is @ (1..)] = sizes
                    && was != is
                {
                    level.find(
                        Verdict::Breaking,
                        slot.spans,
                        format!("its size went from {was} to {is}"),
                    );
                }
            }
            [Some((was, was_open)), Some((is, is_open))] if was_open != is_open => {
                let text =
                    format!("its length is {} stated", if is_open { "no longer" } else { "now" });
                level.find(Verdict::Compatible, slot.spans, text);
                self.compare_slot(level, &Slot { types: [was, is], ..slot });
            }
            _ => self.compare_slot(level, &slot),
        }
        let mut find = |verdict, text: &str| level.find(verdict, NOWHERE, text.to_owned());
        match (old.is_thread_local, new.is_thread_local) {
            (false, true) => find(Verdict::Breaking, "it is now thread-local"),
            (true, false) => find(Verdict::Breaking, "it is no longer thread-local"),
            _ => {}
        }
        if !old.is_constant && new.is_constant {
            find(Verdict::Breaking, "it is now read-only, and old binaries may write to it");
        }
        let align = |at: usize, own: &Variable| {
            own.align.or(types[at].layout(slot.types[at]).ok().map(|layout| layout.align))
        };
        if let (Some(was), Some(is)) = (align(0, old), align(1, new))
            && old.align != new.align
            && was != is
        {
            // A program that holds a copy of it has given that the old alignment.
            find(Verdict::Breaking, &format!("its alignment went from {was} to {is}"));
        }
    }
}
