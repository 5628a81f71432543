//! The order of a collection's children: among their neighbours, or sorted.

use std::cmp::Ordering;

use itertools::Itertools;

use super::slot::Slot;
use crate::merge::engine::order::{Siblings, Tie};
use crate::merge::engine::rules::Rule;
use crate::merge::engine::sides::Side;
use crate::merge::engine::source::Style;
use crate::merge::engine::tree::{KEY_SEPARATOR, Node};

/// The ways in which people and tools sort names.
const COLLATIONS: [fn(&str, &str) -> Ordering; 2] = [str::cmp, |a, b| {
    a.bytes().map(|c| c.to_ascii_lowercase()).cmp(b.bytes().map(|c| c.to_ascii_lowercase()))
}];

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Sorted if both sides are: a long mapping, the packages of a lock file.
    ByName,
    /// A matter of taste: a short mapping, a set, a list with a declared key.
    Free,
    /// Part of the data: two different rearrangements conflict.
    Meaningful,
}

/// The slots that either side has, in their merged order.
pub fn arrange<'t>(slots: Vec<Slot<'t>>, order: Order, rules: &[&Rule]) -> Option<Vec<Slot<'t>>> {
    let rows = slots.iter().map(|slot| slot.places).collect_vec();
    let siblings = Siblings::new(&rows);
    if order == Order::Meaningful && siblings.are_reordered_in_two_ways() {
        return None;
    }
    // Ours comes first, but does not part TOML's `[a.b]` from its `[a]`.
    let mut arranged = siblings.arrange(|Tie { previous, ours, theirs }| {
        let kinship = |row| previous.map(|previous| shared_parts(&slots[previous], &slots[row]));
        kinship(theirs) > kinship(ours)
    });
    let is_one_sides =
        |side| arranged.iter().map(|&row| rows[row][side]).eq((0..rows.len()).map(Some));
    if order == Order::ByName && !is_one_sides(Side::Ours) {
        keep_sorted(&mut arranged, &slots, &siblings, rules);
    }
    if arranged.iter().copied().eq(0..slots.len()) {
        return Some(slots);
    }
    let mut slots = slots.into_iter().map(Some).collect_vec();
    Some(arranged.into_iter().filter_map(|index| slots[index].take()).collect())
}

fn shared_parts(a: &Slot, b: &Slot) -> usize {
    let [a, b] = [a, b].map(|slot| slot.key().split(KEY_SEPARATOR));
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// Sorts by the first comparison, declared or common, by which both sides are sorted.
fn keep_sorted(arranged: &mut [usize], slots: &[Slot], siblings: &Siblings, rules: &[&Rule]) {
    if arranged.iter().any(|&row| label(&slots[row]).is_none() || slots[row].doubt.is_some()) {
        return;
    }
    let mut sorts_by = |compare: &dyn Fn(&Slot, &Slot) -> Ordering| {
        let compare = |a: usize, b: usize| {
            let (a, b) = (&slots[a], &slots[b]);
            is_section(a).cmp(&is_section(b)).then_with(|| compare(a, b))
        };
        let are_sorted =
            [Side::Ours, Side::Theirs].iter().all(|&side| siblings.is_sorted_by(side, compare));
        are_sorted.then(|| arranged.sort_by(|&a, &b| compare(a, b))).is_some()
    };
    if let Some(Rule::SortedBy(compare)) = rules.iter().find(|it| matches!(it, Rule::SortedBy(_)))
        && sorts_by(&|a, b| a.node().zip(b.node()).map_or(Ordering::Equal, |(a, b)| compare(a, b)))
    {
        return;
    }
    COLLATIONS
        .iter()
        .any(|collate| sorts_by(&|a, b| collate(label(a).unwrap_or(""), label(b).unwrap_or(""))));
}

/// TOML's tables are sorted among themselves, since they must follow the plain keys.
fn is_section(slot: &Slot) -> bool {
    slot.node().is_some_and(|node| node.source.style == Style::Section && !node.key.is_empty())
}

/// What an entry is sorted by: its key, its own text, or its identity.
fn label<'s>(slot: &'s Slot) -> Option<&'s str> {
    let text = slot.node().and_then(Node::as_str).filter(|_| slot.key().is_empty());
    text.or(slot.identity.as_deref())
}
