//! Generated documents with random layouts, comments and edits. `TRUEUP_CASES` sets how many.

use super::render::{Case, case};
use super::{FORMATS, merge, resolve};

fn cases(has_conflicts: bool) -> impl Iterator<Item = (&'static str, String, Case)> {
    let count = std::env::var("TRUEUP_CASES").map_or(100, |count| count.parse().unwrap());
    (0..count).flat_map(move |seed| {
        FORMATS.map(|format| {
            (format, format!("{format}, seed {seed}"), case(format, seed, has_conflicts))
        })
    })
}

#[track_caller]
fn assert_same(found: &str, expected: &str, name: &str) {
    let diff = || similar::TextDiff::from_lines(expected, found).unified_diff().to_string();
    assert!(found == expected, "{name}\n{}", diff());
}

fn is_valid(format: &str, text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}');
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    match format {
        "json" => jsonc_parser::parse_to_value(text, &options).is_ok(),
        "jsonl" => text.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()),
        "yaml" => serde_yaml::from_str::<serde_yaml::Value>(text).is_ok(),
        _ => text.parse::<toml::Table>().is_ok(),
    }
}

#[test]
fn separate_edits_merge_to_the_very_bytes_that_making_both_gives() {
    for (format, name, Case { inputs: [base, ours, theirs], merged: [expected, _] }) in cases(false)
    {
        assert!(is_valid(format, &expected), "{name}\n{expected}");
        let merged = merge(format, [&base, &ours, &theirs]);
        assert_same(&merged.unwrap_or_else(|(_, why)| panic!("{name}: {why}")), &expected, &name);
    }
}

#[test]
fn merging_a_side_again_changes_nothing() {
    for (format, name, Case { inputs: [base, _, theirs], merged: [merged, _] }) in cases(false) {
        let again = merge(format, [&base, &merged, &theirs]);
        assert_same(&again.unwrap_or_else(|(_, why)| panic!("{name}: {why}")), &merged, &name);
    }
}

#[test]
fn markers_hold_only_what_is_contested_and_any_choice_is_valid() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (format, name, Case { inputs: [base, ours, theirs], merged }) in cases(true) {
        let (marked, reason) = merge(format, [&base, &ours, &theirs]).expect_err(&name);
        assert!(reason.contains(r#": ours "Ours", theirs "Theirs", base "#), "{name}: {reason}");
        for (expected, takes_theirs) in merged.iter().zip([false, true]) {
            let bare = |text: &str| text.trim_start_matches('\u{feff}').trim_end().to_owned();
            assert_same(&bare(&resolve(&marked, || takes_theirs)), &bare(expected), &name);
        }
        assert!(is_valid(format, &resolve(&marked, || rng.bool())), "{name}\n{marked}");
    }
}

#[test]
fn a_side_that_changes_the_line_endings_loses_nothing() {
    for (format, name, Case { inputs, merged: [expected, _] }) in cases(false).take(80) {
        let [base, ours, theirs] = inputs.map(|text| text.replace("\r\n", "\n"));
        let merged = merge(format, [&base, &ours, &theirs.replace('\n', "\r\n")]).expect(&name);
        assert_same(&merged, &expected.replace("\r\n", "\n").replace('\n', "\r\n"), &name);
    }
}
