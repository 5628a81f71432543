//! Git's own merge, line by line: what drivers start from and fall back to.

use std::hash::BuildHasher;
use std::num::NonZeroU8;

use bstr::ByteSlice;
use gix_imara_diff::{Algorithm, InternedInput};
use gix_merge::blob::Resolution;
use gix_merge::blob::builtin_driver::text::{self, Conflict, Merge};
use rustc_hash::FxBuildHasher;

use super::context::{ConflictStyle, Context};
use super::engine::{LONGEST_UNCUT, Side, Sides, sections};
use super::hunks::Hunks;

/// Git looks this far into a file for the NUL byte that makes it binary.
const BINARY_PROBE: usize = 8000;

/// The line merge, unless it has a conflict.
pub fn clean(files: Sides<&[u8]>) -> Option<Vec<u8>> {
    if let Some(side) = files.choose() {
        return Some(files[side].to_vec());
    }
    // The other styles trim each conflict, at a cost for each that grows with the whole file.
    let keep = Conflict::Keep { style: text::ConflictStyle::Diff3, marker_size: NonZeroU8::MIN };
    if any_binary(files) {
        return None;
    }
    let mut merged = Vec::with_capacity(files.ours.len().max(files.theirs.len()));
    let is_clean =
        |part| merge_part(part, &mut merged, Default::default(), keep) == Resolution::Complete;
    parts(files).into_iter().all(is_clean).then_some(merged)
}

/// The line merge with this side of each conflict; of a binary file, that whole side.
pub fn favouring(files: Sides<&[u8]>, side: Side) -> Vec<u8> {
    let choice =
        if side == Side::Ours { Conflict::ResolveWithOurs } else { Conflict::ResolveWithTheirs };
    run(files, Default::default(), choice)
        .map_or_else(|| files[side].to_vec(), |(merged, _)| merged)
}

/// Why the line merge is not clean.
pub fn obstacle(files: Sides<&[u8]>) -> &'static str {
    if any_binary(files) {
        "both sides changed a file that is not text (it holds NUL bytes, as UTF-16 does)"
    } else {
        "both sides changed the same lines"
    }
}

/// The line merge's markers or, where that would have none, a conflict wherever the sides differ.
pub fn marked(files: Sides<&[u8]>, context: &Context) -> Vec<u8> {
    let labels = text::Labels {
        ancestor: Some(context.labels.base.as_str().into()),
        current: Some(context.labels.ours.as_str().into()),
        other: Some(context.labels.theirs.as_str().into()),
    };
    let style = match context.conflict_style() {
        ConflictStyle::Merge => text::ConflictStyle::Merge,
        ConflictStyle::Diff3 => text::ConflictStyle::Diff3,
        ConflictStyle::ZealousDiff3 => text::ConflictStyle::ZealousDiff3,
    };
    match run(files, labels, Conflict::Keep { style, marker_size: context.marker_size }) {
        Some((marked, Resolution::Conflict)) => marked,
        Some(_) => Hunks::differences(files).marked(context),
        None => Hunks::whole(files).marked(context),
    }
}

/// `None` for binary files, which have no lines.
fn run(
    files: Sides<&[u8]>,
    labels: text::Labels,
    conflict: Conflict,
) -> Option<(Vec<u8>, Resolution)> {
    if any_binary(files) {
        return None;
    }
    let (mut merged, mut resolution) = (Vec::new(), Resolution::Complete);
    for part in parts(files) {
        if merge_part(part, &mut merged, labels, conflict) == Resolution::Conflict {
            resolution = Resolution::Conflict;
        }
    }
    Some((merged, resolution))
}

/// The files, cut between lines into parts that merge one by one.
fn parts(files: Sides<&[u8]>) -> Vec<Sides<&[u8]>> {
    if files.base.lines_with_terminator().nth(LONGEST_UNCUT).is_none() {
        return vec![files];
    }
    let hashes = files.map(|file| {
        file.lines_with_terminator().map(|line| FxBuildHasher.hash_one(line)).collect::<Vec<_>>()
    });
    let mut rest = files;
    let parts = sections(hashes.as_ref().map(Vec::as_slice)).into_iter().map(|section| {
        Sides::NAMES.map(|side| {
            let lines = rest[side].lines_with_terminator().take(section[side].len());
            let part;
            (part, rest[side]) = rest[side].split_at(lines.map(<[u8]>::len).sum());
            part
        })
    });
    parts.collect()
}

fn merge_part(
    part: Sides<&[u8]>,
    merged: &mut Vec<u8>,
    labels: text::Labels,
    conflict: Conflict,
) -> Resolution {
    if let Some(side) = part.choose() {
        merged.extend_from_slice(part[side]);
        return Resolution::Complete;
    }
    let lines = memchr::memchr_iter(b'\n', part.base).count();
    let mut input = InternedInput::default();
    input.interner.reserve(lines);
    // The histogram diff of `git merge` takes quadratic time on many lines with many changes.
    let algorithm = if lines > LONGEST_UNCUT { Algorithm::Myers } else { Algorithm::Histogram };
    let mut text = Vec::with_capacity(part.ours.len());
    let merge = Merge::new(&mut input, part.ours, part.base, part.theirs, algorithm);
    let resolution = merge.run(&mut text, labels, conflict);
    merged.append(&mut text);
    resolution
}

fn any_binary(files: Sides<&[u8]>) -> bool {
    files.into_iter().any(|bytes| bytes[..bytes.len().min(BINARY_PROBE)].contains(&0))
}
