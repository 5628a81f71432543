//! The `trueup` command as a whole.

mod check;
mod config;
mod reference;
mod write;

use crate::sandbox::Sandbox;

const OUTPUT: &str = "tests/test-inventory.json";

/// One committed test with a true inventory, and a second test that is only staged.
fn stale_repo() -> Sandbox {
    let repo = Sandbox::new();
    repo.stage(&[(".trueup.yml", "inventory:\n"), ("tests/test_a.sh", "")]);
    repo.sh("trueup write; git commit -qm one");
    repo.stage(&[("tests/test_b.sh", "")]);
    repo
}
