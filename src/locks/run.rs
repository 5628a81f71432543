//! Running a manager in a private folder that holds what it reads of the merged tree.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bstr::BString;
use itertools::Itertools;

use super::approval::{self, Mandate};
use super::conflict::LockConflict;
use super::invocation::invocation;
use super::lock::{has_name, is_lock_file};
use super::managers::Program;
use super::manifests;
use crate::derive::Project;
use crate::repo::{Entry, Mode, path_below};
use crate::runner::{Call, Folder, Runner};
use crate::text::printable;
use crate::{atomic, terminal};

/// Longer than a generator's, since a manager may have to download.
const TIME_LIMIT: Duration = Duration::from_mins(3);

/// Paths with their contents.
pub type Files = Vec<(BString, Vec<u8>)>;

/// What the `wanted` files hold after the manager has run on the `starts`. The first of each is
/// the lock file.
pub fn run(
    project: &Project,
    runner: &Runner,
    conflict: &LockConflict,
    starts: &Files,
    wanted: &[BString],
) -> Result<Files> {
    let (lock, name) = (conflict.lock, conflict.lock.manager.name());
    let mut inputs = lock.inputs(&project.snapshot).collect_vec();
    let configuration = lock.configuration(&project.snapshot);
    let is_in_the_way = |file: &&Entry| file.unmerged && !wanted.iter().any(|it| it == file.path);
    let open = inputs.iter().filter(is_in_the_way).find(|file| is_read(conflict, file.path));
    if let Some(open) = open.or(configuration.iter().find(is_in_the_way)) {
        let open = printable(open.path);
        bail!("{name} can finish it once {open} is resolved: stage that, then run `trueup solve`");
    }
    for (path, start) in starts {
        inputs.push(Entry::new(path, project.repo.plan_blob(start.clone())?, Mode::File));
    }

    let sides = [conflict.data.ours, conflict.data.theirs].into_iter().flatten().collect_vec();
    let mut result = Ok(Files::new());
    for Mandate { code, builds } in approval::mandates(project, lock, conflict.manifests, &sides) {
        if let Err(refusal) = approval::permit(project, runner, lock, &code) {
            let failure = result.err().map(|failure| format!("{failure:#}\n"));
            bail!("{}{refusal:#}", failure.unwrap_or_default());
        }
        let mut folder = runner.folder(&code, &inputs)?;
        for file in configuration.iter().filter(|file| has_name(file.path, &[".yarnrc.yml"])) {
            take_out_plugins(project, &folder, file)?;
        }
        let read = |folder: &Folder, path: &BString| {
            Ok((path.clone(), folder.read(path)?.unwrap_or_default()))
        };
        result = call(&mut folder, conflict, builds)
            .and_then(|()| wanted.iter().map(|path| read(&folder, path)).collect());
        if result.is_ok() {
            break;
        }
    }
    let files = result?;
    // Only these two start from a file that is laid out as they would write it.
    let may_be_final = [Program::Yarn, Program::Go].contains(&lock.manager.program);
    ensure!(
        !files[0].1.is_empty() && (may_be_final || files[0].1 != starts[0].1),
        "{name} ended without writing it; see whether a setting forbids that, then run `trueup solve`"
    );
    Ok(files)
}

/// Whether the contents of an input may bear on this lock file.
fn is_read(conflict: &LockConflict, path: &[u8]) -> bool {
    let reaches_out = || conflict.texts.into_iter().any(|text| text.contains("../"));
    // Cargo only looks whether a source file is there.
    !path.ends_with(b".rs")
        && !has_name(path, &["go.sum"])
        && (path.starts_with(conflict.lock.folder()) || (!is_lock_file(path) && reaches_out()))
}

fn call(folder: &mut Folder, conflict: &LockConflict, builds: bool) -> Result<()> {
    let invocation = invocation(conflict, builds);
    let (words, env) = (&invocation.words, &invocation.environment);
    let program = &words[0];
    which::which(program).ok().with_context(|| {
        format!("`{program}` is not on the PATH; install it, then run `trueup solve`")
    })?;
    let bar = terminal::progress("", 1);
    bar.set_message(format!("finishing {}", printable(conflict.lock.path)));
    let start = conflict.lock.folder().trim_suffix(b"/");
    folder.run(&Call { words, folder: start, env, timeout: TIME_LIMIT }).map_err(|error| {
        let command = printable(words.join(" "));
        anyhow!("`{command}`: {error:#}\nonce that is mended, run `trueup solve`")
    })
}

/// Yarn has no option that turns them off.
fn take_out_plugins(project: &Project, folder: &Folder, file: &Entry) -> Result<()> {
    let settings = manifests::parse(file.path, &project.repo.blob(file.id)?).unwrap_or_default();
    let settings = settings.as_object().into_iter().flatten().filter(|(key, _)| *key != "plugins");
    let text =
        settings.map(|(key, value)| format!("{}: {value}\n", serde_json::json!(key))).join("");
    atomic::write_unflushed(&path_below(folder.path(), file.path)?, text.as_bytes()).map(drop)
}
