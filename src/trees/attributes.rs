//! What the attributes say about merging a path.

use std::collections::BTreeSet;
use std::num::NonZeroU8;

use anyhow::Result;
use bstr::{BStr, ByteSlice};
use itertools::Itertools;

use super::work_folder::{ATTRIBUTES_FILE, WorkFolder};
use crate::config::Config;
use crate::merge::{Driver, Family};
use crate::repo::{Git, Mode, ObjectId, Repo};

const GENERATED: Driver = Driver::named("generated").unwrap();

#[derive(Clone, Default)]
pub struct Attributes {
    /// The driver of ours that the `merge` attribute names.
    named: Option<Driver>,
    /// The name of any other, such as `union`.
    pub foreign: Option<String>,
    pub marker_size: Option<NonZeroU8>,
}

impl Attributes {
    /// The driver that the attribute names, or else the default for this path.
    pub fn driver(&self, path: &[u8], config: &Config) -> Option<Driver> {
        if self.named.is_some() || self.foreign.is_some() {
            return self.named;
        }
        match Driver::for_path(path) {
            Some(driver) if driver.family == Family::Derived => Some(driver),
            _ if config.is_derived(path) => Some(GENERATED),
            by_name => by_name.or(config.is_edited(path).then_some(GENERATED)),
        }
    }

    pub fn names_a_driver(&self) -> bool {
        self.named.is_some()
    }
}

/// One answer for each path, in order, from the working tree. Other people's drivers are passed
/// over: whoever asks here wants to know what ours would do.
pub fn in_working_tree(repo: &Repo, paths: &[&BStr]) -> Result<Vec<Attributes>> {
    let answers = look_up(repo.git(["-c", "core.fsmonitor=false"]), paths)?.into_iter();
    Ok(answers.map(|answer| Attributes { foreign: None, ..answer }).collect())
}

/// One answer for each path, in order, as if `tree` were checked out.
pub fn in_tree(repo: &Repo, tree: ObjectId, paths: &[&BStr]) -> Result<Vec<Attributes>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let above = paths.iter().flat_map(|path| path.find_iter("/").map(|end| &path[..=end]));
    let folder = WorkFolder::new()?;
    for prefix in above.chain([b"".as_bstr()]).collect::<BTreeSet<_>>() {
        let path = [prefix, ATTRIBUTES_FILE.as_bytes()].concat();
        if let Some(file) = repo.file_at(tree, &path)?
            && matches!(file.mode, Mode::File | Mode::Executable)
        {
            folder.write(&path, &repo.blob(file.id)?)?;
        }
    }
    look_up(folder.git(repo), paths)
}

fn look_up(git: Git, paths: &[&BStr]) -> Result<Vec<Attributes>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let git = git.args(["check-attr", "-z", "--stdin", "merge", "conflict-marker-size"]);
    let listed = git.stdin(bstr::join("\0", paths)).run()?;
    // Each attribute comes as three fields: the path, its name and its value.
    let values = listed.split_str("\0").skip(2).step_by(3).map(ByteSlice::to_str_lossy);
    let answers = values.tuples().map(|(merge, marker_size)| {
        let named = Driver::from_git_name(&merge);
        let foreign = match &*merge {
            "unspecified" => None,
            "set" => Some("text"),
            "unset" => Some("binary"),
            name => named.is_none().then_some(name),
        };
        Attributes {
            named,
            foreign: foreign.map(Into::into),
            marker_size: marker_size.parse().ok(),
        }
    });
    Ok(answers.collect())
}
