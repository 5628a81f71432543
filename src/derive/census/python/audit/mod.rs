//! Running the tests under an audit hook, to see which files they open.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::{self, ExitStatus};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};
use wait_timeout::ChildExt;

use super::modules::is_source;
use crate::config::FILE;
use crate::config::census::{Census, Command};
use crate::derive::Project;
use crate::derive::census::graph::Role;
use crate::signals::Deferral;
use crate::text::printable;

/// A folder with these files goes first on `PYTHONPATH`. Pytest finds its plugin by the metadata.
const INJECTED: [(&str, &str); 5] = [
    ("sitecustomize.py", include_str!("sitecustomize.py")),
    ("trueup_audit.py", include_str!("trueup_audit.py")),
    ("trueup_pytest.py", include_str!("trueup_pytest.py")),
    (
        "trueup_capture-0.dist-info/METADATA",
        "Metadata-Version: 2.1\nName: trueup-capture\nVersion: 0\n",
    ),
    ("trueup_capture-0.dist-info/entry_points.txt", "[pytest11]\ntrueup_capture = trueup_pytest\n"),
];
const MANIFEST: &str = "manifest";
const LOG: &str = "log";
const SIGNAL_CHECK: Duration = Duration::from_millis(50);

/// What the run showed, as the hook logged it.
#[derive(Default)]
pub struct Observed {
    pub status: ExitStatus,
    /// Sources that were executed.
    pub loaded: BTreeSet<String>,
    /// Files whose tests ran, and those of them with a failure. Only pytest tells.
    pub ran: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    /// Whether pytest went through all its tests, and did not stop at a failure.
    pub ran_to_the_end: bool,
    pub opens: BTreeMap<String, BTreeSet<String>>,
}

pub fn observe(
    project: &Project,
    settings: &Census,
    roles: &[Role],
    command: &Command,
) -> Result<Observed> {
    // Declared first: a fatal signal takes effect only once the folder is gone.
    let signals = Deferral::begin();
    let folder = tempfile::Builder::new().prefix("trueup-capture-").tempdir();
    let folder = folder.and_then(|it| inject(it.path(), project, settings, roles).map(|()| it));
    let folder = folder.context("cannot write the audit hook (set TMPDIR to a writable folder)")?;

    let given = command.variables.get("PYTHONPATH").map(Into::into);
    let inherited = given.or(env::var_os("PYTHONPATH")).filter(|it| !it.is_empty());
    let path =
        [folder.path().to_owned()].into_iter().chain(inherited.iter().flat_map(env::split_paths));
    let program = printable(&command.program);
    let child = process::Command::new(&command.program)
        .args(&command.arguments)
        .envs(&command.variables)
        .current_dir(project.repo.root())
        .env("PYTHONPATH", env::join_paths(path)?)
        .env_remove("TRUEUP_CAPTURE_TEST")
        .stdout(io::stderr())
        .spawn()
        .with_context(|| {
            format!("cannot start `{program}` (install it, or correct `census.capture` in {FILE})")
        })?;
    let status = wait(child, &signals)?;
    let observed = Observed::parse(status, &fs::read_to_string(folder.path().join(LOG))?)?;
    ensure!(
        !observed.loaded.is_empty(),
        "`{program}` ran no tracked Python file under the audit hook ({status}), so nothing was changed; it must start Python 3.9 or later, without -I, -E or -S, and pass PYTHONPATH on"
    );
    Ok(observed)
}

fn wait(mut child: process::Child, signals: &Deferral) -> Result<ExitStatus> {
    loop {
        if let Some(status) = child.wait_timeout(SIGNAL_CHECK)? {
            return Ok(status);
        }
        if signals.is_interrupted() {
            let _ = kill_process(Pid::from_child(&child), Signal::TERM);
            bail!("interrupted");
        }
    }
}

/// The manifest is the root and then each path that matters, after letters for its roles, with NUL
/// between them. The hook can read that without importing anything.
fn inject(folder: &Path, project: &Project, settings: &Census, roles: &[Role]) -> io::Result<()> {
    let mut manifest = project.repo.root().as_os_str().as_encoded_bytes().to_vec();
    let files = project.snapshot.entries().zip(roles);
    for (file, role) in files.filter(|(file, _)| str::from_utf8(file.path).is_ok()) {
        let roles = [
            (b'w', settings.watch.is_match(file.path)),
            (b'p', is_source(file.path)),
            (b't', *role != Role::Other),
            (b'r', role.is_runnable()),
        ];
        let roles: Vec<_> =
            roles.iter().filter(|(_, holds)| *holds).map(|(letter, _)| *letter).collect();
        if !roles.is_empty() {
            manifest.extend([b"\0", &roles[..], b" ", file.path].concat());
        }
    }
    let files = INJECTED.map(|(name, text)| (name, text.as_bytes()));
    for (name, contents) in files.into_iter().chain([(MANIFEST, &manifest[..]), (LOG, b"")]) {
        let file = folder.join(name);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, contents)?;
    }
    Ok(())
}

impl Observed {
    /// Each record is an event, a file and a path, each ended by NUL.
    fn parse(status: ExitStatus, log: &str) -> Result<Self> {
        let mut observed = Self { status, ..Self::default() };
        let (mut sessions_ended, mut sessions_stopped) = (false, false);
        for record in log.split_terminator('\0').collect::<Vec<_>>().chunks(3) {
            match *record {
                ["loaded", file, _] => _ = observed.loaded.insert(file.into()),
                ["ran", file, _] => _ = observed.ran.insert(file.into()),
                ["failed", file, _] => _ = observed.failed.insert(file.into()),
                ["opened", file, path] => {
                    _ = observed.opens.entry(file.into()).or_default().insert(path.into())
                }
                ["ended", _, _] => sessions_ended = true,
                ["stopped", _, _] => sessions_stopped = true,
                _ => bail!(
                    "the audit hook's log is incomplete, so nothing was changed; check that the disk has room"
                ),
            }
        }
        Ok(Self { ran_to_the_end: sessions_ended && !sessions_stopped, ..observed })
    }
}
