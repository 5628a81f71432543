//! Writes a model document in each format, in a random layout.

use fastrand::Rng;

use super::model::{Edit, Entry, Generator, Side, Value, Version};

/// Three versions of a file, and their merge with ours and with theirs taken at every conflict.
pub struct Case {
    pub inputs: [String; 3],
    pub merged: [String; 2],
}

pub fn case(format: &str, seed: u64, has_conflicts: bool) -> Case {
    let mut generator = Generator::new(seed, has_conflicts);
    let document = generator.document(format != "jsonl");
    let layout = Layout::random(format, &mut generator.rng);
    let write = |version| layout.file(&document.at(version).unwrap());
    Case {
        inputs: [Version::Base, Version::Branch(Side::Ours), Version::Branch(Side::Theirs)]
            .map(write),
        merged: [Side::Ours, Side::Theirs].map(Version::Merged).map(write),
    }
}

/// Three versions of a file, of which two have had blind edits that may be at odds.
pub fn tangle(format: &str, seed: u64, edits: &[Edit]) -> [String; 3] {
    let mut generator = Generator::new(seed, false);
    let base = generator.document(format != "jsonl").at(Version::Base).unwrap();
    let wraps_lists = format != "jsonl" && generator.rng.bool();
    let layout = Layout { wraps_lists, ..Layout::random(format, &mut generator.rng) };
    let [ours, theirs] = [(); 2].map(|()| generator.edited(&base, edits));
    [base, ours, theirs].map(|version| layout.file(&version))
}

struct Layout<'l> {
    format: &'l str,
    unit: &'static str,
    has_comments: bool,
    has_trailing_commas: bool,
    indents_lists: bool,
    /// An inline list has two items on each line.
    wraps_lists: bool,
    newline: &'static str,
    mark: &'static str,
    has_final_newline: bool,
}

impl<'l> Layout<'l> {
    fn random(format: &'l str, rng: &mut Rng) -> Self {
        let units: &[_] = if format == "yaml" { &["  ", "    "] } else { &["  ", "    ", "\t"] };
        Self {
            format,
            unit: rng.choice(units).unwrap(),
            has_comments: format != "json" || rng.bool(),
            has_trailing_commas: rng.bool(),
            indents_lists: rng.bool(),
            wraps_lists: false,
            newline: rng.choice(["\n", "\n", "\r\n"]).unwrap(),
            mark: rng.choice(["", "", "", "\u{feff}"]).unwrap(),
            has_final_newline: rng.u8(..4) > 0,
        }
    }

    fn file(&self, root: &Entry) -> String {
        let mut text = match self.format {
            "json" => self.bracketed(&root.value, Some("")) + "\n",
            "jsonl" => root
                .children()
                .iter()
                .map(|line| self.bracketed(&line.value, None) + "\n")
                .collect(),
            "yaml" => self.block(root, ""),
            _ => self.table(root, None),
        };
        if !self.has_final_newline {
            text.pop();
        }
        self.mark.to_owned() + &text.replace('\n', self.newline)
    }

    fn comment(&self, before: &str, words: &Option<String>, after: &str) -> String {
        let sign = if self.format == "json" { "//" } else { "#" };
        let words = words.as_ref().filter(|_| self.has_comments);
        words.map(|words| format!("{before}{sign} {words}{after}")).unwrap_or_default()
    }

    fn key(&self, entry: &Entry) -> String {
        match self.format {
            "yaml" => format!("{}: ", entry.key),
            "toml" => format!("{} = ", entry.key),
            _ => format!("\"{}\": ", entry.key),
        }
    }

    /// With no indentation, the value stays on one line.
    fn bracketed(&self, value: &Value, indent: Option<&str>) -> String {
        let (is_map, is_inline, entries) = match value {
            Value::Scalar(text) => return text.clone(),
            Value::Lines(lines) => return format!("\"{}\"", lines.join("\\n")),
            Value::Collection { is_map, is_inline, entries } => (*is_map, *is_inline, entries),
        };
        let (open, close) = if is_map { ("{", "}") } else { ("[", "]") };
        let key = |entry| if is_map { self.key(entry) } else { String::new() };
        let Some(indent) = indent.filter(|_| !(is_inline || is_map && self.format == "toml"))
        else {
            let items =
                entries.iter().map(|entry| key(entry) + &self.bracketed(&entry.value, None));
            let items: Vec<_> = items.collect();
            let lines = items.chunks(if self.wraps_lists && !is_map { 2 } else { usize::MAX });
            let lines: Vec<_> = lines.map(|line| line.join(", ")).collect();
            return format!("{open}{}{close}", lines.join(&format!(",\n{:24}", "")));
        };
        let inner = format!("{indent}{}", self.unit);
        let mut text = format!("{open}\n");
        for (index, entry) in entries.iter().enumerate() {
            let comma =
                if self.has_trailing_commas || index + 1 < entries.len() { "," } else { "" };
            let (value, beside) =
                (self.bracketed(&entry.value, Some(&inner)), self.comment(" ", &entry.beside, ""));
            text += &self.comment(&inner, &entry.above, "\n");
            text += &format!("{inner}{}{value}{comma}{beside}\n", key(entry));
        }
        text + indent + close
    }

    fn block(&self, parent: &Entry, indent: &str) -> String {
        let in_map = matches!(parent.value, Value::Collection { is_map: true, .. });
        let inner = format!("{indent}{}", self.unit);
        let mut text = String::new();
        for entry in parent.children() {
            let head = if in_map { format!("{}:", entry.key) } else { "-".into() };
            let beside = self.comment("  ", &entry.beside, "");
            text += &(self.comment(indent, &entry.above, "\n") + indent + &head);
            text += &match &entry.value {
                Value::Lines(lines) => {
                    format!(" |-\n{inner}{}\n", lines.join(&format!("\n{inner}")))
                }
                Value::Collection { is_inline: false, .. } if !in_map => {
                    self.block(entry, &format!("{indent}  "))[indent.len() + 1..].into()
                }
                Value::Collection { is_inline: false, is_map, .. } => {
                    let indent = if *is_map || self.indents_lists { &inner } else { indent };
                    format!("{beside}\n{}", self.block(entry, indent))
                }
                value => format!(" {}{beside}\n", self.bracketed(value, None)),
            };
        }
        text
    }

    fn table(&self, table: &Entry, path: Option<&str>) -> String {
        let (mut pairs, mut sections) = (String::new(), String::new());
        for entry in table.children() {
            let path = path.map_or(entry.key.clone(), |path| format!("{path}.{}", entry.key));
            let section = |header: String, table: &Entry| {
                let (above, beside) =
                    (self.comment("", &table.above, "\n"), self.comment(" ", &table.beside, ""));
                format!("\n{above}{header}{beside}\n{}", self.table(table, Some(&path)))
            };
            match &entry.value {
                Value::Collection { is_inline: false, is_map: true, .. } => {
                    sections += &section(format!("[{path}]"), entry);
                }
                Value::Collection { is_inline: false, entries, .. }
                    if !entries[0].children().is_empty() =>
                {
                    sections
                        .extend(entries.iter().map(|table| section(format!("[[{path}]]"), table)));
                }
                value => {
                    let value = match value {
                        Value::Lines(lines) => format!("'''\n{}\n'''", lines.join("\n")),
                        value => self.bracketed(value, Some("")),
                    };
                    pairs += &self.comment("", &entry.above, "\n");
                    pairs += &format!(
                        "{}{value}{}\n",
                        self.key(entry),
                        self.comment(" ", &entry.beside, "")
                    );
                }
            }
        }
        pairs + &sections
    }
}
