//! `trueup trust`

use anyhow::Result;
use bstr::ByteSlice;
use indexmap::IndexMap;
use itertools::Itertools;

use super::commits::Commits;
use super::common::{Status, staged_project};
use crate::derive::{Project, generators};
use crate::repo::Repo;
use crate::runner::{Code, approval};
use crate::text::{folders_of, printable};
use crate::{locks, terminal};

/// The most lines that describe one generator's tools.
const TOOL_LINES: usize = 8;

/// Approve this repository's generators and package managers, as they are now, in this clone
///
/// An approval covers a generator's definition and the contents of its tools. When a pull or a merge
/// changes either, the generator does not run until you approve it again.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup trust                              The generators that are staged
  trueup trust --range origin/main..HEAD    Those of each commit, before `check --range`")]
pub struct Args {
    #[command(flatten)]
    commits: Commits,
    /// Approve future changes too, whoever makes them
    #[arg(long)]
    always: bool,
    /// Withdraw every approval instead
    #[arg(long, conflicts_with_all = ["rev", "range", "always"])]
    revoke: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        if self.revoke {
            generators::forget_results(&repo);
            return approval::revoke_all(&repo).map(|()| Status::Fine);
        }
        let approved: Result<usize> = match self.commits.list(&repo)? {
            Some(commits) => commits
                .into_iter()
                .map(|commit| approve(&Project::from_commit(&repo, commit)?))
                .sum(),
            None => approve(&staged_project(&repo, &[])?),
        };
        if approved? == 0 && !self.always {
            terminal::note(
                "nothing was waiting for approval; `--rev` approves another commit's tools",
            );
        }
        if self.always {
            approval::grant_always(&repo)?;
            terminal::note(
                "this clone now runs any generator that a pull or a checkout brings; `trueup trust --revoke` ends that",
            );
        }
        Ok(Status::Fine)
    }
}

fn all_code<'p>(project: &'p Project) -> Result<Vec<Code<'p>>> {
    Ok(generators::code(project)?.into_iter().chain(locks::code(project)?).collect())
}

/// Returns how many approvals are new.
fn approve(project: &Project) -> Result<usize> {
    let mut new = IndexMap::<_, Vec<_>>::new();
    for code in all_code(project)? {
        if approval::grant(project.repo, &code)? {
            let tools = code.tools.iter().map(|tool| tool.path.as_bytes());
            new.entry(format!("{}: {}", code.name, code.summary)).or_default().extend(tools);
        }
    }
    for (heading, tools) in &new {
        terminal::print(format_args!("approved {heading}\n{}", summary(tools)))?;
    }
    Ok(new.len())
}

/// Each tool if they are few, and otherwise the number in each top folder.
fn summary(tools: &[&[u8]]) -> String {
    let tools = tools.iter().copied().sorted().dedup().collect_vec();
    let is_long = tools.len() > TOOL_LINES;
    let top = |path| folders_of(path).next().filter(|_| is_long).unwrap_or(path);
    let groups = tools.chunk_by(|a, b| top(a) == top(b)).collect_vec();
    let line = |group: &&[_]| match **group {
        [tool] => format!("  tool: {}\n", printable(tool)),
        _ => format!("  tools: {} files in {}/\n", group.len(), printable(top(group[0]))),
    };
    let (shown, rest) = groups.split_at(groups.len().min(TOOL_LINES));
    let more = rest.iter().map(|group| group.len()).sum::<usize>();
    shown.iter().map(line).chain((more > 0).then(|| format!("  and {more} more\n"))).collect()
}
