//! Finding the merges of a history, and comparing each with trueup's.

use std::fs;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use itertools::Itertools;
use rayon::prelude::*;

use super::report::{Comparison, File, LineMerge, Replayed, Report};
use crate::config::{self, Config};
use crate::merge::{Driver, file_kind, same_data};
use crate::repo::{ObjectId, Repo};
use crate::report::unified_diff;
use crate::runner::Trust;
use crate::terminal;
use crate::text::{file_name, printable};
use crate::trees::completion::Goal;
use crate::trees::drivers::MergeState;
use crate::trees::file_merge::{FileMerge, Resolution};
use crate::trees::{Inputs, Merger};

/// So many merges share one git process and one folder of scratch objects.
const MOST_IN_A_BATCH: usize = 100;

pub struct Replay<'r> {
    pub repo: &'r Repo,
    /// Whether to show how a result differs from the committed file.
    pub with_diffs: bool,
    /// Whether approved generators and package managers run.
    pub runs_tools: bool,
}

impl Replay<'_> {
    /// With no range, every ref's history is replayed.
    pub fn run(&self, range: Option<&str>) -> Result<Report> {
        let listed = self.merges_in(range)?;
        let of_two = listed.iter().filter_map(|line| line.iter().copied().collect_tuple());
        let merges =
            of_two.map(|(id, ours, theirs)| (id, Inputs::commits(ours, theirs))).collect_vec();
        let config = self.todays_config()?;

        let progress = terminal::progress("replaying merges", merges.len());
        let size = merges.len().div_ceil(rayon::current_num_threads()).clamp(1, MOST_IN_A_BATCH);
        let batches = merges.par_chunks(size).map(|batch| {
            self.replay_batch(batch, &config).inspect(|_| progress.inc(batch.len() as u64))
        });
        let mut report =
            Report { skipped_merges: listed.len() - merges.len(), ..Report::default() };
        for replayed in batches.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            report.add(replayed);
        }
        Ok(report)
    }

    /// Each merge and its parents, newest first.
    fn merges_in(&self, range: Option<&str>) -> Result<Vec<Vec<ObjectId>>> {
        let git = self.repo.git(["rev-list", "--merges", "--parents"]);
        let git = match range {
            Some(range) => git.args(["--end-of-options", range, "--"]),
            // A stash and a merge of notes are merge commits too.
            None => git.args(["--exclude=refs/stash", "--exclude=refs/notes/*", "--all"]),
        };
        let name = printable(range.unwrap_or("--all"));
        let listed = git.text().with_context(|| format!("cannot list the merges in `{name}`"))?;
        listed.lines().map(|line| Ok(line.split(' ').map(str::parse).try_collect()?)).collect()
    }

    /// Lets a team try its rules on merges from before they were written.
    fn todays_config(&self) -> Result<Vec<u8>> {
        let text = match self.repo.head()?.filter(|_| self.repo.is_bare()) {
            Some(head) => {
                self.repo.id_at(head, config::FILE)?.map(|id| self.repo.blob(id)).transpose()?
            }
            None => fs::read(self.repo.root().join(config::FILE)).ok(),
        };
        let text = text.unwrap_or_default();
        Config::parse(&text).map(|_| text)
    }

    fn replay_batch(
        &self,
        batch: &[(ObjectId, Inputs)],
        config: &[u8],
    ) -> Result<Vec<Result<Replayed>>> {
        let repo = &self.repo.with_scratch_objects()?.without_fetching();
        let merger = Merger::new(repo, Trust::ThisClone).with_config(Some(config.into()));
        let merger = merger.with_todays_attributes();
        let (commits, inputs): (Vec<_>, Vec<_>) = batch.iter().copied().unzip();
        let replay = |(commit, state): (ObjectId, Result<MergeState>)| {
            let state =
                if self.runs_tools { merger.complete(state?, Goal::Conflicts) } else { state };
            self.compare(repo, commit, state?)
        };
        Ok(commits.into_iter().zip(merger.start_all(&inputs)).map(replay).collect())
    }

    fn compare(&self, repo: &Repo, commit: ObjectId, state: MergeState) -> Result<Replayed> {
        let mut replayed =
            Replayed { conflicted: !state.plain.conflicts.is_empty(), ..Default::default() };
        for file in &state.files {
            let git = match state.plain.conflicts.contains_key(&file.path) {
                true => LineMerge::Conflict,
                false => LineMerge::Clean,
            };
            if file.is_conflict() {
                replayed.left_over.push(kind_of(file));
            }
            match file.driver {
                Some(_) if git == LineMerge::Clean && is_as_git(repo, file, &state)? => {}
                Some(driver) => {
                    replayed.files.push(self.compare_file(repo, commit, file, driver, git)?)
                }
                None => replayed.conflicts_without_driver += usize::from(file.is_conflict()),
            }
        }
        Ok(replayed)
    }

    fn compare_file(
        &self,
        repo: &Repo,
        commit: ObjectId,
        file: &FileMerge,
        driver: Driver,
        git: LineMerge,
    ) -> Result<File> {
        let (path, kind) = (file.path.to_string(), file_kind(driver, &file.path));
        let (mut result, mut reason, mut diff) = (Comparison::SameBytes, None, None);
        let committed = repo.file_at(commit, &file.path)?.map(|committed| committed.id);
        if let Resolution::Conflict { reason: cause, .. } = &file.resolution {
            (result, reason) = (Comparison::Conflict, Some(cause.clone()));
        } else if committed != file.merged_blob() {
            let read = |id: Option<ObjectId>| id.map_or(Ok(Vec::new()), |id| repo.blob(id));
            let (old, new) = (read(committed)?, read(file.merged_blob())?);
            let is_same = same_data(driver, &file.path, [&old, &new]);
            result = if is_same { Comparison::SameData } else { Comparison::Different };
            let names = ["committed", "trueup"].map(|whose| format!("{whose}/{path}"));
            diff = self.with_diffs.then(|| unified_diff(&old, &new, &names[0], &names[1]));
        }
        Ok(File { commit: commit.to_string(), path, kind, git, result, reason, diff })
    }
}

fn is_as_git(repo: &Repo, file: &FileMerge, state: &MergeState) -> Result<bool> {
    Ok(!file.is_conflict() && file.merged_blob() == repo.id_at(state.plain.tree, &file.path)?)
}

/// Such as `Cargo.lock`, `changelog`, `*.py` or `Makefile`.
fn kind_of(file: &FileMerge) -> String {
    let name = file_name(&file.path);
    match (file.driver, file.contents, name.rsplit_once_str(".")) {
        (Some(driver), ..) => file_kind(driver, &file.path).into(),
        (_, None, _) => "(deleted, renamed or not a file)".into(),
        (.., Some(([_, ..], suffix))) => format!("*.{}", printable(suffix)),
        _ => printable(name),
    }
}
