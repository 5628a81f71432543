//! The three steps after a merge by structure has stopped: start, run, check again.

use anyhow::{Context, Result, anyhow, bail, ensure};
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use super::conflict::LockConflict;
use super::lock::Lock;
use super::managers::Program;
use super::moves::{opposed, version_changes};
use super::recheck::recheck;
use super::run::{Files, run};
use super::{hashed, manifests, start};
use crate::derive::Project;
use crate::merge::engine::{Node, Side, Sides};
use crate::merge::habits::Habits;
use crate::merge::lockfiles::changes::Fork;
use crate::runner::Runner;
use crate::text::{first_few, printable};

/// Settings that say that the project's own code shaped the lock file.
const MADE_BY_CODE: [&str; 2] = ["pnpmfileChecksum", "npmExtensionHash"];

pub struct Finished {
    /// The lock file, and for Go its companion if that changed too.
    pub files: Files,
    pub notices: Vec<String>,
}

/// The base, ours and theirs of a path that both sides changed.
type VersionsOf<'v> = &'v dyn Fn(&[u8]) -> Result<Option<[Vec<u8>; 3]>>;

/// `project` is the merged tree, with its conflicts as unmerged entries. An error is the reason
/// why the conflict stays.
pub fn finish(
    project: &Project,
    runner: &Runner,
    path: &[u8],
    versions: VersionsOf,
) -> Result<Finished> {
    let asked = Lock::at(path).context("not a lock file")?;
    let is_open = |path: &BString| project.snapshot.get(path).is_some_and(|entry| entry.unmerged);
    // Go's versions are in `go.mod`, and `go.sum` follows from it.
    let [go_mod, go_sum] = ["go.mod", "go.sum"].map(|name| asked.beside(name));
    let is_go = asked.manager.program == Program::Go;
    let lock = if is_go { Lock { path: &go_mod, ..asked } } else { asked };
    let [base, ours, theirs] = match versions(lock.path)? {
        Some(files) => files,
        None if lock.path != path => {
            let merged = project.read(lock.path)?.context("there is no go.mod beside it")?;
            [merged.clone(), merged.clone(), merged]
        }
        None => bail!("a side deleted it, so that its manager has nothing to merge"),
    };
    let texts = Sides::new(&base, &ours, &theirs).try_map(|bytes| str::from_utf8(bytes));
    let (habits, texts) = Habits::take_off(texts.context("it is not UTF-8")?);
    let texts = texts.as_ref().map(|text| &**text);
    let read =
        |side: Side| lock.parse(texts[side]).with_context(|| format!("{side} does not parse"));
    // The base of a criss-cross merge may hold markers.
    let base = read(Side::Base).ok().filter(|_| !texts.base.trim().is_empty());
    let data = Sides::new(base, Some(read(Side::Ours)?), Some(read(Side::Theirs)?));
    let data = data.as_ref().map(Option::as_ref);
    let graphs =
        data.map(|data| data.map(|data| lock.manager.lockfile.graph(data)).unwrap_or_default());
    let (fork, manifests) = (Fork::new(graphs.as_ref()), manifests::read(project, lock)?);
    let conflict = LockConflict { lock, texts, data, fork, manifests: &manifests };
    if let Some(merged) = hashed::merge(&conflict) {
        let files = vec![(path.into(), habits.put_back(merged))];
        return Ok(Finished { files, notices: Vec::new() });
    }
    refuse_what_needs_a_person(&conflict)?;

    let mut starts = vec![(BString::from(lock.path), start::of(&conflict)?.into_bytes())];
    if is_go && is_open(&go_sum) {
        starts.push((go_sum.clone(), start::go_sum(&versions(&go_sum)?.unwrap_or_default())));
    }
    let wanted = if is_go { vec![go_mod.clone(), go_sum] } else { vec![lock.path.into()] };
    let mut files = run(project, runner, &conflict, &starts, &wanted)?;

    let (text, notices) = checked(&files[0].1, &conflict)?;
    files[0].1 = habits.put_back(text.into_bytes());
    let unchanged = |path: &BString, bytes: &[u8]| {
        project.read(path).is_ok_and(|old| old.unwrap_or_default() == bytes)
    };
    files.retain(|(path, bytes)| is_open(path) || *path == asked.path || !unchanged(path, bytes));
    Ok(Finished { files, notices })
}

/// The text of what the manager `wrote`, and the notices about it.
fn checked(wrote: &[u8], conflict: &LockConflict) -> Result<(String, Vec<String>)> {
    let (lock, name) = (conflict.lock, conflict.lock.manager.name());
    let text = wrote.to_str().with_context(|| format!("{name} wrote no UTF-8"))?;
    let data = lock.parse(text).with_context(|| format!("cannot read what {name} wrote"))?;
    let notices = recheck(conflict, &lock.manager.lockfile.graph(&data)).map_err(|faults| {
        let faults = printable(first_few(faults));
        anyhow!("what {name} made of it was not taken: {faults}; settle those versions by hand")
    })?;
    Ok((with_own_name(text, &data, conflict), notices.iter().map(printable).collect()))
}

fn refuse_what_needs_a_person(conflict: &LockConflict) -> Result<()> {
    let (graphs, name) = (conflict.fork.graphs, conflict.lock.manager.name());
    let [ours, theirs] = [graphs.ours, graphs.theirs].map(|it| version_changes(graphs.base, it));
    let opposed = opposed(&ours, &theirs).into_iter().map(printable).join("\n");
    ensure!(opposed.is_empty(), "{opposed}\nchoose between the marked versions, then run {name}");
    let mut settings = graphs.ours.settings.iter().chain(&graphs.theirs.settings);
    if let Some(setting) = settings.find(|setting| MADE_BY_CODE.contains(&setting.name)) {
        let setting = setting.name;
        bail!(
            "its `{setting}` comes from the project's code, which no merge runs; run `{name} install`"
        );
    }
    Ok(())
}

/// npm names a project without a name after its folder, which here is a private one.
fn with_own_name(text: &str, data: &Node, conflict: &LockConflict) -> String {
    let is_nameless = conflict.lock.manager.program == Program::Npm
        && conflict.own_manifest().is_some_and(|manifest| manifest.data["name"].is_null());
    let Some(ours) = conflict.data.ours.filter(|_| is_nameless) else { return text.into() };
    let [made, ours] = [data.text_at("name"), ours.text_at("name")]
        .map(|name| format!(": {}", serde_json::json!(name)));
    text.replacen(&made, &ours, 1)
}
