//! A step's log and its job summary. Users' text in either stays text.

use std::fs::OpenOptions;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::{env, mem};

use anyhow::{Context, Result};

use crate::report::github::message;
use crate::terminal;
use crate::text::printable_lines;

/// GitHub drops a summary of over 1 MiB, and a step writes up to four sections.
const SECTION_BYTES: usize = 200_000;

/// Until [`Self::finish`], the runner takes no line of our output for a command.
pub struct Log {
    stop_token: String,
    annotations: String,
    summary: String,
}

impl Log {
    pub fn start() -> Result<Self> {
        let stop_token = format!("trueup-{:016x}", RandomState::new().hash_one(()));
        terminal::print(format_args!("::stop-commands::{stop_token}\n"))?;
        Ok(Self { stop_token, annotations: String::new(), summary: String::new() })
    }

    /// `title` is our own words.
    pub fn section(&mut self, title: &str, text: &str) -> Result<()> {
        let text = printable_lines(text.trim_end());
        self.summary += &format!("### {title}\n\n<pre>\n{}\n</pre>\n\n", html(&text));
        terminal::print(format_args!("{title}\n{text}\n"))
    }

    /// Lines that are commands already, with their text escaped.
    pub fn annotate(&mut self, commands: &str) {
        self.annotations += commands;
    }

    pub fn warn(&mut self, text: &str) {
        self.annotate(&message("warning", text));
    }

    pub fn fail(&mut self, error: &anyhow::Error) -> Result<()> {
        let text = format!("{error:#}");
        self.annotate(&message("error", &text));
        self.section("trueup could not finish", &text)
    }

    pub fn finish(mut self) -> Result<()> {
        let annotations = mem::take(&mut self.annotations);
        terminal::print(format_args!("::{}::\n{annotations}", self.stop_token))?;
        let Some(path) = env::var_os("GITHUB_STEP_SUMMARY") else { return Ok(()) };
        let file = OpenOptions::new().create(true).append(true).open(path);
        file.and_then(|mut file| file.write_all(self.summary.as_bytes()))
            .context("cannot write the job summary")
    }
}

/// Markdown means nothing between `<pre>` and `</pre>`, so only HTML needs escaping.
fn html(text: &str) -> String {
    let mut html = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    if html.len() > SECTION_BYTES {
        html.truncate(html.floor_char_boundary(SECTION_BYTES));
        html += "\n… The step's log has the rest.";
    }
    html
}
