//! A project's test modules, and the test files that belong to each.

use anyhow::Result;
use bstr::{BString, ByteSlice};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::link::FileId;
use super::paths::{below, folders_above, join};
use super::python::is_source;
use super::registry::{self, Module};
use super::runtime::Runtime;
use crate::config::census::Census;
use crate::derive::Project;
use crate::derive::router::{self, Change, Group};
use crate::repo::Snapshot;

/// A group of this name tells whether any source changed, and routes nothing.
const PROBE_GROUP: &str = "any_src";

/// A place in [`Suite::modules`]. Its order is that of the names.
pub type ModuleId = usize;

pub struct Suite<'p> {
    pub settings: &'p Census,
    pub modules: Vec<Module>,
    /// The groups that route, if there is a router.
    pub groups: Option<Vec<Group>>,
    pub runtime: Runtime,
    /// The modules to which a folder gives the test files below it.
    owners: FxHashMap<BString, Vec<ModuleId>>,
    /// The module of the files directly in the tests folder, if there is no registry.
    loose_files: Option<ModuleId>,
    /// The folders whose sources are test files.
    test_folders: Vec<BString>,
}

impl<'p> Suite<'p> {
    pub fn load(project: &Project, settings: &'p Census) -> Result<Self> {
        let registry = project.read(&settings.registry)?;
        let modules = match &registry {
            Some(bytes) => registry::parse(&settings.registry, bytes)?,
            None => registry::by_folder(&project.snapshot, &settings.tests),
        };
        let routing =
            |groups: Vec<Group>| groups.into_iter().filter(|it| it.name != PROBE_GROUP).collect();
        let runtime = project.read(&settings.runtime)?;
        let runtime = runtime.map(|bytes| Runtime::parse(&settings.runtime, &bytes)).transpose()?;
        let further = modules.iter().flat_map(|module| &module.test_dirs);
        let further = further.filter(|folder| !settings.tests.holds(folder)).cloned();
        let mut suite = Self {
            settings,
            test_folders: further.chain([settings.tests.as_str().into()]).unique().collect(),
            modules,
            groups: router::groups(project, &settings.router)?.map(routing),
            runtime: runtime.unwrap_or_default(),
            owners: FxHashMap::default(),
            loose_files: None,
        };
        suite.owners = suite.owners_by_folder();
        match registry {
            Some(_) => suite.give_namesake_folders(&project.snapshot),
            None => suite.loose_files = suite.module(registry::LOOSE_FILES),
        }
        Ok(suite)
    }

    /// A module that would own no test owns the folder of its name.
    fn give_namesake_folders(&mut self, snapshot: &Snapshot) {
        let has_tests = |folder: &BString| snapshot.under(folder).any(|file| is_source(file.path));
        let owning = self.owners.iter().filter(|(folder, _)| has_tests(folder));
        let owning: FxHashSet<_> = owning.flat_map(|(_, modules)| modules).copied().collect();
        for (id, module) in self.modules.iter().enumerate().filter(|(id, _)| !owning.contains(id)) {
            let folder = join(self.settings.tests.as_bytes(), &module.name);
            self.owners.entry(folder.into()).or_default().push(id);
        }
    }

    fn owners_by_folder(&self) -> FxHashMap<BString, Vec<ModuleId>> {
        let mut owners = FxHashMap::<_, Vec<_>>::default();
        for (id, module) in self.modules.iter().enumerate() {
            for folder in &module.test_dirs {
                owners.entry(folder.clone()).or_default().push(id);
            }
            for root in module.roots.patterns() {
                let Some(name) = registry::mirror_name(root) else { continue };
                let mirror = join(self.settings.tests.as_bytes(), name);
                let sample = registry::sample_path(root);
                let groups = self.groups.iter().flatten();
                let groups = groups.filter(|it| it.matches(sample.as_bytes(), Change::Modified));
                let sharers = groups.filter_map(|group| self.module(&group.name));
                let owners = owners.entry(mirror.into()).or_default();
                owners.extend(sharers.chain([id]));
            }
        }
        owners
    }

    pub fn module(&self, name: &str) -> Option<ModuleId> {
        self.modules.binary_search_by(|module| module.name.as_str().cmp(name)).ok()
    }

    /// Whether a path lies in a folder that is for tests alone.
    pub fn is_among_tests(&self, path: &[u8]) -> bool {
        self.test_folders.iter().any(|folder| !folder.is_empty() && below(folder, path).is_some())
    }

    /// In byte order.
    pub fn test_files(&self, snapshot: &Snapshot) -> Vec<FileId> {
        let files = self.test_folders.iter().map(|folder| snapshot.numbers_under(folder)).kmerge();
        let is_test_file = |&id: &FileId| {
            let file = snapshot.numbered(id);
            file.is_file() && is_source(file.path)
        };
        files.dedup().filter(is_test_file).collect()
    }

    /// The modules that a path belongs to as a test file, in order.
    pub fn owners(&self, path: &[u8]) -> Vec<ModuleId> {
        if !is_source(path) {
            return Vec::new();
        }
        let is_loose = folders_above(path).next() == Some(self.settings.tests.as_bytes());
        let owners = folders_above(path).filter_map(|folder| self.owners.get(folder.as_bstr()));
        let loose = self.loose_files.filter(|_| is_loose);
        owners.flatten().copied().chain(loose).sorted().dedup().collect()
    }
}
