//! What the command line of a git that merges says.

use crate::text::file_name_str;

/// Git's own options whose value is the next word.
const GLOBAL_WITH_VALUE: [&str; 7] =
    ["-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"];
/// The same for the commands that merge. Each may be cut short.
const LONG_WITH_VALUE: [&str; 7] =
    ["message", "file", "into-name", "cleanup", "mainline", "strategy", "merge-base"];

#[derive(Debug, Default, PartialEq)]
pub struct GitCommand {
    /// Such as `merge`.
    pub name: String,
    /// The values of `-X`, in order.
    pub strategy_options: Vec<String>,
    pub operands: Vec<String>,
}

impl GitCommand {
    /// `None` if the program is not git.
    pub fn parse(words: Vec<String>) -> Option<Self> {
        let mut words = words.into_iter();
        let mut name = match file_name_str(&words.next()?) {
            "git" => words.next()?,
            program => program.strip_prefix("git-")?.into(),
        };
        while name.starts_with('-') {
            name = words.nth(GLOBAL_WITH_VALUE.contains(&name.as_str()).into())?;
        }
        Some(Self::with_arguments(name, words))
    }

    /// A value is never taken for an option: `-m -Xours` only gives a message.
    pub fn with_arguments(name: String, mut words: impl Iterator<Item = String>) -> Self {
        // Elsewhere `-s` signs off. The key of `-S` is optional, and so never the next word.
        let with_value: &[char] =
            if name == "merge" { &['X', 'm', 'F', 's', 'S'] } else { &['X', 'm', 'S'] };
        let mut command = Self { name, ..Self::default() };
        while let Some(word) = words.next() {
            let mut value =
                |attached: Option<&str>| attached.map(String::from).or_else(|| words.next());
            if word == "--" || word == "--end-of-options" {
                command.operands.extend(&mut words);
            } else if let Some(long) = word.strip_prefix("--") {
                let (option, attached) =
                    long.split_once('=').map_or((long, None), |(a, b)| (a, Some(b)));
                if option.starts_with("strategy-") {
                    command.strategy_options.extend(value(attached));
                } else if option.starts_with("no-strategy-") {
                    command.strategy_options.clear();
                } else if LONG_WITH_VALUE.iter().any(|known| known.starts_with(option)) {
                    value(attached);
                }
            } else if !word.starts_with('-') {
                command.operands.push(word);
            } else if let Some(at) =
                word.find(with_value).filter(|&at| !word[at..].starts_with('S'))
            {
                let value = value(Some(&word[at + 1..]).filter(|rest| !rest.is_empty()));
                command.strategy_options.extend(value.filter(|_| word[at..].starts_with('X')));
            }
        }
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_the_option_is_found_and_nothing_else() {
        let parse = |line| GitCommand::parse(shlex::split(line).unwrap());
        for (line, expected) in [
            ("git merge -X ours side", "ours"),
            (
                "/usr/bin/git -C merge -c a=b --no-pager merge -qXtheirs -Xpatience side",
                "theirs patience",
            ),
            ("git-merge side --strategy-option ours --strategy-o=theirs", "ours theirs"),
            ("git cherry-pick -sX theirs -m 1 side", "theirs"),
            ("git merge -s ours -m -Xours --mess -Xours -SXours side", ""),
            ("git merge -Xours --no-strategy-option -- -Xours", ""),
        ] {
            assert_eq!(parse(line).unwrap().strategy_options.join(" "), expected, "{line}");
        }
        let operands = parse("git merge-tree --messages --merge-base c a b").unwrap().operands;
        assert_eq!(operands, ["a", "b"]);
        assert_eq!(parse("sh -c 'git merge -X ours'"), None);
    }
}
