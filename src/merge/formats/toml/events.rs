//! The TOML parser's events that carry data, as a stream.
//!
//! Tokens and events take many times the room of their text, so the text is parsed in batches of
//! whole statements.

use std::collections::VecDeque;
use std::ops::Range;

use toml_parser::lexer::{Lexer, Token, TokenKind};
use toml_parser::parser::{Event, EventKind, RecursionGuard, parse_document};
use toml_parser::{ParseError, Source};

use crate::merge::formats::document::MAX_DEPTH;

const TOKENS_IN_A_BATCH: usize = 1024;

pub struct Events<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    batch: VecDeque<Event>,
    pub comments: Vec<&'a str>,
    /// The first error, which ends the stream.
    pub error: Option<ParseError>,
}

impl<'a> Events<'a> {
    pub fn new(text: &'a str) -> Self {
        let lexer = Source::new(text).lex();
        Self { text, lexer, batch: VecDeque::new(), comments: Vec::new(), error: None }
    }

    pub fn peek(&mut self) -> Option<&Event> {
        while self.batch.is_empty() && self.error.is_none() {
            let tokens = self.next_tokens()?;
            self.parse(&tokens);
        }
        self.batch.front().filter(|_| self.error.is_none())
    }

    pub fn next_if(&mut self, wanted: impl Fn(&Event) -> bool) -> Option<Event> {
        self.peek().filter(|event| wanted(event))?;
        self.batch.pop_front()
    }

    pub fn next(&mut self) -> Option<Event> {
        self.next_if(|_| true)
    }

    fn next_tokens(&mut self) -> Option<Vec<Token>> {
        let (mut tokens, mut open_brackets) = (Vec::with_capacity(2 * TOKENS_IN_A_BATCH), 0_isize);
        for token in &mut self.lexer {
            tokens.push(token);
            match token.kind() {
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => open_brackets += 1,
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => open_brackets -= 1,
                TokenKind::Newline if open_brackets == 0 && tokens.len() >= TOKENS_IN_A_BATCH => {
                    break;
                }
                _ => {}
            }
        }
        (!tokens.is_empty()).then_some(tokens)
    }

    fn parse(&mut self, tokens: &[Token]) {
        use EventKind::{Comment, KeySep, Newline, ValueSep, Whitespace};
        let mut keep = |event: Event| match event.kind() {
            Comment => self.comments.push(&self.text[range(&event)]),
            Whitespace | Newline | ValueSep | KeySep => {}
            _ => self.batch.push_back(event),
        };
        let mut guarded = RecursionGuard::new(&mut keep, MAX_DEPTH as u32);
        parse_document(tokens, &mut guarded, &mut self.error);
    }
}

pub fn range(event: &Event) -> Range<usize> {
    event.span().start()..event.span().end()
}
