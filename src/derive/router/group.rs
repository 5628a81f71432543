//! A group: a name, and the patterns of the paths that belong to it.

use super::pattern::Pattern;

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
    pub(super) rules: Vec<Rule>,
}

/// A pattern, or the patterns of one `added|modified:` key, of which one must match.
#[derive(Debug)]
pub(super) struct Rule {
    pub changes: Option<Vec<Change>>,
    pub patterns: Vec<Pattern>,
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
