//! Where git looks for hook files.
//!
//! A `core.hooksPath` folder is tracked, regenerated or shared with other clones, so it is never
//! edited. This clone gets a folder of its own instead, whose hooks forward to that one. The
//! setting lies in an included file: it comes last even after husky has run again, and it stops
//! applying, rather than dangling, if the clone is moved or copied.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use itertools::Itertools;

use super::folder::{Folder, is_executable};
use super::settings::Settings;
use super::{escape_glob, hook_names};
use crate::repo::Repo;

/// From the common git folder.
const INCLUDED_FILE: &str = "trueup/hooks-path";

/// Forwarded even while the other folder lacks them, so that one added later runs at once.
const ALWAYS_FORWARDED: [&str; 14] = [
    "applypatch-msg",
    "pre-applypatch",
    "post-applypatch",
    "pre-commit",
    "pre-merge-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-rebase",
    "post-checkout",
    "post-merge",
    "pre-push",
    "pre-auto-gc",
    "post-rewrite",
];

/// These fire very often, belong to servers, or change what git does merely by existing.
const FORWARDED_IF_PRESENT: [&str; 13] = [
    "post-index-change",
    "reference-transaction",
    "pre-receive",
    "update",
    "proc-receive",
    "post-receive",
    "post-update",
    "push-to-checkout",
    "sendemail-validate",
    "p4-changelist",
    "p4-prepare-changelist",
    "p4-post-changelist",
    "p4-pre-submit",
];

pub struct HooksPath {
    /// The folder that git would use without us.
    pub theirs: Folder,
    /// Whether that folder serves all worktrees of this clone, and nothing else.
    pub is_private: bool,
    pub forwarding: Folder,
    pub is_forwarding: bool,
}

impl HooksPath {
    pub fn find(repo: &Repo) -> Result<Self> {
        let forwarding = repo.private_dir().join("hooks");
        let listing = repo.git(["config", "-z", "--type=path", "--get-all", "core.hooksPath"]);
        let listing = listing.output()?.stdout;
        let values = listing.split_inclusive(|&byte| byte == 0).map(|it| &it[..it.len() - 1]);
        let values: Vec<_> = values.map(|value| Path::new(OsStr::from_bytes(value))).collect();

        let standard = repo.common_dir().join("hooks");
        let named = values.iter().copied().rfind(|value| *value != forwarding).unwrap_or(&standard);
        // `/dev/null`, which turns hooks off, resolves too.
        let theirs = gix::path::realpath(repo.root().join(named))
            .map_err(|error| anyhow!("cannot resolve {}: {error}", named.display()))?;
        Ok(Self {
            is_private: named.is_absolute() && theirs.starts_with(repo.common_dir()),
            is_forwarding: values.last().is_some_and(|value| *value == forwarding),
            theirs: Folder { path: theirs },
            forwarding: Folder { path: forwarding },
        })
    }

    pub fn in_use(&self) -> &Folder {
        if self.is_forwarding { &self.forwarding } else { &self.theirs }
    }

    /// The hooks that the forwarding folder must hand on.
    pub fn forwarded(&self) -> impl Iterator<Item = &'static str> {
        ALWAYS_FORWARDED
            .into_iter()
            .chain(FORWARDED_IF_PRESENT.into_iter().filter(|it| self.has(it)))
    }

    /// Whether the folder that git would use without us has this hook.
    pub fn has(&self, hook: &str) -> bool {
        is_executable(&self.theirs.path.join(hook))
    }

    /// Every file of the forwarding folder, with whether it forwards.
    pub fn forwarding_files(&self) -> Vec<(&'static str, bool)> {
        let mut files: Vec<_> = self.forwarded().map(|name| (name, true)).collect();
        files.extend(
            hook_names().filter(|name| !self.forwarded().contains(name)).map(|name| (name, false)),
        );
        files
    }

    /// Makes git use the forwarding folder.
    pub fn start_forwarding(&self, repo: &Repo, settings: &Settings) -> Result<()> {
        stop_forwarding(settings)?;
        let included = repo.common_dir().join(INCLUDED_FILE);
        let write = repo.git(["config", "--file"]).arg(included).arg("core.hooksPath");
        write.arg(&self.forwarding.path).run()?;
        let git_dir = escape_glob(repo.common_dir().as_os_str().as_bytes());
        for worktrees in ["", "/worktrees/*"] {
            let key =
                bstr::concat([b"includeIf.gitdir:", &git_dir[..], worktrees.as_bytes(), b".path"]);
            settings.change([key.to_os_str()?, INCLUDED_FILE.as_ref()])?;
        }
        Ok(())
    }
}

/// Returns whether there was anything to stop.
pub fn stop_forwarding(settings: &Settings) -> Result<bool> {
    settings.remove_value(INCLUDED_FILE)
}
