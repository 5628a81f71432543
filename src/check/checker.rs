//! Checking one snapshot after another, into one report.

use anyhow::{Context, Result, anyhow};
use indicatif::ProgressIterator;

use super::merge_commit::{self, Judgement};
use crate::config::{self, Config};
use crate::derive::{Feature, Gates, Planner, Project, generators};
use crate::repo::{ObjectId, Repo};
use crate::report::Report;
use crate::runner::Trust;
use crate::terminal;

pub struct Checker<'r> {
    repo: &'r Repo,
    trust: Trust,
    planner: Planner<'r>,
    judges_merges: bool,
    /// The text of a configuration to use in place of each commit's own.
    pub lent_config: Option<Vec<u8>>,
    pub report: Report,
}

impl<'r> Checker<'r> {
    /// With no `features`, it checks them all, and merge commits too.
    pub fn new(repo: &'r Repo, trust: Trust, features: &[Feature]) -> Self {
        let planner = Planner::new(repo, Gates::Run).trusting(trust).only(features);
        let judges_merges = features.is_empty();
        Self { repo, trust, planner, judges_merges, lent_config: None, report: Report::default() }
    }

    pub fn check_index(&mut self, mut project: Project) -> Result<()> {
        let plan = self.planner.plan(&mut project)?;
        self.report.add(self.repo, &plan, None)?;
        plan.complete().map(drop)
    }

    /// Goes on after a commit that cannot be checked, and then fails with the first such.
    pub fn check_commits(&mut self, commits: &[ObjectId]) -> Result<()> {
        let Some(&tip) = commits.last() else { return Ok(()) };
        let mut outcome = Ok(());
        for &commit in
            commits.iter().progress_with(terminal::progress("checking commits", commits.len()))
        {
            let checked = self.check_derived_files(commit).and(self.check_merge(commit, tip));
            outcome = outcome
                .and(checked.with_context(|| format!("in commit {:.12}", commit.to_string())));
        }
        outcome
    }

    fn check_derived_files(&mut self, commit: ObjectId) -> Result<()> {
        let repo = self.repo;
        let mut project = match &self.lent_config {
            Some(text) => {
                let snapshot = repo.tree(repo.tree_of(commit)?)?;
                Project::from_snapshot(
                    repo,
                    snapshot,
                    Config::parse(text)?,
                    repo.parents_of(commit)?,
                )
            }
            None if repo.id_at(commit, config::FILE)?.is_some() => {
                Project::from_commit(repo, commit)?
            }
            None => {
                self.report.unconfigured.push(commit.to_string());
                return Ok(());
            }
        };
        let plan = self.planner.plan(&mut project)?;
        self.report.add(repo, &plan, Some(commit))?;
        plan.complete().map(drop).map_err(|error| match generators::unapproved(&project) {
            Ok(waiting) if !waiting.is_empty() => match self.lent_config {
                Some(_) => anyhow!(
                    "{error}\nonly `trueup trust --always` approves tools as they were then"
                ),
                None => anyhow!("{error}\ngive `trueup trust` the same `--rev` or `--range`"),
            },
            _ => error,
        })
    }

    fn check_merge(&mut self, commit: ObjectId, tip: ObjectId) -> Result<()> {
        if self.judges_merges {
            match merge_commit::judge(
                self.repo,
                self.trust,
                commit,
                tip,
                self.lent_config.as_deref(),
            )? {
                Judgement::Faults(faults) => self.report.add_merge_faults(faults, commit),
                Judgement::LacksHistory => self.report.unjudged_merges.push(commit.to_string()),
            }
        }
        Ok(())
    }
}
