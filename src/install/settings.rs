//! Git's configuration: read from every scope, changed in the clone's own file alone.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;
use bstr::{BStr, BString, ByteSlice};
use itertools::Itertools;

use crate::repo::Repo;

pub struct Settings<'r> {
    repo: &'r Repo,
    /// In the order in which git reads them, as they were before any change made here.
    entries: Vec<Entry>,
}

struct Entry {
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
            Entry { scope, key: key.into(), value }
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

    /// Removes the sections whose names start so. Returns whether there were any.
    pub fn remove_sections(&self, start: &str) -> Result<bool> {
        let keys = self.in_scope("local").filter(|(key, _)| key.starts_with_str(start));
        let sections = keys.filter_map(|(key, _)| Some(key.rsplit_once_str(".")?.0.as_bstr()));
        self.change_each("--remove-section", sections)
    }

    /// Removes the settings that have this value. Returns whether there were any.
    ///
    /// `--remove-section` cannot find a section with a quote or a backslash in its name.
    pub fn remove_value(&self, unwanted: &str) -> Result<bool> {
        let settings = self.in_scope("local").filter(|(_, value)| *value == unwanted);
        self.change_each("--unset-all", settings.map(|(key, _)| key))
    }

    fn change_each<'n>(&self, action: &str, names: impl Iterator<Item = &'n BStr>) -> Result<bool> {
        names.unique().try_fold(false, |_, name| {
            self.change([action.as_ref(), OsStr::from_bytes(name)]).map(|()| true)
        })
    }

    pub fn change<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<()> {
        self.repo.git(["config", "--local"]).args(args).run().map(drop)
    }

    fn in_scope(&self, scope: &str) -> impl Iterator<Item = (&BStr, &str)> {
        let entries = self.entries.iter().filter(move |entry| entry.scope == scope);
        entries.map(|entry| (entry.key.as_bstr(), entry.value.as_str()))
    }
}

/// Whether the git on `PATH` runs hooks that are named in the configuration.
pub fn git_runs_configured_hooks(repo: &Repo) -> Result<bool> {
    let version = repo.git(["version"]).text()?;
    let numbers = version.split([' ', '.']).filter_map(|word| word.parse::<u32>().ok());
    Ok(numbers.take(2).ge([2, 54]))
}
