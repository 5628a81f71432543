//! What `check` found, as data.

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;
use similar::TextDiff;

use crate::derive::{self, Change, Feature, Plan};
use crate::repo::{FileState, ObjectId, Repo};
use crate::text::printable;

/// The stale files and faults of one or more plans. Its JSON form is documented.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub stale: Vec<Stale>,
    pub faults: Vec<Fault>,
    /// The commits that have no `.trueup.yml`.
    pub unconfigured: Vec<String>,
    /// The merges whose history a shallow clone lacks.
    pub unjudged_merges: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Stale {
    pub commit: Option<String>,
    pub feature: Feature,
    pub path: String,
    pub diff: String,
}

#[derive(Debug, Serialize)]
pub struct Fault {
    pub commit: Option<String>,
    /// A section of the configuration; `merge` for a file that was merged badly.
    pub feature: String,
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
    pub source: Option<String>,
    pub remedy: String,
}

impl Report {
    pub fn is_empty(&self) -> bool {
        self.stale.is_empty() && self.faults.is_empty()
    }

    /// Only what the gates refuse.
    pub(super) fn of_faults(plan: &Plan) -> Self {
        let mut report = Self::default();
        report.add_faults(plan, None);
        report
    }

    pub fn add(&mut self, repo: &Repo, plan: &Plan, commit: Option<ObjectId>) -> Result<()> {
        for change in &plan.changes {
            self.stale.push(Stale {
                commit: commit.map(|id| id.to_string()),
                feature: change.feature,
                path: change.path.to_string(),
                diff: diff(repo, change)?,
            });
        }
        self.add_faults(plan, commit);
        Ok(())
    }

    pub fn add_merge_faults(&mut self, faults: Vec<derive::Fault>, commit: ObjectId) {
        self.faults.extend(faults.into_iter().map(|it| Fault::new("merge", it, Some(commit))));
    }

    fn add_faults(&mut self, plan: &Plan, commit: Option<ObjectId>) {
        let faults = plan.faults.iter().cloned();
        self.faults.extend(faults.map(|(feature, fault)| Fault::new(feature, fault, commit)));
    }
}

impl Fault {
    fn new(feature: impl ToString, fault: derive::Fault, commit: Option<ObjectId>) -> Self {
        Self {
            commit: commit.map(|id| id.to_string()),
            feature: feature.to_string(),
            path: fault.path.to_string(),
            line: fault.line,
            message: fault.message,
            source: fault.source,
            remedy: fault.remedy,
        }
    }
}

fn diff(repo: &Repo, change: &Change) -> Result<String> {
    let path = printable(&change.path);
    let side = |state: Option<FileState>, prefix| match state {
        Some(state) => anyhow::Ok((repo.blob(state.id)?, format!("{prefix}/{path}"))),
        None => Ok((Vec::new(), "/dev/null".into())),
    };
    let ((old, old_name), (new, new_name)) = (side(change.old, "a")?, side(change.new, "b")?);
    let modes = change.old.zip(change.new).filter(|(old, new)| old.mode != new.mode);
    let modes = modes.map(|(old, new)| {
        format!("old mode {}\nnew mode {}\n", old.mode.octal(), new.mode.octal())
    });
    Ok(modes.unwrap_or_default() + &unified_diff(&old, &new, &old_name, &new_name))
}

pub fn unified_diff(old: &[u8], new: &[u8], old_name: &str, new_name: &str) -> String {
    let (old, new) = (old.to_str_lossy(), new.to_str_lossy());
    let lines =
        TextDiff::configure().algorithm(similar::Algorithm::Histogram).diff_lines(&*old, &*new);
    lines.unified_diff().header(old_name, new_name).to_string()
}

/// Where a finding is, for a message: nothing for the index.
pub(super) fn in_commit(commit: &Option<String>) -> String {
    commit.as_ref().map(|id| format!(" in commit {id:.12}")).unwrap_or_default()
}
