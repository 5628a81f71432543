//! Running git itself.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Output, Stdio};
use std::thread;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::Repo;

/// The variables that can point git at another repository.
const LOCATION_VARIABLES: [&str; 10] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// One git command, at the top of the working tree and on the repository's chosen index.
pub struct Git {
    command: Command,
    input: Option<Vec<u8>>,
}

/// One argument that ends in a tracked path, whatever its bytes.
pub(super) fn argument(prefix: &str, path: &[u8]) -> OsString {
    OsStr::from_bytes(&[prefix.as_bytes(), path].concat()).into()
}

impl Repo {
    pub fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Git {
        let mut command = Command::new("git");
        for name in LOCATION_VARIABLES {
            command.env_remove(name);
        }
        if self.named_by_environment {
            command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root);
        }
        // The hooks that this command fires must not start trueup again.
        command.env("TRUEUP", "0").env("GIT_INDEX_FILE", &self.index_file);
        command.current_dir(&self.root).args(args);
        Git { command, input: None }
    }
}

impl Git {
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args<S: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    /// Its stdout. A failure is an error that quotes git.
    pub fn run(mut self) -> Result<Vec<u8>> {
        let output = self.finish()?;
        if !output.status.success() {
            bail!("git {} failed: {}", self.subcommand(), output.stderr.trim().as_bstr());
        }
        Ok(output.stdout)
    }

    /// Its stdout as text, without the final newline.
    pub fn text(self) -> Result<String> {
        Ok(self.run()?.to_str_lossy().trim_end_matches('\n').to_owned())
    }

    /// For commands whose failure is an answer.
    pub fn output(mut self) -> Result<Output> {
        self.finish()
    }

    fn finish(&mut self) -> Result<Output> {
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let command = self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.spawn().context("cannot start git (install it, or put it on PATH)")?;
        // Fed from a thread, since git may fill its output pipe before it has read everything.
        let output = thread::scope(|scope| {
            if let Some((mut pipe, input)) = child.stdin.take().zip(self.input.as_ref()) {
                scope.spawn(move || pipe.write_all(input));
            }
            child.wait_with_output()
        });
        Ok(output?)
    }

    fn subcommand(&self) -> String {
        let mut words = self.command.get_args().map(OsStr::to_string_lossy);
        words.find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or_default().into()
    }
}
