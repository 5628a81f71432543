//! The one list of drivers. Binaries, installation, `solve`, `replay` and the tests all read it.

use super::context::Context;
use super::engine::Sides;
use super::formats::Format;
use super::outcome::{MergeError, Outcome};
use super::pipeline::{self, Body};
use super::stop::Stop;
use super::{changelog, drivers, general, kinds};

/// A way to merge one kind of file.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    pub family: Family,
    /// The files that it serves by default, as patterns for `.gitattributes`.
    pub patterns: &'static [&'static str],
    body: Body,
}

/// Whose files a driver serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Files that the hooks make exact after the merge.
    Derived,
    /// The bookkeeping files of spec-kitty.
    Record,
    /// Anybody's files in a common format.
    General,
}

/// Every driver. Where the patterns of two match one path, the earlier serves it.
pub const DRIVERS: &[Driver] = &[
    Driver {
        name: "inventory",
        summary: "Adds up both sides' changes to the count of test files",
        family: Family::Derived,
        patterns: &["tests/test-inventory.json"],
        body: drivers::inventory::merge,
    },
    Driver {
        name: "census",
        summary: "Merges the entries of the consumer census as sets",
        family: Family::Derived,
        patterns: &[".github/ci-consumer-census.json"],
        body: drivers::census::merge,
    },
    Driver {
        name: "generated",
        summary: "Merges a generator's output by line, or generates it from the merged tree",
        family: Family::Derived,
        patterns: &[],
        body: generated,
    },
    Driver {
        name: "allowlist",
        summary: "Merges the isolation allowlist by row, keeping the lower count",
        family: Family::Derived,
        patterns: &[
            "tests/architectural/global_state_allowlist/*.yaml",
            "tests/architectural/global_state_allowlist/seal.json",
        ],
        body: drivers::allowlist::merge,
    },
    Driver {
        name: "event-log",
        summary: "Keeps the events of both sides, in time order",
        family: Family::Record,
        patterns: &["kitty-specs/**/status.events.jsonl", "kitty-specs/**/decisions.events.jsonl"],
        body: drivers::event_log::merge,
    },
    Driver {
        name: "meta",
        summary: "Merges a mission's metadata by key; a contested key goes to its owner",
        family: Family::Record,
        patterns: &["kitty-specs/**/meta.json"],
        body: drivers::meta::merge,
    },
    Driver {
        name: "traces",
        summary: "Merges Markdown notes by section",
        family: Family::Record,
        patterns: &["kitty-specs/**/traces/*.md"],
        body: drivers::traces::merge,
    },
    Driver {
        name: "issue-matrix",
        summary: "Merges issue rows by field; placeholders give way",
        family: Family::Record,
        patterns: &["kitty-specs/**/issue-matrix.json"],
        body: drivers::issue_matrix::merge,
    },
    Driver {
        name: "acceptance-matrix",
        summary: "Merges criteria and invariants by field, and computes the verdict",
        family: Family::Record,
        patterns: &["kitty-specs/**/acceptance-matrix.json"],
        body: drivers::acceptance_matrix::merge,
    },
    Driver {
        name: "review-cycle",
        summary: "Keeps two differing reviews, one after the other",
        family: Family::Record,
        patterns: &["kitty-specs/**/tasks/*/review-cycle-*.md"],
        body: drivers::review_cycle::merge,
    },
    Driver {
        name: "decision-index",
        summary: "Merges decisions by field; a closed outcome beats an open one",
        family: Family::Record,
        patterns: &["kitty-specs/**/decisions/index.json"],
        body: drivers::decision_index::merge,
    },
    Driver {
        name: "json",
        summary: "Merges JSON by key and item, keeping comments and layout",
        family: Family::General,
        patterns: &["*.json", "*.jsonc", "composer.lock"],
        body: |files, context| general::merge(Format::Json, files, context),
    },
    Driver {
        name: "jsonl",
        summary: "Merges JSON Lines by record",
        family: Family::General,
        patterns: &["*.jsonl", "*.ndjson"],
        body: |files, context| general::merge(Format::JsonLines, files, context),
    },
    Driver {
        name: "yaml",
        summary: "Merges YAML by key and item, keeping comments and layout",
        family: Family::General,
        patterns: &["*.yaml", "*.yml"],
        body: |files, context| general::merge(Format::Yaml, files, context),
    },
    Driver {
        name: "toml",
        summary: "Merges TOML by key and item, keeping comments and layout",
        family: Family::General,
        patterns: &["*.toml", "Cargo.lock", "uv.lock", "poetry.lock"],
        body: |files, context| general::merge(Format::Toml, files, context),
    },
    Driver {
        name: "lines",
        summary: "Merges requirements, Go modules, submodules and ignore files by entry",
        family: Family::General,
        patterns: &[
            "go.mod",
            "go.sum",
            "yarn.lock",
            "requirements*.txt",
            "*requirements.txt",
            "constraints*.txt",
            "**/requirements/*.txt",
            ".gitmodules",
            ".gitignore",
            ".*ignore",
        ],
        body: drivers::lines::merge,
    },
    Driver {
        name: "changelog",
        summary: "Merges a changelog by release, subsection and entry",
        family: Family::General,
        patterns: &[
            "CHANGELOG.md",
            "Changelog.md",
            "changelog.md",
            "CHANGES.md",
            "HISTORY.md",
            "NEWS.md",
        ],
        body: changelog::merge,
    },
];

/// People may write parts of a generated file, so the driver for its name has a say.
fn generated(files: Sides<&[u8]>, context: &Context) -> Result<Outcome, Stop> {
    let by_name = Driver::for_written_text(&context.path);
    drivers::generated::merge(files, context, by_name.map(|driver| driver.body))
}

impl Driver {
    /// Which of git's own drivers makes one base of several, if not this one. A generated file may
    /// hold written text, and `binary` would bring back what a side has since reverted.
    pub(crate) fn recursive(self) -> Option<&'static str> {
        let name = if self.name == "generated" { "text" } else { "binary" };
        (self.family == Family::Derived).then_some(name)
    }

    /// The driver called `name`. Called in a constant, it links that driver's code alone.
    pub const fn named(name: &str) -> Option<Self> {
        let mut row = 0;
        while row < DRIVERS.len() {
            if DRIVERS[row].name.eq_ignore_ascii_case(name) {
                return Some(DRIVERS[row]);
            }
            row += 1;
        }
        None
    }

    /// The driver that a `merge` attribute such as `trueup-json` names.
    pub fn from_git_name(git_name: &str) -> Option<Self> {
        DRIVERS.iter().copied().find(|driver| driver.git_name() == git_name)
    }

    /// The driver that serves `path` by default. The path starts at the root of the repository.
    pub fn for_path(path: impl AsRef<[u8]>) -> Option<Self> {
        DRIVERS.iter().copied().find(|driver| driver.pattern_for(&path).is_some())
    }

    /// The general driver for `path`, whatever generates parts of that file.
    pub(crate) fn for_written_text(path: &[u8]) -> Option<Self> {
        Self::for_path(path).filter(|driver| driver.family == Family::General)
    }

    /// The first of its patterns that matches `path`.
    pub fn pattern_for(&self, path: impl AsRef<[u8]>) -> Option<&'static str> {
        self.patterns.iter().copied().find(|pattern| kinds::matches(pattern, path.as_ref()))
    }

    /// Its name in `.gitattributes` and in git's configuration.
    pub fn git_name(&self) -> String {
        format!("trueup-{}", self.name)
    }

    /// The name of its program.
    pub fn binary(&self) -> String {
        format!("merge-driver-{}", self.name)
    }

    /// Merges three versions of a file. Even a bug that panics ends in a marked conflict.
    pub fn merge(
        &self,
        base: &[u8],
        ours: &[u8],
        theirs: &[u8],
        context: &Context,
    ) -> Result<Outcome, MergeError> {
        pipeline::run(self.body, Sides::new(base, ours, theirs), context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_driver_serves_a_path() {
        let served = |path| Driver::for_path(path).map(|driver| driver.name);
        assert_eq!(served("kitty-specs/001-login/meta.json"), Some("meta"));
        assert_eq!(served("web/meta.json"), Some("json"));
        assert_eq!(served("kitty-specs/001-login/traces/old/notes.md"), None);
        assert_eq!(served("crates/app/Cargo.lock"), Some("toml"));
    }

    #[test]
    fn a_panic_leaves_both_sides_marked() {
        let driver = Driver { body: |_, _| panic!("on purpose"), ..DRIVERS[0] };
        let error = driver.merge(b"o\n", b"a\n", b"b\n", &Context::default()).unwrap_err();
        assert_eq!(error.marked, b"<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n");
    }
}
