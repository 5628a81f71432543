//! A scratch repository with its own HOME, driven through real git and the real binaries.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{env, fs};

use tempfile::TempDir;

const GLOBAL_CONFIG: &str = include_str!("gitconfig");

pub struct Sandbox {
    home: TempDir,
    /// The working tree, where commands run.
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    /// The exit status, or -1 after a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The folder of the binaries under test.
pub fn bin_dir() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_trueup")).parent().unwrap()
}

/// Set `TRUEUP_RECORD=1` to rewrite the files that tests compare with.
pub fn is_recording() -> bool {
    env::var_os("TRUEUP_RECORD").is_some_and(|value| value == "1")
}

impl Sandbox {
    pub fn new() -> Self {
        Self::init("repo", "")
    }

    /// A repository in the folder `name`, made with these options of `git init`.
    pub fn init(name: &str, options: &str) -> Self {
        let home = tempfile::Builder::new().prefix("trueup-test-").tempdir().unwrap();
        let root = home.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(&root).unwrap();
        fs::write(home.path().join(".gitconfig"), GLOBAL_CONFIG).unwrap();
        let sandbox = Self { home, root };
        sandbox.sh(&format!("git init -q --template= {options} ."));
        sandbox
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// A program that runs in the working tree and sees nothing of the real user's set-up.
    pub fn command(&self, program: impl Into<OsString>) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = [bin_dir().to_owned()].into_iter().chain(env::split_paths(&inherited));
        let mut command = Command::new(program.into());
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .env_clear()
            .env("PATH", env::join_paths(path).unwrap())
            .env("HOME", self.home())
            .envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_EDITOR", "true"), ("LC_ALL", "C.UTF-8")]);
        command
    }

    /// Runs shell lines; the first that fails ends them.
    pub fn run(&self, lines: &str) -> Run {
        let output = self.command("bash").args(["-eo", "pipefail", "-c", lines]).output().unwrap();
        Run {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// Runs shell lines that must succeed, and returns their stdout without the final newline.
    #[track_caller]
    pub fn sh(&self, lines: &str) -> String {
        let Run { code, stdout, stderr } = self.run(lines);
        assert_eq!(code, 0, "{lines}\n{stdout}{stderr}");
        stdout.trim_end_matches('\n').into()
    }

    /// Runs shell lines that must exit with `code`, and returns their stdout and then their stderr.
    #[track_caller]
    pub fn fails(&self, expected: i32, lines: &str) -> String {
        let Run { code, stdout, stderr } = self.run(lines);
        assert_eq!(code, expected, "{lines}\n{stdout}{stderr}");
        stdout + &stderr
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Differs once a file has been replaced or written to.
    #[track_caller]
    pub fn stamp(&self, path: &str) -> (u64, SystemTime) {
        let file = fs::metadata(self.root.join(path)).unwrap();
        (file.ino(), file.modified().unwrap())
    }

    /// Writes the files and stages every change in the working tree.
    #[track_caller]
    pub fn stage(&self, files: &[(&str, &str)]) {
        for (path, contents) in files {
            self.write(path, contents);
        }
        self.sh("git add -A");
    }

    /// Writes the files and commits every change in the working tree.
    #[track_caller]
    pub fn commit(&self, files: &[(&str, &str)]) {
        self.stage(files);
        self.sh("git commit -qm change");
    }

    #[track_caller]
    pub fn status(&self) -> String {
        self.sh("git status --porcelain")
    }
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "no {expected:?} in:\n{text}");
}

/// Put before a command so that file permissions bind it, as they do not bind root.
pub const OBEYING_PERMISSIONS: &str =
    "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search)";
