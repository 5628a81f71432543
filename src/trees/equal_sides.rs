//! `counter` and `bump` where both sides made the same change to a file, and git calls no driver.
//!
//! With a base of 46 and two sides of 47, git gives 47 and the rule 48. A file is corrected only
//! while it is what git made of it, so a correction is never made twice. Several merge bases can be
//! such sides too, and git then hands the driver a base that is too low. A raise that
//! was made once and reached both sides belongs to the base.

use anyhow::Result;
use bstr::BStr;
use itertools::Itertools;

use super::attributes::{self, Attributes};
use super::base::{Base, blob_at};
use super::file_merge::{Contents, FileMerge};
use super::inputs::Inputs;
use super::merge_tree;
use super::shared_changes::History;
use crate::config::{self, Config};
use crate::derive::Project;
use crate::locks;
use crate::merge::Context;
use crate::repo::{Entry, ObjectId, Repo, Snapshot};

/// The rules of one configuration, as drivers read them and as they are parsed.
#[derive(Clone, Copy)]
pub struct Rules<'c> {
    pub text: &'c [u8],
    pub config: &'c Config,
}

impl<'c> Rules<'c> {
    pub fn context(&self, path: &[u8]) -> Context<'c> {
        let text = self.text;
        Context::new(path).with_config(move || Ok(text.to_vec()))
    }
}

pub fn may_apply(config: &Config) -> bool {
    config.merge.iter().any(|entry| entry.bears_on_equal_sides())
}

pub fn applies_to(config: &Config, path: &[u8]) -> bool {
    config.merge.iter().any(|entry| entry.bears_on_equal_sides() && entry.paths.is_match(path))
}

/// What the drivers make of the files in `merged` that they should have seen and did not.
pub(super) fn find(
    repo: &Repo,
    merged: &Snapshot,
    inputs: Inputs,
    rules: Rules,
    look_up: impl FnOnce(&[&BStr]) -> Result<Vec<Attributes>>,
) -> Result<Vec<FileMerge>> {
    let entries = rules.config.merge.iter().filter(|entry| entry.bears_on_equal_sides());
    let ruled = entries.flat_map(|entry| merged.matching(&entry.paths)).unique_by(|file| file.path);
    let base = Base::of(repo, inputs)?;
    let mut suspects = Vec::new();
    for file in ruled.filter(|file| !file.unmerged) {
        let sides =
            blob_at(repo, inputs.ours, file.path)?.zip(blob_at(repo, inputs.theirs, file.path)?);
        if let Some(((ours, theirs), bases)) = sides.zip(base.versions(repo, file.path)?)
            && let Some(&first) = bases.first()
            && !bases.iter().any(|&base| base == ours || base == theirs)
            && (ours == theirs || (base.is_several() && bases.iter().all_equal()))
        {
            suspects.push((file, [first, ours, theirs]));
        }
    }

    let attributes = look_up(&suspects.iter().map(|(file, _)| file.path).collect_vec())?;
    let is_work = |path: &[u8]| {
        !(applies_to(rules.config, path)
            || rules.config.is_derived(path)
            || locks::is_lock_file(path))
    };
    let history = History { repo, inputs, base: &base, is_work: &is_work };
    let mut corrected = Vec::new();
    for ((file, [first, ours, theirs]), attributes) in suspects.into_iter().zip(attributes) {
        let Some(driver) = attributes.driver(file.path, rules.config) else { continue };
        let context = rules.context(file.path);
        let merge = |blobs| {
            let contents = Contents { blobs, mode: file.mode };
            FileMerge::by_driver(repo, driver, contents, &context).map(|(merge, _)| merge)
        };
        let by_git =
            if ours == theirs { Some(ours) } else { merge([first, ours, theirs])?.merged_blob() };
        if by_git == Some(file.id)
            && let Some(mut base) = base.blob(repo, driver, &context)?
        {
            let shared =
                if ours == theirs { history.shared_changes(file.path)? } else { Vec::new() };
            for [from, to] in shared {
                base = if base == from {
                    to
                } else {
                    merge([from, base, to])?.merged_blob().unwrap_or(to)
                };
            }
            corrected
                .extend(Some(merge([base, ours, theirs])?).filter(|it| it.merged_blob() != by_git));
        }
    }
    Ok(corrected)
}

/// The files of `project`, a commit or the index, that git made from `inputs` without these rules.
pub fn corrections(project: &Project, inputs: Inputs) -> Result<Vec<FileMerge>> {
    if !may_apply(&project.config) {
        return Ok(Vec::new());
    }
    let text = project.read(config::FILE)?.unwrap_or_default();
    let rules = Rules { text: &text, config: &project.config };
    let look_up = |paths: &[&BStr]| attributes::in_working_tree(project.repo, paths);
    let found = find(project.repo, &project.snapshot, inputs, rules, look_up)?;
    Ok(if found.is_empty() || discards_theirs(project, inputs)? { Vec::new() } else { found })
}

/// As `git merge -s ours` does. Their raise then goes with the change that it stood for.
fn discards_theirs(project: &Project, inputs: Inputs) -> Result<bool> {
    let (repo, ours) = (project.repo, project.repo.tree_of(inputs.ours)?);
    let files = project.snapshot.entries().map(|file| Entry { skip_worktree: false, ..file });
    let our_files = repo.tree(ours)?;
    Ok(files.eq(our_files.entries())
        && merge_tree::plain(repo, &[inputs])?.iter().any(|merge| !merge.gives(ours)))
}

/// A parent's file was corrected `from` one blob `to` another: the same for the child's version.
/// With 47 corrected to 48, a child that holds 48 gets 49.
pub fn carried(
    project: &Project,
    path: &[u8],
    [from, to]: [ObjectId; 2],
) -> Result<Option<FileMerge>> {
    let Some(own) = project.snapshot.get(path).filter(|own| own.is_file()) else { return Ok(None) };
    let text = project.read(config::FILE)?.unwrap_or_default();
    let context = Rules { text: &text, config: &project.config }.context(path);
    let attributes = attributes::in_working_tree(project.repo, &[own.path])?;
    let Some(driver) = attributes[0].driver(path, &project.config) else { return Ok(None) };
    let contents = Contents { blobs: [from, to, own.id], mode: own.mode };
    Ok(Some(FileMerge::by_driver(project.repo, driver, contents, &context)?.0))
}
