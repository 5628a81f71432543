//! Finds the list items that one side replaced while the other changed, replaced or deleted them.

use rustc_hash::FxHashMap;

use super::likeness::overlap;
use super::slot::{BRANCHES, Gap, Slot, gaps, transfer};
use crate::merge::engine::merged::Doubt;
use crate::merge::engine::pairing::ALIKE;
use crate::merge::engine::sides::{Side, Sides};

/// Makes one contested slot of each such item and its replacements.
pub fn contest(slots: &mut [Slot]) {
    contest_gone(slots);
    contest_changed(slots);
}

/// An item that is gone from both sides is contested if they put different things in its place, or
/// if one put nothing there and the other what may be an edit of it.
fn contest_gone(slots: &mut [Slot]) {
    if !slots.iter().any(Slot::is_gone) {
        return;
    }
    let [ours, theirs] = BRANCHES.map(|side| gaps(slots, side));
    let their_gap_of: FxHashMap<usize, &Option<usize>> =
        theirs.iter().flat_map(|(at, gap)| gap.removed.iter().map(move |&i| (i, at))).collect();
    for our_gap in ours.values() {
        let gone = our_gap.removed.iter().filter_map(|i| Some((*i, *their_gap_of.get(i)?)));
        for run in gone.collect::<Vec<_>>().chunk_by(|a, b| a.1 == b.1) {
            let added = Sides::new(&[][..], &our_gap.added, &theirs[run[0].1].added);
            // Each addition that the sides agree on accounts for one item.
            let agreed = added.ours.iter().filter(|&&new| slots[new].is_on_both()).count();
            if let Some(&(gone, _)) = run.get(agreed) {
                contest_successors(slots, gone, added);
            }
        }
    }
}

fn contest_successors(slots: &mut [Slot], gone: usize, added: Sides<&[usize]>) {
    if added
        .into_iter()
        .flatten()
        .any(|&new| slots[new].doubt.is_some() || slots[new].node().is_none())
    {
        return;
    }
    let own = added.map(|added| {
        added.iter().copied().filter(|&new| !slots[new].is_on_both()).collect::<Vec<_>>()
    });
    let both_replaced = !own.ours.is_empty() && !own.theirs.is_empty();
    let is_edit = |&new: &usize| may_be_edit(&slots[gone], &slots[new]);
    if !both_replaced && !own.ours.iter().chain(&own.theirs).any(is_edit) {
        return;
    }
    for side in BRANCHES {
        own[side].iter().for_each(|&new| slots[new].contest(Doubt::Replaced));
        if let Some(&first) = own[side].first() {
            transfer(slots, side, first, gone);
        }
    }
    slots[gone].contest(Doubt::Replaced);
}

/// An item that one side changed is in conflict anyway if the other removed it. Its replacement
/// joins that conflict, or taking the changed item would leave both.
fn contest_changed(slots: &mut [Slot]) {
    for side in BRANCHES {
        let is_changed = |slot: &Slot| {
            let other = slot.versions[side.opposite()];
            !slot.is_on(side)
                && other.is_some()
                && slot.is_on(Side::Base)
                && other != slot.versions.base
        };
        if !slots.iter().any(is_changed) {
            continue;
        }
        for Gap { removed, added } in gaps(slots, side).into_values() {
            for (old, new) in removed.into_iter().zip(added) {
                let is_free = !slots[new].is_on(side.opposite());
                if is_free && is_changed(&slots[old]) && is_likely_edit(&slots[old], &slots[new]) {
                    transfer(slots, side, new, old);
                    slots[old].contest(Doubt::Replaced);
                }
            }
        }
    }
}

/// People rename a record and rewrite it at once. Only a new id with nothing else in common, or a
/// string about another subject, is surely another thing.
fn may_be_edit(old: &Slot, new: &Slot) -> bool {
    match old.versions.base.zip(new.node()) {
        Some((old, new)) if new.is_map() => {
            old.get("id").and(new.get("id")).is_none() || overlap(old, new) > 0.0
        }
        _ => new.identity.is_none(),
    }
}

fn is_likely_edit(old: &Slot, new: &Slot) -> bool {
    let nodes = old.versions.base.zip(new.node());
    new.identity.is_none() || nodes.is_some_and(|(old, new)| overlap(old, new) >= ALIKE)
}
