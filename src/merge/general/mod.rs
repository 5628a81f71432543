//! The drivers for anybody's JSON, JSON Lines, YAML and TOML.
//!
//! Git's line merge stands if nothing is wrong with it. Otherwise the engine merges the trees, the
//! result is spliced from the inputs, and it is read again before it is trusted.

mod comment_counts;
mod declared;
mod inputs;
mod job;
mod marking;
mod profiles;
mod splice;

use self::declared::Declared;
use self::job::Structured;
use super::context::Context;
use super::engine::Sides;
use super::formats::Format;
use super::kinds::FileKind;
use super::outcome::Outcome;
use super::pipeline;
use super::policy::{Combined, Policy};
use super::stop::Stop;

/// Merges under the rules that the user declared for the file, and those of its kind.
pub fn merge(format: Format, files: Sides<&[u8]>, context: &Context) -> Result<Outcome, Stop> {
    // Even a clean merge stops here, since it might break a rule that cannot be read.
    let declared = Declared::load(context)?;
    let kind = FileKind::of(&context.path, format);
    let merged = match kind.and_then(|kind| kind.check) {
        Some(check) => {
            merge_with(format, files, &Combined { declared: &declared, built_in: &*check() })
        }
        None => merge_with(format, files, &declared.over_profiles_of(&context.path)),
    };
    merged.map_err(|stop| stop.with_notes(kind.and_then(|kind| kind.remedy).as_slice()))
}

pub fn has_declared_rules(context: &Context) -> anyhow::Result<bool> {
    Ok(!Declared::load(context)?.rules(Sides::default()).is_empty())
}

pub fn merge_with(
    format: Format,
    files: Sides<&[u8]>,
    policy: &dyn Policy,
) -> Result<Outcome, Stop> {
    pipeline::edit(&Structured { format, policy }, files)
}
