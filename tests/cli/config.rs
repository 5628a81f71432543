use crate::sandbox::{Sandbox, assert_contains};

fn configured(config: impl AsRef<[u8]>) -> Sandbox {
    let repo = Sandbox::new();
    repo.write(".trueup.yml", config);
    repo.stage(&[("tests/test_a.sh", ""), ("tests/тест.py", "")]);
    repo
}

#[test]
fn bad_settings_are_refused_with_their_place_and_remedy() {
    let deep = format!("inventory:\nmerge: {}", "[".repeat(200_000));
    let braces =
        format!("inventory: {{include: ['{}a{}']}}", "{".repeat(200_000), "}".repeat(200_000));
    let cases: &[(&[u8], &[&str])] = &[
        (
            b"inventory:\n  output: a\n  exlude: []\n",
            &[".trueup.yml:3", "`exlude`", "did you mean `exclude`?"],
        ),
        (b"\ninventroy:\n", &[".trueup.yml:2", "did you mean `inventory`?"]),
        (b"inventory:\n\toutput: a\n", &[".trueup.yml:2", "use spaces"]),
        (b"inventory:\n  include: ['a[']\n", &[".trueup.yml:2", "a["]),
        (b"inventory:\n  include: 5\n", &[".trueup.yml:2", "inventory.include"]),
        (b"inventory:\ninventory:\n", &[".trueup.yml", "duplicate"]),
        (b"inventory: {output: ../count}\n", &[".trueup.yml:1", "inside the working tree"]),
        (b"inventory: {output: /tmp/count}\n", &["inside the working tree"]),
        (b"inventory: {output: sub/.GIT/hooks/pre-commit}\n", &["outside .git"]),
        (b"inventory: {output: ./.trueup.yml}\n", &["other than this one"]),
        (b"inventory: {output: tests}\n", &["is a tracked folder"]),
        (b"inventory: {output: tests/test_a.sh/count}\n", &["below a tracked file"]),
        (b"inventory: {output: a}\ncensus: {output: ./a}\n", &["two sections write a"]),
        (b"inventory: {output: a}\ncensus: {output: a/b}\n", &["two sections write a"]),
        (b"inventory: # caf\xe9\n", &[".trueup.yml", "save the file as UTF-8"]),
        (braces.as_bytes(), &[".trueup.yml:1", "longer than the limit"]),
        (deep.as_bytes(), &[".trueup.yml:2", "nested deeper"]),
    ];
    for (config, expected) in cases {
        let repo = configured(config);
        let before = repo.status();
        let message = repo.fails(2, "trueup write");
        expected.iter().for_each(|part| assert_contains(&message, part));
        assert_eq!(repo.status(), before);
    }
}

#[test]
fn however_it_is_saved_it_means_the_same() {
    let clean = "inventory:\n  include:\n    - tests/*.sh\n    - tests/тест.*\n";
    let variants = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.trim_end().into(),
        format!("\n# a comment\n---\n{}", clean.replace('\n', " \t\n\n")),
        clean.replace("tests/", "./tests/"),
    ];
    for config in variants {
        assert_eq!(configured(&config).sh("trueup inventory count"), "2", "{config:?}");
    }
}

#[test]
fn it_is_read_from_the_index() {
    let repo = configured("inventory:\n");
    repo.write(".trueup.yml", "nonsense");
    assert_eq!(repo.sh("trueup inventory count"), "1");
    assert_contains(
        &repo.fails(2, "git rm -qf --cached .trueup.yml; trueup check"),
        "git add .trueup.yml",
    );
}

#[test]
fn an_empty_file_turns_nothing_on() {
    for config in ["", "# nothing yet\n", "generators:\nmerge:\n"] {
        assert_eq!(configured(config).sh("trueup write; trueup check"), "");
    }
}
