//! The order of versions, for rules, changelogs and lock files alike.
//!
//! No crate's parser serves, since one file may hold SemVer, PEP 440, Go's pseudo-versions or
//! dates, and does not say which.

use std::cmp::Ordering;

use itertools::Itertools;

/// Words that put a version after its final release.
const POST_RELEASE: [&str; 6] = ["p", "patch", "pl", "post", "r", "rev"];
/// The other words that may follow a version's numbers without a hyphen.
const PRE_RELEASE: [&str; 9] = ["a", "alpha", "b", "beta", "c", "dev", "pre", "preview", "rc"];

/// `1.0.dev1` < `1.0a1` < `1.0.0-rc.2` < `1.0.0-rc.10` < `1.0` = `1.0.0` < `1.0+2` < `1.0.post1`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    epoch: u64,
    /// Without zeros at the end.
    numbers: Vec<u64>,
    stage: Ordering,
    suffix: Vec<Part>,
    build: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    /// PEP 440 puts `1.0a1.dev2` before `1.0a1`, where SemVer puts `1.0.0-a.1.dev` after `-a.1`.
    Development,
    End,
    Number(u64),
    Word(String),
}

/// Orders any two texts as versions, after a `v` at their start.
pub fn compare(one: &str, another: &str) -> Ordering {
    Version::lenient(one).cmp(&Version::lenient(another))
}

/// Makes the lesser of two raises of `base` once more, starting from the greater.
///
/// From 1.2.3, the sides 1.2.4 and 1.3.0 give 1.3.1, and 1.3.0 and 2.0.5 give 2.1.0. `None` unless
/// all are plain numbers with dots, after the same `v` if any, and both sides are above the base.
pub fn add_raises(base: &str, sides: [&str; 2]) -> Option<String> {
    let prefix = base.strip_suffix(base.trim_prefix(['v', 'V']))?;
    let numbers = |text: &str| -> Option<Vec<u64>> {
        let parts = text.strip_prefix(prefix)?.split('.');
        parts.map(|part| part.parse().ok().filter(|_| !part.starts_with('+'))).collect()
    };
    let [lesser, greater] = sides.into_iter().sorted_by(|a, b| compare(a, b)).collect_array()?;
    let mut all = [numbers(base)?, numbers(lesser)?, numbers(greater)?];
    let length = all.iter().map(Vec::len).max()?;
    all.iter_mut().for_each(|numbers| numbers.resize(length, 0));
    let [base, lesser, mut raised] = all;
    let level = (0..length).find(|&level| lesser[level] != base[level])?;
    raised[level] = raised[level].checked_add(lesser[level].checked_sub(base[level])?)?;
    raised[level + 1..].copy_from_slice(&lesser[level + 1..]);
    // As in 2026.01.5, a part may be padded with zeros.
    let spelled = greater[prefix.len()..].split('.');
    let widths = spelled.map(|part| if part.starts_with('0') { part.len() } else { 0 });
    let parts = raised.iter().zip(widths.chain(std::iter::repeat(0)));
    let parts = parts.map(|(number, width)| format!("{number:0width$}"));
    Some(format!("{prefix}{}", parts.format(".")))
}

impl Version {
    /// `None` for a text that only starts like a version, such as `512Mi` or `1.x`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_known = |word: &str| POST_RELEASE.contains(&word) || PRE_RELEASE.contains(&word);
        let lower = text.to_ascii_lowercase();
        let plain_part = lower.split(['-', '+']).next()?;
        let mut words = plain_part.split(|c: char| !c.is_ascii_alphabetic());
        (text.starts_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+_!".contains(c))
            && words.all(|word| word.is_empty() || is_known(word)))
        .then(|| Self::lenient(text))
    }

    /// The version that a text is most like.
    pub fn lenient(text: &str) -> Self {
        let text = text.trim_prefix(['v', 'V']).to_ascii_lowercase();
        let (epoch, text) = text.split_once('!').unwrap_or(("0", &text));
        let (text, build) = text.split_once('+').unwrap_or((text, ""));
        // Hyphens join the numbers of a date. After `1.2.3` one starts a pre-release.
        let joint = text.chars().find(|c| !c.is_ascii_digit()).filter(|&c| c == '-').unwrap_or('.');
        let end = text.find(|c: char| !c.is_ascii_digit() && c != joint).unwrap_or(text.len());
        let (numbers, suffix) = text.split_at(end);
        let mut numbers = numbers.split_terminator(joint).map(number).collect_vec();
        while numbers.pop_if(|last| *last == 0).is_some() {}
        let suffix = parts(suffix, suffix.starts_with('-'));
        let stage = match &suffix[0] {
            Part::End => Ordering::Equal,
            Part::Word(word) if POST_RELEASE.contains(&word.as_str()) => Ordering::Greater,
            _ => Ordering::Less,
        };
        Self { epoch: number(epoch), numbers, stage, suffix, build: parts(build, true) }
    }
}

fn number(digits: &str) -> u64 {
    digits.parse().unwrap_or(if digits.is_empty() { 0 } else { u64::MAX })
}

fn parts(text: &str, is_semver: bool) -> Vec<Part> {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let runs = text.as_bytes().chunk_by(|a, b| kind(a) == kind(b));
    let runs = runs.filter(|run| run[0].is_ascii_alphanumeric()).flat_map(str::from_utf8);
    let parts = runs.map(|run| match run {
        "dev" if !is_semver => Part::Development,
        _ if run.as_bytes()[0].is_ascii_digit() => Part::Number(number(run)),
        _ => Part::Word(run.into()),
    });
    parts.chain([Part::End]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheme_has_the_order_that_its_standard_gives() {
        for ascending in [
            "1.0.0-0 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 \
             1.0.0-dev 1.0.0-RC.1 1.0 1.0.0+2 1.0.0+10 1.2.0-rc.1 1.2 1.10",
            "1.0.dev456 1.0a1 1.0a2.dev456 1.0a12 1.0b2 1.0b2.post345.dev456 1.0b2.post345 1.0rc1 \
             1.0 1.0+abc.5 1.0.post456.dev34 1.0.post456 1.0.15 2024.1 1!0.1",
            "v0.0.0-20190101000000-ffffff v0.0.0-20200101000000-0a0a0a v1.2.3 \
             v1.2.4-0.20200101000000-abcdef v1.2.4-rc.1 v1.2.4 v2.0.0+incompatible",
            "2023-12-31 2024-05-17 2024.10.1",
        ] {
            for (less, more) in ascending.split(' ').tuple_windows() {
                assert_eq!(compare(less, more), Ordering::Less, "{less} {more}");
            }
        }
        assert_eq!(compare("v1.2", "1.2.0"), Ordering::Equal);
    }

    #[test]
    fn both_raises_count() {
        for (base, sides, raised) in [
            ("1.2.3", ["1.2.4", "1.3.0"], Some("1.3.1")),
            ("1.2.3", ["1.2.4", "1.2.4"], Some("1.2.5")),
            ("1.2.3", ["2.0.5", "1.3.0"], Some("2.1.0")),
            ("v0.9", ["v0.10", "v0.10"], Some("v0.11")),
            ("2026.01.9", ["2026.02.0", "2026.01.10"], Some("2026.02.1")),
            ("1.2.3", ["1.2.2", "1.3.0"], None),
            ("1.2.3", ["1.2.4", "1.3.0-rc.1"], None),
        ] {
            assert_eq!(add_raises(base, sides).as_deref(), raised, "{sides:?}");
        }
    }

    #[test]
    fn quantities_and_ranges_are_not_versions() {
        for text in ["512Mi", "30s", "1.x", "1 apple", "1.*", "^1.0", ""] {
            assert_eq!(Version::parse(text), None, "{text}");
        }
    }
}
