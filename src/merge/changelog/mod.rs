//! The changelog driver: Markdown, merged by release, subsection and entry.
//!
//! Each version is read as an [`outline`]. Entries have no key but their words, so [`versions`]
//! works out which are the same, and [`moves`] brings those below one parent, unless [`lateness`]
//! objects. Then [`merger`] decides each block, [`order`] sorts what is new, and [`writer`]
//! joins the blocks again.

mod blocks;
mod faults;
mod lateness;
mod merger;
mod moves;
mod order;
mod outline;
mod pairing;
mod reasons;
mod release;
mod versions;
mod writer;

use std::ops::RangeInclusive;

use itertools::Itertools;

use self::lateness::Lateness;
use self::outline::Outline;
use self::versions::Versions;
use super::context::Context;
use super::engine::Sides;
use super::habits::Habits;
use super::outcome::{Conflict, Outcome};
use super::pipeline::{self, Editable, Parsed, Unparsed};
use super::stop::Stop;

/// A larger file gets the line merge. The longest changelogs in use are a tenth of this.
const MAX_BYTES: usize = 32 << 20;

pub fn merge(files: Sides<&[u8]>, context: &Context) -> Result<Outcome, Stop> {
    match files.choose() {
        Some(side) => Ok(Outcome::new(files[side])),
        None => pipeline::edit(&Changelog { marker_sizes: context.earlier_marker_sizes() }, files),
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

struct Changelog {
    marker_sizes: RangeInclusive<usize>,
}

impl Editable for Changelog {
    fn parse<'t>(&'t self, texts: Sides<&'t str>, habits: Habits) -> Result<impl Parsed, Unparsed> {
        if texts.into_iter().any(|text| text.len() > MAX_BYTES) {
            let limit = MAX_BYTES >> 20;
            return Err(Unparsed::Invalid(format!("it is larger than the limit of {limit} MiB")));
        }
        if texts.into_iter().any(|text| text.contains('\0')) {
            return Err(Unparsed::Invalid("it is not UTF-8 text; save it as UTF-8".into()));
        }
        Ok(Outlines {
            outlines: texts.map(Outline::parse),
            habits,
            marker_sizes: self.marker_sizes.clone(),
        })
    }
}

struct Outlines<'t> {
    outlines: Sides<Outline<'t>>,
    habits: Habits,
    marker_sizes: RangeInclusive<usize>,
}

impl Parsed for Outlines<'_> {
    /// Git's clean line merge stands unless it repeats or misplaces something.
    fn accept(&self, by_line: &str) -> Option<Vec<String>> {
        let (merged, outlines) = (Outline::parse(by_line), self.outlines.as_ref());
        if !faults::new_repeats(&merged, outlines).is_empty()
            || faults::unreadable_release(outlines).is_some()
        {
            return None;
        }
        let has_old_headings = |outline: &Outline| outline.headings().eq(outlines.base.headings());
        let misplaces = || {
            let versions = Versions::new(outlines);
            Lateness::new(&versions).is_in(&merged)
                || faults::is_in_wrong_subsection(&merged, &versions)
                || faults::is_out_of_order(&merged, outlines)
        };
        (outlines.into_iter().all(has_old_headings) || !misplaces()).then(Vec::new)
    }

    fn merge(&self) -> Result<Outcome, Stop> {
        let stop = |conflicts: Vec<Conflict>| Stop::conflicts(conflicts.into_iter().unique());
        let outlines = self.outlines.as_ref();
        if let Some(release) = faults::unreadable_release(outlines) {
            return Err(stop(vec![release]));
        }
        let versions = Versions::new(outlines);
        let (mut root, conflicts) = merger::merge(&versions, self.marker_sizes.clone());
        order::arrange(&mut root, &versions, outline::direction(outlines));
        let hunks = writer::write(&root, &versions, self.habits);
        let Some(text) = hunks.agreed() else { return Err(stop(conflicts).with_hunks(hunks)) };

        let written = String::from_utf8_lossy(text);
        let written = Outline::parse(&written);
        let mut faults = faults::new_repeats(&written, outlines);
        if !faults::reads_back(&written, &root) {
            faults.push(Conflict::in_file(
                "the sides use different heading levels or indentation, so merging would change \
                 what belongs where",
            ));
        }
        if faults.is_empty() { Ok(Outcome::new(text)) } else { Err(stop(faults)) }
    }
}
