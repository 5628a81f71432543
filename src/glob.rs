//! Path patterns in the configuration: `*` stops at `/`, `**` crosses it.

use std::borrow::Cow;
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use globset::{Candidate, GlobBuilder, GlobSet};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

/// It also bounds how deeply braces nest, which globset compiles by recursion.
const MAX_BYTES: usize = 4096;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    compiled: OnceLock<GlobSet>,
}

impl Globs {
    pub fn new<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Result<Self> {
        let relative = |pattern: S| pattern.as_ref().trim_start_matches("./").to_owned();
        let patterns: Vec<String> = patterns.into_iter().map(relative).collect();
        Ok(Self { compiled: compile(&patterns)?.into(), patterns })
    }

    /// For patterns written in this program. Most are defaults that no run uses.
    pub fn built_in(patterns: &[&str]) -> Self {
        Self { patterns: patterns.iter().map(|&it| it.into()).collect(), compiled: OnceLock::new() }
    }

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().map(String::as_str)
    }

    pub fn is_match(&self, path: impl AsRef<[u8]>) -> bool {
        let compile = || compile(&self.patterns).expect("built-in patterns are valid");
        self.compiled.get_or_init(compile).is_match_candidate(&Candidate::from_bytes(&path))
    }

    /// The literal start of each pattern: every match begins with one of them.
    pub fn prefixes(&self) -> impl Iterator<Item = &str> {
        self.patterns()
            .map(|pattern| pattern.split(['*', '?', '[', '{', '\\']).next().unwrap_or(""))
    }

    /// The literal end of each pattern. It has no leading `/`, since `**/a` matches `a`.
    pub fn endings(&self) -> impl Iterator<Item = &str> {
        let endings = self.patterns().filter_map(|it| it.rsplit(['*', '?', ']', '}', '\\']).next());
        endings.map(|ending| ending.trim_start_matches('/'))
    }
}

fn compile(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        ensure!(
            pattern.len() <= MAX_BYTES,
            "a pattern is longer than the limit of {MAX_BYTES} bytes"
        );
        set.add(GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build()?);
    }
    Ok(set.build()?)
}

impl TryFrom<Vec<String>> for Globs {
    type Error = anyhow::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self> {
        Self::new(patterns)
    }
}

impl Serialize for Globs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.patterns())
    }
}

impl JsonSchema for Globs {
    fn schema_name() -> Cow<'static, str> {
        "Globs".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<String>::json_schema(generator)
    }
}
