//! What must run after a change: modules, or test files.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::Changes;
use super::layout::{Layout, ModuleId};
use super::reach::{Chain, Graph, TEST_SETTINGS};
use super::resolve::{Target, folders_above, is_python};
use super::routing::{Route, Routing};
use super::table::Table;
use crate::config::census::Census;
use crate::derive::{Project, python};
use crate::glob::Globs;
use crate::repo::Snapshot;

/// Answers questions about one project's census.
pub struct Selector<'p> {
    pub(super) project: &'p Project<'p>,
    pub(super) layout: Layout<'p>,
    pub(super) cache: python::Cache<'p>,
}

#[derive(Default)]
pub struct Tests {
    /// Each test file, with the evidence that leads from it to the change, if there is any.
    pub selected: BTreeMap<BString, Option<Chain>>,
    /// A changed path that could matter to any test, so that all are selected.
    pub unexplained: Option<BString>,
}

impl<'p> Selector<'p> {
    pub fn new(project: &'p Project, settings: &'p Census) -> Result<Self> {
        Ok(Self {
            project,
            layout: Layout::load(project, settings)?,
            cache: python::Cache::new(project.repo),
        })
    }

    /// For each group that is not a source group, the modules that the census adds to it.
    pub fn fanout(&self) -> Result<BTreeMap<&str, Vec<&str>>> {
        let snapshot = &self.project.snapshot;
        let Some(routing) = Routing::new(&self.layout, snapshot) else {
            return Ok(BTreeMap::new());
        };
        let fanout = routing.fanout(&Table::take(&self.layout, snapshot, &self.cache)?);
        Ok(fanout.into_iter().map(|(group, modules)| (group, self.names(modules))).collect())
    }

    pub fn has_router(&self) -> bool {
        self.layout.groups.is_some()
    }

    /// In order.
    pub fn modules(&self, changes: &Changes) -> Result<Vec<&str>> {
        let (layout, now) = (&self.layout, &self.project.snapshot);
        let routing = Routing::new(layout, now);
        let kinds: FxHashMap<_, _> =
            changes.paths.iter().map(|it| (it.path.as_bytes(), it.kind)).collect();
        let (mut selected, mut consumed) = (BTreeSet::new(), FxHashSet::default());
        for (snapshot, paths) in changes.views(now) {
            let table = Table::take(layout, snapshot, &self.cache)?;
            let consumers = Consumers::new(&table);
            consumed
                .extend(paths.iter().copied().filter(|path| consumers.of(path).next().is_some()));
            if let Some(routing) = &routing {
                let fanout = routing.fanout(&table);
                let groups =
                    paths.iter().flat_map(|path| routing.route(path, kinds[path]).fanning_out);
                selected.extend(groups.filter_map(|group| fanout.get(group)).flatten());
            } else {
                selected.extend(paths.iter().flat_map(|path| consumers.of(path)));
                selected.extend(self.consumers_of_own_outputs(snapshot, paths)?);
            }
        }
        for (path, kind) in kinds {
            let route = routing.as_ref().map(|it| it.route(path, kind));
            match self.base_selection(path, route, consumed.contains(path)) {
                Some(modules) => selected.extend(modules),
                None => return Ok(self.names(0..layout.modules.len())),
            }
        }
        Ok(self.names(selected))
    }

    /// Outputs are seldom watched, and one that a test consumes must not pass for ignored.
    fn consumers_of_own_outputs(
        &self,
        snapshot: &Snapshot,
        mut paths: Vec<&[u8]>,
    ) -> Result<Vec<ModuleId>> {
        paths.retain(|path| self.is_own_output(path));
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let everything = Globs::built_in(&["**"]);
        let table = Table::watching(&everything, &self.layout, snapshot, &self.cache)?;
        let consumers = Consumers::new(&table);
        Ok(paths.iter().flat_map(|path| consumers.of(path)).collect())
    }

    /// What a path selects before the census adds to it. None stands for every module.
    fn base_selection(
        &self,
        path: &[u8],
        route: Option<Route>,
        is_consumed: bool,
    ) -> Option<BTreeSet<ModuleId>> {
        if let Some(route) = route {
            let is_idle_output = !is_consumed && self.is_own_output(path);
            return (!route.is_stray_source || is_idle_output).then_some(route.modules);
        }
        let rooted = self.layout.modules.iter().positions(|module| module.roots.is_match(path));
        let claims: BTreeSet<_> = rooted.chain(self.layout.owners(path)).collect();
        (!claims.is_empty() || is_consumed || self.is_ignored(path)).then_some(claims)
    }

    pub fn tests(&self, changes: &Changes) -> Result<Tests> {
        let now = &self.project.snapshot;
        let runnable = self.layout.test_files(now).into_iter().map(|file| file.path);
        let runnable: FxHashSet<_> =
            runnable.filter(|path| self.layout.is_runnable(path)).collect();
        let (mut tests, mut consumed) = (Tests::default(), FxHashSet::default());
        for (at, (snapshot, paths)) in changes.views(now).into_iter().enumerate() {
            let graph = Graph::build(self, snapshot)?;
            let is_now = at == 0;
            for (test, chain) in graph.leading_to(&paths, is_now, |path| runnable.contains(path)) {
                tests.selected.entry(test.into()).or_insert(Some(chain));
            }
            consumed.extend(graph.surely_consumed(paths));
        }
        let is_explained = |path: &[u8]| {
            let is_setting = TEST_SETTINGS.iter().any(|name| name.as_bytes() == path);
            is_python(path) || self.is_ignored(path) || consumed.contains(path) && !is_setting
        };
        tests.unexplained =
            changes.paths.iter().map(|it| &it.path).find(|path| !is_explained(path)).cloned();
        for &test in runnable.iter().filter(|_| tests.unexplained.is_some()) {
            tests.selected.entry(test.into()).or_insert(None);
        }
        Ok(tests)
    }

    /// The test files of a module that may be run.
    pub fn tests_by_module(&self) -> BTreeMap<&str, Vec<BString>> {
        let mut tests = BTreeMap::<_, Vec<_>>::new();
        for file in self.layout.test_files(&self.project.snapshot) {
            let owners = self.names(self.layout.owners(file.path));
            for module in owners.into_iter().filter(|_| self.layout.is_runnable(file.path)) {
                tests.entry(module).or_default().push(file.path.into());
            }
        }
        tests
    }

    /// An empty answer must mean that nothing needs to run, and never that the tests were not found.
    pub fn ensure_there_are_tests(&self) -> Result<()> {
        let tests = &self.layout.settings.tests;
        if self.layout.modules.is_empty()
            && self.layout.test_files(&self.project.snapshot).is_empty()
        {
            bail!(
                "nothing is tracked under {tests}; set `census.tests` in {} to the folder of the tests",
                crate::config::FILE
            );
        }
        Ok(())
    }

    fn is_ignored(&self, path: &[u8]) -> bool {
        self.layout.settings.ignore.is_match(path) || self.is_own_output(path)
    }

    fn is_own_output(&self, path: &[u8]) -> bool {
        self.project.config.is_derived(path) || self.layout.settings.runtime.as_bytes() == path
    }

    fn names(&self, modules: impl IntoIterator<Item = ModuleId>) -> Vec<&str> {
        modules.into_iter().map(|id| self.layout.modules[id].name.as_str()).collect()
    }
}

/// The census turned round: the modules that consume each path.
struct Consumers<'s>(FxHashMap<Target<'s>, Vec<ModuleId>>);

impl<'s> Consumers<'s> {
    fn new(table: &Table<'s>) -> Self {
        let mut consumers = FxHashMap::<_, Vec<_>>::default();
        table
            .entries()
            .for_each(|(module, it)| consumers.entry(it.target).or_default().push(module));
        Self(consumers)
    }

    fn of(&'s self, path: &'s [u8]) -> impl Iterator<Item = ModuleId> {
        let targets = folders_above(path).map(Target::Folder).chain([Target::File(path)]);
        targets.filter_map(|target| self.0.get(&target)).flatten().copied()
    }
}
