//! Writing paths as git's patterns.

use bstr::ByteSlice;

/// A pattern for git that matches this path alone.
pub fn escape_glob(path: &[u8]) -> Vec<u8> {
    let escaped = |&byte| br"\*?[".contains(&byte).then_some(b'\\').into_iter().chain([byte]);
    path.iter().flat_map(escaped).collect()
}

/// A pattern of `.gitattributes` for the literal `path` from the root, followed by `wildcard`.
pub fn for_attributes(path: &str, wildcard: &str) -> String {
    let needs_anchor = !path.contains('/') || path.starts_with(['!', '#']);
    let anchor = if needs_anchor { "/" } else { "" };
    let pattern = format!("{anchor}{}{wildcard}", escape_glob(path.as_bytes()).as_bstr());
    if !pattern.contains(|c: char| c == ' ' || c == '"' || c.is_ascii_control()) {
        return pattern;
    }
    let in_quotes = pattern.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_ascii_control() => format!("\\{:03o}", c as u8),
        c => c.into(),
    });
    format!("\"{}\"", in_quotes.collect::<String>())
}
