//! A report as GitHub Actions annotations.

use super::findings::{Report, in_commit};
use crate::text::printable_lines;

/// GitHub cuts long annotations off anyway.
const MAX_DIFF_LINES: usize = 40;

pub fn render(report: &Report) -> String {
    let stale = report.stale.iter().map(|stale| {
        let diff: String = stale.diff.split_inclusive('\n').take(MAX_DIFF_LINES).collect();
        let message = format!(
            "{} is stale{}. In a clone with trueup installed, merge the base branch or run `trueup write`, and commit.\n{diff}",
            stale.path,
            in_commit(&stale.commit)
        );
        annotation(&stale.path, None, &format!("trueup {}", stale.feature), &message)
    });
    let faults = report.faults.iter().map(|fault| {
        let message = format!("{}{}\n{}", fault.message, in_commit(&fault.commit), fault.remedy);
        annotation(&fault.path, fault.line, &format!("trueup {}", fault.feature), &message)
    });
    stale.chain(faults).collect()
}

/// One line that GitHub shows as a `notice`, a `warning` or an `error`.
pub fn message(level: &str, text: &str) -> String {
    format!("::{level}::{}\n", data(text.trim_end()))
}

fn annotation(path: &str, line: Option<usize>, title: &str, message: &str) -> String {
    let line = line.map(|line| format!(",line={line}")).unwrap_or_default();
    format!(
        "::error file={}{line},title={}::{}\n",
        property(path),
        property(title),
        data(message.trim_end())
    )
}

fn data(text: &str) -> String {
    printable_lines(text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
