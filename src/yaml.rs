//! Typed reading of users' YAML. The only module that calls `serde_yaml`, which is archived.

use std::fmt;

use anyhow::{Result, bail};
use granit_parser::{Event, Parser};
use serde::de::DeserializeOwned;

pub use serde_yaml::Value;

use crate::text::{line_at, nearest, printable, without_bom};

const MAX_BYTES: usize = 16 << 20;
const MAX_DEPTH: usize = 128;

/// Why a file cannot be read.
#[derive(Debug)]
pub struct Error {
    pub path: String,
    pub line: Option<usize>,
    pub cause: String,
    pub remedy: String,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(out, "{}{line}: {}; {}", self.path, self.cause, self.remedy)
    }
}

impl std::error::Error for Error {}

/// Reads one document. It fails with an [`Error`].
pub fn parse<T: DeserializeOwned>(path: impl AsRef<[u8]>, bytes: &[u8]) -> Result<T> {
    let fail = |line, cause: &str, remedy: &str| Error {
        path: printable(&path),
        line,
        cause: printable(cause),
        remedy: remedy.into(),
    };
    if bytes.len() > MAX_BYTES {
        bail!(fail(None, &format!("larger than the limit of {} MiB", MAX_BYTES >> 20), "split it"));
    }
    let bytes = without_bom(bytes);
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = line_at(bytes, error.valid_up_to());
        fail(Some(line), "this is not UTF-8", "save the file as UTF-8")
    })?;
    if let line @ Some(_) = line_nested_too_deeply(text) {
        bail!(fail(
            line,
            &format!("nested deeper than the limit of {MAX_DEPTH} levels"),
            "flatten it"
        ));
    }
    serde_yaml::from_str(text).map_err(|error| {
        let line = error.location().map(|at| at.line());
        let message = error.to_string();
        let remedy = remedy(&message, line.and_then(|line| text.lines().nth(line - 1)));
        fail(line, message.split(", expected one of").next().unwrap_or(&message), &remedy).into()
    })
}

/// `serde_yaml` has the same limit, but takes quadratic time to reach it on nested brackets.
fn line_nested_too_deeply(text: &str) -> Option<usize> {
    memchr::memchr2_iter(b'[', b'{', text.as_bytes()).nth(MAX_DEPTH)?;
    let mut depth = 0;
    for event in Parser::new_from_str(text) {
        match event {
            Ok((Event::SequenceStart { .. } | Event::MappingStart { .. }, span)) => {
                depth += 1;
                if depth > MAX_DEPTH {
                    return Some(span.start.line());
                }
            }
            Ok((Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _)) => depth -= 1,
            Ok(_) => {}
            Err(error) => {
                return error.to_string().contains("limit").then(|| error.marker().line());
            }
        }
    }
    None
}

fn remedy(message: &str, line: Option<&str>) -> String {
    let unknown =
        ["unknown field ", "unknown variant "].iter().find_map(|it| message.split_once(it));
    if let Some((_, names)) = unknown {
        // Serde quotes the unknown name first, then each known one.
        let mut names = names.split('`').skip(1).step_by(2);
        if let Some(known) = names.next().and_then(|typed| nearest(typed, names)) {
            return format!("did you mean `{known}`?");
        }
    }
    match line {
        Some(line) if line.trim_start_matches(' ').starts_with('\t') => {
            "YAML forbids tabs in indentation, so use spaces".into()
        }
        _ => "correct the file".into(),
    }
}
