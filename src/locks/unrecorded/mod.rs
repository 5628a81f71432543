//! Requirements that can change while the lock file stays the same, such as an override of the
//! version that is locked already. No driver sees that they bear on the other side's packages.

mod faults;

use anyhow::Result;
use bstr::BString;
use itertools::Itertools;
use serde_json::Value;

use self::faults::{Locked, sections};
use super::lock::{Lock, folder_of};
use super::manifests;
use crate::derive::Project;
use crate::repo::{ObjectId, Repo};
use crate::text::{printable, without_bom};

/// The lock files of the `merged` tree that go against such a requirement, as neither of the
/// `sides` did, each with what is wrong. Nothing runs.
pub fn unmet(merged: &Project, sides: [ObjectId; 2]) -> Result<Vec<(BString, Vec<String>)>> {
    let in_merged = |path: &[u8]| merged.read(path).map(Option::unwrap_or_default);
    let mut found = Vec::new();
    for lock in Lock::all(&merged.snapshot).filter(|it| !sections(it.manager.program).is_empty()) {
        let manifests = newly_paired(merged, lock, sides)?;
        if manifests.is_empty() {
            continue;
        }
        let mut faults = faults_in(lock, &manifests, in_merged)?;
        for side in sides {
            if !faults.is_empty() {
                let old = faults_in(lock, &manifests, |path| read_in(merged.repo, side, path))?;
                faults.retain(|fault| !old.contains(fault));
            }
        }
        found.extend((!faults.is_empty()).then(|| (lock.path.into(), faults)));
    }
    Ok(found)
}

/// The manifests whose [`sections`] no side has had together with the merged lock file.
fn newly_paired<'p>(
    merged: &'p Project,
    lock: Lock,
    sides: [ObjectId; 2],
) -> Result<Vec<&'p [u8]>> {
    let Project { repo, snapshot, .. } = merged;
    let is_from = |side, path: &[u8]| {
        repo.id_at(side, path).is_ok_and(|id| id == snapshot.get(path).map(|file| file.id))
    };
    // The lock file comes from one side, or from both.
    let lockers = match sides.map(|side| is_from(side, lock.path)) {
        [true, true] => return Ok(Vec::new()),
        [true, false] => &sides[..1],
        [false, true] => &sides[1..],
        [false, false] => &sides[..],
    };
    let mut paths = Vec::new();
    let manifests = lock.manifests(snapshot).map(|file| &**file.path);
    for path in manifests.filter(|path| path.starts_with(lock.folder())) {
        let asked =
            |bytes: Vec<u8>| asked_in(lock, &manifests::parse(path, &bytes).unwrap_or_default());
        for &side in lockers.iter().filter(|&&side| !is_from(side, path)) {
            if asked(read_in(repo, side, path)?) != asked(merged.read(path)?.unwrap_or_default()) {
                paths.push(path);
                break;
            }
        }
    }
    Ok(paths)
}

fn read_in(repo: &Repo, side: ObjectId, path: &[u8]) -> Result<Vec<u8>> {
    repo.id_at(side, path)?.map_or(Ok(Vec::new()), |id| repo.blob(id))
}

/// The manifest's [`sections`], by their pointers.
fn asked_in(lock: Lock, manifest: &Value) -> Value {
    let pointers = sections(lock.manager.program).iter();
    pointers.filter_map(|&pointer| Some((pointer, manifest.pointer(pointer)?.clone()))).collect()
}

/// `read` gives the files of one tree.
fn faults_in(
    lock: Lock,
    manifests: &[&[u8]],
    read: impl Fn(&[u8]) -> Result<Vec<u8>>,
) -> Result<Vec<String>> {
    let bytes = read(lock.path)?;
    let text = String::from_utf8_lossy(without_bom(&bytes));
    let Ok(data) = lock.parse(&text) else { return Ok(Vec::new()) };
    let graph = lock.manager.lockfile.graph(&data);
    let locked = Locked { manager: lock.manager, data: &data, graph: &graph };
    let is_member = |name: &str| graph.named(name).any(|package| !package.is_download());
    let mut faults = Vec::new();
    for &path in manifests {
        let manifest = manifests::parse(path, &read(path)?).unwrap_or_default();
        let is_own_crate = manifest["package"]["name"].as_str().is_some_and(is_member);
        if is_own_crate || folder_of(path) == lock.folder() {
            let own = locked.faults(&asked_in(lock, &manifest)).into_iter();
            faults.extend(own.map(|fault| format!("{} {}", printable(path), printable(fault))));
        }
    }
    Ok(faults.into_iter().unique().collect())
}
