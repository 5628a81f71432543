//! Writes each entry of a merged tree: its lead, head, value and tail, and the entries within it.

use std::borrow::Cow;

use super::collection_layout::{CollectionLayout, Lead, Tail};
use super::output::{self, Spliced, Texts};
use crate::merge::engine::{
    Merged, Node, Resolution, Side, Sides, Style, Value, Versions, layout_model,
};

#[derive(Clone, Copy)]
struct Position {
    is_first: bool,
    is_last: bool,
}

impl<'s> Spliced<'s> {
    pub(super) fn root(&mut self, root: &'s Merged<'s>) {
        self.entry(root, &CollectionLayout::default(), Position { is_first: true, is_last: true });
    }

    /// Whether one side deleted the entry, or rewrote it in another style, while the other wrote a
    /// comment into it.
    fn loses_comments(&self, merged: &Merged) -> bool {
        let Resolution::Taken(side) = merged.resolution else { return false };
        let styles = merged.versions.map(|node| Some(node?.source.style));
        let lost_parts = merged.versions.map(|node| {
            let source = node?.source;
            Some(&source.text()[styles[side].map_or(0, |_| source.lead().len())..])
        });
        styles.ours != styles.theirs && self.counts.were_added(lost_parts, side.opposite())
    }

    fn entry(&mut self, merged: &'s Merged<'s>, layout: &CollectionLayout, position: Position) {
        let versions = merged.versions;
        let is_inner = !position.is_first && !position.is_last && self.is_at_line_start();
        match &merged.resolution {
            // Nearly every entry of a large file.
            Resolution::Taken(_) if is_inner && let Some(text) = layout.untouched(versions) => {
                self.push(text);
            }
            Resolution::Taken(_) if self.loses_comments(merged) => {
                self.report("one side deleted or rewrote it, and the other changed its comments");
                self.whole_conflict(versions, layout, position);
            }
            Resolution::Taken(side) => self.taken(versions, *side, layout, position),
            Resolution::Conflict if !is_conflict_within(versions, layout) => {
                self.whole_conflict(versions, layout, position);
            }
            _ => {
                let model = layout_model(versions).unwrap_or(Side::Ours);
                self.around(versions, model, layout, position, |this| this.value(merged, layout));
            }
        }
    }

    /// Writes a value that neither side has as it is.
    fn value(&mut self, merged: &'s Merged<'s>, layout: &CollectionLayout) {
        let bodies = || bodies(merged.versions, layout);
        match &merged.resolution {
            Resolution::Children(children) => self.collection(merged.versions, children, layout),
            Resolution::Computed(value) => {
                let old = merged.versions.ours.and_then(Node::as_str);
                let new = Node::from(Value::clone(value));
                let new = new.scalar_text().unwrap_or_default();
                // A string keeps its quotes.
                self.push(&old.map_or(new.into(), |old| bodies().ours.replacen(old, new, 1)));
            }
            Resolution::Blended(_) => {
                if !self.string(bodies()) {
                    self.report("both sides changed the same lines of this text");
                }
            }
            _ if have_style(merged.versions, Style::Paragraph) => _ = self.string(bodies()),
            _ => self.region(|this| this.push(&bodies()[this.side])),
        }
    }

    fn whole_conflict(
        &mut self,
        versions: Versions,
        layout: &CollectionLayout,
        position: Position,
    ) {
        let mut only = Sides::default();
        only[self.side] = versions[self.side];
        self.region(|this| this.taken(only, this.side, layout, position));
    }

    fn taken(
        &mut self,
        versions: Versions,
        side: Side,
        layout: &CollectionLayout,
        position: Position,
    ) {
        if let Some(node) = versions[side] {
            self.around(versions, side, layout, position, |this| {
                this.push(&layout.reindent(node.source.body(), side, this.is_at_line_start()));
            });
        }
    }

    /// Writes all of an entry but its value, which is in the style that `model` has.
    fn around(
        &mut self,
        versions: Versions,
        model: Side,
        layout: &CollectionLayout,
        position: Position,
        write_value: impl FnOnce(&mut Self),
    ) {
        let style = versions[model].map(|node| node.source.style);
        let alike = versions.map(|node| node.filter(|node| Some(node.source.style) == style));
        let needs_marker = alike.into_iter().flatten().all(|node| node.source.head().is_empty());
        if layout.style == Style::Documents && !position.is_first && needs_marker {
            self.push("---\n");
        }
        self.lead(versions, layout, position);
        self.piece(self.shifted(alike.map(|node| node.map(|node| node.source.head())), layout));
        write_value(self);
        self.tail(alike, layout, position);
    }

    fn tail(&mut self, versions: Versions, layout: &CollectionLayout, position: Position) {
        let tails = Tail::of_all(versions, layout.style);
        self.piece(self.shifted(tails.map(|tail| Some(tail?.before_comma)), layout));
        if layout.style == Style::Bracketed && (!position.is_last || layout.has_trailing_comma) {
            // To libyaml, a comma right after a key's colon is an error.
            let is_new = !tails.into_iter().flatten().any(|tail| tail.has_comma);
            self.push(if is_new && self.text.ends_with(':') { " ," } else { "," });
        }
        let ends = tails
            .zip(Sides::NAMES)
            .map(|(tail, side)| Some(layout.line_end(tail?.after_comma, side)));
        let is_closed = position.is_last && layout.closes_in_line;
        let ends = ends
            .map(|end| end.map(|end| if is_closed && end.trim().is_empty() { "" } else { end }));
        self.comments(self.shifted(ends, layout));
    }

    fn shifted<'t>(&self, texts: Sides<Option<&'t str>>, layout: &CollectionLayout) -> Texts<'t> {
        let at_line_start = self.is_at_line_start();
        texts
            .zip(Sides::NAMES)
            .map(|(text, side)| Some(layout.reindent(text?, side, at_line_start)))
    }

    fn lead(&mut self, versions: Versions, layout: &CollectionLayout, position: Position) {
        let leads = versions.map(|node| node.map(Lead::of));
        let start = self.text.len();
        self.push(layout.blank_lines(versions, position.is_first));
        if !self.comments(self.shifted(leads.map(|lead| Some(lead?.comments)), layout)) {
            self.text.truncate(start);
        }
        let line = self.text.rsplit('\n');
        let column = || line.into_iter().next().map_or(0, str::len);
        let indent = layout.indent_of(versions, position.is_first, self.is_at_line_start(), column);
        self.push(&indent);
    }

    fn collection(
        &mut self,
        versions: Versions,
        children: &'s [Merged<'s>],
        outer: &CollectionLayout,
    ) {
        let layout = CollectionLayout::of(versions);
        let is_map = versions.ours.is_some_and(Node::is_map);
        let is_empty = !children.iter().any(|child| self.is_written(child));
        // With nothing in it, a YAML block would read as null.
        let needs_brackets = is_empty && layout.style == Style::Indented;
        if needs_brackets {
            self.push(if self.is_at_line_start() { "" } else { " " });
            self.push(if is_map { "{}" } else { "[]" });
        }
        let (start, regions) = (self.text.len(), self.regions.len());
        self.piece(self.shifted(layout.opening, outer));
        self.children(children, &layout, is_map);
        // Only a comment ends the line here, and in YAML the bracket must not start the next.
        if layout.closes_in_line && self.is_at_line_start() {
            self.push(layout.wrapped_indent.unwrap_or_default());
        }
        self.piece(self.shifted(layout.closing, outer));

        if needs_brackets && !self.is_at_line_start() {
            self.push("\n");
        } else if is_empty && layout.style == Style::Bracketed && regions == self.regions.len() {
            let inside = start + 1..self.text.len() - 1;
            if self.text[inside.clone()].trim().is_empty() {
                self.text.replace_range(inside, "");
            }
        }
    }

    fn children(&mut self, children: &'s [Merged<'s>], layout: &CollectionLayout, is_map: bool) {
        let node_of = |child: &Merged<'s>| child.versions.ours.or(child.versions.theirs);
        let mut children: Vec<_> = children.iter().collect();
        // In TOML, a key that follows a header would belong to that header's table.
        children.sort_by_key(|child| {
            node_of(child).is_some_and(|node| node.source.style == Style::Section)
        });
        let first = children.iter().position(|child| self.is_written(child));
        let last = children.iter().rposition(|child| self.is_written(child));
        for (at, child) in children.into_iter().enumerate() {
            let position = Position { is_first: Some(at) == first, is_last: Some(at) == last };
            self.path.push(node_of(child).filter(|_| is_map).map(|node| &*node.key).ok_or(at));
            self.entry(child, layout, position);
            self.path.pop();
        }
    }

    fn is_written(&self, merged: &Merged) -> bool {
        match merged.resolution {
            Resolution::Taken(side) if !self.loses_comments(merged) => {
                merged.versions[side].is_some()
            }
            Resolution::Taken(_) | Resolution::Conflict => merged.versions[self.side].is_some(),
            _ => true,
        }
    }
}

/// Whether a conflict can be confined to the value, so that the comments around it still merge.
fn is_conflict_within(versions: Versions, layout: &CollectionLayout) -> bool {
    let is_member = versions.ours.is_some_and(|node| !node.key.is_empty());
    (is_member && have_style(versions, Style::Inline))
        || (have_style(versions, Style::Paragraph) && output::clash(&bodies(versions, layout)))
}

fn have_style(versions: Versions, style: Style) -> bool {
    versions.into_iter().all(|node| node.is_some_and(|node| node.source.style == style))
}

fn bodies<'t>(versions: Versions<'t>, layout: &CollectionLayout) -> Sides<Cow<'t, str>> {
    let body = |node: Option<&'t Node>| node.map_or("", |node| node.source.body());
    versions.zip(Sides::NAMES).map(|(node, side)| layout.reindent(body(node), side, false))
}
