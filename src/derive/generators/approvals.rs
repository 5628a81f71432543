//! What must be approved of a generator.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use itertools::Itertools;

use super::job::Job;
use super::program::{Embedding, Program};
use crate::config::generators::Generator;
use crate::config::{self, Config};
use crate::derive::project::Project;
use crate::repo::{Repo, Snapshot};
use crate::runner::{Code, NotApproved, Runner, approval};
use crate::text::printable;

/// The code of every generator. Folders of `each` that have the same tools share an approval.
pub fn code<'p>(project: &'p Project) -> Result<Vec<Code<'p>>> {
    let all = project.config.generators.iter().map(|generator| code_of_all(project, generator));
    all.flatten_ok().collect()
}

/// The names of the generators that wait for `trueup trust`.
pub fn unapproved(project: &Project) -> Result<Vec<String>> {
    let mut waiting = Vec::new();
    for code in code(project)? {
        if !approval::is_granted(project.repo, &code)? {
            waiting.push(code.name);
        }
    }
    waiting.dedup();
    Ok(waiting)
}

/// For a commit whose changes are all the user's own: approves each generator whose commands were
/// approved in its parent. Returns whether any approval is new.
pub fn approve_own_changes(parent: &Project, project: &Project) -> Result<bool> {
    let mut is_new = false;
    for earlier in &parent.config.generators {
        let is_granted = |code: &Code| approval::is_granted(parent.repo, code).unwrap_or(false);
        if !code_of_all(parent, earlier).is_ok_and(|all| all.iter().all(is_granted)) {
            continue;
        }
        for generator in project.config.generators.iter().filter(|it| succeeds(it, earlier, parent))
        {
            for code in code_of_all(project, generator)? {
                is_new |= approval::grant(project.repo, &code)?;
            }
        }
    }
    Ok(is_new)
}

/// Generators may share a command, and one's approval must not pass to another of the parent's.
fn succeeds(generator: &Generator, earlier: &Generator, parent: &Project) -> bool {
    let is_like = |it: &Generator| (&it.run, &it.setup) == (&generator.run, &generator.setup);
    let alike = parent.config.generators.iter().filter(|it| is_like(it)).count();
    is_like(earlier) && (alike == 1 || earlier.name() == generator.name())
}

fn code_of_all<'p>(project: &'p Project, generator: &'p Generator) -> Result<Vec<Code<'p>>> {
    let Project { repo, snapshot, config, .. } = project;
    let mut jobs = Job::all(snapshot, config, generator)?;
    if let ([], Some(each)) = (&jobs[..], generator.each_pattern()) {
        // Stands for the first folder to come.
        jobs.push(Job::new(snapshot, config, generator, each.as_bytes())?);
    }
    let all: Vec<_> = jobs.iter().map(|job| code_of(repo, job)).try_collect()?;
    Ok(all
        .into_iter()
        .dedup_by(|a, b| (&a.definition, &a.tools) == (&b.definition, &b.tools))
        .collect())
}

pub(super) fn code_of<'p>(repo: &Repo, job: &Job<'p>) -> Result<Code<'p>> {
    let generator = job.generator;
    let mut definition = serde_json::to_vec(&(generator, importable(job).collect_vec()))?;
    for (path, lines) in embedded(repo, job)? {
        serde_json::to_writer(&mut definition, &(path, lines))?;
    }
    let commands = [&generator.setup, &generator.run].into_iter().filter(|it| !it.is_empty());
    let summary = commands.map(|words| command_line(words)).join(" && ");
    Ok(Code { name: generator.name(), summary, definition, tools: job.tools.clone() })
}

pub(super) fn command_line(words: &[String]) -> String {
    let quoted = shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str));
    printable(quoted.unwrap_or_default())
}

/// The inputs that could take the place of a library.
fn importable<'p>(job: &Job<'p>) -> impl Iterator<Item = &'p [u8]> {
    let programs = Program::all_of(job.generator, job.folder);
    let paths = job.inputs.iter().chain(&job.edited).map(|input| input.path.as_bytes());
    paths.filter(move |path| programs.iter().any(|program| program.could_import(path)))
}

/// The code that is written into the data, by path.
fn embedded<'p>(repo: &Repo, job: &Job<'p>) -> Result<BTreeMap<&'p [u8], Vec<u8>>> {
    let Some(embedding) = Embedding::of(job.generator) else { return Ok(BTreeMap::new()) };
    let (mut reader, mut found) = (repo.reader(), BTreeMap::new());
    for file in job.inputs.iter().chain(&job.edited).filter(|it| embedding.may_be_in(it.path)) {
        let lines = bstr::join("\n", embedding.code_in(reader.blob(file.id)?));
        found.extend((!lines.is_empty()).then_some((file.path.as_bytes(), lines)));
    }
    Ok(found)
}

/// The job's code, if the runner may run it.
pub(super) fn permitted<'p>(repo: &Repo, runner: &Runner, job: &Job<'p>) -> Result<Code<'p>> {
    let code = code_of(repo, job)?;
    runner.permit(&code)?;
    if let Some(trusted) = runner.trusted_files()?
        && let Some(path) = first_difference(repo, trusted, job)?
    {
        bail!(NotApproved::for_changed(&path, &code));
    }
    Ok(code)
}

/// Where the job's code is not as `trusted` has it. The runner has compared the tools' contents.
fn first_difference(repo: &Repo, trusted: &Snapshot, job: &Job) -> Result<Option<Vec<u8>>> {
    let text = trusted.get(config::FILE).map(|file| repo.blob(file.id)).transpose()?;
    let config = Config::parse(&text.unwrap_or_default())?;
    let definition = |generator: &Generator| serde_json::to_vec(generator).ok();
    let Some(generator) =
        config.generators.iter().find(|it| definition(it) == definition(job.generator))
    else {
        return Ok(Some(config::FILE.into()));
    };
    let parts = |job: &Job| {
        let names = job.tools.iter().map(|tool| tool.path.as_bytes()).chain(importable(job));
        let parts = names.map(|path| (path, Vec::new())).chain(embedded(repo, job)?);
        anyhow::Ok(parts.map(|(path, code)| (path.to_vec(), code)).collect::<BTreeMap<_, _>>())
    };
    let (ours, theirs) = (parts(job)?, parts(&Job::new(trusted, &config, generator, job.folder)?)?);
    Ok(ours.keys().chain(theirs.keys()).find(|path| ours.get(*path) != theirs.get(*path)).cloned())
}
