//! The variables that a tool gets. None may lead it back to the working tree.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::Itertools;

/// The result must not depend on whose machine made it, and `"prepare": "trueup install"` must not
/// start trueup again.
const FIXED: [(&str, &str); 4] =
    [("LC_ALL", "C.UTF-8"), ("TZ", "UTC"), ("PYTHONHASHSEED", "0"), ("TRUEUP", "0")];

/// These name the user's own build folder or dependencies.
const USERS_BUILD: [&str; 11] = [
    "BUNDLE_GEMFILE",
    "CARGO_BUILD_BUILD_DIR",
    "CARGO_BUILD_TARGET_DIR",
    "CARGO_TARGET_DIR",
    "GOWORK",
    "INIT_CWD",
    "OLDPWD",
    "UV_PROJECT",
    "UV_PROJECT_ENVIRONMENT",
    "UV_WORKING_DIR",
    "npm_config_local_prefix",
];
const LIBRARY_PATHS: [&str; 4] = ["NODE_PATH", "PERL5LIB", "PYTHONPATH", "RUBYLIB"];

/// Where programs and public certificates are.
const HARMLESS: [&str; 23] = [
    "ASDF_DATA_DIR",
    "CURL_CA_BUNDLE",
    "DOTNET_ROOT",
    "GIT_SSL_CAINFO",
    "GOROOT",
    "GOTOOLCHAIN",
    "JAVA_HOME",
    "LD_LIBRARY_PATH",
    "MISE_DATA_DIR",
    "NODE_EXTRA_CA_CERTS",
    "NO_PROXY",
    "PATH",
    "PIP_CERT",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "REQUESTS_CA_BUNDLE",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "UV_NATIVE_TLS",
    "UV_SYSTEM_CERTS",
    "VOLTA_HOME",
];
/// Harmless without a password.
const PROXIES: [&str; 2] = ["HTTP_PROXY", "HTTPS_PROXY"];

pub(super) struct Environment {
    pub variables: BTreeMap<OsString, OsString>,
    working_tree: PathBuf,
}

impl Environment {
    pub fn of_user(working_tree: &Path) -> Self {
        let mut environment = Self::with(working_tree, |name, _| {
            // These two let a package manager fetch with git.
            let is_transport = name.starts_with("GIT_SSH") || name.starts_with("GIT_SSL");
            (is_transport || !name.starts_with("GIT_")) && !USERS_BUILD.contains(&name)
        });
        for name in LIBRARY_PATHS {
            environment.edit_list(name, |list| list.retain(|it| !it.starts_with(working_tree)));
        }
        environment
    }

    /// With nothing that could be a credential, and a home that holds none.
    pub fn sealed(working_tree: &Path, home: &Path) -> Self {
        let mut environment = Self::with(working_tree, |name, value| {
            let name = &*name.to_ascii_uppercase();
            HARMLESS.contains(&name) || (PROXIES.contains(&name) && !value.contains(&b'@'))
        });
        environment.edit_list("PATH", |list| list.retain(|it| !it.starts_with(working_tree)));
        let variables = &mut environment.variables;
        variables.insert("HOME".into(), home.into());
        for (name, default) in [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")] {
            if let Some(toolchains) =
                env::home_dir().map(|it| it.join(default)).filter(|it| it.exists())
            {
                variables.entry(name.into()).or_insert(toolchains.into());
            }
        }
        environment
    }

    fn with(working_tree: &Path, is_kept: impl Fn(&str, &[u8]) -> bool) -> Self {
        let kept = env::vars_os()
            .filter(|(name, value)| is_kept(&name.to_string_lossy(), value.as_encoded_bytes()));
        let variables =
            kept.chain(FIXED.map(|(name, value)| (name.into(), value.into()))).collect();
        let mut environment = Self { variables, working_tree: working_tree.into() };
        // Through `.` on the path, an input could take the place of a program.
        environment.edit_list("PATH", |list| list.retain(|it| it.is_absolute()));
        environment
    }

    /// For a tool that installs its own dependencies. The user's `.venv` or `node_modules` then
    /// serves only for a program that is nowhere else.
    pub fn deactivate(&mut self) {
        let working_tree = self.working_tree.clone();
        self.edit_list("PATH", |list| list.sort_by_key(|it| it.starts_with(&working_tree)));
        self.variables.remove(&OsString::from("VIRTUAL_ENV"));
    }

    fn edit_list(&mut self, name: &str, edit: impl FnOnce(&mut Vec<PathBuf>)) {
        if let Some(value) = self.variables.get_mut(&OsString::from(name)) {
            let mut list = env::split_paths(value).collect_vec();
            edit(&mut list);
            *value = env::join_paths(list).unwrap_or_default();
        }
    }
}
