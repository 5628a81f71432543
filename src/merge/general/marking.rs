//! Joins the three writings of a conflicted tree into one text with contested hunks.
//!
//! A conflict grows to whole lines, and takes in a neighbour whose comma or dash depends on it.
//! So taking either side of any one conflict leaves a valid file.

use std::iter::zip;
use std::ops::Range;

use super::splice::Spliced;
use crate::merge::engine::Sides;
use crate::merge::habits::Habits;
use crate::merge::hunks::Hunks;

pub fn hunks(writings: Sides<&Spliced>, habits: Habits) -> Hunks {
    let texts = writings.map(|writing| writing.text.as_bytes());
    let mut hunks = Hunks::new(habits);
    let mut done = Sides::<usize>::default();
    for region in 0..=writings.ours.regions.len() {
        if let Some(shared) = shared_lines(texts, writings.map(|it| gap_before(it, region))) {
            hunks.push(Sides::NAMES.map(|side| &texts[side][done[side]..shared[side].start]));
            done = shared.as_ref().map(|at| at.end);
            hunks.push_agreed(&texts.ours[shared.ours]);
        }
    }
    hunks.push(texts.zip(done).map(|(text, from)| &text[from..]));
    hunks
}

fn gap_before(writing: &Spliced, region: usize) -> Range<usize> {
    let start = region.checked_sub(1).map_or(0, |previous| writing.regions[previous].end);
    start..writing.regions.get(region).map_or(writing.text.len(), |region| region.start)
}

/// The whole lines between two contested regions that can stand outside the markers. With the
/// regions in `«»`, only the middle line can:
///
/// ```text
/// ours:  "a": «1»,     theirs:  "a": «2»,
///        "b": 0,                "b": 0,
///        "c": «3»               "c": «4»
/// ```
///
/// The gaps need not be equal: where only ours has an entry, the line before it has a comma only
/// there. Such a line goes into the conflict that causes the difference.
fn shared_lines(texts: Sides<&[u8]>, gaps: Sides<Range<usize>>) -> Option<Sides<Range<usize>>> {
    let between = texts.zip(gaps.clone()).map(|(text, gap)| &text[gap]);
    let ours = between.ours;
    let same = |(a, b): &(&u8, &u8)| a == b;
    let others = [between.base, between.theirs];
    let prefix = others.iter().map(|other| zip(ours, *other).take_while(same).count()).min()?;
    let suffix = others
        .iter()
        .map(|other| zip(ours.iter().rev(), other.iter().rev()).take_while(same).count())
        .min()?;
    let breaks = |text: &[u8]| memchr::memchr_iter(b'\n', text).take(2).count();

    // Keep the lines before the difference, or else those after it. If there are lines on both
    // sides of it, either region may be its cause, so the two become one conflict.
    let is_equal = others.iter().all(|other| *other == ours);
    let (starts, length) = match (breaks(&ours[..prefix]), breaks(&ours[ours.len() - suffix..])) {
        (1.., 2) if !is_equal => return None,
        (1.., _) => (gaps.map(|gap| gap.start), prefix),
        (0, _) => (gaps.map(|gap| gap.end - suffix), suffix),
    };
    let run = &texts.ours[starts.ours..][..length];
    let begin_lines =
        texts.zip(starts).into_iter().all(|(text, at)| at == 0 || text[at - 1] == b'\n');
    let from = if begin_lines { 0 } else { memchr::memchr(b'\n', run)? + 1 };
    let to = memchr::memrchr(b'\n', run)? + 1;
    (from < to).then(|| starts.map(|start| start + from..start + to))
}
