//! The output of a generator, as far as three texts can tell: git's line merge.
//!
//! Where that stops, the program takes the true file from the merged tree, if it can.

use crate::merge::pipeline::Body;
use crate::merge::{by_line, context::Context, engine::Sides, outcome::Outcome, stop::Stop};

pub const REMEDY: &str =
    "`trueup solve` writes it anew, once the files that it is made from are resolved";

/// `by_name` is the driver that the file would have if it were not generated.
pub fn merge(
    files: Sides<&[u8]>,
    context: &Context,
    by_name: Option<Body>,
) -> Result<Outcome, Stop> {
    let stop = |reason: &str| Stop::conflict(reason).with_notes(&[REMEDY]);
    let merged = by_line::clean(files).ok_or_else(|| stop(by_line::obstacle(files)))?;
    let objects = |body: Body| !body(files, context).is_ok_and(|outcome| outcome.merged == merged);
    match by_name.is_some_and(objects) {
        true => Err(stop("git's line merge of it is clean, but not right for a file of its kind")),
        false => Ok(Outcome::new(merged)),
    }
}
