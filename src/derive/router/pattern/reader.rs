//! Reading a pattern from left to right, as picomatch does.

use itertools::Itertools;

use super::brackets;
use super::class::Class;
use super::pieces::Piece::{self, Either, End, Globstar, More, One, Repeat, Star, Text, Unless};
use super::refusal::{REGEX, Refusal, UNBALANCED, UNSTABLE};

const MAX_DEPTH: usize = 16;

pub fn slash() -> Piece {
    Text("/".into())
}

pub fn any_folders() -> Piece {
    Either(vec![vec![], vec![Globstar, slash()]])
}

/// What came just before. Stars and dots mean different things after each.
#[derive(Clone, Copy, PartialEq)]
pub enum After {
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

pub struct Reader<'t> {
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
    pub fn whole(text: &str, after: After) -> Result<Vec<Piece>, Refusal> {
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
                let (piece, rest) = brackets::read(self.rest)?;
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

/// Braces and extended globs.
impl Reader<'_> {
    /// The choices of a group that has just been opened.
    fn choices(&mut self, open: char) -> Result<Vec<Vec<Piece>>, Refusal> {
        if self.open.len() == MAX_DEPTH {
            return Err("it is nested deeper than the limit of 16 levels; split it");
        }
        let (separator, close, edge, between) = match open {
            '{' => (",", "}", After::Brace, After::Brace),
            _ => ("|", ")", After::Parenthesis, After::Other),
        };
        self.open.push(open);
        self.after = edge;
        let mut choices = vec![self.sequence()?];
        while self.eat(separator) {
            self.fragile |= open != '{';
            self.after = between;
            choices.push(self.sequence()?);
        }
        self.open.pop();
        if self.eat(close) { Ok(choices) } else { Err(UNBALANCED) }
    }

    fn braces(&mut self, out: &mut Vec<Piece>) -> Result<After, Refusal> {
        let (inside, rest) = self.rest.split_once('}').ok_or(UNBALANCED)?;
        if inside.contains("..") && !inside.contains(['{', ',']) {
            out.push(One(Class::brace_range(inside)?));
            (self.rest, self.rebuilds) = (rest, true);
        } else if inside.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c)) {
            // Without a comma, braces stand for themselves.
            out.push(Text(format!("{{{inside}}}")));
            self.rest = rest;
        } else {
            let choices = self.choices('{')?;
            if choices.len() == 1 {
                return Err("braces without a comma stand for themselves; remove or escape them");
            }
            out.push(Either(choices));
        }
        Ok(After::Brace)
    }

    /// `@(…)`, `?(…)`, `*(…)`, `+(…)` or `!(…)`, after its opening.
    fn extended(&mut self, sign: char, out: &mut Vec<Piece>) -> Result<After, Refusal> {
        if self.rest.starts_with('?') {
            return Err(REGEX);
        }
        if self.open.iter().any(|open| "*+!".contains(*open)) {
            return Err("a group inside `*(…)`, `+(…)` or `!(…)` is not supported; flatten it");
        }
        out.extend((self.after == After::Start && sign != '@').then_some(More));
        let start = self.rest;
        let group = Either(self.choices(if sign == '@' { '(' } else { sign })?);
        let inside = &start[..start.len() - self.rest.len() - 1];
        let optional = |piece| Either(vec![vec![], vec![piece]]);
        match sign {
            '*' | '+' if is_ambiguous_repeat(inside) => return Err(UNSTABLE),
            '*' => out.push(optional(Repeat(group.into()))),
            '+' => out.push(Repeat(group.into())),
            '?' => out.push(optional(group)),
            '!' => out.extend(self.negation(group, inside)?),
            _ => out.push(group),
        }
        Ok(After::Parenthesis)
    }

    /// In the middle of a pattern, `!(a)` refuses whatever starts with `a`.
    fn negation(&self, group: Piece, inside: &str) -> Result<[Piece; 2], Refusal> {
        let crosses = inside.len() > 1 && inside.contains('/');
        let extension = self.rest.strip_prefix('.').filter(|it| !it.contains(['\\', '/', '.']));
        let mut refused = vec![group];
        if inside.contains('*') && extension.is_some_and(|it| !it.is_empty()) {
            refused.extend(Self::whole(self.rest, After::Start)?);
        } else if crosses || self.rest.chars().all(|c| c == ')') {
            refused.push(End);
        }
        Ok([Unless(refused), if crosses { Globstar } else { Star }])
    }
}

/// Newer releases take a repeat literally if its choices could make matching slow.
fn is_ambiguous_repeat(inside: &str) -> bool {
    let choices = inside.split('|').map(|choice| choice.trim().replace('\\', "")).collect_vec();
    let mut runs = choices.iter().filter_map(|choice| choice.chars().all_equal_value().ok());
    let is_wild = |choice: &String| choice.chars().all(|c| "*?".contains(c));
    choices.len() > 1 && (choices.iter().any(is_wild) || !runs.all_unique())
}
