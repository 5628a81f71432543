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
    quoted(format!("{anchor}{}{wildcard}", escape_glob(path.as_bytes()).as_bstr()))
}

/// A path that an anchored pattern matches: `gen/x/x.a` for `/gen/**/*.[ab]`.
pub fn example(pattern: &str) -> String {
    let (mut path, mut rest) = (String::new(), pattern.trim_prefix('/').chars().peekable());
    while let Some(c) = rest.next() {
        match c {
            '\\' => path.extend(rest.next()),
            '*' if rest.peek() == Some(&'*') => {}
            '*' | '?' => path.push('x'),
            '[' => {
                path.extend(rest.next());
                rest.find(|&c| c == ']');
            }
            c => path.push(c),
        }
    }
    path
}

/// As `.gitattributes` needs a pattern that holds a space.
pub fn quoted(pattern: String) -> String {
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
