//! The census itself: the entries of each module.

use std::borrow::Cow;
use std::cmp::Ordering;

use anyhow::Result;
use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::link::{FileId, Link, Target};
use super::paths::below;
use super::python::Evidence;
use super::registry::Module;
use super::suite::{ModuleId, Suite};
use crate::config::census::Provenance;
use crate::derive::python::{Cache, Facts};
use crate::glob::Globs;
use crate::repo::Snapshot;

/// A tracked file, or a folder that stands for each watched file in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Consumed<'s> {
    File(&'s [u8]),
    Folder(&'s [u8]),
}

impl<'s> Consumed<'s> {
    fn of(target: &Target, snapshot: &'s Snapshot) -> Option<Self> {
        match target {
            Target::File(id) => Some(Self::File(snapshot.numbered(*id).path)),
            Target::Folder(path, _) => {
                Some(Self::Folder(&snapshot.under(path).next()?.path.as_bytes()[..path.len()]))
            }
            Target::DataLike(_) => None,
        }
    }

    /// The file, or `folder/**`.
    pub fn path(self) -> Cow<'s, [u8]> {
        match self {
            Self::File(path) => path.into(),
            Self::Folder(path) => [path, b"/**"].concat().into(),
        }
    }

    pub fn covers(self, path: &[u8]) -> bool {
        match self {
            Self::File(file) => file == path,
            Self::Folder(folder) => below(folder, path).is_some(),
        }
    }

    fn watched_files(
        self,
        snapshot: &'s Snapshot,
        watch: &Globs,
    ) -> impl Iterator<Item = &'s [u8]> {
        let (file, folder) = match self {
            Self::File(path) => (Some(path), None),
            Self::Folder(path) => (None, Some(snapshot.under(path))),
        };
        let files =
            file.into_iter().chain(folder.into_iter().flatten().map(|it| it.path.as_bytes()));
        files.filter(|path| watch.is_match(path))
    }
}

#[derive(Clone, Copy)]
pub struct Consumption<'s> {
    pub consumed: Consumed<'s>,
    pub provenance: Provenance,
    /// The test file that shows it.
    pub via: &'s [u8],
}

impl Consumption<'_> {
    fn order(&self, other: &Self) -> Ordering {
        let rest = || (self.provenance, self.via).cmp(&(other.provenance, other.via));
        self.consumed.path().cmp(&other.consumed.path()).then_with(rest)
    }
}

pub struct Table<'s> {
    pub suite: &'s Suite<'s>,
    pub snapshot: &'s Snapshot,
    /// For each module of the suite, its entries in order.
    pub by_module: Vec<Vec<Consumption<'s>>>,
    /// The test files that do not parse, each with its line and the reason.
    pub unparsed: Vec<(FileId, String)>,
}

impl<'s> Table<'s> {
    pub fn take(suite: &'s Suite, snapshot: &'s Snapshot, cache: &Cache) -> Result<Self> {
        let files = suite.test_files(snapshot);
        let blobs: Vec<_> = files.iter().map(|&id| snapshot.numbered(id).id).collect();
        let evidence = Evidence::of_watched_paths(snapshot, suite.settings);
        let (mut by_module, mut unparsed) = (vec![Vec::new(); suite.modules.len()], Vec::new());
        for (id, facts) in files.into_iter().zip(cache.facts(&blobs)?) {
            let via = snapshot.numbered(id).path.as_bytes();
            let owners = suite.owners(via);
            let mut found = |link: Link| {
                let consumed = Consumed::of(&link.target, snapshot);
                if let Some((consumed, provenance)) = consumed.zip(link.kind.provenance()) {
                    owners.iter().for_each(|&it| {
                        by_module[it].push(Consumption { consumed, provenance, via })
                    });
                }
            };
            evidence.links(via, facts, &mut found);
            suite.runtime.links(snapshot, via).for_each(found);
            unparsed.extend(reason(facts).map(|reason| (id, reason)));
        }
        for (entries, module) in by_module.iter_mut().zip(&suite.modules) {
            keep_worthy(entries, module, &suite.settings.watch, snapshot);
        }
        Ok(Self { suite, snapshot, by_module, unparsed })
    }

    pub fn entries(&self) -> impl Iterator<Item = (ModuleId, &Consumption<'s>)> {
        let modules = self.by_module.iter().enumerate();
        modules.flat_map(|(id, entries)| entries.iter().map(move |entry| (id, entry)))
    }

    /// The files that an entry stands for.
    pub fn files(&self, entry: &Consumption<'s>) -> impl Iterator<Item = &'s [u8]> + use<'s> {
        entry.consumed.watched_files(self.snapshot, &self.suite.settings.watch)
    }
}

fn reason(facts: &Facts) -> Option<String> {
    facts.syntax_error.as_ref().map(|error| format!("line {}: {}", error.line, error.message))
}

/// Keeps the first entry of each path and provenance, if that is watched and outside the roots.
fn keep_worthy<'s>(
    entries: &mut Vec<Consumption<'s>>,
    module: &Module,
    watch: &Globs,
    snapshot: &'s Snapshot,
) {
    // Test files come in byte order, so the first `via` is the one to keep.
    let mut seen = FxHashSet::default();
    seen.reserve(entries.len().min(256));
    entries.retain(|it| {
        seen.insert((it.consumed, it.provenance))
            && it.consumed.watched_files(snapshot, watch).any(|path| !module.roots.is_match(path))
    });
    entries.sort_unstable_by(Consumption::order);
    // A runtime entry sorts just before the static ones of its path, and gives way to them.
    entries.dedup_by(|next, kept| {
        let gives_way = kept.provenance == Provenance::Runtime && kept.consumed == next.consumed;
        if gives_way {
            *kept = *next;
        }
        gives_way
    });
}
