//! The evidence for a path, for people.

use std::fmt::Write;

use anyhow::Result;
use bstr::BString;
use itertools::Itertools;

use super::changes::Changes;
use super::reach::Chain;
use super::select::Selector;
use super::table::Table;
use crate::terminal::{ASIDE, BOLD, paint};
use crate::text::printable;

impl Selector<'_> {
    pub fn why(&self, path: BString) -> Result<String> {
        let changes = Changes::named(self.project, vec![path])?;
        let modules = self.modules(&changes)?.into_iter().map(printable).collect();
        let unparsed = self.unparsed()?.into_iter();
        let unparsed: Vec<_> =
            unparsed.map(|(path, why)| printable(format!("{path}: {why}"))).collect();
        let mut text = section("Census entries", self.entries_for(&changes)?)
            + &section("Modules selected", modules)
            + &section("Tests selected", self.chains_for(&changes)?);
        if !unparsed.is_empty() {
            text += &section("Test files that do not parse, and so yield no entries", unparsed);
        }
        Ok(text)
    }

    pub(super) fn unparsed(&self) -> Result<Vec<(BString, String)>> {
        let files = self.layout.test_files(&self.project.snapshot);
        let facts = self.cache.facts(&files.iter().map(|file| file.id).collect::<Vec<_>>())?;
        let reasons = files.iter().zip(facts).filter_map(|(file, facts)| {
            let error = facts.syntax_error.as_ref()?;
            Some((file.path.to_owned(), format!("line {}: {}", error.line, error.message)))
        });
        Ok(reasons.collect())
    }

    fn entries_for(&self, changes: &Changes) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for (snapshot, paths) in changes.views(&self.project.snapshot) {
            for (module, entry) in Table::take(&self.layout, snapshot, &self.cache)?.entries() {
                if paths.iter().any(|path| entry.target.covers(path)) {
                    let module = printable(&self.layout.modules[module].name);
                    let (path, via) = (printable(entry.path()), printable(entry.via));
                    lines.push(format!("{module} consumes {path}: {} in {via}", entry.provenance));
                }
            }
        }
        Ok(lines.into_iter().unique().collect())
    }

    fn chains_for(&self, changes: &Changes) -> Result<Vec<String>> {
        let tests = self.tests(changes)?;
        let all = tests.unexplained.map(|path| {
            format!(
                "all {}, since it is not known which of them need {}",
                tests.selected.len(),
                printable(path)
            )
        });
        let chains = tests.selected.iter();
        let chains =
            chains.filter_map(|(test, chain)| Some(printable(test) + &steps(chain.as_ref()?)));
        Ok(all.into_iter().chain(chains).collect())
    }
}

fn steps(chain: &Chain) -> String {
    let mut text = String::new();
    for (reason, path) in &chain.steps {
        let _ = write!(text, "\n    {} {}", paint(ASIDE, reason.verb()), printable(path));
    }
    if chain.ends_unparsed {
        text += ", which does not parse and so may use anything";
    }
    text
}

fn section(title: &str, lines: Vec<String>) -> String {
    let body = if lines.is_empty() { "none".into() } else { lines.join("\n  ") };
    format!("{}\n  {body}\n", paint(BOLD, title))
}
