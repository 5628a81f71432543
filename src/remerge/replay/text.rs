//! A replay's report for people: the answer first, then the tables, then what deserves a look.

use std::cmp::Reverse;

use itertools::Itertools;

use super::report::{Comparison, File, LineMerge, Report};
use crate::report::text::coloured_diff;
use crate::terminal::{ASIDE, BOLD, paint};
use crate::text::{counted, printable};

/// The most rows in one list. Asking for diffs lists every file.
const MOST_LISTED: usize = 8;

pub fn render(report: &Report, with_diffs: bool) -> String {
    let list = |title, wanted: &dyn Fn(&File) -> bool| {
        files(title, &report.files.iter().filter(|file| wanted(file)).collect_vec(), with_diffs)
    };
    let parts = [
        headline(report),
        by_kind(report),
        left_over(report),
        list("Resolved to other data than was committed", &|file| {
            file.git == LineMerge::Conflict && file.result == Comparison::Different
        }),
        list("Merged cleanly by git, but changed or stopped by trueup", &|file| {
            file.git == LineMerge::Clean
        }),
        footnote(report),
    ];
    parts.iter().filter(|part| !part.is_empty()).join("\n")
}

fn headline(report: &Report) -> String {
    let Report { conflicted_merges, resolved_merges, stopped_merges, .. } = *report;
    let merges = counted(report.merges, "merge");
    let line = match (100 * resolved_merges).checked_div(conflicted_merges) {
        None => format!("In {merges}, git had no conflict."),
        Some(percent) => format!(
            "Git stops on {conflicted_merges} of {merges}. With trueup, {resolved_merges} of those ({percent}%) would have needed no person."
        ),
    };
    let stopped = (stopped_merges > 0).then(|| {
        format!("It would have stopped {} that git finishes.\n", counted(stopped_merges, "merge"))
    });
    paint(BOLD, line) + "\n" + &stopped.unwrap_or_default()
}

fn by_kind(report: &Report) -> String {
    let kinds = report.kinds.iter().filter(|(_, tally)| tally.conflicts > 0);
    let total = (report.total.conflicts > 0).then_some(("total", &report.total));
    let rows = kinds.map(|(kind, tally)| (*kind, tally)).chain(total).map(|(kind, it)| {
        (kind, [it.conflicts, it.resolved, it.same_bytes, it.same_data, it.different])
    });
    table("kind", ["conflicts", "resolved", "same bytes", "same data", "different"], rows)
}

fn left_over(report: &Report) -> String {
    let kinds = report.left_over.iter().sorted_by_key(|(_, left)| Reverse(left.merges));
    let rows = kinds.map(|(kind, left)| (kind.as_str(), [left.files, left.merges, left.alone]));
    let text = table("left for a person", ["files", "merges", "alone"], rows.take(MOST_LISTED));
    match report.left_over.len().saturating_sub(MOST_LISTED) {
        0 => text,
        more => format!("{text}and {}\n", counted(more, "more kind")),
    }
}

/// Empty if there are no rows.
fn table<'t, const N: usize>(
    corner: &'t str,
    columns: [&str; N],
    rows: impl Iterator<Item = (&'t str, [usize; N])>,
) -> String {
    let rows = rows.collect_vec();
    let Some(width) = rows.iter().map(|(name, _)| name.len().max(corner.len())).max() else {
        return String::new();
    };
    let row = |(name, counts): (&str, [usize; N])| {
        let mut cells =
            counts.iter().zip(columns).map(|(count, title)| format!("{count:>0$}", title.len()));
        format!("{name:width$}  {}\n", cells.join("  "))
    };
    let titles = paint(ASIDE, format!("{corner:width$}  {}", columns.join("  ")));
    titles + "\n" + &rows.into_iter().map(row).join("")
}

fn files(title: &str, files: &[&File], with_diffs: bool) -> String {
    if files.is_empty() {
        return String::new();
    }
    let listed = if with_diffs { files.len() } else { files.len().min(MOST_LISTED) };
    let mut text = paint(BOLD, format!("{title}: {}", files.len())) + "\n";
    for file in &files[..listed] {
        let note = match (file.git, file.result) {
            (_, Comparison::Conflict) => {
                let cause = file.reason.iter().flat_map(|reason| reason.lines()).next();
                format!("  conflict: {}", printable(cause.unwrap_or_default()))
            }
            (LineMerge::Clean, Comparison::Different) => "  differs from the commit".into(),
            (LineMerge::Clean, _) => "  as it was committed".into(),
            (LineMerge::Conflict, _) => String::new(),
        };
        text +=
            &format!("  {}  {}{note}\n", paint(ASIDE, &file.commit[..12]), printable(&file.path));
        text.extend(file.diff.as_deref().map(coloured_diff));
    }
    if listed < files.len() {
        text += &format!(
            "  and {} more; --diff shows all, with their differences\n",
            files.len() - listed
        );
    }
    text
}

fn footnote(report: &Report) -> String {
    if report.skipped_merges == 0 {
        return String::new();
    }
    let merges = counted(report.skipped_merges, "merge");
    let example = report.first_failure.as_deref().and_then(|failure| failure.lines().next());
    format!(
        "Not counted: {merges} of more than two branches, or whose history or files this clone lacks.\n{}",
        example.map(|example| format!("  {}\n", printable(example))).unwrap_or_default()
    )
}
