//! From a pattern's text to its pieces.

mod groups;

use super::Refusal;
use super::class::{self, Class};
use super::pieces::Piece::{self, Either, End, Globstar, More, One, Repeat, Star, Text, Unless};

const REGEX: Refusal =
    "it holds regular-expression syntax; put `\\` before a character that is meant literally";
const UNBALANCED: Refusal =
    "its brackets do not pair up; put `\\` before a bracket that is meant literally";
const UNSTABLE: Refusal = "releases of picomatch disagree on it; list the choices in braces";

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

fn slash() -> Piece {
    Text("/".into())
}

fn any_folders() -> Piece {
    Either(vec![vec![], vec![Globstar, slash()]])
}

/// What came just before. Stars and dots mean different things after each.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Start,
    Slash,
    /// The slash of `*/`.
    StarSlash,
    Star,
    /// A dot that starts a name or stands inside brackets.
    Dot,
    Class,
    /// Either one of a pair.
    Parenthesis,
    /// A brace or a comma.
    Brace,
    Other,
}

struct Reader<'t> {
    rest: &'t str,
    after: After,
    /// The open groups: `{`, `(`, or the sign of an extended glob other than `@`.
    open: Vec<char>,
    /// Whether picomatch rebuilds its expression, which loses text in older releases.
    rebuilds: bool,
    /// Whether there is text that would be lost then.
    fragile: bool,
}

impl Reader<'_> {
    fn whole(text: &str, after: After) -> Result<Vec<Piece>, Refusal> {
        let (open, rebuilds) = (Vec::new(), text.contains("[:"));
        let mut reader = Reader { rest: text, after, open, rebuilds, fragile: false };
        let pieces = reader.sequence()?;
        if reader.rebuilds && reader.fragile { Err(UNSTABLE) } else { Ok(pieces) }
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    /// Up to the end of the pattern or of the current choice.
    fn sequence(&mut self) -> Result<Vec<Piece>, Refusal> {
        let mut pieces = Vec::new();
        while let Some(c) = self.rest.chars().next() {
            match (self.open.last(), c) {
                (Some('{'), ',' | '}') => break,
                (Some(&open), '|' | ')') if open != '{' => break,
                _ => self.rest = &self.rest[c.len_utf8()..],
            }
            self.after = self.piece(c, &mut pieces)?;
        }
        Ok(pieces)
    }

    fn piece(&mut self, c: char, out: &mut Vec<Piece>) -> Result<After, Refusal> {
        let in_braces = self.open.contains(&'{');
        let in_parentheses = self.open.iter().any(|&open| open != '{');
        let ends_group = matches!(self.after, After::Class | After::Parenthesis | After::Brace);
        match c {
            '?' | '*' | '+' | '!' | '@' if self.eat("(") => return self.extended(c, out),
            '(' => return self.extended('@', out),
            '{' => return self.braces(out),
            '*' if self.eat("*") => return self.two_stars(out),
            '*' => return Ok(self.star(out)),
            '[' => {
                let (piece, rest) = class::read(self.rest)?;
                out.push(piece);
                self.rest = rest;
                return Ok(After::Class);
            }
            '?' if self.after == After::Parenthesis => return Err(REGEX),
            '?' => out.push(One(Class::any_but_slash())),
            '+' if self.after == After::Class && self.open.is_empty() => {
                let class = out.pop().map(Box::new);
                out.extend(class.map(Repeat));
            }
            '+' if ends_group || in_parentheses => return Err(REGEX),
            '.' if in_braces && self.rest.starts_with('.') => return Err(UNSTABLE),
            '|' | '"' | '\0' => return Err(REGEX),
            ')' | '}' => return Err(UNBALANCED),
            // The backslash is dropped, and the dot means what it would without it.
            '\\' if self.rest.starts_with('.') => return Ok(self.after),
            '\\' => self.escape(out)?,
            _ => return Ok(self.text(c, out)),
        }
        Ok(After::Other)
    }

    fn text(&mut self, c: char, out: &mut Vec<Piece>) -> After {
        let starts_name = matches!(self.after, After::Start | After::Slash | After::StarSlash);
        self.fragile |= "@!$^]".contains(c) || (c == '.' && self.after == After::Other);
        push_char(c, out);
        match c {
            '/' if self.after == After::Star => After::StarSlash,
            '/' => After::Slash,
            '.' if starts_name || !self.open.is_empty() => After::Dot,
            ',' if self.open.contains(&'{') => After::Brace,
            _ => After::Other,
        }
    }

    fn escape(&mut self, out: &mut Vec<Piece>) -> Result<(), Refusal> {
        match self.rest.chars().next() {
            Some(c) if c == ' ' || (c.is_ascii_punctuation() && !"\\/".contains(c)) => {
                push_char(c, out)
            }
            _ => {
                return Err(
                    "a backslash in it escapes no special character; separate folders with `/`",
                );
            }
        }
        (self.rest, self.fragile) = (&self.rest[1..], true);
        Ok(())
    }

    fn star(&self, out: &mut Vec<Piece>) -> After {
        match self.after {
            After::Start | After::Slash | After::StarSlash => out.push(More),
            After::Dot => {
                let second_dot = Either(vec![vec![], vec![Text(".".into())]]);
                out.extend([
                    Unless(vec![second_dot, Either(vec![vec![slash()], vec![End]])]),
                    More,
                ]);
            }
            _ => {}
        }
        out.push(Star);
        After::Star
    }

    /// They cross folders only between boundaries, and `a/**/b` also matches `a/b`.
    fn two_stars(&mut self, out: &mut Vec<Piece>) -> Result<After, Refusal> {
        let crosses = match self.after {
            After::Start | After::Slash | After::StarSlash | After::Parenthesis => true,
            after => after == After::Brace && self.open.contains(&'{'),
        };
        while crosses && (self.rest == "/**" || self.rest.starts_with("/**/")) {
            self.eat("/**");
        }
        if self.rest.starts_with(['*', '(']) || self.after == After::Dot {
            return Err("the stars in it are ambiguous; write `*`, or `**` as a whole name");
        }
        let follows_folder = matches!(self.after, After::Slash | After::StarSlash);
        if self.after == After::Start && self.eat("/") {
            out.push(any_folders());
            return Ok(After::Slash);
        }
        if follows_folder && self.rest != "/" && self.eat("/") {
            below_or_at_folder(any_folders(), out);
            return Ok(After::Slash);
        }
        if self.after == After::Slash && self.rest.is_empty() {
            below_or_at_folder(Globstar, out);
            return Ok(After::Star);
        }
        let at_boundary = self.rest.is_empty()
            || ["/", ")", "{", "@("].iter().any(|next| self.rest.starts_with(next))
            || (self.open.contains(&'{') && self.rest.starts_with([',', '}']));
        out.push(if crosses && at_boundary { Globstar } else { Star });
        Ok(After::Star)
    }
}

fn push_char(c: char, out: &mut Vec<Piece>) {
    match out.last_mut() {
        Some(Text(text)) => text.push(c),
        _ => out.push(Text(c.into())),
    }
}

/// Makes the slash at the end of `out`, and `below` after it, optional at the end of a path.
fn below_or_at_folder(below: Piece, out: &mut Vec<Piece>) {
    if let Some(Text(text)) = out.last_mut() {
        text.pop();
    }
    out.push(Either(vec![vec![End], vec![slash(), below]]));
}
