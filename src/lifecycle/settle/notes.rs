//! Giving a new commit the notes of the one that it replaces.

use std::collections::HashMap;

use anyhow::{Context, Result};

use crate::lifecycle::refs::{self, Ref};
use crate::repo::{ObjectId, Repo};

/// Copies from the first commit of each pair to the second, under every notes ref.
pub fn copy_notes(repo: &Repo, pairs: &[(ObjectId, ObjectId)]) -> Result<()> {
    let copy = |notes| copy_under(repo, notes, pairs).context("cannot copy the notes");
    refs::list(repo, &["refs/notes"])?.iter().try_for_each(copy)
}

fn copy_under(repo: &Repo, notes: &Ref, pairs: &[(ObjectId, ObjectId)]) -> Result<()> {
    let git = || repo.git(["notes", "--ref"]).arg(notes.argument());
    let listed = git().arg("list").text()?;
    let note_on: HashMap<_, _> = listed
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(note, on)| (on, note))
        .collect();
    let mut copies = String::new();
    for (old, new) in pairs.iter().map(|(old, new)| (old.to_string(), new.to_string())) {
        match (note_on.get(&*old), note_on.get(&*new)) {
            (Some(_), None) => copies += &format!("{old} {new}\n"),
            (Some(note), Some(present)) if note != present => {
                git().args(["append", "-C", note, &new]).run()?;
            }
            _ => {}
        }
    }
    if !copies.is_empty() {
        git().args(["copy", "--stdin"]).stdin(copies).run()?;
    }
    Ok(())
}
