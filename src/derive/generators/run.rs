//! Running one job, and gathering its files.

use std::collections::BTreeMap;
use std::ptr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use super::approvals::command_line;
use super::job::Job;
use super::{cache, line_endings};
use crate::config::patterns::fixed_start;
use crate::derive::project::Project;
use crate::repo::{Entry, FileState};
use crate::runner::{Call, Code, Folder, Leftovers, Runner, Trust};
use crate::text::{folders_of, path_in, printable};

/// The files that a job owns or edits, as it left them.
pub type Products = BTreeMap<BString, FileState>;

pub fn run(project: &Project, runner: &Runner, job: &Job, code: &Code) -> Result<Products> {
    let generator = job.generator;
    let mut folder = folder_for(project, runner, job, code)?;
    let files = job.files().copied().collect_vec();
    let failed = |words| format!("cannot generate {} with `{}`", job.name(), command_line(words));

    let products = if generator.setup.is_empty() {
        folder.fill(&files, Leftovers::None).and_then(|_| run_in(&mut folder, project, job))
    } else {
        let cause = cache::digest(b"", job.manifests().copied());
        let setup = call(job, &generator.setup, generator.seconds_to_set_up());
        folder.install(&files, &setup, cause.into()).with_context(|| failed(&generator.setup))?;
        let products = run_among_leftovers(&mut folder, project, job, &files);
        products.map_err(|error| match runner.trust() {
            Trust::ThisClone => anyhow!(
                "{error:#}\nif its installation is at fault, delete {} to have `setup` run again",
                folder.path().display()
            ),
            _ => error,
        })
    };
    let products = products.with_context(|| failed(&generator.run))?;
    if let Some(lost) = job.edited.iter().find(|it| !products.contains_key(it.path)) {
        let cause = format!(
            "it deleted {}; if the file is wholly its own, list it under `writes`",
            printable(lost.path)
        );
        bail!("{}: {cause}", failed(&generator.run));
    }
    let as_added = |(path, state): (BString, FileState)| {
        line_endings::as_git_adds(project, state.at(&path)).map(|state| (path, state))
    };
    products.into_iter().map(as_added).collect()
}

/// The folders of `each` take turns in one private folder, unless each has its own installation.
fn folder_for<'r>(
    project: &Project,
    runner: &'r Runner,
    job: &Job,
    code: &Code,
) -> Result<Folder<'r>> {
    let (generator, name) = (job.generator, job.generator.name());
    // Several generators may edit one file, each with its own tools.
    let mut namesakes = project.config.generators.iter().filter(|it| it.name() == name);
    let number = namesakes.position(|it| ptr::eq(it, generator));
    let open = |start: &[u8]| {
        let purpose = serde_json::to_vec(&(&name, number, &generator.setup, start))?;
        runner.folder_as_left(code, &purpose)
    };
    if generator.setup.is_empty() || job.may_share_installation() {
        let shared = open(b"")?;
        if !shared.is_installed_beside(job.folder) {
            return Ok(shared);
        }
    }
    open(job.folder)
}

fn call<'a>(job: &'a Job, words: &'a [String], seconds: u32) -> Call<'a> {
    Call { words, folder: job.folder, env: &[], timeout: Duration::from_secs(seconds.into()) }
}

/// An incremental build such as tsc's may skip a file that it wrote last time. So a file counts as
/// gone only after a run without the notes that such a build leaves.
fn run_among_leftovers(
    folder: &mut Folder,
    project: &Project,
    job: &Job,
    files: &[Entry],
) -> Result<Products> {
    let earlier = delete_products(folder, project, job)?;
    let products = run_in(folder, project, job)?;
    let mut expected =
        job.owned.iter().map(|it| it.path).chain(earlier.iter().map(|it| it.as_bstr()));
    if products.is_empty() || expected.any(|path| !products.contains_key(path)) {
        delete_products(folder, project, job)?;
        if folder.fill(files, Leftovers::Installed)? {
            return run_in(folder, project, job);
        }
    }
    Ok(products)
}

/// Deletes and returns the products in the folder that the snapshot did not put there.
fn delete_products(folder: &Folder, project: &Project, job: &Job) -> Result<Vec<Vec<u8>>> {
    let mut paths = list(folder, project, job)?;
    paths.retain(|path| !(job.edits(path) && project.snapshot.get(path).is_some()));
    paths.iter().try_for_each(|path| folder.delete(path))?;
    Ok(paths)
}

fn run_in(folder: &mut Folder, project: &Project, job: &Job) -> Result<Products> {
    let generator = job.generator;
    // As in a checkout, where protoc and its like expect the folder to be there.
    for pattern in generator.writes.as_written().map(|it| it.trim_prefix('/')) {
        let inside = path_in(job.folder, fixed_start(&format!("{pattern}*")).as_bytes());
        folder.make_folder(&inside)?;
    }

    let run = call(job, &generator.run, generator.seconds_to_run());
    let printed = match &generator.output {
        Some(output) => Some((path_in(job.folder, output.as_bytes()), folder.output(&run)?)),
        None => folder.run(&run).map(|()| None)?,
    };
    let mut products = Products::new();
    for path in list(folder, project, job)? {
        products.extend(folder.state(&path)?.map(|state| (path.into(), state)));
    }
    if let Some((path, bytes)) = printed {
        let is_silent = bytes.is_empty();
        let id = project.repo.plan_blob(bytes)?;
        let is_below = |it: &BString| folders_of(it).contains(&&path[..]);
        let written = folder.list(&path, |_| true)?.into_iter().map(BString::from).collect_vec();
        if written.iter().any(is_below) {
            bail!(
                "it makes a folder there, and `output` takes one file; use `writes: [\"{}/**\"]`",
                printable(&path)
            );
        }
        if products.get(path.as_bstr()).is_some_and(|written| written.id != id) {
            bail!(
                "it writes the file itself, while `output` takes what it prints; list the file under `writes`"
            );
        }
        let tracked = job.owned.iter().copied().find(|it: &Entry| it.path == path);
        if is_silent
            && tracked.is_none_or(|it| it.id != id)
            && let Some(other) =
                folder.written()?.iter().find(|it| !products.contains_key(it.as_bstr()))
        {
            bail!(
                "it prints nothing and writes {}, while `output` takes what it prints; list its files under `writes`, or stage an empty {}",
                printable(other),
                printable(&path)
            );
        }
        products.insert(path.into(), FileState::succeeding(tracked, id));
    }
    Ok(products)
}

/// The job's products that the folder holds now.
fn list(folder: &Folder, project: &Project, job: &Job) -> Result<Vec<Vec<u8>>> {
    let generator = job.generator;
    let starts = generator
        .output
        .as_deref()
        .into_iter()
        .chain(generator.product_patterns().map(fixed_start));
    let is_tracked = |inner: &[u8]| project.snapshot.under(inner).len() > 0;
    let found =
        starts.unique().map(|it| folder.list(&path_in(job.folder, it.as_bytes()), is_tracked));
    let mut paths: Vec<_> = found.flatten_ok().try_collect()?;
    paths.retain(|path| generator.owns_in(job.folder, path) || job.edits(path));
    Ok(paths)
}
