//! The steps of a whole merge after git's, on the index and the working files.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::Result;
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use super::marked::Marked;
use super::unmerged::{self, Unmerged};
use super::working_file;
use crate::atomic;
use crate::config::{self, Config};
use crate::derive::{Gates, Planner, Project};
use crate::merge::{ConflictStyle, Context, Driver};
use crate::repo::{Destination, Repo, Snapshot, Update};
use crate::report;
use crate::trees::attributes::{self, Attributes};
use crate::trees::completion::{Completion, Goal};
use crate::trees::file_merge::{self, Contents, FileMerge, Resolution};
use crate::trees::{equal_sides, under_way};

const BEGUN: &str = "it is not as git left it, so a resolution may have begun; `git checkout --merge` on it starts over";

/// What became of one file.
pub enum Progress {
    /// Merged and staged.
    Solved { driver: Option<Driver>, notice: Option<String> },
    /// The working file now marks only what could not be merged.
    Conflict { driver: Option<Driver>, reason: String },
    /// Not touched, and why.
    Skipped(String),
    /// It was not in conflict, but is staged anew to be true to the merged tree.
    Updated,
    /// It is not in conflict, and could not be made true.
    Unknown(String),
}

/// Solves the conflicts at or below the `chosen` paths; all, if none are chosen. With
/// [`Goal::TrueTree`], derived files follow once no conflict is left.
pub fn solve(repo: &Repo, chosen: &[BString], goal: Goal) -> Result<Vec<(BString, Progress)>> {
    let index = repo.index()?;
    let unmerged = unmerged::list(repo, &index, chosen)?;
    if unmerged.is_empty() && goal == Goal::Conflicts {
        return Ok(Vec::new());
    }
    let style = OnceCell::new();
    let mut solver = Solver { repo, style: &style, open: BTreeMap::new() };
    let paths = unmerged.iter().map(|file| file.path.as_bstr()).collect_vec();
    let attributes = attributes::in_working_tree(repo, &paths)?;
    let mut pending = unmerged.iter().zip(attributes).collect_vec();

    // The configuration goes first, since it bears on the others.
    let config_file = pending.extract_if(.., |(file, _)| file.path == config::FILE).next();
    let mut files = Vec::new();
    if let Some((file, attributes)) = config_file {
        files.push(solver.merge(file, &attributes, &Config::default(), Vec::new())?);
    }
    let (rules, config) = configuration(repo, &index, files.first())?;
    for (file, attributes) in pending {
        files.push(solver.merge(file, &attributes, &config, rules.clone())?);
    }

    let project = Project::from_snapshot(repo, index.clone(), config, repo.pending_parents()?);
    if goal == Goal::TrueTree
        && equal_sides::may_apply(&project.config)
        && let Some(inputs) = under_way::uncommitted(repo)?
    {
        files.extend(equal_sides::corrections(&project, inputs)?);
    }
    let planner = &Planner::new(repo, Gates::Skip).with_cache();
    let objection = |path: &[u8]| (!solver.open.contains_key(path)).then_some("");
    let files = Completion { project, planner, objection: &objection }.run(files, goal)?;
    solver.apply(&index, files, paths.into_iter().map(BString::from).collect())
}

/// The text from which drivers take their rules, and the merged configuration. A rule may be tried
/// out before it is staged; nothing is derived from what is not.
fn configuration(
    repo: &Repo,
    index: &Snapshot,
    merged: Option<&FileMerge>,
) -> Result<(Vec<u8>, Config)> {
    let staged = index.get(config::FILE);
    let blob = merged.and_then(FileMerge::merged_blob).or(staged.map(|entry| entry.id));
    let text = blob.map_or(Ok(Vec::new()), |id| repo.blob(id))?;
    let is_in_conflict = staged.is_some_and(|entry| entry.unmerged);
    let working = fs::read(repo.root().join(config::FILE)).ok().filter(|_| !is_in_conflict);
    let is_undecided = is_in_conflict && merged.is_none_or(FileMerge::is_conflict);
    let config = if is_undecided { Config::default() } else { Config::parse(&text)? };
    Ok((working.unwrap_or(text), config))
}

struct Solver<'r> {
    repo: &'r Repo,
    style: &'r OnceCell<ConflictStyle>,
    /// The files that may be written: each with how to mark it, and its driver's marks.
    open: BTreeMap<BString, (Context<'r>, Option<Vec<u8>>)>,
}

impl<'r> Solver<'r> {
    fn merge(
        &mut self,
        file: &Unmerged,
        attributes: &Attributes,
        config: &Config,
        rules: Vec<u8>,
    ) -> Result<FileMerge> {
        let (repo, path) = (self.repo, &file.path);
        let stopped = |why| FileMerge::new(path.clone(), Resolution::conflict(why));
        let Some(driver) = attributes.driver(path, config) else {
            return Ok(stopped("no driver serves this kind of file"));
        };
        let mut context = self.context(path).with_config(|| Ok(rules));
        context.marker_size = attributes.marker_size.unwrap_or(context.marker_size);
        let working = working_file::blob(repo, path)?;
        // Git leaves one side in a file that is binary or that the other deleted.
        let is_replaceable = config.is_derived(path)
            && working.is_none_or(|id| file.stages.iter().flatten().any(|stage| stage.id == id));
        let contents = match Contents::of_stages(repo, file.stages)? {
            Ok(contents) => contents,
            Err(why) => {
                self.open.extend(is_replaceable.then(|| (path.clone(), (context, None))));
                return Ok(stopped(why));
            }
        };

        let working = working.map(|id| repo.blob(id)).transpose()?;
        let working =
            working.and_then(|text| Marked::read(&text, context.marker_size.get().into()));
        if let Some(working) = &working {
            context.labels = working.labels.clone();
        }
        let (merge, marks) = FileMerge::by_driver(repo, driver, contents, &context)?;
        let is_untouched = working.map_or(Ok(is_replaceable), |working| {
            working_file::is_untouched(repo, &working, contents.blobs, marks.as_deref(), &context)
        })?;
        if !is_untouched {
            return Ok(stopped(BEGUN));
        }
        self.open.insert(path.clone(), (context, marks.filter(|_| !is_replaceable)));
        Ok(merge)
    }

    fn context(&self, path: &[u8]) -> Context<'r> {
        let Self { repo, style, .. } = *self;
        let configured = move || {
            let name = repo.git(["config", "--get", "merge.conflictStyle"]).text();
            name.ok().and_then(|name| ConflictStyle::from_git_name(&name)).unwrap_or_default()
        };
        Context::new(path).with_conflict_style(move || *style.get_or_init(configured))
    }

    /// Stages what is merged, and then narrows the markers in the rest.
    fn apply(
        mut self,
        index: &Snapshot,
        files: Vec<FileMerge>,
        asked: BTreeSet<BString>,
    ) -> Result<Vec<(BString, Progress)>> {
        let repo = self.repo;
        let (mut updates, mut marked, mut progress) = (Vec::new(), Vec::new(), Vec::new());
        for FileMerge { path, contents, driver, resolution, working_file } in files {
            let step = match (resolution, self.open.remove(&path)) {
                (Resolution::Merged { file, notice }, open) => {
                    updates.push(Update { working_file, ..Update::new(path.clone(), file) });
                    open.map_or(Progress::Updated, |_| Progress::Solved { driver, notice })
                }
                (Resolution::Conflict { reason, regenerated }, Some((context, marks))) => {
                    let marks = match regenerated.zip(contents) {
                        Some((sides, contents)) => {
                            let base = repo.blob(contents.blobs[0])?;
                            Some(file_merge::marked(repo, &base, sides, &context)?)
                        }
                        None => marks,
                    };
                    marked.extend(marks.map(|marks| (path.clone(), marks)));
                    Progress::Conflict { driver, reason }
                }
                (Resolution::Conflict { reason, .. }, None) if asked.contains(&path) => {
                    Progress::Skipped(reason)
                }
                (Resolution::Conflict { reason, .. }, None) => Progress::Unknown(reason),
            };
            progress.push((path, step));
        }
        report::text::warn_of_edits(&repo.stage(index, &updates, Destination::IndexAndFiles)?);
        for (path, marks) in marked {
            let id = repo.plan_blob(marks)?;
            repo.store_blob(id)?;
            atomic::write(&repo.working_path(&path)?, &repo.checked_out(&path, id)?)?;
        }
        Ok(progress)
    }
}
