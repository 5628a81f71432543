//! The lists that only shrink: the isolation allowlist with its seal, and the routing baseline.

mod editor;
mod shrinkage;

pub(crate) use editor::{Cell, Editor};

use self::shrinkage::{SITE_KEY, number};
use crate::merge::engine::{Contest, Rule, Rules, Side, Sides};
use crate::merge::{context::Context, outcome::Outcome, stop::Stop};
use crate::merge::{formats::Format, general};

pub fn merge(files: Sides<&[u8]>, _: &Context) -> Result<Outcome, Stop> {
    if serde_json::from_slice::<serde::de::IgnoredAny>(files.ours).is_ok() {
        return general::merge_with(Format::Json, files, &|| rules(SITE_KEY));
    }
    let key = shrinkage::key_of(files);
    let shrunk = shrinkage::share(files, key);
    let files = shrunk.as_ref().map_or(files, |texts| texts.as_ref().map(String::as_bytes));
    general::merge_with(Format::Yaml, files, &|| rules(key))
}

fn rules(key: &'static [&'static str]) -> Rules<'static> {
    Rules::new()
        .at("/**", Rule::Independent)
        .at("/**", Rule::Sorted)
        .at("/owns", Rule::Set)
        .at("/rows", Rule::key(key))
        .at("/rows/*/count", Rule::decide(lower_of_two_drops))
        .at("/rows/*/count", Rule::decide(raise_over_drop))
        .at("/caps/*", Rule::decide(lower_of_two_drops))
}

/// Never the sum of both drops, since the sides may have fixed the same site.
fn lower_of_two_drops(contest: &Contest) -> Option<Side> {
    let Sides { base, ours, theirs } = numbers(contest)?;
    (ours.max(theirs) < base).then_some(if ours < theirs { Side::Ours } else { Side::Theirs })
}

/// A person raised the count for a new site, which the lower one would leave unlisted. The drop
/// is not lost: the hooks find it again.
fn raise_over_drop(contest: &Contest) -> Option<Side> {
    let counts = numbers(contest)?;
    let is_raise_over_drop =
        |side: &Side| counts[*side] > counts.base && counts[side.opposite()] < counts.base;
    [Side::Ours, Side::Theirs].into_iter().find(is_raise_over_drop)
}

fn numbers(contest: &Contest) -> Option<Sides<usize>> {
    contest.values.try_map(|node| number(node).ok_or(())).ok()
}
