//! What the inventory and the census share. The hooks make both exact after the merge, so nothing
//! that a program wrote is a reason to stop git.

use anyhow::{Result, ensure};

use super::record::{MergedEntries, ONE, fill, read};
use crate::merge::engine::{Node, Rule, Rules, Side, Sides};
use crate::merge::markers::{self, MarkerReader, Role};
use crate::merge::{context::Context, outcome::Outcome, pipeline, stop::Stop};
use crate::text::BYTE_ORDER_MARK;

const VERSION: &str = "schema_version";

pub struct DerivedFile {
    /// Refuses a document that is not such a file, and so may hold something that a person wrote.
    pub into_entries: fn(Node) -> Result<Node>,
    pub rules: fn(has_base: bool) -> Rules<'static>,
    pub write: fn(Node) -> String,
}

impl DerivedFile {
    pub fn merge(&self, files: Sides<&[u8]>, context: &Context) -> Result<Outcome, Stop> {
        let texts = pipeline::decode(files)?.map(|text| text.trim_start_matches(BYTE_ORDER_MARK));
        let texts = texts.map(|text| first_sides(text, context));
        let base = self.read(&texts.base).ok();
        let rules = (self.rules)(base.is_some())
            .at("/**", Rule::FirstAppearance)
            .at("/**", Rule::KeepEdited)
            .at("/**", Rule::Owner(Side::Ours));
        let base = base.unwrap_or_else(|| Node::map([]));
        // An emptied side says nothing, and counts as unchanged.
        let sides = Sides::new("", &texts.ours, &texts.theirs);
        let entries = read::each(sides, |text| match text.trim() {
            "" => Ok(base.clone()),
            _ => self.read(text),
        })?;
        let newline = markers::line_ending(files.ours);
        MergedEntries::new(&entries, &rules).write(|mut merged| {
            fill(&mut merged, VERSION, ONE);
            (self.write)(merged).replace('\n', newline)
        })
    }

    fn read<'t>(&self, text: &'t str) -> Result<Node<'t>> {
        let document = read::document(text)?;
        let is_known = document.get(VERSION).is_none_or(|version| *version == Node::from(ONE));
        ensure!(is_known, "`{VERSION}` is not 1, the only one that this trueup knows");
        (self.into_entries)(document)
    }
}

/// The text with the first side of each conflict that an earlier merge left in it.
fn first_sides(text: &str, context: &Context) -> String {
    let mut reader = MarkerReader::new(context.earlier_marker_sizes());
    let is_kept =
        |line: &&str| reader.read(line.as_bytes()) == Role::Text && reader.is_on(Side::Ours);
    text.split_inclusive('\n').filter(is_kept).collect()
}
