use anyhow::{Result, bail};

use super::Status;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        bail!("this command is not built yet")
    }
}
