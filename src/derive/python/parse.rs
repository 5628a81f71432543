//! From a blob to a syntax tree, within the limits of size and nesting.

use std::borrow::Cow;
use std::mem;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{PySourceType, Stmt};
use ruff_python_parser::{Mode, lexer, parse_unchecked_source};
use ruff_text_size::TextSize;

use super::SyntaxError;
use crate::text::{line_at, without_bom};

const MAX_BYTES: usize = 8 << 20;
/// A tree takes up to about 150 bytes for each.
const MAX_TOKENS: usize = 2_000_000;
/// About where Python itself gives up.
pub const MAX_DEPTH: usize = 3000;
/// The parser has no limit of its own, so it never gets a chain of more operators than this.
const MAX_OPERATORS: usize = 1 << 15;
/// Room to walk and to drop any tree within the limits. Only the part in use is ever touched.
pub const STACK_BYTES: usize = 64 << 20;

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
    if may_overwhelm_parser(&text) {
        check_tokens(&text).map_err(|limit| refusal(Past(limit, TextSize::default())))?;
    }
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

/// A test on bytes alone, which spares nearly every file a second pass of the lexer. An operator
/// that is not counted here needs too little stack, or too many bytes, to matter in a small file.
fn may_overwhelm_parser(text: &str) -> bool {
    let is_operator =
        |byte: &u8| u8::from(matches!(byte, b'(' | b'[' | b'{' | b'-' | b'+' | b'~' | b'*'));
    // Counted in single bytes, so that the compiler can count many at once.
    let counts = text.as_bytes().chunks(128).map(|chunk| chunk.iter().map(is_operator).sum::<u8>());
    text.len() > 16 * MAX_OPERATORS
        || text.len() > MAX_OPERATORS && counts.map(usize::from).sum::<usize>() > MAX_OPERATORS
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

#[cfg(test)]
mod tests {
    use super::super::{Facts, extract};
    use super::*;

    fn error_of(source: impl AsRef<[u8]>) -> Option<SyntaxError> {
        let encoded = stacker::grow(STACK_BYTES, || extract(source.as_ref()));
        postcard::from_bytes::<Facts>(&encoded).unwrap().syntax_error
    }

    #[test]
    fn every_way_to_save_a_file_gives_the_same_facts() {
        let clean = extract("import a.b\nx = 'src/é.txt'\n".as_bytes());
        let variants: [&[u8]; 5] = [
            b"\xef\xbb\xbfimport a.b\r\nx = 'src/\xc3\xa9.txt'",
            b"import a.b\rx = 'src/\xc3\xa9.txt'\r",
            b"# -*- coding: latin-1 -*-\nimport a.b\nx = 'src/\xe9.txt'\n",
            b"#!/bin/python\r\n# vim: fileencoding=ISO_8859_15\r\nimport a.b\r\nx = 'src/\xe9.txt'",
            b"# coding=cp1252\n\n\x0cimport\ta.b\nx = 'src/\xe9.txt'\n",
        ];
        for variant in variants {
            assert_eq!(extract(variant), clean, "{}", variant.as_bstr());
        }
    }

    #[test]
    fn an_error_has_its_line() {
        assert_eq!(error_of("x = 1\ndef (:\n").unwrap().line, 2);
        let undeclared = error_of(b"\n\nx = '\xe9'\n").unwrap();
        assert_eq!((undeclared.line, undeclared.message.contains("UTF-8")), (3, true));
    }

    #[test]
    fn nesting_past_the_limit_is_refused() {
        let chains = [
            ("", "+1"),
            ("", ".a"),
            ("", "()"),
            ("(", ")"),
            ("[", "]"),
            ("-", ""),
            ("not ", ""),
            ("2**", ""),
            ("lambda a,b:", ""),
            ("1 if 1 else ", ""),
        ];
        for (before, after) in chains {
            let nested = |times| format!("x = {}y{}\n", before.repeat(times), after.repeat(times));
            assert_eq!(error_of(nested(150)), None, "{before}{after}");
            // Parentheses alone leave no trace in the tree.
            let depths = if before == "(" { &[300_000][..] } else { &[4000, 300_000] };
            for &times in depths {
                assert!(
                    error_of(nested(times)).unwrap().message.contains("limit"),
                    "{before}{after}"
                );
            }
        }
        assert!(error_of("(".repeat(200_000)).unwrap().message.contains("limit"));
    }

    #[test]
    fn a_long_name_is_not_repeated_without_end() {
        let long = "a".repeat(1000);
        let sources = [
            format!("from {long} import {}b", "b, ".repeat(9000)),
            format!("p = '{long}'\n{}", "open(p)\n".repeat(9000)),
            format!("import {long} as m\n{}", "iter_modules(m.__path__)\n".repeat(9000)),
        ];
        for source in sources {
            assert!(error_of(source).unwrap().message.contains("spelled out"));
        }
    }

    #[test]
    fn a_long_flat_file_is_read_and_a_huge_one_is_not() {
        assert_eq!(error_of(format!("x = [{}]", "(-1, lambda a, b: 2),\n".repeat(25_000))), None);
        assert!(error_of(" ".repeat(MAX_BYTES + 1)).unwrap().message.contains("8 MiB"));
        assert!(error_of("1,".repeat(MAX_TOKENS / 2 + 1)).unwrap().message.contains("tokens"));
    }
}
