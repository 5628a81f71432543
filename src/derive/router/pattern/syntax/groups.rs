//! The bracketed parts of a pattern: braces and extended globs.

use itertools::Itertools;

use super::Piece::{self, Either, End, Globstar, More, One, Repeat, Star, Text, Unless};
use super::{After, Class, REGEX, Reader, Refusal, UNBALANCED, UNSTABLE};

const MAX_DEPTH: usize = 16;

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

    pub(super) fn braces(&mut self, out: &mut Vec<Piece>) -> Result<After, Refusal> {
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
    pub(super) fn extended(&mut self, sign: char, out: &mut Vec<Piece>) -> Result<After, Refusal> {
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
