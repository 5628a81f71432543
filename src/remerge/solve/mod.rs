//! Runs the drivers on files that are in conflict now, from the index's three stages.

mod marked;
mod unmerged;

use std::cell::LazyCell;
use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context as _, Result};
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use self::marked::Marked;
use self::unmerged::Unmerged;
use super::attributes::{self, Attributes};
use crate::merge::{ConflictStyle, Context, Driver, Sides, by_line};
use crate::repo::{Destination, Entry, Mode, ObjectId, Repo, Update};
use crate::text::printable;
use crate::{atomic, install};

pub enum Verdict {
    /// Merged and staged.
    Solved { driver: Driver, notice: Option<String> },
    /// The working file now marks only what the driver could not merge.
    Conflict { driver: Driver, reason: String },
    /// Not touched, and why.
    Left(&'static str),
}

/// What is still to be done with a file.
enum Change {
    None,
    Stage(ObjectId, Mode),
    Mark(ObjectId),
}

const BEGUN: &str = "it is not as git left it, so a resolution may have begun; `git checkout --merge` on it starts over";

/// Solves the conflicts at or below the `chosen` paths; all, if none are chosen.
pub fn solve(repo: &Repo, chosen: &[BString]) -> Result<Vec<(BString, Verdict)>> {
    let mut index = repo.index()?;
    let files = unmerged::list(repo, &index, chosen)?;
    let attributes =
        attributes::look_up(repo, &files.iter().map(|file| file.path.as_bstr()).collect_vec())?;
    let solver = Solver::new(repo);
    let (mut verdicts, mut updates, mut marked) = (Vec::new(), Vec::new(), Vec::new());
    for (file, attributes) in files.into_iter().zip(attributes) {
        let (verdict, change) = solver.merge(&file, attributes)?;
        match change {
            Change::None => {}
            Change::Mark(id) => marked.push((file.path.clone(), id)),
            Change::Stage(id, mode) => {
                // Staging keeps the index's mode, which for a path in conflict is only ours.
                if let Some(Entry { id, unmerged, skip_worktree, .. }) = index.get(&file.path) {
                    index.set(Entry {
                        unmerged,
                        skip_worktree,
                        ..Entry::new(&file.path, id, mode)
                    });
                }
                updates.push(Update::contents(&index, file.path.clone(), id));
            }
        }
        verdicts.push((file.path, verdict));
    }
    repo.stage(&index, &updates, Destination::IndexAndFiles)?;
    for (path, id) in marked {
        repo.store_blob(id)?;
        atomic::write(&repo.working_path(&path)?, &repo.checked_out(&path, id)?)?;
    }
    Ok(verdicts)
}

type Lazy<'r, T> = LazyCell<T, Box<dyn FnOnce() -> T + 'r>>;

struct Solver<'r> {
    repo: &'r Repo,
    style: Lazy<'r, ConflictStyle>,
}

impl<'r> Solver<'r> {
    fn new(repo: &'r Repo) -> Self {
        let style = || {
            let name = repo.git(["config", "--get", "merge.conflictStyle"]).text();
            name.ok().and_then(|name| ConflictStyle::from_git_name(&name)).unwrap_or_default()
        };
        Self { repo, style: LazyCell::new(Box::new(style)) }
    }

    fn merge(&self, file: &Unmerged, attributes: Attributes) -> Result<(Verdict, Change)> {
        let left = |why| Ok((Verdict::Left(why), Change::None));
        let (driver, mode) = match (attributes.driver, file.merged_mode()) {
            (None, _) => return left("no driver serves this kind of file"),
            (_, Err(why)) => return left(why),
            (Some(driver), Ok(mode)) => (driver, mode),
        };
        let mut context = super::context(self.repo, &file.path)
            .with_conflict_style(|| *self.style)
            .with_live_hooks(|| install::hooks_are_live_in(self.repo));
        context.marker_size = attributes.marker_size.unwrap_or(context.marker_size);
        let Some(working) = self.working_file(&file.path, &context)? else { return left(BEGUN) };
        context.labels = working.labels.clone();

        let contents = file.contents(self.repo)?;
        let result = driver.merge(&contents[0], &contents[1], &contents[2], &context);
        let own_marks = result.as_ref().err().map(|conflict| &conflict.marked[..]);
        if !self.is_untouched(&working, &contents, own_marks, &context) {
            return left(BEGUN);
        }
        Ok(match result {
            Ok(outcome) => (
                Verdict::Solved { driver, notice: outcome.notice },
                Change::Stage(self.repo.plan_blob(outcome.merged)?, mode),
            ),
            Err(conflict) => (
                Verdict::Conflict { driver, reason: conflict.reason },
                Change::Mark(self.repo.plan_blob(conflict.marked)?),
            ),
        })
    }

    /// The working file as git would store it, if it has conflict markers.
    fn working_file(&self, path: &[u8], context: &Context) -> Result<Option<Marked>> {
        let Ok(file) = self.repo.working_path(path) else { return Ok(None) };
        let bytes = match fs::read(file) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory) => {
                return Ok(None);
            }
            read => read.with_context(|| format!("cannot read {}", printable(path)))?,
        };
        let store =
            self.repo.git(["-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", "--path"]);
        let id = store.arg(OsStr::from_bytes(path)).stdin(bytes).text()?.parse()?;
        Ok(Marked::read(&self.repo.blob(id)?, context.marker_size.get().into()))
    }

    /// Whether the file is what some merge of these contents leaves: the line merge's, the
    /// driver's own, the last that git ran, or that of `git checkout --merge`.
    fn is_untouched(
        &self,
        working: &Marked,
        contents: &[Vec<u8>; 3],
        own_marks: Option<&[u8]>,
        context: &Context,
    ) -> bool {
        let is_working = |file: &[u8]| {
            Marked::read(file, context.marker_size.get().into())
                .is_some_and(|marked| marked.says_the_same_as(working))
        };
        let recorded = || {
            let name = [b"AUTO_MERGE:", context.path.as_bytes()].concat();
            self.repo.git(["cat-file", "blob"]).arg(OsStr::from_bytes(&name)).run()
        };
        own_marks.is_some_and(is_working)
            || is_working(&by_line::marked(
                Sides::new(&contents[0], &contents[1], &contents[2]),
                context,
            ))
            || recorded().is_ok_and(|file| is_working(&file))
            || self.merge_file(contents, context).is_ok_and(|file| is_working(&file))
    }

    /// Outside `git merge`, git aligns lines by another algorithm.
    fn merge_file(
        &self,
        [base, ours, theirs]: &[Vec<u8>; 3],
        context: &Context,
    ) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let mut git =
            self.repo.git(["merge-file", "-p", &format!("--marker-size={}", context.marker_size)]);
        for (name, contents) in [("ours", ours), ("base", base), ("theirs", theirs)] {
            fs::write(folder.path().join(name), contents)?;
            git = git.arg(folder.path().join(name));
        }
        Ok(git.output()?.stdout)
    }
}
