//! The changelog driver: Markdown, merged by release, subsection and entry.
//!
//! Each version is read as an [`outline`]. Entries have no key but their words, so [`versions`]
//! works out which are the same, and [`moves`] brings those below one parent. Then [`merger`]
//! decides each block, [`order`] sorts what is new, and [`writer`] joins the blocks again.

mod blocks;
mod faults;
mod merger;
mod moves;
mod order;
mod outline;
mod pairing;
mod reasons;
mod release;
mod versions;
mod writer;

use itertools::Itertools;

use self::outline::Outline;
use self::versions::Versions;
use super::engine::Sides;
use super::general::{Envelope, abridge};
use super::{Context, MergeError, Outcome, lines};
use crate::text::without_bom;

/// A larger file gets the line merge. The longest changelogs in use are a tenth of this.
const MAX_BYTES: usize = 32 << 20;

pub fn merge(
    base: &[u8],
    ours: &[u8],
    theirs: &[u8],
    context: &Context,
) -> Result<Outcome, MergeError> {
    let inputs = Sides::new(base, ours, theirs);
    if let Some(side) = inputs.choose() {
        return Ok(Outcome::new(inputs[side]));
    }
    let files = match inputs.try_map(as_text) {
        Ok(files) => files,
        Err(cause) => {
            return lines::merge(base, ours, theirs, context).map_err(|error| MergeError {
                reason: format!("{error}\nmerged by line because {cause}"),
                ..error
            });
        }
    };
    let (envelope, texts) = Envelope::open(files);
    let outlines = texts.as_ref().map(|text| Outline::parse(text));
    let outlines = outlines.as_ref();
    if let Some(outcome) =
        lines::clean(base, ours, theirs).and_then(|by_line| accept(by_line, outlines))
    {
        return Ok(outcome);
    }
    match merge_outlines(outlines, envelope.newline, context) {
        Ok(text) => Ok(Outcome::new(envelope.close(text))),
        Err(Failure { reasons, marked }) => {
            let reason = abridge(reasons.into_iter().unique().collect()).join("\n");
            Err(match marked {
                Some(text) => MergeError { reason, marked: envelope.close_marked(text) },
                None => lines::refuse(reason, base, ours, theirs, context),
            })
        }
    }
}

/// Whether two changelogs say the same under the same headings, in any order and layout.
pub fn same_content(one: &str, another: &str) -> bool {
    let outlines = [one, another].map(Outline::parse);
    let [one, another] = outlines.each_ref().map(|outline| {
        let words = |at: usize| outline[at].text.split_whitespace().join(" ");
        (0..outline.blocks.len()).map(|at| (outline.location(at), words(at))).counts()
    });
    one == another
}

fn as_text(bytes: &[u8]) -> Result<&str, String> {
    if bytes.len() > MAX_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
    }
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| "it is not UTF-8 text; save it as UTF-8".into())
}

/// Git's clean line merge stands unless it repeats or misplaces something.
fn accept(by_line: Vec<u8>, outlines: Sides<&Outline>) -> Option<Outcome> {
    let merged = Outline::parse(str::from_utf8(without_bom(&by_line)).ok()?);
    if !faults::new_repeats(&merged, outlines).is_empty() {
        return None;
    }
    let mut notices = Vec::new();
    if outlines.into_iter().any(|outline| outline.releases().ne(outlines.base.releases())) {
        let versions = Versions::new(outlines);
        if faults::is_misfiled(&merged, &versions) || faults::is_out_of_order(&merged, outlines) {
            return None;
        }
        notices.extend(versions.ids().filter_map(|id| {
            let message = moves::late_entry(&versions, id)? + "; move it if it came later";
            Some(reasons::about(&versions, id, &message))
        }));
    }
    Some(Outcome::new(&*by_line).with_notices(notices))
}

struct Failure {
    reasons: Vec<String>,
    /// `None` if no one block is to blame.
    marked: Option<Vec<u8>>,
}

fn merge_outlines(
    outlines: Sides<&Outline>,
    newline: &str,
    context: &Context,
) -> Result<Vec<u8>, Failure> {
    let versions = Versions::new(outlines);
    let (mut root, conflicts) = merger::merge(&versions);
    order::arrange(&mut root, &versions, order::direction(outlines));
    let text = writer::write(&root, &versions, newline, context);
    if !conflicts.is_empty() {
        return Err(Failure { reasons: conflicts, marked: Some(text) });
    }

    let written = String::from_utf8_lossy(&text);
    let written = Outline::parse(&written);
    let mut reasons = faults::new_repeats(&written, outlines);
    if !faults::reads_back(&written, &root) {
        reasons.push("the sides use different heading levels or indentation, so merging would change what belongs where".into());
    }
    if reasons.is_empty() { Ok(text) } else { Err(Failure { reasons, marked: None }) }
}
