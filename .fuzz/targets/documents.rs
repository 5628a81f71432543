//! Merges generated documents, whose right merge is known to the byte.

#![no_main]
#![allow(dead_code, reason = "the tests use more of their generator")]

#[path = "../../tests/general/model.rs"]
mod model;
#[path = "../../tests/general/render.rs"]
mod render;

use trueup::merge::{Context, Driver};

libfuzzer_sys::fuzz_target!(|input: (u8, bool, u64)| {
    let (format, has_conflicts, seed) = input;
    let format = ["json", "jsonl", "yaml", "toml"][usize::from(format % 4)];
    let render::Case { inputs, merged: [expected, _] } = render::case(format, seed, has_conflicts);
    let [base, ours, theirs] = inputs.map(String::into_bytes);
    let merge = |name| {
        let driver = Driver::named(name).unwrap();
        driver.merge(&base, &ours, &theirs, &Context::default()).ok().map(|outcome| outcome.merged)
    };
    let expected = (!has_conflicts).then(|| expected.into_bytes());
    let merged = merge(format);
    // With no path, this driver is git's line merge. That may order two additions otherwise.
    let is_gits = || !has_conflicts && merged.is_some() && merged == merge("lines");
    assert!(merged == expected || is_gits(), "{format}, seed {seed}");
});
