//! The test inventory: how many tracked paths match the patterns.

use super::Findings;
use crate::config::inventory::Inventory;
use crate::repo::Snapshot;

/// Whether the marker, if there is one, is tracked as a file or as a folder.
pub fn is_wanted(snapshot: &Snapshot, settings: &Inventory) -> bool {
    let is_tracked = |marker| snapshot.get(marker).is_some() || snapshot.under(marker).len() > 0;
    settings.marker.as_ref().is_none_or(is_tracked)
}

pub fn count(snapshot: &Snapshot, settings: &Inventory) -> usize {
    snapshot
        .matching(&settings.include)
        .filter(|entry| !settings.exclude.is_match(entry.path))
        .count()
}

pub fn render(count: usize) -> Vec<u8> {
    format!("{{\"schema_version\": 1, \"test_file_count\": {count}}}\n").into()
}

pub(super) fn derive(snapshot: &Snapshot, settings: &Inventory) -> Findings {
    Findings::file(&settings.output, render(count(snapshot, settings)))
}
