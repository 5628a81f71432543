//! Builds the tree of one value from a scanner's tokens.

use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::ParseStringErrorKind::InvalidUnicodeEscapeSequence;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::merge::engine::{Node, Style, Value};
use crate::merge::formats::counterparts::Counterparts;
use crate::merge::formats::document::{MAX_DEPTH, ReadError};
use crate::merge::formats::layout::{self, Entry};

const NO_JSON5: &ScannerOptions = &ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    Standard,
    /// With comments and trailing commas.
    Relaxed,
}

pub struct Reader<'a> {
    text: &'a str,
    strictness: Strictness,
    scanner: Scanner<'a>,
    /// The part of the text that the scanner was given.
    input: Range<usize>,
    pub comments: Vec<&'a str>,
    pub has_trailing_comma: bool,
}

type Read<T> = Result<T, ReadError>;

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, strictness: Strictness) -> Self {
        let scanner = Scanner::new("", NO_JSON5);
        Self { text, strictness, scanner, input: 0..0, comments: vec![], has_trailing_comma: false }
    }

    /// The value that fills `place`, unless that is blank.
    pub fn read(
        &mut self,
        place: Range<usize>,
        other: Option<&Node<'a>>,
    ) -> Read<Option<Entry<'a>>> {
        self.scan(place);
        let Some(first) = self.next()? else { return Ok(None) };
        let value = self.value(Some(first), other, 0)?;
        self.next()?.map_or(Ok(Some(value)), |_| Err(self.error("trailing characters")))
    }

    fn scan(&mut self, input: Range<usize>) {
        (self.scanner, self.input) = (Scanner::new(&self.text[input.clone()], NO_JSON5), input);
    }

    /// Where the last token lies.
    fn place(&self) -> Range<usize> {
        self.input.start + self.scanner.token_start()..self.input.start + self.scanner.token_end()
    }

    fn error(&self, cause: impl std::fmt::Display) -> ReadError {
        ReadError::at(self.text, self.place().start, cause)
    }

    fn next(&mut self) -> Read<Option<Token<'a>>> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_)))
                    if self.strictness == Strictness::Relaxed =>
                {
                    self.comments.push(&self.text[self.place()]);
                }
                token => return token.map_err(|error| self.error(explain(error.kind()))),
            }
        }
    }

    fn value(
        &mut self,
        first: Option<Token<'a>>,
        other: Option<&Node<'a>>,
        depth: usize,
    ) -> Read<Entry<'a>> {
        let start = self.place().start;
        let value = match first {
            _ if depth > MAX_DEPTH => return Err(ReadError::too_deep(self.text, start)),
            Some(Token::Null) => Value::Null,
            Some(Token::Boolean(value)) => Value::Bool(value),
            Some(Token::Number(text)) => Value::Number(text.into()),
            Some(Token::String(text)) => Value::String(text),
            Some(Token::OpenBrace | Token::OpenBracket) => {
                let rest = &self.text[start..self.input.end];
                let is_same = |it: &&Node| {
                    it.source.style == Style::Bracketed && rest.starts_with(it.source.body())
                };
                let value = if let Some(same) = other.filter(is_same) {
                    self.scan(start + same.source.body().len()..self.input.end);
                    same.value.clone()
                } else {
                    self.collection(rest.starts_with('{'), Counterparts::among(other), depth + 1)?
                };
                return Ok(Entry::bare(value, start..self.place().end, Style::Bracketed));
            }
            _ => return Err(self.error("expected value")),
        };
        Ok(Entry::bare(value, self.place(), Style::Inline))
    }

    /// The collection whose opening bracket has just been read.
    fn collection(
        &mut self,
        is_map: bool,
        mut others: Counterparts<'_, 'a>,
        depth: usize,
    ) -> Read<Value<'a>> {
        let closing = Some(if is_map { Token::CloseBrace } else { Token::CloseBracket });
        let (inside, mut entries) = (self.place().end, Vec::with_capacity(others.len()));
        let mut token = self.next()?;
        while token != closing {
            entries.push(if is_map {
                self.member(token, &mut others, depth)?
            } else {
                let item = self.value(token, others.take_next(), depth)?;
                others.continue_after(&self.text[item.body.clone()]);
                item
            });
            token = self.next()?;
            if token == Some(Token::Comma) {
                token = self.next()?;
                self.has_trailing_comma |= token == closing;
            } else if token != closing {
                return Err(self.error("expected a comma or a closing bracket"));
            }
        }
        if self.has_trailing_comma && self.strictness == Strictness::Standard {
            return Err(self.error("trailing comma"));
        }
        let children = Arc::new(layout::children(self.text, inside..self.place().start, entries));
        Ok(if is_map { Value::Map(children) } else { Value::List(children) })
    }

    fn member(
        &mut self,
        first: Option<Token<'a>>,
        others: &mut Counterparts<'_, 'a>,
        depth: usize,
    ) -> Read<Entry<'a>> {
        let Some(Token::String(key)) = first else {
            return Err(self.error("key must be a string"));
        };
        let head = self.place().start;
        if self.next()? != Some(Token::Colon) {
            return Err(self.error("expected `:`"));
        }
        let first = self.next()?;
        let value = self.value(first, others.take(&key), depth)?;
        Ok(Entry { key, head, ..value })
    }
}

fn explain(error: &ParseErrorKind) -> String {
    match error {
        ParseErrorKind::String(InvalidUnicodeEscapeSequence(_)) => {
            "a \\u escape is half a surrogate pair".into()
        }
        _ => error.to_string().to_lowercase(),
    }
}
