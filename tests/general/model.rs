//! A random document in which every entry knows its fate, so that the right merge is known too.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Ours,
    Theirs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Base,
    Branch(Side),
    /// Both sides' changes, with this side taken at every conflict.
    Merged(Side),
}

impl Version {
    fn has_changes_of(self, side: Side) -> bool {
        self == Self::Branch(side) || matches!(self, Self::Merged(_))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Added(Side),
    Removed(Side),
    Changed(Side),
    ChangedByBoth,
    ChangedAndRemoved,
}

/// What a collection holds. A mapping has its pairs and then its tables, as TOML demands.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Pairs,
    Tables,
    Records,
    Strings,
}

#[derive(Clone)]
pub enum Value {
    /// Spelled in a way that all formats share.
    Scalar(String),
    Lines(Vec<String>),
    Collection {
        is_map: bool,
        is_inline: bool,
        entries: Vec<Entry>,
    },
}

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    pub value: Value,
    pub above: Option<String>,
    pub beside: Option<String>,
    fate: Fate,
    commenter: Option<Side>,
}

/// What a side may do to any one entry.
#[derive(Clone, Copy)]
pub enum Edit {
    Change,
    /// Inserts an entry like it, under a new name.
    Add,
    /// Inserts a string that the other side may insert too.
    AddCommonLine,
    Remove,
    Move,
    Rename,
}

pub struct Generator {
    pub rng: Rng,
    pub has_conflicts: bool,
    /// Names count up in a sorted document, and down in any other.
    is_sorted: bool,
    names: u32,
}

impl Generator {
    pub fn new(seed: u64, has_conflicts: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self { is_sorted: rng.bool(), rng, has_conflicts, names: 0 }
    }

    /// A mapping, or a list of records, in which the two sides change neighbouring lines.
    pub fn document(&mut self, is_map: bool) -> Entry {
        let mut neighbours = vec![self.scalar(Fate::Changed(Side::Ours))];
        neighbours.push(self.scalar(Fate::Changed(Side::Theirs)));
        if self.has_conflicts {
            neighbours.push(self.scalar(Fate::ChangedByBoth));
        }
        let mut entries = if is_map { neighbours } else { vec![self.record(neighbours)] };
        entries.extend(self.entries(if is_map { Kind::Pairs } else { Kind::Records }, 0, true));
        self.entry(Value::Collection { is_map, is_inline: false, entries }, Fate::Kept)
    }

    /// The document after a few of these edits.
    pub fn edited(&mut self, document: &Entry, edits: &[Edit]) -> Entry {
        let mut document = document.clone();
        for _ in 0..self.rng.u8(1..6) {
            let edit = *self.rng.choice(edits).unwrap();
            self.edit_within(&mut document, edit);
        }
        document
    }

    fn edit_within(&mut self, parent: &mut Entry, edit: Edit) {
        let Value::Collection { entries, is_map, .. } = &mut parent.value else { return };
        let (at, to) = (self.rng.usize(..entries.len()), self.rng.usize(..entries.len()));
        let is_collection = !entries[at].children().is_empty();
        let text = |text: &str| Value::Scalar(format!("\"{text}\""));
        match edit {
            _ if is_collection && self.rng.u8(..4) > 0 => self.edit_within(&mut entries[at], edit),
            Edit::Change if !is_collection => entries[at].value = text(&self.name()),
            Edit::Add => {
                let copy = self.renamed(&entries[at]);
                entries.insert(at + self.rng.usize(..2), copy);
            }
            Edit::AddCommonLine if !*is_map && !is_collection => {
                let line = self.entry(text("cd .."), Fate::Kept);
                entries
                    .insert(at + self.rng.usize(..2), Entry { above: None, beside: None, ..line });
            }
            Edit::Remove if entries.len() > 1 => _ = entries.remove(at),
            Edit::Move => {
                let moved = entries.remove(at);
                entries.insert(to, moved);
            }
            Edit::Rename => entries[at] = self.renamed(&entries[at]),
            _ => {}
        }
    }

    fn renamed(&mut self, entry: &Entry) -> Entry {
        let mut entry = Entry { key: self.name(), ..entry.clone() };
        let name = Value::Scalar(format!("\"{}\"", entry.key));
        match &mut entry.value {
            Value::Scalar(text) if text.starts_with("\"k") => entry.value = name,
            Value::Collection { entries, .. } => {
                entries
                    .iter_mut()
                    .filter(|it| it.key == "id")
                    .for_each(|id| id.value = name.clone());
            }
            _ => {}
        }
        entry
    }

    fn name(&mut self) -> String {
        self.names += 1;
        let number = if self.is_sorted { self.names } else { 99_999 - self.names };
        format!("k{number:05}{}", self.rng.choice(["", "", "-x", "_y"]).unwrap())
    }

    fn side(&mut self) -> Side {
        if self.rng.bool() { Side::Ours } else { Side::Theirs }
    }

    fn comment(&mut self) -> Option<String> {
        (self.rng.u8(..5) == 0).then(|| format!("{}, é: [x]", self.name()))
    }

    fn entry(&mut self, value: Value, fate: Fate) -> Entry {
        let (above, beside) = (self.comment(), self.comment());
        Entry { key: self.name(), value, above, beside, fate, commenter: None }
    }

    fn scalar(&mut self, fate: Fate) -> Entry {
        let spellings =
            ["1.50", "-7", "true", r#""a # b, // c""#, r#""日本語""#, r#""\u00e9\"""#, "[]"];
        let spelling = self.rng.choice(spellings).unwrap();
        self.entry(Value::Scalar(spelling.into()), fate)
    }

    fn record(&mut self, mut entries: Vec<Entry>) -> Entry {
        let id = Value::Scalar(format!("\"{}\"", self.name()));
        entries.insert(0, Entry { key: "id".into(), ..self.entry(id, Fate::Kept) });
        let is_inline = self.rng.u8(..4) == 0;
        self.entry(Value::Collection { is_map: true, is_inline, entries }, Fate::Kept)
    }

    /// The fates of one collection's entries. At least one stays, so no side leaves it empty.
    fn fates(&mut self, may_change: bool, is_edited: bool) -> Vec<Fate> {
        let mut fates = Vec::new();
        let kept = self.rng.usize(1..4);
        for gap in 0..=kept {
            match self.rng.u8(..7) {
                _ if !is_edited => {}
                0 => fates.push(Fate::Added(self.side())),
                1 => fates.extend([Fate::Added(Side::Ours), Fate::Added(Side::Theirs)]),
                2 => fates.extend([Fate::Removed(self.side()), Fate::Removed(self.side())]),
                3 if may_change => fates.push(Fate::Changed(self.side())),
                4 if may_change && self.has_conflicts => fates.push(Fate::ChangedByBoth),
                5 if may_change && self.has_conflicts => fates.push(Fate::ChangedAndRemoved),
                _ => {}
            }
            fates.extend((gap < kept).then_some(Fate::Kept));
        }
        fates
    }

    fn entries(&mut self, kind: Kind, depth: u8, is_edited: bool) -> Vec<Entry> {
        let mut entries = Vec::new();
        for fate in self.fates(kind == Kind::Pairs, is_edited) {
            let is_edited = is_edited && fate == Fate::Kept;
            let entry = self.member(kind, depth, fate, is_edited);
            let commenter = (is_edited && self.rng.u8(..5) == 0).then(|| self.side());
            entries.push(Entry { fate, commenter, ..entry });
        }
        if kind == Kind::Pairs && depth < 2 && self.rng.bool() {
            entries.push(self.scalar(Fate::Kept));
            entries.extend(self.entries(Kind::Tables, depth, is_edited));
            // TOML lays tables out flat, so edits after this one would touch the parent's.
            entries.extend((depth > 0).then(|| self.member(Kind::Tables, 2, Fate::Kept, false)));
        }
        entries
    }

    fn member(&mut self, kind: Kind, depth: u8, fate: Fate, is_edited: bool) -> Entry {
        let is_whole = matches!(fate, Fate::Kept | Fate::Added(_) | Fate::Removed(_));
        let (inner, is_inline) = match (kind, self.rng.u8(..8)) {
            (Kind::Records, _) => {
                let fields = self.entries(Kind::Pairs, depth + 1, is_edited);
                return self.record(fields);
            }
            (Kind::Strings, _) => {
                let text = Value::Scalar(format!("\"{}\"", self.name()));
                return self.entry(text, fate);
            }
            (Kind::Tables, 0..5) => (Kind::Pairs, false),
            (Kind::Tables, _) => (Kind::Records, false),
            (_, 0) if is_whole && depth < 3 => (Kind::Pairs, true),
            (_, 1) if is_whole && depth < 2 => (Kind::Records, true),
            (_, 2 | 3) if is_whole => (Kind::Strings, self.rng.bool()),
            // With a common value, a new entry could be this one under another name.
            _ if matches!(fate, Fate::Removed(_)) => {
                return self.member(Kind::Strings, depth, fate, is_edited);
            }
            (_, 4) if is_edited => return self.entry(Value::Lines(vec![]), fate),
            _ => return self.scalar(fate),
        };
        let entries = self.entries(inner, depth + 1, is_edited);
        self.entry(Value::Collection { is_map: inner == Kind::Pairs, is_inline, entries }, fate)
    }
}

impl Entry {
    pub fn children(&self) -> &[Self] {
        if let Value::Collection { entries, .. } = &self.value { entries } else { &[] }
    }

    /// The entry as `version` has it, if it does.
    pub fn at(&self, version: Version) -> Option<Self> {
        let winner = match version {
            Version::Base => None,
            Version::Branch(side) | Version::Merged(side) => Some(side),
        };
        let changer = match self.fate {
            Fate::Added(side) if !version.has_changes_of(side) => return None,
            Fate::Removed(side) if version.has_changes_of(side) => return None,
            Fate::ChangedAndRemoved if winner == Some(Side::Ours) => return None,
            Fate::Changed(side) => version.has_changes_of(side).then_some(side),
            Fate::ChangedByBoth | Fate::ChangedAndRemoved => winner,
            _ => None,
        };
        let mut entry = self.clone();
        match (&mut entry.value, changer) {
            (value, Some(side)) => *value = Value::Scalar(format!("\"{side:?}\"")),
            (Value::Collection { entries, .. }, _) => {
                *entries = entries.iter().filter_map(|entry| entry.at(version)).collect();
            }
            (Value::Lines(lines), _) => {
                let line = |side| format!("{side:?} {}", version.has_changes_of(side));
                *lines = vec![line(Side::Ours), "# text".into(), line(Side::Theirs)];
            }
            _ => {}
        }
        if self.commenter.is_some_and(|side| version.has_changes_of(side)) {
            entry.above = Some(format!("new words on {}", self.key));
        }
        Some(entry)
    }
}
