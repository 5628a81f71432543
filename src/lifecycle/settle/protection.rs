//! Why a stale commit must stay as it is, although the running operation made it.

use std::collections::HashSet;
use std::fmt;

use anyhow::Result;

use super::chain::Chain;
use super::progress;
use crate::lifecycle::hooks::Hook;
use crate::lifecycle::refs;
use crate::repo::{ObjectId, Repo};

/// Who asks for commits to be replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Hook(Hook, Replaceable),
    /// The user, with `trueup mend`.
    Mend,
}

/// What git's state allows to be replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replaceable {
    Everything,
    /// The tip may get new parents, and keeps its tree.
    BelowTip,
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Obstacle {
    TurnedOff,
    StateUnknown,
    HeadMoved,
    Reached,
    TreeFixed,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::TurnedOff => "trueup.replace is off",
            Self::StateUnknown => {
                "git is in a rebase, am or cherry-pick whose state cannot be read (see `git status`)"
            }
            Self::HeadMoved => "HEAD has moved since git made a commit",
            Self::Reached => "a tag, another branch or somebody else's commit has reached it",
            Self::TreeFixed => "git does not allow a resolved last pick or patch to change now",
        })
    }
}

pub struct Protection<'a> {
    repo: &'a Repo,
    chain: &'a Chain,
    occasion: Occasion,
    /// Looked up at the first stale commit, since it costs processes.
    free: Option<Free>,
}

/// The commits that may be replaced, and why the others may not.
struct Free {
    commits: HashSet<ObjectId>,
    otherwise: Obstacle,
}

impl<'a> Protection<'a> {
    pub fn new(repo: &'a Repo, chain: &'a Chain, occasion: Occasion) -> Self {
        Self { repo, chain, occasion, free: None }
    }

    /// What keeps a commit's tree from changing. Other than `TreeFixed`, a obstacle holds for the
    /// commit's ancestors too, so its parents have not changed either.
    pub fn obstacle(&mut self, commit: ObjectId) -> Result<Option<Obstacle>> {
        let free = match self.free.take() {
            Some(known) => known,
            None => self.look_up()?,
        };
        let free = self.free.insert(free);
        Ok(if !free.commits.contains(&commit) {
            Some(free.otherwise)
        } else if matches!(self.occasion, Occasion::Hook(_, Replaceable::BelowTip))
            && commit == self.chain.head
        {
            Some(Obstacle::TreeFixed)
        } else {
            None
        })
    }

    fn look_up(&self) -> Result<Free> {
        let Occasion::Hook(hook, replaceable) = self.occasion else {
            // Other branches keep the old commits, as they do in a rebase.
            return self.unreached_by(&["refs/tags", "refs/remotes"]);
        };
        let otherwise = if replaceable == Replaceable::Nothing {
            Obstacle::StateUnknown
        } else if is_turned_off(self.repo)? {
            Obstacle::TurnedOff
        } else if hook != Hook::PostRewrite && self.head_has_moved() {
            Obstacle::HeadMoved
        } else {
            return self.unreached_by(&["refs/heads", "refs/tags", "refs/remotes"]);
        };
        Ok(Free { commits: HashSet::new(), otherwise })
    }

    /// Another program's hook, run before ours, may have checked out something else.
    fn head_has_moved(&self) -> bool {
        let is_move = |entry: refs::LogEntry| {
            ["checkout: moving from ", "reset: moving to "]
                .iter()
                .any(|start| entry.message.starts_with(start.as_bytes()))
        };
        refs::newest_log_entry(self.repo, "HEAD".as_ref()).is_some_and(is_move)
    }

    fn unreached_by(&self, prefixes: &[&str]) -> Result<Free> {
        let rebased = progress::rebased_branch(self.repo);
        let mut refs = refs::list(self.repo, prefixes)?;
        refs.retain(|it| !it.is_checked_out && Some(&*it.name) != rebased.as_ref());
        let mut others = self.chain.foreign_neighbours(self.repo)?;
        others.extend(refs.iter().map(|it| it.id));
        let commits = refs::unreached(self.repo, &self.chain.commits, &others)?;
        Ok(Free { commits, otherwise: Obstacle::Reached })
    }
}

/// Whether the user has asked that no commit be replaced.
pub fn is_turned_off(repo: &Repo) -> Result<bool> {
    let setting = ["config", "--type=bool", "--default=true", "--get", "trueup.replace"];
    Ok(repo.git(setting).text()? == "false")
}
