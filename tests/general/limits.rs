//! Input past the limits, and input that is merely large.

use super::{merge, resolve};
use crate::sandbox::assert_contains;

#[test]
fn deep_nesting_is_refused_with_both_sides_left_in_the_file() {
    let brackets = "[".repeat(200_000);
    for (format, deep) in [
        ("json", brackets.clone()),
        ("json", "[".repeat(200) + &"]".repeat(200)),
        ("jsonl", r#"{"a":"#.repeat(200_000)),
        ("yaml", brackets.clone()),
        ("yaml", "- ".repeat(200_000) + "a"),
        ("toml", format!("a = {brackets}")),
        ("toml", "a.".repeat(200_000) + "a = 1"),
    ] {
        let [base, ours, theirs] = ["", " ", "  "].map(|end| format!("{deep}{end}\n"));
        let (marked, reason) = merge(format, [&base, &ours, &theirs]).unwrap_err();
        assert_contains(&reason, "nested deeper than");
        assert!(resolve(&marked, || false) == ours && resolve(&marked, || true) == theirs);
    }
}

#[test]
fn nesting_just_within_the_limit_merges() {
    for (format, start, open, close, depth) in [
        ("json", "", r#"{"a": "#, "}", 126),
        ("yaml", "", "{a: ", "}", 126),
        ("toml", "a = ", "{a = ", "}", 120),
    ] {
        let text =
            |items| format!("{start}{}[{items}]{}\n", open.repeat(depth), close.repeat(depth));
        let [base, ours, theirs] = ["1, 2, 3", "0, 2, 3", "1, 2, 4"].map(text);
        assert_eq!(merge(format, [&base, &ours, &theirs]), Ok(text("0, 2, 4")));
    }
}

#[test]
fn an_alias_bomb_is_never_expanded() {
    let level =
        |n: usize| format!("l{n}: &l{n} [{}]\n", vec![format!("*l{}", n - 1); 9].join(", "));
    let bomb = "l0: &l0 [x]\n".to_owned() + &(1..40).map(level).collect::<String>();
    let [ours, theirs, both] = ["a: 1\n", "b: 2\n", "a: 1\nb: 2\n"].map(|end| bomb.clone() + end);
    assert_eq!(merge("yaml", [&bomb, &ours, &theirs]), Ok(both));
}

#[test]
fn files_large_enough_for_threads_merge_alike() {
    let file = |ours: bool, theirs: bool| {
        let record = |n: u32| {
            format!(
                "r{n}:\n  a: {}\n  b: {}\n",
                ours && n.is_multiple_of(50),
                theirs && n.is_multiple_of(50)
            )
        };
        (0..1500).map(record).collect::<String>()
    };
    let merged = merge("yaml", [&file(false, false), &file(true, false), &file(false, true)]);
    assert!(merged == Ok(file(true, true)));
}

#[test]
fn the_reasons_for_many_conflicts_are_cut_short() {
    let file = |value| (0..200).map(|n| format!("k{n} = {value}\n")).collect::<String>();
    let (_, reason) = merge("toml", [&file(0), &file(1), &file(2)]).unwrap_err();
    assert_eq!((reason.lines().count(), reason.lines().last()), (21, Some("and 180 more")));
}
