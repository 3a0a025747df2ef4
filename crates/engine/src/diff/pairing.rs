//! Pairs the items of an old list with those of a new one, by one key after another.

use std::borrow::Cow;

use eightbyte_report::diff::Version;
use rustc_hash::FxHashMap;

/// An item with no key sits the round out.
pub(super) type Key<'a, T> = &'a dyn Fn(usize, &'a T) -> Option<Cow<'a, str>>;

/// An item of either list with its partner, if it has one, as indices.
#[derive(Clone, Copy)]
pub(super) enum Paired {
    Both([usize; 2]),
    Only(Version, usize),
}

/// In the new list's order, and then the old items that are left. Items with equal keys pair up
/// in order.
pub(super) fn pair<'a, T>([old, new]: [&'a [T]; 2], keys: &[Key<'a, T>]) -> Vec<Paired> {
    let (mut partners, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    let mut following = vec![None; old.len()];
    for key in keys {
        // Mostly the lists are alike, and need no table.
        for (index, (one, other)) in old.iter().zip(new).enumerate() {
            match (is_taken[index], partners[index]) {
                (true, Some(_)) => {}
                (false, None)
                    if key(index, one).is_some_and(|own| Some(own) == key(index, other)) =>
                {
                    (partners[index], is_taken[index]) = (Some(index), true)
                }
                _ => break,
            }
        }
        let mut first = FxHashMap::default();
        for (index, item) in old.iter().enumerate().rev().filter(|&(index, _)| !is_taken[index]) {
            if let Some(key) = key(index, item) {
                following[index] = first.insert(key, Some(index)).flatten();
            }
        }
        if first.is_empty() {
            continue;
        }
        for (index, partner) in partners.iter_mut().enumerate().filter(|(_, own)| own.is_none()) {
            if let Some(next) = key(index, &new[index]).and_then(|key| first.get_mut(&key))
                && let Some(found) = *next
            {
                (*partner, is_taken[found], *next) = (Some(found), true, following[found]);
            }
        }
    }
    let kept = partners.into_iter().enumerate().map(|(index, partner)| match partner {
        Some(old) => Paired::Both([old, index]),
        None => Paired::Only(Version::New, index),
    });
    let gone = (0..old.len()).filter(|&index| !is_taken[index]);
    kept.chain(gone.map(|index| Paired::Only(Version::Old, index))).collect()
}
