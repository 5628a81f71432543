//! Which driver serves a path: the one that its `merge` attribute names, or else its kind's.

use std::num::NonZeroU8;

use anyhow::Result;
use bstr::{BStr, ByteSlice};
use itertools::Itertools;

use crate::merge::Driver;
use crate::repo::Repo;

#[derive(Clone, Copy)]
pub struct Attributes {
    pub driver: Option<Driver>,
    pub marker_size: Option<NonZeroU8>,
}

/// One answer for each path, in order.
pub fn look_up(repo: &Repo, paths: &[&BStr]) -> Result<Vec<Attributes>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let git = repo.git(["check-attr", "-z", "--stdin", "merge", "conflict-marker-size"]);
    let listed = git.stdin(bstr::join("\0", paths)).run()?;
    // Each attribute comes as three fields: the path, its name and its value.
    let values = listed.split_str("\0").skip(2).step_by(3).map(ByteSlice::to_str_lossy);
    let answers =
        paths.iter().zip(values.tuples()).map(|(path, (merge, marker_size))| Attributes {
            driver: Driver::from_git_name(&merge).or_else(|| Driver::for_path(path)),
            marker_size: marker_size.parse().ok(),
        });
    Ok(answers.collect())
}
