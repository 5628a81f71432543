//! `trueup isolation list`

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::cli::common::Format;
use crate::derive::isolation::{Gate, Scan, TRANSITIONAL};
use crate::terminal::{self, ASIDE, BOLD, paint};
use crate::text::{counted, printable};

const UNLISTED: &str = "(unlisted)";

pub(super) fn print(scan: &Scan, gate: &Gate, format: Format) -> Result<()> {
    for fault in scan.unparsed.iter().chain(&gate.unreadable) {
        let (path, line) = (printable(&fault.path), fault.line.unwrap_or(1));
        terminal::warn(format_args!("{path}:{line}: {}", fault.message));
    }
    let sites =
        scan.sites.iter().flat_map(|(key, sites)| sites.iter().map(move |site| (&key.file, site)));
    let sites = sites.sorted_by_key(|(file, site)| (*file, site.line));
    if let Format::Json = format {
        let sites = sites.map(|(file, site)| {
            json!({"file": file, "qualname": site.qualname, "kind": site.kind, "line": site.line, "text": site.text})
        });
        return terminal::print_json(&sites.collect_vec());
    }
    let lines = sites.map(|(file, site)| {
        let place = paint(BOLD, format!("{}:{}", printable(file), site.line));
        format!(
            "{place}: {} in {}: {}\n",
            paint(ASIDE, site.kind),
            printable(&site.qualname),
            printable(&site.text)
        )
    });
    let mut shown: String = lines.collect();
    shown += if shown.is_empty() { "" } else { "\n" };
    shown += &by_kind(scan);
    if gate.unreadable.is_empty() {
        shown += &progress(scan, gate);
    }
    terminal::print(shown)
}

fn by_kind(scan: &Scan) -> String {
    let sites: usize = scan.sites.values().map(Vec::len).sum();
    let (keys, files) = (scan.sites.len(), scan.sites.keys().map(|key| &key.file).dedup().count());
    let kinds = scan.sites.iter().map(|(key, sites)| (key.kind.to_string(), sites.len()));
    let (sites, keys, files) =
        (counted(sites, "site"), counted(keys, "key"), counted(files, "file"));
    format!("{sites} under {keys} in {files} ({} read)\n", scan.files.len()) + &table("kind", kinds)
}

fn progress(scan: &Scan, gate: &Gate) -> String {
    let rows = gate
        .shards
        .iter()
        .flat_map(|shard| shard.rows.iter().map(move |row| (&row.key, (row, shard))));
    let rows: FxHashMap<_, _> = rows.collect();
    let (mut classes, mut shards) = (Vec::new(), Vec::new());
    for (key, sites) in &scan.sites {
        let mut unlisted = sites.len();
        if let Some((row, shard)) = rows.get(key) {
            let listed = unlisted.min(row.count);
            classes.push((row.class.clone(), listed));
            shards.push((shard.name(), listed));
            unlisted -= listed;
        }
        classes.extend((unlisted > 0).then(|| (UNLISTED.into(), unlisted)));
    }
    let has = |wanted: &str| classes.iter().any(|(class, _)| class == wanted);
    let state = match (has(UNLISTED), gate.is_sealed(), has(TRANSITIONAL)) {
        (true, ..) => "red",
        (_, true, _) => "sealed",
        (.., true) => "transitional",
        _ => "ready to seal",
    };
    format!(
        "{}{}{} {state}\n",
        table("class", classes),
        table("shard", shards),
        paint(BOLD, "state:")
    )
}

fn table(heading: &str, counts: impl IntoIterator<Item = (String, usize)>) -> String {
    let totals = counts.into_iter().into_grouping_map().sum();
    let totals = totals.iter().sorted_by_key(|&(name, total)| (Reverse(total), name));
    let lines: String =
        totals.map(|(name, total)| format!("{total:>6}  {}\n", printable(name))).collect();
    if lines.is_empty() {
        lines
    } else {
        format!("{}\n{lines}", paint(BOLD, format!("by {heading}:")))
    }
}
