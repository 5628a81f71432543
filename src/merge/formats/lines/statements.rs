//! Cuts a text into statements and comments, and builds collections of statements.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::merge::engine::{Node, Source, Style, Value};
use crate::merge::formats::document::{Document, ReadError};
use crate::merge::formats::layout::{self, Entry};

pub struct Statements<'a> {
    pub text: &'a str,
    /// What each line holds besides its comment and the space around it.
    pub all: Vec<&'a str>,
    comments: Vec<&'a str>,
}

/// An entry, with the offset at which its last line ends.
pub struct Lines<'a>(pub Entry<'a>, pub usize);

impl<'a> Statements<'a> {
    /// With `continues`, a statement that ends in a backslash goes on in the next line.
    pub fn cut(text: &'a str, comment_in: impl Fn(&str) -> Option<usize>, continues: bool) -> Self {
        let mut cut = Self { text, all: Vec::new(), comments: Vec::new() };
        let mut is_continued = false;
        for line in text.lines() {
            let (content, comment) = line.split_at(comment_in(line).unwrap_or(line.len()));
            cut.comments.extend(Some(comment).filter(|comment| !comment.is_empty()));
            let mut statement = content.trim();
            if !statement.is_empty() {
                if let Some(start) = cut.all.pop_if(|_| is_continued) {
                    statement = &text[cut.range(start).start..cut.range(statement).end];
                }
                cut.all.push(statement);
            }
            is_continued = continues && line.ends_with('\\') && comment.is_empty();
        }
        cut
    }

    pub fn range(&self, piece: &str) -> Range<usize> {
        Source::range_in(self.text, piece)
    }

    /// Where the line ends on which `piece` ends.
    pub fn line_end(&self, piece: &str) -> usize {
        let end = self.range(piece).end;
        self.text[end..].find('\n').map_or(self.text.len(), |length| end + length + 1)
    }

    pub fn error(&self, statement: &str, cause: &str) -> ReadError {
        ReadError::at(self.text, self.range(statement).start, cause)
    }

    /// A statement as one value.
    pub fn entry(
        &self,
        statement: &str,
        key: impl Into<Cow<'a, str>>,
        value: impl Into<Cow<'a, str>>,
    ) -> Lines<'a> {
        let entry = Entry::bare(Value::String(value.into()), self.range(statement), Style::Inline);
        Lines(Entry { key: key.into(), ..entry }, self.line_end(statement))
    }

    /// A mapping below the line `header`. The line `closer`, if there is one, ends it.
    pub fn block(
        &self,
        key: String,
        header: &str,
        members: Vec<Lines<'a>>,
        closer: Option<&str>,
    ) -> Lines<'a> {
        let start = self.line_end(header);
        let end = match closer {
            Some(closer) => {
                self.text[..self.range(closer).start].rfind('\n').map_or(0, |at| at + 1)
            }
            None => members.last().map_or(start, |last| last.1),
        };
        let value = Value::Map(self.children(start..end, members));
        let head = self.range(header).start;
        let entry = Entry { key: key.into(), value, head, body: start..end, style: Style::Lines };
        Lines(entry, closer.map_or(end, |closer| self.line_end(closer)))
    }

    pub fn into_document(
        self,
        collection: fn(Arc<Vec<Node<'a>>>) -> Value<'a>,
        entries: Vec<Lines<'a>>,
    ) -> Document<'a> {
        let whole = 0..self.text.len();
        let value = collection(self.children(whole.clone(), entries));
        let root = Entry::bare(value, whole.clone(), Style::Lines).into_node(self.text, whole);
        Document::new(root, self.comments)
    }

    fn children(&self, inside: Range<usize>, entries: Vec<Lines<'a>>) -> Arc<Vec<Node<'a>>> {
        let Some(Lines(first, _)) = entries.first() else { return Arc::default() };
        let mut start = layout::opening_end(self.text, inside.start..first.head);
        let nodes = entries.into_iter().map(|Lines(entry, end)| {
            entry.into_node(self.text, std::mem::replace(&mut start, end)..end)
        });
        Arc::new(nodes.collect())
    }
}

/// The offset of the first of `starts` that is not between double quotes.
pub fn outside_quotes(line: &str, starts: &[&str]) -> Option<usize> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let mut found = line.char_indices().filter(|&(at, c)| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        !is_quoted && starts.iter().any(|start| line[at..].starts_with(start))
    });
    found.next().map(|(at, _)| at)
}
