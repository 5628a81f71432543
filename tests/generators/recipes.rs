//! Each recipe of docs/generators.md, straight from the page, with its real tool.

use std::env;
use std::path::Path;

use super::script;
use crate::sandbox::Sandbox;

const PAGE: &str = include_str!("../../docs/generators.md");

/// What the tools need of the real user's set-up to find toolchains and trust registries.
const INHERITED: [&str; 3] = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_DIR", "SSL_CERT_FILE"];

/// Headings with their YAML.
fn recipes() -> impl Iterator<Item = (&'static str, &'static str)> {
    PAGE.split("\n### ").skip(1).map(|section| {
        let (_, rest) = section.split_once("```yaml\n").unwrap();
        (section.lines().next().unwrap(), rest.split_once("```").unwrap().0)
    })
}

/// `project` is the function of `recipes.sh` that makes a project for it.
fn follow(heading: &str, project: &str) {
    let repo = Sandbox::new();
    repo.write(".trueup.yml", recipes().find(|it| it.0 == heading).unwrap().1);
    repo.write("../recipes.sh", include_str!("recipes.sh"));
    let rustup = env::var("RUSTUP_HOME")
        .unwrap_or_else(|_| env::home_dir().unwrap().join(".rustup").display().to_string());
    let downloads = Path::new(env!("CARGO_TARGET_TMPDIR")).join("recipes").display().to_string();
    let inherited = INHERITED.into_iter().filter_map(|name| Some((name, env::var(name).ok()?)));
    let variables = inherited.chain([("RUSTUP_HOME", rustup), ("DOWNLOADS", downloads)]);
    let export = |(name, value): (_, String)| {
        format!("export {name}={}\n", shlex::try_quote(&value).unwrap())
    };
    script(
        &repo,
        &format!("{}. ~/recipes.sh; follow {project}", variables.map(export).collect::<String>()),
    );
}

macro_rules! recipe_tests {
    ($($project:ident: $heading:literal,)*) => {
        #[test]
        fn every_recipe_is_short_and_has_a_test() {
            assert_eq!(recipes().map(|it| it.0).collect::<Vec<_>>(), [$($heading),*]);
            assert!(recipes().all(|it| it.1.lines().count() <= 8));
        }
        $(
            #[test]
            #[ignore = "needs the programs of .ci/install-generators"]
            fn $project() {
                follow($heading, stringify!($project));
            }
        )*
    };
}

recipe_tests! {
    protos: "buf",
    schemas: "json-schema-to-typescript",
    table_of_contents: "doctoc",
    list_of_tests: "cog",
    charts: "helm-docs",
    go_module: "go generate",
    cargo_workspace: "cargo run",
    python_package: "A Python script that imports its project",
    python_dependencies: "uv export",
}
