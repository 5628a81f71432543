//! Patterns for the inventory, from each language's custom of naming test files.

use itertools::Itertools;

use crate::glob::Globs;
use crate::repo::Snapshot;

/// A language with its patterns. Those in one list are rival customs, the more telling first.
const CUSTOMS: [(&str, &[&[&str]]); 6] = [
    (
        "JavaScript or TypeScript",
        &[&[
            "**/*.{test,spec}.{js,jsx,cjs,mjs,ts,tsx,cts,mts}",
            "**/__tests__/**/*.{js,jsx,cjs,mjs,ts,tsx,cts,mts}",
            "{test,tests,packages/*/test}/**/*.{js,cjs,mjs,ts}",
        ]],
    ),
    ("Go", &[&["**/*_test.go"]]),
    ("Rust", &[&["**/tests/**/*.rs"], &["**/src/**/{test,tests,*_test,*_tests}.rs"]]),
    ("Java or Kotlin", &[&["**/src/test/**/*{Test,Tests}.{java,kt}"]]),
    ("Ruby", &[&["**/spec/**/*_spec.rb"], &["**/test/**/*_test.rb"]]),
    ("PHP", &[&["**/{tests,Tests}/**/*Test.php"]]),
];

/// Folders of other people's code, and of what tests use.
const NOT_TESTS: [&str; 8] = [
    "node_modules",
    "vendor",
    "third_party",
    "testdata",
    "fixtures",
    "__fixtures__",
    "test/support",
    "test/helpers",
];

#[derive(Default)]
pub struct TestFiles {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// The number of files of each language that has any.
    pub counts: Vec<(&'static str, usize)>,
}

impl TestFiles {
    /// Takes those of the patterns that match something.
    pub fn add(
        &mut self,
        snapshot: &Snapshot,
        language: &'static str,
        patterns: impl Iterator<Item = String>,
    ) {
        let patterns =
            patterns.filter(|it| count(snapshot, &[it], &self.exclude) > 0).collect_vec();
        if !patterns.is_empty() {
            self.counts.push((language, count(snapshot, &patterns, &self.exclude)));
            self.include.extend(patterns);
        }
    }

    pub fn add_other_languages(&mut self, snapshot: &Snapshot) {
        let folders = NOT_TESTS.map(|name| format!("**/{name}/**"));
        // A Python project's `tests` folder may hold scripts for the pages that it tests.
        let has_javascript = snapshot.get("package.json").is_some() && self.include.is_empty();
        let is_possible = |pattern: &&str| has_javascript || pattern.starts_with("**");
        for (language, lists) in CUSTOMS {
            let followed = lists.iter().filter_map(|rivals| {
                let rivals = rivals.iter().copied().filter(is_possible);
                let counts = rivals.map(|it| (it, count(snapshot, &[it], &folders))).collect_vec();
                let most = counts.iter().map(|(_, files)| *files).max().filter(|most| *most > 0)?;
                counts.into_iter().find(|(_, files)| 2 * files >= most).map(|(it, _)| it)
            });
            let followed = followed.collect_vec();
            let all = count(snapshot, &followed, &[]);
            let matters = |it: &&String| count(snapshot, &followed, &[it.to_string()]) < all;
            let needed = folders.iter().filter(matters).cloned();
            self.exclude = self.exclude.drain(..).chain(needed).unique().collect();
            self.add(snapshot, language, followed.into_iter().map(String::from));
        }
    }
}

fn count(snapshot: &Snapshot, include: &[impl AsRef<str>], exclude: &[String]) -> usize {
    let (Ok(include), Ok(exclude)) = (Globs::new(include), Globs::new(exclude)) else { return 0 };
    snapshot.matching(&include).filter(|entry| !exclude.is_match(entry.path)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_custom_counts_the_tests_and_not_what_they_use() {
        for (paths, counts, exclude) in [
            ("src/a.test.ts src/b.spec.tsx src/__tests__/util.ts src/a.ts", &[2][..], ""),
            ("__tests__/a.js __tests__/b.js __tests__/c.js x.test.js", &[3], ""),
            ("package.json test/a.js test/fixtures/b.js", &[1], "**/fixtures/**"),
            ("tests/page.js", &[], ""),
            ("a_test.go x/b_test.go vendor/y/c_test.go web/d.test.js", &[1, 2], "**/vendor/**"),
            ("tests/cli.rs crates/a/tests/b/main.rs src/x/tests.rs src/lib.rs", &[3], ""),
            ("node_modules/a/b.test.js", &[], ""),
        ] {
            let mut tests = TestFiles::default();
            tests.add_other_languages(&Snapshot::of_paths(paths.split(' ')));
            assert_eq!(tests.counts.iter().map(|it| it.1).collect_vec(), counts, "{paths}");
            assert_eq!(tests.exclude.join(" "), exclude, "{paths}");
        }
    }
}
