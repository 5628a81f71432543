use itertools::Itertools;

use super::*;

fn sites(source: &str) -> Vec<Site> {
    find(&ruff_python_parser::parse_module(source).unwrap().syntax().body, source)
}

#[track_caller]
fn assert_kinds(expected: &str, sources: &[&str]) {
    for source in sources {
        assert_eq!(sites(source).iter().map(|site| site.kind).join(" "), expected, "{source}");
    }
}

#[test]
fn functions_that_change_state() {
    assert_kinds("cwd", &["os.chdir(a)", "os.fchdir(a)", "f(lambda: os.chdir(a))"]);
    assert_kinds("os.environ", &["os.putenv('A', b)", "os.unsetenv('A')"]);
}

#[test]
fn each_form_of_write_to_each_object() {
    let mapping = "update pop setdefault clear popitem __setitem__ __delitem__ __ior__";
    let list =
        "insert append extend remove pop clear reverse sort __setitem__ __delitem__ __iadd__";
    let objects = [
        ("os", "environ", mapping),
        ("sys", "modules", mapping),
        ("sys", "path", list),
        ("sys", "argv", list),
    ];
    for (module, name, methods) in objects {
        let object = format!("{module}.{name}");
        let forms = [
            "X[a] = b",
            "X[:] = b",
            "X[a]: str = b",
            "X[a] += b",
            "del X[a]",
            "del X[1:]",
            "X = b",
            "X += b",
            "del X",
            "a, *X[0] = b",
            "for X[a] in b: pass",
            "with a as X[b]: pass",
            "setattr(M, 'N', b)",
            "delattr(M, 'N')",
            "alias = X\nalias |= b",
        ];
        let forms =
            forms.map(|it| it.replace('X', &object).replace('M', module).replace('N', name));
        let calls = methods.split(' ').map(|method| format!("{object}.{method}()"));
        forms.into_iter().chain(calls).for_each(|form| assert_kinds(&object, &[&form]));
    }
}

#[test]
fn each_target_counts() {
    assert_kinds(
        "sys.argv sys.path",
        &["sys.argv, (a, [sys.path]) = b", "sys.argv = sys.path = []"],
    );
    assert_kinds("os.environ os.environ", &["del os.environ['A'], os.environ['B']"]);
}

#[test]
fn aliases_are_followed_through_the_whole_file() {
    assert_kinds(
        "os.environ",
        &[
            "import os as o\no.environ['A'] = b",
            "import os.path\nos.environ['A'] = b",
            "from os import environ\nenviron['A'] = b",
            "from os import environ as e\ne.clear()",
            "from os import *\nputenv('A', b)",
            "env = os.environ\nenv['A'] = b",
            "env: dict = os.environ\nenv['A'] = b",
            "a, env = 1, os.environ\nenv['A'] = b",
            "env = given or os.environ\nenv['A'] = b",
            "env = os.environ if a else {}\nenv['A'] = b",
            "(env := os.environ)['A'] = b",
            "if (env := os.environ): env.clear()",
            "drop = os.environ.pop\ndrop('A')",
            "def f(): c.clear()\nc = b\ndef g():\n  global b\n  b = a.environ\nimport os as a",
            "import os as o\nsetattr(o, 'environ', {})",
        ],
    );
    assert_kinds("cwd", &["from os import chdir as cd\ncd(a)", "cd = os.chdir\ncd(a)"]);
    assert_kinds("sys.path", &["from sys import path\npath.append(a)", "s = sys\ns.path = []"]);
}

#[test]
fn only_a_functions_own_variable_hides_an_alias() {
    let in_file = |function| format!("def first():\n  env = os.environ\n{function}");
    for hidden in [
        "def f():\n  env = os.environ.copy()\n  env.clear()",
        "def f(env):\n  def g(): env.clear()",
        "def f():\n  for env in a:\n    other = env\n    other.clear()",
    ] {
        assert_kinds("", &[&in_file(hidden)]);
    }
    for seen in [
        "def f():\n  env.clear()",
        "def f(env=env):\n  env.clear()",
        "def f():\n  env = {}\n  from os import environ as env\n  env.clear()",
        "def f():\n  global env\n  env.clear()\n  env = {}",
        "def f():\n  [env for env in a]\n  env.clear()",
        "def f():\n  def g(env): pass\n  env |= a",
        "def f():\n  os = load('os')\n  os.environ.clear()",
    ] {
        assert_kinds("os.environ", &[&in_file(seen)]);
    }
}

#[test]
fn reads_and_scoped_changes_are_no_sites() {
    assert_kinds(
        "",
        &[
            "a = os.environ['A'], os.environ.get('A'), sys.path[:], sys.argv.index(a)",
            "env = os.environ.copy()\nenv['A'] = b",
            "env = dict(os.environ)\nenv.update(a)",
            "env = os.environ\nenv = {}\ndel env",
            "a[sys.argv[0]] = b",
            "sys.modules['a'].b = c",
            "sys.path: list",
            "sys.stdout = a; os.path = b; setattr(sys, 'stdout', a)",
            "self.environ['A'] = b; a.sys.path.append(b); request.environ.update(a)",
            "from .os import environ\nenviron.clear()",
            "from os import path\nimport sys\npath.append(a)",
            "import os.path as o\no.environ.clear()",
            "monkeypatch.chdir(a); monkeypatch.setattr(sys, 'argv', a)",
            "monkeypatch.setitem(sys.modules, a, b); monkeypatch.delattr(os, 'environ')",
            "with patch.dict(os.environ, a), patch.object(sys, 'argv', a): pass",
            "from contextlib import chdir\nwith chdir(a), contextlib.chdir(a): pass",
            "'os.chdir(a)'  # os.chdir(a)",
        ],
    );
}

#[test]
fn only_setting_one_known_variable_names_it() {
    let variable = |source| sites(source).remove(0).variable;
    for source in
        ["os.environ['A'] = b", "os.environ.setdefault('A', b)", "NAME = 'A'\nos.environ[NAME] = b"]
    {
        assert_eq!(variable(source).as_deref(), Some("A"), "{source}");
    }
    for source in [
        "del os.environ['A']",
        "os.environ.pop('A')",
        "os.environ.update(A=b)",
        "os.putenv('A', b)",
        "sys.modules['A'] = b",
        "NAME = 'B'\nNAME = 'A'\nos.environ[NAME] = b",
        "NAME = 'A'\ndef f(NAME): os.environ[NAME] = b",
    ] {
        assert_eq!(variable(source), None, "{source}");
    }
}

#[test]
fn sites_have_a_qualname_a_line_and_its_text() {
    let source = "os.chdir(a)\n\nclass A:\n  async def b():\n    def c():\n      os.chdir(é) # d\n    os.chdir(e)";
    for newline in ["\n", "\r\n", "\r"] {
        let found = sites(&source.replace('\n', newline));
        assert_eq!(
            found.iter().map(|site| (&*site.qualname, site.line, &*site.text)).collect_vec(),
            [
                ("<module>", 1, "os.chdir(a)"),
                ("A.b.c", 6, "os.chdir(é) # d"),
                ("A.b", 7, "os.chdir(e)")
            ]
        );
    }
}
