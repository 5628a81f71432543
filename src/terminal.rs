//! Talking to the user: results on stdout, everything else on stderr.
//!
//! Colour appears only on a terminal, and never under `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::printable_lines;

pub const BOLD: Style = Style::new().bold();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const ASIDE: Style = AnsiColor::Cyan.on_default();

/// Users' text in a style. Control characters in it are spelled out.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable_lines(text.to_string()))
}

/// Writes a result for people. Users' text in it must have been made printable.
pub fn print(text: impl Display) -> Result<()> {
    finish_writing(anstream::stdout().lock().write_all(text.to_string().as_bytes()))
}

/// Writes a result for programs, byte for byte.
pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    finish_writing(out.write_all(bytes).and_then(|()| out.flush()))
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print_bytes((serde_json::to_string_pretty(value)? + "\n").as_bytes())
}

fn finish_writing(written: io::Result<()>) -> Result<()> {
    match written {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes text that is already styled and printable to stderr.
pub fn eprint(text: impl Display) {
    let _ = anstream::stderr().write_all(text.to_string().as_bytes());
}

pub fn note(message: impl Display) {
    say(BOLD, "trueup:", message);
}

pub fn warn(message: impl Display) {
    say(CAUTION.bold(), "trueup: warning:", message);
}

pub fn error(error: &anyhow::Error) {
    say(BAD.bold(), "trueup: error:", format_args!("{error:#}"));
}

fn say(style: Style, label: &str, message: impl Display) {
    eprint(format_args!("{} {}\n", paint(style, label), printable_lines(message.to_string())));
}

/// A bar that shows only on a terminal and leaves nothing behind.
pub fn progress(what: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}")
        .expect("the template is valid");
    ProgressBar::new(total as u64)
        .with_style(style)
        .with_message(what)
        .with_finish(ProgressFinish::AndClear)
}
