//! Reads YAML. Aliases are never expanded: each is a scalar that stands for its own spelling.

mod reader;
mod scalars;

use std::sync::Arc;

use itertools::Itertools;

use self::reader::Reader;
use super::counterparts::Counterparts;
use super::document::{Document, ReadError};
use super::layout::{Entry, next_token};
use crate::merge::engine::{Node, Source, Style, Value};

/// The root is the one document, or else a list of them in the style [`Style::Documents`].
pub fn read<'a>(text: &'a str, other: Option<&Document<'a>>) -> Result<Document<'a>, ReadError> {
    ReadError::check_size(text)?;
    ReadError::check_line_endings(text)?;
    let other = other.filter(|it| it.root.source.style == Style::Documents && it.faults.is_empty());
    let mut counterparts = Counterparts::among(other.map(|other| &other.root));
    let (mut documents, mut read) = (Vec::new(), Document::new(Node::default(), vec![]));
    for (start, end) in [0].into_iter().chain(breaks(text)).chain([text.len()]).tuple_windows() {
        let part = &text[start..end];
        if let Some((other, same)) =
            other.zip(counterparts.take(part).filter(|it| it.source.text() == part))
        {
            let here = |comment: &&str| &part[Source::range_in(same.source.text(), comment)];
            read.comments.extend(other.comments_in(same.source.text()).iter().map(here));
            documents.push(Node { source: same.source.moved_to(text, start), ..same.clone() });
        } else {
            let mut reader = Reader::new(&text[..end], start);
            documents.extend(reader.documents()?);
            reader.comments.sort_by_key(|comment| Source::range_in(text, comment).start);
            read.comments.extend(reader.comments);
            read.faults.extend(reader.faults);
        }
    }
    read.root = match documents.len() {
        0 => Entry::bare(Value::Null, 0..0, Style::Omitted).into_node(text, 0..text.len()),
        1 => documents.remove(0),
        _ => stream(text, documents),
    };
    Ok(read)
}

/// The lines that start with `---` after the first document. Nothing reaches across one, but for a
/// `%` directive.
fn breaks(text: &str) -> impl Iterator<Item = usize> {
    let has_directive = text.starts_with('%') || text.contains("\n%");
    let first = if has_directive { text.len() } else { next_token(text, 0) };
    let markers = memchr::memmem::find_iter(&text.as_bytes()[first..], "\n---");
    let markers = markers.map(move |at| first + at + 1);
    markers.filter(|&at| text.as_bytes().get(at + 3).is_none_or(u8::is_ascii_whitespace))
}

pub fn has_many_documents(text: &str) -> bool {
    breaks(text).nth(3).is_some()
}

/// Makes the root a list of documents, even if there is only one.
pub fn as_stream(mut document: Document) -> Document {
    if document.root.source.style != Style::Documents {
        document.root = stream(document.root.source.text(), vec![document.root]);
    }
    document
}

/// Notes that the file lacks the text's final newline. To most programs, so does the value of a
/// block scalar that ends there.
pub fn without_final_newline(mut document: Document) -> Document {
    let text = document.root.source.text();
    let is_cut =
        |node: &Node| node.source.style == Style::Paragraph && text.ends_with(node.source.body());
    let last_nodes = || std::iter::successors(Some(&document.root), |node| node.children().last());
    if last_nodes().any(is_cut) {
        let mut data = document.root.clone();
        chomp_last(&mut data);
        document.data = Some(data);
    }
    document
}

fn chomp_last(node: &mut Node) {
    if let Some(last) = node.children_mut().and_then(|children| children.last_mut()) {
        chomp_last(last);
    } else if let Value::String(text) = &mut node.value
        && text.ends_with('\n')
    {
        text.to_mut().pop();
    }
}

fn stream<'a>(text: &'a str, documents: Vec<Node<'a>>) -> Node<'a> {
    Entry::bare(Value::List(Arc::new(documents)), 0..text.len(), Style::Documents)
        .into_node(text, 0..text.len())
}
