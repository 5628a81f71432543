//! A private folder, for as long as one job uses it.
//!
//! Its record is deleted when it is opened, and written again only if every command in it ended
//! by itself. A folder without a record is emptied, so nothing is trusted that a killed run left.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::contents::{Contents, Leftovers, Swept, below, is_cache};
use super::environment::Environment;
use super::pool::{Lease, RECORD, cannot_use, remove};
use super::process::{self, Call, MAX_OUTPUT_BYTES};
use crate::atomic;
use crate::config::is_safe_name;
use crate::repo::{
    DiskFile, Entry, FileState, Repo, link_below, path_below, remove_with_emptied_folders,
};
use crate::text::{path_below_folder, path_in, printable};

/// A shell reports a child that a signal ended with a higher status.
const HIGHEST_OWN_STATUS: i32 = 128;

pub struct Folder<'r> {
    repo: &'r Repo,
    lease: Lease,
    top: PathBuf,
    contents: Contents,
    environment: Environment,
    is_sound: bool,
}

impl<'r> Folder<'r> {
    pub(super) fn open(repo: &'r Repo, lease: Lease, environment: Environment) -> Result<Self> {
        let (top, record) = (lease.path.join("files"), lease.path.join(RECORD));
        let contents = fs::read(&record).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let contents = contents.filter(|_| top.is_dir());
        remove(&record)?;
        if contents.is_none() {
            remove(&top)?;
            fs::create_dir(&top).with_context(|| cannot_use(&top))?;
        }
        let contents = contents.unwrap_or_default();
        Ok(Self { repo, lease, top, contents, environment, is_sound: true })
    }

    pub fn path(&self) -> &Path {
        &self.top
    }

    /// Makes it hold these files. Returns whether any leftovers went.
    pub fn fill(&mut self, files: &[Entry], leftovers: Leftovers) -> Result<bool> {
        Ok(self.sweep(files, leftovers)?.removed > 0)
    }

    fn sweep(&mut self, files: &[Entry], leftovers: Leftovers) -> Result<Swept> {
        let swept = self.contents.fill(self.repo, &self.top, files, leftovers);
        swept.inspect_err(|_| self.is_sound = false)
    }

    /// Fills it, and runs the call unless it has already succeeded here with the same `cause`.
    pub fn install(&mut self, files: &[Entry], call: &Call, cause: Vec<u8>) -> Result<()> {
        self.environment.deactivate();
        if self.contents.installation.as_ref() == Some(&cause) {
            return self.fill(files, Leftovers::All).map(drop);
        }
        let before = self.sweep(files, Leftovers::Installed)?.kept;
        self.run(call).inspect_err(|_| self.is_sound = false)?;
        // The call may have changed the files, too.
        let after = self.sweep(files, Leftovers::All)?.kept;
        let holds = |outer: &[u8], inner: &[u8]| path_below_folder(outer, inner).is_some();
        let is_at_start = |path: &Vec<u8>| {
            path == call.folder || holds(call.folder, path) || holds(path, call.folder)
        };
        if after.difference(&before).any(is_at_start) {
            self.contents.installed_in = Some(call.folder.into());
        }
        self.contents.installed = after;
        self.contents.installation = Some(cause);
        Ok(())
    }

    /// Whether what is installed lies in another folder than `start`, and so is of no use there.
    pub fn is_installed_beside(&self, start: &[u8]) -> bool {
        self.contents.installed_in.as_ref().is_some_and(|folder| folder != start)
    }

    /// A failure has the last lines that the command printed.
    pub fn run(&mut self, call: &Call) -> Result<()> {
        self.run_into(call, None).map(drop)
    }

    /// Like [`Self::run`], for a command whose stdout is its result.
    pub fn output(&mut self, call: &Call) -> Result<Vec<u8>> {
        let stdout = tempfile::tempfile_in(&self.lease.path);
        self.run_into(call, Some(&stdout.with_context(|| cannot_use(&self.lease.path))?))
    }

    fn run_into(&mut self, call: &Call, stdout: Option<&File>) -> Result<Vec<u8>> {
        let (log, start) = (&self.lease.log, self.make_folder(call.folder)?);
        log.set_len(0)?;
        let ended = process::run(call, &start, &self.environment, [stdout.unwrap_or(log), log]);
        let printed = stdout.filter(|_| ended.is_ok()).map(process::all_of).transpose();
        let last_lines = process::last_lines(log);
        let ended =
            ended.and_then(|it| process::ensure_room_after(stdout.unwrap_or(log)).map(|()| it));
        let _ = log.set_len(0);
        // A command that only refused its input leaves its build usable.
        let code = ended.as_ref().ok().and_then(|status| status.code());
        self.is_sound &= code.is_some_and(|code| code <= HIGHEST_OWN_STATUS);
        let cause = match ended {
            Ok(status) if status.success() => return Ok(printed?.unwrap_or_default()),
            Ok(status) => format!("it failed ({status})"),
            Err(error) => format!("{error:#}"),
        };
        bail!("{}", format!("{cause}\n{last_lines}").trim_end())
    }

    pub fn make_folder(&self, path: &[u8]) -> Result<PathBuf> {
        let folder = if path.is_empty() { self.top.clone() } else { path_below(&self.top, path)? };
        fs::create_dir_all(&folder).with_context(|| cannot_use(&folder))?;
        Ok(folder)
    }

    pub fn delete(&self, path: &[u8]) -> Result<()> {
        remove_with_emptied_folders(&self.top, &link_below(&self.top, path)?)
    }

    pub fn read(&self, path: &[u8]) -> Result<Option<Vec<u8>>> {
        self.state(path)?.map(|state| self.repo.blob(state.id)).transpose()
    }

    /// A file as it is now, with a planned blob if a command wrote it.
    pub fn state(&self, path: &[u8]) -> Result<Option<FileState>> {
        let file = link_below(&self.top, path)?;
        let Ok(about) = file.symlink_metadata() else { return Ok(None) };
        if let Some(placed) = self.contents.untouched(path, &about) {
            return Ok(Some(placed));
        }
        let (path, limit) = (printable(path), MAX_OUTPUT_BYTES >> 20);
        ensure!(about.len() <= MAX_OUTPUT_BYTES, "{path} is larger than the limit of {limit} MiB");
        let Some(DiskFile { bytes, mode }) = DiskFile::read(&file)? else { return Ok(None) };
        Ok(Some(FileState { id: self.repo.plan_blob(bytes)?, mode }))
    }

    /// The files that commands have made or changed, apart from caches and what is installed.
    pub fn written(&self) -> Result<Vec<Vec<u8>>> {
        let is_as_placed = |path: &[u8]| {
            let about = below(&self.top, path).symlink_metadata();
            about.is_ok_and(|about| self.contents.untouched(path, &about).is_some())
        };
        let mut files = self.list(b"", |_| false)?;
        files.retain(|path| !self.contents.installed.contains(path) && !is_as_placed(path));
        files.sort();
        Ok(files)
    }

    /// The files at or below `start`. Caches and installed dependencies below it are left out,
    /// unless `is_tracked` claims their folder for the project.
    pub fn list(&self, start: &[u8], is_tracked: impl Fn(&[u8]) -> bool) -> Result<Vec<Vec<u8>>> {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        match below(&self.top, start).symlink_metadata() {
            Ok(about) if about.is_dir() => folders.push(start.to_vec()),
            Ok(_) => files.push(start.to_vec()),
            Err(_) => {}
        }
        while let Some(folder) = folders.pop() {
            let place = below(&self.top, &folder);
            for item in fs::read_dir(&place).with_context(|| cannot_use(&place))? {
                let item = item?;
                let name = item.file_name();
                let path = path_in(&folder, name.as_bytes());
                let is_foreign =
                    || self.contents.installed.contains(&path) || is_cache(&item.path());
                match item.file_type()?.is_dir() {
                    _ if !is_safe_name(name.as_bytes()) => {}
                    true if is_foreign() && !is_tracked(&path) => {}
                    true => folders.push(path),
                    false => files.push(path),
                }
            }
        }
        Ok(files)
    }
}

impl Drop for Folder<'_> {
    /// Without the record, the next run is only slower.
    fn drop(&mut self) {
        if self.is_sound
            && let Ok(record) = postcard::to_vec(&self.contents)
        {
            let _ = atomic::write_unflushed(&self.lease.path.join(RECORD), &record);
        }
    }
}
