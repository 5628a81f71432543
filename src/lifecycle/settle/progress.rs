//! A rebase's own records of the commits that it has made, which must follow a replacement.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;

use super::commit::Successors;
use crate::atomic;
use crate::lifecycle::refs::{self, Ref};
use crate::lifecycle::state::{PATCHES, REBASE};
use crate::repo::{ObjectId, Repo};

/// A file of records with a fixed number of words, the last of which is a new commit.
struct Records {
    folder: &'static str,
    name: &'static str,
    words: usize,
}

/// A branch, where it was, and where `--update-refs` will move it.
const BRANCH_UPDATES: Records = Records { folder: REBASE, name: "update-refs", words: 3 };

/// An original commit and its copy, for notes and post-rewrite hooks.
const COPIES: [Records; 2] = [
    Records { folder: REBASE, name: "rewritten-list", words: 2 },
    Records { folder: PATCHES, name: "rewritten", words: 2 },
];

impl Records {
    fn file(&self, repo: &Repo) -> PathBuf {
        repo.git_dir().join(self.folder).join(self.name)
    }

    /// Each word with the separator after it, and the new commit if it names one.
    fn words<'t>(&self, text: &'t [u8]) -> impl Iterator<Item = (&'t [u8], Option<ObjectId>)> {
        let is_last = (1..=self.words).map(|place| place == self.words).collect_vec();
        let words = text.split_inclusive(|byte| matches!(byte, b' ' | b'\n'));
        words.zip(is_last.into_iter().cycle()).map(|(word, is_last)| {
            (word, ObjectId::from_hex(word.trim_ascii_end()).ok().filter(|_| is_last))
        })
    }

    fn followed(&self, text: &[u8], successors: &Successors) -> Vec<u8> {
        let follow = |(word, id): (&[u8], Option<ObjectId>)| match id
            .and_then(|old| successors.get_key_value(&old))
        {
            Some((old, new)) => word.replace(old.to_string(), new.to_string()),
            None => word.to_vec(),
        };
        self.words(text).flat_map(follow).collect()
    }
}

pub fn labels(repo: &Repo) -> Result<Vec<Ref>> {
    // Git lists each label here as it makes it.
    if !repo.git_dir().join(REBASE).join("refs-to-delete").exists() {
        return Ok(Vec::new());
    }
    refs::list(repo, &["refs/rewritten"])
}

pub fn branch_targets(repo: &Repo) -> Vec<ObjectId> {
    let text = fs::read(BRANCH_UPDATES.file(repo)).unwrap_or_default();
    BRANCH_UPDATES.words(&text).filter_map(|(_, id)| id).filter(|id| !id.is_null()).collect()
}

/// The branch that a rebase will move when it ends.
pub fn rebased_branch(repo: &Repo) -> Option<Vec<u8>> {
    let read = |folder| fs::read(repo.git_dir().join(folder).join("head-name")).ok();
    [REBASE, PATCHES].into_iter().find_map(read).map(|name| name.trim_ascii_end().to_vec())
}

/// The records with new ids, ready to take the place of the old ones.
pub fn prepare(repo: &Repo, successors: &Successors) -> Result<Vec<atomic::Replacement>> {
    let mut prepared = Vec::new();
    for records in COPIES.iter().chain([&BRANCH_UPDATES]) {
        let file = records.file(repo);
        if file.exists() {
            let followed = records.followed(&fs::read(&file)?, successors);
            prepared.push(atomic::Replacement::prepare(&file, &followed)?);
        }
    }
    Ok(prepared)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_word_of_a_record_follows() {
        let [a, b] = ["a", "b"].map(|digit| digit.repeat(40));
        let successors = Successors::from([(a.parse().unwrap(), b.parse().unwrap())]);
        let followed =
            |records: &Records, text: String| records.followed(text.as_bytes(), &successors);
        assert_eq!(followed(&COPIES[0], format!("{a} {a}\n")), format!("{a} {b}\n").as_bytes());
        assert_eq!(
            followed(&BRANCH_UPDATES, format!("refs/heads/x\n{a}\n{a}\n")),
            format!("refs/heads/x\n{a}\n{b}\n").as_bytes()
        );
    }
}
