//! What some programs allow beyond standard JSON: comments, trailing commas and odd spaces.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

pub struct Extras<'a> {
    /// The text with spaces in place of the extras, so that every offset holds for both.
    pub standard: Vec<u8>,
    pub comments: Vec<&'a str>,
    pub has_trailing_comma: bool,
}

impl<'a> Extras<'a> {
    /// Stops at a token that is not JSON, which the reader then reports.
    pub fn take_from(text: &'a str) -> Self {
        let mut extras =
            Self { standard: text.into(), comments: Vec::new(), has_trailing_comma: false };
        let mut scanner = Scanner::new(text, &ScannerOptions::default());
        let (mut follows_value, mut comma, mut gap) = (false, None, 0);
        while let Ok(token) = scanner.scan() {
            let place = scanner.token_start()..scanner.token_end();
            let spaces = extras.standard[gap..place.start].iter_mut();
            spaces.filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            gap = place.end;
            let Some(token) = token else { break };
            if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
                extras.comments.push(&text[place.clone()]);
                extras.standard[place].fill(b' ');
                continue;
            }
            if let (Token::CloseBrace | Token::CloseBracket, Some(comma)) = (&token, comma) {
                extras.standard[comma] = b' ';
                extras.has_trailing_comma = true;
            }
            comma = (token == Token::Comma && follows_value).then_some(place.start);
            follows_value = !matches!(token, Token::OpenBrace | Token::OpenBracket | Token::Comma);
        }
        extras
    }

    pub fn are_only_spaces(&self) -> bool {
        self.comments.is_empty() && !self.has_trailing_comma
    }
}
