//! Files that a repository's own commands make.

mod approval;
mod faults;
mod installing;
mod output;
mod products;
mod recipes;
mod released;

use crate::sandbox::Sandbox;

/// Runs shell lines that know the words of whole merges, and those of `words.sh`.
#[track_caller]
fn script(repo: &Sandbox, lines: &str) -> String {
    repo.write("../generator-words.sh", include_str!("words.sh"));
    crate::trees::script(repo, &format!(". ~/generator-words.sh\n{lines}"))
}

/// Tests of the form `name: "shell lines";`, each in an empty repository.
macro_rules! scripts {
    ($($name:ident: $lines:literal;)*) => {$(
        #[test]
        fn $name() {
            crate::generators::script(&crate::sandbox::Sandbox::new(), $lines);
        }
    )*};
}
use scripts;
