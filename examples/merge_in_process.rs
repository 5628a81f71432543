//! Runs a merge driver on bytes, with no git and no files: `cargo run --example merge_in_process`.

use std::error::Error;

use trueup::merge::{ConflictStyle, Context, Driver};

fn matrix(verdict: &str, title: &str) -> Vec<u8> {
    format!(r##"{{"rows": {{"#12": {{"verdict": "{verdict}", "title": "{title}"}}}}}}"##).into()
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = "kitty-specs/001-login/issue-matrix.json";
    let driver = Driver::for_path(path).ok_or("no driver serves this path")?;
    let context = Context::new(path).with_conflict_style(|| ConflictStyle::ZealousDiff3);
    let (base, ours) = (matrix("unknown", "Login"), matrix("fixed", "Login"));

    for theirs in [matrix("unknown", "Login fails"), matrix("deferred", "Login")] {
        match driver.merge(&base, &ours, &theirs, &context) {
            Ok(outcome) => println!("merged:\n{}", String::from_utf8(outcome.merged)?),
            Err(conflict) => {
                println!("conflict: {}\n{}", conflict.reason, String::from_utf8(conflict.marked)?);
            }
        }
    }
    Ok(())
}
