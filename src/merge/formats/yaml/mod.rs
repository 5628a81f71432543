//! Reads YAML. Aliases are never expanded: each is a scalar that stands for its own spelling.

mod reader;
mod scalars;

use std::sync::Arc;

use self::reader::Reader;
use super::layout::Entry;
use super::{Document, ReadError};
use crate::merge::engine::{Node, Style, Value};

/// The root is the one document, or else a list of them in the style [`Style::Documents`].
pub fn read(text: &str) -> Result<Document<'_>, ReadError> {
    ReadError::check_size(text)?;
    ReadError::check_line_endings(text)?;
    let mut reader = Reader::new(text);
    let mut documents = reader.documents()?;
    let root = match documents.len() {
        0 => Entry::bare(Value::Null, 0..0, Style::Omitted).into_node(text, 0..text.len()),
        1 => documents.remove(0),
        _ => stream(text, documents),
    };
    reader.remarks.sort_by_key(|remark| remark.as_ptr());
    Ok(Document { faults: reader.faults, ..Document::new(root, reader.remarks) })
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
    let end = document.root.source.text().as_bytes().as_ptr_range().end;
    let is_cut = |node: &Node| {
        node.source.style == Style::Paragraph
            && node.source.body().as_bytes().as_ptr_range().end == end
    };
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
