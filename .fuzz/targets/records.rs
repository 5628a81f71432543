//! Merges any three texts with the drivers that bring rules of their own to the engine.

#![no_main]

mod common;

use common::{assert_keeps_words, merge, versions};
use serde_json::{Deserializer, Value};
use trueup::merge::{Context, Driver};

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
    let versions = versions(rest);
    let Some(merged) = merge(driver, "", &versions) else { return };
    match driver.name {
        "allowlist" => {}
        "changelog" | "traces" => assert_keeps_words(&versions, &merged),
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
