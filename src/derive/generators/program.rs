//! What a command line will run, beyond the tools that were declared for it.

use bstr::ByteSlice;

/// Programs whose first operand is code.
const INTERPRETERS: [&str; 11] =
    ["awk", "bash", "dash", "lua", "node", "perl", "php", "python", "ruby", "sh", "zsh"];

pub struct Program<'a> {
    /// The file that the command most plainly executes.
    script: &'a str,
    /// For Python, the folder that it searches before its own library: empty, or ending in `/`.
    search_folder: Option<&'a str>,
}

impl<'a> Program<'a> {
    pub fn of(run: &'a [String]) -> Self {
        let program = run.first().map_or("", String::as_str);
        let name =
            split_folder(program).1.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let script = match INTERPRETERS.contains(&name) {
            true => run[1..].iter().find(|word| !word.starts_with('-')).map_or("", String::as_str),
            false => program,
        };
        let script = script.trim_start_matches("./");
        let search_folder = match script.ends_with(".py") {
            true => Some(split_folder(script).0),
            false => (name == "python").then_some(""),
        };
        Self { script, search_folder }
    }

    /// The script, and compiled Python, which is preferred to the source of an approved tool.
    pub fn executes(&self, path: &[u8]) -> bool {
        let is_compiled = path.ends_with(b".pyc") || path.ends_with(b".so");
        path == self.script.as_bytes() || (is_compiled && self.below_search_folder(path).is_some())
    }

    /// Whether the file would be imported instead of a library of the same name.
    pub fn could_import(&self, path: &[u8]) -> bool {
        self.below_search_folder(path).is_some_and(|rest| match rest.split_once_str("/") {
            Some((_package, inside)) => inside == b"__init__.py",
            None => rest.ends_with(b".py"),
        })
    }

    fn below_search_folder<'p>(&self, path: &'p [u8]) -> Option<&'p [u8]> {
        path.strip_prefix(self.search_folder?.as_bytes())
    }
}

fn split_folder(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}
