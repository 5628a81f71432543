//! The graph itself.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::namesakes::Namesakes;
use crate::derive::census::link::{FileId, Link, LinkKind, Members, Needs, Target};
use crate::derive::census::paths::below;
use crate::repo::{Mode, Snapshot};

/// A file or, past the last of them, a hub: a set of files that many may use as a whole.
pub type Vertex = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Other,
    /// A test file that is not run by itself, such as a helper.
    Support,
    Test,
    /// A source or a document whose examples are run.
    Examples,
}

impl Role {
    pub fn is_runnable(self) -> bool {
        matches!(self, Self::Test | Self::Examples)
    }
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: Vertex,
    pub to: Vertex,
    pub kind: LinkKind,
    /// Whether what `to` uses matters to `from`, and not only its text.
    pub is_transitive: bool,
}

pub struct Graph<'s> {
    pub snapshot: &'s Snapshot,
    pub roles: Vec<Role>,
    pub namesakes: Rc<Namesakes<'s>>,
    /// The sources that do not parse, and so may use anything.
    pub unparsed: Vec<FileId>,
    /// The edges from each vertex.
    pub(super) uses: Vec<Vec<Edge>>,
    hubs: FxHashMap<(Link, Needs), Vertex>,
    is_used: Vec<bool>,
    is_imported: Vec<bool>,
    is_source: fn(&[u8]) -> bool,
}

impl<'s> Graph<'s> {
    /// With a role for each file, and no edges yet.
    pub fn new(snapshot: &'s Snapshot, roles: Vec<Role>, is_source: fn(&[u8]) -> bool) -> Self {
        Self {
            snapshot,
            namesakes: Namesakes::new(snapshot).into(),
            unparsed: Vec::new(),
            uses: vec![Vec::new(); roles.len()],
            hubs: FxHashMap::default(),
            is_used: vec![false; roles.len()],
            is_imported: vec![false; roles.len()],
            roles,
            is_source,
        }
    }

    pub fn add(&mut self, from: FileId, link: Link, needs: Needs) {
        let kind = link.kind;
        if let Target::File(to) = link.target {
            return self.connect(from, to, kind, needs);
        }
        let key = (link, needs);
        let to = self.hubs.get(&key).copied().unwrap_or_else(|| {
            let hub = self.uses.len();
            self.uses.push(Vec::new());
            for member in self.files_of(&key.0.target) {
                self.connect(hub, member, kind, needs);
            }
            self.hubs.insert(key, hub);
            hub
        });
        self.uses[from].push(Edge { from, to, kind, is_transitive: true });
    }

    fn connect(&mut self, from: Vertex, to: FileId, kind: LinkKind, needs: Needs) {
        // Several readings of one name mostly come in a row, and the first is the surest.
        let is_repeat = self.uses[from].last().is_some_and(|it| it.to == to && it.kind.is_import());
        if from == to || is_repeat {
            return;
        }
        let is_transitive = match needs {
            Needs::Code => true,
            _ if self.snapshot.numbered(to).mode == Mode::Symlink => true,
            Needs::CodeUnlessTest => self.roles[to] != Role::Test,
            Needs::Text => false,
        };
        self.is_used[to] = true;
        self.is_imported[to] |= kind.is_import() && kind != LinkKind::RunsUnder;
        self.uses[from].push(Edge { from, to, kind, is_transitive });
    }

    fn files_of(&self, target: &Target) -> Vec<FileId> {
        let is_data = |id: &FileId| !(self.is_source)(self.path(*id));
        match target {
            Target::File(id) => vec![*id],
            Target::DataLike(text) => self.namesakes.resembling(text).filter(is_data).collect(),
            Target::Folder(folder, members) => {
                let is_member = |id: &FileId| match members {
                    Members::All => true,
                    Members::Data => is_data(id),
                    Members::NoTests => self.roles[*id] != Role::Test,
                    Members::Between(start, end) => {
                        below(folder, self.path(*id)).is_some_and(|it| {
                            it.starts_with(start.as_bytes()) && it.ends_with(end.as_bytes())
                        })
                    }
                };
                self.snapshot.numbers_under(folder).filter(is_member).collect()
            }
        }
    }

    pub fn path(&self, file: FileId) -> &'s [u8] {
        self.snapshot.numbered(file).path
    }

    pub fn runnable(&self) -> impl Iterator<Item = FileId> + use<'_> {
        (0..self.roles.len()).filter(|&file| self.roles[file].is_runnable())
    }

    /// The files that the test runner loads before a test.
    pub fn set_up(&self, test: FileId) -> Vec<FileId> {
        let is_set_up = |it: &&Edge| matches!(it.kind, LinkKind::RunsUnder | LinkKind::RunsWith);
        self.uses[test].iter().filter(is_set_up).map(|it| it.to).collect()
    }

    pub fn is_used(&self, file: FileId) -> bool {
        self.is_used[file]
    }

    /// Whether another file loads this one, other than by running under it.
    pub fn is_imported(&self, file: FileId) -> bool {
        self.is_imported[file]
    }

    pub(super) fn is_hub(&self, vertex: Vertex) -> bool {
        vertex >= self.roles.len()
    }
}
