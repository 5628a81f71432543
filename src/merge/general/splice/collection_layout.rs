//! The layout of a merged collection, into which entries from either side are fitted.
//!
//! Indentation, brackets and the trailing comma each follow the side that changed them. Here `c`
//! takes the layout that ours gave the list, and `b` gets the comma that it now needs:
//!
//! ```text
//! base [a, b]    theirs [a, b, c]    ours [      merged [
//!                                           a,            a,
//!                                           b             b,
//!                                         ]               c
//!                                                       ]
//! ```

use std::borrow::Cow;

use crate::merge::engine::{Node, Side, Sides, Style, Versions, layout_model};
use crate::merge::formats::layout;

#[derive(Default)]
pub struct CollectionLayout<'t> {
    pub style: Style,
    /// The text before the first child and after the last, on the sides that may supply it.
    pub opening: Sides<Option<&'t str>>,
    pub closing: Sides<Option<&'t str>>,
    pub has_trailing_comma: bool,
    /// Whether the closing bracket is on the line of the last child.
    pub closes_in_line: bool,
    parents: Versions<'t>,
    /// The indentation of each side's children, if they have lines of their own, and of the result's.
    indents: Sides<Option<Cow<'t, str>>>,
    indent: Option<Cow<'t, str>>,
    /// The indentation of the later lines, if the children start on the line of the bracket.
    pub wrapped_indent: Option<&'t str>,
    /// Compared once, since memcmp is slow on an empty string's dangling pointer.
    keeps_indent: Sides<bool>,
}

/// The parts of the text before an entry.
#[derive(Clone, Copy)]
pub struct Lead<'t> {
    blank_lines: &'t str,
    pub comments: &'t str,
    indent: &'t str,
}

impl<'t> Lead<'t> {
    pub fn of(node: &Node<'t>) -> Self {
        let lines_end =
            |text: &str| text.bytes().rposition(|byte| byte == b'\n').map_or(0, |at| at + 1);
        let lead = node.source.lead();
        let (lines, indent) = lead.split_at(lines_end(lead));
        let space = &lines[..lines.len() - lines.trim_ascii_start().len()];
        let (blank_lines, comments) = lines.split_at(lines_end(space));
        Self { blank_lines, comments, indent }
    }
}

/// The text after an entry, without its comma.
#[derive(Clone, Copy)]
pub struct Tail<'t> {
    pub before_comma: &'t str,
    pub after_comma: &'t str,
    pub has_comma: bool,
}

impl<'t> Tail<'t> {
    /// A last entry has no comma. It would go where another version has it.
    pub fn of_all(versions: Versions<'t>, among: Style) -> Sides<Option<Self>> {
        let tails = versions.map(|node| Some(Self::of(node?, among)));
        let before = tails.into_iter().flatten().find(|tail| tail.has_comma);
        let before_comma = before.map_or("", |tail| tail.before_comma);
        tails.map(|tail| {
            let tail = tail?;
            let rest = tail.after_comma.strip_prefix(before_comma).filter(|_| !tail.has_comma);
            Some(rest.map_or(tail, |after_comma| Self { before_comma, after_comma, ..tail }))
        })
    }

    fn of(node: &Node<'t>, among: Style) -> Self {
        let tail = node.source.tail();
        match (among == Style::Bracketed).then(|| layout::find(tail, 0..tail.len(), b',')).flatten()
        {
            Some(at) => {
                Self { before_comma: &tail[..at], after_comma: &tail[at + 1..], has_comma: true }
            }
            None => Self { before_comma: "", after_comma: tail, has_comma: false },
        }
    }
}

impl<'t> CollectionLayout<'t> {
    pub fn of(versions: Versions<'t>) -> Self {
        let style = layout_model(versions)
            .and_then(|side| versions[side])
            .map_or(Style::Lines, |node| node.source.style);
        let styled = versions.map(|node| node.filter(|node| node.source.style == style));
        // An empty pair of brackets says nothing about layout.
        let shows_layout = |node: &&Node| style != Style::Bracketed || !node.children().is_empty();
        let mut parents = styled.map(|node| node.filter(shows_layout));
        if parents.ours.or(parents.theirs).is_none() {
            parents = styled;
        }
        let indents = parents.map(|node| indent(node?));
        let shapes = parents.zip(indents.clone()).map(|(node, indent)| node.and(Some(indent)));
        let indent = pick(shapes).flatten();
        // Brackets on lines of their own do not suit items on one line, nor the other way round.
        let fitting = parents.zip(indents.as_ref());
        let fitting = fitting.map(|(node, own)| node.filter(|_| own.is_some() == indent.is_some()));
        let ends = fitting.map(|node| node.map(ends));
        let commas = fitting.map(|node| Some(Tail::of(node?.children().last()?, style).has_comma));
        let in_line =
            fitting.map(|node| Some(!node?.children().last()?.source.tail().ends_with('\n')));
        Self {
            style,
            closes_in_line: style == Style::Bracketed && pick(in_line) == Some(true),
            opening: ends.map(|ends| Some(ends?.0)),
            closing: ends.map(|ends| Some(ends?.1)),
            has_trailing_comma: pick(commas).unwrap_or(false),
            parents: fitting,
            keeps_indent: indents.as_ref().map(|own| *own == indent),
            wrapped_indent: pick(
                fitting.map(|node| wrapped_indent(node.filter(|_| indent.is_none())?)),
            ),
            indents,
            indent,
        }
    }

    /// The text of an entry that needs no fitting anywhere but first or last: the same whole lines
    /// on every side, rightly indented, with no comment around them.
    pub fn untouched(&self, versions: Versions<'t>) -> Option<&'t str> {
        let source = versions.ours?.source;
        let fits = |side: Side| {
            let (node, parent) = (versions[side]?, self.parents[side]?);
            let is_inner =
                node.source.starts_line() && !std::ptr::eq(node, parent.children().first()?);
            Some(is_inner && self.keeps_indent[side] && node.source.text() == source.text())
        };
        let is_plain = self.style != Style::Documents
            && source.lead().trim_ascii().is_empty()
            && match source.tail().trim_ascii().as_bytes() {
                [] => self.style != Style::Bracketed,
                [b','] => self.style == Style::Bracketed,
                _ => false,
            };
        (is_plain && Sides::NAMES.into_iter().all(|side| fits(side) == Some(true)))
            .then(|| source.text())
    }

    /// Moves the lines of `side`'s text to the indentation of the result.
    pub fn reindent<'a>(&self, text: &'a str, side: Side, starts_line: bool) -> Cow<'a, str> {
        let (Some(from), Some(to)) = (&self.indents[side], &self.indent) else {
            return text.into();
        };
        if self.keeps_indent[side] {
            return text.into();
        }
        let mut moved = String::with_capacity(text.len());
        for (number, line) in text.split_inclusive('\n').enumerate() {
            match line.strip_prefix(&**from) {
                Some(rest) if (number > 0 || starts_line) && !["\n", "\r\n"].contains(&line) => {
                    moved.extend([to, rest]);
                }
                _ => moved.push_str(line),
            }
        }
        moved.into()
    }

    /// What follows an entry's comma, which differs if `side` lays the entries out otherwise.
    pub fn line_end<'a>(&self, own: &'a str, side: Side) -> &'a str {
        if self.style != Style::Bracketed || self.parents[side].is_some() || !own.trim().is_empty()
        {
            own
        } else if self.indent.is_some() {
            "\n"
        } else {
            ""
        }
    }

    /// The white space before an entry depends on whether it is the first. This is the lead of the
    /// entry itself if it had such a place, or else of one that had.
    fn model_leads(&self, versions: Versions<'t>, is_first: bool) -> Sides<Option<&'t Node<'t>>> {
        let own = versions.zip(self.parents).map(|(node, parent)| {
            let first = parent?.children().first()?;
            node.filter(|&node| std::ptr::eq(node, first) == is_first)
        });
        if own.ours.or(own.theirs).is_some() {
            return own;
        }
        self.parents.map(|parent| parent?.children().get(usize::from(!is_first)))
    }

    pub fn blank_lines(&self, versions: Versions<'t>, is_first: bool) -> &'t str {
        let leads = if self.style == Style::Inline {
            versions
        } else {
            self.model_leads(versions, is_first)
        };
        let is_section = |node: &Node| node.source.style == Style::Section && node.is_map();
        let default =
            if !is_first && versions.into_iter().flatten().any(is_section) { "\n" } else { "" };
        pick(leads.map(|node| Some(Lead::of(node?).blank_lines))).unwrap_or(default)
    }

    /// The white space between the start of the line, or the previous token, and the entry.
    pub fn indent_of(
        &self,
        versions: Versions<'t>,
        is_first: bool,
        at_line_start: bool,
        column: impl FnOnce() -> usize,
    ) -> Cow<'t, str> {
        let own = |node: Option<&Node<'t>>| {
            let node = node?;
            let begins_line = node.source.starts_line() || node.source.lead().contains('\n');
            (begins_line == at_line_start).then(|| Lead::of(node).indent)
        };
        let with_comment =
            |node| Some(Lead::of(node?).indent).filter(|text| !text.trim().is_empty());
        match &self.indent {
            Some(indent) if self.style == Style::Indented && !at_line_start => {
                " ".repeat(indent.len().saturating_sub(column()).max(1)).into()
            }
            Some(indent) if self.style == Style::Indented => indent.clone(),
            _ if versions.into_iter().any(|node| with_comment(node).is_some()) => {
                pick(versions.map(|node| Some(Lead::of(node?).indent))).unwrap_or("").into()
            }
            _ if at_line_start => {
                let own = versions
                    .zip(Sides::NAMES)
                    .map(|(node, side)| Some(self.reindent(own(node)?, side, true)));
                let wrapped = || self.wrapped_indent.map(Cow::Borrowed);
                pick(own).or(self.indent.clone()).or_else(wrapped).unwrap_or_default()
            }
            _ => {
                let models = self.model_leads(versions, is_first).map(own);
                let spaces = models.map(|text| text.filter(|text| text.trim().is_empty()));
                let mut nodes = versions.into_iter().chain(self.parents).flatten();
                let is_compact = nodes.any(|node| node.source.head().ends_with("\":"));
                pick(spaces).unwrap_or(if is_first || is_compact { "" } else { " " }).into()
            }
        }
    }
}

/// The three-way choice among the sides that have an opinion.
fn pick<T: PartialEq>(mut options: Sides<Option<T>>) -> Option<T> {
    let side = options.choose_or_ours();
    options[side].take().or(options.ours).or(options.theirs).or(options.base)
}

fn indent<'t>(parent: &Node<'t>) -> Option<Cow<'t, str>> {
    let first = parent.children().first()?;
    match parent.source.style {
        Style::Bracketed if first.source.starts_line() => {
            let indent = Lead::of(first).indent;
            Some(indent[..indent.len() - indent.trim_ascii_start().len()].into())
        }
        // The first entry may share its line with a dash.
        Style::Indented => {
            let before = first.source.before_head();
            Some(" ".repeat(before.rsplit('\n').next().map_or(0, str::len)).into())
        }
        _ => None,
    }
}

fn wrapped_indent<'t>(parent: &Node<'t>) -> Option<&'t str> {
    let later = parent.children().iter().skip(1).find(|child| child.source.starts_line())?;
    Some(Lead::of(later).indent).filter(|indent| indent.trim().is_empty())
}

fn ends<'t>(parent: &Node<'t>) -> (&'t str, &'t str) {
    let (body, children) = (parent.source.body(), parent.children());
    let Some(first) = children.first().map(|first| first.source) else {
        return if parent.source.style == Style::Bracketed { body.split_at(1) } else { (body, "") };
    };
    // Children that lie in another version are found by their text.
    let start = body.substr_range(first.text()).map(|at| at.start);
    let start = start.or_else(|| body.find(first.text())).unwrap_or(0);
    let length: usize = children.iter().map(|child| child.source.text().len()).sum();
    (&body[..start], &body[start + length..])
}
