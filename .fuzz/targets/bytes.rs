//! Merges any three texts, and judges a clean result with parsers that the drivers do not use.

#![no_main]

mod versions;

use serde_json::Value;
use trueup::merge::{Context, Driver};
use versions::versions;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&first, rest)) = input.split_first() else { return };
    let format = ["json", "jsonl", "yaml", "toml"][usize::from(first % 4)];
    let [base, ours, theirs] = versions(rest);
    let merge =
        |name| Driver::named(name).unwrap().merge(&base, &ours, &theirs, &Context::default());
    match merge(format) {
        Err(conflict) => {
            assert!(!conflict.reason.is_empty());
            assert!(conflict.marked.windows(7).any(|text| text == b"======="));
        }
        // With no generator, this driver is git's line merge, whose sound results must stand.
        Ok(outcome) if merge("generated").is_ok_and(|git| git.merged == outcome.merged) => {}
        Ok(outcome) => {
            if let [Some(o), Some(a), Some(b)] = [&base, &ours, &theirs].map(|v| parse(format, v)) {
                let merged = parse(format, &outcome.merged).expect("the result parses");
                assert_keeps_changes([&o, &a, &b, &merged].map(Some));
            }
        }
    }
});

fn parse(format: &str, bytes: &[u8]) -> Option<Value> {
    let text = str::from_utf8(bytes).ok()?;
    match format {
        "json" => serde_json::from_str(text).ok(),
        "jsonl" => {
            let lines = text.lines().filter(|line| !line.trim_ascii().is_empty());
            lines.map(|line| serde_json::from_str::<Value>(line).ok()).collect()
        }
        // An alias spreads one change to many places, a tag would become a key, and a final newline
        // may end a block scalar.
        "yaml" if text.contains(['*', '!']) || !text.ends_with('\n') => None,
        "yaml" => serde_json::to_value(serde_yaml::from_str::<serde_yaml::Value>(text).ok()?).ok(),
        _ => serde_json::to_value(text.parse::<toml::Table>().ok()?).ok(),
    }
}

fn assert_keeps_changes(values @ [base, ours, theirs, merged]: [Option<&Value>; 4]) {
    if ours == theirs || theirs == base {
        assert_eq!(merged, ours);
    } else if ours == base {
        assert_eq!(merged, theirs);
    } else if let (Some(Value::Object(ours)), Some(Value::Object(theirs))) = (ours, theirs) {
        for key in ours.keys().chain(theirs.keys()) {
            assert_keeps_changes(values.map(|value| value?.get(key)));
        }
    } else {
        let [base, ours, theirs, merged] = values.map(|value| value.map_or(vec![], scalars));
        for added in ours.iter().chain(&theirs).filter(|scalar| !base.contains(scalar)) {
            assert!(merged.contains(added), "lost {added}");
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
