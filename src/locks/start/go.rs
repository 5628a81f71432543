//! Starts for Go.

use anyhow::{Context, Result, anyhow};
use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::locks::conflict::LockConflict;
use crate::merge::engine::{Rules, Side, Sides};
use crate::merge::general;
use crate::merge::kinds::FileKind;
use crate::merge::lockfiles::changes::Changes;
use crate::merge::version::Version;

/// A contested module is struck from the base and from the lesser side, so that it looks like an
/// addition. `go.mod` is a manifest too, so any other conflict in it is for a person.
pub fn go_mod(conflict: &LockConflict) -> Result<String> {
    let lines = Sides::NAMES.map(|side| -> FxHashMap<_, _> {
        let lines = conflict.texts[side].lines();
        lines
            .filter_map(|line| versioned(conflict, side, line).map(|it| (it.0, (it.1, line))))
            .collect()
    });
    let winner = |name: &str| {
        let versions = lines.as_ref().map(|lines| lines.get(name));
        let version = |side: Side| versions[side].map(|(version, _)| Version::lenient(version));
        let changes = |side: Side| versions[side] != versions.base;
        // What one side removed, an addition of the other may need at that very version.
        let may_need = |(one, other): &(&Changes, &Changes)| {
            versions[one.side].is_none() && !other.added.is_empty()
        };
        let by_version = Sides::NAMES.map(version).choose().filter(|&it| versions[it].is_some());
        let greater = [Side::Theirs, Side::Ours].into_iter().max_by_key(|&side| version(side));
        let is_contested = changes(Side::Ours) && changes(Side::Theirs);
        by_version
            .or(greater)
            .filter(|_| is_contested || conflict.fork.both_ways().iter().any(may_need))
    };
    let texts = Sides::NAMES.map(|side| -> String {
        let loses = |line| {
            versioned(conflict, side, line).and_then(|it| winner(it.0)).is_some_and(|it| it != side)
        };
        conflict.texts[side].split_inclusive('\n').filter(|line| !loses(line)).collect()
    });
    let kind = FileKind::at(conflict.lock.path).next().context("not a lock file")?;
    let rules = || Rules::new().exhaustive();
    let merged = general::merge_with(kind.format, texts.as_ref().map(String::as_bytes), &rules);
    let merged = merged.map_err(|stop| {
        anyhow!("{}\nresolve that in go.mod and stage it, then run `trueup solve`", stop.reason())
    })?;
    Ok(String::from_utf8_lossy_owned(merged.merged))
}

/// The name and version on a line that requires a module, or a release of Go.
fn versioned<'l>(conflict: &LockConflict, side: Side, line: &'l str) -> Option<(&'l str, &'l str)> {
    let words = line.split("//").next()?.split_whitespace().skip_while(|word| *word == "require");
    let (name, version) = words.collect_tuple()?;
    let is_required = conflict.fork.graphs[side].named(name).any(|it| it.version == version);
    (is_required || ["go", "toolchain"].contains(&name)).then(|| (name, version.trim_prefix("go")))
}

/// Every checksum that a side has, so that Go verifies whatever it downloads against them.
pub fn go_sum([_, ours, theirs]: &[Vec<u8>; 3]) -> Vec<u8> {
    let lines = ours.lines().chain(theirs.lines()).unique();
    lines.flat_map(|line| [line, b"\n"]).flatten().copied().collect()
}
