//! What must run after a change. One search gives both the test files and the modules.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use bstr::{BString, ByteSlice};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::changes::{Changed, Changes};
use super::graph::{Cause, Chain, Graph, Role, Standing, Trails, standings};
use super::link::FileId;
use super::python;
use super::routing::Routing;
use super::suite::{ModuleId, Suite};
use super::table::Table;
use crate::config::census::Census;
use crate::derive::Project;
use crate::derive::python::Cache;
use crate::repo::Snapshot;

/// Answers questions about one project's census.
pub struct Selector<'p> {
    pub(super) project: &'p Project<'p>,
    pub(super) suite: Suite<'p>,
    pub(super) cache: Cache<'p>,
}

#[derive(Default)]
pub struct Selection {
    /// Every test file that can be run, selected or not.
    pub runnable: BTreeSet<BString>,
    /// The test files that lead to the change, each with the evidence.
    pub(super) chains: BTreeMap<BString, Chain>,
    /// The changed paths that could matter to any test, so that all are selected.
    pub unexplained: BTreeSet<BString>,
    /// The modules that own a file which leads to the change.
    owners: BTreeSet<ModuleId>,
}

impl Selection {
    pub fn tests(&self) -> impl Iterator<Item = &BString> {
        self.runnable
            .iter()
            .filter(|it| !self.unexplained.is_empty() || self.chains.contains_key(*it))
    }
}

impl<'p> Selector<'p> {
    pub fn new(project: &'p Project, settings: &'p Census) -> Result<Self> {
        Ok(Self {
            project,
            suite: Suite::load(project, settings)?,
            cache: Cache::new(project.repo),
        })
    }

    pub fn has_router(&self) -> bool {
        self.suite.groups.is_some()
    }

    pub fn has_modules(&self) -> bool {
        !self.suite.modules.is_empty()
    }

    /// For each group that is not a source group, the modules that the census adds to it.
    pub fn fanout(&self) -> Result<BTreeMap<&str, Vec<&str>>> {
        let snapshot = &self.project.snapshot;
        let Some(routing) = Routing::new(&self.suite, snapshot) else { return Ok(BTreeMap::new()) };
        let fanout = routing.fanout(&Table::take(&self.suite, snapshot, &self.cache)?);
        Ok(fanout.into_iter().map(|(group, modules)| (group, self.names(modules))).collect())
    }

    pub fn select(&self, changes: &Changes) -> Result<Selection> {
        let (mut selection, mut explained) = (Selection::default(), FxHashSet::default());
        for (at, (snapshot, paths)) in changes.views(&self.project.snapshot).into_iter().enumerate()
        {
            let (is_now, graph) = (at == 0, self.graph(snapshot)?);
            let (standings, mut trails) =
                (standings(&graph, graph.runnable()), Trails::new(&graph));
            let changed =
                paths.into_iter().filter_map(|path| snapshot.number_of(path)).collect_vec();
            trails.follow(changed.iter().map(|&file| match is_now {
                _ if self.is_own_output(graph.path(file)) => (file, Cause::Regenerated),
                true => (file, Cause::Changed),
                false => (file, Cause::Deleted),
            }));
            explained.extend(self.explain(&graph, &standings, &changed, &mut trails));
            if is_now {
                trails.follow(graph.unparsed.iter().map(|&file| (file, Cause::Unparsed)));
                selection.runnable = graph.runnable().map(|file| graph.path(file).into()).collect();
            }
            self.gather(&graph, &trails, &mut selection);
        }
        let paths = changes.paths.iter().map(|it| &it.path).filter(|path| !self.is_ignored(path));
        let is_unexplained = |path: &&BString| {
            !explained.contains(path.as_bytes())
                || python::affects_every_test(self.suite.settings, path)
        };
        selection.unexplained = paths.filter(is_unexplained).cloned().collect();
        Ok(selection)
    }

    fn graph<'s>(&self, snapshot: &'s Snapshot) -> Result<Graph<'s>> {
        let (suite, repo) = (&self.suite, self.project.repo);
        python::graph(
            repo,
            &self.cache,
            suite.settings,
            snapshot,
            &suite.test_files(snapshot),
            &suite.runtime,
        )
    }

    /// The changed paths whose users are known. A file that nothing names may be found by its
    /// place, so the search goes on from the package around it; for a source, that is enough.
    /// So it does for a migration or a template, whose known users are seldom the only ones.
    fn explain<'s>(
        &self,
        graph: &Graph<'s>,
        standings: &[Standing],
        changed: &[FileId],
        trails: &mut Trails,
    ) -> Vec<&'s [u8]> {
        let (mut explained, mut packages) = (Vec::new(), BTreeMap::new());
        let mut folders = BTreeSet::new();
        for &file in changed {
            let (path, standing) = (graph.path(file), standings[file]);
            let is_listed_fixture = standing == Standing::Listed && self.suite.is_among_tests(path);
            if graph.roles[file] == Role::Test || self.is_ignored(path) {
                explained.push(path);
                continue;
            }
            if let Some(folder) = python::template_folder(path).filter(|it| folders.insert(*it)) {
                let is_sibling = |&it: &FileId| {
                    let path = graph.path(it);
                    !python::is_source(path) && python::template_folder(path) == Some(folder)
                };
                let siblings = graph.snapshot.numbers_under(folder).filter(is_sibling);
                trails.follow(siblings.map(|file| (file, Cause::PackageChanged)));
            }
            let is_known = standing > Standing::Listed || is_listed_fixture;
            if is_known && (self.suite.is_among_tests(path) || !python::is_found_by_place(path)) {
                explained.push(path);
                continue;
            }
            let package =
                python::top_package(graph.snapshot, &self.suite.settings.import_roots, path);
            let is_package_run = package.is_some_and(|package| {
                *packages.entry(package).or_insert_with(|| {
                    let files = graph.snapshot.numbers_under(package);
                    let is_run = |&it: &FileId| {
                        standings[it] == Standing::Run && python::is_source(graph.path(it))
                    };
                    let run = files.filter(is_run).collect_vec();
                    trails.follow(run.iter().map(|&file| (file, Cause::PackageChanged)));
                    !run.is_empty()
                })
            });
            if standing >= Standing::Listed || is_package_run && python::is_source(path) {
                explained.push(path);
            }
        }
        explained
    }

    fn gather(&self, graph: &Graph, trails: &Trails, selection: &mut Selection) {
        for file in trails.affected().filter(|&file| graph.roles[file] != Role::Other) {
            let (path, Some(chain)) = (graph.path(file), trails.chain(file)) else { continue };
            // A fixture that is broken on purpose is no reason to run its module.
            if graph.roles[file].is_runnable() || chain.cause != Cause::Unparsed {
                selection.owners.extend(self.suite.owners(path));
            }
            if selection.runnable.contains(path.as_bstr()) {
                selection.chains.entry(path.into()).or_insert(chain);
            }
        }
    }

    /// In order: those of the selected tests, and what the router or the registry adds.
    pub fn modules(&self, changes: &Changes, selection: &Selection) -> Result<Vec<&str>> {
        let (suite, now) = (&self.suite, &self.project.snapshot);
        let routing = Routing::new(suite, now);
        let (mut selected, mut fanning_out) = (selection.owners.clone(), BTreeSet::new());
        for Changed { path, kind } in &changes.paths {
            let (modules, is_claimed) = match routing.as_ref().map(|it| it.route(path, *kind)) {
                Some(route) if route.is_stray_source && !self.is_own_output(path) => {
                    return Ok(self.all_names());
                }
                Some(route) => {
                    fanning_out.extend(route.fanning_out);
                    (route.modules, route.is_matched)
                }
                None => {
                    let rooted =
                        suite.modules.iter().positions(|module| module.roots.is_match(path));
                    (rooted.chain(suite.owners(path)).collect(), false)
                }
            };
            let is_claimed = (is_claimed || !modules.is_empty())
                && !python::affects_every_test(suite.settings, path);
            if !is_claimed && selection.unexplained.contains(path) {
                return Ok(self.all_names());
            }
            selected.extend(modules);
        }
        if let Some(routing) = routing.filter(|_| !fanning_out.is_empty()) {
            for (snapshot, _) in changes.views(now) {
                let fanout = routing.fanout(&Table::take(suite, snapshot, &self.cache)?);
                selected.extend(fanning_out.iter().filter_map(|group| fanout.get(group)).flatten());
            }
        }
        Ok(self.names(selected))
    }

    /// The modules that a test file belongs to.
    pub fn modules_of(&self, test: &[u8]) -> Vec<&str> {
        self.names(self.suite.owners(test))
    }

    fn is_ignored(&self, path: &[u8]) -> bool {
        self.suite.settings.ignore.is_match(path) || self.is_own_output(path)
    }

    fn is_own_output(&self, path: &[u8]) -> bool {
        self.project.config.is_derived(path) || self.suite.settings.runtime.as_bytes() == path
    }

    fn all_names(&self) -> Vec<&str> {
        self.names(0..self.suite.modules.len())
    }

    fn names(&self, modules: impl IntoIterator<Item = ModuleId>) -> Vec<&str> {
        modules.into_iter().map(|id| self.suite.modules[id].name.as_str()).collect()
    }
}
