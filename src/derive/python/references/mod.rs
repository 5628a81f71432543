//! References: what a Python file says about modules and other files.
//!
//! A module is written like a path: `a.b` is `a/b`, `.a` is `./a`, and `..a` is `./../a`.

mod bases;
mod calls;
mod names;
mod paths;
mod strings;
#[cfg(test)]
mod tests;
mod walk;

use std::mem;

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;
use serde::{Deserialize, Serialize};

use super::parse::{self, Past, check_names};
use crate::text::file_name_str;
pub use strings::clues;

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
    /// Whether it runs modules as programs, as `python -m` does.
    pub runs_modules: bool,
}

/// A list that costs nothing to decode until it is read.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Lines<'a>(&'a str);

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

const WILDCARDS: [char; 4] = ['*', '?', '[', ']'];

/// The folders before a pattern's first wildcard.
pub fn fixed_folder(pattern: &str) -> &str {
    let fixed = pattern.split(WILDCARDS).next().unwrap_or_default();
    &fixed[..fixed.rfind('/').unwrap_or(0)]
}

/// What the name of every match ends with.
pub fn fixed_end(pattern: &str) -> &str {
    file_name_str(pattern).rsplit(WILDCARDS).next().unwrap_or_default()
}

/// Owns what [`References`] borrows.
#[derive(Default)]
pub struct Found {
    imports: String,
    strings: strings::Sorted,
    places: Vec<Place>,
    loads: String,
    runs_modules: bool,
}

impl Found {
    pub fn references(&self) -> References<'_> {
        References {
            imports: Lines(&self.imports),
            dotted: Lines(&self.strings.dotted),
            paths: Lines(&self.strings.paths),
            words: Lines(&self.strings.words),
            clues: Lines(&self.strings.clues),
            places: self.places.clone(),
            loads: Lines(&self.loads),
            runs_modules: self.runs_modules,
        }
    }
}

pub(super) fn find(body: &[Stmt], source: &str) -> Result<Found, Past> {
    let seen = walk::Seen::in_module(body)?;
    let (places, read_strings) = calls::places(&seen, body)?;
    let mut found = Found { places, ..Found::default() };
    found.strings = strings::sort(&seen, &read_strings);
    found.runs_modules = found.strings.has_module_option;
    for &(expr, scope) in &seen.candidates {
        let Expr::Call(call) = expr else { continue };
        found.runs_modules |= seen.names.callee(&call.func).1 == "run_module";
        if let Some(module) = calls::loaded_module(call, scope, &seen.names, source) {
            push_line(&mut found.loads, &module);
            check_names(found.loads.len(), call.start())?;
        }
    }
    seen.starred.iter().for_each(|package| push_line(&mut found.loads, &format!("{package}/*")));
    for &(at, code) in seen.strings.iter().filter(|(_, text)| may_be_code(text)) {
        found.loads.push_str(&imports_in(code).unwrap_or_default());
        check_names(found.loads.len(), at)?;
    }
    found.imports = seen.imports;
    Ok(found)
}

fn may_be_code(text: &str) -> bool {
    text.len() > "from a import b".len() && text.contains(" import ")
}

/// The imports of a program in a string, such as one for `python -c`.
fn imports_in(code: &str) -> Option<String> {
    let is_indented = code.trim_start_matches(['\r', '\n']).starts_with([' ', '\t']);
    let code = [if is_indented { "if True:\n" } else { "" }, code].concat();
    parse::with_module(code.as_bytes(), |body, _| Ok(walk::Seen::in_module(body)?.imports)).ok()
}

fn push_line(lines: &mut String, line: &str) {
    lines.push_str(line);
    lines.push('\n');
}

/// A module with `level` dots before its name, written like a path.
fn module_path(level: usize, name: &str) -> String {
    let mut path = String::with_capacity(name.len() + 2);
    let dots = (0..level).map(|at| if at == 0 { "." } else { ".." });
    for part in dots.chain(name.split_terminator('.')) {
        path.extend([if path.is_empty() { "" } else { "/" }, part]);
    }
    path
}
