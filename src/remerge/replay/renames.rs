//! The files that the sides of a past merge renamed, as git finds them.

use std::collections::BTreeMap;

use bstr::{BString, ByteSlice};
use itertools::Itertools;

use crate::repo::{ObjectId, Repo};

/// The paths of one file.
pub struct Paths {
    pub base: BString,
    pub ours: BString,
    pub theirs: BString,
}

impl Paths {
    /// `None` if each side gave it another name.
    pub fn merged(&self) -> Option<&BString> {
        let mut new = [&self.ours, &self.theirs].into_iter().filter(|&path| *path != self.base);
        new.all_equal_value().ok()
    }
}

/// The files that either side renamed, given the three trees.
pub fn in_merge(repo: &Repo, base: ObjectId, ours: ObjectId, theirs: ObjectId) -> Vec<Paths> {
    let [ours, theirs] = [ours, theirs].map(|tree| between(repo, base, tree));
    let paths = |old: &BString| Paths {
        base: old.clone(),
        ours: ours.get(old).unwrap_or(old).clone(),
        theirs: theirs.get(old).unwrap_or(old).clone(),
    };
    ours.keys().merge(theirs.keys()).dedup().map(paths).collect()
}

/// Old paths to new. There are none if a partial clone lacks the files to compare.
fn between(repo: &Repo, old: ObjectId, new: ObjectId) -> BTreeMap<BString, BString> {
    let git = repo.git(["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status"]);
    // With no protocol allowed, no version of git can fetch them.
    let git = git.args([old.to_string(), new.to_string()]).env("GIT_ALLOW_PROTOCOL", "");
    let listed = git.run().unwrap_or_default();
    listed.split_str("\0").tuples().map(|(_status, old, new)| (old.into(), new.into())).collect()
}
