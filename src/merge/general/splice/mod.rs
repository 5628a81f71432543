//! Writes a merged tree as text, out of the pieces of the three inputs.
//!
//! A tree with conflicts is written once for each side. Every writing marks the same regions, and
//! [`super::marking`] turns those into conflict markers.

mod collection;
mod frame;
mod pieces;

use std::borrow::Cow;
use std::ops::Range;

use self::frame::{Frame, Lead, Tail};
use self::pieces::Texts;
use super::remarks::Remarks;
use crate::merge::engine::{
    Merged, Node, Resolution, Side, Sides, Style, Value, Versions, layout_model, pointer,
};
use crate::merge::outcome::Conflict;

pub struct Spliced {
    pub text: String,
    /// The parts that depend on the side taken.
    pub regions: Vec<Range<usize>>,
    /// Conflicts that the engine cannot see, since they are not about data.
    pub conflicts: Vec<Conflict>,
}

/// Writes `root` with `side` taken at every conflict.
pub fn splice(root: &Merged, files: Sides<&str>, remarks: &Remarks, side: Side) -> Spliced {
    let text = String::with_capacity(files.ours.len().max(files.theirs.len()) + 256);
    let out = Spliced { text, regions: vec![], conflicts: vec![] };
    let mut splicer = Splicer { out, side, remarks, written: Default::default(), path: vec![] };
    splicer.entry(root, &Frame::default(), Place { is_first: true, is_last: true });
    splicer.out
}

struct Splicer<'s> {
    out: Spliced,
    side: Side,
    remarks: &'s Remarks<'s>,
    /// How often each comment line has been put above an entry.
    written: rustc_hash::FxHashMap<String, usize>,
    /// For messages: each step's key, or else its position.
    path: Vec<Result<&'s str, usize>>,
}

#[derive(Clone, Copy)]
struct Place {
    is_first: bool,
    is_last: bool,
}

impl<'s> Splicer<'s> {
    fn push(&mut self, text: &str) {
        self.out.text.push_str(text);
    }

    fn is_at_line_start(&self) -> bool {
        self.out.text.is_empty() || self.out.text.ends_with('\n')
    }

    fn region(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.out.text.len();
        write(self);
        self.out.regions.push(start..self.out.text.len());
    }

    fn report(&mut self, problem: &str) {
        let steps =
            self.path.iter().map(|step| step.map_or_else(|at| at.to_string(), String::from));
        let conflict = Conflict::new(pointer(&steps.collect::<Vec<_>>()), problem);
        if self.out.conflicts.last() != Some(&conflict) {
            self.out.conflicts.push(conflict);
        }
    }

    /// Whether one side deleted the entry, or rewrote it in another style, while the other wrote a
    /// comment into it.
    fn loses_remarks(&self, merged: &Merged) -> bool {
        let Resolution::Taken(side) = merged.resolution else { return false };
        let styles = merged.versions.map(|node| Some(node?.source.style));
        let lost_parts = merged.versions.map(|node| {
            let source = node?.source;
            Some(&source.text()[styles[side].map_or(0, |_| source.lead().len())..])
        });
        styles.ours != styles.theirs && self.remarks.were_added(lost_parts, side.opposite())
    }

    fn entry(&mut self, merged: &'s Merged<'s>, frame: &Frame, place: Place) {
        let versions = merged.versions;
        let is_inner = !place.is_first && !place.is_last && self.is_at_line_start();
        match &merged.resolution {
            // Nearly every entry of a large file.
            Resolution::Taken(_) if is_inner && let Some(text) = frame.untouched(versions) => {
                self.push(text);
            }
            Resolution::Taken(_) if self.loses_remarks(merged) => {
                self.report("one side deleted or rewrote it, and the other changed its comments");
                self.whole_conflict(versions, frame, place);
            }
            Resolution::Taken(side) => self.taken(versions, *side, frame, place),
            Resolution::Conflict if !is_conflict_within(versions, frame) => {
                self.whole_conflict(versions, frame, place);
            }
            _ => {
                let model = layout_model(versions).unwrap_or(Side::Ours);
                self.around(versions, model, frame, place, |this| this.value(merged, frame));
            }
        }
    }

    /// Writes a value that neither side has as it is.
    fn value(&mut self, merged: &'s Merged<'s>, frame: &Frame) {
        let bodies = || bodies(merged.versions, frame);
        match &merged.resolution {
            Resolution::Children(children) => self.collection(merged.versions, children, frame),
            Resolution::Computed(value) => match &**value {
                Value::Number(text) | Value::Literal(text) => self.push(text),
                _ if self.string(bodies()) => {}
                _ => self.report("both sides changed the same lines of this text"),
            },
            _ if have_style(merged.versions, Style::Paragraph) => _ = self.string(bodies()),
            _ => self.region(|this| this.push(&bodies()[this.side])),
        }
    }

    fn whole_conflict(&mut self, versions: Versions, frame: &Frame, place: Place) {
        let mut only = Sides::default();
        only[self.side] = versions[self.side];
        self.region(|this| this.taken(only, this.side, frame, place));
    }

    fn taken(&mut self, versions: Versions, side: Side, frame: &Frame, place: Place) {
        if let Some(node) = versions[side] {
            self.around(versions, side, frame, place, |this| {
                this.push(&frame.reindent(node.source.body(), side, this.is_at_line_start()));
            });
        }
    }

    /// Writes all of an entry but its value, which is in the style that `model` has.
    fn around(
        &mut self,
        versions: Versions,
        model: Side,
        frame: &Frame,
        place: Place,
        write_value: impl FnOnce(&mut Self),
    ) {
        let style = versions[model].map(|node| node.source.style);
        let alike = versions.map(|node| node.filter(|node| Some(node.source.style) == style));
        let needs_marker = alike.into_iter().flatten().all(|node| node.source.head().is_empty());
        if frame.style == Style::Documents && !place.is_first && needs_marker {
            self.push("---\n");
        }
        self.lead(versions, frame, place);
        self.piece(self.shifted(alike.map(|node| node.map(|node| node.source.head())), frame));
        write_value(self);
        self.tail(alike, frame, place);
    }

    fn tail(&mut self, versions: Versions, frame: &Frame, place: Place) {
        let tails = Tail::of_all(versions, frame.style);
        self.piece(self.shifted(tails.map(|tail| Some(tail?.before_comma)), frame));
        if frame.style == Style::Bracketed && (!place.is_last || frame.has_trailing_comma) {
            // To libyaml, a comma right after a key's colon is an error.
            let is_new = !tails.into_iter().flatten().any(|tail| tail.has_comma);
            self.push(if is_new && self.out.text.ends_with(':') { " ," } else { "," });
        }
        let ends = tails
            .zip(Sides::NAMES)
            .map(|(tail, side)| Some(frame.line_end(tail?.after_comma, side)));
        self.comments(self.shifted(ends, frame));
    }

    fn shifted<'t>(&self, texts: Sides<Option<&'t str>>, frame: &Frame) -> Texts<'t> {
        let at_line_start = self.is_at_line_start();
        texts.zip(Sides::NAMES).map(|(text, side)| Some(frame.reindent(text?, side, at_line_start)))
    }

    fn lead(&mut self, versions: Versions, frame: &Frame, place: Place) {
        let leads = versions.map(|node| node.map(Lead::of));
        let start = self.out.text.len();
        self.push(frame.blank_lines(versions, place.is_first));
        if !self.comments(self.shifted(leads.map(|lead| Some(lead?.comments)), frame)) {
            self.out.text.truncate(start);
        }
        let line = self.out.text.rsplit('\n');
        let column = || line.into_iter().next().map_or(0, str::len);
        let indent = frame.indent_of(versions, place.is_first, self.is_at_line_start(), column);
        self.push(&indent);
    }
}

/// Whether a conflict can be confined to the value, so that the comments around it still merge.
fn is_conflict_within(versions: Versions, frame: &Frame) -> bool {
    let is_member = versions.ours.is_some_and(|node| !node.key.is_empty());
    (is_member && have_style(versions, Style::Inline))
        || (have_style(versions, Style::Paragraph) && pieces::clash(&bodies(versions, frame)))
}

fn have_style(versions: Versions, style: Style) -> bool {
    versions.into_iter().all(|node| node.is_some_and(|node| node.source.style == style))
}

fn bodies<'t>(versions: Versions<'t>, frame: &Frame) -> Sides<Cow<'t, str>> {
    let body = |node: Option<&'t Node>| node.map_or("", |node| node.source.body());
    versions.zip(Sides::NAMES).map(|(node, side)| frame.reindent(body(node), side, false))
}
