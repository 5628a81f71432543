//! Markdown notes, merged section by section. What cannot be merged is kept twice, never refused.

mod draft;
mod pairing;
mod sections;

use std::borrow::Cow;

use self::draft::Draft;
use self::pairing::Pairs;
use self::sections::{Ids, Section};
use crate::merge::engine::Sides;
use crate::merge::{context::Context, outcome::Outcome, pipeline, stop::Stop};
use crate::text::BYTE_ORDER_MARK;

pub fn merge(files: Sides<&[u8]>, _: &Context) -> Result<Outcome, Stop> {
    let texts = pipeline::decode(files)?;
    let mark = texts.ours.starts_with(BYTE_ORDER_MARK).then_some(BYTE_ORDER_MARK);
    let texts = texts.map(plain);
    let mut names = Ids::default();
    let sections = texts.as_ref().map(|text| sections::split(text, &mut names));
    let (draft, notices) = merge_sections(&sections);
    let merged: String = mark.into_iter().chain(draft.pieces()).collect();
    Ok(Outcome::new(merged).with_notices(notices))
}

/// Without a byte-order mark, and with LF at the end of every line.
fn plain(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let mut text: Cow<str> =
        if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() };
    if !text.is_empty() && !text.ends_with('\n') {
        text.to_mut().push('\n');
    }
    text
}

fn merge_sections<'a>(sections: &Sides<Vec<Section<'a>>>) -> (Draft<'a>, Vec<String>) {
    let Sides { base, ours, theirs } = sections;
    let (ours_to_base, theirs_to_base) =
        (Pairs::with_base(ours, base), Pairs::with_base(theirs, base));
    let partners = Pairs::partners((theirs, &theirs_to_base), (ours, &ours_to_base));
    let mut draft = Draft::new();
    let mut notices = Vec::new();
    let mut note = |section: &Section, what| notices.push(format!("{}: {what}", section.title()));

    let mut places = vec![None; ours.len()];
    for (index, section) in ours.iter().enumerate() {
        let original = ours_to_base.of_left[index].map(|index| &base[index]);
        if let (Some(original), None) = (original, partners.of_right[index]) {
            if section.body == original.body {
                continue;
            }
            note(section, "theirs deleted it and ours edited it; it is kept");
        }
        places[index] = Some(draft.append(*section, original.is_none()));
    }

    let mut anchor = None;
    for (index, section) in theirs.iter().enumerate() {
        let original = theirs_to_base.of_left[index].map(|index| &base[index]);
        let partner = partners.of_left[index].and_then(|at| Some((&ours[at], places[at]?)));
        match (partner, original) {
            (Some((partner, place)), _) => {
                anchor = Some(place);
                if let Some(merged) = merge_partners(original, partner, section) {
                    draft.rewrite(place, merged);
                } else {
                    draft.append(*section, true);
                    note(section, "both sides rewrote it; their version is at the end");
                }
            }
            (None, Some(original)) if section.body == original.body => {}
            (None, Some(_)) => {
                draft.append(*section, true);
                note(section, "ours deleted it and theirs edited it; it is kept, at the end");
            }
            (None, None) => anchor = Some(draft.insert(anchor, *section)),
        }
    }
    (draft, notices)
}

/// The body, the lines added to it, and the gap; `None` if both sides rewrote the body.
fn merge_partners<'a>(
    base: Option<&Section<'a>>,
    ours: &Section<'a>,
    theirs: &Section<'a>,
) -> Option<[&'a str; 3]> {
    // Two new sections are partners because one continues the other: both appended to nothing.
    let base = base.copied().unwrap_or_default();
    let gap = if ours.gap == base.gap { theirs.gap } else { ours.gap };
    let bodies = Sides::new(base.body, ours.body, theirs.body);
    if let Some(side) = bodies.choose() {
        return Some([bodies[side], "", gap]);
    }
    let added_by_ours = ours.body.strip_prefix(base.body)?;
    let added_by_theirs = theirs.body.strip_prefix(base.body)?;
    Some(if added_by_ours.starts_with(added_by_theirs) {
        [ours.body, "", gap]
    } else if added_by_theirs.starts_with(added_by_ours) {
        [theirs.body, "", gap]
    } else {
        [ours.body, added_by_theirs, gap]
    })
}
