//! Merges any three texts with the drivers that bring rules of their own to the engine.

#![no_main]

mod versions;

use std::collections::BTreeSet;

use serde_json::{Deserializer, Value};
use trueup::merge::{Context, Driver};
use versions::versions;

const DRIVERS: [&str; 8] = [
    "changelog",
    "traces",
    "event-log",
    "meta",
    "issue-matrix",
    "acceptance-matrix",
    "decision-index",
    "allowlist",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&first, rest)) = input.split_first() else { return };
    let driver = Driver::named(DRIVERS[usize::from(first % 8)]).unwrap();
    let [base, ours, theirs] = versions(rest);
    let merged = match driver.merge(&base, &ours, &theirs, &Context::default()) {
        Ok(outcome) => outcome.merged,
        Err(conflict) => {
            assert!(!conflict.reason.is_empty());
            assert!(conflict.marked.windows(7).any(|text| text == b"======="));
            return;
        }
    };
    match driver.name {
        "allowlist" => {}
        "changelog" | "traces" => {
            let [base, ours, theirs, merged] = [&base, &ours, &theirs, &merged].map(|it| words(it));
            let lost = &(&(&ours | &theirs) - &base) - &merged;
            assert!(lost.is_empty(), "lost {lost:?}");
        }
        _ => {
            // Numbers may be too large for serde_json; they keep their spelling.
            for document in Deserializer::from_slice(&merged).into_iter::<Value>() {
                assert!(
                    document.map_or_else(|e| e.to_string().contains("range"), |it| it.is_object())
                );
            }
            let again = driver.merge(&merged, &merged, &merged, &Context::default());
            assert!(again.is_ok_and(|again| again.merged == merged), "merging again changes it");
        }
    }
});

fn words(text: &[u8]) -> BTreeSet<String> {
    let words = text.split(|byte| !byte.is_ascii_lowercase()).filter(|word| word.len() > 2);
    words.map(|word| String::from_utf8_lossy(word).into()).collect()
}
