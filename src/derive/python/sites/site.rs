//! What a site is.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    #[serde(rename = "cwd")]
    Cwd,
    #[serde(rename = "os.environ")]
    Environ,
    #[serde(rename = "sys.argv")]
    Argv,
    #[serde(rename = "sys.modules")]
    Modules,
    #[serde(rename = "sys.path")]
    Path,
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// The enclosing classes and functions joined by dots, or `<module>`.
    pub qualname: String,
    pub kind: Kind,
    /// Counted from 1.
    pub line: usize,
    /// That line, trimmed.
    pub text: String,
    /// The environment variable that an item assignment or `setdefault` sets, if it is known.
    pub variable: Option<String>,
}
