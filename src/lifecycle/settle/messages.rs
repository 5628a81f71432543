//! What settling tells the user. A long rebase gets one line for each kind of news.

use std::fmt::Display;

use anyhow::Error;
use itertools::Itertools;

use super::commit::Successors;
use super::draft::{Draft, Replacement};
use crate::lifecycle::moves::Move;
use crate::repo::ObjectId;
use crate::terminal;
use crate::text::{counted, first_few, printable};

/// Each may quote the last lines of a command.
const MOST_FAILURES: usize = 2;

pub fn replaced(replacements: &[Replacement], successors: &Successors) {
    let Some((newest, earlier)) = replacements.split_last() else { return };
    let (old, new) = (short(newest.old), short(successors[&newest.old]));
    let paths = first_few(paths(replacements.iter().flat_map(|it| &it.moves)));
    terminal::note(format_args!(
        "replaced {old} with {new}{} to update {paths}",
        also(earlier.len())
    ));
}

pub fn emptied(commits: &[ObjectId]) {
    if !commits.is_empty() {
        terminal::note(format_args!(
            "only derived files changed in {}; it is kept empty, and `git rebase --no-keep-empty` drops it",
            describe(commits)
        ));
    }
}

pub fn not_replaced(replacements: &[Replacement], error: &Error) {
    let changed = replacements.iter().filter(|it| !it.moves.is_empty());
    stale(changed.map(|it| (it.old, &it.moves[..])).collect(), format_args!("{error:#}"));
}

pub fn left_stale(draft: &Draft) {
    for reason in draft.protected.iter().map(|(reason, ..)| *reason).unique() {
        let commits = draft.protected.iter().filter(|(other, ..)| *other == reason);
        stale(commits.map(|(_, commit, moves)| (*commit, &moves[..])).collect(), reason);
    }
    let failures = draft.failures.iter().map(|(commit, error)| (format!("{error:#}"), *commit));
    let mut failures = failures.into_group_map().into_iter().collect_vec();
    failures.sort();
    for (error, commits) in failures.iter().take(MOST_FAILURES) {
        let commits = describe(commits);
        terminal::warn(format_args!("a derived file may be stale in {commits}: {error}"));
    }
    if let more @ 1.. = failures.len().saturating_sub(MOST_FAILURES) {
        let more = counted(more, "more failure");
        terminal::warn(format_args!("{more}; `trueup check --range` shows them"));
    }
}

fn stale(commits: Vec<(ObjectId, &[Move])>, reason: impl Display) {
    let paths = paths(commits.iter().flat_map(|(_, moves)| *moves));
    let verb = if paths.len() == 1 { "is" } else { "are" };
    let commits = describe(&commits.iter().map(|(commit, _)| *commit).collect_vec());
    terminal::warn(format_args!(
        "{} {verb} stale in {commits}: {reason}\n  `trueup mend` replaces the commits that are not pushed yet; `trueup write` stages the true files",
        first_few(&paths),
    ));
}

fn paths<'m>(moves: impl Iterator<Item = &'m Move>) -> Vec<String> {
    moves.map(|step| printable(&step.path)).unique().collect()
}

fn describe(oldest_first: &[ObjectId]) -> String {
    let newest = oldest_first.split_last();
    newest.map(|(id, earlier)| short(*id) + &also(earlier.len())).unwrap_or_default()
}

fn also(earlier: usize) -> String {
    match earlier {
        0 => String::new(),
        1 => " (and 1 commit before it)".into(),
        _ => format!(" (and {earlier} commits before it)"),
    }
}

fn short(id: ObjectId) -> String {
    id.to_hex_with_len(10).to_string()
}
