//! JSON pointers with wildcards, which say where a rule holds.

use itertools::{Either, Itertools};

/// The root is `""`. A step `**` is any number of steps, also none. In any other, `|` parts
/// alternatives, and a `*` at the start of one is any text: `/**/command|*Args`.
pub struct Pattern(Vec<Step>);

enum Step {
    AnySteps,
    One { names: Vec<String>, endings: Vec<String> },
}

/// The steps of a JSON pointer.
pub fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}

impl Pattern {
    pub fn new(pointer: &str) -> Self {
        Self(steps(pointer).map(Step::new).collect())
    }

    pub fn matches(&self, path: &[impl AsRef<str>]) -> bool {
        matches(&self.0, path)
    }

    /// Whether it may match `path` or something below it.
    pub fn may_match_within(&self, path: &[impl AsRef<str>]) -> bool {
        let fixed = self.0.iter().take_while(|step| !matches!(step, Step::AnySteps)).count();
        (fixed < self.0.len() || fixed >= path.len())
            && self.0[..fixed].iter().zip(path).all(|(wanted, step)| wanted.fits(step.as_ref()))
    }
}

impl Step {
    fn new(text: String) -> Self {
        if text == "**" {
            return Self::AnySteps;
        }
        let (endings, mut names): (Vec<_>, Vec<_>) = text.split('|').partition_map(|one| {
            one.strip_prefix('*').map_or(Either::Right(one.into()), |end| Either::Left(end.into()))
        });
        // A key may itself hold a bar.
        names.extend(text.contains('|').then_some(text));
        Self::One { names, endings }
    }

    fn fits(&self, step: &str) -> bool {
        let Self::One { names, endings } = self else { return true };
        endings.iter().any(|end| end.is_empty() || step.ends_with(end.as_str()))
            || names.iter().any(|name| name == step)
    }
}

fn matches(pattern: &[Step], path: &[impl AsRef<str>]) -> bool {
    // From the end, where most paths fail at once.
    match (pattern, path) {
        ([], _) => path.is_empty(),
        ([above @ .., Step::AnySteps], _) => {
            (0..=path.len()).any(|depth| matches(above, &path[..depth]))
        }
        ([above @ .., last], [parents @ .., step]) => {
            last.fits(step.as_ref()) && matches(above, parents)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_and_alternatives() {
        for (pattern, pointer, expected) in [
            ("/**", "", true),
            ("/*", "", false),
            ("/a/**", "/a/b/c", true),
            ("/**/args|*Args", "/a/b/extraArgs", true),
            ("/**/args|*Args", "/args/0", false),
            ("/a|b", "/a|b", true),
            ("/a~1b/*", "/a~1b/c", true),
        ] {
            let path: Vec<_> = steps(pointer).collect();
            assert_eq!(Pattern::new(pattern).matches(&path), expected, "{pattern} {pointer}");
        }
    }
}
