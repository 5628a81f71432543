//! `trueup merge`

use anyhow::Result;
use serde_json::json;

use super::common::{Format, Status};
use crate::repo::Repo;
use crate::runner::Trust;
use crate::terminal::{self, BAD, paint};
use crate::text::printable;
use crate::trees::{Inputs, Merger, Notice, TreeMerge};

/// Merge two commits to a true tree, with no working tree
///
/// Prints the id of the tree, or the conflicts. No ref, index or working file changes, and trueup
/// need not be installed in the repository, which may be bare.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  trueup merge main topic                 The tree that merging topic into main gives
  trueup merge main fix --base fix~       The same for picking one commit
  trueup merge main topic --format json   For a script")]
pub struct Args {
    /// The commit to merge into
    ours: String,
    /// The commit to merge
    theirs: String,
    /// Use this in place of their merge base; all three may then be trees
    #[arg(long)]
    base: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let repo = Repo::discover()?;
        let inputs = match &self.base {
            None => Inputs::commits(repo.resolve(&self.ours)?, repo.resolve(&self.theirs)?),
            Some(base) => {
                let find = |name| repo.resolve_commit_or_tree(name);
                Inputs::with_base(find(base)?, find(&self.ours)?, find(&self.theirs)?)
            }
        };
        let TreeMerge { tree, conflicts, notices, .. } =
            Merger::new(&repo, Trust::ThisClone).merge(inputs)?;
        for Notice { path, text } in &notices {
            let path = printable(path);
            text.lines().for_each(|line| terminal::note(format_args!("{path}: {line}")));
        }
        match (self.format, tree) {
            (Format::Json, _) => {
                let tree = tree.map(|id| id.to_string());
                terminal::print_json(&json!({ "tree": tree, "conflicts": conflicts }))?;
            }
            (Format::Text, Some(tree)) => terminal::print(format_args!("{tree}\n"))?,
            (Format::Text, None) => {
                for conflict in &conflicts {
                    let heading =
                        format!("{} {}", paint(BAD, "conflict"), printable(&conflict.path));
                    terminal::print(with_details(heading, &conflict.reason))?;
                }
            }
        }
        Ok(Status::fine_if(tree.is_some()))
    }
}

/// A line about one file, with each line of `details` indented below it.
pub(super) fn with_details(heading: String, details: &str) -> String {
    details.lines().fold(heading + "\n", |text, line| text + "  " + &printable(line) + "\n")
}
