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
    history(repo, commits, others, &[])
}

/// The history of `tips`, parents first, less what a remote-tracking ref or one of `known` has.
pub fn unpushed(repo: &Repo, tips: &[ObjectId], known: &[ObjectId]) -> Result<Vec<ObjectId>> {
    history(repo, tips, known, &["--reverse", "--topo-order", "--not", "--remotes"])
}

fn history<C: FromIterator<ObjectId>>(
    repo: &Repo,
    tips: &[ObjectId],
    excluded: &[ObjectId],
    options: &[&str],
) -> Result<C> {
    let tips = tips.iter().map(|id| format!("{id}\n"));
    let input: String = tips.chain(excluded.iter().map(|id| format!("^{id}\n"))).collect();
    let list = repo.git(["rev-list", "--ignore-missing", "--stdin"]).args(options);
    list.stdin(input).text()?.lines().map(|line| Ok(line.parse()?)).collect()
}

pub struct LogEntry {
    pub id: ObjectId,
    pub message: BString,
}

/// The latest entries of a reflog, newest first. Empty if the ref keeps none.
pub fn log(repo: &Repo, name: &OsStr, most: usize) -> Vec<LogEntry> {
    let log = repo.git(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs"]);
    let listed = log.arg(format!("-{most}")).arg(name).arg("--").run().unwrap_or_default();
    let entry = |line: &[u8]| {
        let (id, message) = line.split_once_str(" ")?;
        Some(LogEntry { id: ObjectId::from_hex(id).ok()?, message: message.into() })
    };
    listed.lines().filter_map(entry).collect()
}

pub fn newest_log_entry(repo: &Repo, name: &OsStr) -> Option<LogEntry> {
    log(repo, name, 1).pop()
}
