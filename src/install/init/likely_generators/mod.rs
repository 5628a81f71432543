//! Signs that a repository commits what a command writes. Each becomes a generator in a comment,
//! since only a person can say that the command is safe and its patterns are complete.

mod ci_checks;
mod commands;
mod known_tools;
mod marked_files;
mod suggestion;
mod toolchains;
mod tracked;

use anyhow::Result;
use itertools::Itertools;

pub use self::suggestion::Suggestion;
use super::yaml_text::quoted;
use crate::derive::Project;

const MOST_SUGGESTIONS: usize = 10;

const INTRODUCTION: &str = "
# Files that your own commands write. To turn one on, remove its `# ` and that of `generators:`,
# check its patterns, and run `trueup trust && trueup init`.
# generators:
";

const EXAMPLE: &str = "\
#   - output: docs/index.md
#     run: [python3, scripts/make_index.py]
#     tools: [scripts/make_index.py]
#     inputs: [\"docs/**/*.md\"]
";

/// The surest come first.
pub fn find(project: &Project) -> Result<Vec<Suggestion>> {
    let found = known_tools::find(project)?.into_iter().chain(commands::find(project)?);
    Ok(found.unique_by(|it| it.command.clone()).take(MOST_SUGGESTIONS).collect())
}

/// The `generators` section, all in comments.
pub fn render(suggestions: &[Suggestion]) -> String {
    let entries = suggestions.iter().map(|it| {
        format!("#   # Seen in {}\n#   - {}\n", quoted(&it.evidence), it.settings.join("\n#     "))
    });
    INTRODUCTION.to_owned()
        + &if suggestions.is_empty() { EXAMPLE.into() } else { entries.collect::<String>() }
}
