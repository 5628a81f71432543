//! Running the steps of a plan until every derived file is true.

use std::sync::Arc;

use anyhow::{Result, bail};
use bstr::BString;
use indexmap::IndexMap;
use itertools::Itertools;

use super::findings::{Failure, Fault, Findings, TrueFiles};
use super::generators::Generators;
use super::order::Order;
use super::plan::{Change, Gates, Plan};
use super::project::Project;
use super::steps::{Feature, Step};
use super::{census, inventory, isolation, profiles, python};
use crate::config::{self, Config};
use crate::repo::{Entry, FileState, Mode, Repo, Snapshot, WorkingFile};
use crate::runner::{Runner, Trust};
use crate::text::{folders_of, printable};

/// Plans one snapshot after another, sharing what it learns about their blobs.
pub struct Planner<'r> {
    repo: &'r Repo,
    facts: python::Cache<'r>,
    generators: Generators<'r>,
    features: Vec<Feature>,
    gates: Gates,
}

impl<'r> Planner<'r> {
    /// It runs every generator that this clone has approved.
    pub fn new(repo: &'r Repo, gates: Gates) -> Self {
        let (facts, generators) = (python::Cache::new(repo), Generators::new(repo));
        Self { repo, facts, generators, features: Vec::new(), gates }
    }

    /// Limits the plans to these features; none means all.
    pub fn only(self, features: &[Feature]) -> Self {
        Self { features: features.to_vec(), ..self }
    }

    pub fn trusting(mut self, trust: Trust) -> Self {
        self.generators.runner = Runner::new(self.repo, trust);
        self
    }

    /// Skips a generator whose files are what the same tools and inputs gave before.
    pub fn with_cache(mut self) -> Self {
        self.generators.believes_cache = true;
        self
    }

    pub fn runner(&self) -> &Runner<'r> {
        &self.generators.runner
    }

    /// Each step sees the results of those before it, and goes again if a later one changes what
    /// it read. So one run is a fixed point. The project's snapshot is as it was afterwards.
    pub fn plan(&self, project: &mut Project) -> Result<Plan> {
        let original = Arc::clone(&project.snapshot);
        let plan =
            self.run_steps(project).map(|tally| tally.into_plan(&original, &project.snapshot));
        project.snapshot = original;
        plan
    }

    fn run_steps(&self, project: &mut Project) -> Result<Tally> {
        let is_wanted =
            |step: Step| self.features.is_empty() || self.features.contains(&step.feature());
        let mut order = Order::of(&project.config, &project.snapshot, is_wanted)?;
        // A count or a census can depend on an output's being tracked, even on its own.
        for step in order.steps() {
            let Some(output) = step.output(&project.config).cloned() else { continue };
            ensure_place_for(output.as_bytes(), &project.snapshot)?;
            if project.snapshot.get(&output).is_none() {
                let empty = project.repo.plan_blob(Vec::new())?;
                project.suppose(Entry::new(output.as_bytes(), empty, Mode::File));
            }
        }

        let (mut tally, steps) = (Tally::default(), order.steps().count());
        for _ in 0..=4 * steps * steps {
            let mut ready = order.next(|step| tally.ended.contains_key(&step));
            if ready.is_empty() {
                return Ok(tally);
            }
            ready.retain(|&step| !tally.skips(step, &order, project));
            let results = self.derive(&ready, project);
            let mut changed = Vec::new();
            for (&step, (true_files, faults)) in ready.iter().zip(results) {
                changed.extend(tally.record(step, true_files, faults, project)?);
            }
            tally.reopen(&changed, &project.config);
            // Only now is it known what a pattern has brought forth.
            if changed.iter().any(|it| it.came_or_went) {
                order = Order::of(&project.config, &project.snapshot, is_wanted)?;
            }
        }
        let names = order.next(|step| tally.ended.contains_key(&step));
        let names = names.iter().filter_map(|step| step.name(&project.config)).join(", ");
        bail!(
            "{}: {names} never settles, since generators keep changing each other's files",
            config::FILE
        )
    }

    /// These are generators, or one other step.
    fn derive(&self, steps: &[Step], project: &Project) -> Vec<(TrueFiles, Vec<Fault>)> {
        let generators =
            steps.iter().filter_map(|step| step.generator(&project.config)).collect_vec();
        if !generators.is_empty() {
            let results = self.generators.derive(project, &generators);
            return results.into_iter().map(|true_files| (true_files, Vec::new())).collect();
        }
        let result = |&step: &Step| {
            self.derive_built_in(step, project).unwrap_or_else(|error| {
                let failure =
                    Failure { error, paths: step.products(&project.config, &project.snapshot) };
                (TrueFiles { files: Vec::new(), failures: vec![failure] }, Vec::new())
            })
        };
        steps.iter().map(result).collect()
    }

    fn derive_built_in(&self, step: Step, project: &Project) -> Result<(TrueFiles, Vec<Fault>)> {
        let Project { repo, snapshot, config, .. } = project;
        let findings = match step {
            Step::Inventory => {
                config.inventory.as_ref().map(|it| Ok(inventory::derive(snapshot, it)))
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
            Step::Generator(_) => None,
        };
        let Findings { files, faults } = findings.transpose()?.unwrap_or_default();
        let planned = |(path, contents): (BString, _)| {
            let state = FileState::succeeding(snapshot.get(&path), repo.plan_blob(contents)?);
            anyhow::Ok((path, Some(state), WorkingFile::Replace))
        };
        let files = files.into_iter().map(planned).try_collect()?;
        Ok((TrueFiles { files, failures: Vec::new() }, faults))
    }
}

/// What the steps have found so far.
#[derive(Default)]
struct Tally {
    ended: IndexMap<Step, Ending>,
    /// The paths whose true state is known, and is in the project's snapshot.
    known: IndexMap<BString, (Feature, WorkingFile)>,
}

#[derive(Default)]
struct Ending {
    faults: Vec<Fault>,
    failures: Vec<Failure>,
    /// For a step that was skipped: the one that failed, and the files that it holds up.
    held_up: Option<(Step, Vec<BString>)>,
}

/// A file that a generator has just changed.
struct Touch {
    step: Step,
    path: BString,
    came_or_went: bool,
}

impl Tally {
    /// A step is skipped if one that it needs has failed.
    fn skips(&mut self, step: Step, order: &Order, project: &Project) -> bool {
        let cause = order.needs(step).find_map(|needed| match &self.ended[&needed] {
            Ending { held_up: Some((cause, _)), .. } => Some(*cause),
            Ending { failures, .. } => (!failures.is_empty()).then_some(needed),
        });
        if let Some(cause) = cause {
            let held_up = Some((cause, step.products(&project.config, &project.snapshot)));
            self.ended.insert(step, Ending { held_up, ..Ending::default() });
        }
        cause.is_some()
    }

    /// Each file also enters the project's snapshot, for the steps that follow.
    fn record(
        &mut self,
        step: Step,
        TrueFiles { files, failures }: TrueFiles,
        faults: Vec<Fault>,
        project: &mut Project,
    ) -> Result<Vec<Touch>> {
        self.ended.insert(step, Ending { faults, failures, held_up: None });
        let mut touches = Vec::new();
        for (path, new, working_file) in files {
            let old = project.snapshot.get(&path);
            let came_or_went = old.is_some() != new.is_some();
            if old.map(|old| old.state()) != new || old.is_some_and(|old| old.unmerged) {
                if step.generator(&project.config).is_some() {
                    ensure_one_writer(&path, &project.config)?;
                    if old.is_none_or(|old| old.mode == Mode::Submodule) {
                        ensure_place_for(&path, &project.snapshot)?;
                    }
                    touches.push(Touch { step, path: path.clone(), came_or_went });
                }
                project.suppose_all([(path.as_slice(), new)]);
            }
            self.known.insert(path, (step.feature(), working_file));
        }
        Ok(touches)
    }

    /// Forgets the steps that ended too early to see these changes, and those that they held up.
    fn reopen(&mut self, touches: &[Touch], config: &Config) {
        let is_disturbed = |step: Step| {
            touches
                .iter()
                .filter(|it| it.step != step)
                .any(|it| step.notices(&it.path, it.came_or_went, config))
        };
        self.ended.retain(|&step, ending| {
            !is_disturbed(step)
                && !ending.held_up.as_ref().is_some_and(|(cause, _)| is_disturbed(*cause))
        });
    }

    fn into_plan(mut self, original: &Snapshot, last: &Snapshot) -> Plan {
        let mut plan = Plan::default();
        for (path, (feature, working_file)) in self.known {
            let was_unmerged = original.get(&path).is_some_and(|old| old.unmerged);
            let [old, new] = [original, last].map(|it| it.get(&path).map(|entry| entry.state()));
            if old != new || was_unmerged {
                plan.changes.push(Change { feature, path, old, new, working_file });
            }
        }
        for (cause, paths) in
            self.ended.values_mut().filter_map(|it| it.held_up.take()).collect_vec()
        {
            if let Some(failure) = self.ended.get_mut(&cause).and_then(|it| it.failures.first_mut())
            {
                failure.paths.extend(paths);
            }
        }
        for (step, ending) in self.ended {
            plan.faults.extend(ending.faults.into_iter().map(|fault| (step.feature(), fault)));
            plan.failures.extend(ending.failures);
        }
        plan
    }
}

/// Several generators may edit a file, but one that is written whole has no other writer.
fn ensure_one_writer(path: &[u8], config: &Config) -> Result<()> {
    if config.owners_of(path) + usize::from(config.is_edited(path)) > 1 {
        bail!(
            "{}: two sections write {}; narrow the patterns, so that each has its own files",
            config::FILE,
            printable(path)
        );
    }
    Ok(())
}

/// An output must not displace a folder or a link, nor lie below a file, a link or a submodule.
fn ensure_place_for(output: &[u8], snapshot: &Snapshot) -> Result<()> {
    let obstacle = if folders_of(output).any(|folder| snapshot.get(folder).is_some()) {
        "lies below a tracked file, symbolic link or submodule; choose another path"
    } else if snapshot.under(output).len() > 0 {
        "is a tracked folder; name a file, or use `writes` with a pattern"
    } else if snapshot.get(output).is_some_and(|entry| !entry.is_file()) {
        "is a symbolic link or a submodule; choose another path"
    } else {
        return Ok(());
    };
    bail!("{}: the output {} {obstacle}", config::FILE, printable(output))
}
