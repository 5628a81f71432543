//! Where a repository keeps its tests and its Python sources, judged from the tracked paths.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::test_files::TestFiles;
use crate::glob::Globs;
use crate::repo::Snapshot;
use crate::text::file_name_str;

const TEST_FOLDERS: [&str; 3] = ["tests", "test", "testing"];
const PYTHON_TESTS: [&str; 2] = ["test*.py", "*_test.py"];
const SHELL_TESTS: [&str; 6] =
    ["test*.sh", "*_test.sh", "*-test.sh", "*.test.sh", "t[0-9]*.sh", "*.bats"];

/// Folders that hold packages without being one.
const SOURCE_FOLDERS: [&str; 3] = ["src", "lib", "python"];
const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// Python that is not the product.
const SIDE_FOLDERS: [&str; 14] = [
    "bench",
    "benches",
    "benchmarks",
    "ci",
    "doc",
    "docs",
    "example",
    "examples",
    "node_modules",
    "scripts",
    "third_party",
    "tools",
    "vendor",
    "venv",
];
const SIDE_MODULES: [&str; 5] =
    ["conftest.py", "noxfile.py", "setup.py", "tasks.py", "versioneer.py"];

#[derive(Default)]
pub struct Survey {
    /// The folder of the Python tests; empty for the root.
    pub python_tests: Option<String>,
    /// A top-level folder that is meant for tests.
    pub test_folder: Option<String>,
    pub tests: TestFiles,
    /// Empty for the root.
    pub import_roots: BTreeSet<String>,
    pub source_patterns: BTreeSet<String>,
}

impl Survey {
    pub fn of(snapshot: &Snapshot) -> Self {
        let files = snapshot.entries().filter(|entry| entry.is_file());
        let paths: Vec<_> = files.filter_map(|entry| str::from_utf8(entry.path).ok()).collect();
        let mut survey = Self { python_tests: python_tests_folder(&paths), ..Self::default() };
        let shell_tests = tests_folder(&paths, &SHELL_TESTS).filter(|it| is_in_test_folder(it));
        for (language, folder, names) in [
            ("Python", &survey.python_tests, &PYTHON_TESTS[..]),
            ("shell", &shell_tests, &SHELL_TESTS),
        ] {
            let Some(folder) = folder else { continue };
            let below = everything_in(folder) + "/";
            survey.tests.add(snapshot, language, names.iter().map(|name| format!("{below}{name}")));
        }
        survey.tests.add_other_languages(snapshot);
        let mut folders = survey.python_tests.iter().chain(&shell_tests);
        survey.test_folder = folders.find(|it| TEST_FOLDERS.contains(&it.as_str())).cloned();
        survey.find_sources(snapshot, &paths);
        survey
    }

    fn find_sources(&mut self, snapshot: &Snapshot, paths: &[&str]) {
        let sources =
            paths.iter().filter(|path| path.ends_with(".py") && !is_outside_product(path));
        let (placed, loose): (Vec<_>, Vec<_>) =
            sources.map(|path| (*path, import_root(snapshot, path))).partition(|it| it.1.is_some());
        // Modules beside a flat package belong to it; otherwise loose files are scripts.
        let is_flat = placed.iter().any(|(_, root)| *root == Some(""));
        let loose = loose
            .into_iter()
            .filter(|(path, _)| placed.is_empty() || (is_flat && !path.contains('/')));
        for (path, root) in placed.iter().copied().chain(loose) {
            let root = root.unwrap_or_default();
            let top = ancestors(path).take_while(|folder| *folder != root).last();
            self.source_patterns.insert(match top {
                _ if SOURCE_FOLDERS.contains(&file_name_str(root)) => everything_in(root),
                Some(package) => everything_in(package),
                None => join(&globset::escape(root), "*.py"),
            });
            self.import_roots.insert(root.into());
        }
    }
}

/// A test outside this folder would never be selected, and each application of a Django project,
/// also the next one, may have tests of its own.
fn python_tests_folder(paths: &[&str]) -> Option<String> {
    let folder = tests_folder(paths, &PYTHON_TESTS)?;
    let names = Globs::built_in(&["test_*.py", "*_test.py", "tests.py"]);
    let is_elsewhere = |path: &&str| {
        names.is_match(file_name_str(path))
            && !ancestors(path).any(|it| it == folder || is_side_folder(it))
    };
    let has_others = paths.iter().any(is_elsewhere);
    let mut around = [folder.as_str()].into_iter().chain(ancestors(&folder));
    let django_project = around.find(|it| paths.contains(&join(it, "manage.py").as_str()));
    let wider = match TEST_FOLDERS.contains(&folder.as_str()) {
        true => django_project.filter(|_| has_others),
        false => django_project.or(has_others.then_some("")),
    };
    Some(wider.unwrap_or(&folder).into())
}

/// The top-level test folder with the most such files; failing that, the deepest folder that holds
/// all those of the top-level folder with the most.
fn tests_folder(paths: &[&str], names: &[&str]) -> Option<String> {
    let names = Globs::built_in(names);
    let tests = paths.iter().filter(|path| names.is_match(file_name_str(path)));
    let groups = tests.into_group_map_by(|path| path.split_once('/').map_or("", |it| it.0));
    let groups = groups.into_iter().filter(|(top, _)| !is_side_folder(top));
    let (top, tests) =
        groups.max_by_key(|(top, tests)| (TEST_FOLDERS.contains(top), tests.len(), *top))?;
    if TEST_FOLDERS.contains(&top) {
        return Some(top.into());
    }
    // A module such as `pkg/testing.py` is not a test, where a folder says which ones are.
    let in_folders: Vec<_> = tests.iter().copied().filter(|path| is_in_test_folder(path)).collect();
    let plainly_named = tests.into_iter().filter(|path| {
        file_name_str(path).contains('_') || file_name_str(path).starts_with("tests.")
    });
    let tests = if in_folders.is_empty() { plainly_named.collect() } else { in_folders };
    let holds_all = |folder: &&str| tests.iter().all(|path| ancestors(path).contains(folder));
    let deepest = ancestors(tests.first()?).find(holds_all)?;
    let named = [deepest]
        .into_iter()
        .chain(ancestors(deepest))
        .find(|it| TEST_FOLDERS.contains(&file_name_str(it)));
    Some(named.unwrap_or(deepest).into())
}

/// The folder from which this file is imported, unless it lies in no package or source folder.
fn import_root<'p>(snapshot: &Snapshot, path: &'p str) -> Option<&'p str> {
    let has = |folder: &str, file| snapshot.get(join(folder, file)).is_some();
    let Some(package) =
        ancestors(path).filter(|it| !it.is_empty() && has(it, "__init__.py")).last()
    else {
        return ancestors(path).filter(|folder| file_name_str(folder) == "src").last();
    };
    // Folders between the root and the package are namespace packages.
    let is_root = |folder: &&str| {
        SOURCE_FOLDERS.contains(&file_name_str(folder))
            || PROJECT_FILES.iter().any(|file| has(folder, file))
    };
    ancestors(package).find(is_root).or_else(|| ancestors(package).next())
}

fn is_outside_product(path: &str) -> bool {
    match path.split_once('/') {
        Some((top, _)) => is_side_folder(top) || is_in_test_folder(path),
        None => {
            SIDE_MODULES.contains(&path) || path.starts_with("test") || path.ends_with("_test.py")
        }
    }
}

fn is_side_folder(name: &str) -> bool {
    name.starts_with('.') || SIDE_FOLDERS.contains(&name)
}

fn is_in_test_folder(path: &str) -> bool {
    path.split('/').any(|name| TEST_FOLDERS.contains(&name))
}

/// From the nearest folder up to the root, which is empty.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""])
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

fn everything_in(folder: &str) -> String {
    join(&globset::escape(folder), "**")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tests' folder, their patterns, the import roots and the sources' patterns.
    fn found(paths: &str) -> String {
        let survey = Survey::of(&Snapshot::of_paths(paths.split(' ')));
        let roots = survey.import_roots.iter().map(|root| if root.is_empty() { "." } else { root });
        format!(
            "{} | {} | {} | {}",
            survey.python_tests.as_deref().unwrap_or("none"),
            survey.tests.include.join(" "),
            roots.format(" "),
            survey.source_patterns.iter().format(" ")
        )
    }

    #[test]
    fn common_layouts_need_no_editing() {
        for (paths, expected) in [
            (
                "setup.py docs/conf.py src/app/__init__.py tests/__init__.py tests/unit/test_a.py",
                "tests | tests/**/test*.py | src | src/**",
            ),
            (
                "app/__init__.py app/test/client.py scripts/x.py extras/y.py test/a_test.py",
                "test | test/**/*_test.py | . | app/**",
            ),
            ("src/one.py testing/test_a.py", "testing | testing/**/test*.py | src | src/**"),
            (
                "app/__init__.py app/testing.py app/tests/unit/test_a.py docs/test_docs.py",
                "app/tests | app/tests/**/test*.py | . | app/**",
            ),
            (
                "app/__init__.py app/a/tests/test_a.py app/b/tests/test_b.py",
                "app | app/**/test*.py | . | app/**",
            ),
            (
                "pyproject.toml corp/cloud/app/__init__.py tests/test_a.py",
                "tests | tests/**/test*.py | . | corp/**",
            ),
            (
                "libs/a/src/a/__init__.py libs/b/setup.py libs/b/b/__init__.py tests/test_a.py",
                "tests | tests/**/test*.py | libs/a/src libs/b | libs/a/src/** libs/b/b/**",
            ),
            ("lib/app/__init__.py test/test_a.py", "test | test/**/test*.py | lib | lib/**"),
            ("six.py setup.py test_six.py", " | **/test*.py | . | *.py"),
            (
                "a/__init__.py a/tests.py b/__init__.py b/tests/test_b.py",
                " | **/test*.py | . | a/** b/**",
            ),
            (
                "manage.py a/__init__.py a/tests.py tests/test_b.py",
                " | **/test*.py | . | *.py a/**",
            ),
            (
                "manage.py a/__init__.py tests/test_b.py",
                "tests | tests/**/test*.py | . | *.py a/**",
            ),
            (
                "web/manage.py web/a/__init__.py web/a/tests/test_a.py",
                "web | web/**/test*.py | web | web/a/**",
            ),
            ("app/__init__.py app/testing.py", "none |  | . | app/**"),
            (
                "bin/tool test.sh tests/test_a.sh tests/b.bats",
                "none | tests/**/test*.sh tests/**/*.bats |  | ",
            ),
            (
                "test/helper.sh test/a-test.sh test/t0001-b.sh",
                "none | test/**/*-test.sh test/**/t[0-9]*.sh |  | ",
            ),
            ("src/main.rs test.sh", "none |  |  | "),
        ] {
            assert_eq!(found(paths), expected, "{paths}");
        }
    }
}
