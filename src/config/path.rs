//! A path in the configuration, which cannot leave the working tree.

use std::fmt;
use std::ops::Deref;

use gix::validate::path::component;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::printable;

/// A path from the top of the working tree, with `/` between its parts.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(try_from = "String")]
pub struct RepoPath(String);

impl RepoPath {
    /// For paths written in this program.
    pub fn built_in(path: &str) -> Self {
        Self(path.into())
    }

    /// With no `./` and no final `/`; the root, typed as `.`, is empty.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `path` lies below this folder.
    pub fn holds(&self, path: &[u8]) -> bool {
        self.is_root()
            || path.strip_prefix(self.as_bytes()).is_some_and(|rest| rest.starts_with(b"/"))
    }
}

/// Whether one part of a path neither climbs out of its folder nor is `.git` on any file system.
pub fn is_safe_name(name: &[u8]) -> bool {
    // Names such as `aux` or `a:b` are ordinary on the systems that trueup runs on.
    let checks =
        component::Options { protect_windows: false, protect_hfs: true, protect_ntfs: true };
    !matches!(name, b"." | b"..")
        && !name.contains(&0)
        && component(name.into(), None, checks).is_ok()
}

impl TryFrom<String> for RepoPath {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let mut names = typed.split('/').filter(|name| !matches!(*name, "" | "."));
        if typed.starts_with('/') || !names.clone().all(|name| is_safe_name(name.as_bytes())) {
            return Err(format!(
                "`{typed}` must be a relative path, with `/` between its parts, inside the working tree and outside .git"
            ));
        }
        Ok(Self(names.join("/")))
    }
}

impl Deref for RepoPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<[u8]> for RepoPath {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&printable(if self.is_root() { "." } else { &self.0 }))
    }
}
