//! Agent profiles: the gate, and the way from a file to the recommended model.

use crate::sandbox::{Sandbox, assert_contains};

const REVIEWER: &str = "agents/reviewer.agent.yaml";

fn with_reviewer(rest: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.stage(&[
        (".trueup.yml", "profiles:\n"),
        (REVIEWER, &format!("profile-id: reviewer\n{rest}")),
        ("writer.agent.yaml", "name: Writer\nprofile-id: writer\nskills: {model: [1]}\n"),
    ]);
    repo
}

#[test]
fn the_tracked_model_is_the_candidate() {
    let repo = with_reviewer("model: some-model\n");
    let expected = r#"{"profile": "reviewer", "candidates": [{"provenance": "profile", "model_id": "some-model"}]}"#;
    repo.write(REVIEWER, "profile-id: reviewer\nmodel: unstaged\n");
    assert_eq!(repo.sh("trueup check && trueup profile recommend reviewer"), expected);
    repo.stage(&[(REVIEWER, "\u{feff}profile-id: reviewer\r\n\r\n<<: {model: some-model}")]);
    assert_eq!(repo.sh("trueup check && trueup profile recommend reviewer"), expected);
}

#[test]
fn no_model_means_no_candidate() {
    let repo = with_reviewer("model: null\n");
    for id in ["reviewer", "writer"] {
        let printed = repo.sh(&format!("trueup check && trueup profile recommend {id}"));
        assert_eq!(printed, format!(r#"{{"profile": "{id}", "candidates": []}}"#));
    }
}

#[test]
fn an_unknown_id_lists_the_known_ones() {
    let said = with_reviewer("").fails(2, "trueup profile recommend reveiwer");
    assert_contains(&said, "the known ids are: reviewer, writer");
}

#[test]
fn a_model_must_be_null_or_a_name() {
    let repo = with_reviewer("");
    for model in ["''", "' '", "4", "true", "[a]", "{a: b}"] {
        repo.stage(&[(REVIEWER, &format!("profile-id: reviewer\nmodel: {model}\n"))]);
        for command in ["trueup check", "trueup profile recommend reviewer"] {
            assert_contains(
                &repo.fails(1, command),
                "reviewer.agent.yaml:2: error[profiles]: `model`",
            );
        }
    }
}

#[test]
fn the_hook_refuses_a_broken_profile_and_a_repeated_id() {
    let repo = with_reviewer("");
    repo.sh("trueup install");
    for (profile, expected) in [
        (
            "profile-id: a\nmodel: a: b\n",
            "z.agent.yaml:2: error[profiles]: this profile does not parse",
        ),
        ("profile-id: reviewer\n", "is also that of agents/reviewer.agent.yaml"),
        ("profile_id: a\n", "`profile-id` is missing"),
        ("- a\n", "`profile-id` is missing"),
    ] {
        repo.stage(&[("z.agent.yaml", profile)]);
        assert_contains(&repo.fails(1, "git commit -qm profile"), expected);
        repo.sh("trueup profile recommend writer");
    }
}

#[test]
fn fixtures_can_be_left_out() {
    let repo = with_reviewer("");
    repo.stage(&[("tests/copy.agent.yaml", "profile-id: reviewer"), ("tests/bad.agent.yaml", "[")]);
    repo.fails(1, "trueup check");
    repo.stage(&[(".trueup.yml", "profiles: {exclude: ['tests/**']}")]);
    repo.sh("trueup check; trueup profile recommend reviewer");
}
