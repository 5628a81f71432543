//! Contests the new entries whose place among the other side's changes nobody has decided.

use rustc_hash::FxHashMap;

use super::slot::{BRANCHES, Slot};
use crate::merge::engine::merged::Doubt;
use crate::merge::engine::order::sequence;
use crate::merge::engine::sides::{Side, Sides};

/// Contests what the sides add at one place, if any of it `needs_place`. Such an entry has no
/// place either in a collection that the other side has rearranged.
pub fn contest_unplaced(slots: &mut [Slot], needs_place: impl Fn(&Slot) -> bool) {
    let is_own = |slot: &Slot| BRANCHES.into_iter().any(|side| slot.is_added_only_by(side));
    if !slots.iter().any(|slot| is_own(slot) && needs_place(slot)) {
        return;
    }
    let is_old = |slot: &Slot| slot.is_on(Side::Base) && slot.is_on_both();
    let anchors = Sides::NAMES.map(|side| anchors(slots, side, is_old));
    let mut added: FxHashMap<Option<usize>, Sides<Vec<usize>>> = FxHashMap::default();
    let mut has_rearranged = Sides::<bool>::default();
    for (index, slot) in slots.iter().enumerate() {
        for side in BRANCHES {
            has_rearranged[side] |= is_old(slot) && anchors[side][index] != anchors.base[index];
            if slot.is_added_only_by(side) {
                added.entry(anchors[side][index]).or_default()[side].push(index);
            }
        }
    }
    for here in added.into_values() {
        let has_rival = |side: Side| has_rearranged[side] || !here[side].is_empty();
        let is_open = BRANCHES.into_iter().any(|side| {
            has_rival(side.opposite()) && here[side].iter().any(|&new| needs_place(&slots[new]))
        });
        if is_open {
            here.into_iter().flatten().for_each(|new| slots[new].contest(Doubt::Unplaced));
        }
    }
}

/// One side moves a nameless item that the other may have replaced, as in a pair whose places matter.
pub fn contest_moved_and_replaced(slots: &mut [Slot]) {
    for side in BRANCHES {
        let is_kept = |slot: &Slot| slot.is_on(Side::Base) && slot.is_on(side);
        let is_removed =
            |slot: &Slot| is_kept(slot) && !slot.is_on_both() && slot.identity.is_none();
        if !slots.iter().any(is_removed) {
            continue;
        }
        let [old, new] = [Side::Base, side].map(|walked| anchors(slots, walked, is_kept));
        if slots.iter().enumerate().any(|(at, slot)| is_removed(slot) && old[at] != new[at]) {
            let added = slots.iter_mut().filter(|slot| slot.is_added_only_by(side.opposite()));
            added.for_each(|slot| slot.contest(Doubt::Unplaced));
        }
    }
}

/// An entry that both sides add, each after another neighbour, may be meant once or twice, unless
/// it `is_single`. Each side's becomes a conflict of its own.
pub fn contest_doubled(slots: &mut Vec<Slot>, is_single: impl Fn(&Slot) -> bool) {
    let is_doubtful = |slot: &Slot| {
        !slot.is_on(Side::Base)
            && slot.is_on_both()
            && slot.versions.ours == slot.versions.theirs
            && !is_single(slot)
    };
    if !slots.iter().any(is_doubtful) {
        return;
    }
    let [ours, theirs] = BRANCHES.map(|side| anchors(slots, side, Slot::is_on_both));
    for index in (0..slots.len()).filter(|&index| ours[index] != theirs[index]) {
        let slot = &mut slots[index];
        if is_doubtful(slot) {
            slot.contest(Doubt::AddedAtTwoPlaces);
            let other = Slot {
                versions: Sides::new(None, None, slot.versions.theirs.take()),
                places: Sides::new(None, None, slot.places.theirs.take()),
                identity: slot.identity.clone(),
                doubt: slot.doubt,
            };
            slots.push(other);
        }
    }
}

/// For each slot, the last one before it on `side` that `is_anchor`.
fn anchors<'t>(
    slots: &[Slot<'t>],
    side: Side,
    is_anchor: impl Fn(&Slot<'t>) -> bool,
) -> Vec<Option<usize>> {
    let (mut anchors, mut last) = (vec![None; slots.len()], None);
    for index in sequence(slots.iter().map(|slot| slot.places[side])) {
        anchors[index] = last;
        last = is_anchor(&slots[index]).then_some(index).or(last);
    }
    anchors
}
