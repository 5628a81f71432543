//! Cutting a trace into sections, and naming them.

use rustc_hash::FxHashMap;

const BLANK: [char; 2] = [' ', '\t'];
const MARKED_SECTION_LEVEL: usize = 2;
/// A title names the whole file, so it is no part of the names of the sections below it.
const TITLE_LEVEL: usize = 1;

/// Stands for a sequence of lines: equal sequences have equal ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(usize);

/// Hands out ids. The default id stands for the empty sequence.
#[derive(Default)]
pub struct Ids<'a>(FxHashMap<(Id, &'a str), Id>);

impl<'a> Ids<'a> {
    pub fn extend(&mut self, start: Id, line: &'a str) -> Id {
        let unused = Id(self.0.len() + 1);
        *self.0.entry((start, line)).or_insert(unused)
    }
}

/// Each line of the body and the gap ends in LF, so a prefix as text is a prefix in lines.
#[derive(Clone, Copy, Debug, Default)]
pub struct Section<'a> {
    pub name: Id,
    pub level: usize,
    pub body: &'a str,
    pub gap: &'a str,
}

impl Section<'_> {
    pub fn title(&self) -> String {
        match self.level {
            0 => "the text before the first heading".into(),
            _ => format!("`{}`", self.body.lines().next().unwrap_or_default()),
        }
    }
}

pub fn split<'a>(text: &'a str, names: &mut Ids<'a>) -> Vec<Section<'a>> {
    let mut sections = Vec::new();
    let mut close = |name, level, text: &'a str| {
        let (body, gap) = text.split_at(body_length(text));
        sections.extend((!text.is_empty()).then_some(Section { name, level, body, gap }));
    };
    let mut ancestors: Vec<(usize, Id)> = Vec::new();
    let (mut start, mut level, mut name) = (0, 0, Id::default());
    for (next_start, next_level, label) in starts(text) {
        close(name, level, &text[start..next_start]);
        (start, level) = (next_start, next_level);
        ancestors.retain(|&(outer, _)| outer < level);
        name = names.extend(ancestors.last().map_or(Id::default(), |parent| parent.1), label);
        if level > TITLE_LEVEL {
            ancestors.push((level, name));
        }
    }
    close(name, level, &text[start..]);
    sections
}

/// The offset, level and label of each line that starts a section.
fn starts(text: &str) -> impl Iterator<Item = (usize, usize, &str)> {
    let mut end = 0;
    let mut open_fence: Option<&str> = None;
    text.split_terminator('\n').filter_map(move |line| {
        let offset = end;
        end += line.len() + 1;
        if let Some(fence) = open_fence {
            open_fence = open_fence.filter(|_| !line.starts_with(fence));
            return None;
        }
        open_fence = ['`', '~'].map(|c| run_of(c, line)).into_iter().find(|run| run.len() >= 3);
        let (level, label) = heading(line).or_else(|| marked_section(line))?;
        Some((offset, level, label))
    })
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let level = run_of('#', line).len();
    let text = line[level..].strip_prefix(BLANK)?.trim_matches(BLANK);
    ((1..=6).contains(&level) && !text.is_empty()).then_some((level, line))
}

fn marked_section(line: &str) -> Option<(usize, &str)> {
    let comment = line.strip_prefix("<!--")?.trim_matches(BLANK).strip_suffix("-->")?;
    let id = comment.strip_prefix("section:")?.trim_matches(BLANK);
    (!id.is_empty()).then_some((MARKED_SECTION_LEVEL, id))
}

fn run_of(c: char, line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(c).len()]
}

fn body_length(section: &str) -> usize {
    let lines = section.split_inclusive('\n').rev();
    let gap = lines.take_while(|line| line.trim_start_matches(BLANK) == "\n");
    section.len() - gap.map(str::len).sum::<usize>()
}
