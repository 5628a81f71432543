//! The census itself: the entries of each module.

use std::borrow::Cow;
use std::cmp::Ordering;

use anyhow::Result;
use bstr::ByteSlice;

use super::evidence::{Evidence, Provenance};
use super::layout::{Layout, ModuleId};
use super::registry::Module;
use super::resolve::Target;
use crate::derive::python;
use crate::glob::Globs;
use crate::repo::Snapshot;

#[derive(Clone, Copy)]
pub struct Consumption<'s> {
    pub target: Target<'s>,
    pub provenance: Provenance,
    /// The test file that shows it.
    pub via: &'s [u8],
}

impl<'s> Consumption<'s> {
    /// The file, or `folder/**`.
    pub fn path(&self) -> Cow<'s, [u8]> {
        match self.target {
            Target::File(path) => path.into(),
            Target::Folder(path) => [path, b"/**"].concat().into(),
        }
    }

    fn order(&self, other: &Self) -> Ordering {
        let rest = || (self.provenance, self.via).cmp(&(other.provenance, other.via));
        self.path().cmp(&other.path()).then_with(rest)
    }
}

pub struct Table<'s> {
    pub layout: &'s Layout<'s>,
    pub snapshot: &'s Snapshot,
    /// For each module of the layout, its entries in order.
    pub by_module: Vec<Vec<Consumption<'s>>>,
}

impl<'s> Table<'s> {
    pub fn take(layout: &'s Layout, snapshot: &'s Snapshot, cache: &python::Cache) -> Result<Self> {
        Self::watching(&layout.settings.watch, layout, snapshot, cache)
    }

    /// The census as it would be with these paths watched.
    pub fn watching(
        watch: &'s Globs,
        layout: &'s Layout,
        snapshot: &'s Snapshot,
        cache: &python::Cache,
    ) -> Result<Self> {
        let files = layout.test_files(snapshot);
        let facts = cache.facts(&files.iter().map(|file| file.id).collect::<Vec<_>>())?;
        let evidence = Evidence::new(snapshot, &layout.settings.import_roots, watch);
        let mut by_module = vec![Vec::new(); layout.modules.len()];
        for (file, facts) in files.iter().zip(facts) {
            let (via, owners) = (file.path.as_bytes(), layout.owners(file.path));
            let mut found = |target, provenance| {
                owners
                    .iter()
                    .for_each(|&id| by_module[id].push(Consumption { target, provenance, via }));
            };
            evidence.gather(via, &facts.references, &mut found);
            for opened in layout.runtime.opened_by(via).filter_map(|path| snapshot.get(path)) {
                found(Target::File(opened.path), Provenance::Runtime);
            }
        }
        for (entries, module) in by_module.iter_mut().zip(&layout.modules) {
            keep_worthy(entries, module, watch, snapshot);
        }
        Ok(Self { layout, snapshot, by_module })
    }

    pub fn entries(&self) -> impl Iterator<Item = (ModuleId, &Consumption<'s>)> {
        let modules = self.by_module.iter().enumerate();
        modules.flat_map(|(id, entries)| entries.iter().map(move |entry| (id, entry)))
    }
}

/// Keeps the first entry of each path and provenance, if that is watched and outside the roots.
fn keep_worthy<'s>(
    entries: &mut Vec<Consumption<'s>>,
    module: &Module,
    watch: &Globs,
    snapshot: &'s Snapshot,
) {
    // Test files come in byte order, so the first `via` is the one to keep.
    let mut seen = rustc_hash::FxHashSet::default();
    seen.reserve(entries.len().min(256));
    let is_foreign = |path: &[u8]| watch.is_match(path) && !module.roots.is_match(path);
    entries.retain(|it| {
        seen.insert((it.target, it.provenance)) && it.target.files(snapshot).any(is_foreign)
    });
    entries.sort_unstable_by(Consumption::order);
    // A runtime entry sorts just before the static ones of its path, and gives way to them.
    entries.dedup_by(|next, kept| {
        let gives_way = kept.provenance == Provenance::Runtime && kept.target == next.target;
        if gives_way {
            *kept = *next;
        }
        gives_way
    });
}
