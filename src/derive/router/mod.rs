//! The router: the filters of a `dorny/paths-filter` step, with the meaning that action gives them.

mod filters;
mod pattern;
#[cfg(test)]
mod tests;
mod workflow;

use anyhow::Result;

pub use pattern::{Pattern, literal};

use super::Project;
use crate::config::RepoPath;

#[derive(Debug)]
pub struct Router {
    /// In file order. Two steps may each have a group of one name.
    pub groups: Vec<Group>,
}

impl Router {
    /// From a workflow or from a file of filters; none if that is not tracked.
    pub fn load(project: &Project, path: &RepoPath) -> Result<Option<Self>> {
        let read = |path: &RepoPath| project.read(path);
        let groups = read(path)?.map(|bytes| workflow::groups(path, &bytes, read)).transpose()?;
        Ok(groups.map(|groups| Self { groups }))
    }
}

/// What happened to a path. The action sees a rename as a deletion and an addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    Modified,
    Deleted,
}

/// How a group combines its patterns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quantifier {
    #[default]
    Some,
    Every,
    SomeWithExcludes,
}

#[derive(Debug)]
pub struct Group {
    pub name: String,
    /// The file that holds the filters.
    pub file: String,
    pub line: usize,
    pub quantifier: Quantifier,
    rules: Vec<Rule>,
}

/// A pattern, or the patterns of one `added|modified:` key, of which one must match.
#[derive(Debug)]
struct Rule {
    changes: Option<Vec<Change>>,
    patterns: Vec<Pattern>,
}

impl Rule {
    fn patterns_for(&self, change: Change) -> &[Pattern] {
        let applies = self.changes.as_ref().is_none_or(|changes| changes.contains(&change));
        if applies { &self.patterns } else { &[] }
    }
}

impl Group {
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.rules.iter().flat_map(|rule| &rule.patterns)
    }

    pub fn matches(&self, path: &[u8], change: Change) -> bool {
        let mut rules = self.rules.iter().map(|rule| rule.patterns_for(change));
        let holds = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.is_match(path));
        match self.quantifier {
            Quantifier::Some => rules.any(holds),
            Quantifier::Every => rules.all(holds),
            Quantifier::SomeWithExcludes => {
                let mut patterns = rules.flatten();
                patterns.clone().any(|it| !it.is_negated() && it.is_match(path))
                    && patterns.all(|it| !it.is_negated() || it.is_match(path))
            }
        }
    }
}
