//! What no driver can do from three texts: lock files and derived files, from the merged tree.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Display;

use anyhow::Result;
use bstr::BString;

use super::file_merge::{Contents, FileMerge, Resolution};
use crate::config::{self, Config};
use crate::derive::{Plan, Planner, Project};
use crate::locks;
use crate::merge::{Context, Driver, FavouredSide, Side, Sides, by_line};
use crate::repo::{Entry, FileState};
use crate::text::folders_of;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Runs only what may resolve a conflict.
    Conflicts,
    /// Once no conflict is left, also makes true the derived files that merged cleanly.
    TrueTree,
}

pub struct Completion<'c, 'r> {
    /// The merged tree, as git left it.
    pub project: Project<'r>,
    pub planner: &'c Planner<'r>,
    /// Why a file in conflict must not be written anew, if there is a reason.
    pub objection: &'c dyn Fn(&[u8]) -> Option<&'static str>,
}

type Files = BTreeMap<BString, FileMerge>;

/// Whether the merged tree may hold the answer to a conflict at this path.
pub fn may_resolve(config: &Config, path: &[u8]) -> bool {
    locks::is_lock_file(path) || config.is_derived(path) || config.is_edited(path)
}

impl Completion<'_, '_> {
    /// Returns the files with their new resolutions, and any others that had to change.
    pub fn run(mut self, files: Vec<FileMerge>, goal: Goal) -> Result<Vec<FileMerge>> {
        files.iter().for_each(|file| self.show(file));
        let mut files: Files = files.into_iter().map(|file| (file.path.clone(), file)).collect();
        self.finish_lock_files(&mut files)?;
        self.regenerate_edited(&mut files)?;
        let mut conflicts = files.values().filter(|file| file.is_conflict());
        if conflicts.any(|it| self.project.config.is_derived(&it.path))
            || self.is_ready_for(goal, &files)
        {
            self.derive(&mut files, goal)?;
        }
        Ok(files.into_values().collect())
    }

    fn is_ready_for(&self, goal: Goal, files: &Files) -> bool {
        goal == Goal::TrueTree
            && !files.values().any(FileMerge::is_conflict)
            && !self.project.snapshot.entries().any(|entry| entry.unmerged)
    }

    /// Lets the steps that follow see a file's result, or that it has none.
    fn show(&mut self, file: &FileMerge) {
        if let Some(edit) = file.edit() {
            return self.project.suppose_all([edit]);
        }
        let ours = file.contents.map(|it| FileState { id: it.blobs[1], mode: it.mode });
        if let Some(state) = ours.or(self.project.snapshot.get(&file.path).map(|it| it.state())) {
            self.project.suppose(Entry { unmerged: true, ..state.at(&file.path) });
        }
    }

    fn resolve(&mut self, files: &mut Files, path: BString, new: Resolution) {
        let Some(file) = files.get_mut(&path) else {
            // A conflict that was not asked about stays as it is.
            if self.project.snapshot.get(&path).is_some_and(|entry| entry.unmerged) {
                return;
            }
            self.show(files.entry(path.clone()).or_insert(FileMerge::new(path, new)));
            return;
        };
        match file.is_conflict().then(|| (self.objection)(&path)).flatten() {
            Some(objection) => add_reason(file, objection),
            None => file.resolution = new,
        }
        self.show(file);
    }

    /// The conflicts between two files' contents at the paths that are `wanted`.
    fn open(&self, files: &Files, wanted: impl Fn(&[u8]) -> bool) -> Vec<(BString, Contents)> {
        let open = files.values().filter(|file| file.is_conflict() && file.driver.is_some());
        let open = open.filter(|file| wanted(&file.path));
        open.filter_map(|file| Some((file.path.clone(), file.contents?))).collect()
    }

    fn finish_lock_files(&mut self, files: &mut Files) -> Result<()> {
        let (repo, config) = (self.project.repo, &self.project.config);
        let has_generator = |path: &[u8]| config.is_derived(path) || config.is_edited(path);
        let mut open = self.open(files, |it| locks::is_lock_file(it) && !has_generator(it));
        // A Go module may read the `go.mod` of those below it.
        open.sort_by_key(|(path, _)| Reverse(folders_of(path).count()));
        for (path, _) in open {
            // `go.mod` and `go.sum` are finished together.
            if !files[&path].is_conflict() {
                continue;
            }
            let versions = |path: &[u8]| {
                let contents = files.get(path).and_then(|file| file.contents);
                contents.map(|contents| repo.blobs(contents.blobs)).transpose()
            };
            match locks::finish(&self.project, self.planner.runner(), &path, &versions) {
                Ok(finished) => {
                    let mut notice = Some(finished.notices.join("\n")).filter(|it| !it.is_empty());
                    for (path, bytes) in finished.files {
                        let old = self.project.snapshot.get(&path);
                        let file = FileState::succeeding(old, repo.plan_blob(bytes)?);
                        let merged = Resolution::Merged { file: Some(file), notice: notice.take() };
                        self.resolve(files, path, merged);
                    }
                }
                Err(error) => {
                    files.get_mut(&path).into_iter().for_each(|it| add_reason(it, &error))
                }
            }
        }
        Ok(())
    }

    /// Runs the generators of files that people write too, on our side of each conflict and then
    /// on theirs. Where both runs give the same, the conflict lay in generated text.
    fn regenerate_edited(&mut self, files: &mut Files) -> Result<()> {
        let open = self.open(files, |path| self.project.config.is_edited(path));
        if open.is_empty() {
            return Ok(());
        }
        let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| self.edited_from(side, &open));
        for ((path, _), results) in open.into_iter().zip(ours?.into_iter().zip(theirs?)) {
            let resolution = match results {
                (Ok(ours), Ok(theirs)) if ours == theirs => Resolution::merged(Some(ours)),
                (Ok(ours), Ok(theirs)) => Resolution::Conflict {
                    reason: "both sides changed the same lines, and not only generated ones".into(),
                    regenerated: Some([ours, theirs]),
                },
                (Err(reason), _) | (_, Err(reason)) => {
                    files.entry(path.clone()).and_modify(|file| add_reason(file, reason));
                    self.show(&files[&path]);
                    continue;
                }
            };
            self.resolve(files, path, resolution);
        }
        Ok(())
    }

    /// What the generators make of each file, starting from this side of its conflicts.
    fn edited_from(
        &mut self,
        side: Side,
        open: &[(BString, Contents)],
    ) -> Result<Vec<Result<FileState, String>>> {
        let repo = self.project.repo;
        let mut starts = Vec::new();
        for (path, contents) in open {
            let text = self.favouring(side, path, &repo.blobs(contents.blobs)?)?;
            let start = FileState { id: repo.plan_blob(text)?, mode: contents.mode };
            self.project.suppose(start.at(path));
            starts.push((path, start));
        }
        let plan = self.planner.plan(&mut self.project)?;
        let result = |(path, start): (&BString, FileState)| {
            if let Some((_, reason)) = failures(&plan).find(|(failed, _)| *failed == path) {
                return Err(reason);
            }
            let change = plan.changes.iter().find(|change| change.path == *path);
            let state = change.map_or(Some(start), |change| change.new);
            state.ok_or_else(|| "its generator leaves no such file".into())
        };
        Ok(starts.into_iter().map(result).collect())
    }

    /// The file's written text merges as it would without a generator. A lock file's driver is of
    /// no use here, since it would keep one side whole.
    fn favouring(&self, side: Side, path: &[u8], versions: &[Vec<u8>; 3]) -> Result<Vec<u8>> {
        let [base, ours, theirs] = versions;
        let by_line = || by_line::favouring(Sides::new(base, ours, theirs), side);
        let by_name = Driver::for_written_text(path).filter(|_| !locks::is_lock_file(path));
        let Some(driver) = by_name else { return Ok(by_line()) };

        let config = self.project.snapshot.get(config::FILE);
        let config = config.map(|it| self.project.repo.blob(it.id)).transpose()?;
        let mut context = Context::new(path).with_config(|| Ok(config.clone().unwrap_or_default()));
        context.favoured_side =
            Some(if side == Side::Ours { FavouredSide::Ours } else { FavouredSide::Theirs });
        Ok(driver.merge(base, ours, theirs, &context).map_or_else(|_| by_line(), |it| it.merged))
    }

    fn derive(&mut self, files: &mut Files, goal: Goal) -> Result<()> {
        let plan = self.planner.plan(&mut self.project)?;
        let is_open =
            |files: &Files, path: &BString| files.get(path).is_some_and(FileMerge::is_conflict);
        let (resolved, stale): (Vec<_>, Vec<_>) =
            plan.changes.iter().partition(|change| is_open(files, &change.path));
        for change in resolved {
            self.resolve(files, change.path.clone(), Resolution::merged(change.new));
        }
        let (explained, unknown): (Vec<_>, Vec<_>) =
            failures(&plan).partition(|(path, _)| is_open(files, path));
        for (path, reason) in explained {
            if self.project.config.is_derived(path) {
                files.entry(path.clone()).and_modify(|file| add_reason(file, reason));
            }
        }
        // While a conflict is left, the rest is not final, and may fail only because of it.
        if !self.is_ready_for(goal, files) {
            return Ok(());
        }
        for change in stale {
            self.resolve(files, change.path.clone(), Resolution::merged(change.new));
            files.entry(change.path.clone()).and_modify(|it| it.working_file = change.working_file);
        }
        for (path, reason) in unknown {
            files.insert(path.clone(), FileMerge::new(path.clone(), Resolution::conflict(reason)));
        }
        Ok(())
    }
}

/// Each file that could not be worked out, and why.
fn failures(plan: &Plan) -> impl Iterator<Item = (&BString, String)> {
    plan.failures
        .iter()
        .flat_map(|failure| failure.paths.iter().map(|path| (path, format!("{:#}", failure.error))))
}

fn add_reason(file: &mut FileMerge, more: impl Display) {
    if let Resolution::Conflict { reason, .. } = &mut file.resolution {
        *reason = format!("{reason}\n{more:#}").trim_end().into();
    }
}
