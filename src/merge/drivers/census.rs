//! The consumer census: for each module, a set of entries.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::derived::DerivedFile;
use super::record::{Layout, add_records, records_of, set, take, text_of};
use crate::merge::engine::{Contest, Node, Rule, Rules, Side, Sides};
use crate::merge::{Context, MergeError, Outcome};

const MODULES: &str = "modules";
const CONSUMES: &str = "consumes";
/// While it is merged, each entry carries the name of its module.
const MODULE: &str = "module";

const LAYOUT: Layout = Layout { ascii: false, ..Layout::INDENTED };

pub fn merge(
    base: &[u8],
    ours: &[u8],
    theirs: &[u8],
    context: &Context,
) -> Result<Outcome, MergeError> {
    DerivedFile { into_entries, rules, write }.merge(Sides::new(base, ours, theirs), context)
}

fn into_entries(mut document: Node) -> Result<Node> {
    let modules = take(&mut document, MODULES).unwrap_or_default();
    ensure!(modules.is_map(), "`{MODULES}` is not an object");
    let mut entries = Vec::new();
    for module in modules.children() {
        let consumes = match module.children() {
            [list] if list.key == CONSUMES && list.is_list() => list.children(),
            _ => bail!("the module {:?} holds other things than a list `{CONSUMES}`", module.key),
        };
        for mut entry in consumes.iter().cloned() {
            ensure!(entry.is_map(), "the module {:?} consumes {entry}, not an object", module.key);
            set(&mut entry, MODULE, Node::string(module.key.clone()));
            let [module, path, provenance, _] = place(&entry);
            entry.key = format!("{module} {path:?} {provenance}").into();
            entries.push(entry);
        }
    }
    // A merge by line, made without this driver, may have left one entry with two `via` files.
    entries.sort_by(|a, b| place(a).cmp(&place(b)));
    entries.dedup_by(|later, first| later.key == first.key);
    add_records(&mut document, MODULES, entries)?;
    Ok(document)
}

fn rules(_has_base: bool) -> Rules<'static> {
    let first_file = |&Contest { values, .. }: &Contest| {
        (values.theirs?.as_str()? < values.ours?.as_str()?).then_some(Side::Theirs)
    };
    Rules::new().at("/modules/*/via", Rule::decide(first_file))
}

fn write(mut merged: Node) -> String {
    let mut entries = records_of(&mut merged, MODULES);
    entries.sort_by(|a, b| place(a).cmp(&place(b)));
    let by_module = entries.into_iter().map(|mut entry| (take(&mut entry, MODULE), entry));
    let by_module = by_module.chunk_by(|(module, _)| module.clone());
    let modules = by_module.into_iter().map(|(module, entries)| {
        let name = module.as_ref().and_then(Node::as_str).unwrap_or_default().to_owned();
        Node::map([Node::list(entries.map(|(_, entry)| entry)).with_key(CONSUMES)]).with_key(name)
    });
    set(&mut merged, MODULES, Node::map(modules));
    LAYOUT.write([&merged])
}

fn place<'n>(entry: &'n Node) -> [&'n str; 4] {
    [MODULE, "path", "provenance", "via"].map(|key| text_of(entry, key))
}
