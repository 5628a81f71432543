//! Lock files: merged by package, and only if every dependency still resolves.
//!
//! Each kind is a [`Policy`] of the general driver: rules that say what identifies a package, and
//! a check that applies to git's clean line merge too. A fault is worded without the version that
//! was found, so that one that a side had already is recognised after an upgrade.

mod cargo;
mod composer;
mod npm;
mod packages;
mod pnpm;
mod python;

use super::engine::{Node, Rules, Sides, Versions};
use super::general::{self, Format, Policy};
use super::{Context, MergeError, Outcome};
use crate::text::file_name;

pub struct Lockfile {
    pub name: &'static str,
    format: Format,
    /// The command that brings the file in line with its manifest, upgrading nothing else.
    regenerate: &'static str,
    policy: fn() -> Box<dyn Policy>,
}

const LOCKFILES: &[Lockfile] = &[
    Lockfile {
        name: "Cargo.lock",
        format: Format::Toml,
        regenerate: "cargo update --workspace",
        policy: || Box::<cargo::Cargo>::default(),
    },
    Lockfile {
        name: "uv.lock",
        format: Format::Toml,
        regenerate: "uv lock",
        policy: || Box::new(python::Uv),
    },
    Lockfile {
        name: "poetry.lock",
        format: Format::Toml,
        regenerate: "poetry lock",
        policy: || Box::new(python::Poetry),
    },
    Lockfile {
        name: "package-lock.json",
        format: Format::Json,
        regenerate: "npm install --package-lock-only",
        policy: || Box::new(npm::Npm),
    },
    Lockfile {
        name: "npm-shrinkwrap.json",
        format: Format::Json,
        regenerate: "npm install --package-lock-only",
        policy: || Box::new(npm::Npm),
    },
    Lockfile {
        name: "pnpm-lock.yaml",
        format: Format::Yaml,
        regenerate: "pnpm install --lockfile-only",
        policy: || Box::new(pnpm::Pnpm),
    },
    Lockfile {
        name: "composer.lock",
        format: Format::Json,
        regenerate: "composer update --minimal-changes",
        policy: || Box::new(composer::Composer),
    },
];

impl Lockfile {
    pub fn at(path: &[u8]) -> Option<&'static Self> {
        let name = file_name(path);
        LOCKFILES.iter().find(|lockfile| lockfile.name.as_bytes() == name)
    }
}

/// The general merge under the rules that the user `declared` and, for a lock file, its own.
pub(super) fn merge(
    format: Format,
    files: Sides<&[u8]>,
    declared: &dyn Policy,
    context: &Context,
) -> Result<Outcome, MergeError> {
    let Some(lockfile) = Lockfile::at(&context.path).filter(|lock| lock.format == format) else {
        return general::merge(format, files, declared, context);
    };
    let policy = Combined { declared, built_in: &*(lockfile.policy)() };
    general::merge(format, files, &policy, context).map_err(|mut error| {
        error.reason += &format!(
            "\ntake one side (`git checkout --ours` or `--theirs`), then run `{}`",
            lockfile.regenerate
        );
        error
    })
}

struct Combined<'p> {
    declared: &'p dyn Policy,
    built_in: &'p dyn Policy,
}

impl Policy for Combined<'_> {
    fn rules(&self, data: Versions) -> Rules<'_> {
        self.declared.rules(data).then(self.built_in.rules(data))
    }

    fn overrules_git(&self) -> bool {
        !self.declared.rules(Versions::default()).is_empty()
    }

    fn faults(&self, data: &Node) -> Vec<String> {
        self.built_in.faults(data)
    }

    fn repair(&self, merged: &str, data: &Node) -> Option<String> {
        self.built_in.repair(merged, data)
    }
}
