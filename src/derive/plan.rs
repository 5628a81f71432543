//! The one plan behind `write`, `check` and the hooks, so that they cannot disagree.

use std::sync::Arc;

use anyhow::{Error, Result, bail};
use bstr::BString;

use super::steps::{self, Feature, Step};
use super::{Fault, Findings, Project, census, generators, inventory, isolation, profiles, python};
use crate::config::{self, RepoPath};
use crate::repo::{Entry, FileState, Mode, Repo, Snapshot, Update, WorkingFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gates {
    Run,
    /// The plan has only the faults that keep a stale file from being written.
    Skip,
}

/// A stale file.
#[derive(Clone, Debug)]
pub struct Change {
    pub feature: Feature,
    pub path: BString,
    pub old: Option<FileState>,
    /// None for a file that must go. Its blob is a planned one: see [`Repo::store_blob`].
    pub new: Option<FileState>,
    pub working_file: WorkingFile,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    pub faults: Vec<(Feature, Fault)>,
    /// Why some files could not be worked out. The changes to the others still hold.
    pub failures: Vec<Error>,
}

impl Plan {
    /// This plan, unless a part of it failed.
    pub fn complete(self) -> Result<Self> {
        match self.failures.as_slice() {
            [] => Ok(self),
            failures => {
                bail!(itertools::join(failures.iter().map(|error| format!("{error:#}")), "\n"))
            }
        }
    }

    pub fn updates(&self) -> Vec<Update> {
        let update = |change: &Change| Update {
            working_file: change.working_file,
            ..Update::new(change.path.clone(), change.new)
        };
        self.changes.iter().map(update).collect()
    }

    /// Each stale file also enters the project's snapshot, for the steps that follow.
    fn record(
        &mut self,
        feature: Feature,
        findings: Findings,
        project: &mut Project,
        original: &Snapshot,
    ) -> Result<()> {
        self.faults.extend(findings.faults.into_iter().map(|fault| (feature, fault)));
        for (path, contents) in findings.files {
            let (old, new) = (original.get(&path), project.repo.plan_blob(contents)?);
            if old.is_none_or(|old| old.id != new || old.unmerged) {
                let (old, new) =
                    (old.map(|old| old.state()), Some(FileState::succeeding(old, new)));
                project.suppose_all([(path.as_slice(), new)]);
                let working_file = WorkingFile::Replace;
                self.changes.push(Change { feature, path, old, new, working_file });
            }
        }
        Ok(())
    }
}

/// Plans one snapshot after another, sharing what it learns about their blobs.
pub struct Planner<'r> {
    facts: python::Cache<'r>,
    features: Vec<Feature>,
    gates: Gates,
}

impl<'r> Planner<'r> {
    pub fn new(repo: &'r Repo, gates: Gates) -> Self {
        Self { facts: python::Cache::new(repo), features: Vec::new(), gates }
    }

    /// Limits the plans to these features; none means all.
    pub fn only(self, features: &[Feature]) -> Self {
        Self { features: features.to_vec(), ..self }
    }

    /// Each step sees the results of those before it, so one run is a fixed point. The project's
    /// snapshot is as it was afterwards.
    pub fn plan(&self, project: &mut Project) -> Result<Plan> {
        let original = Arc::clone(&project.snapshot);
        let plan = self.run_steps(project, &original);
        project.snapshot = original;
        plan
    }

    fn run_steps(&self, project: &mut Project, original: &Snapshot) -> Result<Plan> {
        let mut steps = steps::in_order(&project.config, original)?;
        steps.retain(|step| self.features.is_empty() || self.features.contains(&step.feature()));
        // A count or a census can depend on an output's being tracked, even on its own.
        for step in &steps {
            let Some(output) = step.output(&project.config).cloned() else { continue };
            ensure_place_for(&output, original)?;
            if original.get(&output).is_none() {
                let empty = project.repo.plan_blob(Vec::new())?;
                project.suppose(Entry::new(output.as_bytes(), empty, Mode::File));
            }
        }

        let (mut plan, mut failed) = (Plan::default(), Vec::new());
        for step in steps {
            if failed.iter().any(|&earlier| step.needs(earlier, &project.config, original)) {
                failed.push(step);
                continue;
            }
            match self.derive(step, project) {
                Ok(findings) => plan.record(step.feature(), findings, project, original)?,
                Err(error) => {
                    plan.failures.push(error);
                    failed.push(step);
                }
            }
        }
        Ok(plan)
    }

    fn derive(&self, step: Step, project: &Project) -> Result<Findings> {
        let config = &project.config;
        let findings = match step {
            Step::Inventory => {
                config.inventory.as_ref().map(|it| Ok(inventory::derive(&project.snapshot, it)))
            }
            Step::Census => config
                .census
                .as_ref()
                .map(|it| census::derive(project, it, &self.facts, self.gates)),
            Step::Isolation => config
                .isolation
                .as_ref()
                .map(|it| isolation::derive(project, it, &self.facts, self.gates)),
            Step::Profiles if self.gates == Gates::Skip => None,
            Step::Profiles => config.profiles.as_ref().map(|it| profiles::derive(project, it)),
            Step::Generator(at) => {
                config.generators.get(at).map(|it| generators::derive(project, it))
            }
        };
        findings.unwrap_or_else(|| Ok(Findings::default()))
    }
}

/// An output must not displace a folder or a link, nor lie below a file, a link or a submodule.
fn ensure_place_for(output: &RepoPath, snapshot: &Snapshot) -> Result<()> {
    let mut folders = output.match_indices('/').map(|(end, _)| &output[..end]);
    let obstacle = if folders.any(|folder| snapshot.get(folder).is_some()) {
        "lies below a tracked file, symbolic link or submodule"
    } else if snapshot.under(output).len() > 0 {
        "is a tracked folder"
    } else if snapshot.get(output).is_some_and(|entry| !entry.is_file()) {
        "is a symbolic link or a submodule"
    } else {
        return Ok(());
    };
    bail!("{}: the output {output} {obstacle}; choose another path", config::FILE)
}
