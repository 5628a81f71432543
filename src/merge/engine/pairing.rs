//! Says which items of two or three versions are the same item, whatever the items are.
//!
//! Each function is one kind of evidence. A caller tries them from the surest to the weakest.

use std::hash::{BuildHasher, Hash};

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::diff3::chunks;
use super::sides::Sides;

/// A row: where each version has one item.
pub type Places = Sides<Option<usize>>;

/// Pairs equal keys, and repeats in their order. Rows come in order of first appearance.
///
/// ```text
/// base a b, ours b c, theirs c b  =>  a (0, -, -)  b (1, 0, 1)  c (-, 1, 0)
/// ```
pub fn rows<'i, T, K: Hash + Eq>(lists: Sides<&'i [T]>, key: impl Fn(&'i T) -> K) -> Vec<Places> {
    let expected = lists.ours.len() + lists.theirs.len().saturating_sub(lists.base.len());
    let mut rows = Vec::with_capacity(expected);
    // As far as the versions are in step, no table is needed.
    rows.extend((0..).map_while(|place| {
        lists.map(|items| items.get(place).map(&key)).into_iter().all_equal_value().ok()??;
        Some(Sides::NAMES.map(|_| Some(place)))
    }));
    let in_step = rows.len();
    // For each key its rows, and how many of them each version has filled.
    let mut known: FxHashMap<K, (SmallVec<u32, 2>, Sides<u32>)> = FxHashMap::default();
    known.reserve(expected - in_step);
    for side in Sides::NAMES {
        for (place, item) in lists[side].iter().enumerate().skip(in_step) {
            let (own, filled) = known.entry(key(item)).or_default();
            if filled[side] as usize == own.len() {
                own.push(rows.len() as u32);
                rows.push(Places::default());
            }
            rows[own[filled[side] as usize] as usize][side] = Some(place);
            filled[side] += 1;
        }
    }
    rows
}

/// Like [`rows`] for two lists of items with their keys.
pub fn by_key<A: Copy, B: Copy, K: Hash + Eq>(
    olds: impl IntoIterator<Item = (A, K)>,
    news: impl IntoIterator<Item = (B, K)>,
) -> Vec<(A, B)> {
    let (olds, old_keys): (Vec<A>, Vec<K>) = olds.into_iter().unzip();
    let (news, new_keys): (Vec<B>, Vec<K>) = news.into_iter().unzip();
    let rows = rows(Sides::new(&old_keys[..], &new_keys, &[]), |key| key);
    rows.into_iter().filter_map(|row| Some((olds[row.base?], news[row.ours?]))).collect()
}

/// Like [`by_key`], but a key that either list repeats pairs nothing.
pub fn by_unique_key<A: Copy, B: Copy, K: Hash + Eq>(
    olds: impl IntoIterator<Item = (A, K)>,
    news: impl IntoIterator<Item = (B, K)>,
) -> Vec<(A, B)> {
    fn unique<T, K: Hash + Eq>(all: Vec<(T, K)>) -> impl Iterator<Item = (T, K)> {
        let counts = all.iter().map(|(_, key)| key).counts_with_hasher(FxBuildHasher);
        let are_unique = all.iter().map(|(_, key)| counts[key] == 1).collect_vec();
        all.into_iter().zip(are_unique).filter_map(|(item, is_unique)| is_unique.then_some(item))
    }
    by_key(unique(Vec::from_iter(olds)), unique(Vec::from_iter(news)))
}

/// The places that a diff leaves unchanged. This tells repeated keys apart by their neighbours.
pub fn by_alignment<K: Hash + Eq>(olds: &[K], news: &[K]) -> Vec<(usize, usize)> {
    let ranges = chunks(Sides::new(olds, news, olds)).into_iter().map(|chunk| chunk.ranges);
    let unchanged = ranges.filter(|at| olds[at.base.clone()] == news[at.ours.clone()]);
    unchanged.flat_map(|at| at.base.zip(at.ours)).collect()
}

/// Items that wait for a partner, each under any number of keys.
pub struct Candidates<K> {
    /// The items under each key, and how many of them are known to be taken.
    queues: FxHashMap<K, (SmallVec<usize, 1>, usize)>,
    are_taken: Vec<bool>,
}

impl<K> Default for Candidates<K> {
    fn default() -> Self {
        Self { queues: FxHashMap::default(), are_taken: Vec::new() }
    }
}

impl<K: Hash + Eq> Candidates<K> {
    /// Items must be added in ascending order.
    pub fn add(&mut self, index: usize, keys: impl IntoIterator<Item = K>) {
        self.are_taken.resize(index + 1, false);
        keys.into_iter().for_each(|key| self.queues.entry(key).or_default().0.push(index));
    }

    /// The earliest item under any of `keys` that has not been taken.
    pub fn take(&mut self, keys: impl IntoIterator<Item = K>) -> Option<usize> {
        let firsts = keys.into_iter().filter_map(|key| {
            let (queue, taken) = self.queues.get_mut(&key)?;
            *taken += queue[*taken..].iter().take_while(|&&item| self.are_taken[item]).count();
            queue.get(*taken).copied()
        });
        firsts.min().inspect(|&first| self.are_taken[first] = true)
    }
}

/// The pairs that have been found between the places of two versions.
pub struct Pairs {
    pub new_of: Vec<Option<usize>>,
    pub old_of: Vec<Option<usize>>,
}

impl Pairs {
    pub fn new(olds: usize, news: usize) -> Self {
        Self { new_of: vec![None; olds], old_of: vec![None; news] }
    }

    pub fn join(&mut self, old: usize, new: usize) {
        (self.new_of[old], self.old_of[new]) = (Some(new), Some(old));
    }

    pub fn unpaired(
        &self,
        olds: impl IntoIterator<Item = usize>,
        news: impl IntoIterator<Item = usize>,
    ) -> (Vec<usize>, Vec<usize>) {
        let olds = olds.into_iter().filter(|&old| self.new_of[old].is_none());
        (olds.collect(), news.into_iter().filter(|&new| self.old_of[new].is_none()).collect())
    }
}

/// The overlap that two versions of one item have, at least.
pub const ALIKE: f32 = 0.5;

/// The parts of an item, such as its words, as sorted hashes.
pub struct Fingerprint(Vec<u64>);

impl<T: Hash> FromIterator<T> for Fingerprint {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| FxBuildHasher.hash_one(part)).sorted_unstable().collect())
    }
}

impl Fingerprint {
    pub fn parts(&self) -> &[u64] {
        &self.0
    }

    /// The share of their parts that two items have in common, from 0 to 1.
    pub fn overlap(&self, other: &Self) -> f32 {
        let paired = self.0.iter().merge_join_by(&other.0, |a, b| a.cmp(b));
        let all = (self.0.len() + other.0.len()).max(1);
        2.0 * paired.filter(EitherOrBoth::is_both).count() as f32 / all as f32
    }
}
