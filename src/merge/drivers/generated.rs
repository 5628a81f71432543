//! The output of a generator. A conflict in it needs no person, provided the hooks will write it anew.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::config::{self, generators::Generator};
use crate::merge::{Context, MergeError, Outcome, lines};

#[derive(Default, Deserialize)]
struct Declared {
    generators: Option<Vec<Generator>>,
}

pub fn merge(
    base: &[u8],
    ours: &[u8],
    theirs: &[u8],
    context: &Context,
) -> Result<Outcome, MergeError> {
    if let Some(merged) = lines::clean(base, ours, theirs) {
        return Ok(Outcome::new(merged));
    }
    match ensure_regeneration(context) {
        Ok(()) => Ok(Outcome::new(ours)
            .with_notices(["both sides changed it; ours is kept until the hooks regenerate it"])),
        Err(cause) => {
            let reason = format!("the changes of the two sides collide, and {cause:#}");
            Err(lines::refuse(reason, base, ours, theirs, context))
        }
    }
}

fn ensure_regeneration(context: &Context) -> Result<()> {
    let generators = context.config::<Declared>()?.generators.unwrap_or_default();
    ensure!(
        generators.iter().any(|it| it.output.as_str() == context.path),
        "no generator in {} writes this file; declare one, or merge by hand",
        config::FILE
    );
    ensure!(
        context.hooks_are_live(),
        "the hooks will not regenerate it; run `trueup write` now, and `trueup doctor` to see why"
    );
    Ok(())
}
