//! From a pattern's text to its pieces.

use super::pieces::Piece::{self, Globstar, More, Star, Text};
use super::reader::{After, Reader, any_folders, slash};
use super::refusal::{REGEX, Refusal};

/// Whether the pattern is negated, and the pieces of the rest.
pub fn parse(text: &str) -> Result<(bool, Vec<Piece>), Refusal> {
    let mut rest = text.strip_prefix("./").unwrap_or(text);
    if text.contains("${{") {
        return Err("an expression has no value outside a workflow run; write the value itself");
    }
    if let Some(pieces) = shortcut(rest) {
        return Ok((false, pieces));
    }
    let bare = is_bare_name(rest);
    if bare && ["++", "$$", "^^"].iter().any(|run| rest.contains(run)) {
        return Err(REGEX);
    }
    let mut negated = false;
    while let Some(after) = rest.strip_prefix('!').filter(|after| !after.starts_with('(')) {
        (negated, rest) = (!negated, after);
    }
    match rest.trim_start_matches("./") {
        "" => Err("it is empty; remove it"),
        rest => Ok((negated, Reader::whole(rest, if bare { After::Other } else { After::Start })?)),
    }
}

/// picomatch special-cases a few patterns that end in extensions, and not to the same effect.
fn shortcut(text: &str) -> Option<Vec<Piece>> {
    let is_word = |name: &str| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let mut stem = text;
    while let Some((before, _)) = stem.rsplit_once('.').filter(|(_, last)| is_word(last)) {
        stem = before;
    }
    let dotted = || [Star, Text(".".into()), More, Star];
    let mut pieces = match stem {
        "**" => vec![Globstar],
        ".*" => vec![Text(".".into()), More, Star],
        "*/*" => vec![Star, slash(), More, Star],
        "*.*" => dotted().into(),
        "**/*.*" => [any_folders()].into_iter().chain(dotted()).collect(),
        _ => return None,
    };
    pieces.push(Text(text[stem.len()..].into()));
    Some(pieces)
}

/// picomatch translates these by a simpler route.
fn is_bare_name(text: &str) -> bool {
    !text.starts_with(['*', '!']) && !text.contains(|c| "/()[]{}".contains(c))
}
