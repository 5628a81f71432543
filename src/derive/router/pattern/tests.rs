use std::io::Write;
use std::process::{Command, Stdio};

use itertools::Itertools;

use super::*;

/// A pattern, paths that it matches and paths that it does not.
const TABLE: &[(&str, &str, &str)] = &[
    ("src/a.py", "src/a.py", "src/a.pyc x/src/a.py SRC/a.py src/axpy"),
    ("src", "src", "src/a"),
    ("src/", "", "src src/a"),
    ("/src/**", "", "src src/a"),
    ("./src/**", "src/a", "x/src/a"),
    ("src/**", "src src/a src/.a/.b/c", "srcs src.py x/src/a src/a\nb"),
    ("src/*", "src/a src/.a", "src src/a/b"),
    ("src/*/**", "src/a/b", "src/a"),
    ("src/**/*", "src/a src/a/b", "src"),
    ("src/**/*.py", "src/a.py src/a/b/.py", "src.py src/a.pyi"),
    ("src/**/test/**", "src/test src/a/test/b", "src/atest/b"),
    ("src/**/**/a", "src/a src/b/c/a", "src/ba"),
    ("src/**.py", "src/a.py", "src/a/b.py"),
    ("src**", "src srcs", "src/a"),
    ("*", "a .a", "a/b"),
    ("*.py", "a.py .py", "a/b.py"),
    ("*.*", "a.b .a", "a a."),
    (".*", ".a", "a .a/b"),
    ("**", "a .a/b/c", ""),
    ("**.py", "a.py a/b.py", "a.pyi"),
    ("**.tar.gz", "a/b.tar.gz", "a/b.gz"),
    ("**.{py,md}", "a.py", "a/b.py"),
    ("**_test.py", "a_test.py", "a/b_test.py"),
    ("**/a", "a b/a .b/c/a", "ba a/b"),
    ("**/*.py", "a.py a/b.py", "a.py/b"),
    ("**/docs/**", "docs a/docs/b", "adocs/b"),
    ("a?c", "abc a.c aéc", "ac a/c a😀c"),
    ("a??c", "a😀c", "aéc"),
    ("{a,b/c}/**", "a a/x b/c/x", "b/x"),
    ("{a/**,b}", "a/x/y b", "a"),
    ("{**/a,b}", "x/y/a", "a"),
    ("a{,.b,{c,d}}", "a a.b ad", "ab"),
    ("{a}/b", "{a}/b", "a/b"),
    ("v{1..3}/*", "v2/a", "v4/a"),
    ("[a-c].py", "b.py", "d.py"),
    ("[id]/a", "i/a [id]/a", "id/a"),
    ("a[^b]c", "axc", "abc a/c"),
    ("[!a]", "a !", "b"),
    ("[0-9]+.sql", "12.sql", ".sql"),
    ("a/[[:digit:]]*", "a/1x", "a/x"),
    ("*.@(py|md)", "a.py a.md", "a.pymd"),
    ("app/(auth)/*", "app/auth/a", "app/(auth)/a"),
    (r"app/\(auth\)/*", "app/(auth)/a", "app/auth/a"),
    ("a?(b|c)", "a ab", "abc"),
    ("a*(b|cd)", "a abcdb", "ac"),
    ("a+(b|cd)", "abcd", "a"),
    ("src/!(a|b)", "src/c src/ab", "src/a src/c/d"),
    ("src/!(a)/**", "src/b/c", "src/a/c src/ab/c"),
    ("**/!(*.d).ts", "a/b.ts", "a/b.d.ts"),
    ("!(docs/**)", "a docs a/b", "docs/a/b"),
    ("!(*.md)", "a.py", "a.md a/b.py"),
    ("!docs/**", "a docs.md", "docs docs/a"),
    ("!**/*.md", "a/b.py", "a.md a/b.md"),
    ("!**.md", "a/b.md", "a.md"),
    ("!!a", "a", "b"),
    ("c++/@a/$b,^c!", "c++/@a/$b,^c!", "c+/@a/$b,^c!"),
    ("données/*", "données/é", "donnees/a"),
];

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split_terminator(' ')
}

#[test]
fn the_table_holds() {
    for (text, matched, others) in TABLE {
        let pattern = Pattern::new(text).unwrap_or_else(|cause| panic!("{text}: {cause}"));
        let found =
            words(matched).chain(words(others)).filter(|path| pattern.is_match(path.as_bytes()));
        assert_eq!(found.format(" ").to_string(), *matched, "{text}");
    }
}

#[test]
fn what_cannot_be_evaluated_faithfully_is_refused() {
    let refused = r#"! a|b (?=a) (a)? {a,b}+ a\d "a" c++ *** a/[b {a,b a) {1..10} {*.a} [z-a] +(a|aa) !(!(a)) a.b{1..2} ${{a}}"#;
    for text in words(refused).chain(["", &"{a,".repeat(99), &"a".repeat(5000)]) {
        assert!(Pattern::new(text).is_err(), "{text}");
    }
}

#[test]
fn an_escaped_path_matches_itself() {
    for path in ["a/[id]/(b)/{c,d}.py", "!a*?", "c++", "$$a|\"b\"", r"a\b", "@(a)"] {
        assert!(Pattern::new(&literal(path)).unwrap().is_match(path.as_bytes()), "{path}");
    }
}

#[test]
fn many_stars_take_no_exponential_time() {
    let pattern = Pattern::new(&format!("{}b?", "*a".repeat(100))).unwrap();
    assert!(!pattern.is_match(&[b'a'; 1000]));
}

const ORACLE: &str = "
const picomatch = require('picomatch');
const [patterns, paths] = JSON.parse(require('fs').readFileSync(0));
const answers = patterns.map(it => picomatch(it, {dot: true})).map(it => paths.map(path => +it(path)).join(''));
console.log(answers.join('\\n'));
";

#[test]
#[ignore = "needs node, and picomatch on NODE_PATH"]
fn picomatch_agrees_on_the_table_and_on_random_patterns() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut texts = |parts: &str, count| {
        let parts = words(parts).collect_vec();
        let mut text =
            || (0..random.usize(1..8)).map(|_| parts[random.usize(..parts.len())]).join("");
        (0..count).map(|_| text()).collect_vec()
    };
    let syntax = r"a a b .a . / / / * * ** ** /** **/ ? ! + { , } {a,b} {a..c} @( ?( *( +( !( ( | ) ) ) [ab] [^a] [a-] [[:alpha:]] \ $ é ./";
    let mut patterns = texts(syntax, 20_000);
    patterns.extend(TABLE.iter().map(|row| row.0.into()));
    patterns.retain(|text| Pattern::new(text).is_ok());
    let mut paths = texts("a a a a b b . .a / / / é + , \n 😀", 500);
    paths.extend(TABLE.iter().flat_map(|row| words(row.1).chain(words(row.2))).map(String::from));
    paths.retain(|path| path.split('/').all(|name| !matches!(name, "" | "." | "..")));

    let mut node = Command::new("node");
    let mut node =
        node.args(["-e", ORACLE]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    node.stdin
        .take()
        .unwrap()
        .write_all(&serde_json::to_vec(&(&patterns, &paths)).unwrap())
        .unwrap();
    let answers = String::from_utf8(node.wait_with_output().unwrap().stdout).unwrap();
    let differences = patterns.iter().zip_eq(answers.lines()).filter_map(|(text, answers)| {
        let pattern = Pattern::new(text).unwrap();
        let mut cases = paths.iter().zip_eq(answers.chars());
        let (path, answer) =
            cases.find(|(path, it)| pattern.is_match(path.as_bytes()) != (*it == '1'))?;
        Some(format!("{text}  on {path:?}: picomatch says {answer}"))
    });
    let differences = differences.sorted_by_key(String::len).collect_vec();
    let shortest = differences.iter().take(40).join("\n");
    assert!(differences.is_empty(), "{} of {}:\n{shortest}", differences.len(), patterns.len());
}
