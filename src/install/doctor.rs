//! `trueup doctor`: everything that keeps trueup from doing its job in this clone.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::coverage::{Coverage, KeptAway};
use super::health::{Health, Problem};
use super::{attributes, attributes_file};
use crate::config;
use crate::derive::{Project, census, generators};
use crate::lifecycle::Hook;
use crate::locks;
use crate::merge::{DRIVERS, Driver};
use crate::repo::Repo;
use crate::text::{counted, file_name, first_few, nearest, printable};

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    /// Whether every needed hook and driver is live and there is no error. Warnings do not count.
    pub healthy: bool,
    pub hooks: Vec<Part>,
    pub drivers: Vec<Part>,
    pub kept_away: Vec<KeptAway>,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// What could be turned on.
    pub notes: Vec<Problem>,
}

/// A hook or a driver.
#[derive(Debug, Serialize)]
pub struct Part {
    pub name: String,
    pub live: bool,
    /// False for a driver that no attribute names.
    pub needed: bool,
    /// How many tracked files a driver serves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<usize>,
    #[serde(flatten)]
    pub problem: Option<Problem>,
}

impl Part {
    fn new(name: String, needed: bool, state: Result<(), Problem>) -> Self {
        Self { name, live: state.is_ok(), needed, files: None, problem: state.err() }
    }
}

impl Diagnosis {
    /// The clone's hooks and drivers, and what waits for approval. A broken configuration is
    /// for `doctor` to report.
    pub fn of_installation(repo: &Repo) -> Result<Self> {
        let mut diagnosis = Self::of_wiring(repo)?;
        let _ = Project::from_index(repo).and_then(|it| diagnosis.add_approvals(&it));
        Ok(diagnosis)
    }

    fn of_wiring(repo: &Repo) -> Result<Self> {
        let health = Health::read(repo)?;
        let named = named_drivers(repo)?;
        let hook = |hook: Hook| Part::new(hook.name().into(), true, health.hook(hook));
        let driver = |driver: &Driver| {
            Part::new(driver.git_name(), named.contains(&driver.git_name()), health.driver(driver))
        };
        let mut diagnosis = Self {
            healthy: true,
            hooks: Hook::ALL.into_iter().map(hook).collect(),
            drivers: DRIVERS
                .iter()
                .map(driver)
                .chain(named.iter().filter_map(|it| misspelt(it)))
                .collect(),
            kept_away: Vec::new(),
            errors: health.unforwarded().collect(),
            warnings: health.caveats(),
            notes: Vec::new(),
        };
        diagnosis.healthy = diagnosis.errors.is_empty() && diagnosis.dead_parts().next().is_none();
        Ok(diagnosis)
    }

    pub fn of_everything(repo: &Repo) -> Result<Self> {
        let mut diagnosis = Self::of_wiring(repo)?;
        if !repo.is_bare()
            && let Err(error) = Project::from_index(repo).and_then(|it| diagnosis.add_project(&it))
        {
            diagnosis
                .errors
                .push(Problem::new(format!("{error:#}"), "correct the file and stage it"));
            diagnosis.healthy = false;
        }
        Ok(diagnosis)
    }

    fn add_project(&mut self, project: &Project) -> Result<()> {
        let Coverage { served, kept_away } = Coverage::at_present(project)?;
        for driver in &mut self.drivers {
            driver.files = Some(served.get(&driver.name).copied().unwrap_or(0));
        }
        let replaced = kept_away.iter().filter(|it| it.can_be_taken_over);
        if let files @ 1.. = replaced.map(|it| it.paths.len()).sum() {
            let cause =
                format!("drivers that trueup replaces still serve {}", counted(files, "file"));
            self.warnings.push(Problem::new(cause, "trueup init --take-over"));
        }
        self.kept_away = kept_away;
        self.add_approvals(project)?;
        self.warnings.extend(project_warnings(project)?);
        self.notes.extend(unserved_files(project)?);
        Ok(())
    }

    fn add_approvals(&mut self, project: &Project) -> Result<()> {
        for output in generators::unapproved(project)? {
            let cause =
                format!("the generator of {output} is not approved, so commits are refused");
            self.warnings.push(Problem::new(cause, "trueup trust"));
        }
        let names = first_few(locks::unapproved(project)?);
        if !names.is_empty() {
            let cause = format!("once approved, a package manager finishes conflicts in {names}");
            self.notes.push(Problem::new(cause, "trueup trust"));
        }
        Ok(())
    }

    /// Those that are needed and not live.
    pub fn dead_parts(&self) -> impl Iterator<Item = &Part> {
        self.hooks.iter().chain(&self.drivers).filter(|part| part.needed && !part.live)
    }
}

/// From every file of attributes, staged or in the working tree.
fn named_drivers(repo: &Repo) -> Result<BTreeSet<String>> {
    if repo.is_bare() {
        return Ok(BTreeSet::new());
    }
    let unstaged = [
        repo.root().join(attributes_file::FILE),
        repo.common_dir().join(attributes_file::LOCAL_FILE),
    ];
    let mut texts: Vec<_> = unstaged.iter().filter_map(|file| fs::read(file).ok()).collect();
    for entry in repo.index()?.entries().filter(|entry| entry.is_file()) {
        if file_name(entry.path) == attributes_file::FILE.as_bytes() {
            texts.push(repo.blob(entry.id)?);
        }
    }
    Ok(texts
        .iter()
        .flat_map(|text| attributes_file::named_drivers(text))
        .map(String::from)
        .collect())
}

/// Git merges by line, without a word, where an attribute names a driver that does not exist.
fn misspelt(name: &str) -> Option<Part> {
    if !name.starts_with("trueup") || Driver::from_git_name(name).is_some() {
        return None;
    }
    let known = DRIVERS.iter().map(Driver::git_name).collect_vec();
    let meant = nearest(name, known.iter().map(String::as_str))?;
    let remedy = format!("correct {name} in {}; did you mean {meant}?", attributes_file::FILE);
    Some(Part::new(name.into(), true, Err(Problem::new("there is no such driver", remedy))))
}

fn project_warnings(project: &Project) -> Result<Vec<Problem>> {
    if !project.is_configured() {
        let cause = format!("no {} is staged, so the hooks do nothing", config::FILE);
        return Ok(vec![Problem::new(cause, "trueup init")]);
    }
    let mut warnings = Vec::new();
    for line in attributes::lacking_for_derived_files(project)? {
        let cause = format!(
            "{} lacks merge={}, so merges may stop on it",
            line.pattern,
            line.driver.git_name()
        );
        warnings.push(Problem::new(cause, "trueup init"));
    }
    for (path, reason) in census::unparsed(project)? {
        let cause =
            format!("{} does not parse, so the census leaves it out: {reason}", printable(path));
        warnings.push(Problem::new(cause, "correct the file, unless it is broken on purpose"));
    }
    Ok(warnings)
}

/// Kinds of file that have come since `trueup init` last ran, or whose drivers have.
fn unserved_files(project: &Project) -> Result<Option<Problem>> {
    let text = project.read(attributes_file::FILE)?.unwrap_or_default();
    let mut lines = attributes::lacking_for_other_files(project)?;
    lines.retain(|line| !attributes_file::holds(&text, line));
    let patterns = first_few(lines.iter().map(|line| &line.pattern));
    let cause = format!("there are drivers for {patterns} too");
    Ok((project.is_configured() && !lines.is_empty()).then(|| Problem::new(cause, "trueup init")))
}
