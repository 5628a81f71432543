//! A project's test modules, and the test files that belong to each.

use anyhow::Result;
use bstr::{BString, ByteSlice};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::registry::{self, Module};
use super::resolve::{folders_above, is_python};
use super::runtime::Runtime;
use crate::config::census::Census;
use crate::derive::Project;
use crate::derive::router::{Change, Group, Router};
use crate::repo::{Entry, Snapshot};

/// A group of this name tells whether any source changed, and routes nothing.
const PROBE_GROUP: &str = "any_src";

/// A place in [`Layout::modules`]. Its order is that of the names.
pub type ModuleId = usize;

pub struct Layout<'p> {
    pub settings: &'p Census,
    pub modules: Vec<Module>,
    /// The groups that route, if there is a router.
    pub groups: Option<Vec<Group>>,
    pub runtime: Runtime,
    /// The modules to which a folder gives the test files below it.
    owners: FxHashMap<BString, Vec<ModuleId>>,
    /// The module of the files directly in the tests folder, if there is no registry.
    loose_files: Option<ModuleId>,
    /// The folders whose Python files are test files.
    test_folders: Vec<BString>,
}

impl<'p> Layout<'p> {
    pub fn load(project: &Project, settings: &'p Census) -> Result<Self> {
        let registry = project.read(&settings.registry)?;
        let modules = match &registry {
            Some(bytes) => registry::parse(&settings.registry, bytes)?,
            None => registry::by_folder(&project.snapshot, &settings.tests),
        };
        let routing = |router: Router| {
            router.groups.into_iter().filter(|it| it.name != PROBE_GROUP).collect()
        };
        let runtime = project.read(&settings.runtime)?;
        let runtime = runtime.map(|bytes| Runtime::parse(&settings.runtime, &bytes)).transpose()?;
        let further = modules.iter().flat_map(|module| &module.test_dirs);
        let further = further.filter(|folder| !settings.tests.holds(folder)).cloned();
        let mut layout = Self {
            settings,
            test_folders: further.chain([settings.tests.as_str().into()]).unique().collect(),
            modules,
            groups: Router::load(project, &settings.router)?.map(routing),
            runtime: runtime.unwrap_or_default(),
            owners: FxHashMap::default(),
            loose_files: None,
        };
        layout.owners = layout.owners_by_folder();
        layout.loose_files = layout.module(registry::LOOSE_FILES).filter(|_| registry.is_none());
        Ok(layout)
    }

    fn owners_by_folder(&self) -> FxHashMap<BString, Vec<ModuleId>> {
        let mut owners = FxHashMap::<_, Vec<_>>::default();
        for (id, module) in self.modules.iter().enumerate() {
            for folder in &module.test_dirs {
                owners.entry(folder.clone()).or_default().push(id);
            }
            for root in module.roots.patterns() {
                let Some(name) = registry::mirror_name(root) else { continue };
                let mirror = format!("{}/{name}", self.settings.tests.as_str());
                let sample = registry::sample_path(root);
                let groups = self.groups.iter().flatten();
                let groups = groups.filter(|it| it.matches(sample.as_bytes(), Change::Modified));
                let sharers = groups.filter_map(|group| self.module(&group.name));
                let owners = owners.entry(mirror.trim_start_matches('/').into()).or_default();
                owners.extend(sharers.chain([id]));
            }
        }
        owners
    }

    pub fn module(&self, name: &str) -> Option<ModuleId> {
        self.modules.binary_search_by(|module| module.name.as_str().cmp(name)).ok()
    }

    pub fn is_test_file(&self, path: &[u8]) -> bool {
        is_python(path)
            && folders_above(path).any(|above| self.test_folders.iter().any(|it| it == above))
    }

    pub fn is_runnable(&self, path: &[u8]) -> bool {
        let name = crate::text::file_name(path);
        let by_default = || name.starts_with(b"test") || name.ends_with(b"_test.py");
        self.is_test_file(path)
            && self.settings.runnable.as_ref().map_or_else(by_default, |it| it.is_match(path))
    }

    /// In byte order.
    pub fn test_files<'s>(&self, snapshot: &'s Snapshot) -> Vec<Entry<'s>> {
        let folders = self.test_folders.iter().map(|folder| snapshot.under(folder));
        let files = folders.kmerge_by(|a, b| a.path < b.path).filter(|file| is_python(file.path));
        files.filter(Entry::is_file).dedup_by(|a, b| a.path == b.path).collect()
    }

    /// The modules that a path belongs to as a test file, in order.
    pub fn owners(&self, path: &[u8]) -> Vec<ModuleId> {
        if !is_python(path) {
            return Vec::new();
        }
        let is_loose = folders_above(path).next() == Some(self.settings.tests.as_bytes());
        let owners = folders_above(path).filter_map(|folder| self.owners.get(folder.as_bstr()));
        let loose = self.loose_files.filter(|_| is_loose);
        owners.flatten().copied().chain(loose).sorted().dedup().collect()
    }
}
