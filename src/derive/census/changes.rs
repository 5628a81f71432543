//! The paths of a change, and the trees that still hold those that are gone.

use anyhow::Result;
use bstr::BString;
use itertools::{EitherOrBoth, Itertools};

use crate::derive::Project;
use crate::derive::router::Change;
use crate::repo::{Entry, Mode, ObjectId, Snapshot};

pub struct Changed {
    pub path: BString,
    /// Not known of a path that was only named.
    pub kind: Option<Change>,
}

pub struct Changes {
    pub paths: Vec<Changed>,
    /// Where to look for the consumers of deleted paths.
    pub earlier: Vec<Snapshot>,
}

impl Changes {
    /// From a commit, or from nothing, to the project. A rename is a deletion and an addition.
    pub fn since(project: &Project, commit: Option<ObjectId>) -> Result<Self> {
        let old = tree_of(project, commit)?;
        let pairs =
            old.entries().merge_join_by(project.snapshot.entries(), |a, b| a.path.cmp(b.path));
        let changed = pairs.filter_map(|pair| {
            let (path, kind) = match pair {
                EitherOrBoth::Both(old, new) if (old.id, old.mode) == (new.id, new.mode) => {
                    return None;
                }
                EitherOrBoth::Both(_, new) => (new.path, Change::Modified),
                EitherOrBoth::Left(old) => (old.path, Change::Deleted),
                EitherOrBoth::Right(new) => (new.path, Change::Added),
            };
            Some(Changed { path: path.into(), kind: Some(kind) })
        });
        let paths: Vec<_> = changed.collect();
        let has_deletions = paths.iter().any(|it| it.kind == Some(Change::Deleted));
        Ok(Self { paths, earlier: Vec::from_iter(has_deletions.then_some(old)) })
    }

    /// Paths that somebody named. A folder stands for the files in it.
    pub fn named(project: &Project, named: Vec<BString>) -> Result<Self> {
        let (snapshot, mut paths, mut gone) = (&project.snapshot, Vec::new(), Vec::new());
        for path in named {
            match snapshot.under(path.clone()) {
                files if files.len() > 0 => paths.extend(files.map(|file| file.path.to_owned())),
                _ if snapshot.get(&path).is_some() => paths.push(path),
                _ => gone.push(path),
            }
        }
        let mut earlier = Vec::new();
        if !gone.is_empty() {
            // Its deletion may be long committed, so an empty file stands in for it.
            let (mut restored, empty) =
                (Snapshot::clone(snapshot), project.repo.plan_blob(Vec::new())?);
            gone.iter().for_each(|path| restored.set(Entry::new(path, empty, Mode::File)));
            earlier = vec![restored, tree_of(project, project.repo.head()?)?];
        }
        let paths = paths.into_iter().chain(gone).map(|path| Changed { path, kind: None });
        Ok(Self { paths: paths.collect(), earlier })
    }

    /// Each snapshot that matters, with the changed paths to look up in it.
    pub fn views<'s>(&'s self, now: &'s Snapshot) -> Vec<(&'s Snapshot, Vec<&'s [u8]>)> {
        let paths = self.paths.iter().map(|it| it.path.as_slice());
        let (present, gone): (Vec<_>, Vec<_>) = paths.partition(|path| now.get(path).is_some());
        let earlier = self.earlier.iter().filter_map(|old| {
            let held: Vec<_> =
                gone.iter().copied().filter(|path| old.get(path).is_some()).collect();
            (!held.is_empty()).then_some((old, held))
        });
        [(now, present)].into_iter().chain(earlier).collect()
    }
}

fn tree_of(project: &Project, commit: Option<ObjectId>) -> Result<Snapshot> {
    commit.map_or(Ok(Snapshot::default()), |it| project.repo.tree(project.repo.tree_of(it)?))
}
