//! Working out the files of several generators that do not depend on each other.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Error, Result, anyhow, bail};
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use super::cache::{self, Cache, Digest};
use super::job::{Job, tracked_products};
use super::run::{Products, run};
use super::{approvals, workers};
use crate::config;
use crate::config::generators::Generator;
use crate::derive::findings::{Failure, TrueFiles};
use crate::derive::project::Project;
use crate::repo::{Entry, FileState, Repo, WorkingFile};
use crate::runner::{Code, Runner, Trust, approval};
use crate::signals::Deferral;
use crate::text::{path_in, printable};

pub struct Generators<'r> {
    pub runner: Runner<'r>,
    /// Whether the runs of earlier processes count.
    pub believes_cache: bool,
    cache: Cache<'r>,
}

/// A job, and the generator's place in the batch.
type Queued<'a, 'p> = (usize, &'a Job<'p>, Code<'p>);

impl<'r> Generators<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        let runner = Runner::new(repo, Trust::ThisClone);
        Self { runner, believes_cache: false, cache: Cache::new(repo) }
    }

    /// One result for each generator. A job that fails holds up only its own files.
    pub fn derive(&self, project: &Project, generators: &[&Generator]) -> Vec<TrueFiles> {
        let mut results = generators.iter().map(|_| Gathered::default()).collect_vec();
        let jobs = generators.iter().map(|it| Job::all(&project.snapshot, &project.config, it));
        let jobs = jobs.zip(&mut results).map(|(jobs, result)| {
            jobs.unwrap_or_else(|error| {
                result.broken = Some(error);
                Vec::new()
            })
        });
        let jobs = jobs.collect_vec();

        let mut queue = Vec::new();
        for (at, job) in
            jobs.iter().enumerate().flat_map(|(at, all)| all.iter().map(move |it| (at, it)))
        {
            match self.code_to_run(project, job) {
                Ok(Some(code)) => queue.push((at, job, code)),
                Ok(None) => results[at]
                    .add(job, job.products().map(|it| (it.path.into(), it.state())).collect()),
                Err(error) => results[at].fail(job, Some(error)),
            }
        }
        for ((at, job, _), products) in
            queue.iter().zip(self.run_all(project, &queue, generators.len()))
        {
            match products {
                Some(Ok(products)) => results[*at].add(job, products),
                unfinished => results[*at].fail(job, unfinished.and_then(Result::err)),
            }
        }
        results
            .into_iter()
            .zip(generators)
            .map(|(it, generator)| self.finish(project, generator, it))
            .collect()
    }

    /// None if the job's files are known to be true.
    fn code_to_run<'p>(&self, project: &Project, job: &Job<'p>) -> Result<Option<Code<'p>>> {
        if let Some(file) = job.files().find(|file| file.unmerged) {
            bail!(
                "cannot generate {} while {} is in conflict; resolve and stage it, or run `trueup solve`",
                job.name(),
                printable(file.path)
            );
        }
        let key = key(job, job.edited.iter().copied())?;
        let stored = || self.cache.stored(key).filter(|_| self.believes_cache && self.is_at_home());
        if self.cache.recent(key).or_else(stored) == Some(value(job.owned.iter().copied())) {
            return Ok(None);
        }
        ensure_no_pattern_is_a_folder(project, job)?;
        approvals::permitted(project.repo, &self.runner, job).map(Some)
    }

    /// None for a job that was not started, since another of its generator had failed.
    fn run_all(
        &self,
        project: &Project,
        queue: &[Queued],
        generators: usize,
    ) -> Vec<Option<Result<Products>>> {
        let signals = Deferral::begin();
        let has_failed = (0..generators).map(|_| AtomicBool::new(false)).collect_vec();
        let work = |(at, job, code): &Queued| {
            if has_failed[*at].load(Relaxed) || signals.is_interrupted() {
                return None;
            }
            let products = run(project, &self.runner, job, code)
                .and_then(|products| self.note(project, job, &products).map(|()| products));
            has_failed[*at].fetch_or(products.is_err(), Relaxed);
            Some(products)
        };
        // Side by side, jobs that can share an installation would each make their own.
        let take_turns = |(at, job, _): &Queued, (next_at, next, _): &Queued| {
            at == next_at && job.may_share_installation() && next.may_share_installation()
        };
        let lines = queue.chunk_by(take_turns).collect_vec();
        let name = |line: &&[Queued]| match line {
            [(_, only, _)] => only.name(),
            _ => line[0].1.generator.name(),
        };
        let results = workers::map(&lines, name, |line| line.iter().map(work).collect_vec());
        results.into_iter().flatten().collect()
    }

    /// Whether this clone's approvals are in force, and with them its cache.
    fn is_at_home(&self) -> bool {
        self.runner.trust() == Trust::ThisClone
    }

    /// Checks a run's products, and keeps what lets later plans skip it.
    fn note(&self, project: &Project, job: &Job, products: &Products) -> Result<()> {
        let repo = project.repo;
        let all = products.iter().map(|(path, state)| state.at(path));
        let (edited, owned): (Vec<_>, Vec<_>) = all.partition(|it| job.edits(it.path));
        if owned.is_empty() && !job.owned.is_empty() {
            bail!(wrote_nothing(&job.name()));
        }
        let mut pairs = vec![
            // Unless the next pair has the same key, the edited files were stale.
            (key(job, job.edited.iter().copied())?, Digest::default()),
            (key(job, edited.iter().copied())?, value(owned.iter().copied())),
        ];
        for &(key, value) in &pairs {
            self.cache.remember(key, value);
        }
        if self.is_at_home() {
            for file in owned
                .iter()
                .filter(|it| project.snapshot.get(it.path).is_none_or(|old| old.id != it.id))
            {
                pairs.push((made_here(*file), Digest::default()));
            }
            pairs.into_iter().for_each(|(key, value)| self.cache.store(key, value));
            // Approved code has written these, so they are approved too.
            let rewritten = |tool: &Entry<'_>| products.get(tool.path).copied();
            let mut next = approvals::code_of(repo, job)?;
            for tool in &mut next.tools {
                tool.id = rewritten(tool).map_or(tool.id, |state| state.id);
            }
            if next.tools != job.tools {
                approval::grant(repo, &next)?;
            }
        }
        Ok(())
    }

    /// Adds the deletions: tracked files of the generator's own that no job has written.
    fn finish(&self, project: &Project, generator: &Generator, gathered: Gathered) -> TrueFiles {
        let Gathered { products, failures, broken, has_jobs } = gathered;
        let tracked = tracked_products(&project.snapshot, generator);
        let has_written =
            generator.writes.is_empty() || products.keys().any(|it| generator.owns(it));
        let is_idle = has_jobs && failures.is_empty() && (products.is_empty() || !has_written);
        if let Some(error) =
            broken.or_else(|| is_idle.then(|| anyhow!(wrote_nothing(&generator.name()))))
        {
            let mut paths = tracked.iter().map(|it| it.path.into()).collect_vec();
            paths.extend(paths.is_empty().then(|| generator.name().into()));
            return TrueFiles { files: Vec::new(), failures: vec![Failure { error, paths }] };
        }
        let unknown: HashSet<_> =
            failures.iter().flat_map(|it| &it.paths).map(|it| it.as_bstr()).collect();
        let is_gone = |it: &&Entry| {
            !products.contains_key(it.path) && !unknown.contains(it.path) && generator.owns(it.path)
        };
        let deletion = |file: &Entry| {
            let is_someones = self.is_only_copy(project, *file).unwrap_or(true);
            (
                file.path.into(),
                None,
                if is_someones { WorkingFile::Keep } else { WorkingFile::Replace },
            )
        };
        let mut files = tracked.iter().filter(is_gone).map(deletion).collect_vec();
        files.extend(products.into_iter().map(|(path, state)| {
            let is_shared = generator.lists(&generator.edits, &path);
            (path, Some(state), if is_shared { WorkingFile::Merge } else { WorkingFile::Replace })
        }));
        TrueFiles { files, failures }
    }

    /// Whether a staged file is in no commit and was never generated, as after a careless `git add`.
    fn is_only_copy(&self, project: &Project, file: Entry) -> Result<bool> {
        if !project.is_index() || file.unmerged || self.cache.stored(made_here(file)).is_some() {
            return Ok(false);
        }
        let held =
            project.parents()?.into_iter().map(|parent| project.repo.id_at(parent, file.path));
        held.process_results(|mut held| !held.contains(&Some(file.id)))
    }
}

/// What the jobs of one generator have given so far.
#[derive(Default)]
struct Gathered {
    products: BTreeMap<BString, FileState>,
    failures: Vec<Failure>,
    /// Why none of its files can be worked out.
    broken: Option<Error>,
    has_jobs: bool,
}

impl Gathered {
    fn add(&mut self, job: &Job, products: Products) {
        self.has_jobs = true;
        for (path, state) in products {
            if self.products.insert(path.clone(), state).is_some_and(|other| other != state) {
                self.broken = Some(anyhow!(
                    "{}: two folders of {} write {}; narrow `each`",
                    config::FILE,
                    job.generator.name(),
                    printable(path)
                ));
            }
        }
    }

    /// With no error of its own, the job shares the last one.
    fn fail(&mut self, job: &Job, error: Option<Error>) {
        let mut paths = job.products().map(|it| BString::from(it.path)).collect_vec();
        paths.extend(paths.is_empty().then(|| job.name().into()));
        match (self.failures.last_mut(), error) {
            (Some(last), error)
                if error.as_ref().is_none_or(|it| it.to_string() == last.error.to_string()) =>
            {
                last.paths.extend(paths);
            }
            (_, error) => {
                let error = error.unwrap_or_else(|| anyhow!("{} was not generated", job.name()));
                self.failures.push(Failure { error, paths });
            }
        }
    }
}

fn wrote_nothing(name: &str) -> String {
    format!(
        "the generator of {name} left no such file; correct the pattern (`FOLDER/**` names a folder's files), \
         use `output` for what the command prints, or `git rm` files that it no longer makes"
    )
}

/// Such a pattern names no file, and the command would quietly work without its data.
fn ensure_no_pattern_is_a_folder(project: &Project, job: &Job) -> Result<()> {
    let Generator { tools, inputs, writes, edits, .. } = job.generator;
    for pattern in [tools, inputs, writes, edits].into_iter().flat_map(|it| it.as_written()) {
        let folder = if pattern.starts_with('/') { b"" } else { job.folder };
        let path = path_in(folder, pattern.trim_matches('/').as_bytes());
        if project.snapshot.under(path).len() > 0 {
            let (name, pattern) = (job.generator.name(), printable(pattern.trim_end_matches('/')));
            bail!(
                "{}: the generator of {name} lists the folder {pattern}; write `{pattern}/**` for its files",
                config::FILE
            );
        }
    }
    Ok(())
}

/// Stands for all that the command sees, with the edited files in this state.
fn key<'e>(job: &'e Job, edited: impl Iterator<Item = Entry<'e>>) -> Result<Digest> {
    let head = serde_json::to_vec(&(job.generator, job.folder))?;
    let tools = job.tools.iter().filter(|tool| !job.edits(tool.path));
    Ok(cache::digest(&head, tools.chain(&job.inputs).copied().chain(edited)))
}

fn value<'e>(owned: impl Iterator<Item = Entry<'e>>) -> Digest {
    cache::digest(b"", owned)
}

/// A key that is stored if a generator has made this very file in this clone.
fn made_here(file: Entry) -> Digest {
    cache::digest(b"made", [file].into_iter())
}
