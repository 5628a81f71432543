//! What each hook other than pre-commit does.

use std::env;

use anyhow::Result;

use super::ledger::Ledger;
use super::memo::{Id, LastPick, Memo, Settled, Stamp};
use super::safe_point::{Moment, Sequence, Verdict};
use super::settle::{self, Scope};
use super::{Hook, aside, last_patch, resolution, staging, state};
use crate::repo::{ObjectId, Repo};

pub fn handle(repo: &Repo, hook: Hook, arguments: &[String]) -> Result<()> {
    let moment = || state::observe(repo, hook);
    match hook {
        Hook::PostCommit => post_commit(repo, &moment()),
        Hook::PostMerge if !made_merge_commit(repo)? => Ok(()),
        Hook::PostMerge | Hook::PostApplypatch => after_new_commit(repo, &moment(), None),
        Hook::PostRewrite => post_rewrite(repo, &moment(), arguments),
        Hook::PrepareCommitMsg => prepare_commit_msg(repo, &moment(), arguments),
        Hook::PostIndexChange => resolution::post_index_change(repo, arguments),
        Hook::PreCommit => Ok(()),
    }
}

fn post_commit(repo: &Repo, moment: &Moment) -> Result<()> {
    let memo = Memo::read(repo);
    let is_true = memo.vouches_for_index(repo);
    staging::catch_up(repo, &memo)?;
    let last_pick = match memo.last_pick {
        Some(pick) if !moment.is_picking() && is_commit_of(repo, &pick)? => Some(pick),
        _ => None,
    };
    if is_true && last_pick.is_none() && moment.sequences.is_empty() {
        return Ok(());
    }
    after_new_commit(repo, moment, last_pick)
}

/// A fast-forward and a squash run post-merge too, but without `MERGE_HEAD`.
fn made_merge_commit(repo: &Repo) -> Result<bool> {
    let Some(head) = repo.head()? else { return Ok(false) };
    Ok(repo.git_dir().join("MERGE_HEAD").exists() && repo.parents_of(head)?.len() > 1)
}

/// `HEAD` is a commit that git has just made. This is the only way in which one becomes ours.
fn after_new_commit(repo: &Repo, moment: &Moment, last_pick: Option<LastPick>) -> Result<()> {
    let Some(head) = repo.head()? else { return Ok(()) };
    let is_second_call = |it: Settled| it.new == Id(head) && it.index == Stamp::of_index(repo);
    if Memo::read(repo).settled.is_some_and(is_second_call) {
        return Ok(());
    }
    let mut ledger = Ledger::open(repo);
    let earlier = last_pick.iter().flat_map(|pick| &pick.earlier_commits).map(|id| id.0);
    ledger.add(earlier.chain([head]))?;
    let tree_is_fixed = || match moment.hook {
        Hook::PostApplypatch => last_patch::was_applied_by_hand(repo, head),
        // `--continue` never makes an empty commit.
        _ => Ok(last_pick.is_some_and(|pick| pick.tree_is_fixed) && !settle::is_empty(repo, head)?),
    };
    let scope = match moment.verdict() {
        Verdict::Later => return Ok(()),
        Verdict::Unknown => Scope::Nothing,
        Verdict::Now if !tree_is_fixed()? => Scope::Everything,
        // A rebase around the range or the patches will have a better chance.
        Verdict::Now if matches!(moment.sequences[..], [Sequence::Rebase { .. }, ..]) => {
            return Ok(());
        }
        Verdict::Now => Scope::BelowTip,
    };
    settle_ledger(repo, moment, &mut ledger, head, scope)
}

fn post_rewrite(repo: &Repo, moment: &Moment, arguments: &[String]) -> Result<()> {
    let Some(head) = repo.head()? else { return Ok(()) };
    // Git copies an amended commit's notes after post-commit, to the commit that it made itself.
    if arguments != ["rebase"]
        && let Some(settled) = Memo::read(repo).settled
        && settled.new == Id(head)
        && settled.old != settled.new
    {
        settle::copy_notes(repo, &[(settled.old.0, head)])?;
        Memo { settled: Some(Settled { old: settled.new, ..settled }), ..Memo::default() }
            .write(repo)?;
    }
    // The only chance for a rebase whose last pick was skipped or dropped.
    let mut ledger = Ledger::open(repo);
    if moment.verdict() == Verdict::Now && !ledger.commits().is_empty() {
        settle_ledger(repo, moment, &mut ledger, head, Scope::Everything)?;
    }
    Ok(())
}

fn settle_ledger(
    repo: &Repo,
    moment: &Moment,
    ledger: &mut Ledger,
    head: ObjectId,
    scope: Scope,
) -> Result<()> {
    let outcome = settle::settle(repo, moment.hook, ledger.commits(), head, scope)?;
    ledger.keep_only(outcome.pending)?;
    if outcome.found_stale || Memo::read(repo).last_pick.is_some() {
        let settled =
            Settled { old: Id(head), new: Id(outcome.head), index: Stamp::of_index(repo) };
        Memo { settled: Some(settled), ..Memo::default() }.write(repo)?;
    }
    Ok(())
}

fn prepare_commit_msg(repo: &Repo, moment: &Moment, arguments: &[String]) -> Result<()> {
    aside::mark(repo, moment, arguments.get(1).map(String::as_str))?;
    carry_past_last_pick(repo, moment)
}

/// When `git commit` makes the last pick of a range, it removes the ledger before post-commit.
fn carry_past_last_pick(repo: &Repo, moment: &Moment) -> Result<()> {
    if !matches!(
        moment.sequences[..],
        [.., Sequence::Picks { is_last: true, awaits_commit: true, .. }]
    ) {
        return Ok(());
    }
    let last_pick = LastPick {
        parent: repo.head()?.map(Id),
        author_date: author_date(),
        earlier_commits: Ledger::open(repo).commits().iter().copied().map(Id).collect(),
        tree_is_fixed: moment.verdict() != Verdict::Now,
    };
    Memo { last_pick: Some(last_pick), ..Memo::read(repo) }.write(repo)
}

/// The commit that was being prepared may have been given up, and another made since.
fn is_commit_of(repo: &Repo, pick: &LastPick) -> Result<bool> {
    let Some(head) = repo.head()? else { return Ok(false) };
    let parent = repo.parents_of(head)?.first().copied().map(Id);
    Ok(pick.parent == parent && pick.author_date == author_date())
}

/// `git commit` gives each of its hooks the same one.
fn author_date() -> Option<String> {
    env::var("GIT_AUTHOR_DATE").ok()
}
