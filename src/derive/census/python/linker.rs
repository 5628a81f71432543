//! Building the graph from what each Python file, script and setting says.

use std::rc::Rc;

use anyhow::Result;
use bstr::{BString, ByteSlice};
use itertools::Itertools;

use super::entry_points::EntryPoints;
use super::evidence::Evidence;
use super::frameworks::{self, SET_UP_FILES};
use super::guesses::{Guesses, Surroundings, has_no_extension, is_script};
use super::modules::{Modules, is_source, slashed, top_package};
use super::pytest::Pytest;
use super::roles::{EXAMPLE_PROMPT, roles_under};
use crate::config::census::Census;
use crate::derive::census::graph::{Graph, Role, Standing, standings};
use crate::derive::census::link::{FileId, Link, LinkKind, Members, Needs, Target};
use crate::derive::census::paths::{folder_of, folders_above, follow, join};
use crate::derive::census::runtime::Runtime;
use crate::derive::python::references::{Habits, References};
use crate::derive::python::{Cache, Facts};
use crate::repo::{Mode, Repo, Snapshot};

/// A larger file is no script that a person wrote.
const MAX_SCRIPT_BYTES: usize = 1 << 20;

struct Linker<'a, 's> {
    repo: &'a Repo,
    cache: &'a Cache<'a>,
    settings: &'a Census,
    runtime: &'a Runtime,
    evidence: &'a Evidence<'a>,
    around: Surroundings<'a>,
    /// For each file that is a source.
    facts: Vec<Option<&'a Facts>>,
    graph: Graph<'s>,
}

pub fn graph<'s>(
    repo: &Repo,
    cache: &Cache,
    settings: &Census,
    snapshot: &'s Snapshot,
    test_files: &[FileId],
    runtime: &Runtime,
) -> Result<Graph<'s>> {
    let files = snapshot.entries().enumerate().filter(|(_, it)| it.is_file() && is_source(it.path));
    let (sources, blobs): (Vec<_>, Vec<_>) = files.map(|(id, it)| (id, it.id)).unzip();
    let mut facts = vec![None; snapshot.entries().len()];
    sources.iter().zip(cache.facts(&blobs)?).for_each(|(&id, it)| facts[id] = Some(it));

    let pytest = Pytest::load(repo, snapshot, &settings.tests)?;
    let nested = Pytest::nested(repo, snapshot, pytest.as_ref())?;
    let all = || pytest.iter().chain(&nested);
    let mut entry_points = EntryPoints::load(repo, snapshot, settings)?;
    entry_points.preloaded.extend(all().flat_map(Pytest::preloaded).map(|it| slashed(&it)));
    let mut roots = vec![BString::from(settings.tests.as_str())];
    roots.extend(all().flat_map(Pytest::import_roots));
    let evidence = Evidence::of_all_paths(
        snapshot,
        Modules::anywhere(snapshot, &settings.import_roots, roots),
    );

    let roles = roles_under(pytest.as_ref(), &nested, repo, cache, settings, snapshot, test_files)?;
    let graph = Graph::new(snapshot, roles, is_source);
    let namesakes = Rc::clone(&graph.namesakes);
    let around = Surroundings {
        snapshot,
        modules: &evidence.modules,
        namesakes: &namesakes,
        entry_points: &entry_points,
    };
    let mut linker =
        Linker { repo, cache, settings, runtime, evidence: &evidence, around, facts, graph };
    for (id, facts) in linker.sources() {
        linker.add_source(id, facts, linker.graph.roles[id] != Role::Other);
    }
    linker.add_set_up();
    linker.add_examples(all().any(Pytest::runs_docstrings))?;
    linker.add_exports();
    linker.add_symbolic_links()?;
    linker.add_scripts()?;
    linker.add_django_settings();
    linker.add_conventions();
    Ok(linker.graph)
}

impl<'a> Linker<'a, '_> {
    fn sources(&self) -> Vec<(FileId, &'a Facts)> {
        self.facts.iter().enumerate().filter_map(|(id, facts)| Some((id, (*facts)?))).collect()
    }

    fn add(&mut self, from: FileId, kind: LinkKind, to: FileId) {
        self.graph.add(from, Link { kind, target: Target::File(to) }, Needs::Code);
    }

    fn add_source(&mut self, id: FileId, facts: &Facts, runs_commands: bool) {
        let (Surroundings { snapshot, modules, .. }, path) = (self.around, self.graph.path(id));
        let says = facts.references();
        let mut links: Vec<_> = self.runtime.links(snapshot, path).collect();
        self.evidence.links(path, facts, |link| links.push(link));
        links.extend(Guesses::new(self.around, id, runs_commands).in_python(&says));
        if says.habits.installs_apps {
            links.extend(frameworks::installed_apps(snapshot, modules, path, &says));
        }
        let package = top_package(snapshot, &self.settings.import_roots, path);
        if self.graph.roles[id] == Role::Other && package.is_some() {
            links.iter_mut().for_each(leave_out_tests);
        }
        if self.graph.roles[id] != Role::Test && frameworks::reads_package_data(&says) {
            let data = package.map(|folder| Target::Folder(folder.into(), Members::Data));
            links.extend(data.map(|target| Link { kind: LinkKind::MayUse, target }));
        }
        self.add_paths_and_imports(id, links, says.habits);
        modules.package_of(path).into_iter().for_each(|it| self.add(id, LinkKind::InPackage, it));
        self.graph.unparsed.extend(facts.syntax_error.as_ref().map(|_| id));
    }

    /// Decides which of a file's paths are only data. None is if the file runs code. Otherwise
    /// what it reads is, and so is the rest of a folder, unless a helper could be running that.
    fn add_paths_and_imports(&mut self, from: FileId, links: Vec<Link>, habits: Habits) {
        let is_runner = |link: &Link| match link.target {
            Target::File(to) if link.kind.is_import() && self.graph.roles[to] == Role::Support => {
                self.facts[to].is_some_and(|facts| facts.references().habits.runs_code)
            }
            _ => false,
        };
        let reads_folders = habits.reads_files && !habits.runs_code && !links.iter().any(is_runner);
        for link in links {
            let is_one_of_many =
                !matches!(link.target, Target::File(_)) || link.kind == LinkKind::Opened;
            let needs = match link.kind {
                kind if kind.is_import() || habits.runs_code => Needs::Code,
                LinkKind::Reads => Needs::Text,
                _ if is_one_of_many && reads_folders => Needs::Text,
                _ => Needs::CodeUnlessTest,
            };
            self.graph.add(from, link, needs);
        }
    }

    /// What runs before each test.
    fn add_set_up(&mut self) {
        let Surroundings { snapshot, modules, entry_points, .. } = self.around;
        let tests = self.graph.runnable().collect_vec();
        for tests in tests.chunk_by(|&a, &b| {
            folder_of(snapshot.numbered(a).path) == folder_of(snapshot.numbered(b).path)
        }) {
            let path = self.graph.path(tests[0]);
            let above =
                folders_above(path).flat_map(|folder| SET_UP_FILES.map(|it| join(folder, it)));
            let above =
                above.filter_map(|it| Some((LinkKind::RunsUnder, snapshot.number_of(&it)?)));
            let plugins =
                entry_points.preloaded.iter().flat_map(|it| modules.longest_near(it, path));
            for (kind, to) in above.chain(plugins.map(|it| (LinkKind::RunsWith, it))) {
                tests.iter().for_each(|&test| self.add(test, kind, to));
            }
        }
    }

    /// The lines of a file's examples make a program of their own.
    fn add_examples(&mut self, in_tests_too: bool) -> Result<()> {
        for id in self.graph.runnable().collect_vec() {
            if in_tests_too || self.graph.roles[id] == Role::Examples {
                let text = self.repo.blob(self.around.snapshot.numbered(id).id)?;
                let code = text.lines_with_terminator().map(<[u8]>::trim_ascii_start);
                let code = code.filter_map(|line| {
                    line.strip_prefix(EXAMPLE_PROMPT).or(line.strip_prefix(b"... "))
                });
                let program = self.repo.plan_blob(bstr::concat(code))?;
                self.add_source(id, self.cache.facts(&[program])?[0], true);
            }
        }
        Ok(())
    }

    /// No other file can use the variables of a test or of a `conftest.py` without naming it.
    fn add_exports(&mut self) {
        let sources = self.sources().into_iter().filter(|(id, _)| self.graph.is_imported(*id));
        for (id, facts) in sources.collect_vec() {
            for link in Guesses::new(self.around, id, false).in_exports(&facts.references()) {
                self.graph.add(id, link, Needs::CodeUnlessTest);
            }
        }
    }

    /// A symbolic link stands for what it points to.
    fn add_symbolic_links(&mut self) -> Result<()> {
        let snapshot = self.around.snapshot;
        for (id, file) in snapshot.entries().enumerate().filter(|(_, it)| it.mode == Mode::Symlink)
        {
            let text = self.repo.blob(file.id)?;
            let path = follow(folder_of(file.path), &text.to_str_lossy());
            let Some(path) = path.filter(|_| !text.starts_with(b"/")) else { continue };
            let target =
                snapshot.number_of(&path).map_or(Target::Folder(path, Members::All), Target::File);
            self.graph.add(id, Link { kind: LinkKind::MayUse, target }, Needs::Code);
        }
        Ok(())
    }

    /// Only a script that something uses is read, and it may use another.
    fn add_scripts(&mut self) -> Result<()> {
        let files = self.around.snapshot.entries().enumerate();
        let mut unread = files
            .filter(|(_, it)| is_script(it) || it.is_file() && has_no_extension(it))
            .collect_vec();
        loop {
            let used = unread.extract_if(.., |(id, _)| self.graph.is_used(*id)).collect_vec();
            if used.is_empty() {
                return Ok(());
            }
            for (id, file) in used {
                let text = self.repo.blob(file.id)?;
                let interpreter = text.lines().next().and_then(|line| line.strip_prefix(b"#!"));
                if interpreter.is_some_and(|line| line.contains_str("python")) {
                    self.add_source(id, self.cache.facts(&[file.id])?[0], true);
                } else if (interpreter.is_some() || is_script(&file))
                    && text.len() <= MAX_SCRIPT_BYTES
                {
                    for link in Guesses::new(self.around, id, true).in_script(&text.to_str_lossy())
                    {
                        self.graph.add(id, link, Needs::Code);
                    }
                }
            }
        }
    }

    /// Django's settings are often named only in the environment of a job. So a test whose set-up
    /// names none runs with all that there are.
    fn add_django_settings(&mut self) {
        let sources = self.sources();
        let with = |is_wanted: &dyn Fn(&[u8], &References) -> bool| {
            let files =
                sources.iter().filter(|it| is_wanted(self.graph.path(it.0), &it.1.references()));
            files.map(|it| it.0).collect_vec()
        };
        let settings = with(&|_, says| says.habits.is_settings);
        if settings.is_empty() {
            return;
        }
        let variants = with(&frameworks::may_extend_settings);
        let set_ups = self.graph.runnable().into_group_map_by(|&test| self.graph.set_up(test));
        for (set_up, tests) in set_ups.into_iter().sorted() {
            let standings = standings(&self.graph, set_up.iter().copied());
            let is_named = |it: &FileId| standings[*it] == Standing::Run || set_up.contains(it);
            if !settings.iter().any(is_named) {
                for (&to, &test) in settings.iter().chain(&variants).cartesian_product(&tests) {
                    self.add(test, LinkKind::RunsWith, to);
                }
            }
        }
    }

    /// Gives the sources that no program is seen to run to whatever most likely does, so that a
    /// change to what they import counts too. That a test loads one for itself says nothing of
    /// how the program finds it.
    fn add_conventions(&mut self) {
        let snapshot = self.around.snapshot;
        let sources = self.sources().into_iter().map(|it| it.0).collect_vec();
        let in_tests = standings(&self.graph, self.graph.runnable());
        let program = sources.iter().copied().filter(|&id| {
            self.graph.roles[id] == Role::Other
                && in_tests[id] == Standing::Run
                && !frameworks::is_in_searched_folder(self.graph.path(id))
        });
        let in_program = standings(&self.graph, program);
        for id in sources.into_iter().filter(|&id| in_program[id] != Standing::Run) {
            let path = self.graph.path(id);
            if self.graph.roles[id] != Role::Test && frameworks::is_in_searched_folder(path) {
                let package = top_package(snapshot, &self.settings.import_roots, path);
                let package = package.filter(|_| {
                    self.graph.roles[id] == Role::Other || self.settings.tests.is_root()
                });
                let start =
                    package.and_then(|folder| snapshot.number_of(&join(folder, "__init__.py")));
                start.into_iter().for_each(|start| self.add(start, LinkKind::Discovers, id));
            }
        }
    }
}

/// A package that only names a folder, such as `"tests/unit"`, does not need the tests in it.
fn leave_out_tests(link: &mut Link) {
    if let Target::Folder(_, members @ Members::All) = &mut link.target {
        *members = Members::NoTests;
    }
}
