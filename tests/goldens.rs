//! Runs each `goldens/DRIVER/CASE` through the driver's binary and in-process.
//!
//! `TRUEUP_GOLDENS=json/` limits the run to cases whose `DRIVER/CASE` starts with that text, and
//! `TRUEUP_RECORD=1` rewrites what the cases expect.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};
use trueup::merge::{ConflictStyle, Context, DRIVERS, Driver};

use crate::sandbox::{bin_dir, is_recording};

const SIDES: [&str; 3] = ["O", "A", "B"];

/// `case.json`.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    exit_code: i32,
    stdout: String,
    stderr: String,
    /// Those of O, A and B that do not exist.
    absent: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    marker_size: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conflict_style: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    env: BTreeMap<String, String>,
    /// Those of O, A and B that lie in another folder. Only the binary can tell.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    elsewhere: Vec<String>,
}

struct Golden {
    name: String,
    driver: Driver,
    folder: PathBuf,
    case: Case,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

impl Golden {
    fn all() -> impl Iterator<Item = Self> {
        let goldens = root().join("goldens");
        let wanted = env::var("TRUEUP_GOLDENS").unwrap_or_default();
        let cases_of = |driver: String| {
            names_in(&goldens.join(&driver)).into_iter().map(move |case| format!("{driver}/{case}"))
        };
        let names: Vec<_> = names_in(&goldens).into_iter().flat_map(cases_of).collect();
        names.into_iter().filter(move |name| name.starts_with(&wanted)).map(Self::load)
    }

    fn load(name: String) -> Self {
        let folder = root().join("goldens").join(&name);
        let driver = Driver::named(name.split('/').next().unwrap()).expect(&name);
        let case = match fs::read(folder.join("case.json")) {
            Err(_) if is_recording() => Case::default(),
            json => serde_json::from_slice(&json.expect(&name)).expect(&name),
        };
        Self { name, driver, folder, case }
    }

    fn read(&self, file: &str) -> BString {
        fs::read(self.folder.join(file)).unwrap_or_default().into()
    }

    /// The case as it turned out, and what was left in A.
    fn run_binary(&self) -> (Case, BString) {
        let scratch = tempfile::tempdir().unwrap();
        let places = SIDES.map(|side| match self.case.elsewhere.contains(&side.into()) {
            true => scratch.path().join("elsewhere").join(side),
            false => scratch.path().join(side),
        });
        let mut absent = Vec::new();
        for (side, place) in SIDES.into_iter().zip(&places) {
            fs::create_dir_all(place.parent().unwrap()).unwrap();
            if fs::copy(self.folder.join(side), place).is_err() {
                absent.push(side.into());
            }
        }
        let _ = fs::copy(self.folder.join(".trueup.yml"), scratch.path().join(".trueup.yml"));
        let output = self.command(scratch.path()).args(&places).output().unwrap();
        let case = Case {
            exit_code: output.status.code().unwrap_or(-1),
            stdout: output.stdout.to_str_lossy().into(),
            stderr: output.stderr.to_str_lossy().into(),
            absent,
            ..self.case.clone()
        };
        (case, fs::read(&places[1]).unwrap_or_default().into())
    }

    fn command(&self, folder: &Path) -> Command {
        let Case { path, marker_size, conflict_style, env, .. } = &self.case;
        let mut command = Command::new(bin_dir().join(self.driver.binary()));
        command
            .current_dir(folder)
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap())
            .envs([("GIT_CONFIG_COUNT", "1"), ("GIT_CONFIG_KEY_0", "merge.conflictStyle")])
            .env("GIT_CONFIG_VALUE_0", conflict_style.as_deref().unwrap_or("merge"))
            .envs(env)
            .args(path.iter().map(|path| format!("--path={path}")))
            .args(marker_size.map(|size| format!("--marker-size={size}")));
        command
    }

    fn run_in_process(&self) -> (Case, BString) {
        let Case { path, marker_size, conflict_style, env, .. } = &self.case;
        let style = conflict_style.as_deref().and_then(ConflictStyle::from_git_name);
        let mut context = Context::new(path.as_deref().unwrap_or_default())
            .with_conflict_style(|| style.unwrap_or_default())
            .with_config(|| fs::read(self.folder.join(".trueup.yml")));
        context.marker_size = marker_size.unwrap_or(7).try_into().unwrap();
        context.meta_two_way = env.get("SPEC_KITTY_META_MERGE_TWO_WAY").is_some_and(|v| v == "1");

        let [base, ours, theirs] = SIDES.map(|side| self.read(side));
        let (exit_code, notice, reason, result) =
            match self.driver.merge(&base, &ours, &theirs, &context) {
                Ok(outcome) => (0, outcome.notice, None, outcome.merged),
                Err(error) => (1, None, Some(error.reason), error.marked),
            };
        let [stdout, stderr] =
            [notice, reason].map(|text| self.as_printed(&text.unwrap_or_default()));
        (Case { exit_code, stdout, stderr, ..self.case.clone() }, result.into())
    }

    fn as_printed(&self, message: &str) -> String {
        let path = self.case.path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default();
        message.lines().map(|line| format!("{}: {path}{line}\n", self.driver.git_name())).collect()
    }

    fn record(&mut self) {
        let (case, result) = self.run_binary();
        let json = serde_json::to_string_pretty(&case).unwrap() + "\n";
        fs::write(self.folder.join("case.json"), json).unwrap();
        fs::write(self.folder.join("expected_A"), result).unwrap();
        self.case = case;
    }

    fn faults(&self) -> Vec<String> {
        let expected = (self.case.clone(), self.read("expected_A"));
        let mut runs = vec![("the binary", self.run_binary())];
        if self.case.elsewhere.is_empty() {
            runs.push(("in-process", self.run_in_process()));
        }
        runs.retain(|(_, found)| *found != expected);
        let describe = |(way, (case, result)): (&str, (Case, BString))| {
            format!("{}, {way}: {case:#?}\n{result}", self.name)
        };
        runs.into_iter().map(describe).collect()
    }
}

#[test]
fn every_case_gives_its_recorded_result() {
    let mut goldens: Vec<_> = Golden::all().collect();
    assert!(!goldens.is_empty(), "TRUEUP_GOLDENS matches no case");
    if is_recording() {
        goldens.iter_mut().for_each(Golden::record);
    }
    let faults: Vec<_> = goldens.iter().flat_map(Golden::faults).collect();
    assert!(faults.is_empty(), "these differ from what is recorded:\n{}", faults.join("\n"));
}

#[test]
fn the_table_agrees_with_the_binaries_and_the_manual() {
    let mut names: Vec<_> = DRIVERS.iter().map(|driver| driver.name).collect();
    let between = |file: &str, before: &str, after: char| -> Vec<String> {
        let text = fs::read_to_string(root().join(file)).unwrap();
        text.split(before).skip(1).map(|rest| rest.split(after).next().unwrap().into()).collect()
    };
    assert_eq!(between("Cargo.toml", "name = \"merge-driver-", '"'), names);
    assert_eq!(between("Cargo.toml", "path = \"merge-drivers/", '.'), names);
    assert_eq!(between("docs/drivers.md", "\n| `trueup-", '`'), names);
    for name in &names {
        assert_eq!(between(&format!("merge-drivers/{name}.rs"), "named(\"", '"'), [*name]);
    }
    names.sort();
    let mains = names_in(&root().join("merge-drivers"));
    assert_eq!(mains.iter().map(|file| file.trim_end_matches(".rs")).collect::<Vec<_>>(), names);
}
