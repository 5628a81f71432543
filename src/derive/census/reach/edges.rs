//! Building the graph from what each file says.

use std::collections::hash_map::Entry;

use anyhow::Result;
use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::resolve::{folders_above, is_python};
use super::super::select::Selector;
use super::entry_points::EntryPoints;
use super::index::{Index, Node};
use super::mentions::{Mentions, Set, Use};
use super::{Edge, Graph, Reason};
use crate::derive::python::Facts;
use crate::repo::Snapshot;

/// A larger file is no script that a person wrote.
const MAX_SCRIPT_BYTES: usize = 1 << 20;

struct Builder<'s> {
    selector: &'s Selector<'s>,
    graph: Graph<'s>,
    entry_points: EntryPoints,
    hubs: FxHashMap<(Set, Reason), Node>,
    /// The scripts that something uses, and those of them that have not been read yet.
    scripts: FxHashSet<Node>,
    unread: Vec<Node>,
}

impl<'s> Graph<'s> {
    pub fn build(selector: &'s Selector, snapshot: &'s Snapshot) -> Result<Self> {
        let index = Index::new(snapshot, selector.layout.settings);
        let sources =
            index.files.iter().zip(0..).filter(|(it, _)| it.is_file() && is_python(it.path));
        let (ids, sources): (Vec<_>, Vec<Node>) = sources.map(|(it, node)| (it.id, node)).unzip();
        let uses = vec![Vec::new(); index.files.len()];
        let mut builder = Builder {
            selector,
            graph: Graph { index, uses, runnable: Vec::new(), unparsed: Vec::new() },
            entry_points: EntryPoints::load(selector.project.repo, snapshot)?,
            hubs: FxHashMap::default(),
            scripts: FxHashSet::default(),
            unread: Vec::new(),
        };
        let sources: Vec<_> = sources.into_iter().zip(selector.cache.facts(&ids)?).collect();
        sources.iter().for_each(|&(node, facts)| builder.add_source(node, facts));
        builder.add_exports(&sources);
        builder.add_links()?;
        while let Some(script) = builder.unread.pop() {
            builder.add_script(script)?;
        }
        Ok(builder.graph)
    }
}

impl<'s> Builder<'s> {
    fn mentions(&self, node: Node) -> Mentions<'_, 's> {
        let is_test = self.selector.layout.is_test_file(self.graph.index.path(node));
        let runs_commands = is_test || self.scripts.contains(&node);
        Mentions::new(&self.graph.index, node, &self.entry_points, runs_commands)
    }

    fn add_source(&mut self, node: Node, facts: &Facts) {
        let (layout, index) = (&self.selector.layout, &self.graph.index);
        let path = index.path(node);
        let mut uses = self.mentions(node).in_python(&facts.references);
        let mut add = |reason, to: Node| uses.push((reason, Use::File(to)));
        index.package_of(path).into_iter().for_each(|it| add(Reason::InPackage, it));
        let opened = layout.runtime.opened_by(path).filter_map(|it| index.file(it.as_bytes()));
        opened.for_each(|it| add(Reason::Opened, it));
        if layout.is_runnable(path) {
            let conftests = folders_above(path).map(|it| [it, b"/conftest.py"].concat());
            let conftests = conftests.filter_map(|it| index.file(it.trim_start_with(|c| c == '/')));
            conftests.for_each(|it| add(Reason::Conftest, it));
            let plugins = self.entry_points.preloaded.iter().flat_map(|it| index.module(it, path));
            plugins.for_each(|it| add(Reason::Plugin, it));
            self.graph.runnable.push(node);
        }
        self.graph.unparsed.extend(facts.syntax_error.as_ref().map(|_| node));
        self.connect(node, uses);
    }

    /// No other file can use the variables of a test or of a `conftest.py` without naming it.
    fn add_exports(&mut self, sources: &[(Node, &Facts)]) {
        let mut is_named = vec![false; self.graph.uses.len()];
        for (from, edges) in self.graph.uses.iter().enumerate() {
            let named = edges.iter().filter(|it| it.to != from && it.reason != Reason::Conftest);
            named.for_each(|edge| is_named[edge.to] = true);
        }
        for &(node, facts) in sources.iter().filter(|(node, _)| is_named[*node]) {
            self.connect(node, self.mentions(node).in_exports(&facts.references));
        }
    }

    /// A symbolic link stands for what it points to.
    fn add_links(&mut self) -> Result<()> {
        for node in self.graph.index.links().collect::<Vec<_>>() {
            let target = self.selector.project.repo.blob(self.graph.index.files[node].id)?;
            let uses = self.mentions(node).in_link(&target.to_str_lossy());
            self.connect(node, uses);
        }
        Ok(())
    }

    fn add_script(&mut self, node: Node) -> Result<()> {
        let id = self.graph.index.files[node].id;
        let text = self.selector.project.repo.blob(id)?;
        let first_line = text.lines().next().unwrap_or_default();
        let is_script = self.graph.index.is_script(node) || first_line.starts_with(b"#!");
        let uses = if !is_script || text.len() > MAX_SCRIPT_BYTES {
            Vec::new()
        } else if first_line.starts_with(b"#!") && first_line.contains_str("python") {
            self.mentions(node).in_python(&self.selector.cache.facts(&[id])?[0].references)
        } else {
            self.mentions(node).in_script(&text.to_str_lossy())
        };
        self.connect(node, uses);
        Ok(())
    }

    fn connect(&mut self, from: Node, uses: Vec<(Reason, Use)>) {
        self.graph.uses[from].reserve(uses.len());
        for (reason, used) in uses {
            let to = match used {
                Use::File(node) => node,
                Use::Set(set) => self.hub(set, reason),
            };
            if self.graph.index.may_be_script(to) && self.scripts.insert(to) {
                self.unread.push(to);
            }
            self.graph.uses[from].push(Edge { to, reason });
        }
    }

    fn hub(&mut self, set: Set, reason: Reason) -> Node {
        let entry = match self.hubs.entry((set, reason)) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(entry) => entry,
        };
        let files = entry.key().0.files(&self.graph.index);
        let hub = *entry.insert(self.graph.uses.len());
        self.graph.uses.push(Vec::new());
        self.connect(hub, files.into_iter().map(|file| (reason, Use::File(file))).collect());
        hub
    }
}
