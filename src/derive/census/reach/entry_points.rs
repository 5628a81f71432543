//! The modules that a project's settings name: commands, plugins, and what pytest loads first.

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;
use toml::{Table, Value};

use super::super::resolve::slashed;
use crate::repo::{Repo, Snapshot};
use crate::text::without_bom;

const PROJECT_FILE: &str = "pyproject.toml";

/// Pytest reads these for every test, whoever else does.
pub const TEST_SETTINGS: [&str; 7] = [
    PROJECT_FILE,
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "setup.cfg",
    "tox.ini",
];

/// In pytest's settings, a module follows each of these.
const LOADING_OPTIONS: [&str; 3] = ["-p", "--ds", "DJANGO_SETTINGS_MODULE"];

/// A module, written like a path, after the name by which it is found.
pub type EntryPoint = (String, Vec<u8>);

#[derive(Default)]
pub struct EntryPoints {
    pub commands: Vec<EntryPoint>,
    /// By the name of their group.
    pub plugins: Vec<EntryPoint>,
    /// The modules that pytest loads for every test.
    pub preloaded: Vec<Vec<u8>>,
}

impl EntryPoints {
    pub fn load(repo: &Repo, snapshot: &Snapshot) -> Result<Self> {
        let mut found = Self::default();
        for file in TEST_SETTINGS.iter().filter_map(|name| snapshot.get(name)) {
            let bytes = if file.is_file() { repo.blob(file.id)? } else { Vec::new() };
            found.add_options(&bytes.to_str_lossy());
            if file.path == PROJECT_FILE {
                found.add_declared(without_bom(&bytes));
            }
        }
        Ok(found)
    }

    fn add_options(&mut self, settings: &str) {
        let words = settings.split(|c: char| c.is_whitespace() || "\"',=[]".contains(c));
        let pairs = words.filter(|word| !word.is_empty()).tuple_windows();
        let loads = pairs.filter(|(option, _)| LOADING_OPTIONS.contains(option));
        self.preloaded.extend(loads.map(|(_, module)| slashed(module)));
    }

    /// A file that does not parse declares nothing. Pytest will not start with it either.
    fn add_declared(&mut self, project: &[u8]) {
        let root = Value::Table(toml::from_slice::<Table>(project).unwrap_or_default());
        let members = |keys: &str| {
            let table = keys.split('.').try_fold(&root, |table, key| table.get(key));
            table.and_then(Value::as_table).into_iter().flatten()
        };
        let commands = ["project.scripts", "project.gui-scripts", "tool.poetry.scripts"];
        for (name, target) in commands.into_iter().flat_map(members) {
            self.commands.extend(module_of(target).map(|module| (name.clone(), module)));
        }
        let groups = ["project.entry-points", "tool.poetry.plugins"];
        for (group, targets) in groups.into_iter().flat_map(members) {
            let modules = targets.as_table().into_iter().flatten().filter_map(|it| module_of(it.1));
            match group.as_str() {
                "pytest11" => self.preloaded.extend(modules),
                _ => self.plugins.extend(modules.map(|module| (group.clone(), module))),
            }
        }
    }
}

/// `app/cli` for `app.cli:main`.
fn module_of(target: &Value) -> Option<Vec<u8>> {
    Some(slashed(target.as_str()?.split(':').next()?.trim()))
}
