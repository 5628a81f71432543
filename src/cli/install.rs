//! `trueup install`, `trueup uninstall` and `trueup doctor`

use std::env;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::common::{Format, Status};
use crate::install::summary::{self, Listing};
use crate::install::{self, Diagnosis};
use crate::lifecycle;
use crate::repo::Repo;
use crate::terminal::{self, BAD, BOLD, CAUTION, paint};
use crate::text::{printable, printable_lines};

/// Of problems with one remedy, `doctor` prints this many.
const MOST_ALIKE: usize = 8;

/// Set up the hooks and the merge drivers in this clone and all its worktrees
///
/// Hooks that are already there keep running. No tracked file and no global setting changes.
/// As the `prepare` script of a package.json, it never fails.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  trueup install\n  trueup -C ~/src/project install")]
pub struct InstallArgs {}

impl InstallArgs {
    pub(super) fn run(self) -> Result<Status> {
        if !is_package_script() {
            return Self::install(&Repo::discover()?);
        }
        // Packages are also installed in images and archives, where hooks are of no use.
        if !lifecycle::hooks_are_turned_off()
            && let Err(error) = repo_of_package().and_then(|repo| Self::install(&repo))
        {
            terminal::note(format_args!("no hooks or drivers were installed: {error:#}"));
        }
        Ok(Status::Fine)
    }

    fn install(repo: &Repo) -> Result<Status> {
        let changed = install::install(repo)?;
        let mut diagnosis = Diagnosis::of_installation(repo)?;
        if is_package_script() && !changed {
            // They were said the first time, and this runs with every `npm install`.
            diagnosis.notes.clear();
        }
        if !diagnosis.healthy {
            terminal::eprint(trouble(&diagnosis));
            return Ok(Status::Trouble);
        }
        let (hooks, drivers) = (diagnosis.hooks.len(), diagnosis.drivers.len());
        terminal::print(match changed {
            true => format!("Installed {hooks} hooks and {drivers} merge drivers in this clone.\n"),
            false => "The hooks and merge drivers are already installed.\n".into(),
        })?;
        terminal::eprint(trouble(&diagnosis));
        if !repo.is_bare() && !repo.root().join(crate::config::FILE).exists() {
            terminal::note("nothing is turned on in this repository yet; run `trueup init`");
        }
        Ok(Status::Fine)
    }
}

fn is_package_script() -> bool {
    env::var_os("npm_lifecycle_event").is_some_and(|it| it == "prepare" || it == "postinstall")
}

/// A package may be unpacked anywhere inside a repository that knows nothing of it.
fn repo_of_package() -> Result<Repo> {
    let (repo, folder) = (Repo::discover()?, env::current_dir()?);
    let tracked_files = repo.git(["--literal-pathspecs", "ls-files", "--"]).arg(&folder);
    ensure!(
        folder == repo.root() || !tracked_files.run()?.is_empty(),
        "the repository at {} does not track this package",
        repo.root().display()
    );
    Ok(repo)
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

/// Show what is wrong and how to cure it, then the hooks and merge drivers that git will run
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
            Format::Text => terminal::print(trouble(&diagnosis) + &what_works(&diagnosis))?,
        }
        Ok(Status::fine_if(diagnosis.healthy))
    }
}

/// What is wrong, the worst first. Each remedy appears once, after the last problem in a row that it
/// cures.
fn trouble(diagnosis: &Diagnosis) -> String {
    let dead = diagnosis.dead_parts().filter_map(|part| Some((&part.name, part.problem.as_ref()?)));
    let dead = dead.chunk_by(|(_, problem)| (&problem.cause, &problem.remedy));
    let dead = dead.into_iter().map(|((cause, remedy), parts)| {
        let names = parts.map(|(name, _)| name).join(", ");
        (BAD, "dead:", format!("{names}: {cause}"), remedy)
    });
    let errors = diagnosis.errors.iter().map(|it| (BAD, "error:", it.cause.clone(), &it.remedy));
    let warnings =
        diagnosis.warnings.iter().map(|it| (CAUTION, "warning:", it.cause.clone(), &it.remedy));
    let notes = diagnosis.notes.iter().map(|it| (BOLD, "note:", it.cause.clone(), &it.remedy));
    let problems = dead.chain(errors).chain(warnings).chain(notes).collect_vec();
    let runs = problems.chunk_by(|one, other| one.3 == other.3).map(|run| {
        let mut lines = run.iter().take(MOST_ALIKE).map(|(style, label, cause, _)| {
            format!("{} {}\n", paint(style.bold(), label), printable_lines(cause))
        });
        let more = match run.len().saturating_sub(MOST_ALIKE) {
            0 => String::new(),
            more => format!("  and {more} more; `trueup doctor --format json` lists them\n"),
        };
        format!("{}{more}  {} {}\n", lines.join(""), paint(BOLD, "mend:"), printable(run[0].3))
    });
    runs.collect()
}

/// It leaves out the drivers that serve no file.
fn what_works(diagnosis: &Diagnosis) -> String {
    let hooks = diagnosis.hooks.iter().filter(|hook| hook.live).chunks(4);
    let hooks = hooks.into_iter().map(|row| row.map(|hook| &hook.name).join(", "));
    let live = diagnosis.drivers.iter().filter(|driver| driver.live);
    // A bare repository has no files to count.
    let drivers = live.filter(|it| it.files != Some(0)).map(|it| (&it.name, it.files));
    summary::render(&[
        summary::kept_away(&diagnosis.kept_away),
        Listing::new("Hooks that are live", hooks),
        summary::drivers("Merge drivers that are live", drivers),
    ])
}
