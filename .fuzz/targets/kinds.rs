//! Merges any three texts as a file that is known by its path: lock files, files of lines, profiles.

#![no_main]

mod common;

use common::{assert_keeps_words, is_line_merge, merge, parse, versions};
use trueup::merge::{Driver, Family};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return };
    let Ok(path) = str::from_utf8(&input[..end]) else { return };
    let Some(driver) = Driver::for_path(path).filter(|it| it.family == Family::General) else {
        return;
    };
    let versions = versions(&input[end + 1..]);
    let Some(merged) = merge(driver, path, &versions) else { return };
    if is_line_merge(&merged, &versions) {
        return;
    }
    // A lock file may rightly lose a package that nothing needs any more.
    if driver.name == "lines" && !path.ends_with(".lock") {
        assert_keeps_words(&versions, &merged);
    }
    if versions.iter().all(|text| parse(driver.name, text).is_some()) {
        assert!(parse(driver.name, &merged).is_some(), "the result does not parse");
    }
});
