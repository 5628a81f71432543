//! The changelog driver: properties over generated files, and a merge through real git.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::iproduct;
use trueup::merge::{Context, Driver, MergeError};

use crate::sandbox::Sandbox;

const SUBSECTIONS: [&str; 3] = ["Added", "Changed", "Fixed"];
/// Sorts above every version.
const UNRELEASED: u32 = u32::MAX;

fn merge(base: &str, ours: &str, theirs: &str) -> Result<String, MergeError> {
    let [base, ours, theirs] = [base, ours, theirs].map(str::as_bytes);
    let merged = Driver::named("changelog").unwrap().merge(base, ours, theirs, &Context::default());
    merged.map(|outcome| String::from_utf8(outcome.merged).unwrap())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// The minor version.
    release: u32,
    subsection: usize,
    id: u32,
    is_edited: bool,
}

/// One of the ways in which projects write the same changelog.
struct Style {
    bullet: &'static str,
    between_entries: &'static str,
    title: fn(u32) -> String,
    is_setext: bool,
    keeps_empty_unreleased: bool,
    has_links: bool,
    is_from_windows: bool,
}

impl Style {
    fn random(rng: &mut Rng) -> Self {
        let titles: [fn(u32) -> String; 3] = [
            |minor| format!("[1.{minor}.0] - 2024-01-02"),
            |minor| format!("v1.{minor}"),
            |minor| format!("Version 1.{minor}.0 (January 2024)"),
        ];
        Self {
            bullet: rng.choice(["- ", "* ", "  * "]).unwrap(),
            between_entries: rng.choice(["", "\n"]).unwrap(),
            title: rng.choice(titles).unwrap(),
            is_setext: rng.bool(),
            keeps_empty_unreleased: rng.bool(),
            has_links: rng.bool(),
            is_from_windows: rng.bool(),
        }
    }

    fn entry(&self, Entry { id, is_edited, .. }: Entry) -> String {
        let indent = " ".repeat(self.bullet.len());
        let more = match id % 4 {
            0 => format!("{indent}continued{id}\n"),
            1 => format!("{indent}- nested{id}\n"),
            2 => format!("{indent}```\n{indent}## 9.{id}\n{indent}```\n"),
            _ => String::new(),
        };
        let edit = if is_edited { " indeed" } else { "" };
        format!("{}entry{id} über{id} 変更{id}{edit}\n{more}", self.bullet)
    }

    fn write(&self, entries: &[Entry]) -> String {
        let mut releases: BTreeSet<u32> = entries.iter().map(|entry| entry.release).collect();
        releases.extend(self.keeps_empty_unreleased.then_some(UNRELEASED));
        let mut text = String::from("# Changelog\n\nAll that is notable.\n");
        for &release in releases.iter().rev() {
            let title =
                if release == UNRELEASED { "Unreleased".into() } else { (self.title)(release) };
            text += &if self.is_setext {
                format!("\n{title}\n------\n")
            } else {
                format!("\n## {title}\n")
            };
            for (subsection, name) in SUBSECTIONS.iter().enumerate() {
                let here =
                    entries.iter().filter(|e| (e.release, e.subsection) == (release, subsection));
                let here: Vec<String> = here.map(|&entry| self.entry(entry)).collect();
                if !here.is_empty() {
                    text += &format!("\n### {name}\n\n{}", here.join(self.between_entries));
                }
            }
        }
        if self.has_links {
            let numbered = releases.iter().rev().filter(|&&release| release != UNRELEASED);
            text += "\n";
            text.extend(
                numbered.map(|minor| format!("[1.{minor}.0]: https://example.com/{minor}\n")),
            );
        }
        if self.is_from_windows { format!("\u{feff}{}", text.replace('\n', "\r\n")) } else { text }
    }
}

/// Adds entries, and edits or deletes those whose id has this side's parity.
fn change(base: &[Entry], side: u32, may_delete_unreleased: bool, rng: &mut Rng) -> Vec<Entry> {
    let mut entries = base.to_vec();
    entries.retain(|entry| {
        let may_go = entry.id % 2 == side && entry.release == UNRELEASED && may_delete_unreleased;
        !may_go || rng.u8(..4) > 0
    });
    for entry in entries.iter_mut().filter(|entry| entry.id % 2 == side) {
        entry.is_edited = rng.u8(..4) == 0;
    }
    // Each side may make a maintenance release, and add to what is unreleased.
    let releases = [20 + side].into_iter().chain([UNRELEASED; 3]);
    for (release, id) in releases.zip(100 * (side + 1)..) {
        if rng.bool() {
            let entry = Entry { release, subsection: rng.usize(..3), id, is_edited: false };
            entries.insert(rng.usize(..=entries.len()), entry);
        }
    }
    entries
}

/// Each line with the headings above it, and the releases in order.
fn filed_lines(text: &str) -> (Vec<[&str; 3]>, Vec<&str>) {
    let (mut filed, mut releases, mut subsection) = (Vec::new(), vec![""], "");
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("---")) {
        if ["## ", "Unreleased", "[1.", "v1.", "Version"]
            .iter()
            .any(|start| line.starts_with(start))
        {
            releases.push(line);
        } else if line.starts_with("### ") {
            subsection = line;
        } else {
            filed.push([releases[releases.len() - 1], subsection, line]);
        }
    }
    filed.sort();
    releases.retain(|release| !release.ends_with("Unreleased"));
    (filed, releases)
}

#[test]
fn independent_changes_all_arrive_under_their_own_headings() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let style = Style::random(rng);
        let mut entry = |id| {
            let release = if id < 3 { id + 8 } else { rng.choice([9, 10, UNRELEASED]).unwrap() };
            Entry { release, subsection: rng.usize(..3), id, is_edited: false }
        };
        let base: Vec<Entry> = (0..10).map(&mut entry).collect();
        let cuts_release = rng.bool();
        let mut ours = change(&base, 0, true, rng);
        let theirs = change(&base, 1, !cuts_release, rng);
        for entry in ours.iter_mut().filter(|entry| cuts_release && entry.release == UNRELEASED) {
            entry.release = 30;
        }

        let theirs_of = |entry: &Entry| theirs.iter().find(|other| other.id == entry.id);
        let kept = ours.iter().filter(|entry| entry.id >= 100 || theirs_of(entry).is_some());
        let kept = kept.map(|entry| Entry {
            is_edited: entry.is_edited || theirs_of(entry).is_some_and(|other| other.is_edited),
            ..*entry
        });
        let expected: Vec<Entry> =
            kept.chain(theirs.iter().copied().filter(|e| e.id >= 200)).collect();
        let [base, ours, theirs, expected] =
            [&base, &ours, &theirs, &expected].map(|all| style.write(all));

        for (one, another) in [(&ours, &theirs), (&theirs, &ours)] {
            let inputs = format!("seed {seed}\n{base}\n=====\n{one}\n=====\n{another}\n=====");
            let merged =
                merge(&base, one, another).unwrap_or_else(|error| panic!("{inputs}\n{error}"));
            assert_eq!(filed_lines(&merged), filed_lines(&expected), "{inputs}\n{merged}");
            assert_eq!(merged.starts_with('\u{feff}'), style.is_from_windows, "{inputs}");
            let crlf = if style.is_from_windows { merged.lines().count() } else { 0 };
            assert_eq!(merged.matches("\r\n").count(), crlf, "{inputs}");
        }
    }
}

#[test]
fn no_jumble_of_markdown_loses_a_line_or_brings_one_back() {
    const STARTS: [&str; 16] = [
        "", "", "- ", "- ", "  - ", "\t* ", "1. ", "- - ", "> ", "    ", "# ", "### ", "## 1.",
        "[", "<!-- ", "- [",
    ];
    const WHOLE: [&str; 10] =
        ["", "", "", " ", "---", "===", "```", "-->", "## Unreleased", "### Fixed"];
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let mut count = 0;
        let mut line = |rng: &mut Rng| {
            count += 1;
            match rng.choice(STARTS).unwrap() {
                _ if rng.u8(..3) == 0 => format!("{}\n", rng.choice(WHOLE).unwrap()),
                start @ ("[" | "- [") => format!("{start}x{count}é]: /url\n"),
                start => format!(
                    "{start}{count}x{count}é{}",
                    rng.choice(["\n", "\n", "\n", "\r\n"]).unwrap()
                ),
            }
        };
        let base: Vec<String> = (0..rng.usize(..14)).map(|_| line(rng)).collect();
        let [ours, theirs] = [(); 2].map(|()| {
            let mut lines = base.clone();
            for _ in 0..rng.usize(1..4) {
                let at = rng.usize(..=lines.len());
                let removed = (at < lines.len() && rng.bool()).then(|| lines.remove(at));
                let added =
                    removed.filter(|_| rng.bool()).or_else(|| rng.bool().then(|| line(rng)));
                let at = rng.usize(..=lines.len());
                lines.splice(at..at, added);
            }
            lines.concat()
        });
        let base = base.concat();
        let has = |text: &str, line: &str| text.lines().any(|other| other == line);
        let result = merge(&base, &ours, &theirs);
        let text = result.clone().unwrap_or_else(|error| String::from_utf8(error.marked).unwrap());
        let inputs = format!("seed {seed}\n{base}\n#####\n{ours}\n#####\n{theirs}\n#####\n{text}");
        assert_eq!(result.is_err(), text.contains("<<<<<<< ours"), "{inputs}");
        assert!(
            !result.as_ref().is_err_and(|error| error.reason.contains("has a bug")),
            "{inputs}"
        );
        for line in
            [&base, &ours, &theirs].iter().flat_map(|text| text.lines()).filter(|l| l.contains('é'))
        {
            let [in_base, in_ours, in_theirs] = [&base, &ours, &theirs].map(|text| has(text, line));
            let belongs = !in_base || (in_ours && in_theirs);
            assert!(!belongs || has(&text, line), "lost {line:?}: {inputs}");
            // A side that moved a line may keep it against a deletion, as in git's own merge.
            assert!(in_ours || in_theirs || !has(&text, line), "brought back {line:?}: {inputs}");
        }
    }
}

/// The nearest heading of the releases' level above a line.
fn heading_above<'t>(text: &'t str, line: &str) -> &'t str {
    let above = &text[..text.find(line).expect(text)];
    above.lines().rfind(|line| line.starts_with("## ")).unwrap_or_default()
}

#[test]
fn nothing_is_filed_under_a_release_that_it_missed() {
    let open = [
        "",
        "Unreleased",
        "Latest Changes",
        "In Arbeit",
        "次のリリース",
        "1.3.0.dev0",
        "1.3.0-rc.1",
        "1.3.0 (unreleased)",
        "1.3.0 (draft)",
        "1.3.0 - 2024-??-??",
        "1.x",
        "1.2.1",
    ];
    let made = ["1.3.0", "[1.3.0] - 2024-05-17", "v2", "May 2024", "Sprint 42", "Hydrogen"];
    let entries = "- Add a flag\n- Bump the parser from 4.0 to 4.1\n- Fix a crash\n";
    let changes = [
        (entries.replace("- Fix", "- Late\n- Fix"), "- Late"),
        (entries.replace("- Fix", "  - Late\n- Fix"), "- Late"),
        (format!("{entries}\n### Security\n\n- Late\n"), "- Late"),
        (format!("{entries}\nLate words.\n"), "Late words"),
        (entries.replace("4.1", "5.0"), "5.0"),
        (entries.replace("Fix a crash", "Quite another matter"), "Quite"),
    ];
    let heading =
        |title: &str| if title.is_empty() { String::new() } else { format!("## {title}\n\n") };
    let mut clean = 0;
    for (open, made, (changed, late), old, label, keeps_open) in iproduct!(
        open,
        made,
        &changes,
        ["1.2.0", "Sprint 41"],
        ["", "### Fixed\n\n", "**Fixed**\n\n"],
        [false, true]
    )
    .step_by(7)
    {
        let log = |top: &str, entries: &str| {
            format!("# Changelog\n\n{top}{label}{entries}\n## {old}\n\n- First\n")
        };
        let top = heading(if keeps_open { open } else { "" }) + &heading(made);
        let (base, cut, added) =
            (log(&heading(open), entries), log(&top, entries), log(&heading(open), changed));
        for merged in [merge(&base, &cut, &added), merge(&base, &added, &cut)].iter().flatten() {
            assert_eq!(heading_above(merged, late), heading(open).trim(), "{base}\n{merged}");
            assert_eq!(heading_above(merged, "- Add a flag"), heading(made).trim(), "{merged}");
            clean += 1;
        }
    }
    assert!(clean > 140, "only {clean} merges were clean");
}

#[test]
fn taking_either_side_of_a_conflict_keeps_everything_else() {
    let log = |first: &str, more: &str| {
        format!("## Unreleased\n\n- {first}\n- Second\n{more}\n## 1.0\n\n- Old\n")
    };
    let (ours, theirs) = (log("First, ours", "- Ours\n"), log("First, theirs", "- Theirs\n"));
    let error = merge(&log("First", ""), &ours, &theirs).unwrap_err();
    let conflict = "<<<<<<< ours\n- First, ours\n=======\n- First, theirs\n>>>>>>> theirs\n";
    let taken = String::from_utf8(error.marked).unwrap().replace(conflict, "- Either\n");
    assert_eq!(taken, log("Either", "- Ours\n- Theirs\n"));
}

#[test]
fn a_release_under_a_heading_that_is_not_markdown_takes_no_late_entry() {
    let headings: [fn(&str) -> String; 3] =
        [str::to_owned, |it| format!("<h2>{it}</h2>"), |it| format!("{it}\n~~~~~~~~~~")];
    for heading in headings {
        let log = |title: &str, first: &str, last: &str| {
            let [new, old] = [title, "Version 1.2.0"].map(heading);
            format!("{new}\n\n{first}- One\n- Two\n{last}\n{old}\n\n- Old\n")
        };
        let (base, late) = (log("Unreleased", "", ""), log("Unreleased", "", "- Late\n"));
        let stopped = merge(&base, &log("Version 1.3.0", "", ""), &late).unwrap_err();
        assert!(stopped.reason.contains("no Markdown heading"), "{}", stopped.reason);
        let both = merge(&base, &log("Unreleased", "- Early\n", ""), &late).unwrap();
        assert_eq!(both, log("Unreleased", "- Early\n", "- Late\n"));
    }
}

#[test]
fn a_release_that_is_dated_below_its_heading_takes_no_late_entry() {
    let log = |subtitle: &str, late: &str| {
        format!("## 1.1.0\n\n{subtitle}\n\n- One\n- Two\n{late}\n## 1.0.0\n\n- Old\n")
    };
    for open in ["*Unreleased*", "**Unreleased**", "Release date: TBD"] {
        let released = log("Released 2024-05-01", "");
        let stopped = merge(&log(open, ""), &released, &log(open, "- Late\n")).unwrap_err();
        assert!(stopped.reason.contains("has since made"), "{open}: {}", stopped.reason);
    }
}

#[test]
fn deep_nesting_is_merged_without_recursion() {
    let deep = format!("{}x\n\n{}y\n", "- ".repeat(50_000), "> ".repeat(50_000));
    let log = |entry: &str| format!("## Unreleased\n\n{entry}\n## 1.0\n\n{deep}");
    assert_eq!(merge(&log(""), &log("- a\n"), &log("- b\n")).unwrap(), log("- a\n- b\n"));
}

#[test]
fn a_rebased_entry_stays_unreleased() {
    let repo = Sandbox::new();
    repo.sh("git config merge.trueup-changelog.driver 'merge-driver-changelog %O %A %B --path %P'");
    let entries = "### Fixed\n\n- One\n- Two\n";
    repo.commit(&[
        (".gitattributes", "CHANGELOG.md merge=trueup-changelog\n"),
        ("CHANGELOG.md", &format!("## Unreleased\n\n{entries}")),
    ]);
    repo.sh("git branch topic");
    repo.commit(&[("CHANGELOG.md", &format!("## Unreleased\n\n## 1.0.0\n\n{entries}"))]);
    repo.sh("git switch -q topic");
    repo.commit(&[("CHANGELOG.md", &format!("## Unreleased\n\n{entries}- Three\n"))]);
    repo.sh("git rebase -q main");
    let expected = format!("## Unreleased\n\n### Fixed\n\n- Three\n\n## 1.0.0\n\n{entries}");
    assert_eq!(repo.read("CHANGELOG.md"), expected);
}

#[test]
fn a_new_entry_stays_in_the_subsection_that_its_author_chose() {
    let log = |body: &str| format!("## Unreleased\n\n{body}\n## 1.0\n\n- Old\n");
    let (base, theirs) = (log("- One\n- Two\n- Three\n"), log("- One\n- Two\n- Three\n- New\n"));
    for heading in ["### Removed", "**Removed**"] {
        let ours = log(&format!("- One\n\n{heading}\n\n- Two\n- Three\n"));
        let expected = log(&format!("- One\n- New\n\n{heading}\n\n- Two\n- Three\n"));
        assert_eq!(merge(&base, &ours, &theirs).unwrap(), expected);
    }
}

#[test]
fn unreleased_stays_last_where_the_oldest_release_comes_first() {
    let log = |title: &str, rest: &str| format!("## 1.0\n\n- Old\n\n## {title}\n\n- One\n{rest}");
    let merged = merge(&log("Unreleased", ""), &log("1.1", ""), &log("Unreleased", "- Late\n"));
    assert_eq!(merged.unwrap(), log("1.1", "\n## Unreleased\n\n- Late\n"));
}

#[test]
fn a_new_line_of_a_paragraph_or_table_stays_out_of_a_release() {
    for (body, late) in
        [("• Fix the parser\n• Add an option\n", "• Late\n"), ("| a | b |\n|-|-|\n", "| c | d |\n")]
    {
        let log = |title: &str, late: &str| format!("## {title}\n\n{body}{late}\n## 1.0\n");
        let merged = merge(&log("Unreleased", ""), &log("1.1", ""), &log("Unreleased", late));
        assert!(merged.unwrap_err().reason.contains("has since made"), "{late}");
    }
}
