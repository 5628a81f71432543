//! A replay's report for people: the answer first, then the table, then what deserves a look.

use itertools::Itertools;

use super::report::{File, Git, Report, Tally, Verdict};
use crate::report::text::coloured_diff;
use crate::terminal::{ASIDE, BOLD, paint};
use crate::text::printable;

const COLUMNS: [&str; 5] = ["conflicts", "resolved", "same bytes", "same data", "different"];
/// The most files in one list, unless their diffs were asked for.
const MOST_LISTED: usize = 20;

pub fn render(report: &Report, with_diffs: bool) -> String {
    let list = |title, wanted: &dyn Fn(&File) -> bool| {
        files(title, &report.files.iter().filter(|file| wanted(file)).collect_vec(), with_diffs)
    };
    let parts = [
        headline(report),
        table(report),
        list("Resolved to other data than was committed", &|file| {
            file.git == Git::Conflict && file.result == Verdict::Different
        }),
        list("Merged cleanly by git, but changed or stopped by trueup", &|file| {
            file.git == Git::Clean
        }),
        footnotes(report),
    ];
    parts.iter().filter(|part| !part.is_empty()).join("\n")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn headline(report: &Report) -> String {
    let Tally { conflicts, resolved, .. } = report.total;
    let merges = counted(report.merges, "merge");
    let line = match (100 * resolved).checked_div(conflicts) {
        None => format!("In {merges}, git had no conflict in a file that trueup merges."),
        Some(percent) => format!(
            "In {merges}, trueup would have resolved {resolved} of {} ({percent}%).",
            counted(conflicts, "conflict")
        ),
    };
    paint(BOLD, line) + "\n"
}

fn table(report: &Report) -> String {
    if report.total.conflicts == 0 {
        return String::new();
    }
    let kinds = report.kinds.iter().filter(|(_, tally)| tally.conflicts > 0);
    let rows =
        kinds.map(|(kind, tally)| (*kind, tally)).chain([("total", &report.total)]).collect_vec();
    let width = rows.iter().map(|(kind, _)| kind.len()).max().unwrap_or(0);
    let row = |(kind, tally): (&str, &Tally)| {
        let counts =
            [tally.conflicts, tally.resolved, tally.same_bytes, tally.same_data, tally.different];
        let mut cells =
            counts.iter().zip(COLUMNS).map(|(count, title)| format!("{count:>0$}", title.len()));
        format!("{kind:width$}  {}\n", cells.join("  "))
    };
    let titles = paint(ASIDE, format!("{:width$}  {}", "kind", COLUMNS.join("  ")));
    titles + "\n" + &rows.into_iter().map(row).join("")
}

fn files(title: &str, files: &[&File], with_diffs: bool) -> String {
    if files.is_empty() {
        return String::new();
    }
    let listed = if with_diffs { files.len() } else { files.len().min(MOST_LISTED) };
    let mut text = paint(BOLD, format!("{title}: {}", files.len())) + "\n";
    for file in &files[..listed] {
        let remark = match (file.git, file.result) {
            (_, Verdict::Conflict) => {
                let cause = file.reason.iter().flat_map(|reason| reason.lines()).next();
                format!("  conflict: {}", printable(cause.unwrap_or_default()))
            }
            (Git::Clean, Verdict::Different) => "  differs from the commit".into(),
            (Git::Clean, _) => "  as it was committed".into(),
            (Git::Conflict, _) => String::new(),
        };
        text +=
            &format!("  {}  {}{remark}\n", paint(ASIDE, &file.commit[..12]), printable(&file.path));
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

fn footnotes(report: &Report) -> String {
    let notes = [
        (report.conflicts_without_driver, "conflict", "in files that no driver serves"),
        (report.skipped_files, "file", "with several merge bases, or missing from a partial clone"),
        (
            report.skipped_merges,
            "merge",
            "of more than two branches, or with no common ancestor here",
        ),
    ];
    let notes = notes.into_iter().filter(|&(count, ..)| count > 0);
    notes
        .map(|(count, noun, rest)| format!("Not counted: {} {rest}.\n", counted(count, noun)))
        .collect()
}
