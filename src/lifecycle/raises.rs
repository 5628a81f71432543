//! `counter` and `bump` in a commit for which git called no driver, since both files were the same.
//!
//! Only the hooks around a commit can tell what it was merged from. They note the correction under
//! the commit's id, and settling makes it. The new commit has another id, so none is made twice.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::handoff::{StoredId, author_date};
use super::moves::{self, Move};
use super::refs;
use super::safe_point::Moment;
use crate::config::{self, Config};
use crate::derive::Project;
use crate::repo::{ObjectId, Repo, WorkingFile};
use crate::text::printable;
use crate::trees::file_merge::{FileMerge, Resolution};
use crate::trees::{Inputs, equal_sides, under_way};
use crate::{atomic, terminal};

/// Nothing tells that a commit was given up, so the oldest notes make room.
const MOST_COMMITS: usize = 1000;

/// The corrections that wait for their commits to be settled.
#[derive(Default, Serialize, Deserialize)]
pub struct Raises {
    coming: Option<Coming>,
    by_commit: Vec<(StoredId, Vec<Move>)>,
}

/// From pre-commit, for a commit that may yet be given up.
#[derive(Serialize, Deserialize)]
struct Coming {
    head: StoredId,
    author_date: Option<String>,
    moves: Vec<Move>,
}

impl Raises {
    pub fn read(repo: &Repo) -> Self {
        serde_json::from_slice(&fs::read(file(repo)).unwrap_or_default()).unwrap_or_default()
    }

    fn write(&self, repo: &Repo) -> Result<()> {
        if self.coming.is_none() && self.by_commit.is_empty() {
            let _ = fs::remove_file(file(repo));
            return Ok(());
        }
        let coming = self.coming.iter().map(|coming| &coming.moves);
        let moves = coming.chain(self.by_commit.iter().map(|(_, moves)| moves)).flatten();
        moves.filter_map(|step| step.to).try_for_each(|file| repo.store_blob(file.id))?;
        atomic::write_unflushed(&file(repo), &serde_json::to_vec(self)?).map(drop)
    }

    pub fn are_coming(&self) -> bool {
        self.coming.is_some()
    }

    pub fn of(&self, commit: ObjectId) -> impl Iterator<Item = &Move> {
        self.by_commit.iter().filter(move |(id, _)| id.0 == commit).flat_map(|(_, moves)| moves)
    }

    fn set(&mut self, commit: ObjectId, moves: Vec<Move>) {
        self.by_commit.retain(|(id, _)| id.0 != commit);
        self.by_commit.extend((!moves.is_empty()).then_some((StoredId(commit), moves)));
        self.by_commit.drain(..self.by_commit.len().saturating_sub(MOST_COMMITS));
    }

    /// Makes in `project` the corrections of its `commit`, and those among its parents' moves.
    pub fn apply<'m>(
        &'m self,
        project: &mut Project,
        commit: ObjectId,
        inherited: impl Iterator<Item = &'m Move>,
    ) -> Result<Vec<Move>> {
        let inherited = inherited.filter(|step| is_raise(&project.config, step));
        // Both parents of a merge may have one raise from a common ancestor.
        let inherited = inherited.unique_by(|&step| &step.path).collect_vec();
        let mut made = Vec::new();
        for step in self.of(commit).chain(inherited) {
            if let Some(step) = carried_into(project, step)? {
                project.suppose_all([(&step.path[..], step.to)]);
                made = moves::extended(made, [step]);
            }
        }
        Ok(made)
    }
}

/// Each worktree has its own.
fn file(repo: &Repo) -> PathBuf {
    repo.git_dir().join("trueup/raises")
}

pub fn is_raise(config: &Config, step: &Move) -> bool {
    equal_sides::applies_to(config, &step.path) && !config.is_derived(&step.path)
}

/// In pre-commit. `git commit` removes the traces of a stopped merge or pick before post-commit.
pub fn note_coming(index: &Project) -> Result<()> {
    if !equal_sides::may_apply(&index.config) {
        return Ok(());
    }
    let coming = |inputs: Inputs| {
        let moves = corrections(index, inputs)?;
        anyhow::Ok(Coming { head: StoredId(inputs.ours), author_date: author_date(), moves })
    };
    let coming = under_way::uncommitted(index.repo)?.map(coming).transpose()?;
    Raises { coming, ..Raises::read(index.repo) }.write(index.repo)
}

/// Once git has made `commit`.
pub fn note_made(repo: &Repo, moment: &Moment, commit: ObjectId) -> Result<()> {
    // This runs for every pick of a rebase, and few repositories have such a rule.
    let text = fs::read(repo.root().join(config::FILE)).unwrap_or_default();
    if !text.contains_str("counter") && !text.contains_str("bump") {
        return Ok(());
    }
    let (mut raises, parents) = (Raises::read(repo), repo.parents_of(commit)?);
    let before = refs::log(repo, "HEAD".as_ref(), 2).get(1).map(|entry| entry.id);
    let amended = before.filter(|&id| repo.parents_of(id).is_ok_and(|own| own == parents));
    let is_for_it = |coming: &Coming| {
        Some(coming.head.0) == amended.or(parents.first().copied())
            && coming.author_date == author_date()
    };
    let mut moves = match raises.coming.take().filter(is_for_it) {
        Some(coming) => coming.moves,
        None => match under_way::committed(repo, &parents, amended, moment.has_reflog_action)? {
            // Settling reports a configuration that cannot be read.
            Some(inputs) if let Ok(project) = Project::from_commit(repo, commit) => {
                corrections(&project, inputs)?
            }
            _ => Vec::new(),
        },
    };
    moves.extend(amended.into_iter().flat_map(|id| raises.of(id)).cloned());
    raises.set(commit, moves);
    raises.write(repo)
}

/// Other corrections that only the hook after `commit` can know.
pub fn add(repo: &Repo, commit: ObjectId, moves: Vec<Move>) -> Result<()> {
    if moves.is_empty() {
        return Ok(());
    }
    let mut raises = Raises::read(repo);
    raises.set(commit, raises.of(commit).cloned().chain(moves).collect());
    raises.write(repo)
}

/// Once commits have their `successors`. One that had to keep its tree keeps the raises among its
/// `unmade` moves, for `trueup mend`.
pub fn note_replaced<'m>(
    repo: &Repo,
    successors: &HashMap<ObjectId, ObjectId>,
    unmade: impl Iterator<Item = (ObjectId, &'m [Move])>,
) -> Result<()> {
    let mut raises = Raises::read(repo);
    if raises.by_commit.is_empty() {
        return Ok(());
    }
    raises.by_commit.retain(|(id, _)| !successors.contains_key(&id.0));
    for (new, moves) in unmade.filter_map(|(old, moves)| Some((*successors.get(&old)?, moves))) {
        let config = Project::from_commit(repo, new)?.config;
        raises.set(new, moves.iter().filter(|step| is_raise(&config, step)).cloned().collect());
    }
    raises.write(repo)
}

fn corrections(project: &Project, inputs: Inputs) -> Result<Vec<Move>> {
    let files = equal_sides::corrections(project, inputs)?;
    Ok(files.into_iter().filter_map(|file| as_move(project, file)).collect())
}

/// A correction of this commit or of its parent, as it applies to the file that `project` holds.
fn carried_into(project: &Project, step: &Move) -> Result<Option<Move>> {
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
