//! `counter` and `bump` in a commit for which git called no driver, since both files were the same.
//!
//! Only the hooks around a commit can tell what it was merged from. They note the correction under
//! the commit's id, and settling makes it. The new commit has another id, so none is made twice.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::handoff::Id;
use super::moves::Move;
use super::safe_point::Moment;
use crate::derive::Project;
use crate::repo::{ObjectId, Repo, WorkingFile};
use crate::text::printable;
use crate::trees::file_merge::{FileMerge, Resolution};
use crate::trees::{Inputs, equal_sides, under_way};
use crate::{atomic, config, terminal};

/// The corrections that wait for their commits to be settled.
#[derive(Default, Serialize, Deserialize)]
pub struct Raises {
    /// From pre-commit, for the commit that is about to be made on this parent.
    coming: Option<(Id, Vec<Move>)>,
    by_commit: Vec<(Id, Vec<Move>)>,
}

impl Raises {
    pub fn read(repo: &Repo) -> Self {
        let stored = fs::read(file(repo)).ok();
        stored.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    fn write(&self, repo: &Repo) -> Result<()> {
        if self.coming.is_none() && self.by_commit.is_empty() {
            let _ = fs::remove_file(file(repo));
            return Ok(());
        }
        atomic::write_unflushed(&file(repo), &serde_json::to_vec(self)?).map(drop)
    }

    pub fn are_coming(&self) -> bool {
        self.coming.is_some()
    }

    pub fn of(&self, commit: ObjectId) -> impl Iterator<Item = &Move> {
        self.by_commit.iter().filter(move |(id, _)| id.0 == commit).flat_map(|(_, moves)| moves)
    }
}

fn file(repo: &Repo) -> PathBuf {
    repo.git_dir().join("trueup-raises")
}

/// In pre-commit. `git commit` removes the traces of a stopped merge or pick before post-commit.
pub fn note_coming(index: &Project) -> Result<()> {
    if !equal_sides::may_apply(&index.config) {
        return Ok(());
    }
    let repo = index.repo;
    let coming = match under_way::uncommitted(repo)? {
        Some(inputs) => Some((Id(inputs.ours), corrections(index, inputs)?)),
        None => None,
    };
    Raises { coming, ..Raises::read(repo) }.write(repo)
}

/// Once git has made `commit`. `earlier` are the operation's other commits that are not settled.
pub fn note_made(
    repo: &Repo,
    moment: &Moment,
    commit: ObjectId,
    earlier: &[ObjectId],
) -> Result<()> {
    // This runs for every pick of a rebase, and few repositories have such a rule.
    let text = fs::read(repo.root().join(config::FILE)).unwrap_or_default();
    if !text.contains_str("counter") && !text.contains_str("bump") {
        return Ok(());
    }
    let (mut raises, parents) = (Raises::read(repo), repo.parents_of(commit)?);
    let mut moves = match raises.coming.take().filter(|(id, _)| parents.first() == Some(&id.0)) {
        Some((_, moves)) => moves,
        None => match under_way::committed(repo, &parents, moment.has_reflog_action)? {
            Some(inputs) => corrections(&Project::from_commit(repo, commit)?, inputs)?,
            None => Vec::new(),
        },
    };
    // A fixup takes the place of the commit before it.
    if let Some(&amended) = earlier.iter().rfind(|&&id| id != commit)
        && repo.parents_of(amended)? == parents
        && moves.is_empty()
    {
        moves.extend(raises.of(amended).cloned());
    }
    raises.by_commit.retain(|(id, _)| id.0 != commit && earlier.contains(&id.0));
    raises.by_commit.extend((!moves.is_empty()).then_some((Id(commit), moves)));
    raises.write(repo)
}

fn corrections(project: &Project, inputs: Inputs) -> Result<Vec<Move>> {
    let files = equal_sides::corrections(project, inputs)?;
    Ok(files.into_iter().filter_map(|file| as_move(project, file)).collect())
}

/// A correction of this commit or of its parent, as it applies to the file that `project` holds.
pub fn carried_into(project: &Project, step: &Move) -> Result<Option<Move>> {
    let Some((from, to)) = step.from.zip(step.to) else { return Ok(None) };
    if step.starts_in(&project.snapshot) {
        return Ok(Some(step.clone()));
    }
    let file = equal_sides::carried(project, &step.path, [from.id, to.id])?;
    Ok(file.and_then(|file| as_move(project, file)))
}

fn as_move(project: &Project, FileMerge { path, resolution, .. }: FileMerge) -> Option<Move> {
    match resolution {
        Resolution::Merged { file: to, .. } => {
            let from = project.snapshot.get(&path).map(|entry| entry.state());
            Some(Move { path: path.into(), from, to, working_file: WorkingFile::Merge })
        }
        Resolution::Conflict { reason, .. } => {
            let path = printable(path);
            terminal::warn(format_args!(
                "{path} counts only one side's change; set it by hand: {reason}"
            ));
            None
        }
    }
}
