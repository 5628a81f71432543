//! The steps of a whole merge, in order.

use std::collections::HashMap;
use std::thread;

use anyhow::{Context, Result};
use bstr::BString;
use itertools::{Either, Itertools};
use serde::Serialize;

use super::completion::{self, Completion, Goal};
use super::drivers::{self, MergeState, Setup};
use super::file_merge::{FileMerge, Resolution};
use super::inputs::Inputs;
use super::merge_tree::{self, GitMerge};
use super::one_sided::{self, SideConfigs};
use super::unmet_locks;
use crate::config;
use crate::derive::{Gates, Planner, Project};
use crate::repo::{ObjectId, Repo};
use crate::runner::Trust;
use crate::text::as_text;

/// Merges one pair after another, sharing what it learns about their blobs.
pub struct Merger<'r> {
    repo: &'r Repo,
    planner: Planner<'r>,
    setup: Setup,
}

pub struct TreeMerge {
    /// What git makes of the sides with no attributes, as on a server. None if that conflicts.
    pub plain: Option<ObjectId>,
    /// The true tree. None exactly if there are conflicts.
    pub tree: Option<ObjectId>,
    /// Also the files of a generator that failed or may not run.
    pub conflicts: Vec<Unresolved>,
    pub notices: Vec<Notice>,
}

/// What a driver has to tell, such as a value that a rule set aside.
#[derive(Serialize)]
pub struct Notice {
    #[serde(serialize_with = "as_text")]
    pub path: BString,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Unresolved {
    #[serde(serialize_with = "as_text")]
    pub path: BString,
    pub reason: String,
}

impl<'r> Merger<'r> {
    /// `trust` says which generators and package managers may run.
    pub fn new(repo: &'r Repo, trust: Trust) -> Self {
        let planner = Planner::new(repo, Gates::Skip).trusting(trust).with_cache();
        Self { repo, planner, setup: Setup::default() }
    }

    /// Takes this text for `.trueup.yml`, whatever the trees hold.
    pub fn with_config(mut self, text: Option<Vec<u8>>) -> Self {
        self.setup.lent_config = text;
        self
    }

    /// Takes the attributes from the working tree, whatever the trees hold.
    pub fn with_todays_attributes(mut self) -> Self {
        self.setup.has_todays_attributes = true;
        self
    }

    /// Stores the merged tree and changes nothing else.
    pub fn merge(&self, inputs: Inputs) -> Result<TreeMerge> {
        let repo = self.repo;
        // The plan will read every folder, and most are ours: `repo` remembers them while git works.
        let read_ahead = || {
            repo.id_at(inputs.ours, config::FILE).ok()??;
            repo.tree(repo.tree_of(inputs.ours).ok()?).ok()
        };
        let state = thread::scope(|scope| {
            scope.spawn(read_ahead);
            self.start_for(inputs, Goal::TrueTree)
        });
        self.finish(state?)
    }

    /// Like [`Self::merge`] for each, with one git process where all goes well.
    pub fn merge_all(&self, all: &[Inputs]) -> impl Iterator<Item = Result<TreeMerge>> {
        self.start_all_for(all, Goal::TrueTree).map(|state| self.finish(state?))
    }

    fn finish(&self, state: MergeState) -> Result<TreeMerge> {
        let (tree, plain) = (state.tree, &state.plain);
        let plain = plain.conflicts.is_empty().then_some(plain.tree);
        let files = self.complete(state, Goal::TrueTree)?.files;

        let edits: Option<Vec<_>> = files.iter().map(FileMerge::edit).collect();
        let tree = match edits {
            Some(edits) if !edits.is_empty() => Some(self.repo.edit_tree(tree, edits)?),
            edits => edits.map(|_| tree),
        };
        let (conflicts, notices): (Vec<_>, Vec<_>) = files.into_iter().partition_map(
            |FileMerge { path, resolution, .. }| match resolution {
                Resolution::Conflict { reason, .. } => {
                    Either::Left(Unresolved { path: merge_tree::own_path(&path).into(), reason })
                }
                Resolution::Merged { notice, .. } => {
                    Either::Right(notice.map(|text| Notice { path, text }))
                }
            },
        );
        let conflicts = conflicts.into_iter().unique_by(|it| it.path.clone()).collect();
        Ok(TreeMerge { plain, tree, conflicts, notices: notices.into_iter().flatten().collect() })
    }

    /// Git's tree merge and the drivers. No tool runs.
    pub fn start(&self, inputs: Inputs) -> Result<MergeState> {
        self.start_for(inputs, Goal::Conflicts)
    }

    /// Like [`Self::start`] for each, with one git process where all goes well.
    pub fn start_all(&self, all: &[Inputs]) -> impl Iterator<Item = Result<MergeState>> {
        self.start_all_for(all, Goal::Conflicts)
    }

    fn start_for(&self, inputs: Inputs, goal: Goal) -> Result<MergeState> {
        let plain = merge_tree::plain(self.repo, &[inputs]).map(|mut all| all.remove(0));
        self.after_git(inputs, plain, goal)
    }

    fn start_all_for(
        &self,
        all: &[Inputs],
        goal: Goal,
    ) -> impl Iterator<Item = Result<MergeState>> {
        let mut plain = merge_tree::plain(self.repo, all).unwrap_or_default().into_iter();
        all.iter().map(move |&inputs| match plain.next() {
            Some(plain) => self.after_git(inputs, Ok(plain), goal),
            None => self.start_for(inputs, goal),
        })
    }

    fn after_git(&self, inputs: Inputs, plain: Result<GitMerge>, goal: Goal) -> Result<MergeState> {
        let state =
            plain.and_then(|plain| drivers::run(self.repo, &self.setup, inputs, plain, goal));
        state.with_context(|| {
            let [ours, theirs] =
                [inputs.ours, inputs.theirs].map(|id| format!("{:.12}", id.to_string()));
            let advice = if self.repo.is_shallow() {
                " (a shallow clone may need `git fetch --unshallow`)"
            } else if self.repo.promisor().is_some() {
                " (a partial clone needs its remote for the files that it lacks)"
            } else {
                ""
            };
            format!("cannot merge {ours} and {theirs}{advice}")
        })
    }

    /// Lock files and derived files. The state keeps no configuration.
    pub fn complete(&self, mut state: MergeState, goal: Goal) -> Result<MergeState> {
        let (repo, inputs) = (self.repo, state.inputs);
        let is_configured = state.config.is_some();
        let config = state.config.take().unwrap_or_default();
        let snapshot = repo.tree(state.tree)?;
        let mut project = Project::from_snapshot(repo, snapshot, config, inputs.parents(repo)?);
        if goal == Goal::TrueTree {
            doubt_lock_files(&mut project, inputs, &mut state.files)?;
        }
        let config = &project.config;
        let has_conflicts = state.files.iter().any(FileMerge::is_conflict);
        let has_to_derive = is_configured && goal == Goal::TrueTree && !has_conflicts;
        let mut conflicts = state.files.iter().filter(|file| file.is_conflict());
        if !has_to_derive && !conflicts.any(|it| completion::may_resolve(config, &it.path)) {
            return Ok(state);
        }

        let sides = self.setup.lent_config.is_none().then(|| SideConfigs::new(repo, inputs));
        let generated = state.files.iter().map(|file| file.path.clone());
        let generated = generated.filter(|path| one_sided::generates(config, path)).collect_vec();
        let objection = |path: &[u8]| {
            let is_one_sided = generated.iter().any(|it| it == path)
                && sides.as_ref().is_some_and(|sides| !sides.both_generate(path));
            is_one_sided.then_some(one_sided::REASON)
        };
        let by_drivers: HashMap<_, _> =
            state.files.iter().map(|file| (file.path.clone(), file.merged_blob())).collect();
        let completion = Completion { project, planner: &self.planner, objection: &objection };
        state.files = completion.run(state.files, goal)?;
        for file in state.files.iter_mut().filter(|file| !file.is_conflict()) {
            if let Some(sides) = &sides
                && by_drivers.get(&file.path) != Some(&file.merged_blob())
                && sides.is_written_by_hand(&file.path)?
            {
                file.resolution = Resolution::conflict(one_sided::CLEAN_REASON);
            }
        }
        Ok(state)
    }
}

/// Puts into `files`, as conflicts, the lock files that the merged manifests rule out.
fn doubt_lock_files(
    project: &mut Project,
    inputs: Inputs,
    files: &mut Vec<FileMerge>,
) -> Result<()> {
    project.suppose_all(files.iter().filter_map(FileMerge::edit));
    for lock in unmet_locks::find(project, inputs)? {
        match files.iter_mut().find(|file| file.path == lock.path) {
            Some(file) if file.is_conflict() => {}
            Some(file) => *file = lock,
            None => files.push(lock),
        }
    }
    Ok(())
}
