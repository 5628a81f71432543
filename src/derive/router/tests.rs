use itertools::Itertools;

use super::pattern::Pattern;
use super::*;

const WORKFLOW: &str = "\
on: push
jobs:
  changes:
    steps:
      - uses: actions/checkout@v5
      - uses: dorny/paths-filter@v3
        with:
";

fn load(text: &str) -> Result<Vec<Group>> {
    let read =
        |path: &RepoPath| Ok((path.as_str() == "ci/filters.yml").then(|| b"#\nown: a/**".to_vec()));
    workflow::groups(&RepoPath::built_in("ci.yml"), text.as_bytes(), read)
}

/// A workflow whose filters start on line 10.
fn inline(quantifier: &str, filters: &str) -> String {
    let filters = filters.lines().map(|line| format!("            {line}\n")).join("");
    format!(
        "{WORKFLOW}          predicate-quantifier: {quantifier}\n          filters: |\n{filters}"
    )
}

fn matched(group: &Group, change: Change) -> String {
    let paths = ["a/x.py", "a/x.md", "b/x.py", "b/x.md"];
    paths.iter().filter(|path| group.matches(path.as_bytes(), change)).join(" ")
}

#[test]
fn filters_are_found_inline_in_a_named_file_or_alone() {
    let places = |text: &str| {
        load(text)
            .unwrap()
            .iter()
            .map(|it| format!("{}:{} {}", it.file, it.line, it.name))
            .join(", ")
    };
    let workflow = inline("some", "# note\none: ['two']\n\ntwo:\n  - b/**");
    assert_eq!(places(&workflow), "ci.yml:11 one, ci.yml:13 two");
    assert_eq!(places(&format!("\u{feff}{}", workflow.replace('\n', "\r\n"))), places(&workflow));
    assert_eq!(
        places(&format!("{WORKFLOW}          filters: ./ci/filters.yml")),
        "ci/filters.yml:2 own"
    );
    assert_eq!(places("jobs:\n  - a/**\n3: b"), "ci.yml:1 jobs, ci.yml:3 3");
}

#[test]
fn quantifiers_combine_patterns_as_the_action_does() {
    let of = |quantifier, filters| {
        matched(&load(&inline(quantifier, filters)).unwrap()[0], Change::Modified)
    };
    assert_eq!(of("some", "g: [a/**, '!**/*.md']"), "a/x.py a/x.md b/x.py");
    assert_eq!(of("every", "g: [a/**, '!**/*.md']"), "a/x.py");
    assert_eq!(of("every", "g: [a/**, b/**]"), "");
    assert_eq!(of("every", "g: [modified: [a/**, b/**], '**.md']"), "a/x.md b/x.md");
    assert_eq!(of("some-with-excludes", "g: [a/**, '!**/*.md', b/**]"), "a/x.py b/x.py");
    assert_eq!(of("some-with-excludes", "g: ['!**/*.md']"), "");
}

#[test]
fn anchors_are_flattened_and_kinds_of_change_limit_a_pattern() {
    let groups = load("one: &one [a/*.py]\ntwo: [*one, {Added | deleted: b/**}]").unwrap();
    assert_eq!(matched(&groups[1], Change::Modified), "a/x.py");
    assert_eq!(matched(&groups[1], Change::Added), "a/x.py b/x.py b/x.md");
    assert_eq!(groups[1].patterns().map(Pattern::as_str).collect_vec(), ["a/*.py", "b/**"]);
}

#[test]
fn a_malformed_router_is_an_error_with_its_line() {
    let cases = [
        (
            inline("some", "a: [a]\nb:\n  - ok\n  - a|b/c"),
            "ci.yml:13: cannot evaluate the pattern `a|b/c`",
        ),
        (inline("some", "a: [a]\nb:\n  - *.py"), "ci.yml:12:"),
        (inline("some", "a: [a]\nb:"), "ci.yml:11: the group `b`"),
        (inline("some", "a: [a]\nb:\n  - !docs/**"), "ci.yml:11: the group `b`"),
        (inline("some", "a:\n  - changed: a"), "ci.yml:11: `changed`"),
        (inline("some", "a: [a]\na: [b]"), "duplicate entry"),
        (inline("some", "- a\n- b"), "ci.yml:10: no filters"),
        (inline("all", "a: [a]"), "ci.yml:8: unknown predicate-quantifier"),
        (format!("{WORKFLOW}          filters: gone.yml"), "ci.yml:8: the filters file `gone.yml`"),
        (format!("{WORKFLOW}          filters: {{a: b}}"), "ci.yml:6: this step has no text"),
        (WORKFLOW.replace("dorny", "other"), "no step uses dorny/paths-filter"),
        (String::new(), "ci.yml:1: no filters"),
    ];
    for (text, expected) in cases {
        let error = format!("{:#}", load(&text).unwrap_err());
        assert!(error.contains(expected), "no {expected:?} in {error:?}");
    }
}
