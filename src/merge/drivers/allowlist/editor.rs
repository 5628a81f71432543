//! Edits an allowlist's text in place, so that its comments and layout stay.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;

use crate::merge::engine::{Node, Source, Style};
use crate::merge::formats::yaml;
use crate::merge::markers::line_ending;
use crate::text::BYTE_ORDER_MARK;

/// The value of one key of a row.
#[derive(PartialEq)]
pub enum Cell {
    Text(String),
    Count(usize),
}

/// Rows are named by their place in the text as it was opened.
#[derive(Clone)]
pub struct Editor<'a> {
    text: &'a str,
    root: Node<'a>,
    dropped: BTreeSet<usize>,
    /// The `key: value` pairs of each new row.
    added: Vec<Vec<String>>,
    splices: Vec<(Range<usize>, String)>,
}

impl<'a> Editor<'a> {
    pub fn open(bytes: &'a [u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok()?;
        let root = yaml::read(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text), None).ok()?.root;
        Some(Self { text, root, dropped: BTreeSet::new(), added: Vec::new(), splices: Vec::new() })
    }

    pub(super) fn rows(&self) -> &[Node<'a>] {
        self.root.get("rows").map_or(&[], Node::children)
    }

    /// The line on which each row starts.
    pub fn row_lines(&self) -> Vec<usize> {
        let starts = self.rows().iter().map(|row| self.range(row.source.head()).start);
        let gaps = [0].into_iter().chain(starts).tuple_windows();
        let lines = gaps.scan(1, |line, (from, to)| {
            *line += self.text[from..to].matches('\n').count();
            Some(*line)
        });
        lines.collect()
    }

    pub fn set(&mut self, row: usize, key: &str, cell: &Cell) {
        let Some(old) = self.rows().get(row).and_then(|row| row.get(key)) else { return };
        self.splices.push(match cell {
            Cell::Text(text) => self.respelled(old, text),
            Cell::Count(count) => (self.range(old.source.body()), count.to_string()),
        });
    }

    pub fn set_owned(&mut self, at: usize, file: &str) {
        let old = self.root.get("owns").and_then(|owns| owns.children().get(at));
        self.splices.extend(old.map(|old| self.respelled(old, file)));
    }

    /// Comments above the row stay, since they may speak of other rows too.
    pub fn drop_row(&mut self, at: usize) {
        let Some(Node { source, .. }) = self.rows().get(at) else { return };
        let has_comment = source.lead().contains('#');
        let kept = if has_comment { source.lead().trim_end_matches([' ', '\t']).len() } else { 0 };
        self.splices.push((self.range(&source.text()[kept..]), String::new()));
        self.dropped.insert(at);
    }

    pub fn add_row(&mut self, cells: &[(&str, Cell)]) {
        let pair = |(key, cell): &(&str, Cell)| match cell {
            Cell::Text(text) => format!("{key}: {}", scalar(text)),
            Cell::Count(count) => format!("{key}: {count}"),
        };
        self.added.push(cells.iter().map(pair).collect());
    }

    pub fn finish(mut self) -> String {
        let closing = if self.added.is_empty() { self.mark_emptied() } else { self.additions() };
        self.splices.extend(closing);
        self.splices.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut done) = (String::new(), 0);
        for (range, new) in &self.splices {
            edited += self.text.get(done..range.start).unwrap_or_default();
            edited += new;
            done = done.max(range.end);
        }
        edited + &self.text[done..]
    }

    /// A bare `rows:` would be null, and no list.
    fn mark_emptied(&self) -> Vec<(Range<usize>, String)> {
        let is_emptied = |list: &&Node| {
            list.source.style == Style::Indented && self.dropped.len() == list.children().len()
        };
        let start = self
            .root
            .get("rows")
            .filter(is_emptied)
            .map(|list| self.range(list.source.body()).start);
        start.map(|at| (at..at, " []".into())).into_iter().collect()
    }

    fn additions(&self) -> Vec<(Range<usize>, String)> {
        let Some(list) = self.root.get("rows") else {
            return vec![
                self.lines_at(self.text.len(), &format!("rows:\n{}", self.added_rows("  "))),
            ];
        };
        let (body, end) = (self.range(list.source.body()), self.range(list.source.text()).end);
        match (list.source.style, list.children().last()) {
            (Style::Indented, Some(last)) => {
                let indent = last.source.lead().rsplit('\n').next().unwrap_or_default();
                vec![self.lines_at(self.range(last.source.text()).end, &self.added_rows(indent))]
            }
            (Style::Bracketed, _) if !list.children().is_empty() || !self.is_block() => {
                let rows = self.added.iter().map(|row| format!("{{{}}}, ", row.join(", ")));
                vec![(body.start + 1..body.start + 1, rows.collect())]
            }
            _ => {
                let empty = self.text[..body.start].trim_end_matches(' ').len()..body.end;
                vec![(empty, String::new()), self.lines_at(end, &self.added_rows("  "))]
            }
        }
    }

    fn is_block(&self) -> bool {
        self.root.source.style == Style::Indented
    }

    fn added_rows(&self, indent: &str) -> String {
        let row =
            |pairs: &Vec<String>| format!("{indent}- {}\n", pairs.join(&format!("\n{indent}  ")));
        self.added.iter().map(row).collect()
    }

    fn lines_at(&self, at: usize, lines: &str) -> (Range<usize>, String) {
        let start = if at == 0 || self.text[..at].ends_with('\n') { "" } else { "\n" };
        (at..at, format!("{start}{lines}").replace('\n', line_ending(self.text.as_bytes())))
    }

    fn respelled(&self, old: &Node, text: &str) -> (Range<usize>, String) {
        let new = match old.source.body().chars().next() {
            Some(quote @ ('"' | '\'')) if is_plain(text) => format!("{quote}{text}{quote}"),
            _ => scalar(text),
        };
        (self.range(old.source.body()), new)
    }

    fn range(&self, piece: &str) -> Range<usize> {
        Source::range_in(self.text, piece)
    }
}

/// Whether every YAML reader takes this for a string without quotes, also between brackets.
fn is_plain(text: &str) -> bool {
    const WORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || "_./-".contains(c))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn scalar(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}') => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.into(),
    });
    if is_plain(text) { text.into() } else { format!("\"{}\"", escaped.format("")) }
}
