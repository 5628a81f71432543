//! Replacing the stale commits that the running operation has made.
//!
//! In order: find which of them are in use (`chain`), work out their true trees (`draft`) unless
//! they must stay (`protection`), write the new commits (`commit`, `signer`), and only then change
//! what the user can see (`notes`, `switch`). A failure on the way leaves the old commits in place.

mod chain;
mod commit;
mod draft;
mod messages;
mod notes;
mod progress;
mod protection;
mod refs;
mod sign;
mod signer;
mod switch;

use std::collections::HashMap;

use anyhow::Result;

use self::chain::Chain;
use self::commit::Commit;
use self::draft::Replacement;
use self::protection::Protection;
use self::signer::Signer;
use super::Hook;
use crate::repo::{ObjectId, Repo};

pub use commit::is_empty;
pub use notes::copy_notes;
pub use protection::is_turned_off;

/// The new id of each replaced commit.
type Successors = HashMap<ObjectId, ObjectId>;

/// What git's state allows to be replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Everything,
    /// The tip may get new parents, and keeps its tree.
    BelowTip,
    Nothing,
}

pub struct Outcome {
    pub head: ObjectId,
    /// The commits to look at again, if the operation goes on.
    pub pending: Vec<ObjectId>,
    pub found_stale: bool,
}

/// `made` lists the operation's commits, oldest first. No other commit is replaced.
pub fn settle(
    repo: &Repo,
    hook: Hook,
    made: &[ObjectId],
    head: ObjectId,
    scope: Scope,
) -> Result<Outcome> {
    let chain = Chain::find(repo, made, head)?;
    let draft = draft::draft(repo, &chain, Protection::new(repo, &chain, hook, scope))?;
    let mut outcome =
        Outcome { head, pending: chain.unused.clone(), found_stale: !draft.is_empty() };
    if !draft.replacements.is_empty() {
        match replace(repo, &chain, &draft.replacements) {
            Ok(successors) => {
                outcome.head = successors.get(&head).copied().unwrap_or(head);
                messages::replaced(&draft.replacements, &successors);
                messages::emptied(&emptied(repo, &draft.replacements, &successors)?);
            }
            Err(error) => {
                outcome.pending = made.to_vec();
                messages::not_replaced(&draft.replacements, &error);
            }
        }
    }
    messages::left_stale(&draft);
    Ok(outcome)
}

fn replace(repo: &Repo, chain: &Chain, replacements: &[Replacement]) -> Result<Successors> {
    let mut successors = Successors::new();
    let mut signer = Signer::new(repo);
    for Replacement { old, moves } in replacements {
        let commit = Commit::read(repo, *old)?;
        let unsigned = commit.edited(commit::write_tree(repo, *old, moves)?, &successors);
        let new = if commit.is_signed() {
            signer.sign_like(*old, &unsigned)
        } else {
            unsigned.write(repo)
        };
        successors.insert(*old, new?);
    }
    let pairs: Vec<_> = replacements.iter().map(|it| (it.old, successors[&it.old])).collect();
    copy_notes(repo, &pairs)?;
    let tip = replacements.iter().find(|it| it.old == chain.head);
    switch::switch(repo, chain, &successors, tip.map_or(&[], |it| &it.moves))?;
    Ok(successors)
}

/// The new commits that change nothing, since the old ones changed only derived files.
fn emptied(
    repo: &Repo,
    replacements: &[Replacement],
    successors: &Successors,
) -> Result<Vec<ObjectId>> {
    let mut emptied = Vec::new();
    for Replacement { old, .. } in replacements {
        if is_empty(repo, successors[old])? && !is_empty(repo, *old)? {
            emptied.push(successors[old]);
        }
    }
    Ok(emptied)
}
