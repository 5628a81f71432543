//! What a replay found. Serialized, it is the JSON output.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Report {
    pub merges: usize,
    /// Those with more than two parents, or with no common ancestor in this clone.
    pub skipped_merges: usize,
    /// Those with several bases, or with a version that a partial clone lacks.
    pub skipped_files: usize,
    pub conflicts_without_driver: usize,
    pub total: Tally,
    pub kinds: BTreeMap<&'static str, Tally>,
    /// Every file that git did not merge, or that a driver merges differently. Newest first.
    pub files: Vec<File>,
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
    pub git: Git,
    pub result: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// How git's line merge ends.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Git {
    Clean,
    Conflict,
}

/// How the driver's result compares with the committed file.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    SameBytes,
    SameData,
    Different,
    Conflict,
}

impl Report {
    pub(super) fn add(&mut self, file: File) {
        self.total.count(&file);
        self.kinds.entry(file.kind).or_default().count(&file);
        self.files.push(file);
    }
}

impl Tally {
    fn count(&mut self, file: &File) {
        if file.git == Git::Clean {
            self.overruled += 1;
            return;
        }
        self.conflicts += 1;
        match file.result {
            Verdict::SameBytes => self.same_bytes += 1,
            Verdict::SameData => self.same_data += 1,
            Verdict::Different => self.different += 1,
            Verdict::Conflict => return,
        }
        self.resolved += 1;
    }
}
