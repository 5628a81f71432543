//! Reading and writing `yarn.lock`, in which a block lists every *descriptor* that it serves.
//!
//! ```text
//! ms@^2.0.0, ms@^2.1.3:         descriptors:  ms@^2.0.0 -> ID, ms@^2.1.3 -> ID
//!   version "2.1.3"       <=>   packages:     ID -> version, resolved, …
//!   resolved "…"
//! ```
//!
//! Taken apart like that, two branches that each add a descriptor to one block do not collide.
//! Yarn 1's format is not YAML, but both formats have one field a line, so one reader serves. It
//! keeps the spelling of every field.

use std::collections::BTreeMap;
use std::iter::Peekable;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::merge::engine::Node;
use crate::merge::formats::document::{Document, ReadError};

const METADATA: &str = "__metadata";
/// YAML needs a longer key to be marked with `?`.
const LONGEST_PLAIN_KEY: usize = 1024;

/// A mapping of `preamble`, `descriptors` and `packages`.
pub fn read(text: &str) -> Result<Document<'_>, ReadError> {
    let error = |line| ReadError { line, cause: "not as Yarn writes it".into(), past_limit: false };
    Ok(Document::new(blocks(text).map_err(error)?, Vec::new()))
}

/// An error is the number of a line.
fn blocks(text: &str) -> Result<Node<'_>, usize> {
    let is_remark = |line: &str| line.trim().is_empty() || line.starts_with('#');
    let start = text.split_inclusive('\n').take_while(|line| is_remark(line)).map(str::len).sum();
    let lines =
        (1..).zip(text.lines().map(str::trim_end)).filter(|(_, line)| !["", ":"].contains(line));
    let mut lines = lines.skip_while(|(_, line)| is_remark(line)).peekable();
    let (mut descriptors, mut packages, mut metadata) = (Vec::new(), Vec::new(), None);
    while let Some((number, line)) = lines.next() {
        let header = line.strip_prefix("? ").or(line.strip_suffix(':'));
        let header = header.filter(|it| !it.starts_with([' ', '#'])).ok_or(number)?;
        let body = fields(&mut lines, 1)?;
        if header == METADATA {
            metadata = Some(body.with_key(METADATA));
            continue;
        }
        let served = header.split(", ").map(unquoted).collect_vec();
        let id = package_id(&served, &body);
        descriptors.extend(served.iter().map(|it| Node::string(id.clone()).with_key(*it)));
        packages.push(body.with_key(id));
    }
    let parts = [
        Node::string(&text[..start]).with_key("preamble"),
        Node::map(descriptors).with_key("descriptors"),
        Node::map(packages).with_key("packages"),
    ];
    Ok(Node::map(parts.into_iter().chain(metadata)))
}

/// A field's value is all that follows its key, from the colon or space on.
fn fields<'t>(
    lines: &mut Peekable<impl Iterator<Item = (usize, &'t str)>>,
    depth: usize,
) -> Result<Node<'t>, usize> {
    const DEEPEST: usize = 8;
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let mut members = Vec::new();
    while let Some((number, line)) = lines.next_if(|(_, line)| indentation(line) >= 2 * depth) {
        let line = Some(&line[2 * depth..]).filter(|it| !it.starts_with(' ') && depth <= DEEPEST);
        let line = line.ok_or(number)?;
        let end = match line.strip_prefix('"') {
            Some(rest) => rest.find('"').map(|at| at + 2),
            None => line.find([' ', ':']),
        };
        let (key, value) = line.split_at(end.ok_or(number)?);
        let node = if value == ":" { fields(lines, depth + 1)? } else { Node::string(value) };
        members.push(node.with_key(key));
    }
    Ok(Node::map(members))
}

pub fn unquoted(text: &str) -> &str {
    text.trim_start_matches([':', ' ']).trim_matches('"')
}

/// The name and the range of `@scope/name@^1.0`.
pub fn split_descriptor(descriptor: &str) -> (&str, &str) {
    let at = descriptor.match_indices('@').map(|(at, _)| at).find(|&at| at > 0);
    at.map_or((descriptor, ""), |at| (&descriptor[..at], &descriptor[at + 1..]))
}

/// `name@place`. Yarn 1 shares a block between an alias and the real name, but only in some releases.
fn package_id(descriptors: &[&str], body: &Node) -> String {
    let names = descriptors.iter().map(|descriptor| split_descriptor(descriptor));
    let (name, range) =
        names.min_by_key(|(_, range)| range.starts_with("npm:")).unwrap_or_default();
    match ["resolution", "resolved"].map(|key| unquoted(body.text_at(key))) {
        ["", ""] => format!("{name}@{range}"),
        ["", address] => format!("{name}@{address}"),
        [resolution, _] => resolution.into(),
    }
}

/// As Yarn writes it. A package that serves no descriptor is left out, and so is the reverse.
pub fn write(data: &Node) -> String {
    let mut served: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for descriptor in data.children_at("descriptors") {
        served.entry(descriptor.as_str().unwrap_or_default()).or_default().push(&descriptor.key);
    }
    let metadata = data.get(METADATA);
    let mut blocks = BTreeMap::new();
    for package in data.children_at("packages") {
        let Some(mut descriptors) = served.remove(&*package.key) else { continue };
        descriptors.sort_unstable();
        let (order, header) = match metadata {
            Some(_) => (descriptors.join(", "), later_header(&descriptors.join(", "))),
            None => (descriptors[0].into(), first_header(&descriptors)),
        };
        blocks.insert(order, (header, package));
    }
    let metadata = metadata.map(|metadata| (format!("{METADATA}:"), metadata));
    let mut text = String::from(data.text_at("preamble"));
    for (index, (header, body)) in metadata.into_iter().chain(blocks.into_values()).enumerate() {
        text.extend([if index == 0 { "" } else { "\n" }, &header, "\n"]);
        write_fields(&mut text, body, 1);
    }
    text
}

fn first_header(descriptors: &[&str]) -> String {
    let quote = |descriptor: &&str| {
        let is_plain = descriptor.starts_with(|c: char| c.is_ascii_alphabetic())
            && !["true", "false"].iter().any(|word| descriptor.starts_with(word))
            && !descriptor.contains([':', ' ', '\\', ',', '[', ']']);
        if is_plain { descriptor.to_string() } else { format!("\"{descriptor}\"") }
    };
    descriptors.iter().map(quote).join(", ") + ":"
}

fn later_header(key: &str) -> String {
    if key.len() + 2 > LONGEST_PLAIN_KEY {
        format!("? \"{key}\"\n:")
    } else {
        format!("\"{key}\":")
    }
}

fn write_fields(text: &mut String, node: &Node, depth: usize) {
    for member in node.children() {
        text.extend(std::iter::repeat_n("  ", depth));
        text.extend([&*member.key, member.as_str().unwrap_or(":"), "\n"]);
        write_fields(text, member, depth + 1);
    }
}
