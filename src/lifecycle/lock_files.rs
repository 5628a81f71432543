//! After a clean `git merge`: the lock files that no driver saw, and that the manifests rule out.

use anyhow::Result;

use super::moves::Move;
use super::raises;
use crate::repo::{ObjectId, Repo, WorkingFile};
use crate::runner::Trust;
use crate::terminal;
use crate::text::printable;
use crate::trees::file_merge::{FileMerge, Resolution};
use crate::trees::unmet_locks;

/// Notes what their managers make of them, for settling to put into the `merge` commit.
pub fn note_corrections(repo: &Repo, merge: ObjectId) -> Result<()> {
    let mut moves = Vec::new();
    for FileMerge { path, resolution, .. } in unmet_locks::finish(repo, Trust::ThisClone, merge)? {
        let shown = printable(&path);
        match resolution {
            Resolution::Merged { file: to, notice } => {
                let lines = notice.iter().flat_map(|notice| notice.lines());
                lines.for_each(|line| terminal::note(format_args!("{shown}: {line}")));
                let (from, working_file) = (repo.file_at(merge, &path)?, WorkingFile::Merge);
                moves.extend((from != to).then(|| Move {
                    path: path.into(),
                    from,
                    to,
                    working_file,
                }));
            }
            // The other lines advise `trueup solve`, for which it is too late.
            Resolution::Conflict { reason, .. } => terminal::warn(format_args!(
                "{shown}: {}; run its package manager, and commit the result",
                reason.lines().next().unwrap_or_default()
            )),
        }
    }
    raises::add(repo, merge, moves)
}
