//! A commit as git stores it. It is edited as bytes, so that all else stays exactly as it was.

use std::collections::HashMap;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use gix::objs::{Kind, Write};

use crate::lifecycle::moves::Move;
use crate::repo::{ObjectId, Repo};

/// The new id of each replaced commit.
pub type Successors = HashMap<ObjectId, ObjectId>;

#[derive(Debug, PartialEq, Eq)]
pub struct Commit(pub Vec<u8>);

impl Commit {
    pub fn read(repo: &Repo, id: ObjectId) -> Result<Self> {
        Ok(Self(repo.gix().find_commit(id)?.take_data()))
    }

    pub fn write(&self, repo: &Repo) -> Result<ObjectId> {
        repo.gix().objects.write_buf(Kind::Commit, &self.0).context(
            "cannot store a commit (check that the git folder is writable and the disk has room)",
        )
    }

    pub fn is_signed(&self) -> bool {
        self.lines().any(|(header, _)| is_signature(header))
    }

    pub fn unsigned(&self) -> Self {
        let kept = self.lines().filter(|(header, _)| !is_signature(header));
        Self(bstr::concat(kept.map(|(_, line)| line)))
    }

    /// With another tree, its replaced parents' successors, and no signature.
    pub fn edited(&self, tree: ObjectId, successors: &Successors) -> Self {
        let successor = |line: &[u8]| {
            successors.get(&ObjectId::from_hex(line.strip_prefix(b"parent ")?.trim_end()).ok()?)
        };
        let edit = |(header, line): (&[u8], &[u8])| match (header, successor(line)) {
            (b"tree", _) => format!("tree {tree}\n").into(),
            (b"parent", Some(new)) => format!("parent {new}\n").into(),
            _ => line.to_vec(),
        };
        Self(self.unsigned().lines().flat_map(edit).collect())
    }

    /// Each line, with the name of the header that it starts or continues; empty in the message.
    fn lines(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let (mut header, mut in_message) = (&b""[..], false);
        self.0.lines_with_terminator().map(move |line| {
            in_message |= line == b"\n";
            if in_message {
                header = b"";
            } else if let Some((name @ [_, ..], _)) = line.split_once_str(" ") {
                header = name;
            }
            (header, line)
        })
    }
}

fn is_signature(header: &[u8]) -> bool {
    matches!(header, b"gpgsig" | b"gpgsig-sha256")
}

/// Whether a commit has one parent, and changes nothing.
pub fn is_empty(repo: &Repo, commit: ObjectId) -> Result<bool> {
    match repo.parents_of(commit)?[..] {
        [parent] => Ok(repo.tree_of(parent)? == repo.tree_of(commit)?),
        _ => Ok(false),
    }
}

/// The commit's tree after these moves.
pub fn write_tree(repo: &Repo, commit: ObjectId, moves: &[Move]) -> Result<ObjectId> {
    repo.edit_tree(repo.tree_of(commit)?, moves.iter().map(|step| (&step.path[..], step.to)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tree_the_parents_and_the_signature_change() {
        let [a, b, c] = ["a", "b", "c"].map(|digit| digit.repeat(40));
        let middle =
            format!("author A <a> 1 +0000\nmergetag object {a}\n parent {a}\n \n gpgsig x\n");
        let message = format!("\ntree {a}\nparent {a}\ngpgsig in the message\n \u{e9}");
        let old = format!("tree {a}\nparent {c}\nparent {a}\n{middle}gpgsig x\n \n y\n{message}");
        let new = format!("tree {c}\nparent {c}\nparent {b}\n{middle}{message}");

        let successors = Successors::from([(a.parse().unwrap(), b.parse().unwrap())]);
        let (old, new) = (Commit(old.into()), Commit(new.into()));
        assert_eq!(old.edited(c.parse().unwrap(), &successors), new);
        assert!(old.is_signed() && !new.is_signed());
    }
}
