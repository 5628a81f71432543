//! Puts matched entries in order: moves hold, and a new entry keeps its place among its neighbours.

use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::diff3::hunks;
use super::matching::{Slot, sequence};
use super::{KEY_SEPARATOR, Node, Side, Sides, Style};

/// The ways in which people and tools sort names.
const COLLATIONS: [fn(&str, &str) -> Ordering; 2] = [str::cmp, |a, b| {
    a.bytes().map(|c| c.to_ascii_lowercase()).cmp(b.bytes().map(|c| c.to_ascii_lowercase()))
}];

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Sorted if both sides are: a mapping, the packages of a lock file.
    ByName,
    /// A matter of taste: a set, a list with a declared key.
    Free,
    /// Part of the data: two different rearrangements conflict.
    Meaningful,
}

/// The slots that either side has, in their merged order.
pub fn arrange(slots: Vec<Slot>, order: Order) -> Option<Vec<Slot>> {
    let sequences = Sides::NAMES.map(|side| sequence(&slots, side));
    let everywhere = |index: &usize| slots[*index].is_everywhere();
    let shared = sequences.as_ref().map(|all| all.iter().copied().filter(everywhere).collect_vec());
    let (leader, moved) = match shared.choose() {
        Some(leader) => (leader, FxHashSet::default()),
        None if order == Order::Meaningful => return None,
        None => (Side::Ours, &moves(&shared, Side::Theirs) - &moves(&shared, Side::Ours)),
    };
    let mut arranged = weave(&slots, &sequences, leader, &moved);
    if order == Order::ByName && arranged != sequences[leader] {
        keep_sorted(&mut arranged, &slots, &sequences);
    }
    if arranged.iter().copied().eq(0..slots.len()) {
        return Some(slots);
    }
    let mut slots = slots.into_iter().map(Some).collect_vec();
    Some(arranged.into_iter().filter_map(|index| slots[index].take()).collect())
}

fn moves(shared: &Sides<Vec<usize>>, side: Side) -> FxHashSet<usize> {
    let places = hunks(&shared.base, &shared[side]).into_iter().flat_map(|hunk| hunk.after);
    places.map(|place| shared[side][place as usize]).collect()
}

/// The leader's order, with what the other side added or `moved` put after its predecessor there.
fn weave(
    slots: &[Slot],
    sequences: &Sides<Vec<usize>>,
    leader: Side,
    moved: &FxHashSet<usize>,
) -> Vec<usize> {
    let mut followers = followers(slots, sequences, leader, moved);
    let mut woven = Vec::with_capacity(slots.len());
    let mut waiting = Vec::new();
    let mut wait_for = |index, waiting: &mut Vec<usize>, woven: &mut Vec<usize>| {
        let mut next = followers.remove(&index).unwrap_or_default();
        // What stood before an entry also stands before whatever the leader replaced that with.
        let replaced = next.iter().rposition(|&index| slots[index].is_on(Side::Base));
        if let Some(last) = replaced {
            woven.extend(waiting.drain(..).chain(next.drain(..=last)));
        }
        waiting.append(&mut next);
    };
    wait_for(None, &mut waiting, &mut woven);
    for &index in sequences[leader].iter().filter(|index| !moved.contains(index)) {
        let only_ours = !slots[index].is_on(Side::Base) && !slots[index].is_on(Side::Theirs);
        // Ours comes first, but does not part TOML's `[a.b]` from its `[a]`.
        let kinship = |other: usize| {
            woven.last().map_or(0, |&last| shared_parts(&slots[last], &slots[other]))
        };
        let closer = |&&other: &&usize| !only_ours || kinship(other) > kinship(index);
        let count = waiting.iter().take_while(closer).count();
        woven.extend(waiting.drain(..count));
        woven.push(index);
        wait_for(Some(index), &mut waiting, &mut woven);
    }
    woven.append(&mut waiting);
    woven
}

fn shared_parts(a: &Slot, b: &Slot) -> usize {
    let [a, b] = [a, b].map(|slot| slot.key().split(KEY_SEPARATOR));
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// The entries that the leader does not place, under the entry that they follow on the other side.
fn followers(
    slots: &[Slot],
    sequences: &Sides<Vec<usize>>,
    leader: Side,
    moved: &FxHashSet<usize>,
) -> FxHashMap<Option<usize>, Vec<usize>> {
    let is_old = |index: usize| slots[index].is_everywhere();
    let mut old_before = vec![None; slots.len()];
    for (&previous, &index) in sequences[leader].iter().tuple_windows() {
        old_before[index] = if is_old(previous) { Some(previous) } else { old_before[previous] };
    }
    let mut followers: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let (mut predecessor, mut last_old) = (None, None);
    for &index in &sequences[leader.opposite()] {
        if !slots[index].is_on(leader) || moved.contains(&index) {
            followers.entry(predecessor).or_default().push(index);
        } else if is_old(index) {
            (predecessor, last_old) = (Some(index), Some(index));
        } else if old_before[index] == last_old {
            // Both sides added this, and at the same place.
            predecessor = Some(index);
        }
    }
    followers
}

fn keep_sorted(arranged: &mut [usize], slots: &[Slot], sequences: &Sides<Vec<usize>>) {
    let branches = [&sequences.ours, &sequences.theirs];
    let is_unfit = |&index: &usize| label(&slots[index]).is_none() || slots[index].contested;
    if arranged.iter().any(is_unfit) {
        return;
    }
    // TOML's tables are sorted among themselves, since they must follow the plain keys.
    let is_section = |slot: &Slot| {
        slot.node().is_some_and(|node| node.source.style == Style::Section && !node.key.is_empty())
    };
    for collate in COLLATIONS {
        let compare = |&a: &usize, &b: &usize| {
            let (a, b) = (&slots[a], &slots[b]);
            let by_label = || collate(label(a).unwrap_or(""), label(b).unwrap_or(""));
            is_section(a).cmp(&is_section(b)).then_with(by_label)
        };
        if branches.iter().all(|branch| branch.is_sorted_by(|a, b| compare(a, b).is_le())) {
            return arranged.sort_by(compare);
        }
    }
}

/// What an entry is sorted by: its key, its own text, or its identity.
fn label<'s>(slot: &'s Slot) -> Option<&'s str> {
    let text = slot.node().and_then(Node::as_str).filter(|_| slot.key().is_empty());
    text.or(slot.identity.as_deref())
}
