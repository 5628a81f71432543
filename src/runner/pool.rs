//! Where private folders lie, and who is using each.
//!
//! They are kept in the user's cache: below the clone, a tool that searches upwards would find the
//! wrong manifest. A run takes the first free folder of its purpose, so no run waits for another.

use std::env;
use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::fs::{Access, access};
use tempfile::TempDir;

use crate::repo::Repo;

/// A folder that is not used for this long goes, since its clone may be gone.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

pub(super) struct Pool {
    path: PathBuf,
    _temporary: Option<TempDir>,
}

impl Pool {
    /// A temporary one for a user who has no usable cache.
    pub fn of_user(repo: &Repo) -> Result<Self> {
        let prepare = |path: PathBuf| {
            DirBuilder::new().recursive(true).mode(0o700).create(&path).ok()?;
            access(&path, Access::WRITE_OK).ok()?;
            path.canonicalize().ok()
        };
        match cache().filter(|path| !path.starts_with(repo.root())).and_then(prepare) {
            Some(path) => Ok(Self { path, _temporary: None }),
            None => Self::temporary(),
        }
    }

    pub fn temporary() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix("trueup-").permissions(Permissions::from_mode(0o700)).tempdir();
        let folder = folder.context("cannot make a temporary folder (check TMPDIR)")?;
        Ok(Self { path: folder.path().canonicalize()?, _temporary: Some(folder) })
    }

    pub fn empty_home(&self) -> Result<PathBuf> {
        let home = self.path.join("home");
        fs::create_dir_all(&home).with_context(|| cannot_use(&home))?;
        Ok(home)
    }

    pub fn lease(&self, repo: &Repo, purpose: &[u8]) -> Result<Lease> {
        let name = format!("{}{}", clone_prefix(repo)?, repo.blob_id(purpose)?.to_hex_with_len(16));
        let mut number = 0;
        loop {
            let path = self.path.join(format!("{name}-{number}"));
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => {
                    made.with_context(|| cannot_use(&path))?;
                    let _ = remove_free(&self.path, is_forgotten);
                }
            }
            if let Some(lease) = Lease::take(&path).with_context(|| cannot_use(&path))? {
                return Ok(lease);
            }
            number += 1;
        }
    }
}

/// The sole use of one place in the pool.
pub(super) struct Lease {
    pub path: PathBuf,
    /// The lock, and also the commands' stderr: one that outlives a killed trueup still holds it.
    pub log: File,
}

impl Lease {
    fn take(path: &Path) -> io::Result<Option<Self>> {
        let name = path.join("log");
        let log = OpenOptions::new().read(true).append(true).create(true).open(&name)?;
        match log.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        // The last holder may have removed it all.
        let inode = log.metadata()?.ino();
        Ok(name
            .metadata()
            .is_ok_and(|it| it.ino() == inode)
            .then(|| Self { path: path.into(), log }))
    }
}

impl Drop for Lease {
    /// Closing would not do: a daemon that a build started may have the file open.
    fn drop(&mut self) {
        let _ = self.log.unlock();
    }
}

/// Removes this clone's private folders.
pub fn remove_folders(repo: &Repo) -> Result<()> {
    let (Some(pool), prefix) = (cache(), clone_prefix(repo)?) else { return Ok(()) };
    let is_ours = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
    };
    remove_free(&pool, is_ours)?;
    let _ = fs::remove_dir(pool);
    Ok(())
}

fn remove_free(pool: &Path, is_chosen: impl Fn(&Path) -> bool) -> Result<()> {
    let places = fs::read_dir(pool).into_iter().flatten().flatten().map(|place| place.path());
    for place in places.filter(|place| is_chosen(place)) {
        if let Some(_lease) = Lease::take(&place).with_context(|| cannot_use(&place))? {
            // First, so that a half-removed folder is never taken for a whole one.
            remove(&place.join(RECORD))?;
            remove(&place)?;
        }
    }
    Ok(())
}

/// In each place, the file that vouches for its contents.
pub(super) const RECORD: &str = "record";

fn is_forgotten(place: &Path) -> bool {
    let used = place.metadata().and_then(|about| about.modified());
    used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > KEPT_FOR))
}

/// Removes a file or a whole folder, if it is there.
pub(super) fn remove(path: &Path) -> Result<()> {
    let removed = match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(about) if !about.is_dir() => fs::remove_file(path),
        // Go, for one, makes its folders read-only.
        Ok(_) => fs::remove_dir_all(path)
            .or_else(|_| make_writable(path).and_then(|()| fs::remove_dir_all(path))),
    };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}

fn make_writable(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    let mut inner =
        fs::read_dir(folder)?.flatten().filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
    inner.try_for_each(|it| make_writable(&it.path()))
}

fn cache() -> Option<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("trueup"))
}

fn clone_prefix(repo: &Repo) -> Result<String> {
    let digest = repo.blob_id(repo.common_dir().as_os_str().as_encoded_bytes())?;
    Ok(format!("{}-", digest.to_hex_with_len(16)))
}

pub(super) fn cannot_use(path: &Path) -> String {
    format!("cannot write {} (check that it is writable and the disk has room)", path.display())
}
