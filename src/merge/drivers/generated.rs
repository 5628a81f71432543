//! The output of a generator, as far as three texts can tell: git's line merge.
//!
//! Where that stops, the program takes the true file from the merged tree, if it can.

use crate::merge::{by_line, context::Context, engine::Sides, outcome::Outcome, stop::Stop};

pub const REMEDY: &str =
    "`trueup solve` writes it anew, once the files that it is made from are resolved";

pub fn merge(files: Sides<&[u8]>, _: &Context) -> Result<Outcome, Stop> {
    let stop = || Stop::conflict(by_line::obstacle(files)).with_notes(&[REMEDY]);
    by_line::clean(files).map(Outcome::new).ok_or_else(stop)
}
