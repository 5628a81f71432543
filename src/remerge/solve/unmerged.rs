//! The paths that the index has in conflict.

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};
use gix::index::entry::Stage;

use crate::repo::{FileState, Mode, Repo, Snapshot};
use crate::text::printable;

pub struct Unmerged {
    pub path: BString,
    /// Base, ours and theirs.
    pub stages: [Option<FileState>; 3],
}

/// Those at or below the `chosen` paths; all, if none are chosen.
pub fn list(repo: &Repo, index: &Snapshot, chosen: &[BString]) -> Result<Vec<Unmerged>> {
    if let Some(path) =
        chosen.iter().find(|path| index.get(path).is_none() && index.under(path).len() == 0)
    {
        bail!("{} is not tracked; `git status` lists the files in conflict", printable(path));
    }
    let is_chosen = |path: &[u8]| {
        let within = |folder: &BString| {
            folder.is_empty()
                || matches!(path.strip_prefix(folder.as_bytes()), Some([] | [b'/', ..]))
        };
        chosen.is_empty() || chosen.iter().any(within)
    };
    let file = repo.index_state()?;
    let paths = file.entries().chunk_by(|a, b| a.path(&file) == b.path(&file));
    let unmerged =
        paths.filter(|all| all[0].stage() != Stage::Unconflicted && is_chosen(all[0].path(&file)));
    let read = |entries: &[gix::index::Entry]| Unmerged {
        path: entries[0].path(&file).to_owned(),
        stages: [Stage::Base, Stage::Ours, Stage::Theirs]
            .map(|stage| entries.iter().find(|entry| entry.stage() == stage).and_then(state)),
    };
    Ok(unmerged.map(read).collect())
}

fn state(entry: &gix::index::Entry) -> Option<FileState> {
    Some(FileState { id: entry.id, mode: Mode::of(entry.mode.to_tree_entry_mode()?.kind())? })
}
