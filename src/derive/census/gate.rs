//! The routing gate: a change to a consumed path must select the module that consumes it.

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::routing::Routing;
use super::suite::Suite;
use super::table::{Consumed, Consumption, Table};
use crate::derive::Fault;
use crate::derive::router::{self, Group, Quantifier};

/// An entry of the census whose change would not select its module.
pub struct Unrouted<'s> {
    pub module: &'s str,
    pub entry: Consumption<'s>,
    /// The first such file that the entry stands for.
    file: &'s [u8],
}

/// In the order of the census. With no router there are none.
pub fn unrouted<'s>(table: &Table<'s>) -> Vec<Unrouted<'s>> {
    let suite = table.suite;
    let Some(routing) = Routing::new(suite, table.snapshot) else { return Vec::new() };
    let mut routes = FxHashMap::default();
    let entries = table.entries().filter(|(_, it)| suite.settings.gated.contains(&it.provenance));
    let entries = entries.dedup_by(|(a, x), (b, y)| a == b && x.consumed == y.consumed);
    let unrouted = entries.filter_map(|(module, &entry)| {
        let file = table.files(&entry).find(|&path| {
            let route = routes.entry(path).or_insert_with(|| routing.route(path, None));
            // Any group that fans out takes in this very module.
            !route.selects(module) && route.fanning_out.is_empty()
        })?;
        Some(Unrouted { module: &suite.modules[module].name, entry, file })
    });
    unrouted.collect()
}

/// One for each module, since one edit of the router mends all its entries.
pub fn faults(suite: &Suite, unrouted: &[Unrouted]) -> Vec<Fault> {
    unrouted
        .chunk_by(|a, b| a.module == b.module)
        .map(|of_module| fault(suite, of_module))
        .collect()
}

fn fault(suite: &Suite, unrouted: &[Unrouted]) -> Fault {
    let Unrouted { module, entry, file } = &unrouted[0];
    let groups = suite.groups.as_deref().unwrap_or_default();
    let own = groups.iter().find(|group| group.name == *module);
    let place = own.or(groups.last());
    let more = match unrouted.len() - 1 {
        0 => String::new(),
        1 => "; the same goes for 1 more path".into(),
        count => format!("; the same goes for {count} more paths"),
    };
    Fault {
        path: place.map_or(suite.settings.router.as_str(), |group| &group.file).into(),
        line: place.map(|group| group.line),
        message: format!(
            "module `{module}` consumes {} ({} in {}), but a change to {} does not select that module{more}",
            entry.consumed.path().as_bstr(),
            entry.provenance,
            entry.via.as_bstr(),
            if entry.consumed == Consumed::File(file) { "it".into() } else { file.as_bstr() },
        ),
        source: None,
        remedy: remedy(module, own, unrouted.iter().map(|it| filter_line(it.entry.consumed))),
    }
}

fn filter_line(consumed: Consumed) -> String {
    let pattern = match consumed {
        Consumed::File(path) => router::literal(&path.to_str_lossy()),
        Consumed::Folder(path) => router::literal(&path.to_str_lossy()) + "/**",
    };
    format!("- '{}'", pattern.replace('\'', "''"))
}

fn remedy(module: &str, group: Option<&Group>, mut lines: impl Iterator<Item = String>) -> String {
    let advice = match group.map(|group| group.quantifier) {
        None => {
            return format!("add this group to the filters:\n{module}:\n  {}", lines.join("\n  "));
        }
        Some(Quantifier::Some) => format!("add to the group `{module}`:"),
        Some(Quantifier::SomeWithExcludes) => {
            format!("add to the group `{module}`, with no `!` line that undoes it:")
        }
        Some(Quantifier::Every) => format!(
            "every line of the group `{module}` must match, so widen each, with braces, by:"
        ),
    };
    format!("{advice}\n{}", lines.join("\n"))
}
