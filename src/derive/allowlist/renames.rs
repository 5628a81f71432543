//! Following renamed files. Git says what a rename is, and is asked only when a file has gone.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::derive::Project;
use crate::repo::{Git, ObjectId, Repo};

/// Pinned, so that no setting of this clone changes the result.
const RENAMES_ONLY: [&str; 5] =
    ["-z", "--name-status", "--diff-filter=R", "--find-renames=50%", "-l5000"];
/// How many renames in a row one file is followed through history.
const MAX_HOPS: usize = 16;

/// From old paths to new ones.
type Renames = FxHashMap<String, String>;

/// The new names of those files that are gone. History is searched for the `stranded` ones, whose
/// rows something seems to need; for the `others`, only the change since the parents counts.
pub fn renames<'a>(
    project: &Project,
    stranded: BTreeSet<&'a str>,
    others: impl IntoIterator<Item = &'a str>,
) -> Result<Renames> {
    let Project { repo, snapshot, .. } = project;
    let is_gone = |file: &str| snapshot.get(file).is_none();
    let gone = others.into_iter().filter(|file| is_gone(file)).chain(stranded.clone());
    let mut names: Renames = gone.map(|file| (file.into(), file.into())).collect();
    if names.is_empty() {
        return Ok(names);
    }
    let parents = project.parents()?;
    let mut history = History { repo, tips: &parents, seen: FxHashMap::default() };
    for file in stranded {
        names.insert(file.into(), history.last_name_of(file)?);
    }
    for &parent in &parents {
        let mut pending = names.values().filter(|name| is_gone(name));
        if pending.any(|name| holds(repo, parent, name)) {
            let recent = renames_since(parent, project)?;
            for name in names.values_mut().filter(|name| is_gone(name)) {
                recent.get(name).into_iter().for_each(|new| name.clone_from(new));
            }
        }
    }
    names.retain(|_, name| !is_gone(name));
    Ok(names)
}

/// The snapshot may be no index and no tree, so git gets an index of its own to compare.
fn renames_since(
    parent: ObjectId,
    Project { repo, snapshot, config, .. }: &Project,
) -> Result<Renames> {
    let folder =
        tempfile::tempdir().context("cannot make a temporary folder to look for renames")?;
    let git = |args: &[&str]| {
        let plain_index = ["core.splitIndex=false", "index.sparse=false", "core.fsmonitor=false"];
        let settings = plain_index.into_iter().flat_map(|setting| ["-c", setting]);
        repo.git(settings).args(args).env("GIT_INDEX_FILE", folder.path().join("index"))
    };
    // The blob of an output may not be stored yet.
    let files = snapshot
        .entries()
        .filter(|file| file.is_file() && !config.outputs().any(|it| it.as_bytes() == file.path));
    let entries = files
        .flat_map(|file| [format!("100644 {}\t", file.id).as_bytes(), file.path, b"\0"].concat());
    git(&["update-index", "-z", "--index-info"]).stdin(entries.collect_vec()).run()?;
    pairs(git(&["diff-index", "--cached"]).args(RENAMES_ONLY).arg(parent.to_string()))
}

/// A rebase can bring a row for a file that was renamed further back than the parents.
struct History<'a> {
    repo: &'a Repo,
    tips: &'a [ObjectId],
    seen: FxHashMap<ObjectId, Renames>,
}

impl History<'_> {
    fn last_name_of(&mut self, file: &str) -> Result<String> {
        let mut name = file.to_owned();
        for _ in 0..MAX_HOPS {
            let Some(commit) = self.removal_of(&name)? else { break };
            let Some(new) = self.renames_in(commit)?.get(&name) else { break };
            name.clone_from(new);
        }
        Ok(name)
    }

    fn removal_of(&self, file: &str) -> Result<Option<ObjectId>> {
        if self.tips.is_empty() || self.tips.iter().any(|&tip| holds(self.repo, tip, file)) {
            return Ok(None);
        }
        let last_change = self.repo.git(["--literal-pathspecs", "rev-list", "-1"]);
        let last_change =
            last_change.args(self.tips.iter().map(ObjectId::to_string)).args(["--", file]);
        Ok(ObjectId::from_hex(last_change.output()?.stdout.trim_ascii()).ok())
    }

    fn renames_in(&mut self, commit: ObjectId) -> Result<&Renames> {
        if !self.seen.contains_key(&commit) {
            let diff =
                self.repo.git(["diff-tree", "-r", "-m", "--no-commit-id"]).args(RENAMES_ONLY);
            self.seen.insert(commit, pairs(diff.arg(commit.to_string()))?);
        }
        Ok(&self.seen[&commit])
    }
}

/// If the commit cannot be read, git is asked next, and says why.
fn holds(repo: &Repo, commit: ObjectId, file: &str) -> bool {
    !matches!(repo.id_at(commit, file), Ok(None))
}

fn pairs(diff: Git) -> Result<Renames> {
    let output = diff.run()?;
    let fields = output.split_str("\0").map(|field| field.to_str_lossy().into_owned());
    Ok(fields.tuples().map(|(_status, old, new)| (old, new)).collect())
}
