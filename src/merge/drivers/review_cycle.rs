//! A review is one reviewer's word, so two that differ are both kept whole and never blended.

use super::merge_texts;
use crate::merge::engine::Sides;
use crate::merge::{Context, MergeError, Outcome};

pub fn merge(
    _: &[u8],
    ours: &[u8],
    theirs: &[u8],
    context: &Context,
) -> Result<Outcome, MergeError> {
    merge_texts(Sides::new(b"", ours, theirs), context, |texts| {
        let Sides { ours, theirs, .. } =
            texts.map(|text| text.replace("\r\n", "\n").replace('\r', "\n"));
        if ours == theirs {
            return Ok(Ok(Outcome::new(ours)));
        }
        // These markers are part of the record's format, so no setting of git's changes them.
        let both = format!("<<<<<<< ours\n{ours}\n=======\n{theirs}\n>>>>>>> theirs");
        let notice = "the two reviews differ; both are kept, between markers";
        Ok(Ok(Outcome::new(both).with_notices([notice])))
    })
}
