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
mod sign;
mod signer;
mod switch;

use anyhow::Result;

use self::chain::Chain;
use self::commit::{Commit, Successors};
use self::draft::Replacement;
use self::protection::Protection;
use self::signer::Signer;
use super::raises;
use crate::repo::{ObjectId, Repo};

pub use commit::is_empty;
pub use notes::copy_notes;
pub use protection::{Occasion, Replaceable, is_turned_off};

pub struct Settlement {
    pub head: ObjectId,
    /// The commits to look at again, if the operation goes on.
    pub pending: Vec<ObjectId>,
    pub found_stale: bool,
    /// Whether a commit is still stale, or may be.
    pub left_stale: bool,
    pub oldest_replaced: Option<ObjectId>,
}

/// `made` lists the operation's commits, oldest first. No other commit is replaced.
pub fn settle(
    repo: &Repo,
    occasion: Occasion,
    made: &[ObjectId],
    head: ObjectId,
) -> Result<Settlement> {
    let chain = Chain::find(repo, made, head)?;
    let draft = draft::draft(repo, &chain, Protection::new(repo, &chain, occasion))?;
    let mut settlement = Settlement {
        head,
        pending: chain.unused.clone(),
        found_stale: !draft.is_empty(),
        left_stale: !draft.protected.is_empty() || !draft.failures.is_empty(),
        oldest_replaced: None,
    };
    if !draft.replacements.is_empty() {
        match replace(repo, occasion, &chain, &draft.replacements) {
            Ok(successors) => {
                settlement.head = successors.get(&head).copied().unwrap_or(head);
                settlement.oldest_replaced = Some(draft.replacements[0].old);
                messages::replaced(&draft.replacements, &successors);
                let unmade = draft.protected.iter().map(|(_, old, moves)| (*old, &moves[..]));
                raises::note_replaced(repo, &successors, unmade)?;
                messages::emptied(&emptied(repo, &draft.replacements, &successors)?);
            }
            Err(error) => {
                settlement.pending = made.to_vec();
                settlement.left_stale = true;
                messages::not_replaced(&draft.replacements, &error);
            }
        }
    }
    messages::left_stale(&draft);
    Ok(settlement)
}

fn replace(
    repo: &Repo,
    occasion: Occasion,
    chain: &Chain,
    replacements: &[Replacement],
) -> Result<Successors> {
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
    switch::switch(repo, occasion, chain, &successors, tip.map_or(&[], |it| &it.moves))?;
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
