//! What a command line will run, beyond the tools that were declared for it.

use std::sync::LazyLock;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::config::generators::Generator;
use crate::text::{file_name, file_name_str, folders_of, path_below_folder};

/// Programs whose first operand is code.
const INTERPRETERS: [&str; 11] =
    ["awk", "bash", "dash", "lua", "node", "perl", "php", "python", "ruby", "sh", "zsh"];

/// Files that say what to install, and may run code to do so.
const MANIFESTS: &str = "\
    .npmrc .pnpmfile.cjs .pnpmfile.mjs .yarnrc .yarnrc.yml Cargo.lock Cargo.toml Gemfile Gemfile.lock \
    Package.swift Pipfile Pipfile.lock build.gradle build.gradle.kts bun.lock composer.json composer.lock \
    conanfile.py go.mod go.sum go.work mix.exs npm-shrinkwrap.json package-lock.json package.json \
    pnpm-lock.yaml pnpm-workspace.yaml poetry.lock pom.xml pyproject.toml requirements.txt setup.cfg \
    setup.py tools.go uv.lock uv.toml yarn.lock";

/// How a command starts, and the files in its folder that then say what runs.
const TASK_FILES: [(&[&str], &str); 8] = [
    (&["buf", "generate"], "buf.gen.yaml"),
    (&["bun", "run"], "package.json"),
    (&["just"], ".justfile Justfile justfile"),
    (&["make"], "GNUmakefile Makefile makefile"),
    (&["npm", "run"], "package.json"),
    (&["pnpm", "run"], "package.json"),
    (&["task"], "Taskfile.yaml Taskfile.yml"),
    (&["yarn", "run"], "package.json"),
];

const SOURCE_EXTENSIONS: &str = "\
    awk bash c cc cjs cpp cs cts ex exs go h hbs hpp j2 java jinja js jsx kt lua md mjs mts php pl pm \
    py pyi rb rs sh swift tmpl ts tsx zsh";

pub struct Program {
    /// The file that the command most plainly executes.
    script: Vec<u8>,
    /// For Python, the folder that it searches before its own library.
    search_folder: Option<Vec<u8>>,
}

impl Program {
    pub fn all_of(generator: &Generator, folder: &[u8]) -> Vec<Self> {
        // Looking further would change what the stored approvals of plain generators cover.
        let is_plain = generator.single_output().is_some() && generator.setup.is_empty();
        let commands = [&generator.run, &generator.setup].into_iter().filter(|it| !it.is_empty());
        let programs = |words: &Vec<String>| match is_plain {
            true => vec![Self::of(words, folder)],
            false => {
                let task = |name: &str| Self { script: resolve(folder, name), search_folder: None };
                task_files(words)
                    .map(task)
                    .chain([Self::of(without_wrapper(words), folder)])
                    .collect()
            }
        };
        commands.flat_map(programs).collect()
    }

    fn of(words: &[String], folder: &[u8]) -> Self {
        let program = words.first().map_or("", String::as_str);
        let name =
            file_name_str(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let script = match INTERPRETERS.contains(&name) {
            true => {
                words[1..].iter().find(|word| !word.starts_with('-')).map_or("", String::as_str)
            }
            false => program,
        };
        let script = resolve(folder, script);
        let search_folder = match script.ends_with(b".py") {
            true => Some(folders_of(&script).next_back().unwrap_or_default()),
            false => (name == "python").then_some(folder),
        };
        Self { search_folder: search_folder.map(Vec::from), script }
    }

    /// The script, and compiled Python, which is preferred to the source of an approved tool.
    pub fn executes(&self, path: &[u8]) -> bool {
        let is_compiled = path.ends_with(b".pyc") || path.ends_with(b".so");
        path == self.script || (is_compiled && self.below_search_folder(path).is_some())
    }

    /// Whether the file would be imported instead of a library of the same name.
    pub fn could_import(&self, path: &[u8]) -> bool {
        self.below_search_folder(path).is_some_and(|rest| match rest.split_once_str("/") {
            Some((_package, inside)) => inside == b"__init__.py",
            None => rest.ends_with(b".py"),
        })
    }

    fn below_search_folder<'p>(&self, path: &'p [u8]) -> Option<&'p [u8]> {
        path_below_folder(self.search_folder.as_ref()?, path)
    }
}

fn task_files(words: &[String]) -> impl Iterator<Item = &'static str> {
    let starts_with = |start: &[&str]| words.iter().take(start.len()).eq(start);
    TASK_FILES.iter().filter(move |(start, _)| starts_with(start)).flat_map(|it| it.1.split(' '))
}

/// `uv run --frozen python gen.py` runs `python gen.py`, and `npx tsx gen.ts` runs `gen.ts`.
fn without_wrapper(words: &[String]) -> &[String] {
    let is_wrapper = |word: &str| {
        let wrappers =
            "bun bundle deno exec go npm npx pdm pipenv pnpm poetry run ts-node tsx uv yarn";
        word.starts_with('-') || is_among(wrappers, word.as_bytes())
    };
    &words[words.iter().take_while(|word| is_wrapper(word)).count()..]
}

/// The tracked path that a word names from `folder`; none, for one that starts outside.
fn resolve(folder: &[u8], word: &str) -> Vec<u8> {
    let mut names: Vec<_> = folder.split_str("/").filter(|name| !name.is_empty()).collect();
    for name in word.as_bytes().split_str("/") {
        match name {
            b"." => {}
            b".." if names.pop().is_some() => {}
            _ => names.push(name),
        }
    }
    bstr::join("/", names)
}

pub fn is_manifest(path: &[u8]) -> bool {
    // This is asked of every input.
    static NAMES: LazyLock<FxHashSet<&[u8]>> =
        LazyLock::new(|| MANIFESTS.split(' ').map(str::as_bytes).collect());
    NAMES.contains(file_name(path))
}

/// Whether a change to this tool calls for `setup` again. In doubt it does.
pub fn decides_installation(tool: &[u8], setup: &[String]) -> bool {
    let extension = tool.rsplit_str(".").next().unwrap_or_default();
    let is_named = setup.iter().any(|word| word.as_bytes().contains_str(file_name(tool)));
    is_manifest(tool) || is_named || !is_among(SOURCE_EXTENSIONS, extension)
}

fn is_among(list: &str, word: &[u8]) -> bool {
    list.split(' ').any(|item| item.as_bytes() == word)
}

/// A command that runs what it finds written in its data.
#[derive(Clone, Copy)]
pub enum Embedding {
    /// `has_own_marks` leaves no way to tell code from text.
    Cog {
        has_own_marks: bool,
    },
    GoGenerate,
}

impl Embedding {
    pub fn of(generator: &Generator) -> Option<Self> {
        // A word may be a whole line for a shell.
        let words = generator.run.iter().flat_map(|word| word.split([' ', ';', '&', '\n']));
        let words: Vec<_> = words.map(file_name_str).collect();
        if !generator.edits.is_empty() && words.iter().any(|it| ["cog", "cogapp"].contains(it)) {
            return Some(Self::Cog {
                has_own_marks: words.iter().any(|it| it.starts_with("--marker")),
            });
        }
        let is_go =
            generator.output.is_none() && words.array_windows().any(|it| *it == ["go", "generate"]);
        is_go.then_some(Self::GoGenerate)
    }

    pub fn may_be_in(self, path: &[u8]) -> bool {
        matches!(self, Self::Cog { .. }) || path.ends_with(b".go")
    }

    /// The lines of `text` that would be run.
    pub fn code_in(self, text: &[u8]) -> Vec<&[u8]> {
        let mut is_open = false;
        let is_code = |line: &&[u8]| match self {
            Self::GoGenerate => line.starts_with(b"//go:generate"),
            Self::Cog { has_own_marks } => {
                let is_code = is_open || line.contains_str("[[[cog");
                is_open = is_code && (!line.contains_str("]]]") || line.contains_str("[[[end]]]"));
                is_code || has_own_marks
            }
        };
        let ends: &[u8] = if matches!(self, Self::GoGenerate) { b"\n" } else { b"\r\n" };
        text.split(|byte| ends.contains(byte)).filter(is_code).collect()
    }
}
