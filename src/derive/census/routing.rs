//! Where the router sends a path, and what the census adds to that.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::python::is_package;
use super::suite::{ModuleId, Suite};
use super::table::Table;
use crate::derive::router::{Change, Group};
use crate::repo::Snapshot;

pub struct Routing<'s> {
    suite: &'s Suite<'s>,
    /// Each ends in `/`.
    source_folders: Vec<Vec<u8>>,
    /// Each group, and whether it is a source group.
    groups: Vec<(&'s Group, bool)>,
}

/// What the router alone does with a path.
pub struct Route<'s> {
    /// The modules that are named like a group that matches it, or that own it.
    pub modules: BTreeSet<ModuleId>,
    /// Whether it is a source that no source group matches, which selects every module.
    pub is_stray_source: bool,
    /// The groups that match it and are not source groups.
    pub fanning_out: Vec<&'s str>,
    /// Whether any group matches it.
    pub is_matched: bool,
}

impl Route<'_> {
    pub fn selects(&self, module: ModuleId) -> bool {
        self.is_stray_source || self.modules.contains(&module)
    }
}

pub type Fanout<'s> = BTreeMap<&'s str, BTreeSet<ModuleId>>;

impl<'s> Routing<'s> {
    /// None without a router.
    pub fn new(suite: &'s Suite, snapshot: &Snapshot) -> Option<Self> {
        let groups = suite.groups.as_ref()?;
        let source_folders = source_folders(suite, snapshot);
        let is_source = |group: &Group| {
            let mut starts = group.patterns().cartesian_product(&source_folders);
            starts.any(|(pattern, folder)| pattern.as_str().as_bytes().starts_with(folder))
        };
        let groups = groups.iter().map(|group| (group, is_source(group))).collect();
        Some(Self { suite, source_folders, groups })
    }

    /// A change of unknown kind may be of any.
    pub fn route(&self, path: &[u8], kind: Option<Change>) -> Route<'s> {
        let any = [Change::Modified, Change::Added, Change::Deleted];
        let kinds = if kind.is_some() { kind.as_slice() } else { &any };
        let mut route = Route {
            modules: self.suite.owners(path).into_iter().collect(),
            is_stray_source: self.source_folders.iter().any(|folder| path.starts_with(folder)),
            fanning_out: Vec::new(),
            is_matched: false,
        };
        for &(group, is_source) in &self.groups {
            if kinds.iter().any(|&kind| group.matches(path, kind)) {
                route.modules.extend(self.suite.module(&group.name));
                route.is_matched = true;
                route.is_stray_source &= !is_source;
                route.fanning_out.extend((!is_source).then_some(group.name.as_str()));
            }
        }
        route
    }

    pub fn fanout(&self, table: &Table) -> Fanout<'s> {
        let (mut routes, mut fanout) = (FxHashMap::default(), Fanout::new());
        for (module, entry) in table.entries() {
            for path in table.files(entry) {
                let route = routes.entry(path).or_insert_with(|| self.route(path, None));
                for group in route.fanning_out.iter().filter(|_| !route.selects(module)) {
                    fanout.entry(group).or_default().insert(module);
                }
            }
        }
        fanout
    }
}

/// The import roots, with each watched top-level package in place of the root `.`.
fn source_folders(suite: &Suite, snapshot: &Snapshot) -> Vec<Vec<u8>> {
    let (roots, watch) = (&suite.settings.import_roots, &suite.settings.watch);
    let nested = roots.iter().filter(|root| !root.is_root());
    let mut folders: Vec<_> = nested.map(|root| [root.as_bytes(), b"/"].concat()).collect();
    if roots.iter().any(|root| root.is_root()) {
        let tops = snapshot
            .matching(watch)
            .filter_map(|file| Some(&file.path[..=file.path.find_byte(b'/')?]));
        let packages = tops.dedup().filter(|top| is_package(snapshot, top.trim_suffix(b"/")));
        folders.extend(packages.map(|top| top.to_vec()));
    }
    folders
}
