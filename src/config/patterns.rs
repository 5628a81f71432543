//! A generator's path patterns. They start in its folder or, with a leading `/`, at the top.

use std::borrow::Cow;

use anyhow::Result;
use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

use crate::glob::Globs;
use crate::text::path_below_folder;

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Patterns {
    pub local: Globs,
    /// Without their `/`.
    pub rooted: Globs,
    as_written: Vec<String>,
}

impl Patterns {
    pub fn is_empty(&self) -> bool {
        self.as_written.is_empty()
    }

    pub fn as_written(&self) -> impl Iterator<Item = &str> {
        self.as_written.iter().map(String::as_str)
    }

    /// Whether they name `path` for a command that runs in `folder`.
    pub fn is_match_in(&self, folder: &[u8], path: &[u8]) -> bool {
        self.rooted.is_match(path)
            || path_below_folder(folder, path).is_some_and(|rest| self.local.is_match(rest))
    }
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = anyhow::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self> {
        let as_written =
            patterns.iter().map(|it| it.trim_start_matches("./").to_owned()).collect_vec();
        let local = Globs::new(as_written.iter().filter(|it| !it.starts_with('/')))?;
        let rooted = Globs::new(as_written.iter().filter_map(|it| it.strip_prefix('/')))?;
        Ok(Self { local, rooted, as_written })
    }
}

impl Serialize for Patterns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_written.serialize(serializer)
    }
}

impl JsonSchema for Patterns {
    fn schema_name() -> Cow<'static, str> {
        Globs::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Globs::json_schema(generator)
    }
}

/// The deepest path that holds every match: `gen/v1` for `gen/v1/*.go`, and a plain path itself.
pub fn fixed_start(pattern: &str) -> &str {
    match pattern.find(['*', '?', '[', '{', '\\']) {
        Some(special) => &pattern[..pattern[..special].rfind('/').unwrap_or(0)],
        None => pattern,
    }
}

/// Git's patterns have no braces: `*.{c,h}` becomes `*.c` and `*.h`.
pub(super) fn without_braces(pattern: &str) -> Vec<String> {
    let (mut cuts, mut depth, mut in_class) = (Vec::new(), 0, false);
    let mut bytes = pattern.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' | b']' => in_class = byte == b'[',
            _ if in_class => {}
            b'{' => {
                depth += 1;
                cuts.extend((depth == 1).then_some(at));
            }
            b',' if depth == 1 => cuts.push(at),
            b'}' if depth == 1 => {
                let (head, tail) = (&pattern[..cuts[0]], &pattern[at + 1..]);
                let choices = cuts.into_iter().chain([at]).tuple_windows();
                let chosen = |(from, to)| format!("{head}{}{tail}", &pattern[from + 1..to]);
                return choices
                    .flat_map(|cut: (usize, usize)| without_braces(&chosen(cut)))
                    .collect();
            }
            b'}' if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    vec![pattern.into()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_are_spelled_out() {
        assert_eq!(
            without_braces("{a,b/{c,d}}.{x,y}").join(" "),
            "a.x a.y b/c.x b/c.y b/d.x b/d.y"
        );
        assert_eq!(without_braces(r"\{a,[{]é,b\}"), [r"\{a,[{]é,b\}"]);
    }
}
