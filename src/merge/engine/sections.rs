//! Cuts long sequences into sections that can be compared one by one.
//!
//! A diff takes more than linear time where much has changed or moved. So the cuts are made first,
//! at items that every version has once, and in the same order.

use std::hash::BuildHasher;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sides::{Side, Sides};

/// A sequence of up to this many items is not cut.
pub const LONGEST_UNCUT: usize = 4096;
const SHORTEST_SECTION: usize = 512;
/// Where no item is unique, as in a list of small numbers, a run of them may be.
const RUN_LENGTHS: [usize; 2] = [1, 12];
/// One run in this many is looked at. Its hash decides, so that all versions choose alike.
const SAMPLE: u64 = 16;

/// Ranges that cover all three sequences, in order, given the hash of each item.
pub fn sections(hashes: Sides<&[u64]>) -> Vec<Sides<Range<usize>>> {
    let whole = vec![hashes.map(|all| 0..all.len())];
    RUN_LENGTHS.into_iter().fold(whole, |sections, run| {
        sections.into_iter().flat_map(|section| cut(hashes, section, run)).collect()
    })
}

fn cut(hashes: Sides<&[u64]>, within: Sides<Range<usize>>, run: usize) -> Vec<Sides<Range<usize>>> {
    if within.base.len() <= LONGEST_UNCUT {
        return vec![within];
    }
    // How often each version has a run, and where.
    let mut runs: FxHashMap<u64, (Sides<u32>, Sides<usize>)> = FxHashMap::default();
    for side in Sides::NAMES {
        for (items, at) in hashes[side][within[side].clone()].windows(run).zip(within[side].clone())
        {
            let hash = FxBuildHasher.hash_one(items);
            if hash.is_multiple_of(SAMPLE) {
                let (counts, places) = runs.entry(hash / SAMPLE).or_default();
                (counts[side], places[side]) = (counts[side] + 1, at);
            }
        }
    }
    let unique = runs.into_values().filter(|(counts, _)| *counts == Sides::new(1, 1, 1));
    let places = unique.map(|(_, at)| at).sorted_unstable_by_key(|at| at.base).collect();
    let mut cuts = vec![within.as_ref().map(|range| range.start)];
    for place in ascending(ascending(places, Side::Ours), Side::Theirs) {
        if cuts.last().is_some_and(|last| place.base >= last.base + SHORTEST_SECTION) {
            cuts.push(place.map(|at| at + run / 2));
        }
    }
    cuts.push(within.map(|range| range.end));
    cuts.array_windows().map(|&[from, to]| from.zip(to).map(|(from, to)| from..to)).collect()
}

/// The most of these places that are in order on `side`, found by patience sorting.
fn ascending(places: Vec<Sides<usize>>, side: Side) -> Vec<Sides<usize>> {
    let (mut piles, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, place) in places.iter().enumerate() {
        let pile = piles.partition_point(|&top| places[top][side] < place[side]);
        previous.push(piles[..pile].last().copied());
        match piles.get_mut(pile) {
            Some(top) => *top = index,
            None => piles.push(index),
        }
    }
    let chain = std::iter::successors(piles.last().copied(), |&index| previous[index]);
    chain.collect_vec().into_iter().rev().map(|index| places[index]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_cover_every_version_and_are_short() {
        let mut rng = fastrand::Rng::with_seed(1);
        for kinds in [10, u64::MAX] {
            let base = (0..30_000).map(|_| rng.u64(..kinds)).collect_vec();
            let ours = base.iter().copied().filter(|_| rng.u8(..50) > 0).collect_vec();
            let mut theirs = base.clone();
            theirs.rotate_left(1000);
            let versions = Sides::new(&base[..], &ours, &theirs);
            let sections = sections(versions);
            assert!(sections.iter().all(|section| section.base.len() < LONGEST_UNCUT));
            for side in Sides::NAMES {
                assert!(
                    sections.iter().flat_map(|it| it[side].clone()).eq(0..versions[side].len())
                );
            }
        }
    }
}
