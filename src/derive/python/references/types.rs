//! The forms that references take.

use std::mem;

use serde::{Deserialize, Serialize};

use crate::text::file_name_str;

pub const MAX_PATH_BYTES: usize = 1024;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct References<'a> {
    /// `from a import b` gives both `a` and `a/b`.
    pub imports: Lines<'a>,
    /// Strings that are dotted names.
    pub dotted: Lines<'a>,
    /// Strings with a `/`. Like the other strings, they leave out the parts of a path that is read.
    pub paths: Lines<'a>,
    /// Other strings that could be the name of a file or of a module.
    pub words: Lines<'a>,
    /// Paths and dotted names inside commands, code and templates: enough to select a test, and
    /// too little for the census. A final `.` stands for each module of a package.
    pub clues: Lines<'a>,
    /// The paths that can be worked out.
    pub places: Vec<Place>,
    /// Modules that a call or a program in a string imports. A final `/*` stands for each module of a package.
    pub loads: Lines<'a>,
    /// The patterns in `collect_ignore` and `collect_ignore_glob`, which pytest leaves out.
    pub uncollected: Lines<'a>,
    pub habits: Habits,
}

/// What a file seems to do with the things that it names.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Habits {
    /// Runs modules as programs, as `python -m` does.
    pub runs_modules: bool,
    /// Starts programs, or loads or executes code.
    pub runs_code: bool,
    pub reads_files: bool,
    /// Tells Django its applications.
    pub installs_apps: bool,
    /// Does so in a variable of the module, as Django's settings do.
    pub is_settings: bool,
}

/// A list that costs nothing to decode until it is read.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Lines<'a>(pub(super) &'a str);

impl<'a> Lines<'a> {
    pub fn iter(self) -> impl Iterator<Item = &'a str> {
        // The lines are short and many, and `split` spends more on each than the census does.
        let ends = memchr::memchr_iter(b'\n', self.0.as_bytes());
        ends.scan(0, move |start, end| Some(&self.0[mem::replace(start, end + 1)..end]))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// Whether the path starts at `__file__`, and not at the top of the working tree.
    pub from_file: bool,
    pub path: String,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Usage {
    Read,
    /// A folder that is globbed, walked or listed, with the pattern if there is one.
    Listed(String),
    /// A folder to which something unknown is joined.
    Extended,
    /// Handed to code that may do anything with it.
    Named,
    /// Kept in a variable, whose every use in this file is another place.
    Base,
}

pub const WILDCARDS: [char; 4] = ['*', '?', '[', ']'];

/// The folders before a pattern's first wildcard.
pub fn fixed_folder(pattern: &str) -> &str {
    let fixed = pattern.split(WILDCARDS).next().unwrap_or_default();
    &fixed[..fixed.rfind('/').unwrap_or(0)]
}

/// What the name of every match ends with.
pub fn fixed_end(pattern: &str) -> &str {
    file_name_str(pattern).rsplit(WILDCARDS).next().unwrap_or_default()
}

pub fn push_line(lines: &mut String, line: &str) {
    lines.push_str(line);
    lines.push('\n');
}

/// A module with `level` dots before its name, written like a path.
pub fn module_path(level: usize, name: &str) -> String {
    let mut path = String::with_capacity(name.len() + 2);
    let dots = (0..level).map(|at| if at == 0 { "." } else { ".." });
    for part in dots.chain(name.split_terminator('.')) {
        path.extend([if path.is_empty() { "" } else { "/" }, part]);
    }
    path
}
