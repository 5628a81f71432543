//! What `init` and `doctor` print: short lists under headings.

use std::fmt::Display;

use itertools::Itertools;

use super::coverage::KeptAway;
use crate::terminal::{BOLD, paint};
use crate::text::{counted, printable};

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

pub fn driver_row(name: &str, files: usize) -> String {
    format!("{name:<26} {}", counted(files, "file"))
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
