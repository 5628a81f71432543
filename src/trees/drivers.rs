//! From git's plain merge to one in which every file has had its driver.

use std::cell::RefCell;

use anyhow::Result;
use bstr::{BStr, BString, ByteSlice};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::attributes::{self, Attributes};
use super::base::{Base, blob_at};
use super::completion::Goal;
use super::equal_sides::{self, Rules};
use super::file_merge::{Contents, FileMerge, Resolution};
use super::inputs::Inputs;
use super::merge_tree::{self, GitConflict, GitMerge};
use crate::config::{self, Config};
use crate::merge::Driver;
use crate::repo::{FileState, ObjectId, Repo};

/// Where attributes and `.trueup.yml` come from.
#[derive(Default)]
pub struct Setup {
    /// The text of a configuration to use in place of the merged tree's.
    pub lent_config: Option<Vec<u8>>,
    /// Whether the working tree's attributes hold, and not the merged tree's.
    pub has_todays_attributes: bool,
    todays_attributes: RefCell<FxHashMap<BString, Attributes>>,
}

impl Setup {
    fn attributes(&self, repo: &Repo, tree: ObjectId, paths: &[&BStr]) -> Result<Vec<Attributes>> {
        if !self.has_todays_attributes {
            return attributes::in_tree(repo, tree, paths);
        }
        let mut known = self.todays_attributes.borrow_mut();
        let new = paths.iter().copied().filter(|&path| !known.contains_key(path)).collect_vec();
        let answers = attributes::in_working_tree(repo, &new)?;
        known.extend(new.into_iter().map(BString::from).zip(answers));
        Ok(paths.iter().map(|&path| known[path].clone()).collect())
    }
}

/// A merge under way: git's tree, and the files that differ from it or are in conflict.
pub struct MergeState {
    pub inputs: Inputs,
    pub plain: GitMerge,
    /// The plain merge's tree, or that of a second run with other people's drivers.
    pub(super) tree: ObjectId,
    pub(super) has_several_bases: bool,
    pub files: Vec<FileMerge>,
    /// The paths whose driver an attribute names.
    pub attributed: Vec<BString>,
    /// None if there is no `.trueup.yml` that can be read.
    pub config: Option<Config>,
}

pub(super) fn run(
    repo: &Repo,
    setup: &Setup,
    inputs: Inputs,
    plain: GitMerge,
    goal: Goal,
) -> Result<MergeState> {
    let paths = plain.contested.iter().merge(plain.conflicts.keys()).dedup();
    let paths = paths.map(|path| path.as_bstr()).collect_vec();
    let attributes = setup.attributes(repo, plain.tree, &paths)?;
    let mut paths = paths.into_iter().zip(attributes).collect_vec();
    let attributed = paths.iter().filter(|(_, it)| it.names_a_driver()).map(|(path, _)| *path);
    let attributed = attributed.map(BString::from).collect();

    let is_served =
        |(path, it): &(&BStr, Attributes)| it.driver(path, &Config::default()).is_some();
    let base = match paths.iter().any(is_served) || !plain.conflicts.is_empty() {
        true => Base::of(repo, inputs)?,
        false => Base::default(),
    };
    let mut files = Files { repo, inputs, base, git: &plain, rewritten: None };
    let second_run = files.second_run(&paths)?;
    files.git = second_run.as_ref().unwrap_or(&plain);
    let tree = files.git.tree;

    // The configuration is merged first, by our side's rules, and then holds for the rest.
    let mut merged = Vec::new();
    let mut config_blob = blob_at(repo, tree, config::FILE.as_bytes())?;
    if let Some((path, attributes)) = paths.extract_if(.., |(path, _)| *path == config::FILE).next()
    {
        let ours = blob_at(repo, inputs.ours, path)?;
        let text = ours.map_or(Ok(Vec::new()), |id| repo.blob(id))?;
        merged.extend(files.merge(
            path,
            &attributes,
            Rules { text: &text, config: &Config::default() },
        )?);
        config_blob = merged.first().map_or(config_blob, |file| file.merged_blob().or(ours));
    }
    let own_text = || config_blob.map(|id| repo.blob(id)).transpose();
    let text = setup.lent_config.clone().map_or_else(own_text, |text| Ok(Some(text)))?;
    let config = text.as_deref().map(Config::parse).transpose().unwrap_or_else(|error| {
        merged =
            vec![FileMerge::new(config::FILE.into(), Resolution::conflict(format!("{error:#}")))];
        None
    });

    let unconfigured = Config::default();
    let rules = Rules {
        text: text.as_deref().unwrap_or_default(),
        config: config.as_ref().unwrap_or(&unconfigured),
    };
    // A side with another configuration may hold a person's text at the census's path.
    let config_of = |side| blob_at(repo, side, config::FILE.as_bytes());
    if goal == Goal::TrueTree && config_of(inputs.ours)? == config_of(inputs.theirs)? {
        let output = rules.config.census.as_ref().and_then(|census| census.output.as_ref());
        files.rewritten = output.map(|path| path.as_str().into());
    }
    for (path, attributes) in &paths {
        merged.extend(files.merge(path, attributes, rules)?);
    }
    if equal_sides::may_apply(rules.config) {
        let look_up = |paths: &[&BStr]| setup.attributes(repo, tree, paths);
        let equal = equal_sides::find(repo, &repo.tree(tree)?, inputs, rules, look_up)?;
        let is_new = |it: &FileMerge| !paths.iter().any(|(path, _)| *path == it.path);
        merged.extend(equal.into_iter().filter(is_new));
    }
    merged.sort_by(|one, another| one.path.cmp(&another.path));
    let has_several_bases = files.base.is_several();
    Ok(MergeState { inputs, plain, tree, has_several_bases, files: merged, attributed, config })
}

struct Files<'f> {
    repo: &'f Repo,
    inputs: Inputs,
    base: Base,
    git: &'f GitMerge,
    /// The census, if the plan will write it anew or else fail the merge. Its driver is slow, and
    /// no tree would hold its result, so our side stands in.
    rewritten: Option<BString>,
}

impl Files<'_> {
    /// Git must merge again to run somebody else's driver, or to tell the versions of a renamed
    /// file that it merged cleanly.
    fn second_run(&self, paths: &[(&BStr, Attributes)]) -> Result<Option<GitMerge>> {
        let mut drivers = Vec::new();
        for &(path, ref attributes) in paths {
            if let Some(name) = &attributes.foreign {
                drivers.push((path, name.as_str()));
            } else if attributes.driver(path, &Config::default()).is_some()
                && !self.git.conflicts.contains_key(path)
                && self.sides_in_place(path)?.is_none()
            {
                drivers.push((path, merge_tree::STOP));
            }
        }
        let run = || merge_tree::with_drivers(self.repo, self.inputs, &drivers);
        (!drivers.is_empty()).then(run).transpose()
    }

    /// Ours and theirs, if every tree has the file at this path, so that nobody renamed it.
    fn sides_in_place(&self, path: &[u8]) -> Result<Option<(ObjectId, ObjectId)>> {
        let Self { repo, inputs, .. } = *self;
        let sides = blob_at(repo, inputs.ours, path)?.zip(blob_at(repo, inputs.theirs, path)?);
        Ok(self.base.versions(repo, path)?.filter(|bases| !bases.is_empty()).and(sides))
    }

    /// None if git's result stands.
    fn merge(
        &self,
        path: &BStr,
        attributes: &Attributes,
        rules: Rules,
    ) -> Result<Option<FileMerge>> {
        let stopped = |reason: &str| FileMerge::new(path.into(), Resolution::conflict(reason));
        let staged = match self.git.conflicts.get(path) {
            Some(GitConflict { obstacle: Some(obstacle), .. }) => {
                return Ok(Some(stopped(obstacle)));
            }
            Some(conflict) => match Contents::of_stages(self.repo, conflict.stages)? {
                Ok(contents) => Some(contents),
                Err(reason) => return Ok(Some(stopped(reason))),
            },
            None => None,
        };
        let Some(driver) = attributes.driver(path, rules.config) else {
            let reason = match &attributes.foreign {
                Some(name) => format!("both sides changed it, and git's `{name}` driver stops"),
                None => "both sides changed the same part of it".into(),
            };
            return Ok(
                staged.map(|contents| FileMerge { contents: Some(contents), ..stopped(&reason) })
            );
        };
        let contents = match staged {
            Some(contents) if !self.base.is_several() => Some(contents),
            _ => self.contents_in_place(path, driver, rules)?.or(staged),
        };
        if let Some(Contents { blobs: [_, id, _], mode }) = contents
            && self.rewritten.as_ref().is_some_and(|it| it == path)
        {
            let ours = Resolution::merged(Some(FileState { id, mode }));
            return Ok(Some(FileMerge::new(path.into(), ours)));
        }
        let merge =
            |contents| FileMerge::by_driver(self.repo, driver, contents, &rules.context(path));
        Ok(contents.map(merge).transpose()?.map(|(file, _)| file))
    }

    fn contents_in_place(
        &self,
        path: &[u8],
        driver: Driver,
        rules: Rules,
    ) -> Result<Option<Contents>> {
        let Some((ours, theirs)) = self.sides_in_place(path)? else { return Ok(None) };
        let base = self.base.blob(self.repo, driver, &rules.context(path))?;
        let merged = self.repo.file_at(self.git.tree, path)?;
        Ok(base
            .zip(merged)
            .map(|(base, it)| Contents { blobs: [base, ours, theirs], mode: it.mode }))
    }
}
