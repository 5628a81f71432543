//! The evidence for a path, for people.

use std::cmp::Reverse;

use anyhow::Result;
use bstr::BString;
use itertools::Itertools;

use super::changes::Changes;
use super::graph::{Cause, Chain};
use super::select::{Selection, Selector};
use super::table::Table;
use crate::terminal::{ASIDE, BOLD, paint};
use crate::text::printable;

/// How many lines, or names in a line, are shown. Together they fit a screen.
struct Room {
    entries: usize,
    modules: usize,
    chains: usize,
    tests_of_a_chain: usize,
    unparsed: usize,
}

const SCREEN: Room = Room { entries: 5, modules: 10, chains: 20, tests_of_a_chain: 2, unparsed: 3 };
const UNLIMITED: Room =
    Room { entries: !0, modules: !0, chains: !0, tests_of_a_chain: !0, unparsed: !0 };

pub fn why(selector: &Selector, path: BString, shows_all: bool) -> Result<String> {
    let room = if shows_all { UNLIMITED } else { SCREEN };
    let changes = Changes::named(selector.project, vec![path])?;
    let selection = selector.select(&changes)?;
    let modules = selector.modules(&changes, &selection)?;
    let modules = Vec::from_iter((!modules.is_empty()).then(|| names(&modules, room.modules)));
    let (mut entries, mut unparsed) = (Vec::new(), Vec::new());
    for (snapshot, paths) in changes.views(&selector.project.snapshot) {
        let table = Table::take(&selector.suite, snapshot, &selector.cache)?;
        for (module, entry) in
            table.entries().filter(|(_, it)| paths.iter().any(|path| it.consumed.covers(path)))
        {
            let module = printable(&selector.suite.modules[module].name);
            let (path, via) = (printable(entry.consumed.path()), printable(entry.via));
            entries.push(format!("{module} consumes {path}: {} in {via}", entry.provenance));
        }
        unparsed.extend(
            table
                .unparsed
                .iter()
                .map(|(id, why)| printable(format!("{}: {why}", snapshot.numbered(*id).path))),
        );
    }
    let tests =
        format!("Tests selected: {} of {}", selection.tests().count(), selection.runnable.len());
    let mut text = section("Census entries", entries, room.entries)
        + &section("Modules selected", modules, usize::MAX)
        + &section(&tests, chains(&selection, room.tests_of_a_chain), room.chains);
    if !unparsed.is_empty() {
        text += &section(
            "Test files that do not parse, and so yield no entries",
            unparsed,
            room.unparsed,
        );
    }
    Ok(text)
}

/// One item for the tests that share a chain. The chain of the most tests comes first.
fn chains(selection: &Selection, tests_shown: usize) -> Vec<String> {
    let all = selection
        .unexplained
        .first()
        .map(|path| format!("all, since it is not known which of them need {}", printable(path)));
    let shared = selection.chains.iter().map(|(test, chain)| (chain, test)).into_group_map();
    let shared = shared.into_iter().sorted_by_key(|(_, tests)| (Reverse(tests.len()), tests[0]));
    all.into_iter()
        .chain(shared.map(|(chain, tests)| names(&tests, tests_shown) + &steps(chain)))
        .collect()
}

fn steps(chain: &Chain) -> String {
    let steps = chain
        .steps
        .iter()
        .map(|(kind, path)| format!("\n    {} {}", paint(ASIDE, kind.verb()), printable(path)));
    steps.collect::<String>()
        + match chain.cause {
            Cause::Unparsed => ", which does not parse and so may use anything",
            Cause::PackageChanged => ", near a changed file that may be found by its place",
            Cause::Changed | Cause::Deleted | Cause::Regenerated => "",
        }
}

fn names(all: &[impl AsRef<[u8]>], most: usize) -> String {
    let shown = all.iter().take(most).map(printable).join(", ");
    if all.len() > most { format!("{shown} and {} more", all.len() - most) } else { shown }
}

/// The first item is shown however many lines it has.
fn section(title: &str, items: Vec<String>, mut lines: usize) -> String {
    let mut items = items.into_iter().unique().collect_vec();
    let fitting = items.iter().take_while(|item| {
        lines.checked_sub(item.lines().count()).inspect(|&left| lines = left).is_some()
    });
    let shown = fitting.count().max(1);
    match items.len() {
        0 => items.push("none".into()),
        all if all > shown => {
            items.truncate(shown);
            items.push(format!("and {} more; `--all` shows them", all - shown));
        }
        _ => {}
    }
    format!("{}\n  {}\n", paint(BOLD, title), items.join("\n  "))
}
