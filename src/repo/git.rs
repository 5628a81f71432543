//! Running git itself.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{env, thread};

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

const NO_GIT: &str = "cannot start git (install it, or put it on PATH)";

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
        } else if self.is_bare() {
            // Under `safe.bareRepository=explicit`, git does not look for it.
            command.env("GIT_DIR", &self.git_dir);
        }
        if let Some(folder) = &self.scratch_objects {
            command.env("GIT_OBJECT_DIRECTORY", folder.path());
        }
        if !self.may_fetch {
            // With no protocol allowed, no version of git can.
            command.env("GIT_ALLOW_PROTOCOL", "");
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

    pub fn without_env(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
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
            match output.stderr.trim() {
                [] => bail!("git {} failed ({})", self.subcommand(), output.status),
                said => bail!("git {} failed: {}", self.subcommand(), said.as_bstr()),
            }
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

    /// Runs as if the user had typed it: on their terminal, and with the hooks. Returns whether it
    /// succeeded.
    pub fn run_for_user(mut self) -> Result<bool> {
        self.command.env_remove("TRUEUP").env_remove("GIT_INDEX_FILE");
        self.command.envs(env::var_os("TRUEUP").map(|value| ("TRUEUP", value)));
        Ok(self.command.status().context(NO_GIT)?.success())
    }

    fn finish(&mut self) -> Result<Output> {
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let command = self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context(NO_GIT)?;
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
