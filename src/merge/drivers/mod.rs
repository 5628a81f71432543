//! The drivers for files of one particular shape: trueup's derived files and spec-kitty's records.
//!
//! Those that hold JSON are declarations on top of [`record`].

pub mod acceptance_matrix;
pub mod allowlist;
pub mod census;
pub mod decision_index;
pub mod event_log;
pub mod generated;
pub mod inventory;
pub mod issue_matrix;
pub mod meta;
pub mod review_cycle;
pub mod traces;

mod derived;
mod record;

use bstr::ByteSlice;

use super::engine::{Side, Sides};
use super::formats::MAX_BYTES;
use super::{Context, MergeError, Outcome, lines};

/// Runs a merge of texts. A fault in the input refuses the file as a whole.
fn merge_texts(
    files: Sides<&[u8]>,
    context: &Context,
    merge: impl FnOnce(Sides<&str>) -> anyhow::Result<Result<Outcome, MergeError>>,
) -> Result<Outcome, MergeError> {
    Sides::NAMES.zip(files).try_map(text).and_then(merge).unwrap_or_else(|fault| {
        Err(lines::refuse(format!("{fault:#}"), files.base, files.ours, files.theirs, context))
    })
}

fn text((side, bytes): (Side, &[u8])) -> anyhow::Result<&str> {
    let limit = MAX_BYTES >> 20;
    anyhow::ensure!(
        bytes.len() <= MAX_BYTES,
        "{side}: larger than the limit of {limit} MiB; split it"
    );
    str::from_utf8(bytes).map_err(|error| {
        let line = 1 + bytes[..error.valid_up_to()].find_iter("\n").count();
        anyhow::anyhow!("{side}: line {line}: not UTF-8; save the file as UTF-8")
    })
}
