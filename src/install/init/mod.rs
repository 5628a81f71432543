//! `trueup init`: the tracked files that a repository needs. Run again, it adds what is missing.

mod starter;
mod survey;

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use bstr::BString;

use super::attributes::{self, Line};
use crate::atomic::Replacement;
use crate::config::{self, Config};
use crate::derive::{Gates, Plan, Planner, Project, generators};
use crate::repo::{Destination, Entry, Mode, Repo, Update};
use starter::Starter;

/// All that `init` is about to do.
pub struct Setup<'r> {
    /// With the configuration and the attributes as they will be.
    pub project: Project<'r>,
    /// The text of the configuration, unless there is one already.
    pub new_config: Option<String>,
    pub held_back: Vec<String>,
    pub new_lines: Vec<Line>,
    pub unapproved: Vec<String>,
    /// The configuration and the attributes, where the index lacks these contents.
    own_files: Vec<(&'static str, Vec<u8>)>,
    derived_files: Vec<Update>,
}

impl<'r> Setup<'r> {
    pub fn plan(repo: &'r Repo) -> Result<Self> {
        ensure!(
            !repo.is_bare(),
            "this repository has no working tree; run `trueup init` in a clone"
        );
        let project = Project::from_index(repo)?;
        ensure!(
            !project.snapshot.entries().any(|entry| entry.unmerged),
            "some files are in conflict; resolve and stage them, then run `trueup init` again"
        );
        let mut setup = Self {
            project,
            new_config: None,
            held_back: Vec::new(),
            new_lines: Vec::new(),
            unapproved: Vec::new(),
            own_files: Vec::new(),
            derived_files: Vec::new(),
        };
        setup.plan_config()?;
        setup.plan_attributes()?;
        setup.derived_files = setup.plan_derived_files()?.updates();
        Ok(setup)
    }

    fn plan_config(&mut self) -> Result<()> {
        let text = match self.read(config::FILE)? {
            Some(text) => text,
            None => {
                let Starter { text, held_back } = Starter::fit(&mut self.project)?;
                self.held_back = held_back;
                self.new_config.insert(text).clone().into()
            }
        };
        self.project.config = Config::parse(&text)?;
        self.include(config::FILE, text)
    }

    fn plan_attributes(&mut self) -> Result<()> {
        let text = self.read(attributes::FILE)?.unwrap_or_default();
        self.new_lines = attributes::lacking_for_other_files(&self.project)?;
        self.new_lines.extend(attributes::lacking_for_derived_files(&self.project)?);
        self.new_lines.retain(|line| !attributes::holds(&text, line));
        match attributes::with_lines(&text, &self.new_lines) {
            text if text.is_empty() => Ok(()),
            text => self.include(attributes::FILE, text),
        }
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

    fn include(&mut self, path: &'static str, text: Vec<u8>) -> Result<()> {
        let Project { repo, snapshot, .. } = &self.project;
        let id = repo.checked_in(path.as_bytes(), &text)?;
        if snapshot.get(path).is_none_or(|staged| staged.id != id) {
            let planned = repo.plan_blob(text.clone())?;
            self.project.suppose(Entry::new(path.as_bytes(), planned, Mode::File));
            self.own_files.push((path, text));
        }
        Ok(())
    }

    /// The files that will be staged.
    pub fn paths(&self) -> impl Iterator<Item = BString> {
        let own = self.own_files.iter().map(|(path, _)| BString::from(*path));
        own.chain(self.derived_files.iter().map(|update| update.path.clone()))
    }

    /// Returns the derived files whose unstaged edits were left in the working tree.
    pub fn apply(&self) -> Result<Vec<&Update>> {
        let repo = self.project.repo;
        let prepare = |(path, text): &(&str, Vec<u8>)| {
            Replacement::prepare(&repo.working_path(path)?, text)?.flushed()
        };
        let prepared = self.own_files.iter().map(prepare).collect::<Result<Vec<_>>>()?;
        let edited =
            repo.stage(&self.project.snapshot, &self.derived_files, Destination::IndexAndFiles)?;
        prepared.into_iter().try_for_each(Replacement::commit)?;
        let stage = repo.git(["-c", "core.safecrlf=false", "update-index", "--add"]);
        stage.args(self.own_files.iter().map(|(path, _)| path)).run()?;
        Ok(edited)
    }
}
