//! What became of one branch, for people and for programs.

use std::fmt;

use serde::Serialize;

use crate::repo::ObjectId;
use crate::text::{as_text, printable, printable_lines};
use crate::trees::{Notice, Unresolved};

/// Its JSON form is documented.
#[derive(Serialize)]
pub struct Branch {
    #[serde(rename = "branch")]
    pub name: String,
    #[serde(flatten)]
    pub standing: Standing,
    /// The values that declared rules set aside in the new commit.
    pub notices: Vec<Notice>,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Standing {
    /// The server's own merge is right.
    Fine,
    /// The commit that the branch needs is made, and not pushed.
    Ready {
        #[serde(serialize_with = "as_text")]
        commit: ObjectId,
    },
    Pushed {
        #[serde(serialize_with = "as_text")]
        commit: ObjectId,
    },
    /// Somebody pushed meanwhile.
    Moved,
    Conflicts {
        conflicts: Vec<Unresolved>,
    },
    /// The remote has no branch of this name.
    Missing,
    /// The server did not take the commit.
    Refused {
        #[serde(serialize_with = "as_text")]
        commit: ObjectId,
        reason: String,
    },
    /// The two could not be merged at all.
    Failed {
        reason: String,
    },
}

impl Branch {
    pub fn new(name: &str, standing: Standing) -> Self {
        Self { name: name.into(), standing, notices: Vec::new() }
    }

    pub fn needs_a_person(&self) -> bool {
        matches!(self.standing, Standing::Conflicts { .. })
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.standing, Standing::Refused { .. } | Standing::Failed { .. })
    }
}

impl fmt::Display for Branch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: ", printable(&self.name))?;
        match &self.standing {
            Standing::Fine => writeln!(out, "needs nothing"),
            Standing::Ready { commit } => {
                writeln!(out, "needs {}; --push pushes it", commit.to_hex_with_len(12))
            }
            Standing::Pushed { commit } => writeln!(out, "pushed {}", commit.to_hex_with_len(12)),
            Standing::Moved => writeln!(out, "moved meanwhile, so it is left for the next run"),
            Standing::Missing => writeln!(out, "the remote has no such branch"),
            Standing::Refused { reason, .. } => {
                write!(out, "the server refused the push\n{}", indented(reason))
            }
            Standing::Failed { reason } => write!(out, "cannot be merged\n{}", indented(reason)),
            Standing::Conflicts { conflicts } => {
                writeln!(out, "needs a person")?;
                conflicts.iter().try_for_each(|Unresolved { path, reason }| {
                    write!(out, "  conflict in {}\n{}", printable(path), indented(reason))
                })
            }
        }?;
        self.notices.iter().try_for_each(|Notice { path, text }| {
            write!(out, "  notice for {}\n{}", printable(path), indented(text))
        })
    }
}

/// The bar keeps users' text from starting a line, where a CI runner would look for its commands.
fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  | {}\n", printable_lines(line))).collect()
}
