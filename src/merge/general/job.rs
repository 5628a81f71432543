//! Decides between git's merge, the engine's and a conflict, and checks whatever it returns.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::comment_counts::CommentCounts;
use super::inputs::Inputs;
use super::marking;
use super::splice::{Spliced, splice};
use crate::merge::engine::{self, Merge, Node, Resolution, Rules, Side, Sides, Style};
use crate::merge::formats::{Document, Format, ReadError};
use crate::merge::habits::Habits;
use crate::merge::outcome::{Conflict, Outcome};
use crate::merge::pipeline::{Editable, Parsed, Unparsed};
use crate::merge::policy::{MergedBy, Policy};
use crate::merge::stop::Stop;
use crate::text::printable;

pub struct Structured<'p> {
    pub format: Format,
    pub policy: &'p dyn Policy,
}

impl Editable for Structured<'_> {
    fn parse<'t>(&'t self, texts: Sides<&'t str>, habits: Habits) -> Result<impl Parsed, Unparsed> {
        let inputs = Inputs::read(self.format, texts, habits.lacks_final_newline)?;
        Ok(Job { rules: self.policy.rules(inputs.data()), inputs, policy: self.policy, habits })
    }
}

struct Job<'j> {
    inputs: Inputs<'j>,
    policy: &'j dyn Policy,
    rules: Rules<'j>,
    habits: Habits,
}

impl Parsed for Job<'_> {
    fn accept(&self, by_line: &str) -> Option<Vec<String>> {
        let gits = self.inputs.read_result(by_line).ok()?;
        if !self.new_faults(&gits, MergedBy::Line).is_empty() {
            return None;
        }
        if !self.policy.overrules_git() {
            return (!engine::revives(self.inputs.data(), gits.data())).then(Vec::new);
        }
        let merge = engine::merge(self.inputs.data(), &self.rules);
        if merge.conflicts.is_empty() && merge.root.resolves_to(gits.data()) {
            return Some(merge.notices());
        }
        (!engine::refutes(&merge, gits.data())).then(Vec::new)
    }

    fn merge(&self) -> Result<Outcome, Stop> {
        let merge = engine::merge_text(self.inputs.layouts(), &self.rules);
        let comments = CommentCounts::new(self.inputs.documents.as_ref().map(Option::as_ref));
        let write = |side| splice(&merge.root, &comments, side);
        let ours = write(Side::Ours);
        if merge.conflicts.is_empty() && ours.regions.is_empty() {
            let text = self.verify(ours.text, &merge, &comments)?;
            return Ok(Outcome::new(text).with_notices(merge.notices()));
        }
        let conflicts = merge.conflicts.iter().map(Conflict::from).chain(ours.conflicts.clone());
        let stop = Stop::conflicts(conflicts).with_notes(&merge.notices());
        // Between whole lines or documents, a line merge shows less and breaks nothing.
        let is_flat = |root: &Node| matches!(root.source.style, Style::Lines | Style::Documents);
        if matches!(merge.root.resolution, Resolution::Conflict)
            && merge.root.versions.ours.is_none_or(is_flat)
        {
            return Err(stop);
        }
        let writings = Sides::new(write(Side::Base), ours, write(Side::Theirs));
        if !self.can_show(&writings, &comments) {
            return Err(stop);
        }
        Err(stop.with_hunks(marking::hunks(writings.as_ref(), self.habits)))
    }
}

impl Job<'_> {
    /// Whether taking either side gives a valid file, and no comment is missing from both.
    fn can_show(&self, writings: &Sides<Spliced>, comments: &CommentCounts) -> bool {
        let read = |side: Side| self.inputs.read_result(&writings[side].text);
        let (Ok(ours), Ok(theirs)) = (read(Side::Ours), read(Side::Theirs)) else { return false };
        writings.as_ref().into_iter().map(|writing| writing.regions.len()).all_equal()
            && writings.ours.text != writings.theirs.text
            && comments.lost(&[ours.comments, theirs.comments].concat()).is_none()
    }

    fn verify(
        &self,
        text: String,
        merge: &Merge,
        comments: &CommentCounts,
    ) -> Result<String, Stop> {
        let unreadable = |error: ReadError| {
            Stop::conflict(format!("the two sides' changes do not fit together: {}", error.cause))
        };
        let document = self.inputs.read_result(&text).map_err(unreadable)?;
        self.compare(&document, merge, comments)?;
        let faults = self.new_faults(&document, MergedBy::Structure);
        if faults.is_empty() {
            return Ok(text);
        }
        let is_mended = |text: &String| {
            self.inputs
                .read_result(text)
                .is_ok_and(|mended| self.new_faults(&mended, MergedBy::Structure).is_empty())
        };
        let mended =
            self.policy.repair(self.inputs.data(), &text, document.data()).filter(is_mended);
        mended.ok_or_else(|| Stop::conflicts(faults.into_iter().map(Conflict::in_file)))
    }

    /// Checks that the spliced text says what the engine decided.
    fn compare(
        &self,
        document: &Document,
        merge: &Merge,
        comments: &CommentCounts,
    ) -> Result<(), Stop> {
        // Text that merges well can still mean something else: a TOML table may be spelled in
        // three ways, and its parts may lie far apart.
        let mut documents = self.inputs.documents.as_ref().into_iter().flatten().chain([document]);
        let is_layout_data = documents.all(Document::is_laid_out_as_its_data);
        let of_data = (!is_layout_data).then(|| engine::merge(self.inputs.data(), &self.rules));
        let expected = of_data.as_ref().unwrap_or(merge);
        if !expected.conflicts.is_empty() {
            return Err(Stop::conflicts(expected.conflicts.iter().map(Conflict::from)));
        }
        if !expected.root.resolves_to(document.data()) {
            return Err(Stop::conflict("the two sides' changes cannot be written in one layout"));
        }
        // A rule may keep an entry that one side deleted, and so its comments.
        let doubled =
            || comments.doubled(&document.comments).filter(|_| merge.set_aside.is_empty());
        match comments.lost(&document.comments).or_else(doubled) {
            Some(comment) => {
                Err(Stop::conflict(format!("the sides disagree about `{}`", printable(comment))))
            }
            None => Ok(()),
        }
    }

    fn new_faults(&self, document: &Document, merged_by: MergedBy) -> Vec<String> {
        let mut faults = self.newly_found(document, |document| {
            let repeats = engine::repeated_identities(document.data(), &self.rules);
            let unmet = engine::unmet_rules(document.data(), &self.rules);
            [document.faults.clone(), repeats, unmet].concat()
        });
        faults.dedup();
        if let Ok(versions) = self.inputs.data().try_map(|root| root.ok_or(()))
            && self.policy.overrules_git()
        {
            faults.extend(engine::disputed_moves(versions, document.data()));
        }
        faults.extend(self.policy.objections(self.inputs.data(), document.data(), merged_by));
        faults
    }

    /// What `find` finds in `document`, and on neither side.
    fn newly_found(
        &self,
        document: &Document,
        find: impl Fn(&Document) -> Vec<String>,
    ) -> Vec<String> {
        let mut found = find(document);
        if !found.is_empty() {
            let old: FxHashSet<_> = self.inputs.branches().flat_map(find).collect();
            found.retain(|finding| !old.contains(finding));
        }
        found
    }
}
