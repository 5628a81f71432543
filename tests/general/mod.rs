//! The JSON, JSON Lines, YAML and TOML drivers. Their single cases are in `goldens/`.

mod caution;
mod limits;
mod model;
mod properties;
mod render;
mod tangles;
mod through_git;

use trueup::merge::{Context, Driver};

const FORMATS: [&str; 4] = ["json", "jsonl", "yaml", "toml"];

/// The merged text, or the marked text and the reason.
fn merge(format: &str, [base, ours, theirs]: [&str; 3]) -> Result<String, (String, String)> {
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let driver = Driver::named(format).unwrap();
    match driver.merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), &Context::default()) {
        Ok(outcome) => Ok(text(outcome.merged)),
        Err(error) => Err((text(error.marked), error.reason)),
    }
}

/// Resolves each conflict to ours, or to theirs where `takes_theirs` says so.
fn resolve(marked: &str, mut takes_theirs: impl FnMut() -> bool) -> String {
    let (mut resolved, mut is_skipping) = (String::new(), false);
    for line in marked.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => is_skipping = takes_theirs(),
            Some("=======") => is_skipping = !is_skipping,
            Some(">>>>>>>") => is_skipping = false,
            _ if is_skipping => {}
            _ => resolved += line,
        }
    }
    resolved
}
