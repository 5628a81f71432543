//! The drivers for anybody's JSON, JSON Lines, YAML and TOML.
//!
//! Git's line merge stands if nothing is wrong with it. Otherwise the engine merges the trees, the
//! result is spliced from the inputs, and it is read again before it is trusted.

mod declared;
mod envelope;
mod inputs;
mod job;
mod marking;
mod remarks;
mod splice;

use self::declared::Declared;
pub(super) use self::envelope::Envelope;
use self::inputs::Inputs;
pub(super) use self::job::abridge;
use self::job::{Ending, Job};
use super::engine::{Node, Rules, Sides, Versions};
pub(super) use super::formats::Format;
use super::{Context, MergeError, Outcome, lines};

/// What a kind of file adds to its format. `data` is what a program that loads the file sees.
pub(super) trait Policy {
    fn rules(&self, data: Versions) -> Rules<'_>;

    /// Whether the rules also hold where git's line merge is clean and faultless.
    fn overrules_git(&self) -> bool {
        true
    }

    /// What is wrong with a file. A fault that a side has too does not count against a merge.
    fn faults(&self, _data: &Node) -> Vec<String> {
        Vec::new()
    }

    /// One attempt to mend a merge that has faults.
    fn repair(&self, _merged: &str, _data: &Node) -> Option<String> {
        None
    }
}

impl<F: Fn() -> Rules<'static>> Policy for F {
    fn rules(&self, _: Versions) -> Rules<'_> {
        self()
    }
}

type Merged = Result<Outcome, MergeError>;

pub(super) fn json(base: &[u8], ours: &[u8], theirs: &[u8], context: &Context) -> Merged {
    with_declared_rules(Format::Json, Sides::new(base, ours, theirs), context)
}

pub(super) fn jsonl(base: &[u8], ours: &[u8], theirs: &[u8], context: &Context) -> Merged {
    with_declared_rules(Format::JsonLines, Sides::new(base, ours, theirs), context)
}

pub(super) fn yaml(base: &[u8], ours: &[u8], theirs: &[u8], context: &Context) -> Merged {
    with_declared_rules(Format::Yaml, Sides::new(base, ours, theirs), context)
}

pub(super) fn toml(base: &[u8], ours: &[u8], theirs: &[u8], context: &Context) -> Merged {
    with_declared_rules(Format::Toml, Sides::new(base, ours, theirs), context)
}

fn with_declared_rules(format: Format, files: Sides<&[u8]>, context: &Context) -> Merged {
    match Declared::load(context) {
        Ok(declared) => super::lockfiles::merge(format, files, &declared, context),
        // A clean merge might break a rule that cannot be read.
        Err(error) => Err(refuse(error, files, context)),
    }
}

pub(super) fn merge(
    format: Format,
    files: Sides<&[u8]>,
    policy: &dyn Policy,
    context: &Context,
) -> Merged {
    let by_line = || lines::clean(files.base, files.ours, files.theirs);
    let only_by_line = |merged: Option<Vec<u8>>, why: String| {
        let reason = format!("both sides changed the same lines, and {why}");
        merged.map(Outcome::new).ok_or_else(|| refuse(reason, files, context))
    };
    let decoded =
        files.zip(Sides::NAMES).try_map(|(file, side)| str::from_utf8(file).or(Err(side)));
    let (envelope, texts) = match decoded {
        Ok(texts) => Envelope::open(texts),
        Err(side) => return only_by_line(by_line(), format!("{side} is not UTF-8")),
    };
    let texts = texts.as_ref().map(|text| &**text);
    let (by_line, inputs) = inputs::both(texts.ours, by_line, || {
        Inputs::read(format, texts, envelope.lacks_final_newline)
    });
    let inputs = match inputs {
        Ok(inputs) => inputs,
        Err((side, error)) if error.past_limit => {
            return Err(refuse(format!("{side}, {error}; merge it by hand"), files, context));
        }
        Err((side, error)) => {
            return only_by_line(by_line, format!("{side} does not parse ({error})"));
        }
    };
    match Job::new(&inputs, policy).run(by_line.as_deref()) {
        Ending::ByLine(notices) => {
            Ok(Outcome::new(by_line.unwrap_or_default()).with_notices(notices))
        }
        Ending::Clean(text, notices) => {
            Ok(Outcome::new(envelope.close(text.into_bytes())).with_notices(notices))
        }
        Ending::Conflicts(writings, reasons) => {
            let marked = marking::mark(Sides::as_ref(&writings), &envelope, context);
            Err(MergeError { reason: reasons.join("\n"), marked: envelope.close_marked(marked) })
        }
        Ending::Refused(reasons) => Err(refuse(reasons.join("\n"), files, context)),
    }
}

fn refuse(reason: impl ToString, files: Sides<&[u8]>, context: &Context) -> MergeError {
    lines::refuse(reason, files.base, files.ours, files.theirs, context)
}
