//! Reading filters: a mapping from group names to patterns.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail};
use granit_parser::{Event, Parser};

use super::group::{Change, Group, Quantifier, Rule};
use super::pattern::Pattern;
use crate::config::RepoPath;
use crate::text::without_bom;
use crate::yaml::{self, Value};

/// A YAML file's data, with aliases expanded, and the lines on which its scalars stand.
pub struct Source<'a> {
    pub path: &'a RepoPath,
    pub data: Value,
    scalars: Vec<Scalar<'a>>,
}

struct Scalar<'a> {
    text: Cow<'a, str>,
    line: usize,
    depth: usize,
}

impl<'a> Source<'a> {
    pub fn parse(path: &'a RepoPath, bytes: &'a [u8]) -> Result<Self> {
        let mut data: Value = yaml::parse(path, bytes)?;
        data.apply_merge().with_context(|| path.to_string())?;
        let (mut scalars, mut depth) = (Vec::new(), 0);
        for (event, span) in
            Parser::new_from_str(str::from_utf8(without_bom(bytes))?).map_while(Result::ok)
        {
            match event {
                Event::SequenceStart { .. } | Event::MappingStart { .. } => depth += 1,
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => depth -= 1,
                Event::Scalar { value, .. } => {
                    scalars.push(Scalar { text: value, line: span.start.line(), depth });
                }
                _ => {}
            }
        }
        Ok(Self { path, data, scalars })
    }

    /// Where this text first stands as a scalar, at or after a line.
    pub fn line_of(&self, text: &str, from: usize) -> Option<usize> {
        self.scalars.iter().find(|it| it.line >= from && it.text == text).map(|it| it.line)
    }

    pub fn place_of(&self, text: &str, from: usize) -> String {
        format!("{}:{}", self.path, self.line_of(text, from).unwrap_or(from))
    }

    pub fn groups(&self, quantifier: Quantifier) -> Result<Vec<Group>> {
        let first_line = self.scalars.first().map_or(1, |scalar| scalar.line);
        let Some(groups) = self.data.as_mapping().filter(|groups| !groups.is_empty()) else {
            bail!(
                "{}:{first_line}: no filters here; map each group's name to its patterns",
                self.path
            );
        };
        let mut outermost = self.scalars.iter().filter(|scalar| scalar.depth == 1);
        let group = |(name, item): (&Value, &Value)| {
            let name = match name {
                Value::String(name) => name.clone(),
                Value::Number(number) => number.to_string(),
                _ => bail!("{}:{first_line}: a group's name is not text; quote it", self.path),
            };
            let line = outermost.find(|it| it.text == name).map_or(first_line, |it| it.line);
            let file = self.path.as_str().into();
            let mut group = Group { name, file, line, quantifier, rules: Vec::new() };
            self.add_rules(item, &mut group).map(|()| group)
        };
        groups.iter().map(group).collect()
    }

    fn add_rules(&self, item: &Value, group: &mut Group) -> Result<()> {
        match item {
            Value::Sequence(items) => {
                items.iter().try_for_each(|item| self.add_rules(item, group))?
            }
            Value::Mapping(by_change) => {
                for (changes, patterns) in by_change {
                    let changes = self.changes(changes.as_str().unwrap_or_default(), group)?;
                    let patterns =
                        patterns.as_sequence().map_or(std::slice::from_ref(patterns), |all| all);
                    let patterns = patterns.iter().map(|pattern| self.pattern(pattern, group));
                    let patterns = patterns.collect::<Result<_>>()?;
                    group.rules.push(Rule { changes: Some(changes), patterns });
                }
            }
            _ => {
                let patterns = vec![self.pattern(item, group)?];
                group.rules.push(Rule { changes: None, patterns });
            }
        }
        Ok(())
    }

    fn changes(&self, key: &str, group: &Group) -> Result<Vec<Change>> {
        let change = |name: &str| match name.trim().to_lowercase().as_str() {
            "added" => Some(Ok(Change::Added)),
            "modified" => Some(Ok(Change::Modified)),
            "deleted" => Some(Ok(Change::Deleted)),
            "" | "renamed" | "copied" | "unmerged" => None,
            other => Some(Err(anyhow!(
                "{}: `{other}` is no kind of change; use added, modified or deleted",
                self.place_of(key, group.line)
            ))),
        };
        key.split('|').filter_map(change).collect()
    }

    fn pattern(&self, item: &Value, group: &Group) -> Result<Pattern> {
        let Value::String(text) = item else {
            bail!(
                "{}:{}: the group `{}` holds something other than a pattern; put each pattern in quotes",
                self.path,
                group.line,
                group.name
            );
        };
        Pattern::new(text).map_err(|cause| {
            let place = self.place_of(text, group.line);
            anyhow!("{place}: cannot evaluate the pattern `{text}` as the action would: {cause}")
        })
    }
}
