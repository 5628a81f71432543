//! Sources in every encoding, and at the limits.

use bstr::ByteSlice;

use super::facts::{Facts, extract};
use super::parse::{MAX_BYTES, MAX_TOKENS, SyntaxError};

fn error_of(source: impl AsRef<[u8]>) -> Option<SyntaxError> {
    Facts::decode(extract(source.as_ref()).leak()).unwrap().syntax_error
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
        let depths = if before == "(" { &[300_000][..] } else { &[4000, 600_000] };
        for &times in depths {
            assert!(error_of(nested(times)).unwrap().message.contains("limit"), "{before}{after}");
        }
    }
    assert!(error_of("(".repeat(50_000)).is_some());
    assert!(error_of("(".repeat(600_000)).unwrap().message.contains("limit"));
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
