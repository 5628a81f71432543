//! Why a stale commit must stay as it is, although the running operation made it.

use std::collections::HashSet;
use std::fmt;

use anyhow::Result;

use super::chain::Chain;
use super::{Scope, progress, refs};
use crate::lifecycle::Hook;
use crate::repo::{ObjectId, Repo};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reason {
    TurnedOff,
    StateUnknown,
    HeadMoved,
    Reached,
    TreeFixed,
}

impl fmt::Display for Reason {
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
    hook: Hook,
    scope: Scope,
    /// Looked up at the first stale commit, since it costs processes.
    free: Option<Free>,
}

/// The commits that may be replaced, and why the others may not.
struct Free {
    commits: HashSet<ObjectId>,
    otherwise: Reason,
}

impl<'a> Protection<'a> {
    pub fn new(repo: &'a Repo, chain: &'a Chain, hook: Hook, scope: Scope) -> Self {
        Self { repo, chain, hook, scope, free: None }
    }

    /// What keeps a commit's tree from changing. Other than `TreeFixed`, a reason holds for the
    /// commit's ancestors too, so its parents have not changed either.
    pub fn reason(&mut self, commit: ObjectId) -> Result<Option<Reason>> {
        let free = match self.free.take() {
            Some(known) => known,
            None => self.look_up()?,
        };
        let free = self.free.insert(free);
        Ok(if !free.commits.contains(&commit) {
            Some(free.otherwise)
        } else if self.scope == Scope::BelowTip && commit == self.chain.head {
            Some(Reason::TreeFixed)
        } else {
            None
        })
    }

    fn look_up(&self) -> Result<Free> {
        let otherwise = if self.scope == Scope::Nothing {
            Reason::StateUnknown
        } else if is_turned_off(self.repo)? {
            Reason::TurnedOff
        } else if self.head_has_moved() {
            Reason::HeadMoved
        } else {
            return Ok(Free { commits: self.unreached()?, otherwise: Reason::Reached });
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
        self.hook != Hook::PostRewrite
            && refs::newest_log_entry(self.repo, "HEAD".as_ref()).is_some_and(is_move)
    }

    fn unreached(&self) -> Result<HashSet<ObjectId>> {
        let rebased = progress::rebased_branch(self.repo);
        let mut refs = refs::list(self.repo, &["refs/heads", "refs/tags", "refs/remotes"])?;
        refs.retain(|it| !it.is_checked_out && Some(&*it.name) != rebased.as_ref());
        let mut others = self.chain.foreign_neighbours(self.repo)?;
        others.extend(refs.iter().map(|it| it.id));
        refs::unreached(self.repo, &self.chain.commits, &others)
    }
}

/// Whether the user has asked that no commit be replaced.
pub fn is_turned_off(repo: &Repo) -> Result<bool> {
    let setting = ["config", "--type=bool", "--default=true", "--get", "trueup.replace"];
    Ok(repo.git(setting).text()? == "false")
}
