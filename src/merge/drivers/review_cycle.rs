//! A review is one reviewer's word, so two that differ are both kept whole and never blended.

use crate::merge::engine::Sides;
use crate::merge::{context::Context, outcome::Outcome, pipeline, stop::Stop};

pub fn merge(files: Sides<&[u8]>, _: &Context) -> Result<Outcome, Stop> {
    let texts = pipeline::decode(Sides { base: b"", ..files })?;
    let Sides { ours, theirs, .. } =
        texts.map(|text| text.replace("\r\n", "\n").replace('\r', "\n"));
    if ours == theirs {
        return Ok(Outcome::new(ours));
    }
    // These markers are part of the record's format, so no setting of git's changes them.
    let both = format!("<<<<<<< ours\n{ours}\n=======\n{theirs}\n>>>>>>> theirs");
    let notice = "the two reviews differ; both are kept, between markers";
    Ok(Outcome::new(both).with_notices([notice]))
}
