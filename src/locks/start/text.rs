//! Plain ways to write data that a manager is about to write anew.

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value as Json;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::merge::engine::{Node, Value};

pub fn to_json(node: &Node) -> Json {
    match &node.value {
        Value::Null => Json::Null,
        Value::Bool(value) => Json::Bool(*value),
        Value::Number(text) => text.parse().map_or_else(|_| (**text).into(), Json::Number),
        Value::String(text) | Value::Literal(text) => (**text).into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(members) => members.iter().map(|it| (&*it.key, to_json(it))).collect(),
    }
}

/// Indented like `model`, since npm and Composer keep a file's indentation. It lacks the final
/// newline, so that it differs from anything that they write.
pub fn json(data: &Json, model: &str) -> String {
    let line = model.lines().nth(1).unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_start().len()];
    let mut text = Vec::new();
    let formatter = PrettyFormatter::with_indent(indentation.as_bytes());
    let _ = data.serialize(&mut Serializer::with_formatter(&mut text, formatter));
    String::from_utf8_lossy_owned(text)
}

/// With every table inline, after the comments that `model` starts with.
pub fn toml(data: &Json, model: &str) -> String {
    fn inline(value: &Json) -> String {
        match value {
            Json::Array(items) => format!("[{}]", items.iter().map(inline).join(", ")),
            Json::Object(_) => format!("{{{}}}", assignments(value).join(", ")),
            scalar => scalar.to_string(),
        }
    }
    fn assignments(table: &Json) -> impl Iterator<Item = String> {
        let members = table.as_object().into_iter().flatten();
        members.map(|(key, value)| format!("{} = {}", Json::from(&**key), inline(value)))
    }
    let comments = model.lines().take_while(|line| line.starts_with('#')).map(String::from);
    comments.chain(assignments(data)).map(|line| line + "\n").collect()
}
