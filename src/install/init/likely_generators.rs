//! Signs that a repository commits what a command writes. Each becomes a generator in a comment,
//! since only a person can say that the command is safe and its patterns are complete.

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;

use super::ci_checks;
use super::yaml_text::{many, one, quoted};
use crate::derive::Project;
use crate::glob::Globs;
use crate::repo::{Entry, Snapshot};
use crate::text::{file_name_str, without_bom};
use crate::yaml::{self, Value};

const MOST_GENERATORS: usize = 10;

const INTRODUCTION: &str = "
# Files that your own commands write. To turn one on, remove its `# ` and that of `generators:`,
# check its patterns, and run `trueup trust && trueup init`.
# generators:
";

const EXAMPLE: &str = "\
#   - output: docs/index.md
#     run: [python3, scripts/make_index.py]
#     tools: [scripts/make_index.py]
#     inputs: [\"docs/**/*.md\"]
";

/// A lock file, its manager, and how that installs what is locked.
const NODE_MANAGERS: [(&str, &str, &[&str]); 3] = [
    ("pnpm-lock.yaml", "pnpm", &["install", "--frozen-lockfile"]),
    ("yarn.lock", "yarn", &["install", "--frozen-lockfile"]),
    ("package-lock.json", "npm", &["ci"]),
];

const USUAL_OUTPUTS: [&str; 8] = [
    "**/generated/**",
    "**/__generated__/**",
    "gen/**",
    "**/*.generated.*",
    "**/*.gen.*",
    "**/*.pb.go",
    "**/*_gen.go",
    "**/zz_generated*",
];

pub struct LikelyGenerator {
    /// The file that suggests it.
    pub evidence: String,
    command: String,
    settings: Vec<String>,
}

pub fn find(project: &Project) -> Result<Vec<LikelyGenerator>> {
    let finders = [in_ci, in_scripts, buf, marked_documents, helm_docs];
    let found: Vec<_> = finders.iter().map(|find| find(project)).flatten_ok().try_collect()?;
    Ok(found.into_iter().unique_by(|it| it.command.clone()).take(MOST_GENERATORS).collect())
}

/// The `generators` section, all in comments.
pub fn render(likely: &[LikelyGenerator]) -> String {
    let entries = likely.iter().map(|it| {
        format!("#   # Seen in {}\n#   - {}\n", quoted(&it.evidence), it.settings.join("\n#     "))
    });
    INTRODUCTION.to_owned()
        + &if likely.is_empty() { EXAMPLE.into() } else { entries.collect::<String>() }
}

fn in_ci(project: &Project) -> Result<Vec<LikelyGenerator>> {
    let mut found = Vec::new();
    for (path, file) in documents(project, &[".github/workflows/*.{yml,yaml}", ".gitlab-ci.yml"])? {
        for check in ci_checks::find(&file) {
            let pattern = |path: &String| match project.snapshot.under(path.trim_suffix('/')).len()
            {
                0 => path.clone(),
                _ => format!("{}/**", path.trim_suffix('/')),
            };
            let result = match &check.output {
                Some(output) => one("output", output.trim_prefix("./")),
                None if check.compared.is_empty() => guessed_outputs(&project.snapshot),
                None => many("edits", check.compared.iter().map(pattern)),
            };
            found.push(running(&project.snapshot, &path, &check.command, result));
        }
    }
    Ok(found)
}

fn in_scripts(project: &Project) -> Result<Vec<LikelyGenerator>> {
    let snapshot = &project.snapshot;
    let is_generating = |name: &str| {
        name.split([':', '-']).next().is_some_and(|it| ["generate", "gen", "codegen"].contains(&it))
    };
    let manager =
        NODE_MANAGERS.iter().find(|it| snapshot.get(it.0).is_some()).map_or("npm", |it| it.1);
    let manifest = project.read("package.json")?.unwrap_or_default();
    let manifest: serde_json::Value =
        serde_json::from_slice(without_bom(&manifest)).unwrap_or_default();
    let scripts = manifest["scripts"].as_object().into_iter().flat_map(|it| it.keys());
    let scripts = scripts.map(|name| ("package.json", format!("{manager} run"), name.as_str()));

    let makefile = project.read("Makefile")?.unwrap_or_default();
    let targets =
        without_bom(&makefile).lines().filter_map(|line| line.split_once_str(":")?.0.to_str().ok());
    let targets = targets.map(|name| ("Makefile", "make".into(), name));
    let commands = scripts.chain(targets).filter(|(.., name)| is_generating(name));
    Ok(commands
        .map(|(path, start, name)| {
            running(snapshot, path, &format!("{start} {name}"), guessed_outputs(snapshot))
        })
        .collect())
}

fn buf(project: &Project) -> Result<Vec<LikelyGenerator>> {
    let generator = |(path, file): (String, Value)| {
        let plugins = file.get("plugins").and_then(Value::as_sequence).into_iter().flatten();
        let folders = plugins.filter_map(|plugin| plugin.get("out")?.as_str()).unique();
        // Where it writes among the sources, only its own kinds of file are its to delete.
        let patterns = folders.map(|folder| match folder.trim_prefix("./").trim_suffix('/') {
            "." | "" => "**/*{.pb.*,_pb.*,_pb2*}".into(),
            folder => format!("{folder}/**"),
        });
        let folder = path.rsplit_once('/').map(|(folder, _)| one("each", &globset::escape(folder)));
        let settings = folder.into_iter().chain([
            many("writes", patterns),
            many("run", ["buf", "generate"]),
            many("tools", ["buf.gen.yaml"]),
            many("inputs", ["**/*.proto", "buf.yaml", "buf.lock"]),
        ]);
        LikelyGenerator { settings: settings.collect(), command: path.clone(), evidence: path }
    };
    Ok(documents(project, &["**/buf.gen.yaml"])?.into_iter().map(generator).collect())
}

fn marked_documents(project: &Project) -> Result<Vec<LikelyGenerator>> {
    let mut tools = [
        (&["npx", "doctoc"][..], &["<!-- START doctoc"][..], Vec::new()),
        (&["cog", "-r"], &["<!-- [[[cog", ".. [[[cog"], Vec::new()),
    ];
    let files = files(&project.snapshot, &["**/*.{md,rst}"]);
    project.repo.prefetch(files.iter().map(|(_, entry)| entry.id));
    let mut reader = project.repo.reader();
    for (path, entry) in files {
        let text = without_bom(reader.blob(entry.id)?);
        for (_, marks, paths) in &mut tools {
            if text.lines().any(|line| marks.iter().any(|mark| line.starts_with_str(mark))) {
                paths.push(path);
            }
        }
    }
    let generators = tools.into_iter().filter_map(|(command, _, paths)| {
        let mut settings = vec![
            many("edits", paths.iter().map(|path| globset::escape(path))),
            many("run", command.iter().chain(&paths)),
        ];
        // Cog runs the code that the document holds.
        settings.extend(
            (command[0] == "cog").then(|| "inputs: []  # the files that its code reads".into()),
        );
        Some(LikelyGenerator {
            evidence: paths.first()?.to_string(),
            command: command.join(" "),
            settings,
        })
    });
    Ok(generators.collect())
}

fn helm_docs(project: &Project) -> Result<Vec<LikelyGenerator>> {
    let snapshot = &project.snapshot;
    let templates = files(snapshot, &["**/README.md.gotmpl"]);
    let charts = templates.iter().filter_map(|(path, _)| {
        let folder = path.trim_suffix("README.md.gotmpl");
        snapshot.get(format!("{folder}Chart.yaml")).map(|_| (*path, folder.trim_suffix('/')))
    });
    let generators = charts.map(|(path, folder)| {
        let each = (!folder.is_empty()).then(|| one("each", &globset::escape(folder)));
        let settings = each.into_iter().chain([
            many("writes", ["README.md"]),
            many("run", ["helm-docs"]),
            many("inputs", ["Chart.yaml", "values.yaml", file_name_str(path)]),
        ]);
        LikelyGenerator {
            evidence: path.into(),
            command: path.into(),
            settings: settings.collect(),
        }
    });
    Ok(generators.collect())
}

/// A generator for a line of shell, of which only the outputs are known.
fn running(snapshot: &Snapshot, evidence: &str, command: &str, outputs: String) -> LikelyGenerator {
    let words = shlex::split(command).unwrap_or_default();
    let needs_shell = command.contains(['|', '>', '<', '$', '*', ';', '`', '('])
        || words.first().is_none_or(|it| it.contains('='));
    let run = if needs_shell { many("run", ["sh", "-c", command]) } else { many("run", &words) };
    let program = words.first().map_or("", String::as_str);
    let mut tools = words.iter().map(|word| word.trim_prefix("./")).collect_vec();
    let mut settings = vec![outputs];
    if program == "make" {
        tools.push("Makefile");
    } else if let Some((lock_file, manager, install)) =
        NODE_MANAGERS.iter().find(|it| snapshot.get(it.0).is_some())
        && [manager, "npm", "npx", "node"].contains(&program)
    {
        settings.push(many("setup", [manager].into_iter().chain(*install)));
        tools.extend(["package.json", lock_file]);
    }
    tools.retain(|path| snapshot.get(path).is_some());
    settings.push(run);
    settings.push(many("tools", tools) + "  # all the code that it runs");
    settings.push(many("inputs", ["**"]) + "  # narrow this to the files that it reads");
    LikelyGenerator { evidence: evidence.into(), command: command.into(), settings }
}

fn guessed_outputs(snapshot: &Snapshot) -> String {
    let usual = USUAL_OUTPUTS.into_iter().filter(|it| !files(snapshot, &[it]).is_empty());
    many("writes", usual) + "  # all the files that it writes"
}

/// The matching YAML files that parse.
fn documents(project: &Project, patterns: &[&str]) -> Result<Vec<(String, Value)>> {
    let mut documents = Vec::new();
    for (path, entry) in files(&project.snapshot, patterns) {
        let parsed = yaml::parse(path, &project.repo.blob(entry.id)?);
        documents.extend(parsed.ok().map(|value| (path.into(), value)));
    }
    Ok(documents)
}

/// The matching files, other than copies of other people's.
fn files<'s>(snapshot: &'s Snapshot, patterns: &[&str]) -> Vec<(&'s str, Entry<'s>)> {
    let globs = Globs::built_in(patterns);
    let is_foreign =
        |name| ["vendor", "node_modules", "third_party", "testdata", "fixtures"].contains(&name);
    let files = snapshot.entries().filter(|it| it.is_file() && globs.is_match(it.path));
    let named = files.filter_map(|entry| Some((str::from_utf8(entry.path).ok()?, entry)));
    named.filter(|(path, _)| !path.split('/').any(is_foreign)).collect()
}
