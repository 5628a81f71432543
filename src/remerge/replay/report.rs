//! What a replay found. Serialized, it is the JSON output.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Report {
    pub merges: usize,
    /// Those on which git alone stops.
    pub conflicted_merges: usize,
    /// Those of them that trueup leaves with no conflict at all.
    pub resolved_merges: usize,
    /// Those that git alone finishes, and on which trueup stops.
    pub stopped_merges: usize,
    /// Those with more than two parents, or for which this clone lacks the history or the files.
    pub skipped_merges: usize,
    /// Why the first of those could not be made.
    #[serde(skip)]
    pub first_failure: Option<String>,
    /// The kinds of file that would still have needed a person.
    pub left_over: BTreeMap<String, LeftOver>,
    pub conflicts_without_driver: usize,
    pub total: Tally,
    pub kinds: BTreeMap<&'static str, Tally>,
    /// Every file that git did not merge, or that a driver merges differently. Newest first.
    pub files: Vec<File>,
}

#[derive(Default, Serialize)]
pub struct LeftOver {
    pub files: usize,
    pub merges: usize,
    /// The merges in which no other kind is left.
    pub alone: usize,
}

/// One merge.
#[derive(Default)]
pub(super) struct Replayed {
    pub conflicted: bool,
    pub files: Vec<File>,
    pub conflicts_without_driver: usize,
    /// The kind of each file that stays in conflict.
    pub left_over: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Tally {
    /// Git's conflicts.
    pub conflicts: usize,
    /// Those that trueup resolves: the sum of the next three.
    pub resolved: usize,
    pub same_bytes: usize,
    pub same_data: usize,
    pub different: usize,
    /// Git's clean merges that trueup would have changed or stopped.
    pub overruled: usize,
}

#[derive(Serialize)]
pub struct File {
    pub commit: String,
    pub path: String,
    pub kind: &'static str,
    pub git: LineMerge,
    pub result: Comparison,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// How git's line merge ends.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LineMerge {
    Clean,
    Conflict,
}

/// How the driver's result compares with the committed file.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    SameBytes,
    SameData,
    Different,
    Conflict,
}

impl Report {
    pub(super) fn add(&mut self, merge: Result<Replayed>) {
        let merge = match merge {
            Ok(merge) => merge,
            Err(error) => {
                self.skipped_merges += 1;
                self.first_failure.get_or_insert_with(|| format!("{error:#}"));
                return;
            }
        };
        self.merges += 1;
        self.conflicted_merges += usize::from(merge.conflicted);
        self.resolved_merges += usize::from(merge.conflicted && merge.left_over.is_empty());
        self.stopped_merges += usize::from(!merge.conflicted && !merge.left_over.is_empty());
        self.conflicts_without_driver += merge.conflicts_without_driver;
        let kinds = merge.left_over.iter().counts();
        for (&kind, files) in kinds.iter().filter(|_| merge.conflicted) {
            let left = self.left_over.entry(kind.clone()).or_default();
            left.files += files;
            left.merges += 1;
            left.alone += usize::from(kinds.len() == 1);
        }
        for file in merge.files {
            self.total.count(&file);
            self.kinds.entry(file.kind).or_default().count(&file);
            self.files.push(file);
        }
    }
}

impl Tally {
    fn count(&mut self, file: &File) {
        if file.git == LineMerge::Clean {
            self.overruled += 1;
            return;
        }
        self.conflicts += 1;
        match file.result {
            Comparison::SameBytes => self.same_bytes += 1,
            Comparison::SameData => self.same_data += 1,
            Comparison::Different => self.different += 1,
            Comparison::Conflict => return,
        }
        self.resolved += 1;
    }
}
