//! Reading and editing the text of a file of attributes.

use bstr::{BString, ByteSlice};
use itertools::Itertools;

use crate::merge::{Driver, Family, markers};
use crate::text::without_bom;

pub const FILE: &str = ".gitattributes";

/// In the common git folder. Its lines win over all others, and no other clone has them.
pub const LOCAL_FILE: &str = "info/attributes";

/// Above our first lines, which would otherwise seem to belong to the comment before them.
const HEADING: &str = "# Merge drivers; `trueup install` sets them up in a clone.";

/// A line for `.gitattributes`.
#[derive(Clone, Debug)]
pub struct Line {
    /// Escaped and quoted as that file needs it.
    pub pattern: String,
    pub driver: Driver,
}

impl Line {
    pub fn text(&self) -> String {
        format!("{} merge={}", self.pattern, self.driver.git_name())
    }
}

pub fn is_general(git_name: &str) -> bool {
    Driver::from_git_name(git_name).is_some_and(|driver| driver.family == Family::General)
}

/// The driver of ours that stands in for another program's.
pub fn replacement_for(git_name: &str) -> Option<Driver> {
    Driver::named(git_name.strip_prefix("spec-kitty-")?).filter(|it| it.family == Family::Record)
}

/// The drivers that a file of attributes names.
pub fn named_drivers(text: &[u8]) -> impl Iterator<Item = &str> {
    without_bom(text).lines().flat_map(named_in)
}

fn named_in(line: &[u8]) -> impl Iterator<Item = &str> {
    settings_in(line).filter_map(|word| word.strip_prefix(b"merge=")?.to_str().ok())
}

fn settings_in(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_comment = line.trim_start().starts_with(b"#");
    line.fields().skip(1).filter(move |_| !is_comment)
}

/// Any bare word may be a macro that does, as `binary` is, wherever it is defined.
fn may_choose_a_driver(line: &[u8]) -> bool {
    settings_in(line).any(|word| match word.split_once_str("=") {
        Some((name, _)) => name == b"merge",
        None if word.starts_with(b"-") || word.starts_with(b"!") => &word[1..] == b"merge",
        None => word != b"text",
    })
}

/// The file with our drivers' names for those that they replace. Of two lines that this makes
/// equal, the later stays.
pub fn taken_over(text: &[u8]) -> Vec<u8> {
    let rewritten = |line: &[u8]| {
        let replaced = named_in(line).filter_map(|old| Some((old, replacement_for(old)?)));
        replaced.fold(line.to_vec(), |line, (old, ours)| {
            line.replace(format!("merge={old}"), format!("merge={}", ours.git_name()))
        })
    };
    let body = without_bom(text);
    let mut rows: Vec<Vec<u8>> = Vec::new();
    for line in body.lines_with_terminator() {
        let new = rewritten(line);
        if new != line {
            rows.retain(|row| !row.fields().eq(new.fields()));
        }
        rows.push(new);
    }
    [&text[..text.len() - body.len()], &bstr::concat(rows)].concat()
}

/// Whether the file has this very line, which something else must then override on purpose.
pub fn holds(text: &[u8], line: &Line) -> bool {
    let wanted = line.text();
    without_bom(text).lines().any(|line| line.fields().eq(wanted.as_bytes().fields()))
}

/// The file with these lines added and every byte of its own kept. Ours go above the first line
/// that may choose a driver, so that the user's choices still win.
pub fn with_lines(text: &[u8], lines: &[Line]) -> Vec<u8> {
    if lines.is_empty() {
        return text.into();
    }
    let body = without_bom(text);
    let newline = markers::line_ending(body);
    let mut rows: Vec<BString> = body.lines_with_terminator().map(BString::from).collect();
    let top = rows.iter().position(|row| may_choose_a_driver(row)).map_or(rows.len(), |first| {
        // A comment stays with the line below it.
        first - rows[..first].iter().rev().take_while(|row| row.starts_with(b"#")).count()
    });
    let (general, exact): (Vec<_>, Vec<_>) =
        lines.iter().partition(|line| line.driver.family == Family::General);
    let below_general =
        rows.iter().rposition(|row| named_in(row).any(is_general)).map_or(top, |last| last + 1);
    let has_ours = named_drivers(body).any(|name| Driver::from_git_name(name).is_some());
    let heading = Vec::from_iter((!has_ours).then(|| HEADING.to_owned()));
    let [general, exact] = [general, exact].map(|it| it.into_iter().map(Line::text).collect_vec());
    for (at, lines) in [(below_general, exact), (top, general), (top, heading)] {
        if let Some(above) =
            rows[..at].last_mut().filter(|row| !lines.is_empty() && !row.ends_with(b"\n"))
        {
            above.extend(newline.bytes());
        }
        rows.splice(at..at, lines.into_iter().map(|line| (line + newline).into()));
    }
    [&text[..text.len() - body.len()], &bstr::concat(rows)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(text: &str) -> String {
        let line = |pattern: &str, name| Line {
            pattern: pattern.into(),
            driver: Driver::named(name).unwrap(),
        };
        let lines = [line("*.json", "json"), line("/n", "inventory")];
        let text = String::from_utf8(with_lines(text.as_bytes(), &lines)).unwrap();
        text.replace("*.json merge=trueup-json", "GENERAL")
            .replace(HEADING, "#")
            .replace("/n merge=trueup-inventory", "EXACT")
    }

    #[test]
    fn taking_over_changes_only_the_names_of_replaced_drivers() {
        let kept = "\u{feff}# a merge=spec-kitty-meta\r\nb merge=spec-kitty-new\r\n";
        let text = format!(
            "{kept}c merge=trueup-meta\r\nc\tmerge=spec-kitty-meta\r\nd merge=spec-kitty-traces -diff"
        );
        let expected = format!("{kept}c\tmerge=trueup-meta\r\nd merge=trueup-traces -diff");
        assert_eq!(taken_over(text.as_bytes()).as_bstr(), expected);
    }

    #[test]
    fn the_users_bytes_and_choices_survive() {
        assert_eq!(added(""), "#\nGENERAL\nEXACT\n");
        assert_eq!(added("a text\r\nb text"), "a text\r\nb text\r\n#\r\nGENERAL\r\nEXACT\r\n");
        assert_eq!(added("\u{feff}# why\na -merge"), "\u{feff}#\nGENERAL\nEXACT\n# why\na -merge");
        assert_eq!(
            added("a keep\n[attr]keep -merge\n"),
            "#\nGENERAL\nEXACT\na keep\n[attr]keep -merge\n"
        );
        assert_eq!(added("# a merge=x\n"), "# a merge=x\n#\nGENERAL\nEXACT\n");
        assert_eq!(
            added("*.yml merge=trueup-yaml\na binary\n"),
            "GENERAL\n*.yml merge=trueup-yaml\nEXACT\na binary\n"
        );
    }
}
