//! JSON pointers with wildcards, which say where a rule holds.

/// The root is `""`. A step `**` is any number of steps, also none. In any other, `|` parts
/// alternatives, and a `*` at the start of one is any text: `/**/command|*Args`.
pub struct Pattern(Vec<String>);

const ANY_STEPS: &str = "**";

/// The steps of a JSON pointer.
pub fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}

impl Pattern {
    pub fn new(pointer: &str) -> Self {
        Self(steps(pointer).collect())
    }

    pub fn matches(&self, path: &[impl AsRef<str>]) -> bool {
        matches(&self.0, path)
    }

    /// Whether it may match `path` or something below it.
    pub fn may_match_within(&self, path: &[impl AsRef<str>]) -> bool {
        let fixed = self.0.iter().take_while(|&step| step != ANY_STEPS).count();
        (fixed < self.0.len() || fixed >= path.len())
            && self.0[..fixed].iter().zip(path).all(|(wanted, step)| fits(wanted, step.as_ref()))
    }
}

fn matches(pattern: &[String], path: &[impl AsRef<str>]) -> bool {
    // From the end, where most paths fail at once.
    match (pattern, path) {
        ([], _) => path.is_empty(),
        ([above @ .., last], _) if last == ANY_STEPS => {
            (0..=path.len()).any(|depth| matches(above, &path[..depth]))
        }
        ([above @ .., last], [parents @ .., step]) => {
            fits(last, step.as_ref()) && matches(above, parents)
        }
        _ => false,
    }
}

fn fits(wanted: &str, step: &str) -> bool {
    wanted == step
        || wanted.as_bytes().split(|&byte| byte == b'|').any(|one| match one {
            [b'*', end @ ..] => step.as_bytes().ends_with(end),
            _ => one == step.as_bytes(),
        })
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
