//! Git's own merge, line by line: what drivers start from and fall back to.

use std::num::NonZeroU8;

use gix_imara_diff::{Algorithm, InternedInput};
use gix_merge::blob::Resolution;
use gix_merge::blob::builtin_driver::text::{self, Conflict, Merge};

use super::context::{ConflictStyle, Context};
use super::engine::{Side, Sides};
use super::hunks::Hunks;

/// Git looks this far into a file for the NUL byte that makes it binary.
const BINARY_PROBE: usize = 8000;
/// The histogram diff of `git merge` takes quadratic time on a long file with many changes.
const MOST_LINES_FOR_HISTOGRAM: usize = 20_000;

/// The line merge, unless it has a conflict.
pub fn clean(files: Sides<&[u8]>) -> Option<Vec<u8>> {
    if let Some(side) = files.choose() {
        return Some(files[side].to_vec());
    }
    // The other styles trim each conflict, at a cost for each that grows with the whole file.
    let keep = Conflict::Keep { style: text::ConflictStyle::Diff3, marker_size: NonZeroU8::MIN };
    let (merged, resolution) = run(files, Default::default(), keep)?;
    (resolution == Resolution::Complete).then_some(merged)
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
    let Sides { base, ours, theirs } = files;
    let lines = memchr::memchr_iter(b'\n', base).count();
    let mut input = InternedInput::default();
    input.interner.reserve(lines);
    let mut merged = Vec::with_capacity(ours.len().max(theirs.len()));
    let is_long = lines > MOST_LINES_FOR_HISTOGRAM;
    let algorithm = if is_long { Algorithm::Myers } else { Algorithm::Histogram };
    let merge = Merge::new(&mut input, ours, base, theirs, algorithm);
    let resolution = merge.run(&mut merged, labels, conflict);
    Some((merged, resolution))
}

fn any_binary(files: Sides<&[u8]>) -> bool {
    files.into_iter().any(|bytes| bytes[..bytes.len().min(BINARY_PROBE)].contains(&0))
}
