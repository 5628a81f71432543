//! Putting the new commits in the place of the old ones.
//!
//! Git cannot change the index and a ref in one step. The index goes first: if the process is
//! killed in between, the old commit is still there and the true files are staged on top of it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;
use bstr::{BString, ByteSlice};

use super::chain::Chain;
use super::commit::Successors;
use super::progress;
use super::protection::Occasion;
use crate::atomic;
use crate::lifecycle::moves::{self, Move};
use crate::lifecycle::refs;
use crate::repo::{Destination, ObjectId, Repo};
use crate::signals::Deferral;

pub fn switch(
    repo: &Repo,
    occasion: Occasion,
    chain: &Chain,
    successors: &Successors,
    moves: &[Move],
) -> Result<()> {
    let logs = match occasion {
        // A step of its own, which `git reset @{1}` undoes.
        Occasion::Mend => Reflogs { refs: Vec::new(), message: "trueup: mend".into() },
        _ if successors.contains_key(&chain.head) => Reflogs::ending_at(repo, chain.head),
        _ => Reflogs::default(),
    };

    let _signals = Deferral::begin();
    let records = progress::prepare(repo, successors)?;
    follow(repo, moves)?;
    if let Err(error) = update_refs(repo, chain, successors, &logs.message) {
        // Git may have been stopped after it moved the ref.
        let has_moved = successors
            .get(&chain.head)
            .is_some_and(|&new| repo.head().is_ok_and(|head| head == Some(new)));
        if !has_moved {
            let _ = follow(repo, &moves.iter().map(Move::reversed).collect::<Vec<_>>());
            return Err(error);
        }
    }
    records.into_iter().try_for_each(atomic::Replacement::commit)?;
    logs.drop_superseded_entries(repo);
    Ok(())
}

fn follow(repo: &Repo, moves: &[Move]) -> Result<()> {
    match moves {
        [] => Ok(()),
        _ => moves::follow(repo, &repo.index()?, moves, Destination::IndexAndFiles),
    }
}

/// One transaction, which fails if any of the refs has moved in the meantime.
fn update_refs(repo: &Repo, chain: &Chain, successors: &Successors, message: &[u8]) -> Result<()> {
    let labels = chain.labels.iter().map(|label| (label.name.as_bytes(), label.id));
    let mut commands = b"start\n".to_vec();
    for (name, old) in labels.chain([(&b"HEAD"[..], chain.head)]) {
        if let Some(new) = successors.get(&old) {
            commands.extend([b"update ", name, format!(" {new} {old}\n").as_bytes()].concat());
        }
    }
    commands.extend(b"commit\n");
    let message = if message.is_empty() { b"trueup: settle" } else { message };
    let git = repo.git(["update-ref", "--stdin", "-m"]).arg(OsStr::from_bytes(message));
    git.stdin(commands).run().map(drop)
}

/// The reflogs of `HEAD` and its branch. The new commit's entry takes the place and the message of
/// the old one's, so that `@{1}` still means "before the operation".
#[derive(Default)]
struct Reflogs {
    refs: Vec<BString>,
    message: BString,
}

impl Reflogs {
    fn ending_at(repo: &Repo, old: ObjectId) -> Self {
        let branch = repo.git(["symbolic-ref", "--quiet", "HEAD"]).run().unwrap_or_default();
        let mut logs = Self::default();
        for name in [&b"HEAD"[..]].into_iter().chain(branch.lines()) {
            let newest = refs::newest_log_entry(repo, OsStr::from_bytes(name));
            if let Some(entry) = newest.filter(|entry| entry.id == old) {
                logs.refs.push(name.into());
                logs.message = entry.message;
            }
        }
        logs
    }

    /// Best effort: an entry too many harms nothing.
    fn drop_superseded_entries(&self, repo: &Repo) {
        let entries: Vec<_> = self.refs.iter().map(|name| [name, &b"@{1}"[..]].concat()).collect();
        if !entries.is_empty() {
            let entries = entries.iter().map(|entry| OsStr::from_bytes(entry));
            let _ = repo.git(["reflog", "delete", "--rewrite"]).args(entries).run();
        }
    }
}
