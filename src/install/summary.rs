//! What `init` and `doctor` print: short lists under headings.

use std::fmt::Display;

use itertools::Itertools;

use super::coverage::KeptAway;
use crate::terminal::{BOLD, paint};
use crate::text::{counted, printable};

const MOST_DRIVERS_IN_ONE_COLUMN: usize = 8;

pub struct Listing {
    heading: &'static str,
    lines: Vec<String>,
}

impl Listing {
    pub fn new(heading: &'static str, lines: impl IntoIterator<Item: Display>) -> Self {
        Self { heading, lines: lines.into_iter().map(|it| printable(it.to_string())).collect() }
    }
}

/// Those that have any lines.
pub fn render(listings: &[Listing]) -> String {
    let listings = listings.iter().filter(|listing| !listing.lines.is_empty()).map(|listing| {
        let lines = listing.lines.iter().map(|line| format!("  {line}").trim_end().to_owned());
        format!("{}\n{}\n", paint(BOLD, format!("{}:", listing.heading)), lines.format("\n"))
    });
    listings.collect()
}

/// Each with its number of files; two in a line if they are many.
pub fn drivers<'d>(
    heading: &'static str,
    drivers: impl Iterator<Item = (&'d String, Option<usize>)>,
) -> Listing {
    let cells = drivers.map(|(name, files)| {
        format!("{name:<26} {:<13}", files.map(|it| counted(it, "file")).unwrap_or_default())
    });
    let cells = cells.collect_vec();
    let columns = if cells.len() > MOST_DRIVERS_IN_ONE_COLUMN { 2 } else { 1 };
    Listing::new(heading, cells.chunks(columns).map(<[_]>::concat))
}

pub fn kept_away(groups: &[KeptAway]) -> Listing {
    let rows = groups.iter().map(|group| {
        let attribute = match &*group.attribute {
            "!merge" => "no merge attribute",
            attribute => attribute,
        };
        let source = if group.is_local { ", by .git/info/attributes" } else { "" };
        let files = match &group.paths[..] {
            [first, _, _, ..] => format!("{}, such as {first}", counted(group.paths.len(), "file")),
            paths => paths.join(", "),
        };
        format!("{attribute}{source}: {files}")
    });
    Listing::new("Kept away from trueup's drivers", rows)
}
