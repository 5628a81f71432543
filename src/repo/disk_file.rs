//! A file on disk, as far as git cares: its bytes or its link's target, and its mode.

use std::ffi::OsStr;
use std::fs::{self, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;

use anyhow::{Context, Result};

use super::snapshot::Mode;
use crate::atomic::Replacement;

/// Each prepared file is held open, and macOS allows a process 256.
const PREPARED_AT_ONCE: usize = 100;

#[derive(Clone, PartialEq, Eq)]
pub struct DiskFile {
    pub bytes: Vec<u8>,
    pub mode: Mode,
}

impl DiskFile {
    /// None where there is nothing that git would track as a file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let read = || {
            let Some(mode) = mode_of(&path.symlink_metadata()?) else { return Ok(None) };
            let bytes = match mode {
                Mode::Symlink => path.read_link()?.into_os_string().into_vec(),
                _ => fs::read(path)?,
            };
            io::Result::Ok(Some(Self { bytes, mode }))
        };
        match read() {
            Err(error) if is_absence(&error) => Ok(None),
            read => read.with_context(|| format!("cannot read {}", path.display())),
        }
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn mode_of(about: &Metadata) -> Option<Mode> {
    match about.is_file() {
        true if about.mode() & 0o100 != 0 => Some(Mode::Executable),
        true => Some(Mode::File),
        false => about.is_symlink().then_some(Mode::Symlink),
    }
}

/// Writes or deletes each of these files below `top`. None is ever seen half written.
pub(super) fn put_all(top: &Path, files: &[(&Path, Option<&DiskFile>)]) -> Result<()> {
    for (path, _) in files.iter().filter(|(_, file)| file.is_none()) {
        remove_with_emptied_folders(top, path)?;
    }
    let written: Vec<_> = files.iter().filter_map(|&(path, file)| Some((path, file?))).collect();
    for batch in written.chunks(PREPARED_AT_ONCE) {
        let regular = batch.iter().filter(|(_, file)| file.mode != Mode::Symlink);
        let prepare = |(path, file): &(&Path, &DiskFile)| {
            // A replacement would inherit the permissions of whatever the link leads to.
            if path.is_symlink() {
                fs::remove_file(path)?;
            }
            Replacement::prepare(path, &file.bytes)?.flushed()
        };
        let prepared = regular.map(prepare).collect::<Result<Vec<_>>>()?;
        prepared.into_iter().try_for_each(Replacement::commit)?;
        for (path, file) in batch {
            give_mode(path, file).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

fn give_mode(path: &Path, file: &DiskFile) -> io::Result<()> {
    if file.mode == Mode::Symlink {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let _ = fs::remove_file(path);
        return symlink(OsStr::from_bytes(&file.bytes), path);
    }
    let about = path.metadata()?;
    let bits = match file.mode {
        _ if mode_of(&about) == Some(file.mode) => return Ok(()),
        // Whoever may read it may run it.
        Mode::Executable => about.mode() | ((about.mode() & 0o444) >> 2),
        _ => about.mode() & !0o111,
    };
    fs::set_permissions(path, Permissions::from_mode(bits))
}

/// Like git, it leaves no empty folder behind, short of `top`.
pub fn remove_with_emptied_folders(top: &Path, path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if is_absence(&error) => return Ok(()),
        removed => removed.with_context(|| {
            format!("cannot delete {} (check that its folder is writable)", path.display())
        })?,
    }
    let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != top);
    let _ = folders.try_for_each(fs::remove_dir);
    Ok(())
}
