//! Pairs of edits that keep every value and still cannot be merged, and their safe neighbours.

use trueup::merge::{Context, Driver};

use crate::sandbox::assert_contains;

/// A file whose sides are given as edits: text to append, or `old=>new` with `&&` between several.
struct Edits {
    path: &'static str,
    rules: &'static str,
    base: &'static str,
    sides: [&'static str; 2],
}

fn edits(
    path: &'static str,
    base: &'static str,
    ours: &'static str,
    theirs: &'static str,
) -> Edits {
    Edits { path, rules: "", base, sides: [ours, theirs] }
}

fn yaml(base: &'static str, ours: &'static str, theirs: &'static str) -> Edits {
    edits("a.yml", base, ours, theirs)
}

impl Edits {
    fn under(self, rules: &'static str) -> Self {
        Self { rules, ..self }
    }

    fn side(&self, edits: &str) -> String {
        edits.split("&&").fold(self.base.into(), |text: String, edit| match edit.split_once("=>") {
            Some((old, new)) if text.contains(old) => text.replacen(old, new, 1),
            Some((old, _)) => panic!("there is no {old:?}"),
            None => text + edit,
        })
    }

    fn merge(&self, [ours, theirs]: [&str; 2]) -> Result<String, String> {
        let config = format!("merge: [{{paths: ['**'], rules: {{{}}}}}]", self.rules);
        let context = Context::new(self.path).with_config(|| Ok(config.into()));
        let format =
            self.path.rsplit('.').next().unwrap().replace("yml", "yaml").replace("ipynb", "json");
        let [ours, theirs] = [ours, theirs].map(|edits| self.side(edits));
        let driver = Driver::named(&format).unwrap();
        match driver.merge(self.base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), &context) {
            Ok(outcome) => Ok(String::from_utf8(outcome.merged).unwrap()),
            Err(error) => Err(error.reason),
        }
    }

    #[track_caller]
    fn conflict(self, reason: &str) {
        let [ours, theirs] = self.sides;
        assert_contains(&self.merge([ours, theirs]).unwrap_err(), reason);
        self.merge([theirs, ours]).unwrap_err();
    }

    #[track_caller]
    fn give(self, edits: &str) {
        assert_eq!(self.merge(self.sides), Ok(self.side(edits)));
    }
}

#[test]
fn two_values_for_one_new_key_are_not_blended() {
    yaml("a: 1\n", "c: [npm, start]\n", "c: [node, app.js]\n").conflict("/c: ");
    yaml("a: 1\n", "c: {}\n", "c: {contents: write}\n").conflict("/c: ");
    yaml("c: {a: read}\n", "a: read=>", "read=>read, b: write").conflict("/c: ");
    yaml("- id: a\n", "- {id: b, run: x}\n", "- {id: b, uses: x}\n").conflict("/b: ");
    yaml("a: 1\n", "c: {x: 1}\n", "c: {z: 2}\n").under("/c: independent").give("c: {x: 1, z: 2}\n");
}

#[test]
fn additions_at_one_place_need_names() {
    let rules = || yaml("- allow: staff\n", "- deny: all\n", "- allow: guests\n");
    rules().conflict("order may matter");
    rules().under("/: independent").give("- deny: all\n- allow: guests\n");
    yaml("- path: /a\n", "- path: /*\n", "- path: /b\n").conflict("order may matter");
    yaml("- src/**\n", "- '!*.md'\n", "- docs/**\n").conflict("order may matter");
    let named = || yaml("- name: a\n", "- name: c\n", "- name: b\n");
    named().give("- name: c\n- name: b\n");
    named().under("/: ordered").conflict("order may matter");
    edits("a.jsonl", "{}\n{}\n", "{\"a\":1}\n", "{\"b\":1}\n").give("{\"a\":1}\n{\"b\":1}\n");
}

#[test]
fn command_lines_merge_as_lines_do() {
    yaml("a: [--timeout, '30']\n", "timeout=>retries", "30=>600").conflict("/a/0");
    yaml("a:\n- npm ci\n", "- npm test\n", "- npm publish\n").conflict("/a/1");
    let arguments = || yaml("extraArgs: [a]\n", "a]=>a, b]", "a]=>a, c]");
    arguments().conflict("/extraArgs/1");
    arguments().under("/extraArgs: set").give("a]=>a, b, c]");
    let (ours, theirs) = ("- a\n=>- a\n- cd ..\n", "- cd ..\n");
    yaml("- a\n- b\n- c\n", ours, theirs).give("- a\n=>- a\n- cd ..\n&&- cd ..\n");
    yaml("[a, b, c]\n", "a,=>a, up,", "c]=>c, up]").conflict("adds it elsewhere");
}

#[test]
fn numbers_stay_distinct() {
    let base = "- {name: a, seq: 1}\n- {name: b, seq: 2}\n";
    yaml(base, "- {name: c, seq: 3}\n", "- {name: d, seq: 3}\n").conflict("gives its number");
    let base = "- set: {id: 1}\n- set: {id: 2}\n";
    yaml(base, "=>- set: {id: 3, by: a}\n", "- set: {id: 3, by: b}\n").conflict("gives its number");
    yaml("- 01_a.sql\n", "- 02_b.sql\n", "- 02_c.sql\n").conflict("gives its number");
    yaml("A: 1\nB: 2\nC: 3\n", "D: 4\n", "E: 4\n").conflict("gives its number");
    yaml("w: 10\nh: 20\n", "x: 0\n", "z: 0\n").give("x: 0\nz: 0\n");
}

#[test]
fn an_edit_stays_with_its_item() {
    let base =
        "- id: 1\n  url: /a\n  m: get\n  auth: true\n- id: 2\n  url: /b\n  m: get\n  auth: true\n";
    yaml(base, "/b=>/A&&/a=>/b&&/A=>/a", "true=>false").conflict("renumbered");
    yaml(base, "/a=>/c&&/b=>/d", "get=>put").give("/a=>/c&&/b=>/d&&get=>put");
}

#[test]
fn an_item_without_its_key_is_not_kept_in_two_versions() {
    yaml("- v: 1\n", "1=>2", "1=>3").under("/: {key: [name]}").conflict("/0: ");
}

#[test]
fn a_rename_or_a_move_does_not_outlive_a_deletion() {
    let (base, deleted) = ("old: {run: x}\na: 1\nb: 2\n", "old: {run: x}\n=>");
    yaml(base, "old=>new", deleted).conflict("new name");
    yaml(base, "old=>new", "old=>other").conflict("new name");
    yaml(base, "old: {run: x}\n=>&&new: {run: x}\n", deleted).conflict("new name");
    yaml(base, "old: {run: x}\n=>&&old: {run: x}\n", deleted).give(deleted);
    let base = "dev: {a: 1, x: 2}\nz: 0\nprod: {b: 1}\n";
    yaml(base, ", x: 2=>&&b: 1=>b: 1, x: 2", ", x: 2=>").conflict("moved \"x\"");
    yaml("- a\n- b\n- m\n- d\n- e\n", "- m\n=>&&=>- m\n", "- m\n=>&&- m\n").conflict("/: ");
}

#[test]
fn one_thing_is_known_in_two_spellings() {
    yaml("a: 1\n", "p: 22:22\n", "p: '22:22'\n").conflict("/p: ");
    yaml("a: 1\nb: 1\n", "=>0x10: a\n", "16: b\n").conflict("read as 16");
    yaml("a: 1\n", "Content-Type: a\n", "content-type: b\n").conflict("spelling");
    yaml("- a\n", "- DEBUG\n", "- DEBUG=0\n").conflict("spelling");
    yaml("- a\n", "- ./b:/etc\n", "- ./c:/etc:ro\n").conflict("spelling");
    yaml("- a\n", "- PyYAML[c]==6\n", "- pyyaml==5\n").conflict("/pyyaml: ");
    let base = "[project]\ndependencies = [\n  'a',\n  'b',\n]\n";
    let requirements = |theirs| edits("pyproject.toml", base, "[\n=>[\n  'X_y',\n", theirs);
    requirements("'b',=>'b',\n  'x.Y @ https://example.com',").conflict("/x-y: ");
    requirements("'b',=>'b',\n  'x-y; os_name == \"nt\"',")
        .give("[\n=>[\n  'X_y',\n&&'b',=>'b',\n  'x-y; os_name == \"nt\"',");
}

#[test]
fn what_holds_on_both_sides_holds_in_the_merge() {
    let base = "jobs:\n  build: {a: 1}\n  test: {b: 1}\n";
    edits(".github/workflows/ci.yml", base, "build=>make", "  ship: {needs: build}\n")
        .conflict("no \"build\"");
    yaml("defs: {A: 1, B: 2}\nz: 0\n", "A: 1, =>", "x: {$ref: '#/defs/A'}\n")
        .conflict("nothing at");
    yaml("required: [a]\nproperties: {a: 1, b: 2}\n", "[a]=>[a, b]", ", b: 2=>")
        .conflict("no \"b\"");
    yaml("minSize: 1\nmaxSize: 9\n", "1=>6", "9=>4").conflict("minSize is above maxSize");
    yaml("minSize: 1\nmaxSize: 9\n", "1=>2", "9=>4").give("1=>2&&9=>4");
    yaml("type: string\n", "string=>integer", "pattern: x\n").conflict("may depend on");
    let (ours, theirs) = ("- {name: b, mountPath: /x}\n", "- {name: c, mountPath: /x}\n");
    yaml("volumeMounts:\n- name: a\n", ours, theirs).conflict("mountPath \"/x\" is repeated");
    yaml("a: {b: 1}\n", "1=>1, p: 1", "1=>1, q: 1")
        .under("/a: {one_of: [p, q]}")
        .conflict("together");
}

#[test]
fn profiles_win_back_and_add_caution_and_give_way_to_the_user() {
    let package =
        |ours, theirs| edits("web/package.json", r#"{"exports": {"a": 1}}"#, ours, theirs);
    let sections = || {
        package(r#"}}=>}, "dependencies": {"z": "1"}}"#, r#"}}=>}, "dependencies": {"b": "2"}}"#)
    };
    sections().give(r#"}}=>}, "dependencies": {"b": "2", "z": "1"}}"#);
    sections().under("/dependencies: whole").conflict("/dependencies: ");
    let exports = || package(r#"1=>1, "import": 2"#, r#"1=>1, "default": 3"#);
    exports().conflict("order may matter");
    exports().under("/exports: independent").give(r#"1=>1, "import": 2, "default": 3"#);
    let base = "[dependencies]\nfoo = { git = 'x' }\n";
    edits("Cargo.toml", base, "'x'=>'x', tag = 'a'", "'x'=>'x', branch = 'b'").conflict("/foo/tag");
    let base = r#"{"cells": [{"id": "a", "source": ["x"]}]}"#;
    edits("a.ipynb", base, r#""x"=>"x", "p""#, r#""x"=>"x", "q""#).conflict("/source/1");
}

#[test]
fn only_a_long_mapping_is_sorted_on_purpose() {
    yaml("a: x\nb: x\n", "z: 1\n", "m: 2\n").give("z: 1\nm: 2\n");
    yaml("a: x\nb: x\nc: x\nd: x\n", "z: 1\n", "m: 2\n").give("m: 2\nz: 1\n");
}

#[test]
fn bump_counts_both_raises_and_keeps_the_spelling() {
    let chart = |ours, theirs| yaml("v: '1.2.3' # x\n", ours, theirs).under("/v: bump");
    chart("2.3=>2.4", "2.3=>3.0").give("2.3=>3.1");
    chart("2.3=>2.4", "2.3=>2.4").give("2.3=>2.5");
    chart("2.3=>2.4", "a: 1\n").give("2.3=>2.4&&a: 1\n");
    chart("2.3=>2.2", "2.3=>2.4").conflict("/v: ");
    chart("2.3=>3.0-rc.1", "2.3=>2.4").conflict("/v: ");
}

#[test]
fn a_wrapped_list_keeps_its_indentation() {
    yaml("a:\n  b: [c,\n      d]\n", "c,=>c, p,", "c,=>c, q,").give("c,=>c, p,\n      q,");
    yaml("a: [b, c,\n    d]\n", ",\n    d=>", "b,=>p,").give(",\n    d=>&&b,=>p,");
}

#[test]
fn a_long_file_that_one_side_shuffled_keeps_the_others_edits() {
    let records = |order: &[u32], is_edited: bool| -> String {
        let record = |n: &u32| {
            format!("{{\"id\":\"r{n}\",\"done\":{}}}\n", is_edited && n.is_multiple_of(50))
        };
        order.iter().map(record).collect()
    };
    let base: Vec<_> = (0..6000).collect();
    let mut shuffled = base.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    let sides = [records(&base, false), records(&shuffled, false), records(&base, true)];
    let merged = super::merge("jsonl", sides.each_ref().map(String::as_str));
    assert!(merged == Ok(records(&shuffled, true)));
}

#[test]
fn a_change_does_not_take_on_a_meaning_that_its_side_never_saw() {
    yaml("[p, q]\n", "p, q=>q, p", "q=>r").conflict("order may matter");
    yaml("a: &x 1\n", "c: &x 5\n", "d: *x\n").merge(["c: &x 5\n", "d: *x\n"]).unwrap_err();
    yaml("a: {v: 1}\nb: {v: 2}\n", "c: {v: 3}\n", "d: {v: 3}\n").conflict("gives its number");
    yaml("a: 1\n", "c: []\n", "c: [x]\n").under("/c: independent").conflict("/c: ");
}

#[test]
fn parts_of_one_nameless_thing_are_not_mixed() {
    yaml("a: []\n", "[]=>[npm, start]", "[]=>[node, app.js]").conflict("/a/0");
    yaml("[timeout, 30s]\n", "timeout=>retries", "30s=>60s").conflict("order may matter");
    yaml("- {host: a, allow: false, p: 1}\n", ": a=>: b", "false=>true").conflict("/0: ");
    yaml("- {uses: a@v1, if: x, p: 1}\n", "v1=>v2", ": x=>: z").give("v1=>v2&&: x=>: z");
}

#[test]
fn a_line_that_one_side_moved_stays_deleted() {
    let [base, ours, theirs] = ["z\na\nb\nc\n", "a\nb\nc\nz\n", "a\nb\nc\n"].map(str::as_bytes);
    for path in ["requirements.txt", ".gitignore"] {
        let merged = Driver::named("lines").unwrap().merge(base, ours, theirs, &Context::new(path));
        assert_eq!(merged.unwrap().merged, theirs, "{path}");
    }
}

#[test]
fn nothing_is_added_at_any_depth_to_what_the_other_side_made_another_kind() {
    let base = "swagger: '2.0'\nhost: a\npaths:\n  /a:\n    get: {tags: [p]}\n";
    let migrated = "swagger: '2.0'=>openapi: 3.1.0";
    yaml(base, migrated, "a\n=>b\n&&    put: {}\n").conflict("/paths/~1a/put: ");
    yaml(base, migrated, "a\n=>b\n&&[p]=>[]")
        .give("swagger: '2.0'=>openapi: 3.1.0&&a\n=>b\n&&[p]=>[]");
    let role = "rules:\n- apiGroups: [apps]\n  resources: [pods]\n  verbs: [get]\n";
    yaml(role, "pods=>secrets", "get=>get, delete").conflict("may depend on");
}

#[test]
fn another_action_takes_other_inputs_and_another_version_the_same() {
    let base = "jobs:\n  a:\n    steps:\n    - name: A\n      uses: a/b@v1\n";
    let step = |ours| edits(".github/workflows/ci.yml", base, ours, "      with: {x: 1}\n");
    step("a/b=>c/d").conflict("may depend on");
    step("uses: a/b@v1=>run: make").conflict("may depend on");
    step("v1=>v2").give("v1=>v2&&      with: {x: 1}\n");
    let service = |ours| yaml("services:\n  db:\n    image: mysql:8\n", ours, "    user: mysql\n");
    service("mysql=>postgres").conflict("may depend on");
    service("8=>9").give("8=>9&&    user: mysql\n");
}

#[test]
fn a_new_key_is_not_left_behind_by_its_neighbours() {
    let nested = "host: a\nport: 1=>db:\n  host: a\n  port: 1";
    yaml("host: a\nport: 1\n", nested, "user: b\n").conflict("a level down");
}

#[test]
fn a_renamed_scalar_does_not_outlive_a_deletion_where_git_is_clean() {
    let (base, deleted) = ("old: 30\non: 1\nb: 2\n", "old: 30\n=>");
    yaml(base, "old: 30\n=>&&new: 30\n", deleted).conflict("new name");
    yaml(base, "old: 30\n=>&&new: 31\n", deleted).give("old: 30\n=>&&new: 31\n");
}

#[test]
fn a_number_is_known_in_any_common_spelling() {
    yaml("- V1__a.sql\n", "- V2__b.sql\n", "- V2__c.sql\n").conflict("gives its number");
    yaml("- db/1-a.sql\n", "- db/2-b.sql\n", "- db/2-c.sql\n").conflict("gives its number");
    let [ours, theirs] = ["- {id: b, rank: -2}\n", "- {id: c, rank: -2}\n"];
    yaml("- {id: a, rank: -1}\n", ours, theirs).conflict("gives its number");
    let [ours, theirs] = ["- 2026-01-a\n", "- 2026-02-b\n"];
    yaml("- 2025-01-a\n", ours, theirs).give("- 2026-01-a\n- 2026-02-b\n");
}

#[test]
fn one_route_port_or_step_is_not_added_twice() {
    yaml("a: 1\n", "/pets/{id}: 2\n", "/pets/{petId}: 3\n").conflict("spelling");
    yaml("a: 1\n", "max_age: 2\n", "maxAge: 3\n").conflict("spelling");
    yaml("- name: a\n", "- {name: b, run: x}\n", "- {name: c, run: x}\n").conflict("spelling");
    let ports = |theirs| yaml("- a\n", "- 127.0.0.1:443:80\n", theirs);
    ports("- '443:81'\n").conflict("/443: ");
    ports("- 127.0.0.1:444:80\n").give("- 127.0.0.1:443:80\n- 127.0.0.1:444:80\n");
}

#[test]
fn scripts_and_catch_alls_need_their_order() {
    yaml("- a\n", "- tool --init\n", "- b\n").conflict("/1: ");
    yaml("- a\n", "- Add --init\n", "- b\n").give("- Add --init\n- b\n");
    yaml("- name: a\n", "- {name: b, match: /*}\n", "- name: c\n").conflict("order may matter");
}

#[test]
fn profiles_know_volumes_and_parameters() {
    let base = "volumes:\n- name: a\n  emptyDir: {}\n";
    yaml(base, "emptyDir: {}=>secret: {n: a}", "emptyDir: {}=>nfs: {p: b}").conflict("together");
    let [ours, theirs] = ["    - {name: id, in: query}\n", "    - {name: id, in: header}\n"];
    yaml("paths:\n  /a:\n    parameters:\n    - {name: a, in: path}\n", ours, theirs)
        .give("    - {name: id, in: query}\n    - {name: id, in: header}\n");
}
