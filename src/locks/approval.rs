//! What a person approves when they let a manager run: all that could make it run other code.
//!
//! That is its configuration, and the few parts of manifests that can. The rest of a manifest is an
//! input, so that a merge which adds a dependency needs no new approval.

use anyhow::{Result, bail};
use bstr::ByteSlice;
use gix::index::entry::Stage;
use indexmap::IndexMap;
use itertools::Itertools;

use super::lock::Lock;
use super::managers::Program;
use super::manifests::{self, Manifest};
use super::{builds, terms};
use crate::derive::Project;
use crate::merge::engine::Node;
use crate::repo::{Entry, Mode, ObjectId};
use crate::runner::{Code, NotApproved, Runner, Trust, approval};
use crate::text::{file_name, printable};

/// One way to run a manager.
pub struct Mandate<'p> {
    pub code: Code<'p>,
    /// Whether Python build backends may run.
    pub builds: bool,
}

/// The code of the managers of all lock files. Those with the same configuration share an approval.
pub fn code<'p>(project: &'p Project) -> Result<Vec<Code<'p>>> {
    code_of_all(project, Lock::all(&project.snapshot))
}

/// The names of the lock files whose manager waits for `trueup trust`.
pub fn unapproved(project: &Project) -> Result<Vec<String>> {
    let mut waiting = Vec::new();
    for code in code(project)? {
        if !approval::is_granted(project.repo, &code)? {
            waiting.push(code.name);
        }
    }
    Ok(waiting.into_iter().unique().collect())
}

/// For a commit whose changes are all the user's own: a manager that was approved in its `parent`
/// stays so, whatever the commit does to its configuration.
pub fn approve_own_changes(parent: ObjectId, project: &Project) -> Result<()> {
    let repo = project.repo;
    let is_changed = |file: &Entry| repo.id_at(parent, file.path).ok().flatten() != Some(file.id);
    let is_configured_anew = |lock: &Lock| {
        let manifests = lock.manager.manifests.iter().map(|name| lock.beside(name));
        let manifests = manifests.filter_map(|path| project.snapshot.get(path));
        lock.configuration(&project.snapshot).into_iter().chain(manifests).any(|it| is_changed(&it))
    };
    let changed = Lock::all(&project.snapshot).filter(is_configured_anew).collect_vec();
    if changed.is_empty() {
        return Ok(());
    }
    let parent = Project::from_commit(repo, parent)?;
    let is_granted = |code: &Code| approval::is_granted(repo, code).unwrap_or(false);
    for lock in changed.into_iter().filter(|lock| parent.snapshot.get(lock.path).is_some()) {
        if code_of_all(&parent, [lock])?.iter().all(is_granted) {
            for code in code_of_all(project, [lock])? {
                approval::grant(repo, &code)?;
            }
        }
    }
    Ok(())
}

/// Fails, with the remedy, unless the runner may run the manager like this.
pub fn permit(project: &Project, runner: &Runner, lock: Lock, code: &Code) -> Result<()> {
    let name = lock.manager.name();
    match (runner.permit(code), runner.trust()) {
        (Err(error), Trust::ThisClone) if error.is::<NotApproved>() => {
            let summary = &code.summary;
            bail!(
                "{name} may finish it after `trueup trust`, then `trueup solve`; that allows {summary}"
            )
        }
        // The runner has compared the tools, but not what the manifests add to them.
        (Ok(()), Trust::Commit(commit)) => {
            let trusted = Project::from_commit(project.repo, commit)?;
            if code_of_all(&trusted, [lock])?.iter().all(|it| it.definition != code.definition) {
                bail!(
                    "{name} is set up otherwise on the base branch, so it is not run; merge this in a clone"
                );
            }
            Ok(())
        }
        (permitted, _) => permitted,
    }
}

fn code_of_all<'p, 'l>(
    project: &'p Project,
    locks: impl IntoIterator<Item = Lock<'l>>,
) -> Result<Vec<Code<'p>>> {
    let (mut all, mut by_program) = (Vec::new(), IndexMap::new());
    for lock in locks {
        let program = lock.manager.program;
        if !by_program.contains_key(&program) {
            by_program.insert(program, manifests::read(project, lock)?);
        }
        let files = if builds::are_possible(program) { versions(project, lock)? } else { vec![] };
        let data = files.iter().filter_map(|file| lock.parse(file).ok()).collect_vec();
        let mandates = mandates(project, lock, &by_program[&program], &data.iter().collect_vec());
        all.extend(mandates.into_iter().map(|mandate| mandate.code));
    }
    Ok(all)
}

/// The lock file, or both sides of it while it is in conflict.
fn versions(project: &Project, lock: Lock) -> Result<Vec<String>> {
    let Some(entry) = project.snapshot.get(lock.path) else { return Ok(Vec::new()) };
    let mut blobs = vec![entry.id];
    if entry.unmerged {
        let index = project.repo.index_state()?;
        let theirs = index.entry_by_path_and_stage(lock.path.into(), Stage::Theirs);
        blobs.extend(theirs.map(|theirs| theirs.id));
    }
    let text = |id| Ok(project.repo.blob(id)?.to_str_lossy().trim_prefix('\u{feff}').into());
    blobs.into_iter().map(text).collect()
}

/// The ways to run the manager on these `versions` of the lock file, in the order to try them.
pub fn mandates<'p>(
    project: &'p Project,
    lock: Lock,
    manifests: &[Manifest],
    versions: &[&Node],
) -> Vec<Mandate<'p>> {
    let (snapshot, command) = (&project.snapshot, lock.manager.command.join(" "));
    let mandate = |builds: bool, terms: Vec<String>, tools| {
        let (name, terms) = (printable(file_name(lock.path)), terms.iter().map(printable));
        let scope = if builds { "running build backends" } else { "with scripts and plugins off" };
        let summary = [format!("{command}, {scope}")].into_iter().chain(terms).join("; ");
        Mandate { code: Code::built_in(&name, &summary, &summary, tools), builds }
    };
    let plain = mandate(false, terms::of(lock, manifests, versions), lock.configuration(snapshot));
    if ![Program::Uv, Program::Poetry].contains(&lock.manager.program) {
        return vec![plain];
    }

    // Once backends run, any manifest can bring in code, so they all become tools.
    let folders = builds::python_folders(lock, manifests, versions);
    let downloads = builds::python_downloads(versions);
    let tools = lock.configuration(snapshot).into_iter().chain(lock.manifests(snapshot));
    let tools = tools.chain(folders.iter().flat_map(|folder| snapshot.under(folder)));
    let tools = tools.filter(|tool| tool.path != lock.path && tool.mode != Mode::Submodule);
    let tools = tools.sorted_by_key(|tool| tool.path).dedup_by(|a, b| a.path == b.path).collect();
    match (folders.is_empty(), downloads.is_empty()) {
        (true, true) => vec![plain],
        // The metadata of a download can often be read without a build.
        (true, false) => vec![plain, mandate(true, downloads, tools)],
        (false, _) => vec![mandate(true, downloads, tools)],
    }
}
