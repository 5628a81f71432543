//! Whether a version meets a requirement, in each manager's language. `None`: it cannot be told.

use itertools::Itertools;
use nodejs_semver::{Range, Version};
use pep440_rs::VersionSpecifiers;

/// npm, pnpm and Yarn.
pub fn node(range: &str, version: &str) -> Option<bool> {
    fn without_alias(text: &str) -> &str {
        let Some(text) = text.strip_prefix("npm:") else { return text };
        text.rsplit_once('@').map_or(text, |(_, range)| range)
    }
    let (range, version) = (without_alias(range), without_alias(version));
    // Most ranges start at the very version that is locked, and parsing is slow.
    if range.trim_start_matches(['^', '~']) == version || range == "*" {
        return Some(true);
    }
    if range.is_empty() || range.contains([':', '/']) {
        return None;
    }
    Some(Range::parse(range).ok()?.satisfies(&Version::parse(version).ok()?))
}

pub fn cargo(requirement: &str, version: &str) -> Option<bool> {
    Some(semver::VersionReq::parse(requirement).ok()?.matches(&version.parse().ok()?))
}

/// PEP 440, with Poetry's additions: `||`, `^`, `~`, and a bare version for an exact one.
pub fn python(requirement: &str, version: &str) -> Option<bool> {
    let parsed = version.parse().ok()?;
    any_choice(requirement, |choice| match choice.as_bytes() {
        [] => None,
        b"*" => Some(true),
        [b'0'..=b'9', ..] => {
            Some(format!("=={choice}").parse::<VersionSpecifiers>().ok()?.contains(&parsed))
        }
        [b'^', ..] | [b'~', b'0'..=b'9', ..] => {
            node(&choice.replace(',', " "), &three_numbers(version)?)
        }
        _ => Some(choice.parse::<VersionSpecifiers>().ok()?.contains(&parsed)),
    })
}

/// Like npm's ranges, except that `~1.2` allows 1.9, and that `1.2` means 1.2.0 wherever it stands.
pub fn composer(requirement: &str, version: &str) -> Option<bool> {
    let version = three_numbers(version)?;
    let meets = |term: &str| {
        let term = term.split('@').next()?;
        let (operator, number) = term.split_at(term.find(|c| !"<>=!~^".contains(c))?);
        let range = match operator {
            "~" if number.matches('.').count() == 1 => {
                format!(">={} {}.x", three_numbers(number)?, number.split('.').next()?)
            }
            "!=" | "<>" => return Some(three_numbers(number)? != version),
            _ if number.contains(['*', 'x']) || ["^", "~"].contains(&operator) => term.into(),
            _ => format!("{}{}", operator.replace("==", "="), three_numbers(number)?),
        };
        node(&range, &version)
    };
    any_choice(requirement, |choice| {
        if choice.contains(" - ") {
            return node(choice, &version);
        }
        // An operator may stand apart from its number.
        let words = choice.split([',', ' ']).filter(|word| !word.is_empty()).map(String::from);
        let mut terms = words.coalesce(|word, next| match word.ends_with(['<', '>', '=']) {
            true => Ok(word + &next),
            false => Err((word, next)),
        });
        terms.try_fold(true, |all, term| Some(all & meets(&term)?))
    })
}

fn any_choice(requirement: &str, meets: impl Fn(&str) -> Option<bool>) -> Option<bool> {
    let choices = requirement.split('|').map(str::trim).filter(|choice| !choice.is_empty());
    choices.map(meets).reduce(|a, b| if a == Some(true) || b == Some(false) { a } else { b })?
}

/// `v1.2` as `1.2.0`. `None` for a version with more than three numbers, or with words.
fn three_numbers(version: &str) -> Option<String> {
    let numbers = version.trim_prefix('v').split('.').map(|number| number.parse::<u64>().ok());
    let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
    (numbers.len() <= 3).then(|| numbers.into_iter().pad_using(3, |_| 0).join("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_means_what_its_manager_does() {
        type Allows = fn(&str, &str) -> Option<bool>;
        let cases: &[(Allows, &str, &str, Option<bool>)] = &[
            (node, "npm:other@^1.2", "1.9.0", Some(true)),
            (node, "npm:^1.2", "2.0.0", Some(false)),
            (node, "github:a/b", "2.0.0", None),
            (cargo, "1.2", "1.9.0", Some(true)),
            (python, ">=2.5,<4", "4.0", Some(false)),
            (python, "<2 || >2.1", "2.2", Some(true)),
            (python, "^1.2", "1.9", Some(true)),
            (python, "~1.2", "1.3", Some(false)),
            (python, "1.2", "1.2.1", Some(false)),
            (composer, "~1.2", "v1.9.0", Some(true)),
            (composer, "~1.2.0", "1.3.0", Some(false)),
            (composer, "^1.0|^2.0", "3.0.0", Some(false)),
            (composer, "1.2", "1.2.1", Some(false)),
            (composer, "> 1.2, <2.0@dev", "1.2.1", Some(true)),
            (composer, "1.2.*", "1.2.7", Some(true)),
            (composer, "^1.0 || dev-main", "2.0.0", None),
        ];
        for (allows, requirement, version, expected) in cases {
            assert_eq!(allows(requirement, version), *expected, "{requirement} {version}");
        }
    }
}
