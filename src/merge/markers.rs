//! Conflict markers, drawn as git draws them.

use std::iter;

use bstr::ByteSlice;

use super::engine::{Sides, chunks};
use super::{ConflictStyle, Context};

/// The line ending that `text` uses, going by its first line.
pub fn line_ending(text: &[u8]) -> &'static str {
    match text.lines_with_terminator().next() {
        Some(line) if line.ends_with(b"\r\n") => "\r\n",
        _ => "\n",
    }
}

/// Appends one conflict to `out`, which must be at the start of a line. Each version is whole
/// lines, or empty; a last line that has no ending gets `newline`, as the markers do.
pub fn write_conflict(
    out: &mut Vec<u8>,
    [base, ours, theirs]: [&[u8]; 3],
    newline: &str,
    context: &Context,
) {
    let style = context.conflict_style();
    let (head, tail) = match style {
        ConflictStyle::Diff3 => (0, 0),
        _ => shared_ends(ours, theirs),
    };
    out.extend_from_slice(&ours[..head]);
    let mut part = |marker: u8, label: &str, lines: &[u8]| {
        out.extend(iter::repeat_n(marker, context.marker_size.get().into()));
        if !label.is_empty() {
            out.push(b' ');
            out.extend_from_slice(label.as_bytes());
        }
        out.extend_from_slice(newline.as_bytes());
        out.extend_from_slice(lines);
        if !out.ends_with(b"\n") {
            out.extend_from_slice(newline.as_bytes());
        }
    };
    part(b'<', &context.labels.ours, &ours[head..ours.len() - tail]);
    if style != ConflictStyle::Merge {
        part(b'|', &context.labels.base, base);
    }
    part(b'=', "", &theirs[head..theirs.len() - tail]);
    part(b'>', &context.labels.theirs, &ours[ours.len() - tail..]);
}

/// A conflict wherever the sides differ, so that taking one side throughout gives back that side.
pub fn around_differences(files: Sides<&[u8]>, context: &Context) -> Vec<u8> {
    if files.ours == files.theirs {
        return whole_file(files.base, files.ours, files.theirs, context);
    }
    let lines = files.map(|file| file.lines_with_terminator().collect::<Vec<_>>());
    let lines = lines.as_ref().map(Vec::as_slice);
    let newline = shared_line_ending(files.ours, files.theirs);
    let mut marked = Vec::with_capacity(files.ours.len());
    for chunk in chunks(lines) {
        let Sides { base, ours, theirs } =
            lines.zip(chunk.ranges).map(|(all, at)| all[at].concat());
        if ours == theirs {
            marked.extend(ours);
        } else {
            write_conflict(&mut marked, [&base, &ours, &theirs], newline, context);
        }
    }
    marked
}

/// The two sides as a single conflict.
pub fn whole_file(base: &[u8], ours: &[u8], theirs: &[u8], context: &Context) -> Vec<u8> {
    let mut marked = Vec::new();
    write_conflict(&mut marked, [base, ours, theirs], shared_line_ending(ours, theirs), context);
    marked
}

fn shared_line_ending(ours: &[u8], theirs: &[u8]) -> &'static str {
    line_ending(if ours.is_empty() { theirs } else { ours })
}

/// How many bytes of whole lines the sides share at their start and at their end. Equal sides
/// share none, or nothing would be left to show.
fn shared_ends(ours: &[u8], theirs: &[u8]) -> (usize, usize) {
    fn shared<'a>(pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> usize {
        pairs.take_while(|(ours, theirs)| ours == theirs).map(|(line, _)| line.len()).sum()
    }
    if ours == theirs {
        return (0, 0);
    }
    let head = shared(ours.lines_with_terminator().zip(theirs.lines_with_terminator()));
    let [ours, theirs] = [ours, theirs].map(|side| side[head..].lines_with_terminator().rev());
    (head, shared(ours.zip(theirs)))
}
