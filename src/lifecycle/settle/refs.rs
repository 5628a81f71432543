//! Asking git about refs and reflogs, which only it can read in every storage format.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;
use bstr::{BString, ByteSlice};

use crate::repo::{ObjectId, Repo};

pub struct Ref {
    pub name: BString,
    pub id: ObjectId,
    pub is_checked_out: bool,
}

impl Ref {
    pub fn argument(&self) -> &OsStr {
        OsStr::from_bytes(&self.name)
    }
}

/// The refs below these prefixes, less those that only name another ref.
pub fn list(repo: &Repo, prefixes: &[&str]) -> Result<Vec<Ref>> {
    let format = "--format=%(objectname)%00%(refname)%00%(HEAD)%00%(symref)";
    let listed = repo.git(["for-each-ref", format]).args(prefixes).run()?;
    let mut refs = Vec::new();
    for line in listed.lines() {
        if let [id, name, mark, b""] = line.split_str("\0").collect::<Vec<_>>()[..] {
            let id = ObjectId::from_hex(id)?;
            refs.push(Ref { name: name.into(), id, is_checked_out: mark == b"*" });
        }
    }
    Ok(refs)
}

/// The commits in the history of `commits` that are not in the history of any of `others`.
pub fn unreached(
    repo: &Repo,
    commits: &[ObjectId],
    others: &[ObjectId],
) -> Result<HashSet<ObjectId>> {
    let included = commits.iter().map(|id| format!("{id}\n"));
    let input: String = included.chain(others.iter().map(|id| format!("^{id}\n"))).collect();
    let listed = repo.git(["rev-list", "--ignore-missing", "--stdin"]).stdin(input).text()?;
    listed.lines().map(|line| Ok(line.parse()?)).collect()
}

pub struct LogEntry {
    pub id: ObjectId,
    pub message: BString,
}

/// None if the ref keeps no reflog.
pub fn newest_log_entry(repo: &Repo, name: &OsStr) -> Option<LogEntry> {
    let log = repo.git(["log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%H %gs"]);
    let line = log.arg(name).arg("--").run().ok()?;
    let (id, message) = line.trim_end_with(|c| c == '\n').split_once_str(" ")?;
    Some(LogEntry { id: ObjectId::from_hex(id).ok()?, message: message.into() })
}
