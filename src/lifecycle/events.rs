//! What each hook other than pre-commit and pre-push does.

use anyhow::Result;

use super::handoff::{Handoff, IndexStamp, LastPick, Settled, StoredId, author_date};
use super::hooks::Hook;
use super::made_commits::MadeCommits;
use super::raises::{self, Raises};
use super::safe_point::{Moment, Sequence, Verdict};
use super::settle::{self, Occasion, Replaceable};
use super::{
    idle_mark, last_patch, lock_files, outside_commit, own_changes, resolution, staging, state,
    unseen_picks,
};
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
        Hook::PreCommit | Hook::PrePush => Ok(()),
    }
}

fn post_commit(repo: &Repo, moment: &Moment) -> Result<()> {
    if moment.sequences.is_empty() && idle_mark::applies(repo) {
        return Ok(());
    }
    let handoff = Handoff::read(repo);
    let is_true = handoff.vouches_for_index(repo) && !Raises::read(repo).are_coming();
    staging::catch_up(repo, &handoff)?;
    let last_pick = match handoff.last_pick {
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

/// `HEAD` is a commit that git has just made.
fn after_new_commit(repo: &Repo, moment: &Moment, last_pick: Option<LastPick>) -> Result<()> {
    let Some(head) = repo.head()? else { return Ok(()) };
    let is_second_call =
        |it: Settled| it.new == StoredId(head) && it.index == IndexStamp::of_index(repo);
    if Handoff::read(repo).settled.is_some_and(is_second_call) {
        return Ok(());
    }
    let mut made = MadeCommits::open(repo);
    let earlier = last_pick.iter().flat_map(|pick| &pick.earlier_commits).map(|id| id.0);
    made.add(earlier.chain([head]))?;
    raises::note_made(repo, moment, head)?;
    if moment.hook == Hook::PostMerge {
        lock_files::note_corrections(repo, head)?;
    }
    let tree_is_fixed = || match moment.hook {
        Hook::PostApplypatch => last_patch::was_applied_by_hand(repo, head),
        // `--continue` never makes an empty commit.
        _ => Ok(last_pick.is_some_and(|pick| pick.tree_is_fixed) && !settle::is_empty(repo, head)?),
    };
    let replaceable = match moment.verdict() {
        Verdict::Later => return Ok(()),
        Verdict::Unknown => Replaceable::Nothing,
        Verdict::Now if !tree_is_fixed()? => Replaceable::Everything,
        // A rebase around the range or the patches will have a better chance.
        Verdict::Now if matches!(moment.sequences[..], [Sequence::Rebase { .. }, ..]) => {
            return Ok(());
        }
        Verdict::Now => Replaceable::BelowTip,
    };
    settle_made(repo, moment, &mut made, head, replaceable)
}

fn post_rewrite(repo: &Repo, moment: &Moment, arguments: &[String]) -> Result<()> {
    let Some(head) = repo.head()? else { return Ok(()) };
    // Git copies an amended commit's notes after post-commit, to the commit that it made itself.
    if arguments != ["rebase"]
        && let Some(settled) = Handoff::read(repo).settled
        && settled.new == StoredId(head)
        && settled.old != settled.new
    {
        settle::copy_notes(repo, &[(settled.old.0, head)])?;
        Handoff { settled: Some(Settled { old: settled.new, ..settled }), ..Handoff::default() }
            .write(repo)?;
    }
    // The only chance for a rebase whose last pick was skipped or dropped.
    if moment.verdict() == Verdict::Now {
        settle_made(repo, moment, &mut MadeCommits::open(repo), head, Replaceable::Everything)?;
    }
    Ok(())
}

fn settle_made(
    repo: &Repo,
    moment: &Moment,
    made: &mut MadeCommits,
    head: ObjectId,
    replaceable: Replaceable,
) -> Result<()> {
    unseen_picks::recover(repo, made, head)?;
    if made.commits().is_empty() {
        return Ok(());
    }
    let settlement =
        settle::settle(repo, Occasion::Hook(moment.hook, replaceable), made.commits(), head)?;
    made.keep_only(settlement.pending)?;
    made.note_settled_tip(settlement.head)?;
    if settlement.found_stale || Handoff::read(repo).last_pick.is_some() {
        let settled = Settled {
            old: StoredId(head),
            new: StoredId(settlement.head),
            index: IndexStamp::of_index(repo),
        };
        Handoff { settled: Some(settled), ..Handoff::default() }.write(repo)?;
    }
    Ok(())
}

fn prepare_commit_msg(repo: &Repo, moment: &Moment, arguments: &[String]) -> Result<()> {
    outside_commit::mark(repo, moment, arguments.get(1).map(String::as_str))?;
    own_changes::approve_unverified(repo, moment);
    carry_past_last_pick(repo, moment)
}

/// When `git commit` makes the last pick of a range, it removes the list of its commits before post-commit.
fn carry_past_last_pick(repo: &Repo, moment: &Moment) -> Result<()> {
    if !matches!(
        moment.sequences[..],
        [.., Sequence::Picks { is_last: true, awaits_commit: true, .. }]
    ) {
        return Ok(());
    }
    let last_pick = LastPick {
        parent: repo.head()?.map(StoredId),
        author_date: author_date(),
        earlier_commits: MadeCommits::open(repo).commits().iter().copied().map(StoredId).collect(),
        tree_is_fixed: moment.verdict() != Verdict::Now,
    };
    Handoff { last_pick: Some(last_pick), ..Handoff::read(repo) }.write(repo)
}

/// The commit that was being prepared may have been given up, and another made since.
fn is_commit_of(repo: &Repo, pick: &LastPick) -> Result<bool> {
    let Some(head) = repo.head()? else { return Ok(false) };
    let parent = repo.parents_of(head)?.first().copied().map(StoredId);
    Ok(pick.parent == parent && pick.author_date == author_date())
}
