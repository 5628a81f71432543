//! Matches the items of a positional list by their neighbours, as git matches lines.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::likeness::are_alike;
use super::slot::{Lists, Slot};
use crate::merge::engine::diff3::{Chunk, chunks};
use crate::merge::engine::repeats::repeated;
use crate::merge::engine::sides::{Side, Sides};
use crate::merge::engine::tree::{Node, Value};

/// Whether items get their meaning from their place: numbers, repeats, a command line.
pub fn is_positional(items: &[Node]) -> bool {
    items.iter().any(|item| !(item.is_map() || is_word(item)))
        || items.windows(2).any(|pair| takes_value(&pair[0]) && !is_option(&pair[1]))
        || !repeated(items.iter()).is_empty()
}

/// A string, or a YAML alias, tagged value or `on`, which people use as one.
fn is_word(item: &Node) -> bool {
    match &item.value {
        Value::Literal(text) => text.starts_with(|c: char| c.is_alphabetic() || "*!".contains(c)),
        value => matches!(value, Value::String(_)),
    }
}

fn is_option(item: &Node) -> bool {
    item.as_str().is_some_and(|text| text.starts_with('-'))
}

/// Whether the next item of a command line may belong to this one.
fn takes_value(item: &Node) -> bool {
    is_option(item) && item.as_str().is_some_and(|text| !text.contains('='))
}

pub fn slots(lists: Lists) -> Vec<Slot> {
    let mut slots = Vec::with_capacity(lists.ours.len() + lists.theirs.len());
    let has_distinct_words = lists
        .into_iter()
        .all(|items| items.iter().all(|i| i.as_str().is_some()) && items.iter().all_unique());
    for Chunk { ranges, winner } in chunks(lists) {
        let lengths = ranges.as_ref().map(Range::len);
        let in_step = lengths.ours == lengths.base && lengths.theirs == lengths.base;
        let rows = |sides: &[Side]| rows(lists, &ranges, sides);
        match winner {
            Some(winner) if !in_step && lengths.ours != lengths.theirs => {
                slots.extend(rows(&[Side::Base, winner.opposite()]));
                slots.extend(rows(&[winner]));
            }
            Some(_) if !in_step => slots.extend(rows(&[Side::Ours, Side::Theirs])),
            None if has_distinct_words && are_separate_arguments(lists, &ranges) => {
                slots.extend(rows(&[Side::Ours]));
                slots.extend(rows(&[Side::Theirs]));
            }
            _ => {
                let mut rows = rows(&[Side::Base, Side::Ours, Side::Theirs]);
                if winner.is_none() && !(in_step && rows.iter().all(is_edited_in_place)) {
                    for row in &mut rows {
                        row.contested = row.versions.ours != row.versions.theirs;
                    }
                }
                slots.extend(rows);
            }
        }
    }
    contest_doubled(&mut slots);
    slots
}

/// A value that both sides inserted, at different places, may be meant once or twice.
fn contest_doubled(slots: &mut [Slot]) {
    let lone = |slot: &Slot| !slot.is_on(Side::Base) && !slot.is_agreed();
    let inserted_by = |side| -> FxHashSet<_> {
        slots.iter().filter(|slot| lone(slot)).filter_map(|slot| slot.versions[side]).collect()
    };
    let by_both = &inserted_by(Side::Ours) & &inserted_by(Side::Theirs);
    for slot in slots.iter_mut().filter(|slot| lone(slot)) {
        slot.contested |= slot.node().is_some_and(|node| by_both.contains(node));
    }
}

/// Whether both sides inserted into a command line, and theirs can follow ours and mean the same.
fn are_separate_arguments(lists: Lists, ranges: &Sides<Range<usize>>) -> bool {
    let Sides { base, ours, theirs } = lists.zip(ranges.clone()).map(|(all, range)| &all[range]);
    let before = lists.ours[..ranges.ours.start].last();
    base.is_empty()
        && ours.iter().chain(theirs).all_unique()
        && (theirs.first().is_some_and(is_option) || !before.into_iter().chain(ours).any(is_option))
}

/// Pairs the first items of the ranges of `sides`, then the second, and so on.
fn rows<'t>(lists: Lists<'t>, ranges: &Sides<Range<usize>>, sides: &[Side]) -> Vec<Slot<'t>> {
    let count = sides.iter().map(|&side| ranges[side].len()).max().unwrap_or(0);
    let place = |side, nth| ranges[side].clone().nth(nth).filter(|_| sides.contains(&side));
    (0..count).map(|nth| Slot::new(lists, Sides::NAMES.map(|side| place(side, nth)))).collect()
}

fn is_edited_in_place(row: &Slot) -> bool {
    let Sides { base: Some(base), ours: Some(ours), theirs: Some(theirs) } = row.versions else {
        return false;
    };
    (base == ours) != (base == theirs) || (are_alike(base, ours) && are_alike(base, theirs))
}
