//! The one gate through which a repository's code comes to run.

use std::fmt;
use std::sync::OnceLock;

use anyhow::{Result, bail};

use super::approval;
use super::code::Code;
use super::contents::Leftovers;
use super::environment::Environment;
use super::folder::Folder;
use super::pool::Pool;
use crate::repo::{Entry, ObjectId, Repo, Snapshot};
use crate::text::printable;

/// Which code may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// What `trueup trust` has approved.
    ThisClone,
    Nothing,
    /// The code as it is in this commit, and with none of the caller's credentials: for CI.
    Commit(ObjectId),
}

/// Why some code did not run, with the remedy.
#[derive(Debug)]
pub struct NotApproved(String);

impl NotApproved {
    /// Under [`Trust::Commit`], for code whose file at `path` is not the trusted one.
    pub fn for_changed(path: &[u8], code: &Code) -> Self {
        Self(format!(
            "{} differs from the base branch, so `{}` is not run for {}; merge this in a clone",
            printable(path),
            code.summary,
            code.name
        ))
    }
}

impl fmt::Display for NotApproved {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for NotApproved {}

pub struct Runner<'r> {
    repo: &'r Repo,
    trust: Trust,
    trusted_files: OnceLock<Snapshot>,
    pool: OnceLock<Pool>,
}

impl<'r> Runner<'r> {
    pub fn new(repo: &'r Repo, trust: Trust) -> Self {
        Self { repo, trust, trusted_files: OnceLock::new(), pool: OnceLock::new() }
    }

    pub fn trust(&self) -> Trust {
        self.trust
    }

    /// The files of [`Trust::Commit`].
    pub fn trusted_files(&self) -> Result<Option<&Snapshot>> {
        let Trust::Commit(commit) = self.trust else { return Ok(None) };
        once(&self.trusted_files, || self.repo.tree(self.repo.tree_of(commit)?)).map(Some)
    }

    /// Fails with [`NotApproved`] unless the code may run.
    pub fn permit(&self, code: &Code) -> Result<()> {
        let Code { name, summary, .. } = code;
        if let Some(trusted) = self.trusted_files()? {
            let differs =
                |tool: &&Entry| trusted.get(tool.path).is_none_or(|it| it.state() != tool.state());
            if let Some(tool) = code.tools.iter().find(differs) {
                bail!(NotApproved::for_changed(tool.path, code));
            }
        } else if self.trust == Trust::Nothing {
            bail!(NotApproved(format!("{name} needs `{summary}`, and no tool is run here")));
        } else if !approval::is_granted(self.repo, code)? {
            bail!(NotApproved(format!(
                "{name} may be stale: its generator, `{summary}`, is new or changed and not approved in this clone; \
                 review it, then run `trueup trust`"
            )));
        }
        Ok(())
    }

    /// A folder that holds exactly the tools and these inputs. Of two for one path, the later holds.
    pub fn folder(&self, code: &Code, inputs: &[Entry]) -> Result<Folder<'_>> {
        let mut folder = self.folder_as_left(code, code.name.as_bytes())?;
        folder.fill(&[&code.tools[..], inputs].concat(), Leftovers::None)?;
        Ok(folder)
    }

    /// A folder as the last run that gave this `purpose` left it, if there is a free one.
    pub fn folder_as_left(&self, code: &Code, purpose: &[u8]) -> Result<Folder<'_>> {
        self.permit(code)?;
        let is_sealed = self.trust != Trust::ThisClone;
        let make = || if is_sealed { Pool::temporary() } else { Pool::of_user(self.repo) };
        let pool = once(&self.pool, make)?;
        let environment = match is_sealed {
            true => Environment::sealed(self.repo.root(), &pool.empty_home()?),
            false => Environment::of_user(self.repo.root()),
        };
        Folder::open(self.repo, pool.lease(self.repo, purpose)?, environment)
    }
}

fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}
