//! The count of test files.

use anyhow::{Result, ensure};

use super::derived::DerivedFile;
use super::record::{JsonWriter, is_digits, set};
use crate::merge::engine::{Node, Rule, Rules, Sides, Value};
use crate::merge::{context::Context, outcome::Outcome, stop::Stop};

const COUNT: &str = "test_file_count";

pub fn merge(files: Sides<&[u8]>, context: &Context) -> Result<Outcome, Stop> {
    DerivedFile { into_entries, rules, write }.merge(files, context)
}

fn into_entries(document: Node) -> Result<Node> {
    ensure!(count(&document).is_some_and(is_digits), "`{COUNT}` is not a count");
    Ok(document)
}

/// Two sides that each started an inventory have mostly counted the same files.
fn rules(has_base: bool) -> Rules<'static> {
    Rules::new().at(&format!("/{COUNT}"), if has_base { Rule::Counter } else { Rule::Max })
}

fn write(mut merged: Node) -> String {
    if !count(&merged).is_some_and(is_digits) {
        // Both sides removed the same files.
        set(&mut merged, COUNT, Value::Number("0".into()));
    }
    JsonWriter::ONE_LINE.write([&merged])
}

fn count<'n>(document: &'n Node) -> Option<&'n str> {
    document.get(COUNT).filter(|count| count.as_str().is_none())?.scalar_text()
}
