//! Running one command within limits of time and output.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use itertools::Itertools;
use rustix::process::{Pid, Signal, kill_process_group};
use wait_timeout::ChildExt;

use super::environment::Environment;
use crate::signals::Deferral;

pub(super) const MAX_OUTPUT_BYTES: u64 = 128 << 20;
const SHOWN_BYTES: u64 = 8 << 10;
const SHOWN_LINES: usize = 30;
const WATCH_INTERVAL: Duration = Duration::from_millis(20);

/// Held to start a process, and to write a program. A child that starts meanwhile would have that
/// file open, and running it would fail with "text file busy".
pub(super) static STARTING: Mutex<()> = Mutex::new(());

pub struct Call<'a> {
    /// The program and its arguments.
    pub words: &'a [String],
    /// Where it starts, from the top of the private folder.
    pub folder: &'a [u8],
    pub env: &'a [(&'a str, &'a str)],
    pub timeout: Duration,
}

/// Runs the command to its own end, or fails. Its streams go to files, since a process that it
/// leaves behind could hold a pipe open for ever.
pub(super) fn run(
    call: &Call,
    folder: &Path,
    environment: &Environment,
    [stdout, stderr]: [&File; 2],
) -> Result<ExitStatus> {
    // An interrupt must not leave the command running.
    let signals = Deferral::begin();
    let (program, arguments) = call.words.split_first().context("it names no program")?;
    let path = if program.contains('/') { folder.join(program) } else { program.into() };
    let mut command = Command::new(path);
    command.env_clear().envs(&environment.variables).envs(call.env.iter().copied());
    command.args(arguments).env("PWD", folder).current_dir(folder).process_group(0);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let started = {
        let _alone = STARTING.lock();
        // This file is the folder's lock too. A command that outlives a killed trueup must go on
        // holding it, even one that redirects its streams.
        let _inherited = rustix::io::dup(stderr)?;
        command.spawn()
    };
    let mut child = started.with_context(|| {
        format!("cannot start `{program}` (install it, or stage it and list it under `tools`)")
    })?;

    let ended = watch(&mut child, call.timeout, [stdout, stderr], &signals);
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    let _ = child.wait();
    ended
}

fn watch(
    child: &mut Child,
    timeout: Duration,
    streams: [&File; 2],
    signals: &Deferral,
) -> Result<ExitStatus> {
    let deadline = Instant::now() + timeout;
    loop {
        let status = child.wait_timeout(WATCH_INTERVAL)?;
        if streams.iter().any(|it| it.metadata().is_ok_and(|it| it.len() > MAX_OUTPUT_BYTES)) {
            bail!("it printed more than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20);
        }
        match status {
            Some(status) => return Ok(status),
            None if signals.is_interrupted() => bail!("it was interrupted"),
            None if Instant::now() > deadline => {
                bail!("it ran past its time limit of {} s", timeout.as_secs())
            }
            None => {}
        }
    }
}

/// Many a script ends well though its writes have failed. Then this one fails too.
pub(super) fn ensure_room_after(mut stream: &File) -> Result<()> {
    stream.write_all(&[0; 16 << 10]).context("the disk is full, so its files may be cut short")
}

pub(super) fn all_of(stream: &File) -> io::Result<Vec<u8>> {
    end_of(stream, MAX_OUTPUT_BYTES)
}

pub(super) fn last_lines(stream: &File) -> String {
    let end = end_of(stream, SHOWN_BYTES).unwrap_or_default();
    end.trim_end().lines().map(ByteSlice::to_str_lossy).tail(SHOWN_LINES).join("\n")
}

fn end_of(stream: &File, most: u64) -> io::Result<Vec<u8>> {
    let length = stream.metadata()?.len();
    let mut bytes = vec![0; length.min(most) as usize];
    stream.read_exact_at(&mut bytes, length.saturating_sub(most))?;
    Ok(bytes)
}
