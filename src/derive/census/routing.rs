//! Where the router sends a path, what the census adds to that, and the gate between the two.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::layout::{Layout, ModuleId};
use super::resolve::Target;
use super::table::{Consumption, Table};
use crate::derive::Fault;
use crate::derive::router::{self, Change, Group, Quantifier};
use crate::repo::Snapshot;

pub struct Routing<'s> {
    layout: &'s Layout<'s>,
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
}

impl Route<'_> {
    fn selects(&self, module: ModuleId) -> bool {
        self.is_stray_source || self.modules.contains(&module)
    }
}

pub type Fanout<'s> = BTreeMap<&'s str, BTreeSet<ModuleId>>;

impl<'s> Routing<'s> {
    /// None without a router.
    pub fn new(layout: &'s Layout, snapshot: &Snapshot) -> Option<Self> {
        let groups = layout.groups.as_ref()?;
        let source_folders = source_folders(layout, snapshot);
        let is_source = |group: &Group| {
            let mut starts = group.patterns().cartesian_product(&source_folders);
            starts.any(|(pattern, folder)| pattern.as_str().as_bytes().starts_with(folder))
        };
        let groups = groups.iter().map(|group| (group, is_source(group))).collect();
        Some(Self { layout, source_folders, groups })
    }

    /// A change of unknown kind may be of any.
    pub fn route(&self, path: &[u8], kind: Option<Change>) -> Route<'s> {
        let any = [Change::Modified, Change::Added, Change::Deleted];
        let kinds = if kind.is_some() { kind.as_slice() } else { &any };
        let mut route = Route {
            modules: self.layout.owners(path).into_iter().collect(),
            is_stray_source: self.source_folders.iter().any(|folder| path.starts_with(folder)),
            fanning_out: Vec::new(),
        };
        for &(group, is_source) in &self.groups {
            if kinds.iter().any(|&kind| group.matches(path, kind)) {
                route.modules.extend(self.layout.module(&group.name));
                route.is_stray_source &= !is_source;
                route.fanning_out.extend((!is_source).then_some(group.name.as_str()));
            }
        }
        route
    }

    pub fn fanout(&self, table: &Table) -> Fanout<'s> {
        let (mut routes, mut fanout) = (FxHashMap::default(), Fanout::new());
        for (module, entry) in table.entries() {
            for path in entry.target.files(table.snapshot) {
                let route = routes.entry(path).or_insert_with(|| self.route(path, None));
                for group in route.fanning_out.iter().filter(|_| !route.selects(module)) {
                    fanout.entry(group).or_default().insert(module);
                }
            }
        }
        fanout
    }

    /// The entries whose module would not run after a change to their path.
    pub fn faults(&self, table: &Table) -> Vec<Fault> {
        let mut routes = FxHashMap::default();
        let entries = table.entries().dedup_by(|(a, x), (b, y)| a == b && x.target == y.target);
        let faults = entries.filter_map(|(module, entry)| {
            let unrouted = entry.target.files(table.snapshot).find(|&path| {
                let route = routes.entry(path).or_insert_with(|| self.route(path, None));
                // Any group that fans out takes in this very module.
                !route.selects(module) && route.fanning_out.is_empty()
            })?;
            Some(self.fault(&self.layout.modules[module].name, entry, unrouted))
        });
        faults.collect()
    }

    fn fault(&self, module: &str, entry: &Consumption, unrouted: &[u8]) -> Fault {
        let groups = || self.groups.iter().map(|&(group, _)| group);
        let own = groups().find(|group| group.name == module);
        let (pattern, changed) = match entry.target {
            Target::File(path) => (router::literal(&path.to_str_lossy()), "it".into()),
            Target::Folder(path) => {
                (router::literal(&path.to_str_lossy()) + "/**", unrouted.to_str_lossy())
            }
        };
        let line = format!("- '{}'", pattern.replace('\'', "''"));
        let remedy = match own.map(|group| group.quantifier) {
            None => format!("add this group to the filters:\n{module}:\n  {line}"),
            Some(Quantifier::Some) => format!("add this line to the group `{module}`:\n{line}"),
            Some(Quantifier::SomeWithExcludes) => {
                format!(
                    "give the group `{module}` this line, and no `!` line that undoes it:\n{line}"
                )
            }
            Some(Quantifier::Every) => format!(
                "every line of the group `{module}` must match, so widen each, with braces, by this one:\n{line}"
            ),
        };
        let (path, via) = (entry.path(), entry.via.as_bstr());
        let place = own.or(groups().next_back());
        Fault {
            path: place.map_or(self.layout.settings.router.as_str(), |it| &it.file).into(),
            line: place.map(|group| group.line),
            message: format!(
                "module `{module}` consumes {} ({} in {via}), but a change to {changed} does not select that module",
                path.as_bstr(),
                entry.provenance,
            ),
            source: None,
            remedy,
        }
    }
}

/// The import roots, with each watched top-level package in place of the root `.`.
fn source_folders(layout: &Layout, snapshot: &Snapshot) -> Vec<Vec<u8>> {
    let (roots, watch) = (&layout.settings.import_roots, &layout.settings.watch);
    let nested = roots.iter().filter(|root| !root.is_root());
    let mut folders: Vec<_> = nested.map(|root| [root.as_bytes(), b"/"].concat()).collect();
    if roots.iter().any(|root| root.is_root()) {
        let tops = snapshot
            .matching(watch)
            .filter_map(|file| Some(&file.path[..=file.path.find_byte(b'/')?]));
        let is_package =
            |top: &Vec<u8>| snapshot.get([top, &b"__init__.py"[..]].concat()).is_some();
        folders.extend(tops.dedup().map(|top| top.to_vec()).filter(is_package));
    }
    folders
}
