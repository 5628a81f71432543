//! Where hooks and drivers find trueup's programs.
//!
//! `node_modules`, a virtual environment and a whole worktree come and go, and a checkout may write
//! over what is in them. So the clone keeps its own links to programs that lie in such a place.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::lifecycle::Hook;
use crate::merge::{DRIVERS, Driver};
use crate::repo::Repo;

/// A folder of trueup's programs.
pub struct Programs(pub PathBuf);

impl Programs {
    pub fn beside_this_one() -> Result<Self> {
        let mut path =
            env::current_exe().and_then(fs::canonicalize).context("cannot find trueup")?;
        path.pop();
        Ok(Self(path))
    }

    pub fn kept_by(repo: &Repo) -> Self {
        Self(repo.private_dir().join("bin"))
    }

    /// The running programs, in a place that lasts as long as the clone does. Also returns whether
    /// anything changed.
    pub fn make_lasting(repo: &Repo) -> Result<(Self, bool)> {
        let (running, kept) = (Self::beside_this_one()?, Self::kept_by(repo));
        if !running.may_vanish(repo) {
            return Ok((running, false));
        }
        let outdated = kept.differing_from(&running);
        for name in &outdated {
            keep(&running.0.join(name), &kept.0.join(name)).with_context(|| {
                format!("cannot copy {name} to {} (check that the disk has room)", kept.0.display())
            })?;
        }
        Ok((kept, !outdated.is_empty()))
    }

    /// The names of the other folder's programs that this one lacks, or has in another version.
    pub fn differing_from(&self, other: &Self) -> Vec<String> {
        let hooks = Hook::ALL.into_iter().map(Hook::binary).dedup().chain(["trueup"]);
        let names = hooks.map(String::from).chain(DRIVERS.iter().map(Driver::binary));
        let differs = |name: &String| {
            let (own, other) = (self.0.join(name), other.0.join(name));
            other.exists() && !is_same(&own, &other).unwrap_or(false)
        };
        names.filter(differs).collect()
    }

    fn may_vanish(&self, repo: &Repo) -> bool {
        // Every worktree but the main one has a `.git` file that leads here.
        let is_worktree = |folder: &Path| {
            gix::discover::path::from_gitdir_file(&folder.join(".git"))
                .is_ok_and(|git_dir| git_dir.starts_with(repo.common_dir()))
        };
        self.0.ancestors().any(|folder| {
            folder.ends_with("node_modules")
                || folder == repo.root()
                || folder.join(".git") == repo.common_dir()
                || is_worktree(folder)
        })
    }
}

fn is_same(one: &Path, other: &Path) -> io::Result<bool> {
    let (a, b) = (one.metadata()?, other.metadata()?);
    Ok((a.dev(), a.ino()) == (b.dev(), b.ino())
        || (a.len() == b.len() && fs::read(one)? == fs::read(other)?))
}

/// A hook may be running the old file, so the new one takes its place in one step.
fn keep(program: &Path, place: &Path) -> io::Result<()> {
    let folder = place.parent().unwrap_or(place);
    fs::create_dir_all(folder)?;
    let staging = tempfile::tempdir_in(folder)?;
    let new = staging.path().join("program");
    // A link takes no room, but cannot cross file systems.
    if fs::hard_link(program.canonicalize()?, &new).is_err() {
        fs::copy(program, &new)?;
    }
    // Some package managers unpack as executable only what a package declares as a command.
    if new.metadata()?.mode() & 0o100 == 0 {
        fs::set_permissions(&new, Permissions::from_mode(0o755))?;
    }
    fs::rename(new, place)
}
