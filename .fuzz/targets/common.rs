//! One input as base, ours and theirs, and what holds of every merge.

#![allow(dead_code, reason = "each target uses a part")]

use std::collections::BTreeSet;

use serde_json::Value;
use trueup::merge::{Cause, Context, Driver, FavouredSide};

pub type Versions = [Vec<u8>; 3];

/// The three share most of their text, as real versions do.
pub fn versions(input: &[u8]) -> Versions {
    let mut versions: Versions = Default::default();
    let mut owners = 7;
    for &byte in input {
        if (1..=7).contains(&byte) {
            owners = byte;
            continue;
        }
        (0..3).filter(|side| owners >> side & 1 == 1).for_each(|side| versions[side].push(byte));
    }
    versions
}

/// The clean result, if there is one. A conflict must be shown and explained, and `-X` must end it.
pub fn merge(driver: Driver, path: &str, [base, ours, theirs]: &Versions) -> Option<Vec<u8>> {
    let mut context = Context::new(path);
    let stopped = match driver.merge(base, ours, theirs, &context) {
        Ok(outcome) => return Some(outcome.merged),
        Err(stopped) => stopped,
    };
    assert!(stopped.cause != Cause::Bug && !stopped.reason.is_empty());
    assert!(stopped.marked.windows(7).any(|text| text == b"======="));
    context.favoured_side = Some(FavouredSide::Theirs);
    assert!(driver.merge(base, ours, theirs, &context).is_ok());
    None
}

/// Git's clean line merge stands where it is sound, and where a side does not parse.
pub fn is_line_merge(merged: &[u8], versions: &Versions) -> bool {
    merge(Driver::named("lines").unwrap(), "", versions).is_some_and(|gits| gits == merged)
}

/// The data, by a parser that the drivers do not use. `None` also where readers may disagree.
pub fn parse(format: &str, bytes: &[u8]) -> Option<Value> {
    let text = str::from_utf8(bytes).ok()?;
    // Unlike serde_json's own values, these refuse a repeated key instead of keeping the last.
    let json = |text| plain(serde_json::from_str(text).ok()?);
    match format {
        "json" => json(text),
        "jsonl" => text.lines().filter(|line| !line.trim_ascii().is_empty()).map(json).collect(),
        // An alias spreads one change to many places. The last three end a line only in YAML 1.1.
        "yaml" if text.contains(['*', '!', '\u{85}', '\u{2028}', '\u{2029}']) => None,
        // A final newline may end a block scalar, and libyaml skips a byte-order mark anywhere.
        "yaml" if !text.ends_with('\n') || text.contains('\u{feff}') => None,
        "yaml" => plain(serde_yaml::from_str(text).ok()?),
        "toml" => serde_json::to_value(text.parse::<toml::Table>().ok()?).ok(),
        _ => None,
    }
}

/// `None` if two keys, such as `1` and `"1"`, would become one.
fn plain(value: serde_yaml::Value) -> Option<Value> {
    let converted = serde_json::to_value(&value).ok()?;
    let size = |text: String| text.matches(':').count();
    (size(serde_json::to_string(&value).ok()?) == size(converted.to_string())).then_some(converted)
}

/// No word that a side added may be missing from a clean result.
pub fn assert_keeps_words([base, ours, theirs]: &Versions, merged: &[u8]) {
    fn words(text: &[u8]) -> BTreeSet<&[u8]> {
        text.split(|byte| !byte.is_ascii_lowercase()).filter(|word| word.len() > 2).collect()
    }
    let added = &(&words(ours) | &words(theirs)) - &words(base);
    let lost = &added - &words(merged);
    assert!(
        lost.is_empty(),
        "lost {:?}",
        Vec::from_iter(lost.into_iter().map(String::from_utf8_lossy))
    );
}
