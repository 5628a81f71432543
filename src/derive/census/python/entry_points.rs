//! The modules that a project's settings name: commands, plugins, and what pytest loads first.

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;
use toml::{Table, Value};

use super::modules::slashed;
use super::pytest::SETTINGS_FILES;
use crate::config::census::Census;
use crate::derive::census::paths::{below, folder_of, folders_above, join};
use crate::repo::{Repo, Snapshot};
use crate::text::{file_name, without_bom};

/// With the settings files, these say which packages the tests run with.
const PACKAGE_LISTS: [&str; 8] = [
    "setup.py",
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "pylock.toml",
    "Pipfile",
    "Pipfile.lock",
    ".python-version",
];

/// Wherever settings mention one of these, a module follows that is loaded for every test.
const LOADING_OPTIONS: [&str; 4] = ["-p", "--ds", "--settings", "DJANGO_SETTINGS_MODULE"];

/// Whether a file sets up all tests, even if one of them also reads it.
pub fn affects_every_test(settings: &Census, path: &[u8]) -> bool {
    let (folder, name) = (folder_of(path), file_name(path));
    let is_requirements = name.starts_with(b"requirements") && name.ends_with(b".txt");
    let is_known = SETTINGS_FILES.iter().chain(&PACKAGE_LISTS).any(|it| it.as_bytes() == name);
    (is_known || is_requirements) && below(folder, &join(settings.tests.as_bytes(), "")).is_some()
}

/// A module, written like a path, after the name by which it is found.
pub type EntryPoint = (String, Vec<u8>);

#[derive(Default)]
pub struct EntryPoints {
    pub commands: Vec<EntryPoint>,
    /// By the name of their group.
    pub plugins: Vec<EntryPoint>,
    /// The modules that are loaded for every test, or names in them.
    pub preloaded: Vec<Vec<u8>>,
}

impl EntryPoints {
    /// From the folders around the tests and around each import root.
    pub fn load(repo: &Repo, snapshot: &Snapshot, settings: &Census) -> Result<Self> {
        let innermost =
            settings.import_roots.iter().chain([&settings.tests]).map(|it| it.as_bytes());
        let folders = innermost.flat_map(|it| [it].into_iter().chain(folders_above(it))).unique();
        let names = SETTINGS_FILES.into_iter().chain(["setup.py"]);
        let files =
            folders.flat_map(|it| names.clone().filter_map(|name| snapshot.get(join(it, name))));
        let mut found = Self::default();
        for file in files.filter(|file| file.is_file()) {
            let bytes = repo.blob(file.id)?;
            found.add_options(&bytes.to_str_lossy());
            match file_name(file.path) {
                b"pyproject.toml" => found.add_declared(without_bom(&bytes)),
                b"setup.py" | b"setup.cfg" => found.add_console_scripts(&bytes.to_str_lossy()),
                _ => {}
            }
        }
        Ok(found)
    }

    /// These also stand outside pytest's own section, as in tox's `commands` and `setenv`.
    fn add_options(&mut self, settings: &str) {
        let words = settings.split(|c: char| c.is_whitespace() || "\"',=[]".contains(c));
        let pairs = words.filter(|word| !word.is_empty()).tuple_windows();
        let loads = pairs.filter(|(option, _)| LOADING_OPTIONS.contains(option));
        self.preloaded.extend(loads.map(|(_, module)| slashed(module)));
    }

    /// A file that does not parse declares nothing.
    fn add_declared(&mut self, project: &[u8]) {
        let root = Value::Table(toml::from_slice::<Table>(project).unwrap_or_default());
        let members = |keys: &str| {
            let table = keys.split('.').try_fold(&root, |table, key| table.get(key));
            table.and_then(Value::as_table).into_iter().flatten()
        };
        let commands = ["project.scripts", "project.gui-scripts", "tool.poetry.scripts"];
        for (name, target) in commands.into_iter().flat_map(members) {
            self.commands.extend(target.as_str().map(|it| (name.clone(), module_of(it))));
        }
        let groups = ["project.entry-points", "tool.poetry.plugins"];
        for (group, targets) in groups.into_iter().flat_map(members) {
            let targets = targets.as_table().into_iter().flatten().filter_map(|it| it.1.as_str());
            match group.as_str() {
                "pytest11" => self.preloaded.extend(targets.map(module_of)),
                _ => self.plugins.extend(targets.map(|it| (group.clone(), module_of(it)))),
            }
        }
    }

    /// Each line or string of the form `name = app.cli:main`.
    fn add_console_scripts(&mut self, text: &str) {
        let pairs = text.split(['\n', '"', '\'']).filter_map(|piece| piece.split_once('='));
        let scripts = pairs.filter(|(_, target)| target.contains(':'));
        self.commands.extend(scripts.map(|(name, target)| (name.trim().into(), module_of(target))));
    }
}

/// `app/cli` for `app.cli:main`.
fn module_of(target: &str) -> Vec<u8> {
    slashed(target.split(':').next().unwrap_or(target).trim())
}
