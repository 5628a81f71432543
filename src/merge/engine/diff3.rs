//! Three-way alignment of sequences. As in git, changes that overlap or touch form one chunk.

use std::hash::Hash;
use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, Hunk, InternedInput, Interner};

use super::sides::{Side, Sides};

pub struct Chunk {
    pub ranges: Sides<Range<usize>>,
    /// The side that holds the merged chunk, or `None` if it is contested.
    pub winner: Option<Side>,
}

pub fn hunks<T: Hash + Eq>(before: &[T], after: &[T]) -> Vec<Hunk> {
    let interner = Interner::new(before.len());
    let mut input = InternedInput { before: vec![], after: vec![], interner };
    input.update_before(before.iter());
    input.update_after(after.iter());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    diff.hunks().collect()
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
