//! Blind edits of generated documents, whose right merge nobody knows. Some things hold anyway.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;

use super::model::Edit::{self, Add, AddCommonLine, Change, Move, Remove, Rename};
use super::render::tangle;
use super::{FORMATS, merge};

const ANY: &[Edit] = &[Change, Add, Add, AddCommonLine, Remove, Move, Rename];

fn tangles(edits: &[Edit]) -> impl Iterator<Item = (&'static str, String, [String; 3])> {
    let count = std::env::var("TRUEUP_CASES").map_or(100, |count| count.parse().unwrap());
    (0..count).cartesian_product(FORMATS).map(move |(seed, format)| {
        (format, format!("{format}, seed {seed}"), tangle(format, seed, edits))
    })
}

/// What a reader that shares no code with the drivers' trees sees. Each refuses a repeated key.
fn read(format: &str, text: &str) -> Result<Value, String> {
    let text = text.trim_prefix('\u{feff}');
    let as_yaml = |text: &str| {
        let value: serde_yaml::Value = serde_yaml::from_str(text).map_err(|it| it.to_string())?;
        Ok(serde_json::to_value(value).unwrap())
    };
    let as_json = |text: &str| {
        serde_json::from_str::<Value>(text).map_err(|error| error.to_string())?;
        as_yaml(&text.replace('\t', " "))
    };
    match format {
        "json" => as_json(&plain_json(text)),
        "jsonl" => text.lines().map(as_json).collect(),
        "yaml" => as_yaml(text),
        _ => toml::from_str(text).map_err(|error| error.to_string()),
    }
}

/// Without the generator's comments, which start with a name or with "new", and trailing commas.
fn plain_json(text: &str) -> String {
    let lines = text.lines().map(|line| line.split("// k").next().unwrap());
    let lines = lines.map(str::trim).filter(|line| !line.is_empty()).collect_vec();
    let pairs = lines.iter().zip(lines.iter().skip(1).chain([&""]));
    let mut bare =
        pairs.map(
            |(line, next)| if next.starts_with(['}', ']']) { line.trim_suffix(',') } else { line },
        );
    bare.join(" ")
}

/// The data, with the items that `base` has nowhere put last and in order.
fn without_order_of_additions(value: Value, base: &str) -> Value {
    match value {
        Value::Array(items) => {
            let items = items.into_iter().map(|item| without_order_of_additions(item, base));
            let name = |item: &Value| item.get("id").unwrap_or(item).to_string();
            let place = |item: &Value| (!base.contains(&name(item))).then(|| item.to_string());
            items.sorted_by_key(place).collect()
        }
        Value::Object(members) => {
            let members = members.into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
            members.map(|(key, value)| (key, without_order_of_additions(value, base))).collect()
        }
        scalar => scalar,
    }
}

#[test]
fn the_result_is_valid_and_the_same_whichever_side_is_ours() {
    let mut clean = 0;
    for (format, name, [base, ours, theirs]) in tangles(ANY) {
        let [one, other] = [[&ours, &theirs], [&theirs, &ours]].map(|[ours, theirs]| {
            let merged = merge(format, [&base, ours, theirs]).map_err(|(_, reason)| reason)?;
            let data =
                read(format, &merged).unwrap_or_else(|why| panic!("{name}: {why}\n{merged}"));
            Ok::<_, String>(without_order_of_additions(data, &base))
        });
        let shown = || format!("{one:?}\n{other:?}\n{base}\n====\n{ours}\n====\n{theirs}");
        assert!(one.as_ref().ok() == other.as_ref().ok(), "{name}\n{}", shown());
        clean += usize::from(one.is_ok());
    }
    assert!(clean > tangles(ANY).count() / 2, "only {clean} were clean");
}

#[test]
fn no_line_of_gits_clean_merge_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let mut compared = 0;
    for (format, name, texts) in tangles(&[Change, Add, AddCommonLine, AddCommonLine]) {
        for (file, text) in ["base", "ours", "theirs"].into_iter().zip(&texts) {
            fs::write(folder.path().join(file), text).unwrap();
        }
        let mut git = Command::new("git");
        let git = git.args(["merge-file", "-p", "ours", "base", "theirs"]).current_dir(&folder);
        let git = git.output().unwrap();
        let gits = String::from_utf8(git.stdout).unwrap();
        if let Ok(merged) = merge(format, texts.each_ref().map(String::as_str))
            && git.status.success()
            && read(format, &gits).is_ok()
        {
            let [gits, own] =
                [&gits, &merged].map(|it| it.lines().map(|it| it.trim_suffix(',')).counts());
            let dropped = gits.iter().find(|&(line, count)| own.get(line) < Some(count));
            assert_eq!(dropped, None, "{name}");
            compared += 1;
        }
    }
    assert!(compared > 100, "only {compared} were compared");
}

/// Unlike libyaml, js-yaml holds the lines between brackets to the indentation that YAML demands.
#[test]
#[ignore = "needs js-yaml"]
fn js_yaml_accepts_every_clean_result() {
    let cases = tangles(ANY).filter(|(format, ..)| *format == "yaml");
    let merged =
        cases.filter_map(|(.., texts)| merge("yaml", texts.each_ref().map(String::as_str)).ok());
    let stream = merged.map(|text| text.replace('\u{feff}', "")).join("\n---\n");
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, stream).unwrap();
    let output = Command::new("js-yaml").arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
