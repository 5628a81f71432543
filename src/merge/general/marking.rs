//! Joins the three writings of a conflicted tree into one text with markers.
//!
//! A conflict grows to whole lines, and takes in a neighbour whose comma or dash depends on it.
//! So taking either side of any one conflict leaves a valid file.

use std::iter::zip;
use std::ops::Range;

use super::Envelope;
use super::splice::Spliced;
use crate::merge::engine::Sides;
use crate::merge::{Context, markers};
use crate::text::BYTE_ORDER_MARK;

pub fn mark(writings: Sides<&Spliced>, envelope: &Envelope, context: &Context) -> Vec<u8> {
    let texts = writings.map(|writing| writing.text.as_bytes());
    let count = writings.ours.regions.len();
    let mut marked = Vec::with_capacity(texts.ours.len());
    let mut done = Sides::<usize>::default();
    let mut conflict = |marked: &mut Vec<u8>, ends: Sides<usize>, resume: Sides<usize>| {
        let Sides { base, ours, theirs } =
            texts.zip(done.zip(ends)).map(|(text, (from, to))| &text[from..to]);
        if ours == theirs {
            marked.extend_from_slice(ours);
        } else {
            // Nothing may precede a marker, so a byte-order mark goes into each side.
            let needs_mark = envelope.has_mark && marked.is_empty();
            let sides = [base, ours, theirs].map(|text| {
                let mark = if needs_mark && !text.is_empty() { BYTE_ORDER_MARK } else { "" };
                [mark.as_bytes(), text].concat()
            });
            markers::write_conflict(
                marked,
                sides.each_ref().map(Vec::as_slice),
                envelope.newline,
                context,
            );
        }
        done = resume;
    };
    for index in 0..=count {
        let gaps = writings.map(|writing| gap_before(writing, index));
        if let Some(shared) = shared_lines(texts, gaps) {
            conflict(
                &mut marked,
                shared.as_ref().map(|at| at.start),
                shared.as_ref().map(|at| at.end),
            );
            marked.extend_from_slice(&texts.ours[shared.ours]);
        }
    }
    let ends = texts.map(<[u8]>::len);
    conflict(&mut marked, ends, ends);
    marked
}

fn gap_before(writing: &Spliced, region: usize) -> Range<usize> {
    let start = region.checked_sub(1).map_or(0, |previous| writing.regions[previous].end);
    start..writing.regions.get(region).map_or(writing.text.len(), |region| region.start)
}

/// The whole lines between two regions that belong to neither.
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

    // A difference lies next to the region that causes it.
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
