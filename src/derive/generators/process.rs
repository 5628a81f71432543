//! Running a generator's command within limits of time and output.

use std::env;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use rustix::process::{Pid, Signal, kill_process_group};
use wait_timeout::ChildExt;

use crate::config::generators::Generator;
use crate::signals::Deferral;

const MAX_OUTPUT_BYTES: u64 = 128 << 20;
const SHOWN_STDERR_BYTES: u64 = 8 << 10;
const WATCH_INTERVAL: Duration = Duration::from_millis(20);

/// The command's stdout.
pub(super) fn run(generator: &Generator, folder: &Path, signals: &Deferral) -> Result<Vec<u8>> {
    // Files, not pipes: a process that the command leaves behind could hold a pipe open for ever.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut command = command(&generator.run, folder);
    let started = command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn();
    let mut child = started
        .context("cannot start it (install the program, or stage it and list it under `tools`)")?;

    let ended = watch(&mut child, generator, [&stdout, &stderr], signals);
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    let _ = child.wait();
    let cause = match ended {
        Ok(status) if status.success() => return tail(stdout, MAX_OUTPUT_BYTES),
        Ok(status) => format!("it failed ({status}); it sees only the staged `tools` and `inputs`"),
        Err(error) => error.to_string(),
    };
    let message = format!("{cause}\n{}", tail(stderr, SHOWN_STDERR_BYTES)?.as_bstr());
    bail!("{}", message.trim_end())
}

fn command(run: &[String], folder: &Path) -> Command {
    let program = &run[0];
    let mut command =
        Command::new(if program.contains('/') { folder.join(program) } else { program.into() });
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
    {
        command.env_remove(name);
    }
    // The result must not depend on whose machine made it.
    command.env("LC_ALL", "C.UTF-8").env("TZ", "UTC").env("PYTHONHASHSEED", "0").env("PWD", folder);
    command.args(&run[1..]).current_dir(folder).stdin(Stdio::null()).process_group(0);
    command
}

fn watch(
    child: &mut Child,
    generator: &Generator,
    outputs: [&File; 2],
    signals: &Deferral,
) -> Result<ExitStatus> {
    let deadline = Instant::now() + Duration::from_secs(generator.timeout.get().into());
    loop {
        let status = child.wait_timeout(WATCH_INTERVAL)?;
        if outputs
            .iter()
            .any(|file| file.metadata().is_ok_and(|file| file.len() > MAX_OUTPUT_BYTES))
        {
            bail!("it printed more than the limit of {} MiB", MAX_OUTPUT_BYTES >> 20);
        }
        match status {
            Some(status) => return Ok(status),
            None if signals.is_interrupted() => bail!("it was interrupted"),
            None if Instant::now() > deadline => {
                bail!(
                    "it ran past its time limit of {} s; make it faster or raise its `timeout`",
                    generator.timeout
                )
            }
            None => {}
        }
    }
}

fn tail(mut file: File, bytes: u64) -> Result<Vec<u8>> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(bytes)))?;
    let mut contents = Vec::new();
    file.take(bytes).read_to_end(&mut contents)?;
    Ok(contents)
}
