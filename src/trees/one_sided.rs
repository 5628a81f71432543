//! Files that only one side generates. The other may hold text there that a person wrote.

use std::cell::OnceCell;

use anyhow::Result;

use super::base::{Base, blob_at};
use super::inputs::Inputs;
use crate::config::{self, Config};
use crate::repo::{ObjectId, Repo};

pub const REASON: &str = "it is generated on one side only, so the other may hold text that a person wrote; if not, `trueup solve` writes it anew";
/// For a file that git merges cleanly, so that there is nothing to solve.
pub const CLEAN_REASON: &str = "one side generates it, and the other changed it without that generator; merge in a clone, and see that no written text is lost";

pub struct SideConfigs<'r> {
    repo: &'r Repo,
    inputs: Inputs,
    /// Ours and theirs. None if there is none that can be read.
    configs: OnceCell<[Option<Config>; 2]>,
}

impl<'r> SideConfigs<'r> {
    pub fn new(repo: &'r Repo, inputs: Inputs) -> Self {
        Self { repo, inputs, configs: OnceCell::new() }
    }

    /// Whether ours and theirs pass the test.
    fn each(&self, test: impl Fn(&Config) -> bool) -> [bool; 2] {
        let Self { repo, inputs, .. } = *self;
        let read = || [inputs.ours, inputs.theirs].map(|side| config_in(repo, side));
        self.configs.get_or_init(read).each_ref().map(|config| config.as_ref().is_some_and(&test))
    }

    pub fn both_generate(&self, path: &[u8]) -> bool {
        self.each(|config| generates(config, path)) == [true; 2]
    }

    /// Whether one side has a generator for the whole file, and the other added or changed it without.
    pub fn is_written_by_hand(&self, path: &[u8]) -> Result<bool> {
        let Self { repo, inputs, .. } = *self;
        let writer = match self.each(|config| config.generators.iter().any(|it| it.owns(path))) {
            [true, false] => inputs.theirs,
            [false, true] => inputs.ours,
            _ => return Ok(false),
        };
        let Some(written) = blob_at(repo, writer, path)? else { return Ok(false) };
        let bases = Base::of(repo, inputs)?.versions(repo, path)?;
        Ok(!bases.is_some_and(|bases| bases.contains(&written)))
    }
}

pub fn generates(config: &Config, path: &[u8]) -> bool {
    config.is_derived(path) || config.is_edited(path)
}

fn config_in(repo: &Repo, side: ObjectId) -> Option<Config> {
    let blob = blob_at(repo, side, config::FILE.as_bytes()).ok()??;
    Config::parse(&repo.blob(blob).ok()?).ok()
}
