//! Finds the list items that a side edited or replaced, among those it seems to delete and add.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Slot, sequence};
use crate::merge::engine::identity::named_differently;
use crate::merge::engine::{Node, Side};

/// The share of their scalars that two versions of one item have in common, at least.
const ALIKE: f32 = 0.5;
/// How far apart, in a run of changed items, the two versions of one are looked for.
const REACH: usize = 32;

/// What one side did between two items that it kept.
#[derive(Default)]
struct Gap {
    removed: Vec<usize>,
    added: Vec<usize>,
}

/// The gaps, each under the kept slot that it follows.
fn gaps(slots: &[Slot], side: Side) -> BTreeMap<Option<usize>, Gap> {
    let mut gaps: BTreeMap<_, Gap> = BTreeMap::new();
    for walked in [Side::Base, side] {
        let mut kept = None;
        for index in sequence(slots, walked) {
            match (slots[index].is_on(Side::Base), slots[index].is_on(side)) {
                (true, true) => kept = Some(index),
                (true, false) => gaps.entry(kept).or_default().removed.push(index),
                _ => gaps.entry(kept).or_default().added.push(index),
            }
        }
    }
    gaps
}

/// Makes `side`'s version in the slot `from` a version of the slot `to`.
fn transfer(slots: &mut [Slot], side: Side, from: usize, to: usize) {
    slots[to].versions[side] = slots[from].versions[side].take();
    slots[to].places[side] = slots[from].places[side].take();
}

/// Pairs a removed and an added mapping when each is the other's one best likeness.
pub fn pair_edited_items(slots: &mut [Slot]) {
    for side in [Side::Ours, Side::Theirs] {
        for Gap { removed, added } in gaps(slots, side).into_values() {
            let prints = |indices: &[usize], side| -> Vec<_> {
                indices.iter().filter_map(|&i| slots[i].versions[side]).map(Print::of).collect()
            };
            if removed.is_empty() || added.is_empty() {
                continue;
            }
            let (old, new) = (prints(&removed, Side::Base), prints(&added, side));
            for (i, print) in old.iter().enumerate() {
                let Some(j) = best_likeness(print, i, &new) else { continue };
                let (from, to) = (added[j], removed[i]);
                let other = side.opposite();
                // An item that both sides have must stay one item.
                let would_split = slots[from].is_on(other) && slots[to].is_on(other);
                if best_likeness(&new[j], j, &old) == Some(i) && !would_split {
                    transfer(slots, side, from, to);
                    if slots[from].is_on(other) {
                        transfer(slots, other, from, to);
                    }
                }
            }
        }
    }
}

fn best_likeness(print: &Print, near: usize, candidates: &[Print]) -> Option<usize> {
    let (mut best, mut highest) = (None, 0.0);
    let nearby = candidates.iter().enumerate().take(near + REACH).skip(near.saturating_sub(REACH));
    for (index, candidate) in nearby {
        let likeness = print.likeness(candidate);
        if likeness >= highest {
            (best, highest) = ((likeness > highest).then_some(index), likeness);
        }
    }
    best.filter(|_| highest >= ALIKE)
}

pub fn are_alike(a: &Node, b: &Node) -> bool {
    a == b || Print::of(a).likeness(&Print::of(b)) >= ALIKE
}

/// The scalars of a collection, each hashed with the keys above it.
struct Print<'t> {
    node: &'t Node<'t>,
    scalars: FxHashSet<u64>,
}

impl<'t> Print<'t> {
    fn of(node: &'t Node<'t>) -> Self {
        let mut scalars = FxHashSet::default();
        let mut pending = vec![(0, node)];
        while let Some((path, parent)) = pending.pop() {
            for child in parent.children() {
                let path = FxBuildHasher.hash_one((path, &child.key));
                if child.children().is_empty() {
                    scalars.insert(FxBuildHasher.hash_one((path, child)));
                } else {
                    pending.push((path, child));
                }
            }
        }
        Self { node, scalars }
    }

    fn likeness(&self, other: &Self) -> f32 {
        let all = self.scalars.len() + other.scalars.len();
        if all == 0 || named_differently(self.node, other.node) {
            return 0.0;
        }
        2.0 * self.scalars.intersection(&other.scalars).count() as f32 / all as f32
    }
}

/// An item that is gone from both sides is contested if they put different things in its place.
pub fn contest_replacements(slots: &mut [Slot]) {
    let is_gone =
        |slot: &Slot| slot.is_on(Side::Base) && slot.places.ours.or(slot.places.theirs).is_none();
    if !slots.iter().any(is_gone) {
        return;
    }
    let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| gaps(slots, side));
    let gap_of: FxHashMap<usize, &Gap> =
        theirs.values().flat_map(|gap| gap.removed.iter().map(move |&i| (i, gap))).collect();
    for our_gap in ours.values() {
        let Some(&gone) = our_gap.removed.iter().find(|&&i| is_gone(&slots[i])) else { continue };
        let added = [(Side::Ours, &our_gap.added), (Side::Theirs, &gap_of[&gone].added)];
        if is_replaced_differently(slots, gone, added) {
            for (side, added) in added.into_iter().filter(|(_, added)| !added.is_empty()) {
                added.iter().for_each(|&index| slots[index].contested = true);
                transfer(slots, side, added[0], gone);
            }
            slots[gone].contested = true;
        }
    }
}

fn is_replaced_differently(slots: &[Slot], gone: usize, added: [(Side, &Vec<usize>); 2]) -> bool {
    let agreed = |&i: &usize| {
        slots[i].contested || slots[i].places.ours.and(slots[i].places.theirs).is_some()
    };
    if added.iter().any(|(_, added)| added.iter().any(agreed)) {
        return false;
    }
    // Against a plain deletion, a new name is a new item; a nameless one may be the old, edited.
    let may_be_edit = |&i: &usize| slots[i].identity.is_none() || slots[gone].identity.is_none();
    added.iter().all(|(_, added)| !added.is_empty())
        || added.iter().any(|(_, added)| added.iter().any(may_be_edit))
}
