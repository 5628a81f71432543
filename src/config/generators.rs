//! The `generators` section.

use std::iter;
use std::num::NonZeroU32;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::path::RepoPath;
use super::patterns::{Patterns, without_braces};
use crate::glob::Globs;
use crate::text::{folders_of, path_below_folder, printable};

// Approvals are digests of this as JSON. So the keys keep their order, and a key that came later
// is left out while it is unused.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Generator {
    /// The file that receives the command's standard output.
    #[serde(default, deserialize_with = "one_file", skip_serializing_if = "Option::is_none")]
    pub output: Option<RepoPath>,
    /// The files that are wholly the command's. It starts without them.
    #[serde(default, skip_serializing_if = "Patterns::is_empty")]
    pub writes: Patterns,
    /// The files that the command changes and that people write too.
    #[serde(default, skip_serializing_if = "Patterns::is_empty")]
    pub edits: Patterns,
    /// A pattern for folders. The command runs in each, and other paths start there, or at the top with `/`.
    #[serde(default, deserialize_with = "one_pattern", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub each: Option<Globs>,
    /// The command that installs what `run` needs. What it leaves is kept between runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setup: Vec<String>,
    /// The program and its arguments. No shell reads them.
    pub run: Vec<String>,
    /// The tracked code that the command runs. A change to it needs a new approval.
    #[serde(default)]
    pub tools: Patterns,
    /// The tracked data that the command reads.
    #[serde(default)]
    pub inputs: Patterns,
    /// The seconds after which `run` is stopped [default: 60, and 600 with `setup`, since the first run may build].
    #[serde(default, serialize_with = "minute_unless_set")]
    timeout: Option<NonZeroU32>,
    /// The seconds after which `setup` is stopped [default: 900].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    setup_timeout: Option<NonZeroU32>,
}

const MINUTE: u32 = 60;

impl Generator {
    pub fn seconds_to_run(&self) -> u32 {
        self.timeout
            .map_or(if self.setup.is_empty() { MINUTE } else { 10 * MINUTE }, NonZeroU32::get)
    }

    pub fn seconds_to_set_up(&self) -> u32 {
        self.setup_timeout.map_or(15 * MINUTE, NonZeroU32::get)
    }

    /// Its `output`, if that is one file of the whole tree.
    pub fn single_output(&self) -> Option<&RepoPath> {
        self.output.as_ref().filter(|_| self.each.is_none())
    }

    /// What it makes, for messages: `gen/**`, or `charts/*/README.md`.
    pub fn name(&self) -> String {
        self.name_in(self.each_pattern().unwrap_or_default().as_bytes())
    }

    pub fn name_in(&self, folder: &[u8]) -> String {
        let folder = if folder.is_empty() { String::new() } else { printable(folder) + "/" };
        let products = self.output.as_deref().into_iter().chain(self.product_patterns());
        products.map(|product| format!("{folder}{}", printable(product))).join(", ")
    }

    pub fn each_pattern(&self) -> Option<&str> {
        self.each.as_ref()?.patterns().next()
    }

    /// The patterns of `writes` and `edits`, from the folder in which it runs.
    pub fn product_patterns(&self) -> impl Iterator<Item = &str> {
        self.writes.as_written().chain(self.edits.as_written()).map(|it| it.trim_prefix('/'))
    }

    /// Its files other than the [`Self::single_output`], in the syntax of `.gitattributes`, before any quoting.
    pub fn attribute_patterns(&self) -> Vec<String> {
        let folder = self.each_pattern().map(|each| format!("/{each}")).unwrap_or_default();
        let escape = |c| iter::chain(r"\*?[{".contains(c).then_some('\\'), [c]);
        let output = self.output.as_deref().filter(|_| self.each.is_some());
        let output = output.map(|it| it.chars().flat_map(escape).collect::<String>());
        let products = output.as_deref().into_iter().chain(self.product_patterns());
        products.flat_map(|product| without_braces(&format!("{folder}/{product}"))).collect()
    }

    /// Those of the folders above `path` in which it would run.
    pub fn folders_above<'p>(&self, path: &'p [u8]) -> impl Iterator<Item = &'p [u8]> {
        folders_of(path).filter(|folder| self.runs_in(folder))
    }

    /// Whether `path` is wholly its own.
    pub fn owns(&self, path: &[u8]) -> bool {
        self.in_any_folder(path, |folder| self.owns_in(folder, path))
    }

    pub fn owns_in(&self, folder: &[u8], path: &[u8]) -> bool {
        let is_output = |it: &RepoPath| path_below_folder(folder, path) == Some(it.as_bytes());
        self.output.as_ref().is_some_and(is_output)
            || (self.writes.is_match_in(folder, path) && !self.edits.is_match_in(folder, path))
    }

    /// Whether `path` is among these patterns of its own, in any folder.
    pub fn lists(&self, patterns: &Patterns, path: &[u8]) -> bool {
        patterns.rooted.is_match(path)
            || (!patterns.is_empty()
                && self.in_any_folder(path, |folder| patterns.is_match_in(folder, path)))
    }

    fn in_any_folder(&self, path: &[u8], holds: impl Fn(&[u8]) -> bool) -> bool {
        match self.each {
            None => holds(b""),
            Some(_) => folders_of(path).any(|folder| holds(folder) && self.runs_in(folder)),
        }
    }

    fn runs_in(&self, folder: &[u8]) -> bool {
        self.each.as_ref().is_some_and(|each| each.is_match(folder))
    }

    /// `own_file` is the configuration's name.
    pub(super) fn validate(&self, own_file: &str) -> Result<()> {
        let name = self.name();
        if name.is_empty() {
            let run = printable(self.run.join(" "));
            bail!("the generator `{run}` makes nothing; give it an `output`, `writes` or `edits`");
        }
        match self.mistake(own_file.as_bytes()) {
            Some(mistake) => bail!("the generator of {name} {mistake}"),
            None => Ok(()),
        }
    }

    fn mistake(&self, own_file: &[u8]) -> Option<&'static str> {
        let climbs = |pattern: &str| pattern.split('/').any(|name| name == "..");
        let mut read = self.tools.as_written().chain(self.inputs.as_written());
        let is_output = |it: &str| self.output.as_deref() == Some(it);
        let is_product = |it| is_output(it) || self.writes.as_written().contains(&it);
        let has_rooted_product =
            self.writes.rooted.patterns().chain(self.edits.rooted.patterns()).next().is_some();
        let is_top = |it: &str| self.each.is_none() && it.strip_prefix('/').is_some_and(is_output);
        Some(if self.run.is_empty() {
            "has an empty `run`; name a program"
        } else if self.inputs.as_written().any(|it| is_product(it) || is_top(it)) {
            "names its own file under `inputs`, but starts without it; a file that the command reads and changes belongs under `edits`"
        } else if self.product_patterns().chain(self.each_pattern()).any(climbs)
            || (self.each.is_some() && read.any(climbs))
        {
            "has `..` in a pattern; start it with `/` to name a path from the top"
        } else if self.product_patterns().any(|it| it.is_empty() || it.ends_with('/')) {
            "names a folder; write `FOLDER/**` for the files in it"
        } else if self.each.is_some() && has_rooted_product {
            "would write the same files from every folder of `each`; drop the `/`, or drop `each` and loop in the command"
        } else if self.owns(own_file) || self.lists(&self.edits, own_file) {
            "would write this file too; narrow its `writes` or `edits`"
        } else {
            return None;
        })
    }
}

fn one_file<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<RepoPath>, D::Error> {
    let typed = String::deserialize(input)?;
    // Brackets are common in the names of web pages' files.
    let has_choice = typed.split_once('{').is_some_and(|(_, rest)| rest.contains(','));
    let path = match typed.as_bytes().find_byteset("*?").is_some()
        || has_choice
        || typed.ends_with('/')
    {
        true => Err(format!(
            "`output` takes one file, not `{typed}`; use `writes` for files that the command writes, or `each` for one in every folder"
        )),
        false => RepoPath::try_from(typed),
    };
    path.map(Some).map_err(serde::de::Error::custom)
}

fn one_pattern<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Globs>, D::Error> {
    Globs::new([String::deserialize(input)?.trim_matches('/')])
        .map(Some)
        .map_err(serde::de::Error::custom)
}

fn minute_unless_set<S: serde::Serializer>(
    seconds: &Option<NonZeroU32>,
    out: S,
) -> Result<S::Ok, S::Error> {
    out.serialize_u32(seconds.map_or(MINUTE, NonZeroU32::get))
}
