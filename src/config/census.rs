//! The `census` section.

use schemars::JsonSchema;
use serde::Deserialize;

use super::RepoPath;
use crate::glob::Globs;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Census {
    /// The file that holds the census.
    pub output: RepoPath,
    /// The folder that holds the tests.
    pub tests: RepoPath,
    /// The test files that `trueup select --tests` may print.
    pub runnable: Globs,
    /// The paths whose consumers are recorded.
    pub watch: Globs,
    /// The folders that imports start from; `.` for a flat layout.
    pub import_roots: Vec<RepoPath>,
    /// The list of test modules, used when it is tracked.
    pub registry: RepoPath,
    /// The workflow or file with the `dorny/paths-filter` filters, used when it is tracked.
    pub router: RepoPath,
    /// The file that `trueup census capture` writes, used when it is tracked.
    pub runtime: RepoPath,
    /// The command that `trueup census capture` runs.
    pub capture: Option<Vec<String>>,
    /// Changed paths that need no test.
    pub ignore: Globs,
}

impl Default for Census {
    fn default() -> Self {
        Self {
            output: RepoPath::built_in(".github/ci-consumer-census.json"),
            tests: RepoPath::built_in("tests"),
            runnable: Globs::built_in(&["**/test*.py", "**/*_test.py"]),
            watch: Globs::built_in(&["src/**", "packs/**"]),
            import_roots: vec![RepoPath::built_in("src")],
            registry: RepoPath::built_in(".github/ci-module-registry.yml"),
            router: RepoPath::built_in(".github/workflows/ci-router.yml"),
            runtime: RepoPath::built_in(".github/ci-consumer-runtime.json"),
            capture: None,
            ignore: Globs::default(),
        }
    }
}
