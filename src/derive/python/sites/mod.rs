//! Sites: the places where a Python file changes process-wide state by hand.

mod aliases;
mod locals;
mod objects;
mod site;
#[cfg(test)]
mod tests;
mod writes;

use std::sync::LazyLock;

use memchr::memmem::Finder;
use ruff_python_ast::Stmt;

pub use site::{Kind, Site};

/// A longer source line is cut, so that many sites on one line cannot fill the cache.
const MAX_TEXT_CHARS: usize = 200;

/// The sites of one module, in the order of its source.
pub fn find(body: &[Stmt], source: &str) -> Vec<Site> {
    if !may_hold_sites(source) {
        return Vec::new();
    }
    let mut writes = writes::find(body, &aliases::Aliases::of(body));
    writes.sort_by_key(|write| write.offset);
    let mut lines = lines(source).zip(1..).peekable();
    let locate = |write: writes::Write| {
        while lines.next_if(|((end, _), _)| *end <= write.offset).is_some() {}
        let &((_, text), line) = lines.peek()?;
        let text = text.chars().take(MAX_TEXT_CHARS).collect();
        let writes::Write { qualname, kind, variable, .. } = write;
        Some(Site { qualname, kind, line, text, variable })
    };
    writes.into_iter().filter_map(locate).collect()
}

/// No alias can do without one of these names, and most tests have none.
fn may_hold_sites(source: &str) -> bool {
    static WORDS: LazyLock<[Finder; 5]> =
        LazyLock::new(|| ["sys", "environ", "chdir", "putenv", "unsetenv"].map(Finder::new));
    let bytes = source.as_bytes();
    let is_word_end = |at: usize| !bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    WORDS.iter().any(|word| word.find_iter(bytes).any(|at| is_word_end(at + word.needle().len())))
}

/// Each line's end and trimmed text. As in Python, a lone CR ends a line too.
fn lines(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = source.as_bytes();
    let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
    let ends = breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1);
    ends.chain([source.len()]).scan(0, |start, end| {
        let line = &source[std::mem::replace(start, end)..end];
        Some((end, line.trim_start_matches(crate::text::BYTE_ORDER_MARK).trim()))
    })
}
