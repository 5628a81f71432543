//! What a side removed from a list and added to it, place by place.

use std::collections::BTreeMap;

use super::{Slot, sequence};
use crate::merge::engine::Side;

/// What one side did between two items that it kept.
#[derive(Default)]
pub struct Gap {
    pub removed: Vec<usize>,
    pub added: Vec<usize>,
}

/// The gaps, each under the kept slot that it follows.
pub fn gaps(slots: &[Slot], side: Side) -> BTreeMap<Option<usize>, Gap> {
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
pub fn transfer(slots: &mut [Slot], side: Side, from: usize, to: usize) {
    slots[to].versions[side] = slots[from].versions[side].take();
    slots[to].places[side] = slots[from].places[side].take();
}
