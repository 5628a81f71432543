//! Git's own merge of trees, with none of trueup's drivers, as data.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::{Context, Result};
use bstr::{BStr, BString, ByteSlice};
use gix::objs::tree::EntryMode;
use itertools::Itertools;

use super::inputs::Inputs;
use super::work_folder::{ATTRIBUTES_FILE, WorkFolder};
use crate::merge::DRIVERS;
use crate::repo::{FileState, Mode, ObjectId, Repo};

/// Set for whatever git starts here, so that a wrapper around a driver starts no merge of its own.
pub const NESTED: &str = "TRUEUP_MERGING";
/// A driver that merges nothing, so that git lists the file's three versions.
pub const STOP: &str = "trueup-stop";

pub struct GitMerge {
    /// Files in conflict have markers here.
    pub tree: ObjectId,
    /// The files whose contents both sides changed in different ways.
    pub contested: BTreeSet<BString>,
    pub conflicts: BTreeMap<BString, GitConflict>,
}

impl GitMerge {
    pub fn gives(&self, tree: ObjectId) -> bool {
        self.conflicts.is_empty() && self.tree == tree
    }
}

#[derive(Default)]
pub struct GitConflict {
    /// Base, ours and theirs.
    pub stages: [Option<FileState>; 3],
    /// What git says, if the trouble is more than the contents: a deletion, a rename, a submodule.
    pub obstacle: Option<String>,
}

/// The merges that a server would make: with no attributes. One process serves them all.
pub fn plain(repo: &Repo, merges: &[Inputs]) -> Result<Vec<GitMerge>> {
    run(repo, &WorkFolder::new()?, "git merge-file -q %A %O %B", merges)
}

/// The merge in which each of these paths has the git driver of that name.
pub fn with_drivers(repo: &Repo, inputs: Inputs, drivers: &[(&BStr, &str)]) -> Result<GitMerge> {
    let folder = WorkFolder::new()?;
    let line = |(path, name): &(&BStr, &str)| format!("\"/{}\" merge={name}\n", escaped(path));
    folder.write(ATTRIBUTES_FILE.as_bytes(), drivers.iter().map(line).join("").as_bytes())?;
    Ok(run(repo, &folder, "false", &[inputs])?.remove(0))
}

/// A path as a pattern that matches only itself, between double quotes: `a*` gives `a\\\052`.
fn escaped(path: &[u8]) -> String {
    path.iter().fold(String::new(), |mut pattern, &byte| {
        let _ = match byte.is_ascii_alphanumeric() || byte == b'/' {
            true => write!(pattern, "{}", char::from(byte)),
            false => write!(pattern, r"\\\{byte:03o}"),
        };
        pattern
    })
}

/// `.git/info/attributes` cannot be turned off, and may name our drivers: `stand_in` runs instead.
fn run(repo: &Repo, folder: &WorkFolder, stand_in: &str, all: &[Inputs]) -> Result<Vec<GitMerge>> {
    let commits: Vec<_> = all.iter().map(|inputs| inputs.as_commits(repo)).try_collect()?;
    let names = DRIVERS.iter().map(|driver| driver.git_name()).chain([STOP.into()]);
    let settings = names.flat_map(|name| {
        [format!("merge.{name}.driver={stand_in}"), format!("merge.{name}.recursive=text")]
    });
    let settings = settings.chain(["core.attributesFile=/dev/null".into()]);
    let listed = folder
        .git(repo)
        .args(settings.flat_map(|setting| ["-c".into(), setting]))
        .args(["merge-tree", "--write-tree", "--messages", "--stdin"])
        .env("GIT_ATTR_NOSYSTEM", "1")
        // At a higher level, git also reports on its merges of several bases.
        .env("GIT_MERGE_VERBOSITY", "2")
        .env(NESTED, "1")
        .stdin(commits.iter().map(|[ours, theirs]| format!("{ours} {theirs}\n")).join(""))
        .run()?;
    let mut fields = listed.split_str("\0");
    let merges = commits.into_iter().map(|sides| read_merge(&mut fields, sides));
    merges.collect::<Option<_>>().context("cannot understand the output of `git merge-tree`")
}

/// Reads one merge, whose fields are (with `|` for NUL):
///
/// ```text
/// 0|TREE|100644 ID 1<tab>a|100644 ID 2<tab>a||1|a|CONFLICT (modify/delete)|MESSAGE||
/// ```
fn read_merge<'l>(
    fields: &mut impl Iterator<Item = &'l [u8]>,
    [ours, theirs]: [ObjectId; 2],
) -> Option<GitMerge> {
    let is_clean = fields.next()? == b"1";
    let tree = ObjectId::from_hex(fields.next()?).ok()?;
    let mut conflicts = BTreeMap::<BString, GitConflict>::new();
    for field in fields.by_ref().take_while(|field| !field.is_empty()) {
        let (entry, path) = field.split_once_str("\t")?;
        let (mode, id, stage) = entry.to_str().ok()?.split(' ').collect_tuple()?;
        let file = FileState {
            id: id.parse().ok()?,
            mode: Mode::of(EntryMode::from_bytes(mode.as_bytes())?.kind())?,
        };
        let stages = &mut conflicts.entry(path.into()).or_default().stages;
        *stages.get_mut(stage.parse::<usize>().ok()?.checked_sub(1)?)? = Some(file);
    }

    let mut contested = BTreeSet::new();
    // The last field is empty, or holds advice on submodules.
    while let Ok(count) = fields.next()?.to_str_lossy().parse() {
        let paths = fields.by_ref().take(count).map(BString::from).collect_vec();
        let (kind, message) = fields.next_tuple()?;
        match kind {
            b"Auto-merging" => contested.extend(paths),
            b"CONFLICT (contents)" | b"CONFLICT (binary)" => {}
            _ if is_clean || !kind.starts_with(b"CONFLICT") => {}
            _ => {
                let message = message.to_str_lossy().replace(&ours.to_string(), "ours");
                let message = message.replace(&theirs.to_string(), "theirs");
                blame(&mut conflicts, &paths, plain_words(&message));
            }
        }
    }
    (is_clean == conflicts.is_empty()).then_some(GitMerge { tree, contested, conflicts })
}

/// A message bears on those of its paths that have stages. That of a split folder has none.
fn blame(conflicts: &mut BTreeMap<BString, GitConflict>, paths: &[BString], message: &str) {
    let staged = paths.iter().filter(|&path| conflicts.contains_key(path)).collect_vec();
    let blamed = if staged.is_empty() { paths.iter().take(1).collect() } else { staged };
    for path in blamed {
        conflicts.entry(path.clone()).or_default().obstacle.get_or_insert_with(|| message.into());
    }
}

/// `CONFLICT (modify/delete): a deleted in ours.  Version theirs of a left in tree.` gives
/// `a deleted in ours`: no tree is left here.
fn plain_words(message: &str) -> &str {
    let words = message.split_once("): ").map_or(message, |(_, words)| words);
    let end = [".  ", "; moving it ", "; renamed "].iter().filter_map(|it| words.find(it)).min();
    words[..end.unwrap_or(words.len())].trim_end().trim_end_matches('.')
}

/// Where a folder or a link is in the way of a file in conflict, git moves it to `PATH~COMMIT`.
pub fn own_path(path: &[u8]) -> &[u8] {
    let moved = path.rsplit_once_str("~").filter(|(_, id)| ObjectId::from_hex(id).is_ok());
    moved.map_or(path, |(own, _)| own)
}
