//! Where git looks for hook files.
//!
//! A `core.hooksPath` folder is tracked, regenerated or shared with other clones, so it is never
//! edited. This clone gets a folder of its own instead, whose hooks forward to that one. The
//! setting lies in an included file, so it comes last even after husky has run again. Linked
//! worktrees need an absolute path, which applies only while the clone is where it was; a relative
//! one stands in once the clone is moved or copied.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use itertools::Itertools;

use super::folder::{HookFolder, is_executable};
use super::owner::Owner;
use super::pattern::escape_glob;
use super::settings::Settings;
use super::shell::RELATIVE_FOLDER;
use crate::lifecycle::Hook;
use crate::repo::Repo;

/// How the included files' paths start, from the common git folder.
const INCLUDED_FILES: &str = "trueup/hooks-path";

/// It shows that spec-kitty is in use, before that has first written its hook.
const SPEC_KITTY_FOLDER: &str = ".kittify";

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
    pub theirs: HookFolder,
    /// Whether that folder serves all worktrees of this clone, and nothing else.
    pub is_private: bool,
    /// Whether a program keeps overwriting a hook in it, so that ours are safer elsewhere.
    pub is_contested: bool,
    pub forwarding: HookFolder,
    pub is_forwarding: bool,
    /// Whether the setting knows where the clone is now.
    is_anchored: bool,
}

impl HooksPath {
    pub fn find(repo: &Repo) -> Result<Self> {
        let forwarding = repo.private_dir().join("hooks");
        let listing = repo.git(["config", "-z", "--type=path", "--get-all", "core.hooksPath"]);
        let listing = listing.output()?.stdout;
        let values = listing.split_inclusive(|&byte| byte == 0).map(|it| &it[..it.len() - 1]);
        let values: Vec<_> = values.map(|value| Path::new(OsStr::from_bytes(value))).collect();

        let standard = repo.common_dir().join("hooks");
        let is_ours = |value: &&Path| *value == forwarding || *value == Path::new(RELATIVE_FOLDER);
        let named = values.iter().copied().rfind(|value| !is_ours(value)).unwrap_or(&standard);
        // `/dev/null`, which turns hooks off, resolves too.
        let theirs = gix::path::realpath(repo.root().join(named))
            .map_err(|error| anyhow!("cannot resolve {}: {error}", named.display()))?;
        let theirs = HookFolder { path: theirs };
        Ok(Self {
            is_contested: theirs.owner_without_us("pre-commit") == Owner::SpecKitty
                || repo.root().join(SPEC_KITTY_FOLDER).is_dir(),
            is_private: named.is_absolute() && theirs.path.starts_with(repo.common_dir()),
            is_forwarding: values.last().is_some_and(is_ours),
            is_anchored: values.last().is_some_and(|value| *value == forwarding),
            theirs,
            forwarding: HookFolder { path: forwarding },
        })
    }

    pub fn in_use(&self) -> &HookFolder {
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
            Hook::ALL
                .map(Hook::name)
                .into_iter()
                .filter(|name| !self.forwarded().contains(name))
                .map(|name| (name, false)),
        );
        files
    }

    /// Makes git use the forwarding folder. Returns whether anything changed.
    pub fn start_forwarding(&self, repo: &Repo, settings: &Settings) -> Result<bool> {
        if self.is_anchored {
            return Ok(false);
        }
        stop_forwarding(settings)?;
        let here = escape_glob(repo.common_dir().as_os_str().as_bytes());
        let worktrees = bstr::concat([&here[..], b"/worktrees/*"]);
        for (git_dirs, kind, folder) in [
            (&b"**/.git"[..], "relative", Path::new(RELATIVE_FOLDER)),
            (&here, "absolute", &self.forwarding.path),
            (&worktrees, "absolute", &self.forwarding.path),
        ] {
            let included = format!("{INCLUDED_FILES}-{kind}");
            let write = repo.git(["config", "--file"]).arg(repo.common_dir().join(&included));
            write.arg("core.hooksPath").arg(folder).run()?;
            let key = bstr::concat([b"includeIf.gitdir:", git_dirs, b".path"]);
            settings.change([key.to_os_str()?, included.as_ref()])?;
        }
        Ok(true)
    }
}

/// Returns whether there was anything to stop.
pub fn stop_forwarding(settings: &Settings) -> Result<bool> {
    settings.remove_values(INCLUDED_FILES)
}
