//! Why a driver's body could not finish, as data. The pipeline draws the markers.

use super::hunks::Hunks;
use super::outcome::{Cause, Conflict};

const MOST_LINES: usize = 20;

pub struct Stop {
    pub cause: Cause,
    /// What the reason says after the conflicts.
    notes: Vec<String>,
    /// `None` if no one part is to blame, so that the line merge is the best that can be shown.
    pub hunks: Option<Hunks>,
}

impl Stop {
    pub fn conflicts(conflicts: impl IntoIterator<Item = Conflict>) -> Self {
        let cause = Cause::Conflicts(conflicts.into_iter().collect());
        Self { cause, notes: Vec::new(), hunks: None }
    }

    /// A conflict in the file as a whole.
    pub fn conflict(detail: impl Into<String>) -> Self {
        Self::conflicts([Conflict::in_file(detail)])
    }

    pub fn bad_input(reason: impl Into<String>) -> Self {
        Self { cause: Cause::BadInput, notes: vec![reason.into()], hunks: None }
    }

    pub fn bug(hunks: Hunks) -> Self {
        let note = "this driver has a bug; merge by hand, and please report it";
        Self { cause: Cause::Bug, notes: vec![note.into()], hunks: Some(hunks) }
    }

    pub fn with_hunks(self, hunks: Hunks) -> Self {
        Self { hunks: Some(hunks), ..self }
    }

    pub fn with_notes(mut self, notes: &[impl ToString]) -> Self {
        self.notes.extend(abridged(notes));
        self
    }

    pub fn reason(&self) -> String {
        let conflicts = match &self.cause {
            Cause::Conflicts(conflicts) => &conflicts[..],
            _ => &[],
        };
        [abridged(conflicts), self.notes.clone()].concat().join("\n")
    }
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::bad_input(format!("{error:#}"))
    }
}

/// The first lines, and how many more there are.
fn abridged(lines: &[impl ToString]) -> Vec<String> {
    let shown = if lines.len() > MOST_LINES + 1 { MOST_LINES } else { lines.len() };
    let rest = (shown < lines.len()).then(|| format!("and {} more", lines.len() - shown));
    lines[..shown].iter().map(ToString::to_string).chain(rest).collect()
}
