//! The jobs that follow a push to the main branch: mending it, and syncing its pull requests.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::gh;
use super::log::Log;
use crate::glob::Globs;
use crate::repo::{ObjectId, Repo};
use crate::sync::{Branch, Push, Remote, Standing, Syncer};

/// Starts the names of the branches that mend a protected one.
const MEND_PREFIX: &str = "trueup/mend-";

pub struct Upkeep<'r>(Syncer<'r>);

impl<'r> Upkeep<'r> {
    pub fn new(repo: &'r Repo, base: &'r str) -> Self {
        Self(Syncer { remote: Remote { repo, name: "origin" }, base, push: true })
    }

    /// Commits the true files if the base is stale, or proposes them if it is protected.
    pub fn mend(&self, log: &mut Log) -> Result<()> {
        for branch in self.0.sync(&[self.0.base.to_owned()])? {
            let text = match &branch.standing {
                Standing::Refused { commit, .. } => self.propose(*commit)?,
                Standing::Conflicts { .. } | Standing::Failed { .. } => bail!("{branch}"),
                _ => branch.to_string(),
            };
            log.section("Derived files", &text)?;
        }
        Ok(())
    }

    fn propose(&self, commit: ObjectId) -> Result<String> {
        let Syncer { remote, base, .. } = &self.0;
        let open = gh::open_branches(base)?.into_iter().find(|it| it.starts_with(MEND_PREFIX));
        if let Some(open) = open {
            // Syncing gives it the files that are true now.
            let synced = self.0.sync(&[open])?.iter().join("");
            return Ok(format!("{base} is stale, and a pull request for that is open\n{synced}"));
        }
        let branch = format!("{MEND_PREFIX}{}", commit.to_hex_with_len(12));
        let push = Push { branch: &branch, from: None, to: commit };
        if let [Some(reason)] = &remote.push(&[push])?[..] {
            bail!("cannot push {branch} (the token needs `contents: write`): {reason}");
        }
        let body = "A merge on the server left derived files stale. These are the true ones.";
        gh::open_pull_request(base, &branch, "Update the derived files", body)?;
        Ok(format!("{base} is stale and protected, so a pull request from {branch} mends it"))
    }

    /// A real conflict is the pull request's trouble, and does not fail the base's job.
    pub fn sync(&self, except: &Globs, log: &mut Log) -> Result<()> {
        let mut names = gh::open_branches(self.0.base)?;
        names.retain(|name| !except.is_match(name));
        let mut branches = self.0.sync(&names)?;
        branches.sort_by_key(|it| !(it.needs_a_person() || it.has_failed()));

        let text =
            if branches.is_empty() { "none is open".into() } else { branches.iter().join("") };
        log.section("Pull requests", &text)?;
        for branch in branches.iter().filter(|it| it.needs_a_person()) {
            log.warn(&branch.to_string());
        }
        let failed =
            branches.iter().filter(|it| Branch::has_failed(it)).map(|it| &it.name).join(", ");
        ensure!(failed.is_empty(), "could not bring up to date: {failed}");
        Ok(())
    }
}
