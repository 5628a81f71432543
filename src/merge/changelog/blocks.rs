//! Cuts Markdown into blocks of whole lines, at the places that the parser finds.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Items nested deeper are continuation lines of the item around them.
const MAX_LIST_DEPTH: usize = 8;
/// A label, such as the line `**Fixed**` or `Bug fixes:`, is a heading below all others.
pub const LABEL_LEVEL: usize = 7;
/// A longer line that ends in a colon is a sentence.
const MOST_WORDS_IN_LABEL: usize = 4;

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
            Event::Start(ref tag) if let Some(title) = label(text, tag, range.clone()) => {
                cutter.push_label(range.start, title);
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
            Event::SoftBreak | Event::HardBreak if cutter.is_after_label() => {
                cutter.push(range.end, Shape::Prose { depth: 0 });
            }
            Event::SoftBreak => cutter.extend_title(" "),
            _ => {}
        }
    }
    cutter.links_before(text.len());
    cutter.cuts
}

/// The title of a line that is only bold text, or is a few words and a colon above a list.
fn label<'a>(text: &'a str, tag: &Tag, range: Range<usize>) -> Option<&'a str> {
    let starts_line = range.start == 0 || text.as_bytes()[range.start - 1] == b'\n';
    if !starts_line || !matches!(tag, Tag::Strong | Tag::Paragraph) {
        return None;
    }
    let (element, rest) = (text[range.clone()].trim_end(), &text[range.end..]);
    let is_label = match tag {
        Tag::Strong => rest.lines().next().is_none_or(|end| matches!(end.trim(), "" | ":")),
        _ => {
            element.ends_with(':')
                && element.split(' ').count() <= MOST_WORDS_IN_LABEL
                && ["- ", "* ", "+ "].iter().any(|bullet| rest.trim_start().starts_with(bullet))
        }
    };
    (is_label && !element.contains('\n')).then(|| element.trim_matches(['*', '_', ':']))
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

    /// The paragraph that a bold line starts has been pushed already.
    fn push_label(&mut self, at: usize, title: &str) {
        let label = Shape::Heading { level: LABEL_LEVEL, title: title.into() };
        match self.cuts.last_mut() {
            Some(Cut { start, shape: shape @ Shape::Prose { .. } }) if *start == at => {
                *shape = label
            }
            _ => self.push(at, label),
        }
    }

    fn is_after_label(&self) -> bool {
        matches!(
            self.cuts.last(),
            Some(Cut { shape: Shape::Heading { level: LABEL_LEVEL, .. }, .. })
        )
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
        if let Some(Cut { shape: Shape::Heading { title, level: ..LABEL_LEVEL }, .. }) =
            self.cuts.last_mut()
        {
            title.push_str(words);
        }
    }
}
