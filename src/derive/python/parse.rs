//! From a blob to a syntax tree, within the limits of size and nesting.

use std::borrow::Cow;
use std::mem;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{PySourceType, Stmt};
use ruff_python_parser::{Mode, lexer, parse_unchecked_source};
use ruff_text_size::TextSize;
use serde::{Deserialize, Serialize};

use crate::text::{line_at, without_bom};

pub const MAX_BYTES: usize = 8 << 20;
/// A tree takes up to about 150 bytes for each.
pub const MAX_TOKENS: usize = 2_000_000;
/// About where Python itself gives up.
pub const MAX_DEPTH: usize = 3000;
/// The parser grows its stack without limit, so a large source is refused a longer chain.
const MAX_OPERATORS: usize = 1 << 15;
/// The tree of a larger source may take hundreds of megabytes.
pub const LARGE_SOURCE_BYTES: usize = 512 << 10;
/// Room to walk and to drop any tree within the limits. Only the part in use is ever touched.
const WALKING_STACK_BYTES: usize = 32 << 20;
/// A thread with this much never has to switch to another stack.
pub const STACK_BYTES: usize = 2 * WALKING_STACK_BYTES;

/// Why a file cannot be read as Python, which includes being past a limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyntaxError {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

#[derive(Clone, Copy)]
pub enum Limit {
    Bytes,
    Tokens,
    Depth,
    Names,
}

impl Limit {
    fn message(self) -> String {
        match self {
            Self::Bytes => format!("larger than the limit of {} MiB", MAX_BYTES >> 20),
            Self::Tokens => format!("longer than the limit of {MAX_TOKENS} tokens"),
            Self::Depth => format!("nested deeper than the limit of {MAX_DEPTH} levels"),
            Self::Names => format!(
                "its imports or paths pass the limit of {} MiB when they are spelled out",
                MAX_BYTES >> 20
            ),
        }
    }
}

/// A source passes this limit at this offset.
pub struct Past(pub Limit, pub TextSize);

/// A short source can repeat a long name without end, so what it spells out has a limit too.
pub fn check_names(bytes: usize, at: TextSize) -> Result<(), Past> {
    if bytes > MAX_BYTES { Err(Past(Limit::Names, at)) } else { Ok(()) }
}

/// Parses a source and hands its statements and its text to `scan`.
pub fn with_module<T>(
    source: &[u8],
    scan: impl FnOnce(&[Stmt], &str) -> Result<T, Past>,
) -> Result<T, SyntaxError> {
    if source.len() > MAX_BYTES {
        return Err(SyntaxError { line: 1, message: Limit::Bytes.message() });
    }
    let text = decode(without_bom(source))?;
    let error_at =
        |at: TextSize, message| SyntaxError { line: line_at(text.as_bytes(), at.into()), message };
    let refusal = |Past(limit, at)| error_at(at, limit.message());
    if text.len() > LARGE_SOURCE_BYTES {
        check_tokens(&text).map_err(|limit| refusal(Past(limit, TextSize::default())))?;
    }
    stacker::maybe_grow(WALKING_STACK_BYTES, STACK_BYTES, || {
        let parsed = parse_unchecked_source(&text, PySourceType::Python);
        // A tree with errors is scanned too, to learn whether it is safe to drop.
        let scanned = scan(parsed.suite(), &text);
        let error =
            parsed.errors().first().map(|it| error_at(it.location.start(), it.error.to_string()));
        if matches!(scanned, Err(Past(Limit::Depth, _))) {
            // Dropping recurses, and nobody knows how deep this tree goes.
            mem::forget(parsed.into_syntax());
        }
        error.map_or(scanned.map_err(refusal), Err)
    })
}

fn decode(source: &[u8]) -> Result<Cow<'_, str>, SyntaxError> {
    let encoding = source.lines().take(2).find_map(declared_encoding).unwrap_or(UTF_8);
    encoding.decode_without_bom_handling_and_without_replacement(source).ok_or_else(|| {
        SyntaxError {
            line: line_at(source, Encoding::utf8_valid_up_to(source)),
            message: format!("not valid {}; save it as UTF-8", encoding.name()),
        }
    })
}

/// The encoding of a line such as `# -*- coding: latin-1 -*-`.
fn declared_encoding(line: &[u8]) -> Option<&'static Encoding> {
    let comment = line.trim_ascii_start().strip_prefix(b"#")?;
    let (_, rest) = comment.split_once_str("coding:").or(comment.split_once_str("coding="))?;
    let name = rest
        .trim_ascii_start()
        .fields_with(|c| !c.is_alphanumeric() && !"-_".contains(c))
        .next()?;
    // Python takes more spellings than the web does.
    let name = name.to_str_lossy().to_lowercase().replace('_', "-");
    let code_page = name.replace("cp932", "sjis").replace("cp936", "gbk").replace("cp", "windows-");
    [name.replace('-', ""), name, code_page]
        .iter()
        .find_map(|label| Encoding::for_label(label.as_bytes()))
}

/// Refuses too many tokens, and too many operators in one list item and the items around it.
fn check_tokens(text: &str) -> Result<(), Limit> {
    let mut lexer = lexer::lex(text, Mode::Module);
    let (mut operators, mut open_lambdas, mut at_brackets) = (0, 0usize, Vec::new());
    for _ in 0..=MAX_TOKENS {
        match lexer.next_token() {
            TokenKind::EndOfFile => return Ok(()),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                operators += 1;
                at_brackets.push(operators);
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                operators = at_brackets.pop().unwrap_or(operators);
            }
            TokenKind::Lambda => (operators, open_lambdas) = (operators + 1, open_lambdas + 1),
            TokenKind::Colon => open_lambdas = open_lambdas.saturating_sub(1),
            TokenKind::Comma if open_lambdas > 0 => {}
            TokenKind::Comma | TokenKind::Newline => {
                operators = at_brackets.last().copied().unwrap_or(0);
            }
            token => operators += usize::from(token.is_operator() || token.is_keyword()),
        }
        if operators > MAX_OPERATORS {
            return Err(Limit::Depth);
        }
    }
    Err(Limit::Tokens)
}
