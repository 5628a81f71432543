//! What must be installed before a program can run in a folder of its own.

use crate::repo::Snapshot;

pub struct Toolchain {
    /// The commands that need it.
    programs: &'static [&'static str],
    /// It shows that the repository uses this toolchain.
    lock_file: &'static str,
    /// Installs what is locked.
    pub setup: &'static [&'static str],
    manifests: &'static [&'static str],
}

const TOOLCHAINS: [Toolchain; 7] = [
    Toolchain {
        programs: &["pnpm", "npm", "npx", "node"],
        lock_file: "pnpm-lock.yaml",
        setup: &["pnpm", "install", "--frozen-lockfile"],
        manifests: &["**/package.json", "pnpm-workspace.yaml", ".npmrc", "patches/**"],
    },
    Toolchain {
        programs: &["yarn", "npm", "npx", "node"],
        lock_file: "yarn.lock",
        setup: &["yarn", "install", "--frozen-lockfile"],
        manifests: &["**/package.json", ".yarnrc.yml", ".yarnrc", ".yarn/**"],
    },
    Toolchain {
        programs: &["npm", "npx", "node"],
        lock_file: "package-lock.json",
        setup: &["npm", "ci"],
        manifests: &["**/package.json", ".npmrc"],
    },
    Toolchain {
        programs: &["cargo"],
        lock_file: "Cargo.lock",
        setup: &["cargo", "fetch", "--locked"],
        manifests: &["**/Cargo.toml", ".cargo/**", "**/build.rs"],
    },
    Toolchain {
        programs: &["uv"],
        lock_file: "uv.lock",
        setup: &["uv", "sync", "--locked"],
        manifests: &["**/pyproject.toml"],
    },
    Toolchain {
        programs: &["poetry"],
        lock_file: "poetry.lock",
        setup: &["poetry", "install"],
        manifests: &["pyproject.toml"],
    },
    Toolchain {
        programs: &["go"],
        lock_file: "go.mod",
        setup: &["go", "mod", "download"],
        manifests: &["go.sum"],
    },
];

impl Toolchain {
    pub fn of(program: &str, snapshot: &Snapshot) -> Option<&'static Self> {
        let is_used = |it: &&Self| snapshot.get(it.lock_file).is_some();
        TOOLCHAINS.iter().filter(is_used).find(|it| it.programs.contains(&program))
    }

    /// Patterns for the files that `setup` reads. Some may match nothing.
    pub fn files(&self) -> impl Iterator<Item = &'static str> {
        [self.lock_file].into_iter().chain(self.manifests.iter().copied())
    }
}
