//! Bringing a private folder from one snapshot's files to another's, touching only what differs.

use std::ffi::OsStr;
use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::pool::{cannot_use, remove};
use super::process::STARTING;
use crate::repo::{Entry, FileState, Mode, Repo, path_below};
use crate::text::{folders_of, path_in, printable};

const PYTHON_CACHE: &[u8] = b"__pycache__";

/// What stays of the files that commands have made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leftovers {
    None,
    /// What was installed, and folders that say that they are caches.
    Installed,
    All,
}

/// What is known about a folder between runs.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Contents {
    placed: FxHashMap<Vec<u8>, Placed>,
    /// What decided the last installation, if it succeeded.
    pub installation: Option<Vec<u8>>,
    /// The topmost files and folders that it made.
    pub installed: FxHashSet<Vec<u8>>,
    /// The folder in which it ran, if it made any of them there.
    pub installed_in: Option<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
struct Placed {
    state: FileState,
    stamp: Stamp,
}

/// Differs once a command has touched the file, even one that restores its time as `cp -p` does.
type Stamp = ([i64; 4], u64, u32);

fn stamp(about: &Metadata) -> Stamp {
    let times = [about.mtime(), about.mtime_nsec(), about.ctime(), about.ctime_nsec()];
    (times, about.size(), about.mode())
}

/// The leftovers that [`Contents::fill`] came upon.
#[derive(Default)]
pub struct Swept {
    pub kept: FxHashSet<Vec<u8>>,
    pub removed: usize,
}

impl Contents {
    /// Makes `top` hold these files. Those that it holds already keep their times.
    pub fn fill(
        &mut self,
        repo: &Repo,
        top: &Path,
        files: &[Entry],
        leftovers: Leftovers,
    ) -> Result<Swept> {
        let missing = files.iter().map(|file| (file.path.as_bytes(), file.state())).collect();
        let mut sweep = Sweep {
            top,
            leftovers,
            contents: self,
            wanted_folders: files.iter().flat_map(|file| folders_of(file.path)).collect(),
            earlier_folders: self.placed.keys().flat_map(|path| folders_of(path)).collect(),
            missing,
            swept: Swept::default(),
        };
        sweep.folder(b"")?;
        let Sweep { missing, swept, .. } = sweep;
        let missing: Vec<_> = missing.into_iter().map(|(path, it)| (path.to_vec(), it)).collect();

        let wanted: FxHashSet<_> = files.iter().map(|file| file.path.as_bytes()).collect();
        self.placed.retain(|path, _| wanted.contains(&path[..]));
        repo.prefetch(missing.iter().map(|(_, state)| state.id));
        let mut reader = repo.reader();
        for (path, state) in missing {
            let file = path_below(top, &path)?;
            let about = place(&file, state.mode, reader.blob(state.id)?);
            let stamp = stamp(&about.with_context(|| cannot_use(&file))?);
            self.placed.insert(path, Placed { state, stamp });
        }
        ensure_links_stay_inside(top, files)?;
        Ok(swept)
    }

    /// The state of a file that is still as it was placed.
    pub fn untouched(&self, path: &[u8], about: &Metadata) -> Option<FileState> {
        self.placed.get(path).filter(|it| it.stamp == stamp(about)).map(|it| it.state)
    }
}

/// One walk, which removes all that is in the way and finds what is missing.
struct Sweep<'a> {
    top: &'a Path,
    leftovers: Leftovers,
    contents: &'a Contents,
    wanted_folders: FxHashSet<&'a [u8]>,
    earlier_folders: FxHashSet<&'a [u8]>,
    missing: FxHashMap<&'a [u8], FileState>,
    swept: Swept,
}

impl Sweep<'_> {
    fn folder(&mut self, folder: &[u8]) -> Result<()> {
        let (place, mut has_lost_python) = (below(self.top, folder), false);
        for item in fs::read_dir(&place).with_context(|| cannot_use(&place))? {
            let item = item?;
            let path = &path_in(folder, item.file_name().as_bytes())[..];
            let wanted = self.missing.get(path).copied();
            let is_wanted_folder = self.wanted_folders.contains(path);
            let is_known_folder = is_wanted_folder || self.earlier_folders.contains(path);
            if wanted.is_some() && wanted == self.contents.untouched(path, &item.metadata()?) {
                self.missing.remove(path);
            } else if wanted.is_none() && is_known_folder && item.file_type()?.is_dir() {
                self.folder(path)?;
                if !is_wanted_folder {
                    let _ = fs::remove_dir(item.path());
                }
            } else if wanted.is_some() || is_known_folder || self.contents.placed.contains_key(path)
            {
                remove(&item.path())?;
                has_lost_python |= path.ends_with(b".py");
            } else if self.keeps(path, &item.path()) {
                self.swept.kept.insert(path.into());
            } else {
                remove(&item.path())?;
                self.swept.removed += 1;
            }
        }
        // Python would miss a change that keeps a file's size and falls within the same second.
        let compiled = path_in(folder, PYTHON_CACHE);
        if has_lost_python && !self.wanted_folders.contains(&compiled[..]) {
            remove(&below(self.top, &compiled))?;
        }
        Ok(())
    }

    fn keeps(&self, path: &[u8], place: &Path) -> bool {
        match self.leftovers {
            Leftovers::None => false,
            Leftovers::Installed => self.contents.installed.contains(path) || is_cache(place),
            Leftovers::All => true,
        }
    }
}

/// Cargo, uv, pytest and others tag their folders: <https://bford.info/cachedir/>.
pub(super) fn is_cache(folder: &Path) -> bool {
    folder.ends_with(OsStr::from_bytes(PYTHON_CACHE)) || folder.join("CACHEDIR.TAG").exists()
}

pub(super) fn below(top: &Path, path: &[u8]) -> PathBuf {
    top.join(OsStr::from_bytes(path))
}

fn place(path: &Path, mode: Mode, blob: &[u8]) -> io::Result<Metadata> {
    path.parent().filter(|folder| !folder.is_dir()).map_or(Ok(()), fs::create_dir_all)?;
    let (permissions, _alone) = match mode {
        Mode::Symlink => {
            return symlink(OsStr::from_bytes(blob), path).and_then(|()| path.symlink_metadata());
        }
        Mode::Executable => (0o755, Some(STARTING.lock())),
        Mode::File | Mode::Submodule => (0o644, None),
    };
    let mut file = OpenOptions::new().write(true).create_new(true).mode(permissions).open(path)?;
    file.write_all(blob)?;
    // The kernel's own clock for files ticks so slowly that a command's write could go unnoticed.
    file.set_modified(SystemTime::now())?;
    file.metadata()
}

/// A link that leads out would let a commit copy any file of this machine into an output.
fn ensure_links_stay_inside(top: &Path, files: &[Entry]) -> Result<()> {
    for link in files.iter().filter(|file| file.mode == Mode::Symlink) {
        if !below(top, link.path).canonicalize().is_ok_and(|target| target.starts_with(top)) {
            bail!(
                "the symbolic link {} leads outside the generator's `tools` and `inputs`; list its target or leave it out",
                printable(link.path)
            );
        }
    }
    Ok(())
}
