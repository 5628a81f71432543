//! Decides between git's merge, the engine's and a conflict, and checks whatever it returns.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Policy;
use super::inputs::Inputs;
use super::remarks::Remarks;
use super::splice::{Spliced, splice};
use crate::merge::engine::{self, Merge, Resolution, Rules, Side, Sides};
use crate::merge::formats::{Document, ReadError};
use crate::text::{printable, without_bom};

const MOST_REASONS: usize = 50;

/// Each has its notices or its reasons.
pub enum Ending {
    ByLine(Vec<String>),
    Clean(String, Vec<String>),
    Conflicts(Box<Sides<Spliced>>, Vec<String>),
    /// The markers of a line merge are the best that can be shown.
    Refused(Vec<String>),
}

pub struct Job<'j> {
    inputs: &'j Inputs<'j>,
    policy: &'j dyn Policy,
    rules: Rules<'j>,
    remarks: Remarks<'j>,
}

impl<'j> Job<'j> {
    pub fn new(inputs: &'j Inputs<'j>, policy: &'j dyn Policy) -> Self {
        let remarks = Remarks::new(inputs.remarks());
        Self { inputs, policy, rules: policy.rules(inputs.data()), remarks }
    }

    pub fn run(&self, by_line: Option<&[u8]>) -> Ending {
        let text = by_line.and_then(|bytes| str::from_utf8(without_bom(bytes)).ok());
        let document = text.and_then(|text| self.inputs.read_result(text).ok());
        let Some(gits) = document.filter(|document| self.new_faults(document).is_empty()) else {
            return self.by_structure();
        };
        if self.policy.overrules_git() && !self.rules.is_empty() {
            let ruled = engine::merge(self.inputs.data(), &self.rules);
            if ruled.conflicts.is_empty() && ruled.root.resolves_to(gits.data()) {
                return Ending::ByLine(lines(&ruled.set_aside));
            }
            let unruled = || engine::merge(self.inputs.data(), &Rules::new());
            if (ruled.is_ruled && ruled.conflicts.is_empty())
                || !have_same_result(&ruled, &unruled())
            {
                return self.by_structure();
            }
        }
        // Git keeps an item twice if the sides added it at different places.
        if !self.newly_found(&gits, |document| engine::repeated_items(document.data())).is_empty()
            && let clean @ Ending::Clean(..) = self.by_structure()
        {
            return clean;
        }
        Ending::ByLine(Vec::new())
    }

    fn by_structure(&self) -> Ending {
        let merge = engine::merge_text(self.inputs.layouts(), &self.rules);
        let write = |side| splice(&merge.root, self.inputs.texts, &self.remarks, side);
        let ours = write(Side::Ours);
        if merge.conflicts.is_empty() && ours.regions.is_empty() {
            return match self.verify(ours.text, &merge) {
                Ok(text) => Ending::Clean(text, lines(&merge.set_aside)),
                Err(reasons) => Ending::Refused(abridge(reasons)),
            };
        }
        let mut reasons = abridge([lines(&merge.conflicts), ours.conflicts.clone()].concat());
        reasons.extend(abridge(lines(&merge.set_aside)));
        let writings = Sides::new(write(Side::Base), ours, write(Side::Theirs));
        if matches!(merge.root.resolution, Resolution::Conflict) || !self.can_show(&writings) {
            return Ending::Refused(reasons);
        }
        Ending::Conflicts(Box::new(writings), reasons)
    }

    /// Whether taking either side gives a valid file, and no comment is missing from both.
    fn can_show(&self, writings: &Sides<Spliced>) -> bool {
        let read = |side: Side| self.inputs.read_result(&writings[side].text);
        let (Ok(ours), Ok(theirs)) = (read(Side::Ours), read(Side::Theirs)) else { return false };
        writings.as_ref().into_iter().map(|writing| writing.regions.len()).all_equal()
            && writings.ours.text != writings.theirs.text
            && self.remarks.lost(&[ours.remarks, theirs.remarks].concat()).is_none()
    }

    fn verify(&self, text: String, merge: &Merge) -> Result<String, Vec<String>> {
        let unreadable = |error: ReadError| {
            vec![format!("the two sides' changes do not fit together: {}", error.cause)]
        };
        let document = self.inputs.read_result(&text).map_err(unreadable)?;
        self.compare(&document, merge)?;
        let faults = self.new_faults(&document);
        if faults.is_empty() {
            return Ok(text);
        }
        let is_mended = |text: &String| {
            self.inputs.read_result(text).is_ok_and(|mended| self.new_faults(&mended).is_empty())
        };
        self.policy.repair(&text, document.data()).filter(is_mended).ok_or(faults)
    }

    /// Checks that the spliced text says what the engine decided.
    fn compare(&self, document: &Document, merge: &Merge) -> Result<(), Vec<String>> {
        // Text that merges well can still mean something else: a TOML table may be spelled in
        // three ways, and its parts may lie far apart.
        let mut documents = self.inputs.documents.as_ref().into_iter().flatten().chain([document]);
        let is_layout_data = documents.all(Document::is_laid_out_as_its_data);
        let of_data = (!is_layout_data).then(|| engine::merge(self.inputs.data(), &self.rules));
        let expected = of_data.as_ref().unwrap_or(merge);
        if !expected.conflicts.is_empty() {
            return Err(lines(&expected.conflicts));
        }
        if !expected.root.resolves_to(document.data()) {
            return Err(vec!["the two sides' changes cannot be written in one layout".into()]);
        }
        // A rule may keep an entry that one side deleted, and so its comments.
        let doubled =
            || self.remarks.doubled(&document.remarks).filter(|_| merge.set_aside.is_empty());
        match self.remarks.lost(&document.remarks).or_else(doubled) {
            Some(remark) => Err(vec![format!("the sides disagree about `{}`", printable(remark))]),
            None => Ok(()),
        }
    }

    fn new_faults(&self, document: &Document) -> Vec<String> {
        let mut faults = self.newly_found(document, |document| {
            let repeats = engine::repeated_identities(document.data(), &self.rules);
            [document.faults.clone(), repeats, self.policy.faults(document.data())].concat()
        });
        faults.dedup();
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

fn have_same_result(a: &Merge, b: &Merge) -> bool {
    [Side::Ours, Side::Theirs].into_iter().all(|side| a.root.resolve(side) == b.root.resolve(side))
}

fn lines(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// The first reasons, and how many more there are.
pub fn abridge(mut reasons: Vec<String>) -> Vec<String> {
    if reasons.len() > MOST_REASONS + 1 {
        let more = reasons.drain(MOST_REASONS..).count();
        reasons.push(format!("and {more} more"));
    }
    reasons
}
