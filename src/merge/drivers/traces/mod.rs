//! Markdown notes, merged section by section. What cannot be merged is kept twice, never refused.

mod chain;
mod pairing;
mod sections;

use std::borrow::Cow;

use self::chain::Chain;
use self::sections::{Ids, Section};
use crate::merge::engine::pairing::Places;
use crate::merge::engine::{Decision, Sides, decide};
use crate::merge::{context::Context, outcome::Outcome, pipeline, stop::Stop};
use crate::text::BYTE_ORDER_MARK;

pub fn merge(files: Sides<&[u8]>, _: &Context) -> Result<Outcome, Stop> {
    let texts = pipeline::decode(files)?;
    let mark = texts.ours.starts_with(BYTE_ORDER_MARK).then_some(BYTE_ORDER_MARK);
    let texts = texts.map(plain);
    let mut names = Ids::default();
    let sections = texts.as_ref().map(|text| sections::split(text, &mut names));
    let (chain, notices) = merge_sections(&sections);
    let merged: String = mark.into_iter().chain(chain.pieces()).collect();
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

fn merge_sections<'a>(sections: &Sides<Vec<Section<'a>>>) -> (Chain<'a>, Vec<String>) {
    let Sides { base, ours, theirs } = sections;
    let (to_ours, to_theirs) = (pairing::with_base(base, ours), pairing::with_base(base, theirs));
    let partners = pairing::partners([ours, theirs], [&to_ours, &to_theirs]);
    let mut chain = Chain::new();
    let mut notices = Vec::new();
    let mut note = |section: &Section, what| notices.push(format!("{}: {what}", section.title()));
    let decide = |row: Places| {
        let bodies = sections.as_ref().zip(row).map(|(all, at)| Some(all[at?].body));
        decide(bodies, PartialEq::eq)
    };

    let mut places = vec![None; ours.len()];
    for (at, section) in ours.iter().enumerate() {
        let row = Sides::new(to_ours.old_of[at], Some(at), partners.new_of[at]);
        match decide(row) {
            Decision::Delete => continue,
            Decision::EditedAndDeleted { .. } => {
                note(section, "theirs deleted it and ours edited it; it is kept")
            }
            _ => {}
        }
        places[at] = Some(chain.append(*section, row.base.is_none()));
    }

    let mut anchor = None;
    for (at, section) in theirs.iter().enumerate() {
        let row = Sides::new(to_theirs.old_of[at], partners.old_of[at], Some(at));
        match (row.ours.and_then(|at| Some((&ours[at], places[at]?))), decide(row)) {
            (Some((partner, place)), _) => {
                anchor = Some(place);
                if let Some(merged) = merge_partners(row.base.map(|at| &base[at]), partner, section)
                {
                    chain.rewrite(place, merged);
                } else {
                    chain.append(*section, true);
                    note(section, "both sides rewrote it; their version is at the end");
                }
            }
            (None, Decision::Delete) => {}
            (None, Decision::EditedAndDeleted { .. }) => {
                chain.append(*section, true);
                note(section, "ours deleted it and theirs edited it; it is kept, at the end");
            }
            (None, _) => anchor = Some(chain.insert(anchor, *section)),
        }
    }
    (chain, notices)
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
