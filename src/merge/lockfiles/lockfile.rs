//! What must be known of a package manager's file in order to merge it.

use super::changes::{Changes, Fork};
use super::graph::Graph;
use crate::merge::engine::{Node, Rules, Versions};
use crate::merge::policy::MergedBy;

pub trait Lockfile: Sync {
    /// What identifies an entry, which fields change as one, and the manager's order.
    fn rules(&self, data: Versions) -> Rules<'static>;

    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n>;

    /// Whether a version meets a requirement. `None` if either is of a kind that has no order,
    /// such as a branch or a path.
    fn allows(&self, requirement: &str, version: &str) -> Option<bool>;

    /// What is wrong with one file, beyond unmet needs and unneeded packages.
    fn faults(&self, _data: &Node, _graph: &Graph) -> Vec<String> {
        Vec::new()
    }

    /// Where the changes of `one` side bear on the `other`'s. It is asked both ways round.
    fn doubts(&self, one: &Changes, other: &Changes, proposal: &Proposal) -> Vec<String>;

    /// One attempt to mend a `text` that has faults.
    fn repair(&self, _data: Versions, _text: &str, _merged: &Node) -> Option<String> {
        None
    }
}

/// A merge that waits for its check.
pub struct Proposal<'g> {
    pub versions: Versions<'g>,
    pub fork: &'g Fork<'g>,
    pub data: &'g Node<'g>,
    pub graph: &'g Graph<'g>,
    pub merged_by: MergedBy,
}
