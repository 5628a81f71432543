//! The test modules: from the registry, or else from the folders of the tests.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use bstr::{BString, ByteSlice};
use itertools::Itertools;
use serde::Deserialize;

use super::python::is_source;
use crate::config::RepoPath;
use crate::glob::Globs;
use crate::repo::Snapshot;
use crate::text::file_name_str;
use crate::yaml;

/// With no registry, the module of the files that lie directly in the tests folder.
pub const LOOSE_FILES: &str = "tests";

#[derive(Default)]
pub struct Module {
    pub name: String,
    pub roots: Globs,
    pub test_dirs: Vec<BString>,
}

#[derive(Deserialize)]
#[serde(expecting = "a mapping with the key `modules`")]
struct Registry {
    modules: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(expecting = "a mapping with the keys `module` and `roots`")]
struct Row {
    module: Name,
    roots: Option<Globs>,
    test_dirs: Option<Vec<RepoPath>>,
    #[serde(rename = "<<")]
    merged: Option<Merged>,
}

/// What YAML's merge key brings into a row.
#[derive(Deserialize)]
#[serde(untagged, expecting = "`<<` must give mappings whose `roots` and `test_dirs` are lists")]
enum Merged {
    Many(Vec<Merged>),
    One {
        roots: Option<Globs>,
        test_dirs: Option<Vec<RepoPath>>,
        #[serde(rename = "<<")]
        merged: Option<Box<Merged>>,
    },
}

impl Row {
    fn inherit(&mut self, from: Merged) {
        match from {
            Merged::Many(all) => all.into_iter().for_each(|it| self.inherit(it)),
            Merged::One { roots, test_dirs, merged } => {
                self.roots = self.roots.take().or(roots);
                self.test_dirs = self.test_dirs.take().or(test_dirs);
                merged.into_iter().for_each(|it| self.inherit(*it));
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Name(String);

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_one_line = !name.trim().is_empty() && !name.contains(char::is_control);
        is_one_line.then_some(Self(name)).ok_or("a module's name must be one line of text")
    }
}

/// The modules in the order of their names. Rows of one name add up.
pub fn parse(path: &RepoPath, bytes: &[u8]) -> Result<Vec<Module>> {
    let rows = yaml::parse::<Option<Registry>>(path, bytes)?.map_or(Vec::new(), |it| it.modules);
    ensure!(
        !rows.is_empty(),
        "{path}:1: no module is listed; add one under `modules`, or remove the file"
    );
    let mut by_name = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for mut row in rows {
        row.merged.take().into_iter().for_each(|it| row.inherit(it));
        let (roots, test_dirs) = by_name.entry(row.module.0).or_default();
        roots.extend(row.roots.unwrap_or_default().patterns().flat_map(root_patterns));
        test_dirs.extend(row.test_dirs.iter().flatten().map(|it| BString::from(it.as_str())));
    }
    let module = |(name, (roots, test_dirs))| {
        Ok(Module { name, roots: Globs::new(roots).with_context(|| path.to_string())?, test_dirs })
    };
    by_name.into_iter().map(module).collect()
}

/// A root that may be a folder also means everything in it.
fn root_patterns(root: &str) -> Vec<String> {
    let name = file_name_str(root);
    match name {
        "" => vec![format!("{root}**")],
        _ if name.contains(['.', '*']) => vec![root.into()],
        _ => vec![root.into(), format!("{root}/**")],
    }
}

/// One module for each folder directly under `tests`, and one for the test files beside them.
pub fn by_folder(snapshot: &Snapshot, tests: &RepoPath) -> Vec<Module> {
    let start = if tests.is_root() { 0 } else { tests.len() + 1 };
    let folders =
        snapshot.under(tests).filter_map(|file| match file.path[start..].find_byte(b'/') {
            // At the root, most folders are for other things.
            Some(_) if tests.is_root() && !is_source(file.path) => None,
            Some(end) => Some(Some(&file.path[..start + end])),
            None => is_source(file.path).then_some(None),
        });
    let mut by_name = BTreeMap::<String, Vec<BString>>::new();
    for folder in folders.dedup() {
        let name = folder.map_or(LOOSE_FILES.into(), |folder| folder[start..].to_str_lossy());
        by_name.entry(name.into()).or_default().extend(folder.map(BString::from));
    }
    let module = |(name, test_dirs)| Module { name, test_dirs, ..Module::default() };
    by_name.into_iter().map(module).collect()
}

/// The name of the test folder that mirrors a root: `next` for `…/next/**` and for `…/next.py`.
pub fn mirror_name(root: &str) -> Option<&str> {
    let mut parts = root.rsplit('/').skip_while(|part| part.starts_with('*'));
    let name = parts.next().filter(|name| !name.contains(['*', '?', '[', '{']))?;
    Some(name.strip_suffix(".py").unwrap_or(name))
}

/// A path that a root matches, to ask the router about.
pub fn sample_path(root: &str) -> String {
    match root.strip_suffix("/**").or(root.strip_suffix("/*")) {
        Some(folder) => format!("{folder}/*.py"),
        None => root.into(),
    }
    .replace("**/", "")
    .replace('*', "sample")
}
