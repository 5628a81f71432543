//! The rules and checks under which a general driver merges one file.

use super::engine::{Node, Rules, Versions};

/// What a kind of file adds to its format. `data` is what a program that loads the file sees.
pub trait Policy {
    fn rules(&self, data: Versions) -> Rules<'_>;

    /// Whether the rules also hold where git's line merge is clean and faultless.
    fn overrules_git(&self) -> bool {
        true
    }

    /// Why `merged` cannot stand as the merge of `data`.
    fn objections(&self, _data: Versions, _merged: &Node, _merged_by: MergedBy) -> Vec<String> {
        Vec::new()
    }

    /// One attempt to mend the `text` of such a merge.
    fn repair(&self, _data: Versions, _text: &str, _merged: &Node) -> Option<String> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MergedBy {
    Line,
    Structure,
}

impl<F: Fn() -> Rules<'static>> Policy for F {
    fn rules(&self, _: Versions) -> Rules<'_> {
        self()
    }
}

/// The rules that a user declared, and after them those of a kind of file.
pub struct Combined<'p> {
    pub declared: &'p dyn Policy,
    pub built_in: &'p dyn Policy,
}

impl Policy for Combined<'_> {
    fn rules(&self, data: Versions) -> Rules<'_> {
        self.declared.rules(data).then(self.built_in.rules(data).exhaustive())
    }

    fn overrules_git(&self) -> bool {
        !self.declared.rules(Versions::default()).is_empty()
    }

    fn objections(&self, data: Versions, merged: &Node, merged_by: MergedBy) -> Vec<String> {
        self.built_in.objections(data, merged, merged_by)
    }

    fn repair(&self, data: Versions, text: &str, merged: &Node) -> Option<String> {
        self.built_in.repair(data, text, merged)
    }
}
