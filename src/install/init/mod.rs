//! `trueup init`: the tracked files that a repository needs. Run again, it adds what is missing.

mod likely_generators;
mod starter;
mod survey;
mod test_files;
mod yaml_text;

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use self::starter::Starter;
use super::attributes;
use super::attributes_file::{self, Line};
use super::coverage::Coverage;
use crate::atomic::{self, Replacement};
use crate::config::{self, Config};
use crate::derive::{Gates, Plan, Planner, Project, census, generators};
use crate::locks;
use crate::repo::{Destination, Entry, Mode, Repo, Update};
use crate::text::file_name;

/// All that `init` is about to do.
pub struct Setup<'r> {
    /// With the configuration and the attributes as they will be.
    pub project: Project<'r>,
    /// The first configuration, unless there is one already.
    pub starter: Option<Starter>,
    pub new_lines: Vec<Line>,
    pub unapproved: Vec<String>,
    /// The lock files whose package managers wait for approval.
    pub unapproved_locks: Vec<String>,
    takes_over: bool,
    /// The configuration and the attributes, where the index lacks these contents.
    own_files: Vec<(String, Vec<u8>)>,
    derived_files: Vec<Update>,
}

/// Writes and stages the lines of `.gitattributes` that derived files lack. Returns whether there
/// were any.
pub fn serve_derived_files(repo: &Repo) -> Result<bool> {
    let mut setup = Setup::new(Project::from_index(repo)?, false);
    let lacking = attributes::lacking_for_derived_files(&setup.project)?;
    if !lacking.is_empty() {
        setup.plan_attributes(lacking)?;
        setup.apply()?;
    }
    Ok(!setup.new_lines.is_empty())
}

impl<'r> Setup<'r> {
    fn new(project: Project<'r>, takes_over: bool) -> Self {
        Self {
            project,
            starter: None,
            new_lines: Vec::new(),
            unapproved: Vec::new(),
            unapproved_locks: Vec::new(),
            takes_over,
            own_files: Vec::new(),
            derived_files: Vec::new(),
        }
    }

    pub fn plan(repo: &'r Repo, takes_over: bool) -> Result<Self> {
        ensure!(
            !repo.is_bare(),
            "this repository has no working tree; run `trueup init` in a clone"
        );
        let mut setup = Self::new(Project::from_index(repo)?, takes_over);
        ensure!(
            !setup.project.snapshot.entries().any(|entry| entry.unmerged),
            "some files are in conflict; resolve and stage them, then run `trueup init` again"
        );
        setup.plan_config()?;
        setup.plan_routing_baseline()?;
        let mut lacking = attributes::lacking_for_other_files(&setup.project)?;
        lacking.extend(attributes::lacking_for_derived_files(&setup.project)?);
        setup.plan_attributes(lacking)?;
        if takes_over {
            setup.take_over_in_subfolders()?;
        }
        setup.derived_files = setup.plan_derived_files()?.updates();
        setup.unapproved_locks = locks::unapproved(&setup.project)?;
        Ok(setup)
    }

    fn plan_config(&mut self) -> Result<()> {
        let text = match self.read(config::FILE)? {
            Some(text) => text,
            None => self.starter.insert(Starter::fit(&mut self.project)?).text.clone().into(),
        };
        self.project.config = Config::parse(&text)?;
        self.include(config::FILE, text)
    }

    /// Only for a first configuration: later, a new fault is for a person to accept.
    fn plan_routing_baseline(&mut self) -> Result<()> {
        let (Some(_), Some(settings)) = (&self.starter, &self.project.config.census) else {
            return Ok(());
        };
        for (path, text) in census::baseline(&self.project, settings)?.files {
            self.include(&path.to_string(), text)?;
        }
        Ok(())
    }

    fn plan_attributes(&mut self, mut lacking: Vec<Line>) -> Result<()> {
        let mut text = self.read(attributes_file::FILE)?.unwrap_or_default();
        if self.takes_over {
            text = attributes_file::taken_over(&text);
        }
        lacking.retain(|line| !attributes_file::holds(&text, line));
        self.new_lines = lacking;
        match attributes_file::with_lines(&text, &self.new_lines) {
            text if text.is_empty() => Ok(()),
            text => self.include(attributes_file::FILE, text),
        }
    }

    fn take_over_in_subfolders(&mut self) -> Result<()> {
        let files = self.project.snapshot.entries().filter(|entry| {
            let name = attributes_file::FILE.as_bytes();
            entry.is_file() && entry.path != name && file_name(entry.path) == name
        });
        for path in files.map(|entry| entry.path.to_string()).collect_vec() {
            let text = self.read(&path)?.unwrap_or_default();
            let new = attributes_file::taken_over(&text);
            if new != text {
                self.include(&path, new)?;
            }
        }
        Ok(())
    }

    /// The clone's own file of attributes as it will be, if taking over changes it.
    pub fn new_local_attributes(&self) -> Option<Vec<u8>> {
        let file = self.project.repo.common_dir().join(attributes_file::LOCAL_FILE);
        let text = fs::read(file).ok().filter(|_| self.takes_over)?;
        Some(attributes_file::taken_over(&text)).filter(|new| *new != text)
    }

    /// What git will do once this is applied.
    pub fn coverage(&self) -> Result<Coverage> {
        let paths = self.project.snapshot.entries().filter(Entry::is_file).map(|it| it.path);
        let derived = self.derived_files.iter().map(|update| update.path.as_bstr());
        let paths = paths.chain(derived).unique().collect_vec();
        Coverage::supposing(&self.project, &paths, &self.own_files, self.takes_over)
    }

    /// A generator that waits for approval holds up only its own file.
    fn plan_derived_files(&mut self) -> Result<Plan> {
        self.unapproved = generators::unapproved(&self.project)?;
        let plan = Planner::new(self.project.repo, Gates::Skip).plan(&mut self.project)?;
        if self.unapproved.is_empty() { plan.complete() } else { Ok(plan) }
    }

    /// The working file, which may have edits that are not staged yet, or else the staged one.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match fs::read(self.project.repo.working_path(path)?) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.project.read(path),
            read => read.map(Some).with_context(|| format!("cannot read {path}")),
        }
    }

    fn include(&mut self, path: &str, text: Vec<u8>) -> Result<()> {
        let Project { repo, snapshot, .. } = &self.project;
        let id = repo.checked_in(path.as_bytes(), &text)?;
        if snapshot.get(path).is_none_or(|staged| staged.id != id) {
            let planned = repo.plan_blob(text.clone())?;
            self.project.suppose(Entry::new(path.as_bytes(), planned, Mode::File));
            self.own_files.push((path.into(), text));
        }
        Ok(())
    }

    /// The files that will be staged.
    pub fn paths(&self) -> impl Iterator<Item = BString> {
        let own = self.own_files.iter().map(|(path, _)| BString::from(path.as_str()));
        own.chain(self.derived_files.iter().map(|update| update.path.clone()))
    }

    /// Returns the derived files whose unstaged edits were left in the working tree.
    pub fn apply(&self) -> Result<Vec<&Update>> {
        let repo = self.project.repo;
        let prepare = |(path, text): &(String, Vec<u8>)| {
            Replacement::prepare(&repo.working_path(path)?, text)?.flushed()
        };
        let prepared = self.own_files.iter().map(prepare).collect::<Result<Vec<_>>>()?;
        let edited =
            repo.stage(&self.project.snapshot, &self.derived_files, Destination::IndexAndFiles)?;
        prepared.into_iter().try_for_each(Replacement::commit)?;
        let stage = repo.git(["-c", "core.safecrlf=false", "update-index", "--add", "--"]);
        stage.args(self.own_files.iter().map(|(path, _)| path)).run()?;
        if let Some(text) = self.new_local_attributes() {
            atomic::write(&repo.common_dir().join(attributes_file::LOCAL_FILE), &text)?;
        }
        Ok(edited)
    }
}
