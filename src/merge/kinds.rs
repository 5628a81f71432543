//! What is known of particular files, beyond their format: one row for each kind.

use super::drivers::generated::REMEDY;
use super::formats::Format;
use super::formats::lines::Dialect;
use super::line_lists::{IgnoreFile, RequirementsFile};
use super::lockfiles::{Checked, cargo, composer, go, npm, pnpm, poetry, uv};
use super::policy::Policy;
use crate::text::file_name;

pub struct FileKind {
    /// For reports.
    pub name: &'static str,
    /// As in `.gitattributes`.
    pub patterns: &'static [&'static str],
    pub format: Format,
    /// Code for what rules cannot say. Its faults also count against git's clean line merge.
    pub check: Option<Check>,
    /// What to do about a conflict in it.
    pub remedy: Option<&'static str>,
}

type Check = fn() -> Box<dyn Policy>;

const KINDS: &[FileKind] = &[
    lock(&["Cargo.lock"], Format::Toml, || Box::new(Checked(&cargo::Cargo))),
    lock(&["uv.lock"], Format::Toml, || Box::new(Checked(&uv::Uv))),
    lock(&["poetry.lock"], Format::Toml, || Box::new(Checked(&poetry::Poetry))),
    lock(&["package-lock.json"], Format::Json, || Box::new(Checked(&npm::Npm))),
    lock(&["npm-shrinkwrap.json"], Format::Json, || Box::new(Checked(&npm::Npm))),
    lock(&["pnpm-lock.yaml"], Format::Yaml, || Box::new(Checked(&pnpm::Pnpm))),
    lock(&["composer.lock"], Format::Json, || Box::new(Checked(&composer::Composer))),
    lock(&["go.mod"], Format::Lines(Dialect::GoMod), || Box::new(Checked(&go::GoMod))),
    lock(&["go.sum"], Format::Lines(Dialect::GoSum), || Box::new(Checked(&go::GoSum))),
    FileKind { remedy: Some(REMEDY), ..lines(&["yarn.lock"], Dialect::Yarn, None) },
    lines(
        &["requirements*.txt", "*requirements.txt", "constraints*.txt", "**/requirements/*.txt"],
        Dialect::Requirements,
        Some(|| Box::new(RequirementsFile)),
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
    check: Option<Check>,
) -> FileKind {
    FileKind { name: patterns[0], patterns, format: Format::Lines(dialect), check, remedy: None }
}

const fn lock(patterns: &'static [&'static str], format: Format, check: Check) -> FileKind {
    FileKind { name: patterns[0], patterns, format, check: Some(check), remedy: Some(REMEDY) }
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
