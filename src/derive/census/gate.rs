//! The routing gate: a change to a consumed path must select the module that consumes it.

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::resolve::Target;
use super::routing::Routing;
use super::table::{Consumption, Table};
use crate::derive::Fault;
use crate::derive::router::{self, Group, Quantifier};

/// With no router there are none.
pub fn faults(table: &Table) -> Vec<Fault> {
    let layout = table.layout;
    let Some(routing) = Routing::new(layout, table.snapshot) else { return Vec::new() };
    let mut routes = FxHashMap::default();
    let entries = table.entries().dedup_by(|(a, x), (b, y)| a == b && x.target == y.target);
    let faults = entries.filter_map(|(module, entry)| {
        let unrouted = entry.target.files(table.snapshot).find(|&path| {
            let route = routes.entry(path).or_insert_with(|| routing.route(path, None));
            // Any group that fans out takes in this very module.
            !route.selects(module) && route.fanning_out.is_empty()
        })?;
        Some(fault(layout, &layout.modules[module].name, entry, unrouted))
    });
    faults.collect()
}

fn fault(layout: &Layout, module: &str, entry: &Consumption, unrouted: &[u8]) -> Fault {
    let groups = layout.groups.as_deref().unwrap_or_default();
    let own = groups.iter().find(|group| group.name == module);
    let (pattern, changed) = match entry.target {
        Target::File(path) => (router::literal(&path.to_str_lossy()), "it".into()),
        Target::Folder(path) => {
            (router::literal(&path.to_str_lossy()) + "/**", unrouted.to_str_lossy())
        }
    };
    let (path, provenance, via) = (entry.path(), entry.provenance, entry.via.as_bstr());
    let place = own.or(groups.last());
    Fault {
        path: place.map_or(layout.settings.router.as_str(), |group| &group.file).into(),
        line: place.map(|group| group.line),
        message: format!(
            "module `{module}` consumes {} ({provenance} in {via}), but a change to {changed} does not select that module",
            path.as_bstr(),
        ),
        source: None,
        remedy: remedy(module, own, &pattern),
    }
}

fn remedy(module: &str, group: Option<&Group>, pattern: &str) -> String {
    let line = format!("- '{}'", pattern.replace('\'', "''"));
    match group.map(|group| group.quantifier) {
        None => format!("add this group to the filters:\n{module}:\n  {line}"),
        Some(Quantifier::Some) => format!("add this line to the group `{module}`:\n{line}"),
        Some(Quantifier::SomeWithExcludes) => {
            format!("give the group `{module}` this line, and no `!` line that undoes it:\n{line}")
        }
        Some(Quantifier::Every) => format!(
            "every line of the group `{module}` must match, so widen each, with braces, by this one:\n{line}"
        ),
    }
}
