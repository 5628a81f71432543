//! The steps around every merge.
//!
//! ```text
//! decode ──> parse ──> line merge, if it passes the check ──> result
//!    │         │             └──> merge by structure ───────> result, or a stop ──> markers
//!    └─────────┴──> line merge alone
//! ```
//!
//! A driver that keeps a file's layout gives its parser to [`edit`]. One that writes its file anew
//! has no use for a line merge, and only calls [`decode`]. [`run`] concludes both.

use std::panic::{self, AssertUnwindSafe};

use super::context::{Context, FavouredSide};
use super::engine::{Side, Sides};
use super::formats::{MAX_BYTES, ReadError};
use super::habits::Habits;
use super::hunks::Hunks;
use super::outcome::{Cause, MergeError, Outcome};
use super::stop::Stop;
use super::{by_line, parallel};
use crate::text::{line_at, without_bom};

/// A merge of base, ours and theirs. An empty base means that both sides added the file.
///
/// A body never exits the process, prints, or touches a file.
pub type Body = fn(Sides<&[u8]>, &Context) -> Result<Outcome, Stop>;

/// A kind of file that is merged in its own layout. Its texts have lost their [`Habits`].
pub trait Editable {
    fn parse<'t>(&'t self, texts: Sides<&'t str>, habits: Habits) -> Result<impl Parsed, Unparsed>;
}

/// Three versions of such a file.
pub trait Parsed {
    /// The notices for git's clean line merge, if it may stand.
    fn accept(&self, by_line: &str) -> Option<Vec<String>>;

    /// The merge by structure.
    fn merge(&self) -> Result<Outcome, Stop>;
}

/// Each says why.
pub enum Unparsed {
    /// The file is not what its name says, so there is no structure for a line merge to break.
    Invalid(String),
    /// It may well be valid, and nothing could check a line merge.
    PastLimit(String),
}

impl From<(Side, ReadError)> for Unparsed {
    fn from((side, error): (Side, ReadError)) -> Self {
        match error.past_limit {
            true => Self::PastLimit(format!("{side}, {error}")),
            false => Self::Invalid(format!("{side} does not parse ({error})")),
        }
    }
}

/// Runs a body. Even a bug that panics ends in a marked conflict.
pub fn run(body: Body, files: Sides<&[u8]>, context: &Context) -> Result<Outcome, MergeError> {
    let ending = panic::catch_unwind(AssertUnwindSafe(|| body(files, context)));
    let stop = match ending {
        Ok(Ok(outcome)) => return Ok(outcome),
        Ok(Err(stop)) => stop,
        Err(_) => Stop::bug(Hunks::whole(files)),
    };
    let reason = stop.reason();
    // Plain git would succeed here, and scripts rely on that.
    if let Some(side) = context.favoured_side.filter(|_| stop.cause != Cause::Bug) {
        let side = if side == FavouredSide::Ours { Side::Ours } else { Side::Theirs };
        let merged =
            stop.hunks.map_or_else(|| by_line::favouring(files, side), |it| it.taking(side));
        let notices = reason.lines().map(|line| format!("settled by `-X {side}`: {line}"));
        return Ok(Outcome::new(merged).with_notices(notices));
    }
    let marked =
        stop.hunks.map_or_else(|| by_line::marked(files, context), |it| it.marked(context));
    Err(MergeError { reason, marked, cause: stop.cause })
}

pub fn decode(files: Sides<&[u8]>) -> Result<Sides<&str>, Stop> {
    let texts = Sides::NAMES.zip(files).try_map(|(side, bytes)| {
        if bytes.len() > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(format!("{side}: larger than the limit of {limit} MiB; split it"));
        }
        str::from_utf8(bytes).map_err(|error| {
            let line = line_at(bytes, error.valid_up_to());
            format!("{side}: line {line}: not UTF-8; save the file as UTF-8")
        })
    });
    texts.map_err(Stop::bad_input)
}

pub fn edit(kind: &impl Editable, files: Sides<&[u8]>) -> Result<Outcome, Stop> {
    let unchecked = |merged: Option<Vec<u8>>, why: &str| {
        merged
            .map(Outcome::new)
            .ok_or_else(|| Stop::bad_input(by_line::obstacle(files).to_owned() + why))
    };
    let Ok(texts) = files.try_map(str::from_utf8) else {
        let why = "\nmerged by line because it is not UTF-8 text; save it as UTF-8";
        return unchecked(by_line::clean(files), why);
    };
    let (habits, texts) = Habits::take_off(texts);
    let texts = texts.as_ref().map(|text| &**text);
    let (merged, parsed) =
        parallel::both(texts.ours, || by_line::clean(files), || kind.parse(texts, habits));
    let parsed = match parsed {
        Ok(parsed) => parsed,
        Err(Unparsed::Invalid(why)) => return unchecked(merged, &format!(", and {why}")),
        Err(Unparsed::PastLimit(why)) => return Err(Stop::bad_input(why + "; merge it by hand")),
    };
    if let Some(merged) = merged
        && let Ok(text) = str::from_utf8(without_bom(&merged))
        && let Some(notices) = parsed.accept(text)
    {
        return Ok(Outcome::new(merged).with_notices(notices));
    }
    parsed.merge().map(|outcome| Outcome { merged: habits.put_back(outcome.merged), ..outcome })
}
