//! The output of a generator. A conflict in it needs no person, provided the hooks will write it anew.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::config::{self, generators::Generator};
use crate::merge::{by_line, context::Context, engine::Sides, outcome::Outcome, stop::Stop};

#[derive(Default, Deserialize)]
struct Declared {
    generators: Option<Vec<Generator>>,
}

pub fn merge(files: Sides<&[u8]>, context: &Context) -> Result<Outcome, Stop> {
    if let Some(merged) = by_line::clean(files) {
        return Ok(Outcome::new(merged));
    }
    match ensure_regeneration(context) {
        Ok(()) => Ok(Outcome::new(files.ours)
            .with_notices(["both sides changed it; ours is kept until the hooks regenerate it"])),
        Err(cause) => {
            let reason = format!("the changes of the two sides collide, and {cause:#}");
            Err(Stop::conflict(reason))
        }
    }
}

fn ensure_regeneration(context: &Context) -> Result<()> {
    let generators = context.config::<Declared>()?.generators.unwrap_or_default();
    ensure!(
        generators.iter().any(|it| it.owns(&context.path)),
        "no generator in {} writes this file; declare one, or merge by hand",
        config::FILE
    );
    ensure!(
        context.hooks_are_live(),
        "the hooks will not regenerate it; run `trueup write` now, and `trueup doctor` to see why"
    );
    Ok(())
}
