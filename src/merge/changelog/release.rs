//! What the title of a heading, or the label of a link, says about a release.

use std::cmp::Ordering;

use itertools::Itertools;
use smallvec::SmallVec;

use crate::merge::version;

/// Words that introduce a version without naming a package.
const FILLER: &[&str] = &["v", "ver", "version", "release", "changes"];
/// Beside a version, these say that it is still to come. `xx` is part of a date left open.
const STILL_TO_COME: &[&[&str]] = &[
    &["in", "development"],
    &["not", "released"],
    &["not", "yet", "released"],
    &["tba"],
    &["tbd"],
    &["unreleased"],
    &["upcoming"],
    &["wip"],
    &["xx"],
];
/// So do these at its end. `1.0-dev.2` is a release like any other.
const PENDING_SUFFIXES: &[&str] = &["-dev", ".dev", "-snapshot"];
/// As in `Release date: not yet released`. A longer text is about the release's changes.
const MOST_WORDS_IN_SUBTITLE: usize = 5;
/// Other names for Unreleased. Inside a release they would be ordinary subsections.
const SYNONYMS: &[&str] = &[
    "dev",
    "development",
    "head",
    "in development",
    "main",
    "master",
    "next",
    "not released",
    "not yet released",
    "pending",
    "tba",
    "tbd",
    "upcoming",
    "vnext",
];

#[derive(Debug, PartialEq)]
pub struct Release {
    /// The words before the version, such as a package's name.
    name: String,
    /// A version or a date; `None` for Unreleased.
    version: Option<String>,
    pub pending: bool,
    is_dated: bool,
}

impl Release {
    /// `nested` says that the heading lies below a release's. There `Upgrading to 2.0` is a
    /// subsection, and only a title that is plainly a release's counts as one.
    pub fn from_title(title: &str, nested: bool) -> Option<Self> {
        let title = title.to_lowercase();
        let release = match find_version(&title) {
            Some((before, version)) => Self {
                name: telling_words(before),
                version: Some(version.trim_end_matches("-unreleased").into()),
                pending: is_pending(&title, version),
                is_dated: words(before)
                    .chain(words(&title[before.len() + version.len()..]))
                    .any(is_year),
            },
            None => {
                let name = telling_words(&title);
                let name = match name.split_once("unreleased") {
                    Some((before, _)) => before.trim_end().into(),
                    None if !nested && SYNONYMS.contains(&name.as_str()) => String::new(),
                    None => return None,
                };
                Self { name, version: None, pending: true, is_dated: false }
            }
        };
        (!nested || release.name.is_empty()).then_some(release)
    }

    /// Some projects say `*Unreleased*` on the line below the heading, and later put the date there.
    pub fn read_subtitle(&mut self, text: &str) {
        self.pending |= words(text).nth(MOST_WORDS_IN_SUBTITLE).is_none()
            && is_pending(&text.to_lowercase(), "");
    }

    /// Whether this is Unreleased itself, as opposed to a numbered release that is pending.
    pub fn is_unreleased(&self) -> bool {
        self.version.is_none()
    }

    /// Whether the heading says when it was released.
    pub fn is_out(&self) -> bool {
        self.is_dated && !self.pending
    }

    /// Whether this is released, and `earlier` was still to come or had no date yet.
    pub fn was_made_since(&self, earlier: &Self) -> bool {
        !self.pending && (earlier.pending || (self.is_dated && !earlier.is_dated))
    }

    /// The same for every spelling of one release, with any date.
    pub fn key(&self) -> String {
        [&self.name, " ", self.version.as_deref().unwrap_or("unreleased")].concat()
    }

    /// Older releases are less. Releases of different packages have no order.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (&self.version, &other.version) {
            (Some(one), Some(another)) if self.name == other.name => {
                Some(version::compare(one, another))
            }
            (Some(_), Some(_)) | (None, None) => None,
            (one, another) => Some(one.is_none().cmp(&another.is_none())),
        }
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_pending(title: &str, version: &str) -> bool {
    let words: SmallVec<&str, 16> = words(title).collect();
    let is_said = |phrase: &&[&str]| words.windows(phrase.len()).any(|said| said == *phrase);
    STILL_TO_COME.iter().any(is_said)
        || PENDING_SUFFIXES.iter().any(|suffix| version.ends_with(suffix))
}

fn is_year(word: &str) -> bool {
    word.parse().is_ok_and(|year: u16| (1970..2200).contains(&year))
}

fn telling_words(text: &str) -> String {
    words(text).filter(|word| !FILLER.contains(word) && word.parse::<u64>().is_err()).join(" ")
}

/// The text before the version, and the version: `1.2…`, else `2024-05-17`, else `v3`.
fn find_version(title: &str) -> Option<(&str, &str)> {
    let in_version = |c: char| c.is_ascii_alphanumeric() || ".-+".contains(c);
    let digit_at = |at: usize| title.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let shaped = |fits: &dyn Fn(&str, &str) -> bool| {
        let starts = (0..title.len()).filter(|&at| digit_at(at) && (at == 0 || !digit_at(at - 1)));
        // A version is among the first few numbers; looking further would take quadratic time.
        starts.take(8).find_map(|at| {
            let (before, rest) = title.split_at(at);
            let number = rest.split(|c| !in_version(c)).next()?.trim_end_matches(['.', '-']);
            fits(before, number).then_some((before, number))
        })
    };
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    shaped(&|_, number| number.split_once('.').is_some_and(|(major, _)| is_number(major)))
        .or_else(|| shaped(&|_, number| number.len() == 10 && number.split('-').all(is_number)))
        .or_else(|| {
            shaped(&|before, number| {
                is_number(number) && words(before).exactly_one().is_ok_and(|w| FILLER.contains(&w))
            })
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(title: &str, nested: bool) -> Option<String> {
        Release::from_title(title, nested).map(|release| release.key().trim().to_owned())
    }

    #[test]
    fn spellings_of_a_release_share_a_key() {
        for title in [
            "[1.2.0] - 2024-05-17",
            "v1.2.0",
            "Version 1.2.0 (May 17, 2024)",
            "2024-05-17, Release 1.2.0",
            "1.2.0 — unreleased",
            "1.2.0-unreleased",
        ] {
            assert_eq!(key(title, true).as_deref(), Some("1.2.0"), "{title}");
        }
        for title in ["[Unreleased]", "UNRELEASED changes", "Next Version", "vNext", "main"] {
            assert_eq!(key(title, false).as_deref(), Some("unreleased"), "{title}");
        }
        assert_eq!(key("@app/core@2.0.0-rc.1", false).as_deref(), Some("app core 2.0.0-rc.1"));
        assert_eq!(key("2024-05-17", false).as_deref(), Some("2024-05-17"));
        assert_eq!(key("v3", false).as_deref(), Some("3"));
    }

    #[test]
    fn subsections_are_not_releases() {
        for title in
            ["Fixed", "Upgrading to 2.0", "Development", "3rd party", "Python 3", "1. Fixes"]
        {
            assert_eq!(key(title, true), None, "{title}");
        }
    }

    #[test]
    fn a_release_is_made_when_it_stops_being_pending_or_gets_its_date() {
        let made = |now, earlier| {
            let [now, earlier] = [now, earlier].map(|t| Release::from_title(t, false).unwrap());
            now.was_made_since(&earlier)
        };
        for earlier in ["1.2-dev", "1.2-SNAPSHOT", "1.2 (in development)", "1.2 - 2024-xx-xx"] {
            assert!(made("1.2", earlier), "{earlier}");
        }
        assert!(made("2024.1 (May 2024)", "2024.1"));
        assert!(!made("1.2 - 2024-05-18", "1.2 - 2024-05-17"));
        assert!(!made("1.2", "1.2-dev.3"));
    }

    #[test]
    fn versions_are_ordered_by_precedence() {
        let ascending = [
            "0.9",
            "0.10.0",
            "1.0.0a2",
            "1.0.0-beta.2",
            "1.0.0-beta.10",
            "1.0.0-RC1",
            "1.0",
            "1.0.0.post1",
            "1.0.1",
            "2024-05-17",
            "2024.10.1",
            "Unreleased",
        ];
        let releases = ascending.map(|title| Release::from_title(title, false).unwrap());
        for (older, newer) in releases.iter().tuple_windows() {
            assert_eq!(older.compare(newer), Some(Ordering::Less), "{older:?} {newer:?}");
        }
    }
}
