//! Tools whose own files say what they read and write: buf, doctoc, cog and helm-docs.

use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;

use super::suggestion::Suggestion;
use super::toolchains::Toolchain;
use super::tracked;
use crate::derive::Project;
use crate::install::init::yaml_text::{many, one};
use crate::repo::Snapshot;
use crate::yaml::Value;

/// The kinds of file that protobuf's plugins write.
const PROTOBUF_FILES: &str = "**/*{.pb.*,_pb.*,_pb2*,.connect.go}";

pub fn find(project: &Project) -> Result<Vec<Suggestion>> {
    let templates = tracked::documents(project, &["**/buf.gen.yaml"])?;
    let buf = templates.iter().filter_map(|(path, file)| buf(&project.snapshot, path, file));
    Ok(buf
        .chain(doctoc(project)?)
        .chain(cog(project)?)
        .chain(helm_docs(&project.snapshot))
        .collect())
}

fn buf(snapshot: &Snapshot, path: &str, template: &Value) -> Option<Suggestion> {
    let folder = path.trim_suffix("buf.gen.yaml");
    let here = globset::escape(folder);
    let plugins = template.get("plugins")?.as_sequence()?.iter();
    let outputs = plugins.filter_map(|plugin| {
        let out = Path::new(folder).join(plugin.get("out")?.as_str()?);
        let out = gix::path::normalize(out.into(), Path::new(""))?;
        Some(
            out.components()
                .filter(|it| it.as_os_str() != ".")
                .map(|it| it.as_os_str().display())
                .join("/"),
        )
    });
    let outputs = outputs.sorted().dedup().collect_vec();
    let is_inner =
        |out: &String| outputs.iter().any(|it| it != out && Path::new(out).starts_with(it));
    // Where it writes among the sources, only its own kinds of file are its to delete.
    let pattern = |out: &String| {
        let is_apart = out.split('/').any(|name| ["gen", "generated"].contains(&name));
        let files = if is_apart { "**" } else { PROTOBUF_FILES };
        format!("{}/{files}", globset::escape(out)).trim_prefix('/').to_owned()
    };
    let writes = outputs.iter().filter(|out| !is_inner(out)).map(pattern).collect_vec();
    let run = match folder {
        "" => many("run", ["buf", "generate"]),
        _ => many("run", ["sh", "-c", r#"cd "./$0" && buf generate"#, folder]),
    };
    let settings = vec![
        many("writes", &writes),
        run,
        many("tools", [format!("{here}buf.gen.yaml")]),
        many("inputs", ["**/*.proto", "**/buf.{yaml,lock,work.yaml}"]),
    ];
    let has_sources = !tracked::files(snapshot, &["**/*.proto"]).is_empty();
    (has_sources && !writes.is_empty()).then(|| Suggestion {
        evidence: path.into(),
        command: path.into(),
        settings,
    })
}

fn doctoc(project: &Project) -> Result<Option<Suggestion>> {
    let manifest = project.read("package.json")?.unwrap_or_default();
    let toolchain = Toolchain::of("npx", &project.snapshot);
    let Some(toolchain) = toolchain.filter(|_| manifest.contains_str("\"doctoc\"")) else {
        return editing(project, &["doctoc"], &["<!-- START doctoc"], []);
    };
    let tools = toolchain.files().filter(|it| !tracked::files(&project.snapshot, &[it]).is_empty());
    let settings = [many("setup", toolchain.setup), many("tools", tools)];
    editing(project, &["npx", "doctoc"], &["<!-- START doctoc"], settings)
}

fn cog(project: &Project) -> Result<Option<Suggestion>> {
    let inputs = many("inputs", ["**"]) + "  # narrow this to what the documents' code reads";
    editing(project, &["cog", "-r"], &["<!-- [[[cog", ".. [[[cog"], [inputs])
}

/// A command that takes the documents in which a line starts with one of these marks.
fn editing(
    project: &Project,
    command: &[&str],
    marks: &[&str],
    settings: impl IntoIterator<Item = String>,
) -> Result<Option<Suggestion>> {
    let is_mark = |line: &[u8]| marks.iter().any(|mark| line.starts_with_str(mark));
    let paths = tracked::files_with(project, &["**/*.{md,rst}"], |it| it.lines().any(is_mark))?;
    let argument =
        |path: &&str| format!("{}{path}", if path.starts_with(['-', '@']) { "./" } else { "" });
    let own = [
        many("edits", paths.iter().map(|path| globset::escape(path))),
        many("run", command.iter().map(|it| it.to_string()).chain(paths.iter().map(argument))),
    ];
    Ok(paths.first().map(|first| Suggestion {
        evidence: first.to_string(),
        command: command.join(" "),
        settings: own.into_iter().chain(settings).collect(),
    }))
}

/// One for each folder of charts. A chart with no template may have a README that people write.
fn helm_docs(snapshot: &Snapshot) -> Vec<Suggestion> {
    let charts = tracked::files(snapshot, &["**/Chart.yaml"]).into_iter().map(|(path, _)| {
        let folder = path.trim_suffix("Chart.yaml").trim_suffix('/');
        folder.rsplit_once('/').unwrap_or(("", folder))
    });
    let in_folder =
        |parent: &str, rest: &str| format!("{parent}/{rest}").trim_start_matches('/').to_owned();
    let groups = charts.into_group_map().into_iter().sorted().filter_map(|(parent, names)| {
        let template = |name: &str| in_folder(parent, &format!("{name}/README.md.gotmpl"));
        let served =
            names.iter().filter(|name| snapshot.get(template(name)).is_some()).collect_vec();
        let evidence = template(served.first()?);
        let choice = match served[..] {
            [only] => globset::escape(only),
            _ if served.len() == names.len() && !parent.is_empty() => "*".into(),
            _ => format!("{{{}}}", served.iter().map(|name| globset::escape(name)).join(",")),
        };
        let each = in_folder(&globset::escape(parent), &choice);
        let settings = (!each.is_empty()).then(|| one("each", &each)).into_iter().chain([
            many("writes", ["README.md"]),
            many("run", ["helm-docs"]),
            many("inputs", ["Chart.yaml", "values.yaml", "requirements.yaml", "README.md.gotmpl"]),
        ]);
        Some(Suggestion { command: evidence.clone(), evidence, settings: settings.collect() })
    });
    groups.collect()
}
