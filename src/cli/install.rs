//! `trueup install`, `trueup uninstall` and `trueup doctor`

use std::env;

use anstyle::Style;
use anyhow::Result;
use itertools::Itertools;

use super::{Format, Status};
use crate::install::{self, Diagnosis, Part, Problem};
use crate::lifecycle;
use crate::repo::Repo;
use crate::terminal::{self, ASIDE, BAD, BOLD, CAUTION, GOOD, paint};
use crate::text::{printable, printable_lines};

/// Set up the hooks and the merge drivers in this clone and all its worktrees
///
/// Hooks that are already there keep running. No tracked file and no global setting changes.
/// As the `prepare` script of a package.json, it never fails.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trueup install\n  trueup -C ~/src/project install")]
pub struct InstallArgs {}

impl InstallArgs {
    pub(super) fn run(self) -> Result<Status> {
        let is_script = |name| ["prepare", "postinstall"].iter().any(|it| name == *it);
        if !env::var_os("npm_lifecycle_event").is_some_and(is_script) {
            return Self::install(&Repo::discover()?);
        }
        // Packages are also installed in images and archives, where hooks are of no use.
        if !lifecycle::hooks_are_turned_off()
            && let Err(error) = Repo::discover().and_then(|repo| Self::install(&repo))
        {
            terminal::note(format_args!("no hooks or drivers were installed: {error:#}"));
        }
        Ok(Status::Fine)
    }

    fn install(repo: &Repo) -> Result<Status> {
        let changed = install::install(repo)?;
        let diagnosis = Diagnosis::of_wiring(repo)?;
        if !diagnosis.healthy {
            terminal::eprint(diagnosis.dead_parts().map(row).join("") + &advice(&diagnosis));
            return Ok(Status::Trouble);
        }
        let (hooks, drivers) = (diagnosis.hooks.len(), diagnosis.drivers.len());
        terminal::print(match changed {
            true => format!("Installed {hooks} hooks and {drivers} merge drivers in this clone.\n"),
            false => "The hooks and merge drivers are already installed.\n".into(),
        })?;
        terminal::eprint(advice(&diagnosis));
        if !repo.is_bare() && !repo.root().join(crate::config::FILE).exists() {
            terminal::note("nothing is turned on in this repository yet; run `trueup init`");
        }
        Ok(Status::Fine)
    }
}

/// Take the hooks and the merge drivers out of this clone, and restore what was there
///
/// The cache and the approvals of generators go too. Tracked files stay.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueup uninstall")]
pub struct UninstallArgs {}

impl UninstallArgs {
    pub(super) fn run(self) -> Result<Status> {
        terminal::print(match install::uninstall(&Repo::discover()?)? {
            true => "Removed the hooks and merge drivers from this clone.\n",
            false => "trueup is not installed in this clone.\n",
        })?;
        Ok(Status::Fine)
    }
}

/// Show which hooks and merge drivers git would really run, and how to mend the others
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup doctor
  trueup doctor --format json

Exits with 1 when a hook, or a driver that .gitattributes names, is dead.")]
pub struct DoctorArgs {
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl DoctorArgs {
    pub(super) fn run(self) -> Result<Status> {
        let diagnosis = Diagnosis::of_everything(&Repo::discover()?)?;
        match self.format {
            Format::Json => terminal::print_json(&diagnosis)?,
            Format::Text => terminal::print(format_args!(
                "{}\n{}{}\n{}{}",
                paint(BOLD, "Hooks"),
                diagnosis.hooks.iter().map(row).join(""),
                paint(BOLD, "Merge drivers"),
                diagnosis.drivers.iter().map(row).join(""),
                advice(&diagnosis)
            ))?,
        }
        Ok(Status::fine_if(diagnosis.healthy))
    }
}

fn row(part: &Part) -> String {
    let state = match (part.live, part.needed) {
        (true, _) => paint(GOOD, "live"),
        (false, true) => paint(BAD, "dead"),
        (false, false) => paint(CAUTION, "dead"),
    };
    let cause = part.problem.iter().map(|problem| problem.cause.as_str());
    let remarks = cause.chain((!part.needed).then_some("no attribute names it")).join("; ");
    let row = format!("  {state}  {:<25} {}", printable(&part.name), printable(remarks));
    format!("{}\n", row.trim_end())
}

/// Each mend appears once, after the last problem in a row that it cures.
fn advice(diagnosis: &Diagnosis) -> String {
    let mend = |mend: &str| format!("  {} {}\n", paint(ASIDE, "mend:"), printable(mend));
    let list = |style: Style, label: &str, problems: &[Problem]| {
        let runs = problems.chunk_by(|one, other| one.mend == other.mend).map(|run| {
            let line = |it: &Problem| {
                format!("{} {}\n", paint(style.bold(), label), printable_lines(&it.cause))
            };
            run.iter().map(line).join("") + &mend(&run[0].mend)
        });
        runs.collect::<String>()
    };
    let dead = diagnosis.dead_parts().filter_map(|part| part.problem.as_ref());
    dead.map(|problem| mend(&problem.mend)).unique().join("")
        + &list(BAD, "error:", &diagnosis.errors)
        + &list(CAUTION, "warning:", &diagnosis.warnings)
}
