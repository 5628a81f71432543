//! Runtime capture: running the tests under an audit hook, to see which files they open.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::{self, ExitStatus};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};
use wait_timeout::ChildExt;

use super::layout::Layout;
use super::resolve::is_python;
use crate::config::FILE;
use crate::config::census::{Census, Command};
use crate::derive::Project;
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
struct Observed {
    /// Python files that were executed.
    loaded: BTreeSet<String>,
    /// Files whose tests ran. Only pytest tells.
    ran: BTreeSet<String>,
    opens: BTreeMap<String, BTreeSet<String>>,
}

/// Runs the capture command, and returns the new contents of the runtime file.
pub fn run(project: &Project, settings: &Census) -> Result<Vec<u8>> {
    let Some(command) = &settings.capture else {
        bail!(
            "{FILE} has no `census.capture`; set it to the command that runs the tests, such as `python3 -m pytest`, and stage it"
        );
    };
    let mut layout = Layout::load(project, settings)?;
    let Observed { loaded, ran, opens } = observe(project, &layout, command)?;
    ensure!(
        !loaded.is_empty(),
        "`{}` ran no tracked Python file under the audit hook, so nothing was changed; it must start Python 3.9 or later, without -I, -E or -S, and pass PYTHONPATH on",
        printable(&command.program)
    );
    ensure!(
        !opens.is_empty(),
        "no test opened a tracked, watched file, so nothing was changed; check `census.watch` in {FILE}, and that the tests use this working tree and not an installed copy"
    );
    // A file that pytest only collected has not shown what its tests open.
    let only_collected = |file: &String| !ran.is_empty() && layout.is_runnable(file.as_bytes());
    let complete: BTreeSet<_> =
        loaded.iter().filter(|it| !only_collected(it)).chain(&ran).collect();
    let runtime = &mut layout.runtime;
    runtime.opens.retain(|file, _| !complete.contains(file));
    opens
        .into_iter()
        .for_each(|(file, paths)| runtime.opens.entry(file).or_default().extend(paths));
    runtime.render()
}

fn observe(project: &Project, layout: &Layout, command: &Command) -> Result<Observed> {
    // Declared first: a fatal signal takes effect only once the folder is gone.
    let signals = Deferral::begin();
    let folder = tempfile::Builder::new().prefix("trueup-capture-").tempdir();
    let folder = folder.and_then(|it| inject(it.path(), project, layout).map(|()| it));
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
    ensure!(
        status.success(),
        "`{program}` failed ({status}), so nothing was changed; make the tests pass and capture again"
    );
    Observed::parse(&fs::read_to_string(folder.path().join(LOG))?)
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
fn inject(folder: &Path, project: &Project, layout: &Layout) -> io::Result<()> {
    let mut manifest = project.repo.root().as_os_str().as_encoded_bytes().to_vec();
    for file in project.snapshot.entries().filter(|file| str::from_utf8(file.path).is_ok()) {
        let roles = [
            (b'w', layout.settings.watch.is_match(file.path)),
            (b'p', is_python(file.path)),
            (b't', layout.is_test_file(file.path)),
            (b'r', layout.is_runnable(file.path)),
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
    fn parse(log: &str) -> Result<Self> {
        let mut observed = Self::default();
        for record in log.split_terminator('\0').collect::<Vec<_>>().chunks(3) {
            match *record {
                ["loaded", file, _] => observed.loaded.insert(file.into()),
                ["ran", file, _] => observed.ran.insert(file.into()),
                ["opened", file, path] => {
                    observed.opens.entry(file.into()).or_default().insert(path.into())
                }
                _ => bail!(
                    "the audit hook's log is incomplete, so nothing was changed; check that the disk has room"
                ),
            };
        }
        Ok(observed)
    }
}
