//! Searching the tracked files, less the copies of other people's.

use anyhow::Result;

use crate::derive::Project;
use crate::glob::Globs;
use crate::repo::{Entry, Snapshot};
use crate::text::without_bom;
use crate::yaml::{self, Value};

const FOREIGN_FOLDERS: [&str; 5] =
    ["vendor", "node_modules", "third_party", "testdata", "fixtures"];

pub fn files<'s>(snapshot: &'s Snapshot, patterns: &[&str]) -> Vec<(&'s str, Entry<'s>)> {
    let globs = Globs::built_in(patterns);
    let files = snapshot.entries().filter(|it| it.is_file() && globs.is_match(it.path));
    let named = files.filter_map(|entry| Some((str::from_utf8(entry.path).ok()?, entry)));
    named.filter(|(path, _)| !path.split('/').any(|it| FOREIGN_FOLDERS.contains(&it))).collect()
}

/// The matching files whose text passes the test. A partial clone is not made to fetch those
/// outside its sparse checkout.
pub fn files_with<'p>(
    project: &'p Project,
    patterns: &[&str],
    passes: impl Fn(&[u8]) -> bool,
) -> Result<Vec<&'p str>> {
    let (mut reader, mut found) = (project.repo.reader(), Vec::new());
    for (path, entry) in files(&project.snapshot, patterns) {
        if !entry.skip_worktree && passes(without_bom(reader.blob(entry.id)?)) {
            found.push(path);
        }
    }
    Ok(found)
}

/// The matching YAML files that parse.
pub fn documents<'p>(project: &'p Project, patterns: &[&str]) -> Result<Vec<(&'p str, Value)>> {
    let mut documents = Vec::new();
    for (path, entry) in files(&project.snapshot, patterns) {
        let parsed = yaml::parse(path, &project.repo.blob(entry.id)?);
        documents.extend(parsed.ok().map(|value| (path, value)));
    }
    Ok(documents)
}
