//! The consumer census: for each module, a set of entries.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::derived::DerivedFile;
use super::record::{JsonWriter, add_records, records_of, set, take, text_of};
use crate::merge::engine::{Contest, KEY_SEPARATOR, Node, Rule, Rules, Side, Sides};
use crate::merge::{context::Context, outcome::Outcome, stop::Stop};

const MODULES: &str = "modules";
const CONSUMES: &str = "consumes";

const WRITER: JsonWriter = JsonWriter { ascii: false, ..JsonWriter::INDENTED };

pub fn merge(files: Sides<&[u8]>, context: &Context) -> Result<Outcome, Stop> {
    DerivedFile { into_entries, rules, write }.merge(files, context)
}

/// The id of an entry has two steps: its module, and what the module consumes.
fn into_entries(mut document: Node) -> Result<Node> {
    let modules = take(&mut document, MODULES).unwrap_or_default();
    ensure!(modules.is_map(), "`{MODULES}` is not an object");
    let mut entries = Vec::new();
    for module in modules.children() {
        let consumes = match module.children() {
            [list] if list.key == CONSUMES && list.is_list() => list.children(),
            _ => bail!("the module {:?} holds other things than a list `{CONSUMES}`", module.key),
        };
        for entry in consumes {
            ensure!(entry.is_map(), "the module {:?} consumes {entry}, not an object", module.key);
            let [path, provenance, _] = fields(entry);
            let id = format!("{}{KEY_SEPARATOR}{path:?} {provenance:?}", module.key);
            entries.push(entry.clone().with_key(id));
        }
    }
    // A merge by line, made without this driver, may have left one entry with two `via` files.
    entries.sort_by(|a, b| a.key.cmp(&b.key).then_with(|| fields(a).cmp(&fields(b))));
    entries.dedup_by(|later, first| later.key == first.key);
    add_records(&mut document, MODULES, entries)?;
    Ok(document)
}

fn rules(_has_base: bool) -> Rules<'static> {
    let first_file = |&Contest { values, .. }: &Contest| {
        (values.theirs?.as_str()? < values.ours?.as_str()?).then_some(Side::Theirs)
    };
    Rules::new().at("/modules/*/*/via", Rule::decide(first_file))
}

fn write(mut merged: Node) -> String {
    let entries = records_of(&mut merged, MODULES);
    let modules = entries.chunk_by(|a, b| module_of(a) == module_of(b)).map(|entries| {
        let consumes = entries.iter().sorted_by_cached_key(|entry| fields(entry)).cloned();
        let name = module_of(&entries[0]).to_owned();
        Node::map([Node::list(consumes).with_key(CONSUMES)]).with_key(name)
    });
    set(&mut merged, MODULES, Node::map(modules));
    WRITER.write([&merged])
}

fn module_of<'n>(entry: &'n Node) -> &'n str {
    entry.key.rsplit_once(KEY_SEPARATOR).map_or("", |(module, _)| module)
}

fn fields<'n>(entry: &'n Node) -> [&'n str; 3] {
    ["path", "provenance", "via"].map(|key| text_of(entry, key))
}
