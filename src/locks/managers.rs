//! The package managers: what each reads, and how it is told to lock and to run nothing else.

use crate::merge::lockfiles::{Lockfile, cargo, composer, go, npm, pnpm, poetry, uv, yarn};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    Npm,
    Pnpm,
    Yarn,
    Cargo,
    Uv,
    Poetry,
    Composer,
    Go,
}

pub struct Manager {
    pub program: Program,
    pub lockfile: &'static dyn Lockfile,
    /// The first word is the manager's name.
    pub command: &'static [&'static str],
    pub environment: &'static [(&'static str, &'static str)],
    pub lock_files: &'static [&'static str],
    /// The names of the files that hold requirements, anywhere in the tree.
    pub manifests: &'static [&'static str],
    /// Patterns for the names of the other files that it reads, anywhere in the tree.
    pub inputs: &'static [&'static str],
    /// Its configuration, which can make it run anything: paths from the lock file's folder and
    /// from each folder above it. `/*` stands for all that a folder holds.
    pub tools: &'static [&'static str],
}

const NODE_INPUTS: &[&str] = &["*.tgz", "*.patch"];
const PYTHON_INPUTS: &[&str] = &["*.whl", "*.tar.gz"];

pub const MANAGERS: &[Manager] = &[
    Manager {
        program: Program::Npm,
        lockfile: &npm::Npm,
        command: &["npm", "install", "--package-lock-only", "--ignore-scripts", "--no-audit"],
        environment: &[("npm_config_update_notifier", "false")],
        lock_files: &["package-lock.json", "npm-shrinkwrap.json"],
        manifests: &["package.json"],
        inputs: NODE_INPUTS,
        tools: &[".npmrc"],
    },
    Manager {
        program: Program::Pnpm,
        lockfile: &pnpm::Pnpm,
        // Without `--fix-lockfile`, pnpm resolves nothing while the manifests match.
        command: &[
            "pnpm",
            "install",
            "--lockfile-only",
            "--fix-lockfile",
            "--no-frozen-lockfile",
            "--ignore-scripts",
            "--ignore-pnpmfile",
        ],
        environment: &[],
        lock_files: &["pnpm-lock.yaml"],
        manifests: &["package.json", "package.yaml", "pnpm-workspace.yaml"],
        inputs: NODE_INPUTS,
        tools: &[".npmrc"],
    },
    Manager {
        program: Program::Yarn,
        lockfile: &yarn::Yarn,
        // Yarn 1 and its successors share no further option.
        command: &["yarn", "install"],
        environment: &[],
        lock_files: &["yarn.lock"],
        manifests: &["package.json"],
        inputs: NODE_INPUTS,
        tools: &[".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn/releases/*"],
    },
    Manager {
        program: Program::Cargo,
        lockfile: &cargo::Cargo,
        command: &["cargo", "update", "--workspace"],
        environment: &[],
        lock_files: &["Cargo.lock"],
        manifests: &["Cargo.toml"],
        // A manifest is valid only if the files of its targets exist.
        inputs: &["*.rs", ".cargo-checksum.json"],
        tools: &[".cargo/*", "rust-toolchain", "rust-toolchain.toml"],
    },
    Manager {
        program: Program::Uv,
        lockfile: &uv::Uv,
        command: &["uv", "lock"],
        // The lock file leaves out a version that comes from git, and the folder has no `.git`.
        environment: &[
            ("SETUPTOOLS_SCM_PRETEND_VERSION", "0"),
            ("UV_DYNAMIC_VERSIONING_BYPASS", "0"),
            ("UV_FROZEN", "0"),
            ("UV_LOCKED", "0"),
        ],
        lock_files: &["uv.lock"],
        manifests: &["pyproject.toml"],
        inputs: PYTHON_INPUTS,
        tools: &["uv.toml", ".python-version"],
    },
    Manager {
        program: Program::Poetry,
        lockfile: &poetry::Poetry,
        command: &["poetry", "lock", "--no-plugins", "--no-interaction"],
        environment: &[("POETRY_VIRTUALENVS_CREATE", "false")],
        lock_files: &["poetry.lock"],
        manifests: &["pyproject.toml"],
        inputs: PYTHON_INPUTS,
        tools: &["poetry.toml", ".python-version"],
    },
    Manager {
        program: Program::Composer,
        lockfile: &composer::Composer,
        // An update of no real package adds what is missing, drops what is unused, and moves
        // nothing. `--lock` would keep every package, and ignore the manifest's requirements.
        command: &[
            "composer",
            "update",
            "trueup/nothing",
            "--no-install",
            "--no-scripts",
            "--no-plugins",
            "--no-interaction",
        ],
        environment: &[("COMPOSER_NO_AUDIT", "1")],
        lock_files: &["composer.lock"],
        manifests: &["composer.json"],
        inputs: &["packages.json"],
        tools: &["auth.json"],
    },
    Manager {
        program: Program::Go,
        lockfile: &go::GoMod,
        command: &["go", "mod", "tidy"],
        environment: &[("GOWORK", "off")],
        lock_files: &["go.mod", "go.sum"],
        manifests: &[],
        inputs: &["*.go", "go.mod", "go.sum"],
        tools: &[],
    },
];

impl Manager {
    pub fn name(&self) -> &'static str {
        self.command[0]
    }
}
