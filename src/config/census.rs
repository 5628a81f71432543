//! The `census` section.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::RepoPath;
use crate::glob::Globs;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Census {
    /// The file that holds the census, or `none` to keep no file.
    #[serde(deserialize_with = "path_or_none")]
    #[schemars(with = "RepoPath")]
    pub output: Option<RepoPath>,
    /// The folder that holds the tests.
    pub tests: RepoPath,
    /// The test files that `trueup select --tests` may print; by default, those that pytest collects.
    pub runnable: Option<Globs>,
    /// The paths whose consumers are recorded.
    pub watch: Globs,
    /// The folders that imports start from; `.` for a flat layout.
    pub import_roots: Vec<RepoPath>,
    /// The list of test modules, used when it is tracked.
    pub registry: RepoPath,
    /// The workflow or file with the `dorny/paths-filter` filters, used when it is tracked.
    pub router: RepoPath,
    /// The faults that the routing gate allows for now; `trueup census baseline` writes it.
    pub baseline: RepoPath,
    /// The provenances that the routing gate judges.
    pub gated: Vec<Provenance>,
    /// The file that `trueup census capture` writes, used when it is tracked.
    pub runtime: RepoPath,
    /// The command that `trueup census capture` runs, with no shell.
    pub capture: Option<Command>,
    /// Changed paths that need no test.
    pub ignore: Globs,
}

impl Default for Census {
    fn default() -> Self {
        Self {
            output: Some(RepoPath::built_in(".github/ci-consumer-census.json")),
            tests: RepoPath::built_in("tests"),
            runnable: None,
            watch: Globs::built_in(&["src/**", "packs/**"]),
            import_roots: vec![RepoPath::built_in("src")],
            registry: RepoPath::built_in(".github/ci-module-registry.yml"),
            router: RepoPath::built_in(".github/workflows/ci-router.yml"),
            baseline: RepoPath::built_in(".github/ci-routing-baseline.yaml"),
            gated: Provenance::ALL.into(),
            runtime: RepoPath::built_in(".github/ci-consumer-runtime.json"),
            capture: None,
            ignore: Globs::default(),
        }
    }
}

fn path_or_none<'de, D: Deserializer<'de>>(input: D) -> Result<Option<RepoPath>, D::Error> {
    Ok(Some(RepoPath::deserialize(input)?).filter(|path| path.as_str() != "none"))
}

/// How it is known that a test consumes a path.
// In the order of the names, which is that of the census's entries.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Provenance {
    Runtime,
    StaticImport,
    StaticLiteral,
    StaticRead,
}

impl Provenance {
    const ALL: [Self; 4] =
        [Self::Runtime, Self::StaticImport, Self::StaticLiteral, Self::StaticRead];
}

impl fmt::Display for Provenance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// A program and its arguments: a list, or a string that is split as a shell would split it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Typed")]
pub struct Command {
    /// From the `NAME=value` words before the program, with or without `env`.
    pub variables: BTreeMap<String, String>,
    pub program: String,
    pub arguments: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a command: a string, or a list of strings")]
enum Typed {
    Line(String),
    Words(Vec<Word>),
}

/// YAML reads the `2` of `[pytest, -n, 2]` as a number.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Word {
    Text(String),
    Number(i64),
    Truth(bool),
}

impl TryFrom<Typed> for Command {
    type Error = &'static str;

    fn try_from(typed: Typed) -> Result<Self, Self::Error> {
        let text = |word| match word {
            Word::Text(text) => text,
            Word::Number(number) => number.to_string(),
            Word::Truth(truth) => truth.to_string(),
        };
        let words = match typed {
            Typed::Line(line) => {
                shlex::split(&line).ok_or("a quote in the command is not closed")?
            }
            Typed::Words(words) => words.into_iter().map(text).collect(),
        };
        let words = match words.as_slice() {
            [env, next, ..] if env == "env" && assignment(next).is_some() => &words[1..],
            words => words,
        };
        let variables: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
        let (program, arguments) =
            words[variables.len()..].split_first().ok_or("the command is empty")?;
        Ok(Self {
            variables: variables.into_iter().collect(),
            program: program.clone(),
            arguments: arguments.into(),
        })
    }
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| (name.into(), value.into()))
}
