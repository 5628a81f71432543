//! Git's configuration: read from every scope, changed in the clone's own file alone.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use bstr::{BStr, BString, ByteSlice};
use gix::lock::Marker;
use gix::lock::acquire::Fail;
use itertools::Itertools;

use crate::atomic;
use crate::lifecycle::Hook;
use crate::repo::Repo;
use crate::signals::Deferral;

/// How git writes the start of our sections.
const OUR_HEADERS: [&str; 2] = ["[merge \"trueup-", "[hook \"trueup-"];

pub struct Settings<'r> {
    repo: &'r Repo,
    /// In the order in which git reads them, as they were before any change made here.
    entries: Vec<Setting>,
}

struct Setting {
    scope: String,
    /// Git gives the first and the last part in lower case.
    key: BString,
    value: String,
}

impl<'r> Settings<'r> {
    pub fn read(repo: &'r Repo) -> Result<Self> {
        let listing = repo.git(["config", "--list", "--show-scope", "-z"]).run()?;
        let entry = |(scope, setting): (&[u8], &[u8])| {
            let (key, value) = setting.split_once_str("\n").unwrap_or((setting, b"true"));
            let [scope, value] = [scope, value].map(|text| text.to_str_lossy().into());
            Setting { scope, key: key.into(), value }
        };
        Ok(Self { repo, entries: listing.split_str("\0").tuples().map(entry).collect() })
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.entries.iter().rfind(|entry| entry.key == key).map(|entry| entry.value.as_str())
    }

    /// The value that this worktree has for itself alone.
    pub fn worktree_value(&self, key: &str) -> Option<&str> {
        self.in_scope("worktree").filter(|(it, _)| *it == key).map(|(_, value)| value).last()
    }

    pub fn is_false(&self, key: &str) -> bool {
        let parse = |value: &str| gix::config::Boolean::try_from(value.as_bytes().as_bstr());
        self.get(key).is_some_and(|value| parse(value).is_ok_and(|value| !value.0))
    }

    /// Returns whether anything changed.
    pub fn set(&self, key: &str, value: &str) -> Result<bool> {
        let is_set =
            self.in_scope("local").filter(|(it, _)| *it == key).map(|(_, value)| value).eq([value]);
        if !is_set {
            self.change(["--replace-all", key, value])?;
        }
        Ok(!is_set)
    }

    /// Returns whether there were any. Git's own commands would take the comments and blank lines
    /// beside them too.
    pub fn remove_our_sections(&self, drops_final_newline: bool) -> Result<bool> {
        let file = self.own_file();
        let _signals = Deferral::begin();
        let _lock =
            Marker::acquire_to_hold_resource(&file, Fail::Immediately, None, Default::default())
                .map_err(|_| {
                    anyhow!("cannot make {}.lock; if no git is running, delete it", file.display())
                })?;
        let text = self.own_text()?;
        let mut rest = without_our_sections(&text);
        if rest == text {
            return Ok(false);
        }
        rest.pop_if(|last| drops_final_newline && *last == b'\n');
        atomic::write(&file, &rest)
    }

    /// Removes the settings whose values start so. Returns whether there were any.
    pub fn remove_values(&self, start: &str) -> Result<bool> {
        let settings = self.in_scope("local").filter(|(_, value)| value.starts_with(start));
        settings.map(|(key, _)| key).unique().try_fold(false, |_, key| {
            self.change(["--unset-all".as_ref(), OsStr::from_bytes(key)]).map(|()| true)
        })
    }

    /// The text of the clone's own file.
    pub fn own_text(&self) -> Result<Vec<u8>> {
        let file = self.own_file();
        fs::read(&file).with_context(|| format!("cannot read {}", file.display()))
    }

    fn own_file(&self) -> PathBuf {
        let file = self.repo.common_dir().join("config");
        fs::canonicalize(&file).unwrap_or(file)
    }

    pub fn change<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<()> {
        self.repo.git(["config", "--local"]).args(args).run().map(drop)
    }

    fn in_scope(&self, scope: &str) -> impl Iterator<Item = (&BStr, &str)> {
        let entries = self.entries.iter().filter(move |entry| entry.scope == scope);
        entries.map(|entry| (entry.key.as_bstr(), entry.value.as_str()))
    }
}

/// The hook's section in git's configuration.
pub fn hook_section(hook: Hook) -> String {
    format!("hook.trueup-{}", hook.name())
}

fn without_our_sections(text: &[u8]) -> Vec<u8> {
    let mut is_ours = false;
    bstr::concat(text.lines_with_terminator().filter(|line| {
        let line = line.trim();
        if line.starts_with(b"[") {
            is_ours = OUR_HEADERS.iter().any(|start| line.starts_with_str(start));
        }
        !is_ours || matches!(line.first(), None | Some(b'#' | b';'))
    }))
}

/// Whether the git on `PATH` runs hooks that are named in the configuration.
pub fn git_runs_configured_hooks(repo: &Repo) -> Result<bool> {
    let version = repo.git(["version"]).text()?;
    let numbers = version.split([' ', '.']).filter_map(|word| word.parse::<u32>().ok());
    Ok(numbers.take(2).ge([2, 54]))
}
