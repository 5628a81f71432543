//! Cuts Markdown into blocks of whole lines, at the places that the parser finds.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Items nested deeper are continuation lines of the item around them.
const MAX_LIST_DEPTH: usize = 8;

/// The start of a block, which runs to the start of the next.
pub struct Cut {
    /// The offset of its first line.
    pub start: usize,
    pub shape: Shape,
}

pub enum Shape {
    Heading {
        level: usize,
        title: String,
    },
    /// `depth` counts the list items around the block.
    Item {
        depth: usize,
    },
    Prose {
        depth: usize,
    },
    Link {
        label: String,
    },
}

pub fn cut(text: &str) -> Vec<Cut> {
    let mut cutter = Cutter { text, cuts: Vec::new(), covered: 0, line_end: 0 };
    // The list items that are open, and the other elements that are open inside them.
    let (mut depth, mut inner) = (0, 0);
    let mut after_nested_list = false;
    for (event, range) in Parser::new(text).into_offset_iter() {
        let opens = matches!(event, Event::Start(_));
        if depth == 0 && inner == 0 && (opens || event == Event::Rule) {
            cutter.links_before(range.start);
        }
        // The range of a list takes in the link definitions after it.
        if !opens && !matches!(event, Event::End(TagEnd::List(_) | TagEnd::Item)) {
            cutter.covered = cutter.covered.max(range.end);
        }
        match event {
            Event::Start(Tag::List(_)) if inner == 0 => {}
            Event::End(TagEnd::List(_)) if inner == 0 => after_nested_list = true,
            Event::Start(Tag::Item) if inner == 0 && depth < MAX_LIST_DEPTH => {
                cutter.push(range.start, Shape::Item { depth });
                (depth, after_nested_list) = (depth + 1, false);
            }
            Event::End(TagEnd::Item) if inner == 0 => depth -= 1,
            Event::Start(Tag::Heading { level, .. }) if inner == 0 && depth == 0 => {
                let heading = Shape::Heading { level: level as usize, title: String::new() };
                cutter.push(range.start, heading);
                inner += 1;
            }
            Event::Start(_) | Event::Rule => {
                if inner == 0 && (depth == 0 || after_nested_list) {
                    cutter.push(range.start, Shape::Prose { depth });
                }
                inner += usize::from(opens);
            }
            Event::End(_) => inner -= 1,
            Event::Text(words) | Event::Code(words) => cutter.extend_title(&words),
            Event::SoftBreak => cutter.extend_title(" "),
            _ => {}
        }
    }
    cutter.links_before(text.len());
    cutter.cuts
}

struct Cutter<'a> {
    text: &'a str,
    cuts: Vec<Cut>,
    /// The end of the last element with content.
    covered: usize,
    /// The end of the first line of the last block.
    line_end: usize,
}

impl Cutter<'_> {
    /// A block that starts on the line of the one before, as in `- - a`, is part of it.
    fn push(&mut self, at: usize, shape: Shape) {
        let at = self.text.len() - self.text[at..].trim_ascii_start().len();
        if at >= self.line_end && at < self.text.len() {
            let start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
            self.line_end = self.text[at..].find('\n').map_or(self.text.len(), |end| at + end + 1);
            self.cuts.push(Cut { start, shape });
        }
    }

    /// Link definitions give no events: they are the lines that no element covers.
    fn links_before(&mut self, end: usize) {
        let mut at = self.covered;
        for line in self.text.get(at..end).unwrap_or_default().split_inclusive('\n') {
            let in_item = matches!(self.cuts.last(), Some(Cut { shape: Shape::Item { .. }, .. }));
            if let Some(rest) = if in_item { line } else { line.trim_start() }.strip_prefix('[') {
                let label = rest.split("]:").next().unwrap_or(rest);
                self.push(at, Shape::Link { label: label.into() });
            }
            at += line.len();
        }
        self.covered = self.covered.max(end);
    }

    fn extend_title(&mut self, words: &str) {
        if let Some(Cut { shape: Shape::Heading { title, .. }, .. }) = self.cuts.last_mut() {
            title.push_str(words);
        }
    }
}
