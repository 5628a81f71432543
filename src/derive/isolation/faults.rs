//! What the gate refuses, in words that say how to mend it.

use std::cell::LazyCell;

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gate::Gate;
use super::scan::Key;
use super::shard::{Row, Shard, TRANSITIONAL};
use crate::config;
use crate::derive::Fault;
use crate::derive::python::sites::{Kind, Site};

/// A message and its remedy.
type Complaint = (String, String);

impl Gate<'_> {
    /// None if stale rows are all that is wrong, since those shrink by themselves.
    pub(super) fn faults(&self, sealed: bool) -> Result<Vec<Fault>> {
        let unknowns = self.unknowns();
        if !unknowns.is_empty() {
            return Ok(unknowns);
        }
        let mut faults = self.scan.unparsed.clone();
        faults.extend(self.too_few_files());
        let (mut unlisted, seal_faults) = (self.unlisted_sites(), self.seal_faults()?);
        let is_new = self.shards.is_empty() && !self.is_sealed() && seal_faults.is_empty();
        if let Some(last) = unlisted.last_mut().filter(|_| is_new) {
            last.remedy +=
                "\nto adopt the gate first and fix these later, run `trueup isolation baseline`";
        }
        faults.extend([unlisted, self.row_faults(sealed), seal_faults].concat());
        if !faults.is_empty() && self.too_few_files().is_none() {
            faults.extend(self.stale_rows());
        }
        Ok(faults)
    }

    /// The files without which any other finding would mislead: unreadable parts of the allowlist,
    /// and files in conflict, of which a snapshot shows only our side.
    pub(super) fn unknowns(&self) -> Vec<Fault> {
        let allowlist = self.project.snapshot.under(&self.settings.allowlist);
        let files = self.scan.files.iter().copied().chain(allowlist);
        let fault = |path| Fault {
            path,
            message: "this file is still in conflict".into(),
            remedy: "resolve it, and `git add` it".into(),
            ..Fault::default()
        };
        let conflicts = files.filter(|file| file.unmerged).map(|file| fault(file.path.into()));
        conflicts.chain(self.unreadable.iter().cloned()).collect()
    }

    fn too_few_files(&self) -> Option<Fault> {
        let (found, least) = (self.scan.files.len(), self.settings.min_files);
        (found < least).then(|| Fault {
            path: config::FILE.into(),
            message: format!("the gate reads too few files: {found}, where `min_files` is {least}"),
            remedy: "correct `include` and `exclude` under `isolation`, or lower `min_files`"
                .into(),
            ..Fault::default()
        })
    }

    fn unlisted_sites(&self) -> Vec<Fault> {
        let allowed = self.rows().map(|row| (&row.key, row.count)).into_grouping_map().sum();
        let mut faults = Vec::new();
        for (key, sites) in &self.scan.sites {
            let objection = match allowed.get(key) {
                None => "no row allows it".into(),
                Some(&count) if count >= sites.len() => continue,
                Some(count) => format!("its row allows {count}, not {}", sites.len()),
            };
            faults.extend(sites.iter().map(|site| site_fault(key, site, &objection)));
        }
        faults
    }

    fn row_faults(&self, sealed: bool) -> Vec<Fault> {
        let mut seen = FxHashMap::default();
        let mut faults = Vec::new();
        for shard in &self.shards {
            let owned: Option<FxHashSet<_>> = shard.owns.as_ref().map(|owns| owns.iter().collect());
            faults.extend(at_rows(shard, |row| {
                let Row { key, .. } = row;
                let repeated = seen.insert(key, shard).map(|other| {
                    let message =
                        format!("{key} has two rows; the other is in shard {}", other.name());
                    (message, "keep one of them".into())
                });
                let foreign = owned.as_ref().filter(|owned| !owned.contains(&key.file)).map(|_| {
                    let message = format!("this shard does not own {}", key.file);
                    (
                        message,
                        "move the row to the shard that does, or add the file to `owns`".into(),
                    )
                });
                [repeated, foreign, self.class_complaint(row, sealed)]
                    .into_iter()
                    .flatten()
                    .collect()
            }));
        }
        faults
    }

    fn class_complaint(&self, row: &Row, sealed: bool) -> Option<Complaint> {
        let Row { key, class, .. } = row;
        let classes = || self.settings.classes.patterns().join(", ");
        if row.is_transitional() {
            // Sealing drops a row with no site left before it could count.
            let remains = self.is_sealed() || self.scan.count(key) > 0;
            (sealed && remains).then(|| {
                let message =
                    format!("{key} is still `{TRANSITIONAL}`, which a seal does not allow");
                (
                    message,
                    format!("fix the site, or give the row a reason and one of: {}", classes()),
                )
            })
        } else if !self.settings.classes.is_match(class) {
            let remedy = format!("use one of: {}; or add it to `isolation.classes`", classes());
            Some((format!("the row for {key} has the unknown class `{class}`"), remedy))
        } else {
            row.reason.trim().is_empty().then(|| {
                let remedy = "say in `reason` why the change cannot be scoped";
                (format!("the row for {key} has no reason"), remedy.into())
            })
        }
    }

    fn stale_rows(&self) -> Vec<Fault> {
        let unknown: FxHashSet<_> =
            self.scan.unparsed.iter().map(|it| it.path.to_str_lossy()).collect();
        let complain = |Row { key, count, .. }: &Row| {
            let found = self.scan.count(key);
            let remedy = match found {
                0 => {
                    "if the code was renamed or moved, correct the row; else it goes once the other faults are mended"
                }
                _ => "it is lowered once the other faults are mended",
            };
            let is_stale = found < *count && !unknown.contains(key.file.as_str());
            let message = || format!("stale row: {key} has a count of {count}, but {found} found");
            is_stale.then(|| (message(), remedy.into())).into_iter().collect()
        };
        self.shards.iter().flat_map(|shard| at_rows(shard, complain)).collect()
    }
}

/// Lines cost a second parse, so they are looked up only for a fault.
fn at_rows<'s>(
    shard: &'s Shard,
    mut complain: impl FnMut(&'s Row) -> Vec<Complaint>,
) -> Vec<Fault> {
    let lines = LazyCell::new(|| shard.row_lines());
    let mut faults = Vec::new();
    for (at, row) in shard.rows.iter().enumerate() {
        faults.extend(complain(row).into_iter().map(|(message, remedy)| Fault {
            path: shard.path.clone(),
            line: lines.get(at).copied(),
            message,
            source: None,
            remedy,
        }));
    }
    faults
}

fn site_fault(key: &Key, site: &Site, objection: &str) -> Fault {
    let scoped = match key.kind {
        Kind::Cwd => "`monkeypatch.chdir` or `contextlib.chdir`",
        Kind::Environ => "`monkeypatch.setenv` or `patch.dict`",
        Kind::Path => "`monkeypatch.syspath_prepend`",
        Kind::Modules => "`monkeypatch.setitem`",
        Kind::Argv => "`monkeypatch.setattr`",
    };
    Fault {
        path: key.file.as_str().into(),
        line: Some(site.line),
        message: format!("`{}` changes {} by hand, and {objection}", key.qualname, key.kind),
        source: Some(site.text.clone()),
        remedy: format!("use {scoped}, so that the change is undone after the test"),
    }
}
