//! Finds the list items that a side edited, among those it seems to delete and add.

use super::likeness::Print;
use super::slot::{BRANCHES, Gap, Slot, gaps, transfer};
use crate::merge::engine::identity::own_name;
use crate::merge::engine::merged::Doubt;
use crate::merge::engine::pairing::ALIKE;
use crate::merge::engine::sides::{Side, Sides};
use crate::merge::engine::tree::Node;

/// How far apart, in a run of changed items, the two versions of one are looked for.
const WINDOW: usize = 16;

/// Pairs a removed and an added mapping when each is the other's one best likeness.
pub fn pair_edited_items(slots: &mut [Slot]) {
    for side in BRANCHES {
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
                if best_likeness(&new[j], j, &old) == Some(i) {
                    pair(slots, side, added[j], removed[i]);
                }
            }
        }
    }
}

/// A nameless item's first field mostly says what it is about. Where one side changed that, the
/// other's edit may not be meant for the new subject.
pub fn contest_retargeted(slots: &mut [Slot]) {
    for slot in slots.iter_mut().filter(|slot| slot.identity.is_none()) {
        let Sides { base: Some(base), ours: Some(ours), theirs: Some(theirs) } = slot.versions
        else {
            continue;
        };
        let Some(first) = base.children().first().filter(|it| it.as_str().is_some()) else {
            continue;
        };
        let [our_first, their_first] = [ours, theirs].map(|item| item.get(&first.key));
        let is_retargeted = |new: Option<&Node>| {
            new.is_some_and(|new| {
                new != first
                    && own_name(new).is_none_or(|it| own_name(first).as_deref() != Some(&*it))
            })
        };
        if ours != base
            && theirs != base
            && our_first != their_first
            && (is_retargeted(our_first) || is_retargeted(their_first))
        {
            slot.contest(Doubt::Replaced);
        }
    }
}

fn best_likeness(print: &Print, near: usize, candidates: &[Print]) -> Option<usize> {
    let (mut best, mut highest) = (None, 0.0);
    let nearby =
        candidates.iter().enumerate().take(near + WINDOW).skip(near.saturating_sub(WINDOW));
    for (index, candidate) in nearby {
        let likeness = print.likeness(candidate);
        if likeness >= highest {
            (best, highest) = ((likeness > highest).then_some(index), likeness);
        }
    }
    best.filter(|_| highest > ALIKE)
}

/// Where a side put in as many items as it took out, pairs the nameless ones that `qualify`:
/// an old item, and the slot of a new one.
pub fn pair_by_place(slots: &mut [Slot], qualify: impl Fn(&Node, &Slot) -> bool) {
    for side in BRANCHES {
        let gaps = gaps(slots, side).into_values();
        for gap in gaps.filter(|gap| gap.removed.len() == gap.added.len()) {
            for (old, new) in gap.removed.into_iter().zip(gap.added) {
                let are_nameless = slots[old].identity.is_none() && slots[new].identity.is_none();
                if are_nameless
                    && slots[old].versions.base.is_some_and(|old| qualify(old, &slots[new]))
                {
                    pair(slots, side, new, old);
                }
            }
        }
    }
}

/// Takes the item that `side` added as its edit of an old one. What both added stays one item.
fn pair(slots: &mut [Slot], side: Side, new: usize, old: usize) {
    let other = side.opposite();
    if slots[new].is_on(other) {
        if slots[old].is_on(other) {
            return;
        }
        transfer(slots, other, new, old);
    }
    transfer(slots, side, new, old);
}
