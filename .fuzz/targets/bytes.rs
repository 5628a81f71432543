//! Merges any three texts, and judges a clean result with parsers that the drivers do not use.

#![no_main]

mod common;

use common::{is_line_merge, merge, parse, versions};
use serde_json::Value;
use trueup::merge::Driver;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&first, rest)) = input.split_first() else { return };
    let format = ["json", "jsonl", "yaml", "toml"][usize::from(first % 4)];
    let versions = versions(rest);
    if let Some(merged) = merge(Driver::named(format).unwrap(), "", &versions)
        && let [Some(o), Some(a), Some(b)] = versions.each_ref().map(|text| parse(format, text))
        && !is_line_merge(&merged, &versions)
    {
        let merged = parse(format, &merged).expect("the result parses");
        assert_keeps_changes([&o, &a, &b, &merged].map(Some));
    }
});

fn assert_keeps_changes(values @ [base, ours, theirs, merged]: [Option<&Value>; 4]) {
    let maps = values.map(|value| value.and_then(Value::as_object));
    // Items that are equal here, such as `0x10` and `16`, may be two to the driver.
    let are_lists = [ours, theirs].iter().all(|value| value.is_some_and(Value::is_array));
    if let [_, Some(_), Some(_), Some(_)] = maps {
        for key in maps.iter().flatten().flat_map(|map| map.keys()) {
            assert_keeps_changes(values.map(|value| value?.get(key)));
        }
    } else if !are_lists && (ours == theirs || theirs == base) {
        assert_eq!(merged, ours);
    } else if !are_lists && ours == base {
        assert_eq!(merged, theirs);
    } else {
        let [base, ours, theirs, merged] = values.map(|value| value.map_or(vec![], scalars));
        for added in ours.iter().chain(&theirs).filter(|scalar| !base.contains(scalar)) {
            assert!(merged.contains(added), "lost {added}");
        }
        for scalar in &merged {
            assert!(ours.contains(scalar) || theirs.contains(scalar), "made up {scalar}");
        }
    }
}

/// A string counts word by word, since the lines of a folded one merge too.
fn scalars(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        Value::Object(members) => members.values().flat_map(scalars).collect(),
        Value::String(text) => text.split_whitespace().map(String::from).collect(),
        other => vec![other.as_f64().map_or(other.to_string(), |number| number.abs().to_string())],
    }
}
