//! A mission's acceptance criteria and negative invariants, with the verdict that follows from them.

mod ranks;
mod rows;

use anyhow::{Result, bail};

use self::rows::{CRITERIA, INVARIANTS, KINDS};
use super::record::{
    JsonWriter, MergedEntries, add_records, arrange, by_rank, fill, is_digits, only_holder, read,
    record_rules, records_of, set, take, text_of, united,
};
use crate::merge::engine::{Node, Rule, Rules, Sides, Value};
use crate::merge::{context::Context, outcome::Outcome, pipeline, stop::Stop};

const SLUG: &str = "mission_slug";
const NUMBER: &str = "mission_number";
const IDENTITY: [&str; 3] = [SLUG, NUMBER, "mission_type"];
const VERDICT: &str = "overall_verdict";

const WRITER: JsonWriter = JsonWriter { sorted: false, ..JsonWriter::INDENTED };

pub fn merge(files: Sides<&[u8]>, _: &Context) -> Result<Outcome, Stop> {
    let texts = pipeline::decode(files)?;
    let documents = read::documents(texts)?;
    let entries = read::each(documents.as_ref(), into_entries)?;
    let mut merge = MergedEntries::new(&entries, &rules());
    merge.overrule(|key, values| only_holder(values).filter(|_| IDENTITY.contains(&key)));
    merge.object(rows::fault);
    merge.write(|mut merged| {
        complete_identity(&mut merged, &entries.base);
        complete_lists(&mut merged, &documents);
        let known = IDENTITY.into_iter().chain([VERDICT, CRITERIA.list, INVARIANTS.list]);
        let seen = documents.as_ref().into_iter().flat_map(Node::children);
        arrange(&mut merged, known.chain(seen.map(|member| &*member.key)));
        WRITER.write([&merged])
    })
}

fn rules() -> Rules<'static> {
    KINDS.iter().fold(record_rules(), |rules, kind| {
        let later_verification =
            Rule::decide(|contest| ranks::later_verification(kind.outcome, kind.judge, contest));
        rules
            .at(&format!("/{}/*/*", kind.list), by_rank(kind.judge))
            .at(&format!("/{}/*/verified_at", kind.list), later_verification)
    })
}

/// An empty part of the identity is left out, and so are the items of a list that are not rows.
fn into_entries<'t>(document: &Node<'t>) -> Result<Node<'t>> {
    let mut entries = document.clone();
    take(&mut entries, VERDICT);
    for key in IDENTITY {
        let part = take(&mut entries, key).unwrap_or_default();
        let text = match &part.value {
            Value::Null => "",
            Value::String(text) => text.trim(),
            Value::Number(text) if is_digits(text.trim_start_matches('-')) => text,
            _ => bail!("`{key}` is {part}, which is neither a string nor an integer"),
        };
        if !text.is_empty() {
            set(&mut entries, key, Node::string(text.to_owned()));
        }
    }
    for kind in KINDS {
        let list = take(&mut entries, kind.list).unwrap_or_default();
        if !(list.is_list() || list.is_null()) {
            bail!("`{}` is not a list", kind.list);
        }
        let rows = list.children().iter().filter(|item| item.is_map());
        let rows = rows.map(|row| row.clone().with_key(kind.id_of(row)));
        add_records(&mut entries, kind.list, rows.collect())?;
    }
    Ok(entries)
}

fn complete_identity(merged: &mut Node, base: &Node) {
    fill(merged, SLUG, Node::string(text_of(base, SLUG).to_owned()));
    if let Some((digits, _)) = text_of(merged, SLUG).split_once('-').filter(|it| is_digits(it.0)) {
        let number = format!("{:0>1}", digits.trim_start_matches('0'));
        fill(merged, NUMBER, Node::string(number));
    }
    IDENTITY.into_iter().for_each(|key| fill(merged, key, Node::string("")));
}

fn complete_lists<'t>(merged: &mut Node<'t>, documents: &Sides<Node<'t>>) {
    let rows = KINDS.map(|kind| {
        records_of(merged, kind.list).into_iter().map(|row| kind.complete(row)).collect::<Vec<_>>()
    });
    set(merged, VERDICT, Node::string(rows::verdict(&rows[0], &rows[1])));
    for (kind, rows) in KINDS.into_iter().zip(rows) {
        let Sides { base, ours, theirs } = documents.as_ref().map(|document| {
            let items = document.get(kind.list).map_or(&[][..], Node::children);
            items.iter().filter(|item| !item.is_map()).cloned().collect::<Vec<_>>()
        });
        set(merged, kind.list, Node::list(rows.into_iter().chain(united(&base, &ours, &theirs))));
    }
}
