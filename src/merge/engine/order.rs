//! Puts paired siblings in order: moves hold, and a new one keeps its place among its neighbours.

use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::diff3::hunks;
use super::pairing::Places;
use super::sides::{Side, Sides};

/// Every number here is an index into the rows.
pub struct Siblings<'r> {
    rows: &'r [Places],
    /// The rows that each version has, in its order.
    sequences: Sides<Vec<usize>>,
    /// The same, with only the rows that all three have.
    old: Sides<Vec<usize>>,
}

/// Two rows that the sides put at one place, after `previous`.
pub struct Tie {
    pub previous: Option<usize>,
    pub ours: usize,
    pub theirs: usize,
}

/// The indices of the places that are there, in the order of those places.
pub fn sequence(places: impl Iterator<Item = Option<usize>>) -> Vec<usize> {
    let placed = places.enumerate().filter_map(|(row, place)| Some((place?, row)));
    placed.sorted().map(|(_, row)| row).collect()
}

fn is_old(row: Places) -> bool {
    row.into_iter().all(|place| place.is_some())
}

impl<'r> Siblings<'r> {
    pub fn new(rows: &'r [Places]) -> Self {
        let sequences = Sides::NAMES.map(|side| sequence(rows.iter().map(|row| row[side])));
        let old = |all: &Vec<usize>| all.iter().copied().filter(|&at| is_old(rows[at])).collect();
        Self { rows, old: sequences.as_ref().map(old), sequences }
    }

    pub fn are_reordered_in_two_ways(&self) -> bool {
        self.old.choose().is_none()
    }

    pub fn is_sorted_by(&self, side: Side, compare: impl Fn(usize, usize) -> Ordering) -> bool {
        self.sequences[side].is_sorted_by(|&a, &b| compare(a, b).is_le())
    }

    /// The rows that either side has, in their merged order. Each side's own order holds in a tie.
    pub fn arrange(&self, theirs_first: impl Fn(Tie) -> bool) -> Vec<usize> {
        let (leader, moved) = match self.old.choose() {
            Some(leader) => (leader, FxHashSet::default()),
            None => (Side::Ours, &self.moved_by(Side::Theirs) - &self.moved_by(Side::Ours)),
        };
        self.weave(leader, &moved, theirs_first)
    }

    fn moved_by(&self, side: Side) -> FxHashSet<usize> {
        let places = hunks(&self.old.base, &self.old[side]).into_iter().flat_map(|hunk| hunk.after);
        places.map(|place| self.old[side][place as usize]).collect()
    }

    /// Walks the leader's order, and puts what the other side added or `moved` after the row that
    /// it follows there. That waits until the leader's own additions at the place have passed.
    ///
    /// ```text
    /// base a b, leader b a X, other a Y b Z  =>  b Z a X Y
    /// ```
    fn weave(
        &self,
        leader: Side,
        moved: &FxHashSet<usize>,
        theirs_first: impl Fn(Tie) -> bool,
    ) -> Vec<usize> {
        let mut followers = self.followers(leader, moved);
        let mut woven = Vec::with_capacity(self.rows.len());
        let mut waiting = Vec::new();
        let mut wait_for = |row, waiting: &mut Vec<usize>, woven: &mut Vec<usize>| {
            let mut next = followers.remove(&row).unwrap_or_default();
            // What stood before a row also stands before whatever the leader replaced that with.
            if let Some(last) = next.iter().rposition(|&row| self.rows[row].base.is_some()) {
                woven.extend(waiting.drain(..).chain(next.drain(..=last)));
            }
            waiting.append(&mut next);
        };
        wait_for(None, &mut waiting, &mut woven);
        for &row in self.sequences[leader].iter().filter(|row| !moved.contains(row)) {
            let is_own = self.rows[row].base.or(self.rows[row][leader.opposite()]).is_none();
            let previous = woven.last().copied();
            let goes_first = |&&other: &&usize| match leader {
                _ if !is_own => true,
                Side::Ours => theirs_first(Tie { previous, ours: row, theirs: other }),
                _ => !theirs_first(Tie { previous, ours: other, theirs: row }),
            };
            let count = waiting.iter().take_while(goes_first).count();
            woven.extend(waiting.drain(..count));
            woven.push(row);
            wait_for(Some(row), &mut waiting, &mut woven);
        }
        woven.append(&mut waiting);
        woven
    }

    /// The rows that the leader does not place, under the row that they follow on the other side.
    fn followers(
        &self,
        leader: Side,
        moved: &FxHashSet<usize>,
    ) -> FxHashMap<Option<usize>, Vec<usize>> {
        let is_old = |row: usize| is_old(self.rows[row]);
        let mut old_before = vec![None; self.rows.len()];
        for (&previous, &row) in self.sequences[leader].iter().tuple_windows() {
            old_before[row] = if is_old(previous) { Some(previous) } else { old_before[previous] };
        }
        let mut followers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let (mut predecessor, mut last_old) = (None, None);
        for &row in &self.sequences[leader.opposite()] {
            if self.rows[row][leader].is_none() || moved.contains(&row) {
                followers.entry(predecessor).or_default().push(row);
            } else if is_old(row) {
                (predecessor, last_old) = (Some(row), Some(row));
            } else if old_before[row] == last_old {
                // Both sides added this, and at the same place.
                predecessor = Some(row);
            }
        }
        followers
    }
}
