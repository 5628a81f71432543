//! The commands and pytest plugins that `pyproject.toml` declares.

use toml::{Table, Value};

use super::super::resolve::slashed;
use crate::text::without_bom;

pub const FILE: &str = "pyproject.toml";

/// Modules are written like paths.
#[derive(Default)]
pub struct EntryPoints {
    /// Each command's name and module.
    pub commands: Vec<(String, Vec<u8>)>,
    pub plugins: Vec<Vec<u8>>,
}

impl EntryPoints {
    /// A file that does not parse declares nothing. Pytest will not start with it either.
    pub fn parse(bytes: &[u8]) -> Self {
        let root = Value::Table(toml::from_slice::<Table>(without_bom(bytes)).unwrap_or_default());
        let entries = |keys: &str| {
            let table = keys.split('.').try_fold(&root, |table, key| table.get(key));
            table.and_then(Value::as_table).into_iter().flatten().filter_map(|(name, target)| {
                Some((name.clone(), slashed(target.as_str()?.split(':').next()?.trim())))
            })
        };
        let commands = ["project.scripts", "project.gui-scripts", "tool.poetry.scripts"];
        let plugins = ["project.entry-points.pytest11", "tool.poetry.plugins.pytest11"];
        Self {
            commands: commands.into_iter().flat_map(entries).collect(),
            plugins: plugins.into_iter().flat_map(entries).map(|(_, module)| module).collect(),
        }
    }
}
