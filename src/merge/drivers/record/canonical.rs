//! JSON as Python's `json` module writes it, so that a merged record equals one that its tool saved.

use std::fmt::Write;
use std::iter;

use smallvec::SmallVec;

use crate::merge::engine::{Node, Value};

#[derive(Clone, Copy)]
pub struct JsonWriter {
    /// One member a line, or else all on one.
    pub indented: bool,
    pub sorted: bool,
    /// Whether everything from U+007F up is escaped.
    pub ascii: bool,
}

impl JsonWriter {
    pub const ONE_LINE: Self = Self { indented: false, ..Self::INDENTED };
    pub const INDENTED: Self = Self { indented: true, sorted: true, ascii: true };

    /// Each document, followed by LF.
    pub fn write<'n>(self, documents: impl IntoIterator<Item = &'n Node<'n>>) -> String {
        let mut out = String::new();
        for document in documents {
            self.value(&mut out, document, 0);
            out.push('\n');
        }
        out
    }

    fn value(self, out: &mut String, node: &Node, depth: usize) {
        match &node.value {
            Value::Null => out.push_str("null"),
            Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
            Value::Number(spelling) => out.push_str(respelled(node).as_deref().unwrap_or(spelling)),
            Value::String(text) | Value::Literal(text) => self.string(out, text),
            Value::List(_) => self.collection(out, node, depth, ['[', ']']),
            Value::Map(_) => self.collection(out, node, depth, ['{', '}']),
        }
    }

    fn collection(self, out: &mut String, node: &Node, depth: usize, [open, close]: [char; 2]) {
        let mut children: SmallVec<&Node, 24> = node.children().iter().collect();
        if self.sorted && node.is_map() {
            children.sort_unstable_by_key(|member| &member.key);
        }
        out.push(open);
        for (place, child) in children.iter().enumerate() {
            if place > 0 {
                out.push_str(if self.indented { "," } else { ", " });
            }
            self.new_line(out, depth + 1);
            if node.is_map() {
                self.string(out, &child.key);
                out.push_str(": ");
            }
            self.value(out, child, depth + 1);
        }
        if !children.is_empty() {
            self.new_line(out, depth);
        }
        out.push(close);
    }

    fn new_line(self, out: &mut String, depth: usize) {
        if self.indented {
            out.push('\n');
            out.extend(iter::repeat_n("  ", depth));
        }
    }

    fn string(self, out: &mut String, text: &str) {
        let is_escaped = |c| matches!(c, ..' ' | '"' | '\\') || (self.ascii && c >= '\x7f');
        out.push('"');
        let mut written = 0;
        for (at, c) in text.char_indices().filter(|&(_, c)| is_escaped(c)) {
            out.push_str(&text[written..at]);
            escape(out, c);
            written = at + c.len_utf8();
        }
        out.push_str(&text[written..]);
        out.push('"');
    }
}

fn escape(out: &mut String, c: char) {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
        '\x08' => out.push_str("\\b"),
        '\x0c' => out.push_str("\\f"),
        _ => c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04x}")),
    }
}

/// A number with a fraction or an exponent as its shortest float, unless that changes its value.
fn respelled(number: &Node) -> Option<String> {
    let spelling = number.scalar_text()?;
    if !spelling.contains(['.', 'e', 'E']) {
        return (spelling == "-0").then(|| "0".into());
    }
    // Rust's `Debug` turns to exponents at the same magnitudes as Python, but does not pad them.
    let mut shortest = format!("{:?}", spelling.parse::<f64>().ok()?);
    if let Some((mantissa, exponent)) = shortest.split_once('e') {
        shortest = format!("{mantissa}e{:+03}", exponent.parse::<i32>().ok()?);
    }
    let is_same = Node::from(Value::Number(shortest.as_str().into())) == *number;
    is_same.then_some(shortest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::merge::formats::json::read_strict;

    #[test]
    fn floats_turn_to_exponents_where_python_does() {
        let numbers = "[0.00010, 0.00009, 9999999999999998.0, 1e16, -0e0, 1E100, 1e-400, -1e999]";
        assert_eq!(
            JsonWriter::ONE_LINE.write([&read_strict(numbers).unwrap()]),
            "[0.0001, 9e-05, 9999999999999998.0, 1e+16, -0.0, 1e+100, 1e-400, -1e999]\n"
        );
    }
}
