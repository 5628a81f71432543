//! How a manager is called for one project.

use std::iter;

use serde_json::Value;

use super::conflict::LockConflict;
use super::managers::Program;

pub struct Invocation {
    pub words: Vec<String>,
    pub environment: Vec<(&'static str, &'static str)>,
}

/// `builds` says whether Python build backends may run.
pub fn invocation(conflict: &LockConflict, builds: bool) -> Invocation {
    let manager = conflict.lock.manager;
    let mut sides = [conflict.data.ours, conflict.data.theirs].into_iter().flatten();
    let is_later_yarn = sides.clone().any(|data| data.get("__metadata").is_some());
    let (options, environment): (&[&str], &[_]) = match manager.program {
        Program::Npm if sides.all(|data| data.text_at("lockfileVersion") == "1") => {
            (&["--lockfile-version=1"], &[])
        }
        Program::Yarn if is_later_yarn => (
            &["--mode=update-lockfile"],
            &[("YARN_ENABLE_SCRIPTS", "0"), ("YARN_ENABLE_IMMUTABLE_INSTALLS", "0")],
        ),
        Program::Yarn => (&["--ignore-scripts", "--ignore-engines", "--non-interactive"], &[]),
        // `--no-build` spares the repository's own projects. Without isolation, none of them can
        // have a backend installed.
        Program::Uv if !builds => (&["--no-build", "--no-build-isolation"], &[]),
        // Poetry has no such option, but every build of its starts with a virtual environment.
        Program::Poetry if !builds => (&[], &[("VIRTUALENV_CREATOR", "none")]),
        _ => (&[], &[]),
    };
    let manifest = conflict.own_manifest().map_or(&Value::Null, |manifest| &manifest.data);
    let launcher = pinned_package(manager.program, manifest).into_iter().flat_map(|package| {
        let words = ["npm", "exec", "--yes", "--ignore-scripts", "--package"].map(String::from);
        words.into_iter().chain([package]).chain(iter::once("--".into()))
    });
    let words = manager.command.iter().chain(options).map(|&word| word.into());
    Invocation {
        words: launcher.chain(words).collect(),
        environment: [manager.environment, environment].concat(),
    }
}

/// The npm package of the manager that `packageManager` pins. The other managers, and pnpm from
/// 11 on, switch to the pinned version or refuse to run.
fn pinned_package(program: Program, manifest: &Value) -> Option<String> {
    let (name, version) = manifest["packageManager"].as_str()?.split_once('@')?;
    // A manifest needs no approval, so it may name a release but never an address.
    let version: semver::Version = version.split('+').next()?.parse().ok()?;
    match (program, name, version.major) {
        (Program::Yarn, "yarn", 2..) => Some(format!("@yarnpkg/cli-dist@{version}")),
        (Program::Npm, "npm", _) | (Program::Yarn, "yarn", _) | (Program::Pnpm, "pnpm", ..11) => {
            Some(format!("{name}@{version}"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pin_names_a_release_of_the_manager_or_nothing() {
        let pinned =
            |program, pin| pinned_package(program, &serde_json::json!({"packageManager": pin}));
        assert_eq!(pinned(Program::Npm, "npm@10.9.2+sha512.00").unwrap(), "npm@10.9.2");
        assert_eq!(pinned(Program::Yarn, "yarn@4.5.0").unwrap(), "@yarnpkg/cli-dist@4.5.0");
        assert_eq!(pinned(Program::Npm, "npm@https://example.com/npm.tgz"), None);
        assert_eq!(pinned(Program::Npm, "pnpm@9.0.0"), None);
    }
}
