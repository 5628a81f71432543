//! Which files lead to which: the graph behind `select --tests`. It errs towards an edge.

mod edges;
mod entry_points;
mod index;
mod mentions;

use std::collections::VecDeque;

use bstr::{BStr, BString};

pub use entry_points::TEST_SETTINGS;
use index::{Index, Node};

/// Why one file depends on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Imports,
    InPackage,
    Conftest,
    Plugin,
    Reads,
    Lists,
    Names,
    Opened,
    /// Enough to select a test, but not to be sure that no other test needs the file.
    MayUse,
}

impl Reason {
    /// Whether Python surely runs the other file.
    fn is_import(self) -> bool {
        matches!(self, Self::Imports | Self::InPackage | Self::Conftest | Self::Plugin)
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Imports => "imports",
            Self::InPackage => "is in the package of",
            Self::Conftest => "runs under",
            Self::Plugin => "runs with the plugin",
            Self::Reads => "reads",
            Self::Lists => "lists the folder of",
            Self::Names => "names",
            Self::Opened => "was seen to open",
            Self::MayUse => "may use",
        }
    }
}

/// A shortest way from a test to a changed path.
pub struct Chain {
    pub steps: Vec<(Reason, BString)>,
    /// Whether it leads to a file that does not parse instead.
    pub ends_unparsed: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    to: Node,
    reason: Reason,
}

pub struct Graph<'s> {
    index: Index<'s>,
    /// What each node uses. After the files come hubs: sets of files that many may use as a whole.
    uses: Vec<Vec<Edge>>,
    runnable: Vec<Node>,
    unparsed: Vec<Node>,
}

/// How a search got to a node.
#[derive(Clone, Copy)]
enum Way {
    Start { is_unparsed: bool },
    Along(Edge),
}

impl<'s> Graph<'s> {
    /// The wanted files that lead to one of `paths` or, if asked, import a file that does not parse.
    pub fn leading_to(
        &self,
        paths: &[&[u8]],
        or_unparsed: bool,
        is_wanted: impl Fn(&BStr) -> bool,
    ) -> Vec<(&'s BStr, Chain)> {
        let mut used_by = vec![Vec::new(); self.uses.len()];
        for (from, edges) in self.uses.iter().enumerate() {
            edges.iter().for_each(|edge| used_by[edge.to].push((from, edge.reason)));
        }
        let changed = paths.iter().filter_map(|path| self.index.file(path)).collect();
        let unparsed = self.unparsed.iter().copied().filter(|_| or_unparsed).collect();
        let mut ways = vec![None; self.uses.len()];
        for (mut waiting, is_unparsed) in
            [(changed, false), (unparsed, true)] as [(VecDeque<Node>, _); 2]
        {
            waiting.retain(|&node| ways[node].is_none());
            waiting.iter().for_each(|&node| ways[node] = Some(Way::Start { is_unparsed }));
            while let Some(to) = waiting.pop_front() {
                for &(from, reason) in &used_by[to] {
                    if ways[from].is_none() && (!is_unparsed || reason.is_import()) {
                        ways[from] = Some(Way::Along(Edge { to, reason }));
                        waiting.push_back(from);
                    }
                }
            }
        }
        let reached = self.index.files.iter().enumerate().filter(|&(node, _)| ways[node].is_some());
        let wanted = reached.filter(|(_, file)| is_wanted(file.path));
        wanted.map(|(node, file)| (file.path, self.chain(node, &ways))).collect()
    }

    fn chain(&self, mut node: Node, ways: &[Option<Way>]) -> Chain {
        let mut steps = Vec::new();
        while let Some(Way::Along(Edge { to, reason })) = ways[node] {
            steps.extend(self.index.files.get(to).map(|file| (reason, file.path.into())));
            node = to;
        }
        Chain { steps, ends_unparsed: matches!(ways[node], Some(Way::Start { is_unparsed: true })) }
    }

    /// Those of `paths` that a test, or something that a test leads to, is known to consume.
    pub fn surely_consumed<'p>(&self, mut paths: Vec<&'p [u8]>) -> Vec<&'p [u8]> {
        let (mut seen, mut is_sure) = (vec![false; self.uses.len()], vec![false; self.uses.len()]);
        let mut waiting = self.runnable.clone();
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                for edge in self.uses[node].iter().filter(|edge| edge.reason != Reason::MayUse) {
                    is_sure[edge.to] = true;
                    waiting.push(edge.to);
                }
            }
        }
        paths.retain(|path| self.index.file(path).is_some_and(|node| is_sure[node]));
        paths
    }
}
