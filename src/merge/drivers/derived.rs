//! What the inventory and the census share. The hooks make both exact after the merge, so nothing
//! that a program wrote is a reason to stop git.

use anyhow::{Result, ensure};

use super::merge_texts;
use super::record::{Draft, ONE, fill, read};
use crate::merge::engine::{Node, Rule, Rules, Side, Sides};
use crate::merge::{Context, MergeError, Outcome, markers};
use crate::text::BYTE_ORDER_MARK;

const VERSION: &str = "schema_version";

pub struct DerivedFile {
    /// Refuses a document that is not such a file, and so may hold something that a person wrote.
    pub into_entries: fn(Node) -> Result<Node>,
    pub rules: fn(has_base: bool) -> Rules<'static>,
    pub write: fn(Node) -> String,
}

impl DerivedFile {
    pub fn merge(&self, files: Sides<&[u8]>, context: &Context) -> Result<Outcome, MergeError> {
        merge_texts(files, context, |texts| {
            let texts = texts.map(|text| first_sides(text.trim_start_matches(BYTE_ORDER_MARK)));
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
            Ok(Draft::new(&entries, &rules).write(context, |mut merged| {
                fill(&mut merged, VERSION, ONE);
                (self.write)(merged).replace('\n', newline)
            }))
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
fn first_sides(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    // Conflicts nest in the base of a criss-cross merge.
    let (mut depth, mut skipped_from) = (0_usize, None);
    for line in text.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => depth += 1,
            Some("|||||||" | "=======") if depth > 0 => skipped_from = skipped_from.or(Some(depth)),
            Some(">>>>>>>") if depth > 0 => {
                skipped_from = skipped_from.filter(|&outer| outer < depth);
                depth -= 1;
            }
            _ if skipped_from.is_none() => kept.push_str(line),
            _ => {}
        }
    }
    kept
}
