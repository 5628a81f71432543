//! A report for a terminal: diffs of stale files, and faults as a compiler would show them.

use anstyle::Style;

use super::findings::{Fault, Report, Stale, in_commit};
use crate::derive::Plan;
use crate::repo::Update;
use crate::terminal::{self, ASIDE, BAD, BOLD, GOOD, paint};
use crate::text::{counted, printable, printable_lines};

const LINES_ON_A_SCREEN: usize = 36;
const LINES_OF_A_SHORT_DIFF: usize = 16;
const LINES_OF_A_SHORT_REMEDY: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// The first findings, and the start of each.
    Screen,
    Whole,
}

impl Length {
    fn cut(self, text: &str, most_lines: usize) -> String {
        let mut lines = text.split_inclusive('\n');
        let most_lines = if self == Self::Whole { usize::MAX } else { most_lines };
        let kept: String = lines.by_ref().take(most_lines).collect();
        match lines.count() {
            0 => kept,
            more => format!(
                "{kept}({}; `trueup check --all` shows everything)\n",
                counted(more, "more line")
            ),
        }
    }
}

pub fn render(report: &Report, length: Length) -> String {
    let stale = report.stale.iter().map(|it| stale(it, length));
    let findings = stale.chain(report.faults.iter().map(|it| fault(it, length)));
    let mut lines = 0;
    let fits = |finding: &String| {
        lines += finding.lines().count();
        length == Length::Whole || lines <= LINES_ON_A_SCREEN
    };
    let shown: Vec<_> = findings.take_while(fits).collect();
    match report.stale.len() + report.faults.len() - shown.len() {
        0 => shown.concat(),
        more => {
            format!("{}and {more} more; `trueup check --all` shows everything\n", shown.concat())
        }
    }
}

/// Tells of the plan's faults, if it has any.
pub fn show_faults(plan: &Plan) {
    if !plan.faults.is_empty() {
        terminal::eprint(render(&Report::of_faults(plan), Length::Screen));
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

fn stale(stale: &Stale, length: Length) -> String {
    let heading = format!("{} is stale{}", printable(&stale.path), in_commit(&stale.commit));
    format!(
        "{}\n{}",
        paint(BOLD, heading),
        coloured_diff(&length.cut(&stale.diff, LINES_OF_A_SHORT_DIFF))
    )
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

fn fault(fault: &Fault, length: Length) -> String {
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
    let remedy = length.cut(&fault.remedy, LINES_OF_A_SHORT_REMEDY);
    let remedy = printable_lines(remedy.trim_end()).replace('\n', "\n        ");
    shown + &format!("  {} {remedy}\n", paint(ASIDE, "help:"))
}
