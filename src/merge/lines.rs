//! Git's own merge, line by line: what drivers start from and fall back to.

use std::num::NonZeroU8;

use gix_imara_diff::{Algorithm, InternedInput};
use gix_merge::blob::Resolution;
use gix_merge::blob::builtin_driver::text::{self, Conflict, Merge};

use super::engine::Sides;
use super::{ConflictStyle, Context, MergeError, Outcome, markers};

/// Git looks this far into a file for the NUL byte that makes it binary.
const BINARY_PROBE: usize = 8000;
/// The histogram diff of `git merge` takes quadratic time on a long file with many changes.
const MOST_LINES_FOR_HISTOGRAM: usize = 20_000;

/// The line merge as a driver body.
pub fn merge(
    base: &[u8],
    ours: &[u8],
    theirs: &[u8],
    context: &Context,
) -> Result<Outcome, MergeError> {
    clean(base, ours, theirs).map(Outcome::new).ok_or_else(|| {
        let reason = if any_binary([base, ours, theirs]) {
            "both sides changed a file that is not text (it holds NUL bytes, as UTF-16 does)"
        } else {
            "both sides changed the same lines"
        };
        refuse(reason, base, ours, theirs, context)
    })
}

/// The line merge, unless it has a conflict.
pub fn clean(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if ours == theirs || theirs == base {
        return Some(ours.to_vec());
    }
    if ours == base {
        return Some(theirs.to_vec());
    }
    // The other styles trim each conflict, at a cost for each that grows with the whole file.
    let keep = Conflict::Keep { style: text::ConflictStyle::Diff3, marker_size: NonZeroU8::MIN };
    let (merged, resolution) = run([base, ours, theirs], Default::default(), keep)?;
    (resolution == Resolution::Complete).then_some(merged)
}

/// Gives up on the file as a whole. It gets the line merge's markers or, where that would have
/// none, a conflict wherever the sides differ.
pub fn refuse(
    reason: impl ToString,
    base: &[u8],
    ours: &[u8],
    theirs: &[u8],
    context: &Context,
) -> MergeError {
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
    let keep = Conflict::Keep { style, marker_size: context.marker_size };
    let marked = match run([base, ours, theirs], labels, keep) {
        Some((marked, Resolution::Conflict)) => marked,
        Some(_) => markers::around_differences(Sides::new(base, ours, theirs), context),
        None => markers::whole_file(base, ours, theirs, context),
    };
    MergeError { reason: reason.to_string(), marked }
}

/// `None` for binary files, which have no lines.
fn run(
    [base, ours, theirs]: [&[u8]; 3],
    labels: text::Labels,
    conflict: Conflict,
) -> Option<(Vec<u8>, Resolution)> {
    if any_binary([base, ours, theirs]) {
        return None;
    }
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

fn any_binary(versions: [&[u8]; 3]) -> bool {
    versions.iter().any(|bytes| bytes[..bytes.len().min(BINARY_PROBE)].contains(&0))
}
