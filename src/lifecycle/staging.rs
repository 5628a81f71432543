//! Making the index true before git commits it.

use std::env;

use anyhow::Result;
use itertools::Itertools;

use super::handoff::{Handoff, IndexStamp, Staged, StoredId};
use super::hooks::Hook;
use super::moves::{self, Move};
use super::raises::{self, Raises};
use super::safe_point::Verdict;
use super::{idle_mark, own_changes, state};
use crate::derive::{Gates, Plan, Planner, Project};
use crate::repo::{Destination, Repo};
use crate::report;
use crate::terminal;
use crate::text::{first_few, printable};

/// Runs the gates, then regenerates and stages. Returns whether the commit may go ahead.
pub fn pre_commit(repo: &Repo) -> Result<bool> {
    idle_mark::clear(repo);
    let moment = state::observe(repo, Hook::PreCommit);
    let may_stage = moment.verdict() == Verdict::Now;
    if may_stage && !moment.has_temporary_index {
        // An earlier post-commit may have been cut short.
        catch_up(repo, &Handoff::read(repo))?;
    }
    let mut project = Project::from_index(repo)?;
    if !project.is_configured() {
        return Ok(true);
    }
    let planner = Planner::new(repo, Gates::Run).with_cache();
    let mut plan = planner.plan(&mut project)?;
    if own_changes::approve(&project, &plan, &moment)? {
        plan = planner.plan(&mut project)?;
    }
    report::text::show_faults(&plan);
    let plan = plan.complete()?;
    if !plan.faults.is_empty() {
        terminal::note("the commit is refused; `git commit --no-verify` skips the gates");
        return Ok(false);
    }
    raises::note_coming(&project)?;
    if !may_stage {
        // The commit is settled once the sequence allows it.
        return Ok(true);
    }

    let staged = match moment.has_temporary_index {
        true => stage_provisionally(&project, &plan)?,
        false => stage(&project, &plan, Destination::IndexAndFiles).map(|()| None)?,
    };
    let is_finished =
        staged.is_none() && moment.sequences.is_empty() && !Raises::read(repo).are_coming();
    if is_finished && idle_mark::set(repo) {
        Handoff::clear(repo);
        return Ok(true);
    }
    let handoff = Handoff { staged, true_index: IndexStamp::of_index(repo), ..Handoff::default() };
    match handoff.write(repo) {
        // Without the handoff, post-commit is only slower.
        Err(_) if handoff.staged.is_none() => Ok(true),
        written => written.map(|()| true),
    }
}

fn stage(project: &Project, plan: &Plan, destination: Destination) -> Result<()> {
    let updates = plan.updates();
    let edited = project.repo.stage(&project.snapshot, &updates, destination)?;
    if !updates.is_empty() {
        let paths = first_few(updates.iter().map(|update| printable(&update.path)));
        terminal::note(format_args!("updated {paths}"));
    }
    report::text::warn_of_edits(&edited);
    Ok(())
}

/// An aborted commit discards its index, so the real one and the working files wait for post-commit.
fn stage_provisionally(project: &Project, plan: &Plan) -> Result<Option<Staged>> {
    let repo = project.repo;
    let head = repo.head()?.map(StoredId);
    // This hook may have run once already for the same commit.
    let earlier = Handoff::read(repo).staged.filter(|staged| staged.head == head);
    let mut earlier = earlier.map(|staged| staged.moves).unwrap_or_default();
    earlier.retain(|step| step.ends_in(&project.snapshot));
    let planned = plan.changes.iter().map(Move::from).collect_vec();

    if env::var_os("PRE_COMMIT").is_none() {
        stage(project, plan, Destination::Index)?;
    } else {
        // pre-commit and prek fail a hook after which `git diff` differs.
        stage(project, plan, Destination::IndexAndFiles)?;
        follow_in_next_index(repo, &planned)?;
    }
    let moves = moves::extended(earlier, planned);
    Ok((!moves.is_empty()).then_some(Staged { head, moves }))
}

/// `git commit PATH` commits one temporary index, and keeps the real one's successor in another.
fn follow_in_next_index(repo: &Repo, moves: &[Move]) -> Result<()> {
    let next_index = repo.git_dir().join("index.lock");
    if repo.index_file().file_name() == next_index.file_name() || !next_index.exists() {
        return Ok(());
    }
    let mut next = Repo::for_hook()?;
    next.use_index(next_index);
    moves::follow(&next, &next.index()?, moves, Destination::Index)
}

/// After `git commit -a` or `git commit PATH`, brings the real index and the working files along.
pub fn catch_up(repo: &Repo, handoff: &Handoff) -> Result<()> {
    let Some(staged) = &handoff.staged else { return Ok(()) };
    let Some(head) = repo.head()? else { return Ok(()) };
    let index = repo.index()?;
    let mut committed = Vec::new();
    for step in &staged.moves {
        let holds_result = |commit| anyhow::Ok(repo.file_at(commit, &step.path)? == step.to);
        // A move that only undid an edit leaves no trace in the commit, which may be another one.
        let undid_edit = staged.head.map_or(Ok(false), |before| holds_result(before.0))?;
        let was_committed = handoff.vouches_for_index(repo)
            || (staged.head != Some(StoredId(head)) && (!undid_edit || step.starts_in(&index)));
        if was_committed && holds_result(head)? {
            committed.push(step.clone());
        }
    }
    moves::follow(repo, &index, &committed, Destination::IndexAndFiles)?;
    Handoff { staged: None, ..Handoff::read(repo) }.write(repo)
}
