//! The routing gate's baseline: the faults that a team has accepted for now.

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::gate::{self, Unrouted};
use super::table::Table;
use crate::derive::allowlist::{self, AllowlistFile, AllowlistRow, Cell};
use crate::derive::{Fault, Findings, Project};

const EMPTY: &str = "\
# What each module consumes although the router does not select it for that path.
# Give a row a reason, or mend the router; the hooks drop a row that is no longer needed.
rows: []
";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(expecting = "a row with module, path and reason")]
struct AcceptedEntry {
    module: String,
    path: String,
    reason: Option<String>,
}

impl AcceptedEntry {
    fn key(&self) -> (String, String) {
        (self.module.clone(), self.path.clone())
    }
}

impl AllowlistRow for AcceptedEntry {
    fn cells(&self) -> Vec<(&'static str, Cell)> {
        let Self { module, path, reason } = self.clone();
        let cells = [("module", module), ("path", path), ("reason", reason.unwrap_or_default())];
        cells.into_iter().map(|(key, text)| (key, Cell::Text(text))).collect()
    }
}

fn key(Unrouted { module, entry, .. }: &Unrouted) -> (String, String) {
    (module.to_string(), entry.consumed.path().to_str_lossy().into())
}

/// The baseline with its rows renamed and dropped as the census calls for.
pub struct Baseline<'a> {
    table: &'a Table<'a>,
    /// None if there is no router, or if the file does not parse.
    file: Option<AllowlistFile<AcceptedEntry>>,
    unreadable: Option<Fault>,
    is_tracked: bool,
    unlisted: Vec<Unrouted<'a>>,
}

impl<'a> Baseline<'a> {
    pub fn open(project: &Project, table: &'a Table) -> Result<Self> {
        let path = &table.suite.settings.baseline;
        let is_tracked = project.snapshot.get(path).is_some();
        let mut baseline =
            Self { table, file: None, unreadable: None, is_tracked, unlisted: Vec::new() };
        if table.suite.groups.is_some() {
            match AllowlistFile::parse(
                path.as_str().into(),
                project.read(path)?.unwrap_or(EMPTY.into()),
            ) {
                Ok(file) => baseline.compare(project, file)?,
                Err(error) => {
                    baseline.unreadable =
                        Some(Fault::unparsed("baseline", path.as_bytes(), error.downcast()?))
                }
            }
        }
        Ok(baseline)
    }

    fn compare(&mut self, project: &Project, mut file: AllowlistFile<AcceptedEntry>) -> Result<()> {
        let mut unrouted = gate::unrouted(self.table);
        let needed: FxHashSet<_> = unrouted.iter().map(key).collect();
        let mut listed: FxHashSet<_> = file.rows.iter().map(AcceptedEntry::key).collect();

        let in_need: FxHashSet<_> = needed.difference(&listed).map(|(module, _)| module).collect();
        let is_stranded = |row: &&AcceptedEntry| {
            in_need.contains(&row.module)
                && !row.path.ends_with("/**")
                && project.snapshot.get(&row.path).is_none()
        };
        let stranded = file.rows.iter().filter(is_stranded).map(|row| row.path.as_str());
        let renames = allowlist::renames(project, stranded.collect(), [])?;
        for row in &mut file.rows {
            if let Some(path) =
                renames.get(&row.path).filter(|&it| listed.insert((row.module.clone(), it.clone())))
            {
                row.path.clone_from(path);
            }
        }

        // Of a file in conflict, a snapshot shows only our side.
        if !project.snapshot.entries().any(|file| file.unmerged) {
            let unparsed = self
                .table
                .unparsed
                .iter()
                .map(|(id, _)| project.repo.blob(project.snapshot.numbered(*id).id));
            let unparsed: Vec<_> = unparsed.try_collect()?;
            file.drop_rows(|row| {
                !needed.contains(&row.key())
                    && !unparsed.iter().any(|text| may_name(text, &row.path))
            });
        }
        unrouted.retain(|it| !listed.contains(&key(it)));
        (self.file, self.unlisted) = (Some(file), unrouted);
        Ok(())
    }

    /// Whether the file would change if there were no faults.
    pub fn may_be_stale(&self) -> bool {
        self.unreadable.is_some() || self.file.as_ref().is_some_and(AllowlistFile::is_edited)
    }

    /// Rows hold what people wrote, and a new fault may be an old one under another name.
    pub fn shrink_or_refuse(self) -> Result<Findings> {
        let mut faults = gate::faults(self.table.suite, &self.unlisted);
        if let Some(first) = faults.first_mut().filter(|_| !self.is_tracked) {
            first.remedy.insert_str(0, "run `trueup census baseline` to accept today's faults and refuse only new ones, or\n");
        }
        if faults.is_empty() { self.finish() } else { Ok(Findings::refusal(faults)) }
    }

    pub fn allow_all(mut self) -> Result<Findings> {
        let rows = self.unlisted.iter().map(key).map(|(module, path)| AcceptedEntry {
            module,
            path,
            reason: Some(String::new()),
        });
        if let Some(file) = &mut self.file {
            file.rows.extend(rows);
        }
        self.finish()
    }

    fn finish(self) -> Result<Findings> {
        let mut findings = Findings::refusal(Vec::from_iter(self.unreadable));
        findings.files.extend(self.file.map(|file| file.update()).transpose()?.flatten());
        Ok(findings)
    }
}

/// A test file that does not parse yields no entries, which must not cost it its rows. It is
/// taken to use a path if its text holds the last name in that path.
fn may_name(text: &[u8], path: &str) -> bool {
    let mut names = path.rsplit('/').map(|name| name.split('.').next().unwrap_or(name));
    names
        .find(|name| !matches!(*name, "**" | "__init__"))
        .is_none_or(|name| text.contains_str(name))
}
