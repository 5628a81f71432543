//! Backwards from a change: which files it can break, and by which way.

use std::collections::VecDeque;

use bstr::BString;
use rustc_hash::FxHashSet;

use super::edges::{Edge, Graph, Role, Vertex};
use crate::derive::census::link::{FileId, LinkKind};
use crate::derive::census::paths::{below, folder_of};

/// Why a search starts at a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Changed,
    Deleted,
    /// One of trueup's own files has changed, which no guess should make much of.
    Regenerated,
    /// Its package or template folder holds a changed file that may be found by its place.
    PackageChanged,
    Unparsed,
}

/// A shortest way from a file to where a search started.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Chain {
    pub steps: Vec<(LinkKind, BString)>,
    pub cause: Cause,
}

#[derive(Clone, Copy)]
struct Visit {
    vertex: Vertex,
    cause: Cause,
    /// The visit before this one, and how this vertex uses that one's.
    previous: Option<(usize, LinkKind)>,
    /// The last test file on the way that was only listed or read.
    listed_test: Option<FileId>,
}

pub struct Trails<'g> {
    graph: &'g Graph<'g>,
    /// The edges to each vertex.
    users: Vec<Vec<&'g Edge>>,
    visits: Vec<Visit>,
    first_visits: Vec<Option<usize>>,
    /// Each vertex that was visited, with the folder of its `listed_test`.
    seen: FxHashSet<(Vertex, Option<&'g [u8]>)>,
    waiting: VecDeque<usize>,
    /// Ways through a listed test go last, since most end where another has been.
    postponed: VecDeque<usize>,
}

impl<'g> Trails<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let mut users = vec![Vec::new(); graph.uses.len()];
        graph.uses.iter().flatten().for_each(|edge| users[edge.to].push(edge));
        Self {
            graph,
            first_visits: vec![None; users.len()],
            users,
            visits: Vec::new(),
            seen: FxHashSet::default(),
            waiting: VecDeque::new(),
            postponed: VecDeque::new(),
        }
    }

    /// Call this for the changed files first: a file that was visited before is not started from.
    pub fn follow(&mut self, starts: impl IntoIterator<Item = (FileId, Cause)>) {
        for (vertex, cause) in starts {
            self.visit(Visit { vertex, cause, previous: None, listed_test: None });
        }
        while let Some(at) = self.waiting.pop_front().or_else(|| self.postponed.pop_front()) {
            let visit = self.visits[at];
            for user in 0..self.users[visit.vertex].len() {
                let edge = self.users[visit.vertex][user];
                if carries(&visit, edge)
                    && !self.is_set_up_for_listed_test(&visit, edge)
                    && !self.lists_a_lister(&visit, edge)
                {
                    let listed = self.only_lists_a_test(&visit, edge).then_some(edge.to);
                    self.visit(Visit {
                        vertex: edge.from,
                        cause: visit.cause,
                        previous: Some((at, edge.kind)),
                        listed_test: listed.or(visit.listed_test),
                    });
                }
            }
        }
    }

    fn visit(&mut self, visit: Visit) {
        let folder = visit.listed_test.map(|test| folder_of(self.graph.path(test)));
        if !self.seen.contains(&(visit.vertex, None)) && self.seen.insert((visit.vertex, folder)) {
            let queue = if folder.is_some() { &mut self.postponed } else { &mut self.waiting };
            queue.push_back(self.visits.len());
            self.first_visits[visit.vertex].get_or_insert(self.visits.len());
            self.visits.push(visit);
        }
    }

    /// A helper counts only if something imports it, since it may be a fixture's data.
    fn only_lists_a_test(&self, visit: &Visit, edge: &Edge) -> bool {
        let fails_to_open = visit.cause == Cause::Deleted && edge.kind == LinkKind::Reads;
        match self.graph.roles.get(edge.to) {
            _ if edge.kind.is_import() || fails_to_open => false,
            Some(Role::Test) => true,
            Some(Role::Support) if self.is_loaded(edge.to) => {
                !edge.is_transitive || self.graph.is_hub(edge.from)
            }
            _ => false,
        }
    }

    fn is_loaded(&self, file: FileId) -> bool {
        self.users[file].iter().any(|edge| edge.kind.is_import())
    }

    /// ```text
    /// test_b.py ── runs under ──> conftest.py ── imports ──> shards.py ── names ──> test_a.py
    /// ```
    /// A change to `test_a.py` stops at `conftest.py`. That runs with `test_a.py` too, so if the
    /// change breaks it, `test_a.py` shows that without `test_b.py`.
    fn is_set_up_for_listed_test(&self, visit: &Visit, edge: &Edge) -> bool {
        visit.listed_test.filter(|_| edge.kind.is_implicit()).is_some_and(|test| {
            let set_up = folder_of(self.graph.path(edge.to));
            edge.kind == LinkKind::RunsWith || below(set_up, self.graph.path(test)).is_some()
        })
    }

    /// ```text
    /// test_paths.py ── names the folder of ──> test_lint.py ── lists the folder of ──> test_a.py
    /// ```
    /// A change to `test_a.py` stops at `test_lint.py`, whose own text is as it was.
    fn lists_a_lister(&self, visit: &Visit, edge: &Edge) -> bool {
        visit.listed_test.is_some() && self.graph.is_hub(edge.from) && !edge.kind.is_import()
    }

    pub fn affected(&self) -> impl Iterator<Item = FileId> {
        (0..self.graph.roles.len()).filter(|&file| self.first_visits[file].is_some())
    }

    pub fn chain(&self, file: FileId) -> Option<Chain> {
        let (mut visit, mut steps) = (self.visits[self.first_visits[file]?], Vec::new());
        while let Some((previous, kind)) = visit.previous {
            visit = self.visits[previous];
            if !self.graph.is_hub(visit.vertex) {
                steps.push((kind, self.graph.path(visit.vertex).into()));
            }
        }
        Some(Chain { steps, cause: visit.cause })
    }
}

/// Whether trouble at this visit's vertex passes to the user at the other end of `edge`.
fn carries(visit: &Visit, edge: &Edge) -> bool {
    match (visit.cause, visit.previous) {
        (Cause::Changed | Cause::Deleted, None) => true,
        (Cause::Regenerated, None) => edge.kind != LinkKind::MayUse,
        (Cause::Unparsed, _) => edge.kind.is_import(),
        _ => edge.is_transitive,
    }
}
