//! The jobs of the GitHub Action in `action.yml`: all that trueup knows of that one forge.

mod check;
mod gh;
mod log;
mod upkeep;

use std::env;

use anyhow::{Context, Result};

pub use check::check;
pub use log::Log;
pub use upkeep::Upkeep;

/// One of the variables that GitHub's runner sets.
pub fn variable(name: &str) -> Result<String> {
    env::var(name).with_context(|| format!("{name} is not set; run this in GitHub Actions"))
}
