//! How a person uses each package manager, for the seeded test in `branches.rs`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::registry::version;

/// What a project asks for. Numbers are minor versions.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub dependencies: BTreeMap<&'static str, Dependency>,
    pub overrides: BTreeMap<&'static str, u8>,
}

#[derive(Clone, Copy, Debug)]
pub struct Dependency {
    /// Without it, any version will do.
    pub pin: Option<u8>,
    /// Production, development or optional.
    pub group: usize,
}

pub struct Manager {
    pub lock_files: &'static [&'static str],
    /// The files for a manifest, given the registry's address.
    pub files: fn(&Manifest, &str) -> Vec<(String, String)>,
    /// Brings the lock file in line with the manifest, and resolves again as far as it can be made to.
    pub lock: &'static str,
    /// Keeps the version of `$NAME` when its pin is taken out.
    pub unpin: &'static str,
    /// Fails if the manager finds the lock file out of date.
    pub check: &'static str,
    /// Whether a manifest can force a version on everything.
    pub has_overrides: bool,
}

pub const NPM: Manager = Manager {
    lock_files: &["package-lock.json"],
    files: |manifest, _| package_json(manifest, "overrides"),
    lock: "npm install --package-lock-only --ignore-scripts",
    unpin: "",
    check: "npm ci --dry-run --ignore-scripts",
    has_overrides: true,
};

pub const PNPM: Manager = Manager {
    lock_files: &["pnpm-lock.yaml"],
    files: |manifest, _| {
        let overrides =
            manifest.overrides.iter().map(|(name, it)| format!("  {name}: {}\n", version(*it)));
        let overrides: String = overrides.collect();
        let heading = if overrides.is_empty() { "" } else { "overrides:\n" };
        let settings =
            ("pnpm-workspace.yaml".into(), format!("packages: []\n{heading}{overrides}"));
        let plain = Manifest { overrides: BTreeMap::new(), ..manifest.clone() };
        [package_json(&plain, ""), vec![settings]].concat()
    },
    lock: "pnpm install --lockfile-only --no-frozen-lockfile --fix-lockfile",
    unpin: "",
    check: "pnpm install --lockfile-only --frozen-lockfile",
    has_overrides: true,
};

pub const YARN_1: Manager = Manager {
    lock_files: &["yarn.lock"],
    files: |manifest, _| package_json(manifest, "resolutions"),
    lock: "rm -rf node_modules; yarn install --ignore-scripts",
    unpin: r#"sed -i -E "/^[^ ]/s/($NAME@(npm:)?)1\.[0-9]\.0/\1^1.0.0/" yarn.lock"#,
    check: "yarn install --ignore-scripts --frozen-lockfile",
    has_overrides: true,
};

pub const LATER_YARN: Manager = Manager {
    lock: "yarn install --mode=update-lockfile",
    check: "yarn install --immutable --mode=skip-build",
    ..YARN_1
};

pub const CARGO: Manager = Manager {
    lock_files: &["Cargo.lock"],
    files: |manifest, _| {
        let package = |name: &str, version: &str| {
            format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2024\"\n")
        };
        let tables = ["dependencies", "dev-dependencies", "build-dependencies"];
        let mut text = package("app", "0.1.0") + &toml_tables(manifest, tables, "1", "=");
        let mut files = vec![("src/lib.rs".into(), String::new())];
        text += "\n[patch.crates-io]\n";
        for (name, minor) in &manifest.overrides {
            text += &format!("{name} = {{ path = \"{name}\" }}\n");
            files.push((format!("{name}/Cargo.toml"), package(name, &version(*minor))));
            files.push((format!("{name}/src/lib.rs"), String::new()));
        }
        [files, vec![("Cargo.toml".into(), text)]].concat()
    },
    lock: "cargo update --workspace",
    unpin: "",
    check: "cargo update --workspace --locked",
    has_overrides: true,
};

pub const UV: Manager = Manager {
    lock_files: &["uv.lock"],
    files: |manifest, _| {
        let line = |name: &str, pin: Option<u8>| match pin {
            Some(minor) => format!("    \"{name}=={}\",\n", version(minor)),
            None => format!("    \"{name}\",\n"),
        };
        let [main, dev, extra] = [0, 1, 2].map(|group| -> String {
            in_group(manifest, group).map(|(name, pin)| line(name, pin)).collect()
        });
        let overrides: String =
            manifest.overrides.iter().map(|(name, it)| line(name, Some(*it))).collect();
        let text = format!(
            "[project]\nname = \"app\"\nversion = \"0.1.0\"\nrequires-python = \">=3.11\"\n\
             dependencies = [\n{main}]\n\n[project.optional-dependencies]\nmore = [\n{extra}]\n\n\
             [dependency-groups]\ndev = [\n{dev}]\n\n[tool.uv]\noverride-dependencies = [\n{overrides}]\n"
        );
        vec![("pyproject.toml".into(), text)]
    },
    lock: "uv lock --refresh",
    unpin: "",
    check: "uv lock --locked",
    has_overrides: true,
};

pub const POETRY: Manager = Manager {
    lock_files: &["poetry.lock"],
    files: |manifest, address| {
        let tables = [
            "tool.poetry.dependencies",
            "tool.poetry.group.dev.dependencies",
            "tool.poetry.group.docs.dependencies",
        ];
        let text = format!(
            "[project]\nname = \"app\"\nrequires-python = \">=3.11\"\n\n[tool.poetry]\npackage-mode = false\n\
             source = [{{ name = \"own\", url = \"{address}/python\" }}]\n"
        );
        vec![("pyproject.toml".into(), text + &toml_tables(manifest, tables, "*", ""))]
    },
    lock: "poetry lock",
    unpin: "",
    check: "poetry check --lock",
    has_overrides: false,
};

pub const COMPOSER: Manager = Manager {
    lock_files: &["composer.lock"],
    files: |manifest, address| {
        let list = |groups: &[usize]| -> BTreeMap<_, _> {
            let all = groups.iter().flat_map(|&group| in_group(manifest, group));
            all.map(|(name, pin)| (format!("v/{name}"), pin.map_or("^1".into(), version))).collect()
        };
        let own = json!({"type": "composer", "url": format!("{address}/composer")});
        let data = json!({
            "repositories": [own, {"packagist.org": false}],
            "config": {"secure-http": false},
            "require": list(&[0, 2]),
            "require-dev": list(&[1]),
        });
        vec![("composer.json".into(), format!("{data:#}\n"))]
    },
    lock: "composer update --no-install $([ ! -e composer.lock ] || echo v/${MOVED:-none})",
    unpin: "",
    check: "composer validate --no-check-publish --no-check-all; composer install --dry-run --no-dev",
    has_overrides: false,
};

/// Imports say what is needed, and `go get` and `go mod edit` write the manifest.
pub const GO: Manager = Manager {
    lock_files: &["go.mod", "go.sum"],
    files: |manifest, _| {
        let imports = manifest.dependencies.iter().map(|(name, dependency)| {
            let file = format!("{name}{}.go", if dependency.group == 1 { "_test" } else { "" });
            (file, format!("package app\n\nimport _ \"example.com/{name}\"\n"))
        });
        let pins = manifest.dependencies.iter().filter_map(|(name, it)| {
            Some(format!("go get example.com/{name}@v{}\n", version(it.pin?)))
        });
        let replacements = manifest.overrides.iter().map(|(name, minor)| {
            format!(
                "go mod edit -replace example.com/{name}=example.com/{name}@v{}\n",
                version(*minor)
            )
        });
        imports.chain([("../go-commands".into(), replacements.chain(pins).collect())]).collect()
    },
    lock: "[ -e go.mod ] || go mod init example.com/app; . ../go-commands; : >../go-commands; go mod tidy",
    unpin: "",
    check: "go mod tidy -diff; go list -deps -test ./...",
    has_overrides: true,
};

fn in_group(manifest: &Manifest, group: usize) -> impl Iterator<Item = (&str, Option<u8>)> {
    let members = manifest.dependencies.iter().filter(move |(_, it)| it.group == group);
    members.map(|(name, it)| (*name, it.pin))
}

fn package_json(manifest: &Manifest, overrides: &str) -> Vec<(String, String)> {
    let mut data = json!({"name": "app", "private": true});
    for (group, list) in
        ["dependencies", "devDependencies", "optionalDependencies"].iter().enumerate()
    {
        let ranges = in_group(manifest, group)
            .map(|(name, pin)| (name, pin.map_or("^1.0.0".into(), version)));
        data[list] = Value::from_iter(ranges);
    }
    if !manifest.overrides.is_empty() {
        data[overrides] =
            manifest.overrides.iter().map(|(name, it)| (*name, version(*it))).collect();
    }
    vec![("package.json".into(), format!("{data:#}\n"))]
}

fn toml_tables(manifest: &Manifest, tables: [&str; 3], any: &str, exactly: &str) -> String {
    let mut text = String::new();
    for (group, table) in tables.iter().enumerate() {
        text += &format!("\n[{table}]\n");
        for (name, pin) in in_group(manifest, group) {
            let requirement =
                pin.map_or(any.into(), |minor| format!("{exactly}{}", version(minor)));
            text += &format!("{name} = \"{requirement}\"\n");
        }
    }
    text
}
