//! Pytest's settings, and the files that it collects by them.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use bstr::{BString, ByteSlice};
use configparser::ini::Ini;
use gix::glob::wildmatch;
use gix::glob::wildmatch::Mode;
use itertools::Itertools;
use toml::{Table, Value};

use super::modules::is_source;
use crate::config::RepoPath;
use crate::derive::census::paths::{below, folder_of, folders_above, follow, join};
use crate::repo::{Repo, Snapshot};
use crate::text::{file_name, printable, without_bom};

/// In the order in which pytest tries them.
pub const SETTINGS_FILES: [&str; 7] = [
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
];
const PYTHON_FILES: [&str; 2] = ["test_*.py", "*_test.py"];
const NORECURSEDIRS: [&str; 9] =
    ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"];
/// A project in such a folder is a sample or a copy, whose tests nobody runs here.
const FOREIGN_FOLDERS: [&str; 6] =
    ["data", "fixtures", "templates", "testdata", "third_party", "vendor"];

enum Setting {
    Text(String),
    List(Vec<String>),
}

type Settings = BTreeMap<String, Setting>;

pub struct Pytest {
    /// The folder of the settings file, where pytest is run.
    folder: Vec<u8>,
    settings: Settings,
    /// The words of `addopts`.
    arguments: Vec<String>,
}

impl Pytest {
    /// From the outermost folder around the tests in which pytest is configured.
    pub fn load(repo: &Repo, snapshot: &Snapshot, tests: &RepoPath) -> Result<Option<Self>> {
        let folders =
            [tests.as_bytes()].into_iter().chain(folders_above(tests.as_bytes())).collect_vec();
        for (folder, name) in folders.into_iter().rev().cartesian_product(SETTINGS_FILES) {
            let Some(file) = snapshot.get(join(folder, name)).filter(|it| it.is_file()) else {
                continue;
            };
            let settings = parse(name, &without_bom(&repo.blob(file.id)?).to_str_lossy()).map_err(
                |cause| {
                    anyhow!(
                        "{}: {}; correct it, so that pytest's settings can be read",
                        printable(file.path),
                        printable(cause)
                    )
                },
            )?;
            if let Some(settings) = settings {
                return Ok(Some(Self::new(folder.into(), settings)));
            }
        }
        Ok(None)
    }

    /// From each other folder in which pytest is configured, as in a repository of several
    /// projects, unless `main` or pytest's defaults leave that folder out.
    pub fn nested(repo: &Repo, snapshot: &Snapshot, main: Option<&Self>) -> Result<Vec<Self>> {
        let unset = Self::new(Vec::new(), Settings::new());
        let outer = main.unwrap_or(&unset).collection(snapshot, Vec::new());
        let is_left_out = |path: &[u8]| {
            folders_above(path).filter(|it| !it.is_empty()).any(|folder| {
                outer.leaves_out(folder, true)
                    || FOREIGN_FOLDERS.iter().any(|it| it.as_bytes() == file_name(folder))
            })
        };
        let files = snapshot.entries().filter(|it| it.is_file()).filter_map(|file| {
            let rank =
                SETTINGS_FILES.iter().position(|it| it.as_bytes() == file_name(file.path))?;
            (!is_left_out(file.path)).then(|| (folder_of(file.path), rank, file.id))
        });
        let mut nested = Vec::<Self>::new();
        for (folder, rank, id) in files.sorted_by_key(|it| (it.0, it.1)) {
            if main.into_iter().chain(nested.last()).all(|it| it.folder != folder) {
                // Pytest cannot run by settings that do not parse, such as a template's.
                let settings =
                    parse(SETTINGS_FILES[rank], &without_bom(&repo.blob(id)?).to_str_lossy());
                nested.extend(settings.ok().flatten().map(|it| Self::new(folder.into(), it)));
            }
        }
        Ok(nested)
    }

    fn new(folder: Vec<u8>, settings: Settings) -> Self {
        let mut pytest = Self { folder, settings, arguments: Vec::new() };
        pytest.arguments = pytest.words("addopts", &[]);
        for assignment in [pytest.option("-o"), pytest.option("--override-ini")].concat() {
            if let Some((key, value)) = assignment.split_once('=') {
                pytest.settings.insert(key.into(), Setting::Text(value.into()));
            }
        }
        pytest
    }

    fn words(&self, key: &str, default: &[&str]) -> Vec<String> {
        match self.settings.get(key) {
            None => default.iter().map(|&word| word.into()).collect(),
            Some(Setting::List(words)) => words.clone(),
            Some(Setting::Text(text)) => shlex::split(text).unwrap_or_default(),
        }
    }

    /// Each value of an option in `addopts`: `-p x`, `-px`, `--ignore x` or `--ignore=x`.
    fn option(&self, name: &str) -> Vec<String> {
        let values = self.arguments.iter().enumerate().filter_map(|(at, word)| {
            match word.strip_prefix(name)? {
                "" => self.arguments.get(at + 1).map(String::as_str),
                rest if name.starts_with("--") => rest.strip_prefix('='),
                rest => Some(rest.trim_prefix('=')),
            }
        });
        values.map(String::from).collect()
    }

    fn paths(&self, relative: Vec<String>) -> Vec<BString> {
        relative.iter().filter_map(|path| follow(&self.folder, path)).map(BString::from).collect()
    }

    pub fn import_roots(&self) -> Vec<BString> {
        self.paths(self.words("pythonpath", &[]))
    }

    /// The dotted names of plugins, and of the classes in warning filters.
    pub fn preloaded(&self) -> Vec<String> {
        let mut filters = [self.option("-W"), self.option("--pythonwarnings")].concat();
        match self.settings.get("filterwarnings") {
            Some(Setting::List(lines)) => filters.extend(lines.iter().cloned()),
            Some(Setting::Text(text)) => filters.extend(text.lines().map(String::from)),
            None => {}
        }
        let classes =
            filters.iter().filter_map(|filter| Some(filter.split(':').nth(2)?.trim().into()));
        classes.chain(self.option("-p")).collect()
    }

    pub fn runs_docstrings(&self) -> bool {
        self.arguments.iter().any(|word| word == "--doctest-modules")
    }

    /// `uncollected` holds further patterns to leave out, from the top of the working tree.
    pub fn collection(&self, snapshot: &Snapshot, uncollected: Vec<BString>) -> Collection {
        let ignored = self.paths([self.option("--ignore"), self.option("--ignore-glob")].concat());
        let documents = self.option("--doctest-glob");
        Collection {
            starts: self.starts(snapshot, &ignored),
            ignored: [ignored, uncollected].concat(),
            skipped_folders: self.words("norecursedirs", &NORECURSEDIRS),
            tests: self.words("python_files", &PYTHON_FILES),
            documents: if documents.is_empty() { vec!["test*.txt".into()] } else { documents },
        }
    }

    /// The tracked files and folders that `testpaths` matches, or else pytest's own folder.
    fn starts(&self, snapshot: &Snapshot, ignored: &[BString]) -> Vec<BString> {
        let mut patterns = self.paths(self.words("testpaths", &[]));
        if !patterns.is_empty() {
            // A path among the options cannot be told from an option's value, so it only adds.
            let named = self.paths(self.arguments.clone()).into_iter();
            patterns.extend(named.filter(|path| !ignored.contains(path)));
        }
        let is_tracked =
            |path: &BString| snapshot.get(path).is_some() || snapshot.under(path).len() > 0;
        let (globs, mut starts): (Vec<_>, Vec<_>) =
            patterns.into_iter().partition(|path| path.find_byteset("*?[").is_some());
        starts.retain(is_tracked);
        for (glob, file) in globs.iter().cartesian_product(snapshot.entries()) {
            let matches = |path: &&[u8]| {
                wildmatch(glob.as_bstr(), path.as_bstr(), Mode::NO_MATCH_SLASH_LITERAL)
            };
            let paths = [file.path.as_bytes()].into_iter().chain(folders_above(file.path));
            starts.extend(paths.filter(matches).map(BString::from));
        }
        starts.extend(starts.is_empty().then(|| self.folder.clone().into()));
        starts.sort();
        starts.dedup();
        starts
    }
}

pub struct Collection {
    /// In order.
    starts: Vec<BString>,
    ignored: Vec<BString>,
    skipped_folders: Vec<String>,
    tests: Vec<String>,
    documents: Vec<String>,
}

impl Collection {
    pub fn has_test(&self, path: &[u8]) -> bool {
        is_source(path) && (self.is_start(path) || is_named(&self.tests, path) && self.visits(path))
    }

    /// Whether this is a text whose examples are run.
    pub fn has_document(&self, path: &[u8]) -> bool {
        !is_source(path) && is_named(&self.documents, path) && self.visits(path)
    }

    /// Whether there is a way down from a start to this file on which nothing is left out.
    pub fn visits(&self, file: &[u8]) -> bool {
        for path in [file].into_iter().chain(folders_above(file)) {
            if self.is_start(path) {
                return true;
            }
            if self.leaves_out(path, below(path, file).is_some()) {
                break;
            }
        }
        false
    }

    fn leaves_out(&self, path: &[u8], is_folder: bool) -> bool {
        is_folder && is_named(&self.skipped_folders, path)
            || self.ignored.iter().any(|pattern| fnmatch(pattern, path))
    }

    fn is_start(&self, path: &[u8]) -> bool {
        self.starts.binary_search_by(|start| start.as_bytes().cmp(path)).is_ok()
    }
}

/// A pattern with no `/` is for the last part of the path, and any other for its end.
fn is_named(patterns: &[String], path: &[u8]) -> bool {
    patterns.iter().any(|pattern| match pattern.contains('/') {
        true => fnmatch(format!("*/{pattern}").as_bytes(), &[b"/", path].concat()),
        false => fnmatch(pattern.as_bytes(), file_name(path)),
    })
}

/// As in Python's module of that name, `*` matches a `/` too.
fn fnmatch(pattern: &[u8], text: &[u8]) -> bool {
    pattern == text || wildmatch(pattern.as_bstr(), text.as_bstr(), Mode::empty())
}

/// None if this file does not configure pytest.
fn parse(name: &str, text: &str) -> Result<Option<Settings>, String> {
    let is_own = name.contains("pytest");
    if !is_own && !text.contains("pytest") {
        return Ok(None);
    }
    let settings = match name {
        "pyproject.toml" => from_toml(text, &["tool.pytest.ini_options", "tool.pytest"])?,
        "pytest.toml" | ".pytest.toml" => from_toml(text, &["pytest"])?,
        "setup.cfg" => from_ini(text, "tool:pytest")?,
        _ => from_ini(text, "pytest")?,
    };
    Ok(settings.or_else(|| is_own.then(Settings::new)))
}

fn from_toml(text: &str, tables: &[&str]) -> Result<Option<Settings>, String> {
    let root = Value::Table(toml::from_str::<Table>(text).map_err(|error| {
        let line = crate::text::line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        format!("line {line}: {}", error.message())
    })?);
    let table =
        |keys: &&str| keys.split('.').try_fold(&root, |table, key| table.get(key))?.as_table();
    let setting = |(key, value): (&String, &Value)| {
        let setting = match value {
            Value::Array(all) => {
                Setting::List(all.iter().filter_map(|it| Some(it.as_str()?.into())).collect())
            }
            _ => Setting::Text(value.as_str()?.into()),
        };
        Some((key.clone(), setting))
    };
    Ok(tables.iter().find_map(table).map(|table| table.iter().filter_map(setting).collect()))
}

fn from_ini(text: &str, section: &str) -> Result<Option<Settings>, String> {
    let mut ini = Ini::new_cs();
    ini.set_multiline(true);
    ini.set_inline_comment_symbols(Some(&[]));
    let setting =
        |(key, text): (String, Option<String>)| (key, Setting::Text(text.unwrap_or_default()));
    // To Python, a lone CR ends a line too.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    Ok(ini.read(text)?.remove(section).map(|keys| keys.into_iter().map(setting).collect()))
}
