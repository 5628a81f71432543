//! Forwards from the tests: which files they are known to need.

use super::edges::Graph;
use crate::derive::census::link::{FileId, LinkKind};

/// What the tests, or the code that they run, surely do with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Unknown,
    /// Only as one of a folder's files. A test that lints a folder does not explain what is in it.
    Listed,
    Named,
    Run,
}

/// For each file, when those of `starts` are run.
pub fn standings(graph: &Graph, starts: impl IntoIterator<Item = FileId>) -> Vec<Standing> {
    let mut standings = vec![Standing::Unknown; graph.uses.len()];
    let mut waiting = Vec::from_iter(starts);
    while let Some(from) = waiting.pop() {
        for edge in graph.uses[from].iter().filter(|edge| edge.kind != LinkKind::MayUse) {
            let standing = match edge.is_transitive {
                _ if graph.is_hub(from) && !edge.kind.is_import() => Standing::Listed,
                true => Standing::Run,
                false => Standing::Named,
            };
            if standing > standings[edge.to] {
                standings[edge.to] = standing;
                waiting.extend((standing == Standing::Run).then_some(edge.to));
            }
        }
    }
    standings.truncate(graph.roles.len());
    standings
}
