//! What each form of reference is taken for.

use itertools::Itertools;

use super::super::parse;
use super::find::Found;
use super::types::Lines;
use super::*;

fn found(source: &str) -> Found {
    parse::with_module(source.as_bytes(), find).unwrap()
}

fn list(lines: Lines) -> String {
    lines.iter().join(" ")
}

/// Each place as its usage and its path, in which `@` is `__file__`.
fn places(source: &str) -> String {
    let shown = |place: &Place| {
        format!("{:?} {}{}", place.usage, if place.from_file { "@" } else { "" }, place.path)
    };
    found(source).references().places.iter().map(shown).join(", ")
}

#[test]
fn imports_count_at_any_depth() {
    let source = "import a.b as x, c\ndef f():\n  try:\n    from d.e import g\n  finally:\n    from .. import h\nfrom .i import *";
    let found = found(source);
    assert_eq!(list(found.references().imports), "a/b c d/e d/e/g ./.. ./../h ./i");
    assert_eq!(list(found.references().loads), "./i/*");
}

#[test]
fn strings_are_sorted_by_what_they_could_name() {
    let found =
        found("f('a.b', 'x/' 'y z', 'Makefile', f'c.d', 'a b', 'a b.md', b'e.f', '1.2', 'a.b')");
    let says = found.references();
    assert_eq!(
        [says.dotted, says.paths, says.words].map(list),
        ["a.b c.d", "x/y z", "Makefile a b.md 1.2"]
    );
}

#[test]
fn paths_are_worked_out() {
    let cases = [
        ("open('a/b')", "Read a/b"),
        ("io.open(file=os.path.join('a', 'b'))", "Read a/b"),
        ("(Path('a') / 'b').read_text()", "Read a/b"),
        ("pathlib.Path('a', 'b').open()", "Read a/b"),
        ("from pathlib import Path as P\nP('a').joinpath('b').read_bytes()", "Read a/b"),
        ("import os.path as osp\nopen(osp.join(osp.dirname(__file__), 'a'))", "Read @/../a"),
        ("from os.path import join as j\nopen(j('a', os.pardir, 'b'))", "Read a/../b"),
        ("open(str(Path(__file__).resolve().parents[1] / 'a'))", "Read @/../../a"),
        ("Path(__file__).with_name('a').read_text()", "Read @/../a"),
        ("open(f'{Path(__file__).parent}/a' + '.txt')", "Read @/../a.txt"),
        ("Path('a').rglob('*.py')", "Listed(\"**/*.py\") a"),
        ("Path('a').glob('b/*/c')", "Listed(\"b/*/c\") a"),
        ("os.walk('a')", "Listed(\"\") a"),
        ("glob.glob('a/b/x*.yml')", "Listed(\"x*.yml\") a/b"),
        ("from glob import glob\nglob(f'a/*/{x}')", "Listed(\"\") a"),
        ("run([Path('a') / 'b' / 'c.sh'])", "Named a/b/c.sh"),
        ("(Path('a') / 'b' / name).read_text()", "Extended a/b"),
        ("open(tmp_path / 'a')", ""),
        ("open('/etc/a')", ""),
        ("archive.open('a/b'); ', '.join('a')", ""),
    ];
    for (source, expected) in cases {
        assert_eq!(places(source), expected, "{source}");
    }
}

#[test]
fn a_name_counts_if_it_is_bound_once_in_its_scope() {
    let cases = [
        ("def f(): open(p)\np: str = 'a'", "Read a"),
        ("def f():\n  p = 'a'; open(p)\ndef g():\n  p = 'b'; open(p)", "Read a, Read b"),
        ("p = 'a'\nclass C:\n  p = 'b'\n  def f(self): open(p)", "Read a"),
        ("class C:\n  p = 'a'\n  @each(open(p))\n  def f(self, p): pass", "Read a"),
        ("p = 'a'\np = 'b'\nopen(p)", ""),
        ("p = 'a'\np += 'b'\nopen(p)", ""),
        ("p = 'a'\nfor p in x: open(p)", ""),
        ("p = 'a'\ndef f(p): open(p)", ""),
        ("p = 'a'\ndef f():\n  global p\n  p = 'b'\nopen(p)", ""),
        ("p = q\nq = p\nopen(p)", ""),
    ];
    for (source, expected) in cases {
        assert_eq!(places(source), expected, "{source}");
    }
}

#[test]
fn a_variable_is_a_mere_base_unless_it_is_handed_on() {
    let cases = [
        ("open(d / 'b'); f(d / 'c')", "Base a, Read a/b, Named a/c"),
        ("open(d / name)", "Extended a, Base a"),
        ("open(d / 'b'); f(d)", "Named a, Read a/b"),
        ("e = d; open(e / 'b')", "Named a, Read a/b"),
        ("open(d / f(d))", "Extended a, Named a"),
    ];
    for (uses, expected) in cases {
        assert_eq!(places(&format!("d = Path('a')\n{uses}")), expected, "{uses}");
    }
    assert_eq!(places("class C: d = Path('a')"), "Named a");
}

#[test]
fn a_module_name_may_be_put_together() {
    let cases = [
        ("f'{P}.{name}'", "a/b/*"),
        ("P + '.x_' + name", "a/b/*"),
        ("P + '.c'", "a/b/c"),
        ("'.' + name, P", "a/b/*"),
        ("f'..c.{name}', package=P", "a/c/*"),
        ("f'.c.{name}', __package__", "./c/*"),
        ("name", ""),
    ];
    for (arguments, expected) in cases {
        let found = found(&format!("P = 'a.b'\nimport_module({arguments})"));
        assert_eq!(list(found.references().loads), expected, "{arguments}");
    }
}

#[test]
fn names_that_double_at_each_step_are_given_up() {
    let steps = (1..60).map(|at| format!("p{at} = p{0} + p{0}\n", at - 1)).join("");
    assert!(!places(&format!("p0 = 'a'\n{steps}open(p59)")).contains("Read"));
}

#[test]
fn a_name_too_long_for_a_file_is_not_repeated() {
    let source = format!("from {} import {}b", "a".repeat(2000), "b, ".repeat(2000));
    assert_eq!(list(found(&source).references().imports), "");
}

#[test]
fn the_strings_of_a_read_are_not_literals_too() {
    let paths = |source| list(found(source).references().paths);
    assert_eq!(paths("d = Path('a/b')\n(d / 'c').read_text()\nf('x/y')"), "x/y");
    assert_eq!(paths("open('a/b'); f('a/b')"), "a/b");
    assert_eq!(paths("d = Path('a/b')\n(d / 'c').read_text()\n(d / name).read_text()"), "a/b");
}

#[test]
fn commands_and_dynamic_imports_leave_clues() {
    let source = "\
'''See other.module.name here.'''
run(f'{python} -m tool && sh ci/run.sh')
import_module(f'app.plugins.{name}')
import_module('extras.' + name) if name.startswith('other.') else None
import_module('..sub', 'app.cli')
import_module(name, __package__)
from app import codecs
iter_modules(codecs.__path__)
run([python, '-c', 'from app import a, b'])";
    let found = found(source);
    let says = found.references();
    assert_eq!(list(says.clues), "tool ci/run.sh app.plugins. extras. app a");
    assert_eq!(list(says.loads), "app/plugins/* extras/* app/sub ./* app/codecs/* app app/a app/b");
    assert!(says.habits.runs_modules);
}
