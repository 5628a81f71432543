//! What git will really do with the tracked files: which of our drivers serves how many, and which
//! files some other `merge` attribute keeps away.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use bstr::{BStr, ByteSlice};
use itertools::Itertools;
use serde::Serialize;

use super::attributes;
use super::attributes_file::{self, replacement_for};
use crate::atomic;
use crate::derive::Project;
use crate::merge::{Driver, Family};
use crate::repo::{Entry, Git, path_below};

pub struct Coverage {
    /// The number of files, by the driver's name in git.
    pub served: BTreeMap<String, usize>,
    pub kept_away: Vec<KeptAway>,
}

/// Files that one of our drivers could serve, and that share another `merge` attribute.
#[derive(Debug, Serialize)]
pub struct KeptAway {
    /// As in a file of attributes: `merge=union`, `-merge`, or `!merge` for none.
    pub attribute: String,
    /// Whether the clone's own `info/attributes` names that driver.
    pub is_local: bool,
    pub can_be_taken_over: bool,
    pub paths: Vec<String>,
}

impl Coverage {
    pub fn at_present(project: &Project) -> Result<Self> {
        let files = project.snapshot.entries().filter(Entry::is_file);
        let paths = files.map(|entry| entry.path).collect_vec();
        Self::as_seen_by(project.repo.git::<&str>([]), project, &paths, false)
    }

    /// With these files written, and the replaced drivers taken over or not. Git is shown a working
    /// tree that holds only the files, and takes the other attributes from the index.
    pub fn supposing(
        project: &Project,
        paths: &[&BStr],
        files: &[(String, Vec<u8>)],
        takes_over: bool,
    ) -> Result<Self> {
        let repo = project.repo;
        let tree = tempfile::tempdir().context("cannot make a temporary folder (check TMPDIR)")?;
        for (path, text) in files {
            atomic::write_unflushed(&path_below(tree.path(), path.as_bytes())?, text)?;
        }
        let git = repo.git::<&str>([]).env("GIT_DIR", repo.git_dir());
        Self::as_seen_by(git.env("GIT_WORK_TREE", tree.path()), project, paths, takes_over)
    }

    fn as_seen_by(git: Git, project: &Project, paths: &[&BStr], takes_over: bool) -> Result<Self> {
        let mut served = BTreeMap::new();
        let mut others = BTreeMap::<_, Vec<String>>::new();
        for (path, value) in paths.iter().zip(attributes::look_up(git, paths.iter().copied())?) {
            let ours = value.as_deref().and_then(|name| {
                Driver::from_git_name(name).or(replacement_for(name).filter(|_| takes_over))
            });
            match ours {
                Some(driver) => *served.entry(driver.git_name()).or_default() += 1,
                None if could_serve(project, path) => {
                    others.entry(value).or_default().push(path.to_str_lossy().into());
                }
                None => {}
            }
        }
        let local = project.repo.common_dir().join(attributes_file::LOCAL_FILE);
        let local = fs::read(local).unwrap_or_default();
        let kept_away = others.into_iter().map(|(value, paths)| KeptAway {
            attribute: match value.as_deref() {
                None => "!merge".into(),
                Some("set") => "merge".into(),
                Some("unset") => "-merge".into(),
                Some(name) => format!("merge={name}"),
            },
            is_local: attributes_file::named_drivers(&local).any(|it| Some(it) == value.as_deref()),
            can_be_taken_over: value.as_deref().and_then(replacement_for).is_some(),
            paths,
        });
        Ok(Self { served, kept_away: kept_away.collect() })
    }
}

fn could_serve(project: &Project, path: &BStr) -> bool {
    project.config.is_derived(path)
        || Driver::for_path(path).is_some_and(|driver| driver.family != Family::Derived)
}
