//! The command line of the `merge-driver-NAME` programs: three files in, the result over OURS.

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroU8;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context as _, Result, anyhow, ensure};
use clap::{CommandFactory, FromArgMatches, Parser};

use super::calling_git;
use super::common::Status;
use crate::merge::{Context, Driver, FavouredSide, Labels, MergeError, Outcome};
use crate::text::printable;
use crate::{atomic, trees};

const META_TWO_WAY: &str = "SPEC_KITTY_META_MERGE_TWO_WAY";

#[derive(Parser)]
#[command(
    version,
    after_help = "Exits with 0 when OURS holds the result, and with 1 when it holds a conflict."
)]
struct Arguments {
    /// The common ancestor (git's %O); empty or missing if both sides added the file
    base: PathBuf,
    /// Our version (%A), which the result replaces
    ours: PathBuf,
    /// Their version (%B)
    theirs: PathBuf,
    /// The file's path in the repository (%P)
    #[arg(long, allow_hyphen_values = true)]
    path: Option<OsString>,
    /// The length of conflict markers (%L)
    #[arg(long, value_name = "N", default_value_t = 7)]
    marker_size: usize,
    /// The words after the conflict markers (%S %X %Y)
    #[arg(long, num_args = 3, value_names = ["BASE", "OURS", "THEIRS"], allow_hyphen_values = true)]
    labels: Vec<OsString>,
}

/// What is done about a file on which its driver has stopped.
type SecondAttempt = fn(Driver, [&[u8]; 3], &Context, MergeError) -> Result<Outcome, MergeError>;

/// Runs `driver` as a program.
pub fn main(driver: Driver) -> ExitCode {
    run(driver, env::args_os(), hand_over)
}

/// Starts over as `trueup driver`, which can merge whole trees. That code would slow every start
/// of the drivers' own programs.
fn hand_over(
    driver: Driver,
    _: [&[u8]; 3],
    _: &Context,
    stopped: MergeError,
) -> Result<Outcome, MergeError> {
    if let Ok(own) = env::current_exe() {
        let mut trueup = Command::new(own.with_file_name("trueup"));
        // It returns only if the program is missing, and then the conflict stays.
        let _ = trueup.args(["driver", driver.name, "--"]).args(env::args_os()).exec();
    }
    Err(stopped)
}

/// What a driver's program becomes when it needs the merged tree
#[derive(clap::Args)]
pub(super) struct HandedOver {
    name: String,
    #[arg(last = true)]
    command_line: Vec<OsString>,
}

impl HandedOver {
    pub(super) fn run(self) -> Result<Status> {
        let driver = Driver::named(&self.name).context("there is no such driver")?;
        let ask: SecondAttempt =
            |_, texts, context, stopped| trees::file_from_merged_tree(texts, context, stopped);
        Ok(Status::fine_if(run(driver, self.command_line, ask) == ExitCode::SUCCESS))
    }
}

fn run(
    driver: Driver,
    words: impl IntoIterator<Item = OsString>,
    second_attempt: SecondAttempt,
) -> ExitCode {
    let command = Arguments::command().about(driver.summary).display_name(driver.binary());
    let arguments = Arguments::from_arg_matches(&command.get_matches_from(words))
        .unwrap_or_else(|error| error.exit());
    let context = arguments.context();
    match merge_files(driver, &arguments, &context, second_attempt) {
        Ok(notice) => {
            report(io::stdout(), driver, &context, notice.as_deref().unwrap_or_default());
            ExitCode::SUCCESS
        }
        Err(error) => {
            report(io::stderr(), driver, &context, &format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Returns the notice. Files are read and written here and nowhere else.
fn merge_files(
    driver: Driver,
    arguments: &Arguments,
    context: &Context,
    second_attempt: SecondAttempt,
) -> Result<Option<String>> {
    let [base, ours, theirs] = arguments.files_in_one_folder()?;
    let ignores_base = context.meta_two_way && driver.name == "meta";
    let base = if ignores_base { Vec::new() } else { read(&base)? };
    let texts = [&base[..], &read(&ours)?, &read(&theirs)?];
    let result = driver.merge(texts[0], texts[1], texts[2], context).or_else(|stopped| {
        let is_from_git =
            ours.file_name().is_some_and(|name| name.as_bytes().starts_with(b".merge_file_"));
        match is_from_git && trees::serves(driver, &context.path) {
            true => second_attempt(driver, texts, context, stopped),
            false => Err(stopped),
        }
    });
    // Only now, since a file that was made anew is better than either side's.
    let result = result.or_else(|stopped| {
        let mut context = arguments.context();
        context.favoured_side = Some(arguments.favoured_side().ok_or(stopped)?);
        driver.merge(texts[0], texts[1], texts[2], &context)
    });
    match result {
        Ok(outcome) => atomic::write_short_lived(&ours, &outcome.merged).map(|()| outcome.notice),
        Err(conflict) => match atomic::write_short_lived(&ours, &conflict.marked) {
            Ok(()) => Err(anyhow!(conflict.reason)),
            Err(error) => Err(anyhow!("{conflict}\n{error:#}")),
        },
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.with_context(|| format!("cannot read {} as a file", path.display())),
    }
}

fn report(mut stream: impl Write, driver: Driver, context: &Context, message: &str) {
    let subject = match context.path.is_empty() {
        true => driver.git_name(),
        false => format!("{}: {}", driver.git_name(), printable(&context.path)),
    };
    let lines: String =
        message.lines().map(|line| format!("{subject}: {}\n", printable(line))).collect();
    // A closed stream must not change the exit status, which git acts on.
    let _ = stream.write_all(lines.as_bytes());
}

impl Arguments {
    fn context(&self) -> Context<'_> {
        let mut context = Context::new(self.path.as_deref().unwrap_or_default().as_bytes())
            .with_conflict_style(|| calling_git::conflict_style().unwrap_or_default())
            .with_config(|| calling_git::read_config(self.our_label()));
        if let Some(size) = NonZeroU8::new(self.marker_size.try_into().unwrap_or(u8::MAX)) {
            context.marker_size = size;
        }
        if let Some(labels) = self.labels() {
            let [base, ours, theirs] = labels.each_ref().map(|word| printable(word.as_bytes()));
            context.labels = Labels { base, ours, theirs };
        }
        context.meta_two_way = env::var_os(META_TWO_WAY).is_some_and(|value| value == "1");
        context
    }

    /// Before 2.44, git passes the placeholders on as they are.
    fn labels(&self) -> Option<&[OsString; 3]> {
        self.labels.as_array().filter(|[base, _, _]| base != "%S")
    }

    fn our_label(&self) -> Option<&str> {
        self.labels().and_then(|[_, ours, _]| ours.to_str())
    }

    /// Git favours no side when it merges several bases into one.
    fn favoured_side(&self) -> Option<FavouredSide> {
        let path = self.path.as_deref().unwrap_or_default().to_string_lossy();
        calling_git::favoured_side()
            .filter(|_| !calling_git::is_inner_merge(self.our_label(), &path, self.marker_size))
    }

    /// The three paths with every symbolic link resolved.
    fn files_in_one_folder(&self) -> Result<[PathBuf; 3]> {
        let resolve = |path: &Path| {
            gix::path::realpath(std::path::absolute(path)?)
                .map_err(|error| anyhow!("cannot resolve {}: {error}", path.display()))
        };
        let files = [resolve(&self.base)?, resolve(&self.ours)?, resolve(&self.theirs)?];
        ensure!(
            files.iter().all(|file| file.parent() == files[0].parent()),
            "BASE, OURS and THEIRS must lie in one folder, as git's do; nothing was read or written"
        );
        Ok(files)
    }
}
