use anyhow::{Result, bail};

use super::Status;

#[derive(clap::Args)]
pub struct InstallArgs {}

impl InstallArgs {
    pub(super) fn run(self) -> Result<Status> {
        crate::install::install(&crate::repo::Repo::discover()?).map(|_| Status::Fine)
    }
}

#[derive(clap::Args)]
pub struct UninstallArgs {}

impl UninstallArgs {
    pub(super) fn run(self) -> Result<Status> {
        crate::install::uninstall(&crate::repo::Repo::discover()?).map(|_| Status::Fine)
    }
}

#[derive(clap::Args)]
pub struct DoctorArgs {}

impl DoctorArgs {
    pub(super) fn run(self) -> Result<Status> {
        bail!("this command is not built yet")
    }
}
