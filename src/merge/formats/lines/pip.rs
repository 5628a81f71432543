//! pip's requirements files, as a mapping from what each line is about to that line.

use itertools::Itertools;

use super::statements::Statements;
use crate::merge::engine::Value;
use crate::merge::formats::document::{Document, ReadError};
use crate::merge::requirement;

pub fn read(text: &str) -> Result<Document<'_>, ReadError> {
    let comment_in = |line: &str| {
        line.match_indices('#')
            .map(|(at, _)| at)
            .find(|&at| line[..at].chars().next_back().is_none_or(char::is_whitespace))
    };
    let lines = Statements::cut(text, comment_in, true);
    let entries = lines.all.iter().map(|statement| {
        let words = statement.split_whitespace().filter(|&word| word != "\\").join(" ");
        let subject = subject(&words)
            .ok_or_else(|| lines.error(statement, "expected a requirement or an option"))?;
        let mut entry = lines.entry(statement, subject, words);
        // pip-compile says below a requirement what needs it, in indented comments.
        let is_origin =
            |line: &&str| line.starts_with([' ', '\t']) && line.trim_start().starts_with('#');
        entry.1 += text[entry.1..]
            .split_inclusive('\n')
            .take_while(is_origin)
            .map(str::len)
            .sum::<usize>();
        Ok(entry)
    });
    let entries = entries.collect::<Result<_, _>>()?;
    Ok(lines.into_document(Value::Map, entries))
}

/// What two lines that cannot both hold have in common. `None` for prose, which a file of this
/// name may well hold.
fn subject(line: &str) -> Option<String> {
    // A later index replaces an earlier one. The other options add up.
    if line.starts_with("-i") || line.starts_with("--index-url") {
        return Some("--index-url".into());
    }
    let target = ["--editable", "-e"].iter().find_map(|option| line.strip_prefix(option));
    let target = target.map_or(line, |rest| rest.trim_start_matches([' ', '=']));
    let target = target.split(" --").next().unwrap_or(target);
    let egg = || requirement::identity(target.split_once("#egg=")?.1.split('&').next()?);
    requirement::identity(target).or_else(egg).or_else(|| {
        let is_option = target.starts_with('-') && !target.starts_with("- ");
        let is_location = !target.split(';').next()?.trim_end().contains(' ');
        // A repository's address, without the revision.
        let revision = target
            .rfind('@')
            .filter(|&at| target.contains("://") && target[..at].matches('/').count() > 2);
        (is_option || is_location).then(|| target[..revision.unwrap_or(target.len())].into())
    })
}
