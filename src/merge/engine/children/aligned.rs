//! Matches the items of a positional list by their neighbours, as git matches lines.

use std::iter::zip;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::slot::{Lists, Slot};
use crate::merge::engine::diff3::{Chunk, chunks};
use crate::merge::engine::merged::Doubt;
use crate::merge::engine::sides::{Side, Sides};

/// With `keeps_both`, two insertions at one place follow each other.
pub fn slots(lists: Lists, keeps_both: bool) -> Vec<Slot> {
    let mut slots = Vec::with_capacity(lists.ours.len().max(lists.theirs.len()));
    for Chunk { mut ranges, winner } in chunks(lists) {
        let lengths = ranges.as_ref().map(Range::len);
        let in_step = lengths.ours == lengths.base && lengths.theirs == lengths.base;
        match winner {
            Some(_) if in_step => slots.extend(rows(lists, &ranges, &ALL)),
            Some(_) if lengths.ours == lengths.theirs => {
                slots.extend(rows(lists, &ranges, &[Side::Ours, Side::Theirs]));
            }
            Some(winner) => {
                slots.extend(rows(lists, &ranges, &[Side::Base, winner.opposite()]));
                slots.extend(rows(lists, &ranges, &[winner]));
            }
            None if keeps_both && let Some(shared) = shared_start(lists, &ranges) => {
                ranges.theirs.start += shared;
                slots.extend(rows(lists, &ranges, &[Side::Ours]));
                slots.extend(rows(lists, &ranges, &[Side::Theirs]));
            }
            None => slots.extend(rows(lists, &ranges, &ALL).map(|row| {
                let differs = row.versions.ours != row.versions.theirs;
                Slot { doubt: differs.then_some(Doubt::Replaced), ..row }
            })),
        }
    }
    slots
}

const ALL: [Side; 3] = [Side::Base, Side::Ours, Side::Theirs];

/// How many items two insertions share at their start, if they share no other.
fn shared_start(lists: Lists, ranges: &Sides<Range<usize>>) -> Option<usize> {
    let Sides { base, ours, theirs } = lists.zip(ranges.clone()).map(|(all, range)| &all[range]);
    let shared = zip(ours, theirs).take_while(|(ours, theirs)| ours == theirs).count();
    let rest: FxHashSet<_> = ours[shared..].iter().collect();
    (base.is_empty() && !theirs[shared..].iter().any(|item| rest.contains(item))).then_some(shared)
}

/// Pairs the first items of the ranges of `sides`, then the second, and so on.
fn rows<'t>(
    lists: Lists<'t>,
    ranges: &Sides<Range<usize>>,
    sides: &[Side],
) -> impl Iterator<Item = Slot<'t>> {
    let count = sides.iter().map(|&side| ranges[side].len()).max().unwrap_or(0);
    let place = move |side, nth| ranges[side].clone().nth(nth).filter(|_| sides.contains(&side));
    (0..count).map(move |nth| Slot::new(lists, Sides::NAMES.map(|side| place(side, nth))))
}
