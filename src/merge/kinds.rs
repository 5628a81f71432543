//! What is known of particular files, beyond their format: one row for each kind.

use super::engine::{Rule, Rules};
use super::formats::Format;
use super::formats::lines::{Dialect, go};
use super::ignore_files::IgnoreFile;
use super::lockfiles;
use super::policy::Policy;
use crate::text::file_name;

pub struct FileKind {
    /// For reports.
    pub name: &'static str,
    /// As in `.gitattributes`.
    pub patterns: &'static [&'static str],
    pub format: Format,
    /// Code for what rules cannot say. Its faults also count against git's clean line merge.
    pub check: Option<fn() -> Box<dyn Policy>>,
    /// The command that brings a lock file in line with its manifest, upgrading nothing else.
    pub regenerate: Option<&'static str>,
}

const KINDS: &[FileKind] = &[
    lock(&["Cargo.lock"], Format::Toml, lockfiles::cargo, "cargo update --workspace"),
    lock(&["uv.lock"], Format::Toml, lockfiles::uv, "uv lock"),
    lock(&["poetry.lock"], Format::Toml, lockfiles::poetry, "poetry lock"),
    lock(&["package-lock.json"], Format::Json, lockfiles::npm, "npm install --package-lock-only"),
    lock(&["npm-shrinkwrap.json"], Format::Json, lockfiles::npm, "npm install --package-lock-only"),
    lock(&["pnpm-lock.yaml"], Format::Yaml, lockfiles::pnpm, "pnpm install --lockfile-only"),
    lock(
        &["composer.lock"],
        Format::Json,
        lockfiles::composer,
        "composer update --minimal-changes",
    ),
    lines(&["go.mod"], Dialect::GoMod, None),
    lines(
        &["go.sum"],
        Dialect::GoSum,
        Some(|| Box::new(|| Rules::new().at("", Rule::SortedBy(go::sum_order)))),
    ),
    lines(
        &["requirements*.txt", "*requirements.txt", "constraints*.txt", "**/requirements/*.txt"],
        Dialect::Requirements,
        None,
    ),
    lines(&[".gitmodules"], Dialect::Submodules, None),
    lines(
        &[".gitignore", ".*ignore", "*.gitignore", "*.dockerignore"],
        Dialect::List,
        Some(|| Box::new(IgnoreFile)),
    ),
];

const fn lines(
    patterns: &'static [&'static str],
    dialect: Dialect,
    check: Option<fn() -> Box<dyn Policy>>,
) -> FileKind {
    FileKind {
        name: patterns[0],
        patterns,
        format: Format::Lines(dialect),
        check,
        regenerate: None,
    }
}

const fn lock(
    patterns: &'static [&'static str],
    format: Format,
    check: fn() -> Box<dyn Policy>,
    regenerate: &'static str,
) -> FileKind {
    FileKind {
        name: patterns[0],
        patterns,
        format,
        check: Some(check),
        regenerate: Some(regenerate),
    }
}

impl FileKind {
    /// The kinds that a file at `path` may be, the most likely first.
    pub fn at(path: &[u8]) -> impl Iterator<Item = &'static Self> {
        KINDS.iter().filter(move |kind| kind.patterns.iter().any(|pattern| matches(pattern, path)))
    }

    pub fn of(path: &[u8], format: Format) -> Option<&'static Self> {
        Self::at(path).find(|kind| kind.format == format)
    }
}

/// Whether a pattern of the topmost `.gitattributes` matches a path.
pub fn matches(pattern: &str, path: &[u8]) -> bool {
    let subject = if pattern.contains('/') { path } else { file_name(path) };
    let mode = gix::glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
    gix::glob::wildmatch(pattern.into(), subject.into(), mode)
}
