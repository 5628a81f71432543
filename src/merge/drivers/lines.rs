//! Files whose entries are lines, or blocks of lines. The file's name says which kind it is.

use crate::merge::context::Context;
use crate::merge::engine::Sides;
use crate::merge::formats::Format;
use crate::merge::formats::lines::Dialect;
use crate::merge::kinds::FileKind;
use crate::merge::lockfiles::yarn::Yarn;
use crate::merge::outcome::Outcome;
use crate::merge::stop::Stop;
use crate::merge::{by_line, general, pipeline};

pub fn merge(files: Sides<&[u8]>, context: &Context) -> Result<Outcome, Stop> {
    match FileKind::at(&context.path).find(|kind| matches!(kind.format, Format::Lines(_))) {
        // Its blocks are taken apart and written anew.
        Some(kind) if kind.format == Format::Lines(Dialect::Yarn) => {
            pipeline::edit(&Yarn, files).map_err(|stop| stop.with_notes(kind.remedy.as_slice()))
        }
        Some(kind) => general::merge(kind.format, files, context),
        None if general::has_declared_rules(context)? => {
            general::merge(Format::Lines(Dialect::List), files, context)
        }
        // Nothing is known of these lines.
        None => by_line::clean(files)
            .map(Outcome::new)
            .ok_or_else(|| Stop::conflict(by_line::obstacle(files))),
    }
}
