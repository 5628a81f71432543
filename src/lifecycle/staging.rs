//! Making the index true before git commits it.

use std::env;

use anyhow::Result;

use super::memo::{Id, Memo, Staged, Stamp};
use super::moves::{self, Move};
use super::safe_point::{Moment, Verdict};
use super::{Hook, state};
use crate::derive::{Gates, Plan, Planner, Project};
use crate::repo::{Reach, Repo};
use crate::report::{self, Report};
use crate::terminal;

/// Runs the gates, then regenerates and stages. Returns whether the commit may go ahead.
pub fn pre_commit(repo: &Repo) -> Result<bool> {
    let moment = state::observe(repo, Hook::PreCommit);
    let may_stage = moment.verdict() == Verdict::Now;
    if may_stage && !moment.has_temporary_index {
        // An earlier post-commit may have been cut short.
        catch_up(repo, &Memo::read(repo))?;
    }
    let mut project = Project::from_index(repo)?;
    if !project.is_configured() {
        return Ok(true);
    }
    let plan = Planner::new(repo, Gates::Run).plan(&mut project)?;
    if !plan.faults.is_empty() {
        terminal::eprint(report::text::render(&Report::of_faults(&plan)));
    }
    let plan = plan.complete()?;
    if !plan.faults.is_empty() {
        terminal::note("the commit is refused; `git commit --no-verify` skips the gates");
        return Ok(false);
    }
    if !may_stage {
        // The commit is settled once the sequence allows it.
        return Ok(true);
    }

    let mut memo = Memo::default();
    if moment.has_temporary_index && !plan.changes.is_empty() {
        memo.staged = Some(stage_provisionally(&project, &plan)?);
    } else {
        stage(&project, &plan, Reach::WorkingTree)?;
    }
    memo.true_index = Stamp::of_index(repo);
    match memo.write(repo) {
        // Without the memo, post-commit is only slower.
        Err(_) if memo.staged.is_none() => Ok(true),
        written => written.map(|()| true),
    }
}

fn stage(project: &Project, plan: &Plan, reach: Reach) -> Result<()> {
    report::text::warn_of_edits(&project.repo.stage(&project.snapshot, &plan.updates(), reach)?);
    Ok(())
}

/// An aborted commit discards its index, so the real one and the working files wait for post-commit.
fn stage_provisionally(project: &Project, plan: &Plan) -> Result<Staged> {
    let repo = project.repo;
    let moves: Vec<_> = plan.changes.iter().map(Move::from).collect();
    if env::var_os("PRE_COMMIT").is_none() {
        stage(project, plan, Reach::IndexOnly)?;
    } else {
        // pre-commit and prek fail a hook after which `git diff` differs.
        stage(project, plan, Reach::WorkingTree)?;
        let next_index = repo.git_dir().join("index.lock");
        if repo.index_file().file_name() != next_index.file_name() && next_index.exists() {
            let mut next = Repo::for_hook()?;
            next.use_index(next_index);
            moves::follow(&next, &next.index()?, &moves, Reach::IndexOnly)?;
        }
    }
    Ok(Staged { head: repo.head()?.map(Id), moves })
}

/// After `git commit -a` or `git commit PATH`, brings the real index and the working files along.
pub fn catch_up(repo: &Repo, memo: &Memo) -> Result<()> {
    let Some(staged) = &memo.staged else { return Ok(()) };
    let Some(head) = repo.head()? else { return Ok(()) };
    let index = repo.index()?;
    let mut committed = Vec::new();
    for step in &staged.moves {
        let holds_result = |commit| anyhow::Ok(repo.id_at(commit, &step.path)? == Some(step.to.0));
        // A move that only undid an edit leaves no trace in the commit, which may be another one.
        let undid_edit = staged.head.map_or(Ok(false), |before| holds_result(before.0))?;
        let was_committed = memo.vouches_for_index(repo)
            || (staged.head != Some(Id(head)) && (!undid_edit || step.starts_in(&index)));
        if was_committed && holds_result(head)? {
            committed.push(step.clone());
        }
    }
    moves::follow(repo, &index, &committed, Reach::WorkingTree)?;
    Memo { staged: None, ..Memo::read(repo) }.write(repo)
}

/// Regenerates once the conflict in the last pick of a range is resolved. No later hook can:
/// `--continue` reads the index before it commits, and compares it with the commit afterwards.
pub fn post_index_change(repo: &Repo, moment: &Moment, arguments: &[String]) -> Result<()> {
    // `--skip` and `--abort` reset the working tree, and git says so with a 1.
    let only_staged = arguments == ["0", "0"];
    let is_real_index = repo.index_file() == repo.git_dir().join("index");
    if !only_staged || !is_real_index || repo.git_dir().join("index.lock").exists() {
        return Ok(());
    }
    if !moment.is_picking() || moment.verdict() != Verdict::Now {
        return Ok(());
    }
    if repo.index()?.entries().any(|entry| entry.unmerged) {
        return Ok(());
    }
    // Whatever cannot be planned is for pre-commit to report.
    let Ok(mut project) = Project::from_index(repo) else { return Ok(()) };
    let Ok(plan) = Planner::new(repo, Gates::Skip).plan(&mut project) else { return Ok(()) };
    stage(&project, &plan, Reach::WorkingTree)
}
