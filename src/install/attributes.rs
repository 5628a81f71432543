//! The `merge` attribute: which driver each path has, and which it should have.

use anyhow::Result;
use bstr::{BStr, BString, ByteSlice};
use itertools::Itertools;

use super::pattern;
use crate::derive::Project;
use crate::merge::{DRIVERS, Driver, Family, markers};
use crate::repo::Repo;
use crate::text::without_bom;

pub const FILE: &str = ".gitattributes";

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

/// The lines for derived files that no fitting driver serves yet.
pub fn lacking_for_derived_files(project: &Project) -> Result<Vec<Line>> {
    let mut lacking = Vec::new();
    let files = derived_files(project);
    let current =
        drivers_of(project.repo, files.iter().map(|(path, _)| path.as_bytes().as_bstr()))?;
    for ((_, line), current) in files.into_iter().zip(current) {
        if gives_way(current.as_deref(), &line.driver) {
            lacking.push(line);
        }
    }
    Ok(lacking)
}

/// The lines for record files and common formats that are tracked and not served yet. Later lines
/// win, so the narrower patterns come last.
pub fn lacking_for_other_files(project: &Project) -> Result<Vec<Line>> {
    let drivers = || DRIVERS.iter().filter(|driver| driver.family != Family::Derived);
    let files = project.snapshot.entries();
    let files = files.filter(|file| file.is_file() && !project.config.is_derived(file.path));
    let served = files.filter_map(|file| {
        drivers().find_map(|driver| Some((file.path, driver, driver.pattern_for(file.path)?)))
    });
    let served: Vec<_> = served.collect();
    let current = drivers_of(project.repo, served.iter().map(|(path, ..)| *path))?;
    let lacking = served
        .iter()
        .zip(current)
        .filter(|((_, driver, _), current)| gives_way(current.as_deref(), driver));
    let lacking: Vec<_> = lacking
        .map(|(&(_, driver, pattern), _)| (driver.family, pattern))
        .unique_by(|it| it.1)
        .collect();

    // A mission grows its other record files later, and they must not fall to `*.json`.
    let has_records = lacking.iter().any(|(family, _)| *family == Family::Record);
    let lines = drivers().rev().flat_map(|&driver| {
        driver.patterns.iter().map(move |&pattern| Line { pattern: pattern.into(), driver })
    });
    let is_wanted = |line: &Line| {
        (has_records && line.driver.family == Family::Record)
            || lacking.iter().any(|(_, pattern)| *pattern == line.pattern)
    };
    Ok(lines.filter(is_wanted).collect())
}

/// A path that stands for each kind of derived file, with the line that serves it.
fn derived_files(project: &Project) -> Vec<(String, Line)> {
    let config = &project.config;
    let line = |path: &str, wildcard: &str, driver| Line {
        pattern: pattern::for_attributes(path, wildcard),
        driver: Driver::named(driver).expect("the table has every derived driver"),
    };
    let inventory = config.inventory.iter().map(|it| (it.output.as_str(), "inventory"));
    let census = config.census.iter().flat_map(|it| &it.output).map(|it| (it.as_str(), "census"));
    let routed = config.census.iter().filter(|it| project.snapshot.get(&it.router).is_some());
    let baseline = routed.map(|it| (it.baseline.as_str(), "allowlist"));
    let generated =
        config.generators.iter().filter_map(|it| Some((it.single_output()?.as_str(), "generated")));
    let outputs = inventory.chain(census).chain(baseline).chain(generated);
    let mut files: Vec<_> =
        outputs.map(|(path, driver)| (path.into(), line(path, "", driver))).collect();
    let by_pattern = config.generators.iter().flat_map(|it| it.attribute_patterns());
    files.extend(by_pattern.map(|glob| {
        (
            pattern::example(&glob),
            Line { pattern: pattern::quoted(glob), ..line("", "", "generated") },
        )
    }));
    if let Some(isolation) = &config.isolation {
        let folder = format!("{}/", isolation.allowlist.as_str());
        let folder = folder.trim_start_matches('/');
        for (example, name) in [("S1.yaml", "*.yaml"), ("seal.json", "seal.json")] {
            files.push((format!("{folder}{example}"), line(folder, name, "allowlist")));
        }
    }
    files
}

/// Whether `wanted` should take over. A general driver of ours yields to a more exact one; any
/// other driver is the user's choice.
fn gives_way(current: Option<&str>, wanted: &Driver) -> bool {
    current.is_none_or(|name| wanted.family != Family::General && is_general(name))
}

fn is_general(git_name: &str) -> bool {
    Driver::from_git_name(git_name).is_some_and(|driver| driver.family == Family::General)
}

/// Each path's attribute. Personal attribute files do not count, since other clones lack them.
fn drivers_of<'p>(
    repo: &Repo,
    paths: impl Iterator<Item = &'p BStr>,
) -> Result<Vec<Option<String>>> {
    let input: Vec<u8> = paths.flat_map(|path| path.bytes().chain([0])).collect();
    let git =
        repo.git(["-c", "core.attributesFile=/dev/null", "check-attr", "-z", "--stdin", "merge"]);
    let answers = git.env("GIT_ATTR_NOSYSTEM", "1").stdin(input).run()?;
    let values = answers.split_str("\0").tuples().map(|(_path, _attribute, value)| value);
    Ok(values.map(|value| (value != b"unspecified").then(|| value.to_str_lossy().into())).collect())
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

fn chooses_a_driver(line: &[u8]) -> bool {
    settings_in(line).any(|word| {
        word.starts_with(b"merge=") || matches!(word, b"merge" | b"-merge" | b"!merge" | b"binary")
    })
}

/// Whether the file has this very line, which something else must then override on purpose.
pub fn holds(text: &[u8], line: &Line) -> bool {
    let wanted = line.text();
    without_bom(text).lines().any(|line| line.fields().eq(wanted.as_bytes().fields()))
}

/// The file with these lines added and every byte of its own kept. Ours go above the first line
/// that chooses a driver, so that the user's choices still win.
pub fn with_lines(text: &[u8], lines: &[Line]) -> Vec<u8> {
    if lines.is_empty() {
        return text.into();
    }
    let body = without_bom(text);
    let newline = markers::line_ending(body);
    let mut rows: Vec<BString> = body.lines_with_terminator().map(BString::from).collect();
    let top = rows.iter().position(|row| chooses_a_driver(row)).map_or(rows.len(), |first| {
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
    fn the_users_bytes_and_choices_survive() {
        assert_eq!(added(""), "#\nGENERAL\nEXACT\n");
        assert_eq!(added("a text\r\nb text"), "a text\r\nb text\r\n#\r\nGENERAL\r\nEXACT\r\n");
        assert_eq!(added("\u{feff}# why\na -merge"), "\u{feff}#\nGENERAL\nEXACT\n# why\na -merge");
        assert_eq!(added("# a merge=x\n"), "# a merge=x\n#\nGENERAL\nEXACT\n");
        assert_eq!(
            added("*.yml merge=trueup-yaml\na binary\n"),
            "GENERAL\n*.yml merge=trueup-yaml\nEXACT\na binary\n"
        );
    }
}
