//! What every driver's program promises, whatever its body does.

use trueup::merge::{Context, DRIVERS, Driver, Family};

use crate::sandbox::{Sandbox, assert_contains};

/// Sides that `meta` merges, and that `issue-matrix` refuses.
fn sides() -> Sandbox {
    let repo = Sandbox::new();
    for (name, value) in [("O", 1), ("A", 2), ("B", 3)] {
        repo.write(name, format!("{{\"key\": {value}}}\n"));
    }
    repo
}

#[test]
fn a_link_that_leaves_the_folder_is_refused_even_if_it_dangles() {
    let repo = sides();
    repo.sh("mkdir out; cp A out/A; ln -s out/A link; ln -s out/none dangling; ln -s loop loop");
    for ours in ["link", "dangling", "out/A"] {
        assert_contains(&repo.fails(1, &format!("merge-driver-meta O {ours} B")), "one folder");
    }
    assert_contains(&repo.fails(1, "merge-driver-meta O loop B"), "cannot resolve loop");
    assert_eq!(repo.sh("cmp A out/A; ls -A out"), "A");
}

#[test]
fn one_folder_may_be_spelled_in_several_ways() {
    let repo = sides();
    repo.sh("mkdir sub; ln -s . here; merge-driver-meta \"$PWD/O\" here/A sub/../B");
    assert_eq!(repo.read("A"), "{\n  \"key\": 3\n}\n");
}

#[test]
fn a_clean_merge_starts_no_process_and_leaves_no_other_file() {
    let repo = sides();
    repo.write("bin/git", "#!/bin/sh\n: >started\n");
    repo.sh("chmod +x bin/git; PATH=bin:$PATH merge-driver-meta O A B");
    assert_eq!(repo.sh("ls -A | xargs"), ".git A B O bin");
}

#[test]
fn labels_and_paths_stay_text() {
    let repo = sides();
    let run = r"merge-driver-issue-matrix O A B --path $'-a\e[2J' --labels o -a $'b\nc'";
    assert_contains(&repo.fails(1, run), r"trueup-issue-matrix: -a\u{1b}[2J: /key: ours 2");
    assert_contains(&repo.read("A"), "<<<<<<< -a\n");
    assert_contains(&repo.read("A"), ">>>>>>> b\\nc\n");
}

#[test]
fn a_failed_read_or_write_leaves_ours_as_it_was() {
    let repo = sides();
    assert_contains(&repo.fails(1, "mkdir D; merge-driver-meta O A D"), "cannot read");
    assert_contains(&repo.fails(1, "ulimit -f 0; merge-driver-meta O A B"), "cannot write");
    assert_contains(&repo.fails(2, "merge-driver-meta O A"), "THEIRS");
    assert_eq!(repo.sh("ls -A | xargs; cat A"), ".git A B D O\n{\"key\": 2}");
}

#[test]
fn a_full_output_stream_does_not_change_the_exit_status() {
    sides().sh("merge-driver-meta O A B >/dev/full");
    sides().fails(1, "merge-driver-issue-matrix O A B 2>/dev/full");
}

#[test]
fn endless_nesting_is_refused_with_both_sides_marked() {
    let ours = format!("{{\"a\": {}\n", "[".repeat(200_000));
    let is_json = |it: &&Driver| it.family == Family::Record && !it.patterns[0].ends_with(".md");
    for driver in DRIVERS.iter().filter(is_json) {
        let error = driver.merge(b"", ours.as_bytes(), b"{}\n", &Context::default()).unwrap_err();
        assert_contains(&error.reason, "nest");
        assert!(
            error.marked
                == format!("<<<<<<< ours\n{ours}=======\n{{}}\n>>>>>>> theirs\n").as_bytes()
        );
    }
}
