use fastrand::Rng;
use itertools::Itertools;

use super::*;
use crate::merge::engine::{self, Rules, Side, Sides};

/// Every key and every piece of text in the tree.
fn pieces(node: &Node) -> Vec<String> {
    let Node { key, source, .. } = node;
    let own = [key, source.lead(), source.head(), source.body(), source.tail(), &node.to_string()];
    own.map(String::from).into_iter().chain(node.children().iter().flat_map(pieces)).collect()
}

/// There are so few possible values that two of them have much in common, in shifted places.
fn value(rng: &mut Rng, depth: usize, gaps: &[&str]) -> String {
    let kind = if depth == 0 { 0 } else { rng.usize(..5) };
    let gap = gaps[rng.usize(..gaps.len())];
    let mut children = (0..rng.usize(..4)).map(|_| {
        let key = ["\"a\":", "\"b\":", "\"\\u0061\":"][rng.usize(..3)];
        format!("{}{gap}{}", if kind > 2 { key } else { "" }, value(rng, depth - 1, gaps))
    });
    match kind {
        0 => ["1", "\"\\n\""][rng.usize(..2)].into(),
        1 | 2 => format!("[{}]", children.join(",")),
        _ => format!("{{{}}}", children.join(",")),
    }
}

#[test]
fn another_version_never_changes_what_is_read() {
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let gaps = &["", "", "", "\n", "/* [ */"][..rng.usize(3..=5)];
        let [other, text] = [(); 2].map(|()| value(rng, 3, gaps));
        let other = read(&other, None).unwrap();
        let [alone, shared] = [None, Some(&other)].map(|other| read(&text, other).unwrap());
        assert_eq!(pieces(&shared.root), pieces(&alone.root), "seed {seed}");
        assert_eq!(shared.comments, alone.comments, "seed {seed}");

        let [other, text] = [(); 2].map(|()| (0..6).map(|_| value(rng, 2, &[""])).join("\n"));
        let other = read_lines(&other, None).unwrap();
        let [alone, shared] = [None, Some(&other)].map(|other| read_lines(&text, other).unwrap());
        assert_eq!(pieces(&shared.root), pieces(&alone.root), "seed {seed}");
    }
}

#[test]
fn sharing_resumes_after_an_insertion_and_a_deletion() {
    let list = |numbers: &mut dyn Iterator<Item = u32>| {
        format!("[{}]", numbers.map(|number| format!("[{number}]")).join(","))
    };
    let (other, text) =
        (list(&mut (0..100)), list(&mut (0..30).chain([777]).chain(30..60).chain(70..100)));
    let other = read(&other, None).unwrap();
    let root = read(&text, Some(&other)).unwrap().root;
    let is_own = |item: &&Node| item.children()[0].source.file == text;
    assert!(root.children().iter().filter(is_own).count() <= 6);
}

#[test]
fn odd_spaces_between_values_are_spaces() {
    let clean = read_strict(r#"{"a": [1, "\u00a0"]}"#).unwrap();
    let odd = "\u{feff}{\u{a0}\"a\":\u{c}[1,\u{2003}\"\u{a0}\"]}\u{a0}";
    assert_eq!(read_strict(odd).unwrap(), clean);
    assert_eq!(read(odd, None).unwrap().root, clean);
    let lines = format!("{odd}\n\u{a0}\n{odd}\n");
    assert_eq!(read_lines(&lines, None).unwrap().root.children(), [clean.clone(), clean]);
}

#[test]
fn a_comma_trails_only_a_value() {
    assert_eq!(read("[1, /* , */ ]", None).unwrap().faults, ["there is a trailing comma"]);
    for text in ["[,]", "{,}", "[1,,]", "{\"a\":,}", "[1],", "[1 2]", "{a: 1}", "['a']", "[NaN]"] {
        assert!(read(text, None).is_err(), "{text}");
    }
    for text in ["[1,]", "[1] // note"] {
        assert!(read_strict(text).is_err() && read_lines(text, None).is_err(), "{text}");
    }
}

#[test]
fn a_merge_is_compared_as_if_it_were_built() {
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let texts = Sides::NAMES.map(|_| value(rng, 2, &[""]));
        let trees = texts.as_ref().map(|text| read_strict(text).unwrap());
        let merged = engine::merge(trees.as_ref().map(Some), &Rules::new()).root;
        let built = merged.resolve(Side::Ours).unwrap();
        for tree in trees.as_ref().into_iter().chain([&built]) {
            assert_eq!(merged.resolves_to(tree), built == *tree, "seed {seed}");
        }
    }
}
