//! The command lines: `trueup` here, with a module for each command, and the drivers' in `driver`.

mod allowlists;
mod calling_git;
mod census;
mod check;
mod commits;
mod common;
pub mod driver;
mod github;
pub mod hooks;
mod init;
mod install;
mod inventory;
mod isolation;
mod mend;
mod merge;
mod profile;
mod replay;
mod select;
mod solve;
mod sync;
mod trust;
mod write;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

use self::common::Status;
use crate::config::Config;
use crate::terminal;

/// Keeps generated files true in every commit, and merges structured files without loss.
#[derive(Parser)]
#[command(name = "trueup", version, max_term_width = 100, after_help = AFTER_HELP)]
pub struct Cli {
    /// Run as if started in this folder
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folders: Vec<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  trueup init && trueup install     Set up this repository and this clone
  trueup check --range main..HEAD   Find stale commits, as CI would
  trueup replay                     See what the drivers would have done in past merges

Exit status: 0 fine; 1 a stale file, a gate fault or a conflict; 2 could not run.
TRUEUP=0 turns the hooks off for one git command.";

/// Each command's help is on its arguments, in its own module.
#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Install(install::InstallArgs),
    Uninstall(install::UninstallArgs),
    Doctor(install::DoctorArgs),
    Write(write::Args),
    Check(check::Args),
    Mend(mend::Args),
    Inventory(inventory::Args),
    Census(census::Args),
    Select(select::Args),
    Isolation(isolation::Args),
    Profile(profile::Args),
    Trust(trust::Args),
    Merge(merge::Args),
    Solve(solve::Args),
    Replay(replay::Args),
    #[command(hide = true)]
    Driver(driver::HandedOver),
    Sync(sync::Args),
    #[command(hide = true)]
    Github(github::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  trueup completions bash > ~/.local/share/bash-completion/completions/trueup"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema of .trueup.yml
    #[command(after_help = "Example:\n  trueup schema > trueup.schema.json")]
    Schema,
}

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            terminal::error(&error);
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Result<Status> {
    for folder in cli.folders.iter().filter(|folder| !folder.as_os_str().is_empty()) {
        env::set_current_dir(folder)
            .with_context(|| format!("cannot change to {}", folder.display()))?;
    }
    match cli.command {
        Command::Init(args) => args.run(),
        Command::Install(args) => args.run(),
        Command::Uninstall(args) => args.run(),
        Command::Doctor(args) => args.run(),
        Command::Write(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Mend(args) => args.run(),
        Command::Inventory(args) => args.run(),
        Command::Census(args) => args.run(),
        Command::Select(args) => args.run(),
        Command::Isolation(args) => args.run(),
        Command::Profile(args) => args.run(),
        Command::Trust(args) => args.run(),
        Command::Merge(args) => args.run(),
        Command::Solve(args) => args.run(),
        Command::Replay(args) => args.run(),
        Command::Driver(args) => args.run(),
        Command::Sync(args) => args.run(),
        Command::Github(args) => args.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "trueup", &mut script);
            terminal::print_bytes(&script).map(|()| Status::Fine)
        }
        Command::Schema => {
            terminal::print_json(&schemars::schema_for!(Config)).map(|()| Status::Fine)
        }
    }
}
