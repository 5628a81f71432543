//! The rules and checks under which a general driver merges one file.

use super::engine::{Node, Rule, Rules, Versions};

/// What a kind of file adds to its format. `data` is what a program that loads the file sees.
pub trait Policy {
    fn rules(&self, data: Versions) -> Rules<'_>;

    /// Whether the rules also hold where git's line merge is clean and faultless.
    fn overrules_git(&self) -> bool {
        true
    }

    /// What is wrong with a file. A fault that a side has too does not count against a merge.
    fn faults(&self, _data: &Node) -> Vec<String> {
        Vec::new()
    }

    /// One attempt to mend a merge that has faults.
    fn repair(&self, _merged: &str, _data: &Node) -> Option<String> {
        None
    }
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
        // Whatever ties the entries of such a file together, its own rules and checks know.
        let built_in =
            self.built_in.rules(data).at("/**", Rule::Independent).at("/**", Rule::Sorted);
        self.declared.rules(data).then(built_in)
    }

    fn overrules_git(&self) -> bool {
        !self.declared.rules(Versions::default()).is_empty()
    }

    fn faults(&self, data: &Node) -> Vec<String> {
        self.built_in.faults(data)
    }

    fn repair(&self, merged: &str, data: &Node) -> Option<String> {
        self.built_in.repair(merged, data)
    }
}
