//! Replacing a file so that readers see it wholly old or wholly new, and reading such a file.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
use memmap2::{Mmap, MmapOptions};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::NamedTempFile;

use crate::signals::Deferral;

const TEMPORARY_PREFIX: &str = ".trueup-tmp-";

/// Writes `bytes` to `path`, making its folder if need be. Returns whether anything changed: a
/// file that already holds them is not touched.
pub fn write(path: &Path, bytes: &[u8]) -> Result<bool> {
    if holds(path, bytes) {
        return Ok(false);
    }
    Replacement::prepare(path, bytes)?.flushed()?.commit()?;
    Ok(true)
}

/// Like [`write`] without waiting for the disk, for files that a power cut may lose, such as a cache.
pub fn write_unflushed(path: &Path, bytes: &[u8]) -> Result<bool> {
    if holds(path, bytes) {
        return Ok(false);
    }
    Replacement::prepare(path, bytes)?.commit()?;
    Ok(true)
}

/// Like [`write_unflushed`], for the temporary file that git hands to a driver. When a file is renamed
/// over another, ext4 starts writing it to the disk, which costs a tenth of a small merge. So the two
/// are exchanged where the file system can, and the old one is dropped.
pub fn write_short_lived(path: &Path, bytes: &[u8]) -> Result<()> {
    if holds(path, bytes) {
        return Ok(());
    }
    let new = Replacement::prepare(path, bytes)?;
    let exchange = || renameat_with(CWD, new.temporary.path(), CWD, path, RenameFlags::EXCHANGE);
    if path.is_file() && exchange().is_ok() { Ok(()) } else { new.commit() }
}

/// The bytes of a file, without the cost of copying them. The mapping is private, as git's are,
/// since some network and FUSE file systems refuse a shared one.
pub fn map(path: &Path) -> io::Result<Mmap> {
    // SAFETY: the files that are read this way are only ever replaced whole, like git's packs.
    unsafe { MmapOptions::new().map_copy_read_only(&File::open(path)?) }
}

/// Like [`map`], for as long as the process runs.
pub fn map_for_good(path: &Path) -> io::Result<&'static [u8]> {
    Ok(Box::leak(Box::new(map(path)?)))
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|current| current == bytes)
}

/// New contents that wait beside their file. Dropped, they leave no trace, so several files can
/// be prepared before any is replaced.
pub struct Replacement {
    temporary: NamedTempFile,
    path: Box<Path>,
    // Declared last: a fatal signal takes effect only once the temporary file is gone.
    _signals: Deferral,
}

impl Replacement {
    pub fn prepare(path: &Path, bytes: &[u8]) -> Result<Self> {
        let signals = Deferral::begin();
        let temporary = fill_temporary(path, bytes).with_context(|| cannot_write(path))?;
        Ok(Self { temporary, path: path.into(), _signals: signals })
    }

    pub fn flushed(self) -> Result<Self> {
        self.temporary.as_file().sync_data().with_context(|| cannot_write(&self.path))?;
        Ok(self)
    }

    pub fn commit(self) -> Result<()> {
        let renamed = self.temporary.persist(&self.path).map_err(|failure| failure.error);
        renamed.map(drop).with_context(|| cannot_write(&self.path))
    }
}

fn fill_temporary(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let existing = fs::metadata(path);
    if existing.is_err() {
        fs::create_dir_all(folder)?;
    }
    remove_abandoned(folder);
    // 0o666 less the umask is the mode that any new file gets.
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    // Where the file system has no locks, nothing is ever taken for abandoned.
    let _ = temporary.as_file().lock();
    if let Ok(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    Ok(temporary)
}

/// SIGKILL leaves a temporary file behind. One in use is locked, or else just made and still empty.
fn remove_abandoned(folder: &Path) {
    let is_abandoned = |file: File| {
        let is_old = |made: SystemTime| made.elapsed().is_ok_and(|age| age.as_secs() > 60);
        file.metadata().is_ok_and(|about| about.len() > 0 || about.modified().is_ok_and(is_old))
            && file.try_lock().is_ok()
    };
    for entry in fs::read_dir(folder.join(".")).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes())
            && File::open(entry.path()).is_ok_and(is_abandoned)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!(
        "cannot write {} (check that its folder is writable and the disk has room)",
        path.display()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_clears_up_after_a_killed_one_but_not_a_running_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let running = Replacement::prepare(&path("first"), b"1").unwrap();
        fs::write(path(".trueup-tmp-killed"), "half").unwrap();

        write(&path("second"), b"2").unwrap();
        running.commit().unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        assert_eq!(fs::read(path("first")).unwrap(), b"1");
    }
}
