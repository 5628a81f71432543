//! The pre-push hook: the last chance to stop a stale commit that no other hook saw.

use anyhow::{Context, Result};
use bstr::{BString, ByteSlice};
use indicatif::ProgressIterator;
use itertools::Itertools;

use super::raises::Raises;
use super::refs;
use crate::config;
use crate::derive::{Gates, Plan, Planner, Project};
use crate::repo::{ObjectId, Repo};
use crate::terminal;
use crate::text::{counted, first_few, printable};

/// One line of the hook's input: `LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID`.
struct Pushed<'i> {
    /// As the user typed it, so it may hold spaces.
    source: &'i [u8],
    new: ObjectId,
    old: ObjectId,
}

impl<'i> Pushed<'i> {
    fn parse(line: &'i [u8]) -> Option<Self> {
        let (old, _, new, source) = line.rsplitn_str(4, " ").collect_tuple()?;
        let (new, old) = (ObjectId::from_hex(new).ok()?, ObjectId::from_hex(old).ok()?);
        Some(Self { source, new, old })
    }
}

/// Returns whether the push may go ahead. The gates have no say here: `--no-verify` has passed them.
pub fn pre_push(repo: &Repo, input: &[u8]) -> Result<bool> {
    let pushed = input.lines().filter_map(Pushed::parse).collect_vec();
    // A null id stands for a ref that is deleted, or that is new there.
    let tips = pushed.iter().map(|it| it.new).filter(|id| !id.is_null()).collect_vec();
    let known = pushed.iter().map(|it| it.old).filter(|id| !id.is_null()).collect_vec();
    if tips.is_empty() {
        return Ok(true);
    }
    let commits = refs::unpushed(repo, &tips, &known)?;
    let planner = Planner::new(repo, Gates::Skip).with_cache();
    let raises = Raises::read(repo);
    let (mut stale, mut paths, mut doubt) = (Vec::new(), Vec::new(), None);
    let progress = terminal::progress("checking commits", commits.len());
    for commit in commits.into_iter().progress_with(progress) {
        let judged = plan_of(repo, &planner, commit).and_then(|plan| {
            let raised = raises.of(commit).map(|step| BString::from(&step.path[..]));
            let own = plan.changes.iter().map(|it| it.path.clone()).chain(raised).collect_vec();
            stale.extend((!own.is_empty()).then_some(commit));
            paths.extend(own);
            plan.complete()
        });
        doubt = doubt.or(judged.with_context(|| commit.to_hex_with_len(10).to_string()).err());
    }
    if let Some(error) = doubt {
        terminal::warn(format_args!("a derived file may be stale in {error:#}"));
    }
    if !stale.is_empty() {
        refuse(repo, &pushed, &stale, &paths);
    }
    Ok(stale.is_empty())
}

fn plan_of(repo: &Repo, planner: &Planner, commit: ObjectId) -> Result<Plan> {
    // Most of a long history that is pushed for the first time is from before trueup.
    if repo.id_at(commit, config::FILE)?.is_none() {
        return Ok(Plan::default());
    }
    planner.plan(&mut Project::from_commit(repo, commit)?)
}

fn refuse(repo: &Repo, pushed: &[Pushed], stale: &[ObjectId], paths: &[BString]) {
    let head = repo.head().ok().flatten();
    let others = pushed.iter().filter(|it| !it.new.is_null() && Some(it.new) != head);
    let holds_stale = |it: &&Pushed| {
        refs::unreached(repo, stale, &[it.new])
            .is_ok_and(|rest| stale.iter().any(|id| !rest.contains(id)))
    };
    let others =
        others.filter(holds_stale).map(|it| printable(it.source.trim_prefix(b"refs/heads/")));
    let place = match first_few(others) {
        others if others.is_empty() => String::new(),
        others => format!(" on {others}"),
    };
    terminal::note(format_args!(
        "the push is refused for {}: {}\n  \
         stale: {}\n  \
         run `trueup mend`{place} and push again; `git push --no-verify` skips this check",
        counted(stale.len(), "stale commit"),
        first_few(stale.iter().map(|id| id.to_hex_with_len(10))),
        first_few(paths.iter().unique().map(printable)),
    ));
}
