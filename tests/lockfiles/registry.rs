//! Made-up packages, served on this machine to every manager.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use fastrand::Rng;
use serde_json::json;

use crate::sandbox::Sandbox;

/// Each may need those after it.
pub const NAMES: [&str; 12] = [
    "pkga", "pkgb", "pkgc", "pkgd", "pkge", "pkgf", "pkgg", "pkgh", "pkgi", "pkgj", "pkgk", "pkgl",
];
/// The versions are `1.0.0` to `1.LATEST.0`.
pub const LATEST: u8 = 4;

pub fn version(minor: u8) -> String {
    format!("1.{minor}.0")
}

pub struct Registry {
    server: Child,
    pub address: String,
}

impl Registry {
    /// Also writes `~/settings`, which points every manager at it.
    pub fn start(sandbox: &Sandbox, rng: &mut Rng) -> Self {
        let mut packages = BTreeMap::new();
        for (index, name) in NAMES.into_iter().enumerate() {
            let later = &NAMES[(index + 1).max(6)..];
            let mut needs = BTreeMap::new();
            let releases = (0..=LATEST).map(|minor| {
                // Most releases keep what the one before them needed.
                needs.retain(|_, _| rng.u8(..4) > 0);
                needs.extend(rng.choice(later).map(|name| (*name, version(rng.u8(..2)))));
                let peers = Vec::from_iter((index % 4 == 3).then_some(NAMES[0]));
                (version(minor), json!({"needs": needs, "peers": peers}))
            });
            packages.insert(name, BTreeMap::from_iter(releases));
        }
        let home = sandbox.home();
        let mut server = Command::new("python3");
        server.args(["-c", include_str!("registry.py")]).arg(home.join("registry"));
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        writeln!(server.stdin.as_mut().unwrap(), "{}", json!(packages)).unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines().next();
        let address = lines.unwrap().unwrap();

        let rustup = env::var("RUSTUP_HOME").unwrap_or(env::var("HOME").unwrap() + "/.rustup");
        let settings = format!("export REGISTRY={address} RUSTUP_HOME='{rustup}'\n");
        fs::write(home.join("settings"), settings + include_str!("settings.sh")).unwrap();
        Self { server, address }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        let _ = self.server.wait();
    }
}
