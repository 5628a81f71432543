//! A mission's metadata: flat keys, each of which has an owner who wins when it is contested.

use anyhow::{Result, bail};

use super::record::{JsonWriter, MergedEntries, is_digits, only_holder, read, set, take, united};
use crate::merge::engine::{Contest, Node, Rule, Rules, Side, Sides, Value, Versions};
use crate::merge::{context::Context, outcome::Outcome, pipeline, stop::Stop};

const NUMBER: &str = "mission_number";
const HISTORY: &str = "acceptance_history";

const FLATTEN_KEYS: &[&str] = &["coordination_branch", "topology", "flattened"];
const MERGE_KEYS: &[&str] =
    &["merged_at", "merged_by", "merged_into", "merged_strategy", "merged_push", "merged_commit"];
const ACCEPT_KEYS: &[&str] =
    &["accepted_at", "accepted_by", "accepted_from_commit", "acceptance_mode", "accept_commit"];
const GROUPS: [&[&str]; 3] = [FLATTEN_KEYS, MERGE_KEYS, ACCEPT_KEYS];
const OUR_KEYS: [&[&str]; 3] =
    [MERGE_KEYS, ACCEPT_KEYS, &["vcs", "vcs_locked_at", NUMBER, "status", "baseline_merge_commit"]];

const WRITER: JsonWriter = JsonWriter { ascii: false, ..JsonWriter::INDENTED };

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    ThreeWay,
    NoBase,
    /// The caller distrusts the base, so what theirs owns and lacks counts as removed.
    TwoWay,
}

pub fn merge(files: Sides<&[u8]>, context: &Context) -> Result<Outcome, Stop> {
    let base = if context.meta_two_way { b"" } else { files.base };
    let texts = pipeline::decode(Sides { base, ..files })?;
    let mut documents = read::documents(texts)?;
    let mode = match documents.base.children() {
        _ if context.meta_two_way => Mode::TwoWay,
        [] => Mode::NoBase,
        _ => Mode::ThreeWay,
    };
    let Sides { base, ours, theirs } = &mut documents;
    let history = mode.merge_history(read::each(Sides::new(base, ours, theirs), take_history)?);
    let is_flattening = is_flattening(&documents);

    let mut merge = MergedEntries::new(&documents, &mode.rules());
    merge.overrule(|key, values| {
        // Without a base the result starts from theirs, whose spelling of an equal value stays.
        let starts_from_theirs = mode != Mode::ThreeWay
            && mode.owner(key, values) == Side::Theirs
            && (mode == Mode::TwoWay
                || values.ours == values.theirs
                || (is_flattening && FLATTEN_KEYS.contains(&key)));
        holder_of_number(key, values).or(starts_from_theirs.then_some(Side::Theirs))
    });
    merge.write(|mut merged| {
        history.iter().for_each(|history| set(&mut merged, HISTORY, history.clone()));
        WRITER.write([&merged])
    })
}

impl Mode {
    fn rules(self) -> Rules<'static> {
        let rules = Rules::new()
            .at("", Rule::FirstAppearance)
            .at("/*", Rule::Atomic)
            .at("/*", Rule::decide(move |contest| Some(self.winner(contest))));
        let groups = GROUPS.into_iter().filter(|_| self == Self::ThreeWay);
        groups.fold(rules, |rules, keys| rules.at("", Rule::together(keys)))
    }

    fn owner(self, key: &str, values: Versions) -> Side {
        let is_waived = self != Self::ThreeWay && key == NUMBER && !is_assigned(values.ours);
        if is_among(key, OUR_KEYS) && !is_waived { Side::Ours } else { Side::Theirs }
    }

    fn winner(self, &Contest { path, values, .. }: &Contest) -> Side {
        let key = path[0].as_str();
        let owner = self.owner(key, values);
        let null_gives_way = self != Self::TwoWay
            && !is_among(key, GROUPS)
            && values.base.is_none()
            && values[owner].is_some_and(Node::is_null);
        holder_of_number(key, values).unwrap_or(if null_gives_way {
            owner.opposite()
        } else {
            owner
        })
    }

    fn merge_history<'t>(self, histories: Sides<Option<Vec<Node<'t>>>>) -> Option<Node<'t>> {
        let has_key = histories.as_ref().map(Option::is_some);
        let keeps_key = match self {
            Self::TwoWay => has_key.theirs,
            _ => has_key[has_key.choose_or_ours()],
        };
        let Sides { base, ours, theirs } = histories.map(Option::unwrap_or_default);
        let mut entries = united(&base, &theirs, &ours);
        entries.sort_by_cached_key(|entry| {
            let text = |key| entry.get(key).and_then(Node::scalar_text).unwrap_or("").to_owned();
            (text("accepted_at"), text("accepted_by"))
        });
        (keeps_key || !entries.is_empty()).then(|| Node::list(entries))
    }
}

fn take_history<'t>(document: &mut Node<'t>) -> Result<Option<Vec<Node<'t>>>> {
    let Some(history) = take(document, HISTORY) else { return Ok(None) };
    if !(history.is_null() || history.is_list()) || !history.children().iter().all(Node::is_map) {
        bail!("`{HISTORY}` is not a list of objects");
    }
    Ok(Some(history.children().to_vec()))
}

/// Without a base, a flattened mission must not get back the keys that flattening removed.
fn is_flattening(Sides { ours, theirs, .. }: &Sides<Node>) -> bool {
    let is_flattened = |side: &&Node| side.get("flattened") == Some(&Value::Bool(true).into());
    [ours, theirs].iter().any(is_flattened)
        && FLATTEN_KEYS.iter().any(|key| theirs.get(key).is_some())
}

/// The one side that has an assigned mission number, which is never given up.
fn holder_of_number(key: &str, values: Versions) -> Option<Side> {
    only_holder(values.map(|value| value.filter(|_| key == NUMBER && is_assigned(value))))
}

fn is_assigned(number: Option<&Node>) -> bool {
    matches!(number.map(|it| &it.value), Some(Value::Number(text)) if is_digits(text) && text != "0")
}

fn is_among(key: &str, groups: [&[&str]; 3]) -> bool {
    groups.iter().any(|keys| keys.contains(&key))
}
