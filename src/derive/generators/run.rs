//! Running one job, and gathering its files.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use super::approvals::command_line;
use super::job::Job;
use super::{cache, program};
use crate::config::patterns::fixed_start;
use crate::derive::project::Project;
use crate::repo::{Entry, FileState};
use crate::runner::{Call, Code, Folder, Leftovers, Runner};
use crate::text::{folders_of, path_in, printable};

/// The files that a job owns or edits, as it left them.
pub type Products = BTreeMap<BString, FileState>;

pub fn run(project: &Project, runner: &Runner, job: &Job, code: &Code) -> Result<Products> {
    let generator = job.generator;
    let has_setup = !generator.setup.is_empty();
    // Without `setup` nothing is kept, so the folders of `each` can take turns.
    let purpose = (code.name.as_str(), &generator.setup, has_setup.then_some(job.folder));
    let mut folder = runner.folder_as_left(code, &serde_json::to_vec(&purpose)?)?;
    let files = job.files().copied().collect_vec();
    let failed = |words| format!("cannot generate {} with `{}`", job.name(), command_line(words));

    if has_setup {
        let deciding =
            job.tools.iter().filter(|it| program::decides_installation(it.path, &generator.setup));
        let cause = cache::digest(project.repo, b"", deciding.copied())?;
        let setup = call(job, &generator.setup, generator.seconds_to_set_up());
        let installed = folder.install(&files, &setup, cause.into());
        installed.with_context(|| failed(&generator.setup))?;
    } else {
        folder.fill(&files, Leftovers::None).with_context(|| failed(&generator.run))?;
    }
    let attempt =
        |folder: &mut Folder| run_in(folder, project, job).with_context(|| failed(&generator.run));
    let mut products = attempt(&mut folder)?;
    // An incremental build such as tsc's may skip a file that it wrote last time.
    let may_be_short =
        products.is_empty() || job.owned.iter().any(|it| !products.contains_key(it.path));
    if has_setup && may_be_short && folder.fill(&files, Leftovers::Installed)? {
        products = attempt(&mut folder)?;
    }
    if let Some(lost) = job.edited.iter().find(|it| !products.contains_key(it.path)) {
        let cause = format!(
            "it deleted {}; if the file is wholly its own, list it under `writes`",
            printable(lost.path)
        );
        bail!("{}: {cause}", failed(&generator.run));
    }
    Ok(products)
}

fn call<'a>(job: &'a Job, words: &'a [String], seconds: u32) -> Call<'a> {
    Call { words, folder: job.folder, env: &[], timeout: Duration::from_secs(seconds.into()) }
}

fn run_in(folder: &mut Folder, project: &Project, job: &Job) -> Result<Products> {
    let generator = job.generator;
    if !generator.setup.is_empty() {
        for path in list(folder, project, job)?.iter().filter(|path| !job.edits(path)) {
            folder.delete(path)?;
        }
    }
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
