//! Three-way alignment of sequences. As in git, changes that overlap or touch form one chunk.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, Hunk, InternedInput, Interner};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::sections::sections;
use super::sides::{Side, Sides};

pub struct Chunk {
    pub ranges: Sides<Range<usize>>,
    /// The side that holds the merged chunk, or `None` if it is contested.
    pub winner: Option<Side>,
}

/// An item with its hash, which may be dear to compute again.
#[derive(PartialEq, Eq)]
struct Hashed<'i, T>(u64, &'i T);

impl<T> Hash for Hashed<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0);
    }
}

pub fn hunks<T: Hash + Eq>(before: &[T], after: &[T]) -> Vec<Hunk> {
    let hashes =
        [before, after].map(|all| all.iter().map(|it| FxBuildHasher.hash_one(it)).collect_vec());
    let mut hunks = Vec::new();
    for Sides { base, ours, .. } in sections(Sides::new(&hashes[0], &hashes[1], &hashes[1])) {
        let interner = Interner::new(base.len());
        let mut input = InternedInput { before: vec![], after: vec![], interner };
        input.update_before(base.clone().map(|at| Hashed(hashes[0][at], &before[at])));
        input.update_after(ours.clone().map(|at| Hashed(hashes[1][at], &after[at])));
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_no_heuristic(&input);
        let shifted = |at: Range<u32>, by: usize| at.start + by as u32..at.end + by as u32;
        hunks.extend(diff.hunks().map(|hunk| Hunk {
            before: shifted(hunk.before, base.start),
            after: shifted(hunk.after, ours.start),
        }));
    }
    hunks
}

/// Chunks that cover all three sequences, in order.
pub fn chunks<T: Hash + Eq>(sides: Sides<&[T]>) -> Vec<Chunk> {
    let of = |side| hunks(sides.base, sides[side]).into_iter().map(move |hunk| (side, hunk));
    let mut changes: Vec<_> = of(Side::Ours).chain(of(Side::Theirs)).collect();
    changes.sort_by_key(|(_, hunk)| hunk.before.start);
    let mut changes = changes.into_iter().peekable();

    let mut chunks = Vec::new();
    let mut at = Sides::<usize>::default();
    while at.base < sides.base.len() || changes.peek().is_some() {
        let next = changes.peek().map_or(sides.base.len(), |(_, hunk)| hunk.before.start as usize);
        let mut end = next;
        let mut growth = Sides::<isize>::default();
        while next == at.base
            && let Some((side, hunk)) = changes.next_if(|(_, h)| h.before.start as usize <= end)
        {
            end = end.max(hunk.before.end as usize);
            growth[side] += hunk.after.len() as isize - hunk.before.len() as isize;
        }
        let length = end - at.base;
        let ranges = at.zip(growth).map(|(at, by)| at..(at + length).saturating_add_signed(by));
        at = ranges.as_ref().map(|range| range.end);
        let winner = sides.zip(ranges.clone()).map(|(items, range)| &items[range]).choose();
        chunks.push(Chunk { ranges, winner });
    }
    chunks
}

/// The merge of three texts by the parts that `separator` divides them into, if it is clean.
pub fn merge_parts(texts: Sides<&str>, separator: &str) -> Option<String> {
    // Without their separators, adding a part after the last does not change the last.
    let parts = texts.map(|text| text.split(separator).collect::<Vec<_>>());
    let mut merged: Vec<&str> = Vec::new();
    for Chunk { ranges, winner } in chunks(parts.as_ref().map(Vec::as_slice)) {
        merged.extend(&parts[winner?][ranges[winner?].clone()]);
    }
    Some(merged.join(separator))
}
