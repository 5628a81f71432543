//! Finds the list items that a side edited or replaced, among those it seems to delete and add.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Slot, sequence};
use crate::merge::engine::identity::are_namesakes;
use crate::merge::engine::{Node, Side};

/// The share of their scalars that two versions of one item have in common, at least.
const ALIKE: f32 = 0.5;
/// How far apart, in a run of changed items, the two versions of one are looked for.
const REACH: usize = 16;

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
    /// Sorted.
    scalars: Vec<u64>,
}

impl<'t> Print<'t> {
    fn of(node: &'t Node<'t>) -> Self {
        let mut scalars = Vec::new();
        let mut pending = vec![(0, node)];
        while let Some((path, parent)) = pending.pop() {
            for child in parent.children() {
                let path = FxBuildHasher.hash_one((path, &child.key));
                if child.children().is_empty() {
                    scalars.push(FxBuildHasher.hash_one((path, child)));
                } else {
                    pending.push((path, child));
                }
            }
        }
        scalars.sort_unstable();
        Self { node, scalars }
    }

    fn likeness(&self, other: &Self) -> f32 {
        let all = (self.scalars.len() + other.scalars.len()).max(1);
        let paired = self.scalars.iter().merge_join_by(&other.scalars, |a, b| a.cmp(b));
        let shared = 2.0 * paired.filter(EitherOrBoth::is_both).count() as f32 / all as f32;
        match are_namesakes(self.node, other.node) {
            Some(true) => shared + ALIKE,
            Some(false) => 0.0,
            None => shared,
        }
    }
}

/// An item that is gone from both sides is contested if they put different things in its place, or
/// if one put nothing there and the other something that `may_be_edit` of it.
pub fn contest_replacements(slots: &mut [Slot], may_be_edit: impl Fn(&Slot) -> bool) {
    let is_gone = |slot: &Slot| !slot.is_on(Side::Ours) && !slot.is_on(Side::Theirs);
    if !slots.iter().any(is_gone) {
        return;
    }
    let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| gaps(slots, side));
    let their_gap_of: FxHashMap<usize, &Option<usize>> =
        theirs.iter().flat_map(|(at, gap)| gap.removed.iter().map(move |&i| (i, at))).collect();
    let mut seen = FxHashSet::default();
    for (our_at, our_gap) in &ours {
        for &gone in &our_gap.removed {
            let Some(&their_at) = their_gap_of.get(&gone) else { continue };
            let added = [(Side::Ours, &our_gap.added), (Side::Theirs, &theirs[their_at].added)];
            if seen.insert((our_at, their_at))
                && disagree(slots, added.map(|(_, new)| new), &may_be_edit)
            {
                for (side, new) in added.into_iter().filter(|(_, new)| !new.is_empty()) {
                    new.iter().for_each(|&index| slots[index].contested = true);
                    transfer(slots, side, new[0], gone);
                }
                slots[gone].contested = true;
            }
        }
    }
}

fn disagree(slots: &[Slot], added: [&Vec<usize>; 2], may_be_edit: impl Fn(&Slot) -> bool) -> bool {
    let new = || added.into_iter().flatten().map(|&index| &slots[index]);
    let is_settled =
        |slot: &Slot| slot.contested || (slot.is_on(Side::Ours) && slot.is_on(Side::Theirs));
    !new().any(is_settled) && (added.iter().all(|new| !new.is_empty()) || new().any(may_be_edit))
}
