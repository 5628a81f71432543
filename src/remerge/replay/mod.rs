//! Runs the drivers on past merges, to see what they would have done. Nothing is written.

mod contested;
mod renames;
pub mod report;
pub mod text;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use gix::objs::{Find, Kind};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::contested::{Contested, PastMerge};
use self::report::{File, Git, Report, Verdict};
use super::attributes;
use crate::merge::{Driver, Sides, by_line, file_kind, same_data};
use crate::repo::{ObjectId, Repo};
use crate::report::unified_diff;
use crate::terminal;

pub struct Replay<'r> {
    pub repo: &'r Repo,
    /// Whether to show how a result differs from the committed file.
    pub with_diffs: bool,
}

/// What became of a file that both sides changed.
enum Finding {
    Replayed(File),
    /// Git merged it cleanly, and trueup would change nothing.
    AsGit,
    ConflictWithoutDriver,
    Skipped,
}

impl Replay<'_> {
    pub fn run(&self, range: &str) -> Result<Report> {
        let merges = contested::merges_in(self.repo, range)?;
        let contested = self.find_contested(&merges)?;
        let mut report = Report::default();
        report.merges = contested.iter().flatten().count();
        report.skipped_merges = merges.len() - report.merges;

        let files = contested.into_iter().flatten().flatten().collect_vec();
        for finding in self.merge_all(&files)? {
            match finding {
                Finding::Replayed(file) => report.add(file),
                Finding::AsGit => {}
                Finding::ConflictWithoutDriver => report.conflicts_without_driver += 1,
                Finding::Skipped => report.skipped_files += 1,
            }
        }
        Ok(report)
    }

    fn find_contested(&self, merges: &[PastMerge]) -> Result<Vec<Option<Vec<Contested>>>> {
        let progress = terminal::progress("reading merges", merges.len());
        let find = |local: &mut gix::Repository, merge: &PastMerge| {
            progress.inc(1);
            merge.contested(self.repo, local).with_context(|| {
                format!(
                    "cannot read merge {} (a clone without trees cannot be replayed)",
                    merge.commit
                )
            })
        };
        merges.par_iter().map_init(|| self.repo.gix(), find).collect()
    }

    fn merge_all(&self, files: &[Contested]) -> Result<Vec<Finding>> {
        let paths = files.iter().map(|file| file.path.as_bstr()).unique().collect_vec();
        let attributes = attributes::look_up(self.repo, &paths)?;
        let attributes: FxHashMap<_, _> = paths.into_iter().zip(attributes).collect();
        let progress = terminal::progress("merging files", files.len());
        let merge = |local: &mut gix::Repository, file: &Contested| {
            progress.inc(1);
            self.merge(local, file, attributes[file.path.as_bstr()].driver)
        };
        files.par_iter().map_init(|| self.repo.gix(), merge).collect()
    }

    fn merge(
        &self,
        local: &gix::Repository,
        file: &Contested,
        driver: Option<Driver>,
    ) -> Result<Finding> {
        let read = |id| stored_blob(local, id);
        let (Some(base), Some(ours), Some(theirs), false) = (
            read(file.base)?,
            read(Some(file.ours))?,
            read(Some(file.theirs))?,
            file.has_several_bases,
        ) else {
            return Ok(Finding::Skipped);
        };
        let by_line = by_line::clean(Sides::new(&base, &ours, &theirs));
        let Some(driver) = driver else {
            return Ok(if by_line.is_some() {
                Finding::AsGit
            } else {
                Finding::ConflictWithoutDriver
            });
        };
        let result = driver.merge(&base, &ours, &theirs, &super::context(self.repo, &file.path));
        let (verdict, reason, diff) = match result {
            Ok(outcome) if by_line.as_ref() == Some(&outcome.merged) => return Ok(Finding::AsGit),
            Ok(outcome) => {
                let Some(committed) = read(file.committed)? else { return Ok(Finding::Skipped) };
                let path = file.path.to_string();
                let diff = (self.with_diffs && committed != outcome.merged).then(|| {
                    unified_diff(
                        &committed,
                        &outcome.merged,
                        &format!("committed/{path}"),
                        &format!("trueup/{path}"),
                    )
                });
                (compare(driver, &file.path, &committed, &outcome.merged), None, diff)
            }
            Err(conflict) => (Verdict::Conflict, Some(conflict.reason), None),
        };
        Ok(Finding::Replayed(File {
            commit: file.commit.to_string(),
            path: file.path.to_string(),
            kind: file_kind(driver, &file.path),
            git: if by_line.is_some() { Git::Clean } else { Git::Conflict },
            result: verdict,
            reason,
            diff,
        }))
    }
}

fn compare(driver: Driver, path: &[u8], committed: &[u8], merged: &[u8]) -> Verdict {
    if committed == merged {
        Verdict::SameBytes
    } else if same_data(driver, path, [committed, merged]) {
        Verdict::SameData
    } else {
        Verdict::Different
    }
}

/// No blob is an empty file. `None` if a partial clone lacks it: fetching would add objects.
fn stored_blob(local: &gix::Repository, id: Option<ObjectId>) -> Result<Option<Vec<u8>>> {
    let Some(id) = id else { return Ok(Some(Vec::new())) };
    let mut buffer = Vec::new();
    let found = local
        .objects
        .try_find(&id, &mut buffer)
        .with_context(|| format!("cannot read blob {id}"))?;
    Ok(found.filter(|object| object.kind == Kind::Blob).map(|object| object.data.to_vec()))
}
