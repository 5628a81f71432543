//! Judging a merge commit that may have been made without the drivers, as a server makes them.

use anyhow::Result;
use bstr::ByteSlice;

use crate::derive::Fault;
use crate::locks;
use crate::merge::same_data;
use crate::repo::{ObjectId, Repo};
use crate::report::unified_diff;
use crate::runner::Trust;
use crate::text::printable;
use crate::trees::base::Base;
use crate::trees::completion::Goal;
use crate::trees::file_merge::{FileMerge, Resolution};
use crate::trees::{Inputs, Merger, unmet_locks};

const REMEDY: &str = "mend the file in a later commit, or merge again where trueup is installed";

pub enum Judgement {
    Faults(Vec<Fault>),
    /// A shallow clone lacks a parent or the merge base.
    LacksHistory,
}

/// Finds the files that `commit` has as git's line merge left them, where a driver would have
/// changed them or stopped. A file that is otherwise in `tip` has been seen by a person since.
pub fn judge(
    repo: &Repo,
    trust: Trust,
    commit: ObjectId,
    tip: ObjectId,
    lent_config: Option<&[u8]>,
) -> Result<Judgement> {
    let local = repo.gix();
    let object = local.find_commit(commit)?;
    if object.parent_ids().count() != 2 {
        return Ok(Judgement::Faults(Vec::new()));
    }
    let inputs = match repo.parents_of(commit)?[..] {
        [ours, theirs] if Base::of(repo, Inputs::commits(ours, theirs))?.exists() => {
            Inputs::commits(ours, theirs)
        }
        _ if repo.is_shallow() => return Ok(Judgement::LacksHistory),
        _ => return Ok(Judgement::Faults(Vec::new())),
    };

    let repo = &repo.with_scratch_objects()?;
    let merger = Merger::new(repo, trust).with_config(lent_config.map(Vec::from));
    let mut state = merger.start(inputs)?;
    // A merge such as `git merge -s ours` takes nothing from their side, on purpose.
    let tree = repo.tree_of(commit)?;
    if tree == repo.tree_of(inputs.ours)? && !state.plain.gives(tree) {
        return Ok(Judgement::Faults(Vec::new()));
    }
    let mut suspects = Vec::new();
    for FileMerge { path, .. } in state.files.iter().filter(|file| file.driver.is_some()) {
        // The plan judges derived files. With no configuration, only an attribute asks for a driver.
        let is_judged = match &state.config {
            Some(config) => !config.is_derived(path),
            None => state.attributed.contains(path),
        };
        if is_judged
            && !state.plain.conflicts.contains_key(path)
            && !is_named_as_conflict(object.message_raw()?, path)
            && let Some(by_git) = repo.id_at(state.plain.tree, path)?
            && repo.id_at(commit, path)? == Some(by_git)
            && repo.id_at(tip, path)? == Some(by_git)
        {
            suspects.push((path.clone(), by_git));
        }
    }
    // A package manager may confirm a lock file that its driver doubts.
    if suspects.iter().any(|(path, _)| locks::is_lock_file(path)) {
        state = merger.complete(state, Goal::Conflicts)?;
    }

    let mut faults = Vec::new();
    for (path, by_git) in suspects {
        let file = state.files.iter().find(|file| file.path == path);
        faults.extend(file.map(|file| fault(repo, file, by_git)).transpose()?.flatten());
    }
    for lock in unmet_locks::finish(repo, trust, commit)? {
        let committed = repo.id_at(commit, &lock.path)?;
        if repo.id_at(tip, &lock.path)? == committed
            && lock.merged_blob() != committed
            && faults.iter().all(|fault| fault.path != lock.path)
        {
            faults.push(unmet_fault(lock));
        }
    }
    Ok(Judgement::Faults(faults))
}

/// Git lists the files that stopped a merge in the message that it proposes, as `#<tab>path`.
fn is_named_as_conflict(message: &[u8], path: &[u8]) -> bool {
    let mut list = message.lines().skip_while(|line| !line.ends_with(b"Conflicts:"));
    list.any(|line| line.split_once_str("\t").is_some_and(|(_, named)| named == path))
}

fn fault(repo: &Repo, file: &FileMerge, by_git: ObjectId) -> Result<Option<Fault>> {
    let (message, remedy) = match (&file.resolution, file.merged_blob().zip(file.driver)) {
        (Resolution::Conflict { reason, .. }, _) => (
            "git merged this by line, where trueup would have stopped",
            format!("{REMEDY}\n{reason}"),
        ),
        (_, Some((merged, driver))) if merged != by_git => {
            let [old, new] = repo.blobs([by_git, merged])?;
            if same_data(driver, &file.path, [&old, &new]) {
                return Ok(None);
            }
            let path = printable(&file.path);
            let diff = unified_diff(&old, &new, &format!("a/{path}"), &format!("b/{path}"));
            let message = "git merged this by line, to another result than trueup's";
            (message, format!("{REMEDY}\n{}", diff.trim_end()))
        }
        _ => return Ok(None),
    };
    Ok(Some(Fault { path: file.path.clone(), message: message.into(), remedy, ..Fault::default() }))
}

fn unmet_fault(FileMerge { path, resolution, .. }: FileMerge) -> Fault {
    let details = match &resolution {
        Resolution::Conflict { reason, .. } => reason.lines().next(),
        Resolution::Merged { notice, .. } => notice.as_deref(),
    };
    let remedy = ["run its package manager, and commit the result"].into_iter().chain(details);
    let message = "this merge left it at odds with a manifest".into();
    Fault { path, message, remedy: remedy.collect::<Vec<_>>().join("\n"), ..Fault::default() }
}
