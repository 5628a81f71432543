//! Whole merges: `trueup merge`, drivers that ask for the merged tree, `solve`, `replay`, and
//! `check` on merge commits.

mod audit;
mod drivers;
mod equal_sides;
mod merge;
mod model;
mod replay;
mod solve;

use crate::sandbox::Sandbox;

/// A repository that knows the words of `words.sh`.
pub fn script(repo: &Sandbox, lines: &str) -> String {
    repo.write("../words.sh", include_str!("words.sh"));
    repo.sh(&format!(". ~/words.sh\n{lines}"))
}

/// Tests of the form `name: "shell lines";`, each in an empty repository.
macro_rules! scripts {
    ($($name:ident: $lines:literal;)*) => {$(
        #[test]
        fn $name() {
            crate::trees::script(&crate::sandbox::Sandbox::new(), $lines);
        }
    )*};
}
use scripts;
