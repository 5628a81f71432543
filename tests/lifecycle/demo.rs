//! `examples/demo.sh`, and the page that walks through the first ten minutes.

use crate::sandbox::{Sandbox, assert_contains};

#[test]
#[ignore = "needs npm"]
fn the_readme_shows_what_the_demo_prints() {
    let shown =
        Sandbox::new().sh(concat!("sh '", env!("CARGO_MANIFEST_DIR"), "/examples/demo.sh'"));
    assert_contains(&shown, "login.md search.md upload.md");
    assert_contains(include_str!("../../README.md"), shown.split_once("\n\n").unwrap().1);
}

#[test]
#[ignore = "needs npm"]
fn the_first_ten_minutes_end_in_a_true_merge() {
    let repo = Sandbox::new();
    repo.sh(r#"echo '{"name": "app"}' >package.json; mkdir docs; touch docs/login.md
        git add .; git commit -qm start"#);
    let blocks = include_str!("../../docs/first-ten-minutes.md").split("```").skip(1).step_by(2);
    for (language, text) in blocks.map(|block| block.split_once('\n').unwrap()) {
        if language == "yaml" {
            repo.write(".trueup.yml", repo.read(".trueup.yml") + text);
        } else {
            // The programs under test stand in for the package.
            repo.sh(&text.replace("npm install --save-dev trueup\n", "").replace("npx ", ""));
        }
    }
    assert_eq!(repo.sh("git show HEAD:INDEX | xargs"), "login.md search.md upload.md");
    assert_eq!(repo.sh("git rev-parse HEAD^2"), repo.sh("git rev-parse search"));
}
