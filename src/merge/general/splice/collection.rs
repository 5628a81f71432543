//! Writes the children of a merged collection, between its opening and its closing.

use super::frame::Frame;
use super::{Place, Splicer};
use crate::merge::engine::{Merged, Node, Resolution, Style, Versions};

impl<'s> Splicer<'s> {
    pub(super) fn collection(
        &mut self,
        versions: Versions,
        children: &'s [Merged<'s>],
        outer: &Frame,
    ) {
        let frame = Frame::of(versions);
        let is_map = versions.ours.is_some_and(Node::is_map);
        let is_empty = !children.iter().any(|child| self.is_written(child));
        // With nothing in it, a YAML block would read as null.
        let needs_brackets = is_empty && frame.style == Style::Indented;
        if needs_brackets {
            self.push(if self.is_at_line_start() { "" } else { " " });
            self.push(if is_map { "{}" } else { "[]" });
        }
        let (start, regions) = (self.out.text.len(), self.out.regions.len());
        self.piece(self.shifted(frame.opening, outer));
        self.children(children, &frame, is_map);
        self.piece(self.shifted(frame.closing, outer));

        if needs_brackets && !self.is_at_line_start() {
            self.push("\n");
        } else if is_empty && frame.style == Style::Bracketed && regions == self.out.regions.len() {
            let inside = start + 1..self.out.text.len() - 1;
            if self.out.text[inside.clone()].trim().is_empty() {
                self.out.text.replace_range(inside, "");
            }
        }
    }

    fn children(&mut self, children: &'s [Merged<'s>], frame: &Frame, is_map: bool) {
        let node_of = |child: &Merged<'s>| child.versions.ours.or(child.versions.theirs);
        let mut children: Vec<_> = children.iter().collect();
        // In TOML, a key that follows a header would belong to that header's table.
        children.sort_by_key(|child| {
            node_of(child).is_some_and(|node| node.source.style == Style::Section)
        });
        let first = children.iter().position(|child| self.is_written(child));
        let last = children.iter().rposition(|child| self.is_written(child));
        for (at, child) in children.into_iter().enumerate() {
            let place = Place { is_first: Some(at) == first, is_last: Some(at) == last };
            self.path.push(node_of(child).filter(|_| is_map).map(|node| &*node.key).ok_or(at));
            self.entry(child, frame, place);
            self.path.pop();
        }
    }

    fn is_written(&self, merged: &Merged) -> bool {
        match merged.resolution {
            Resolution::Taken(side) if !self.loses_remarks(merged) => {
                merged.versions[side].is_some()
            }
            Resolution::Taken(_) | Resolution::Conflict => merged.versions[self.side].is_some(),
            _ => true,
        }
    }
}
