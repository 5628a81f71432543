//! An append-only log of events, one JSON object a line.

use anyhow::{Context as _, Result, bail};
use itertools::Itertools;

use super::record::{JsonWriter, MergedEntries, Stamp, only_holder, read, text_of};
use crate::merge::engine::{Merged, Node, Rule, Rules, Side, Sides, Value};
use crate::merge::{context::Context, outcome::Outcome, pipeline, stop::Stop};

/// The way forward. Other lanes, such as `blocked`, have no place in it.
const LANES: [&str; 7] =
    ["planned", "claimed", "in_progress", "for_review", "in_review", "approved", "done"];

pub fn merge(files: Sides<&[u8]>, _: &Context) -> Result<Outcome, Stop> {
    let texts = pipeline::decode(files)?;
    let logs = read_logs(texts)?;
    let rules = Rules::new()
        .at("", Rule::FirstAppearance)
        .at("/**", Rule::Atomic)
        .at("/**", Rule::KeepEdited);
    let mut merge = MergedEntries::new(&logs, &rules);
    merge.overrule(|_, event| only_holder(event));
    object_to_forks(&mut merge);
    merge.write(|log| JsonWriter::ONE_LINE.write(in_time_order(log.children())))
}

fn read_logs(texts: Sides<&str>) -> Result<Sides<Node<'_>>> {
    // A log grows at its end, so the versions share a long start, which is parsed and stored once.
    let mut previous = Node::default();
    read::versions(texts, |text| {
        let mut events = Vec::with_capacity(most_events(text));
        let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
        for (line, number) in lines.zip(1..).filter(|(line, _)| !line.is_empty()) {
            events.push(match previous.children().get(events.len()) {
                Some(event) if event.source.text() == line => event.clone(),
                _ => read_event(line).with_context(|| format!("line {number}"))?,
            });
        }
        read::drop_repeats(&mut events, "event")?;
        previous = Node::map(events);
        Ok(previous.clone())
    })
}

/// A list that grew step by step would leave as much memory again behind it.
fn most_events(log: &str) -> usize {
    let lines = 1 + memchr::memchr_iter(b'\n', log.as_bytes()).count();
    lines.min(log.len() / r#"{"event_id":"1"}"#.len())
}

fn read_event(line: &str) -> Result<Node<'_>> {
    let event = read::line(line)?;
    match event.get("event_id").map(|id| id.value.clone()) {
        Some(Value::String(id)) if !id.trim().is_empty() => Ok(event.with_key(id)),
        _ => bail!("the event has no `event_id`"),
    }
}

/// A side's new event that takes a work package from one lane to another.
struct Move<'t> {
    side: Side,
    package: &'t str,
    from: &'t str,
    to: &'t str,
}

impl<'t> Move<'t> {
    fn of(entry: &Merged<'t>) -> Option<Self> {
        let side = only_holder(entry.versions).filter(|_| entry.versions.base.is_none())?;
        let field = |key| entry.versions[side]?.get(key)?.scalar_text().filter(|it| !it.is_empty());
        let (package, from, to) = (field("wp_id")?, field("from_lane")?, field("to_lane")?);
        Some(Self { side, package, from, to })
    }

    fn is_setback(&self) -> bool {
        let place = |lane| LANES.iter().position(|&known| known == lane);
        self.to == "canceled"
            || place(self.to).zip(place(self.from)).is_some_and(|(to, from)| to < from)
    }
}

/// In a fork, both sides move a package out of one lane, to different lanes, and one move is a
/// setback. Sorted by time, whichever came last would silently overturn the other.
fn object_to_forks(merge: &mut MergedEntries) {
    let moves = merge.entries().iter().filter_map(Move::of);
    let mut forks = moves.into_group_map_by(|it| (it.package, it.from));
    forks.retain(|_, moves| {
        !moves.iter().map(|it| it.side).all_equal()
            && !moves.iter().map(|it| it.to).all_equal()
            && moves.iter().any(Move::is_setback)
    });
    merge.object(|entry| {
        let Move { side, package, from, to } = Move::of(entry)?;
        forks.contains_key(&(package, from)).then(|| {
            format!("fork: both sides move {package} out of {from:?}; {side} has to_lane {to:?}")
        })
    });
}

fn in_time_order<'n, 't>(events: &'n [Node<'t>]) -> impl Iterator<Item = &'n Node<'t>> {
    let stamped = events.iter().map(|event| {
        let mut stamps = ["at", "timestamp"].into_iter().map(|key| text_of(event, key));
        let text = stamps.find(|text| !text.is_empty()).unwrap_or_default();
        (Stamp::parse(text).map(|stamp| stamp.instant()), text, event)
    });
    let mut stamped = stamped.collect_vec();
    let all_parse = stamped.iter().all(|(instant, text, _)| instant.is_some() || text.is_empty());
    stamped
        .sort_by_key(|&(instant, text, event)| (instant.filter(|_| all_parse), text, &event.key));
    stamped.into_iter().map(|(_, _, event)| event)
}
