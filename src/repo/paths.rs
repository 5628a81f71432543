//! Between tracked paths and paths on disk.

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};

use super::Repo;
use crate::config::is_safe_name;
use crate::text::printable;

/// Where a tracked path may be written below `top`. A symbolic link on the way could lead anywhere.
pub fn path_below(top: &Path, path: &[u8]) -> Result<PathBuf> {
    let whole = link_below(top, path)?;
    ensure_no_link(&whole, path)?;
    Ok(whole)
}

/// Like [`path_below`], but the file itself may be a symbolic link.
pub fn link_below(top: &Path, path: &[u8]) -> Result<PathBuf> {
    let mut whole = top.to_owned();
    for (depth, name) in path.split(|&byte| byte == b'/').enumerate() {
        if !is_safe_name(name) {
            bail!("will not write {}: it is not a path inside the working tree", printable(path));
        }
        if depth > 0 {
            ensure_no_link(&whole, path)?;
        }
        whole.push(OsStr::from_bytes(name));
    }
    Ok(whole)
}

fn ensure_no_link(place: &Path, path: &[u8]) -> Result<()> {
    if place.is_symlink() {
        let link = printable(place.file_name().unwrap_or_default().as_bytes());
        let path = printable(path);
        bail!("will not write {path}: `{link}` is a symbolic link; use a real file or folder");
    }
    Ok(())
}

impl Repo {
    /// A path as typed in the current folder, made relative to the top of the working tree.
    pub fn relative_path(&self, typed: &Path) -> Result<BString> {
        let folder = env::current_dir()?.canonicalize()?;
        let whole = gix::path::normalize(folder.join(typed).into(), &folder);
        match whole.as_deref().map(|whole| whole.strip_prefix(&self.root)) {
            Some(Ok(inside)) => Ok(<[u8]>::from_path(inside).unwrap_or_default().into()),
            _ => bail!(
                "{} is outside the repository",
                printable(typed.as_os_str().as_encoded_bytes())
            ),
        }
    }
}
