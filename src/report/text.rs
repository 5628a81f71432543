//! A report for a terminal: diffs of stale files, and faults as a compiler would show them.

use anstyle::Style;

use super::{Fault, Report, Stale, in_commit};
use crate::derive::Plan;
use crate::repo::Update;
use crate::terminal::{self, ASIDE, BAD, BOLD, GOOD, paint};
use crate::text::{printable, printable_lines};

pub fn render(report: &Report) -> String {
    report.stale.iter().map(stale).chain(report.faults.iter().map(fault)).collect()
}

/// Tells of the plan's faults, if it has any.
pub fn show_faults(plan: &Plan) {
    if !plan.faults.is_empty() {
        terminal::eprint(render(&Report::of_faults(plan)));
    }
}

/// Tells of working files that staging left alone.
pub fn warn_of_edits(updates: &[&Update]) {
    for update in updates {
        let news = match update.new {
            Some(_) => {
                "has unstaged edits, so only the index was updated; `git restore` on it drops them"
            }
            None => {
                "is not among the files that its generator writes; since no commit holds its contents, it stays, untracked"
            }
        };
        terminal::warn(format_args!("{} {news}", printable(&update.path)));
    }
}

fn stale(stale: &Stale) -> String {
    let heading = format!("{} is stale{}", printable(&stale.path), in_commit(&stale.commit));
    format!("{}\n{}", paint(BOLD, heading), coloured_diff(&stale.diff))
}

pub fn coloured_diff(diff: &str) -> String {
    let lines = diff.split_terminator('\n').map(|line| {
        let style = match line.as_bytes().first() {
            Some(b'+') => GOOD,
            Some(b'-') => BAD,
            Some(b'@') => ASIDE,
            _ => Style::new(),
        };
        paint(style, line) + "\n"
    });
    lines.collect()
}

fn fault(fault: &Fault) -> String {
    let number = fault.line.map(|line| line.to_string()).unwrap_or_default();
    let place = printable(&fault.path) + if number.is_empty() { "" } else { ":" } + &number;
    let label = paint(BAD.bold(), format!("error[{}]{}:", fault.feature, in_commit(&fault.commit)));
    let mut shown = format!("{}: {label} {}\n", paint(BOLD, place), printable(&fault.message));
    if let Some(source) = &fault.source {
        shown += &format!(
            "{} {}\n",
            paint(ASIDE, format!("{number:>5} |")),
            printable_lines(source.trim_end())
        );
    }
    let remedy = printable_lines(&fault.remedy).replace('\n', "\n        ");
    shown + &format!("  {} {remedy}\n", paint(ASIDE, "help:"))
}
