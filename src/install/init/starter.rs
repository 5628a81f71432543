//! The first `.trueup.yml`: what the layout calls for, less whatever would refuse the next commit.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;

use super::likely_generators;
use super::survey::Survey;
use super::yaml_text::{many, one};
use crate::config::Config;
use crate::config::census::Census;
use crate::config::inventory::Inventory;
use crate::config::isolation::Isolation;
use crate::config::profiles::Profiles;
use crate::derive::{Feature, Gates, Planner, Project, census};
use crate::glob::Globs;
use crate::locks;
use crate::repo::Snapshot;
use crate::text::{counted, file_name, first_few, printable};

const HEADER: &str = "\
# The files that trueup keeps true in every commit. A section that is present is on.
# After a change here, run `trueup init` again. `trueup schema` describes every key.
";

/// The router is used whenever it is tracked, so turning it off takes a path that is not.
const NO_ROUTER: &str =
    "router: none  # the router cannot be read: delete this line, and `trueup check` shows why";

pub struct Starter {
    pub text: String,
    /// What the repository was seen to hold, a phrase for each kind of thing.
    pub found: Vec<String>,
    /// Features that the layout calls for but that had to stay off, each with the reason.
    pub held_back: Vec<String>,
}

struct Section {
    feature: Feature,
    comment: &'static str,
    settings: Vec<String>,
    is_on: bool,
}

impl Starter {
    /// Tries each section on the project, whose configuration it uses as scratch space.
    pub fn fit(project: &mut Project) -> Result<Self> {
        let survey = Survey::of(&project.snapshot);
        let proposals = [inventory, census, isolation, profiles];
        let sections = proposals.iter().filter_map(|propose| propose(&survey, &project.snapshot));
        let mut sections: Vec<_> = sections.collect();

        let mut held_back = Vec::new();
        for section in sections.iter_mut().filter(|section| section.is_on) {
            section.add_likely_router(project)?;
            let Some(objection) = section.objection(project)? else { continue };
            let mut what = format!("`{}`", section.feature);
            section.is_on = false;
            if section.feature == Feature::Census {
                section.settings.push(NO_ROUTER.into());
                section.is_on = section.objection(project)?.is_none();
                match section.is_on {
                    true => what = "the routing gate".into(),
                    false => drop(section.settings.pop()),
                }
            }
            held_back
                .push(format!("{what} stays off, since it would refuse a commit: {objection}"));
        }
        let sections = sections.iter().map(Section::render).join("");
        let counts = survey.tests.counts.iter();
        let mut found = counts
            .map(|(language, files)| counted(*files, &format!("{language} test file")))
            .collect_vec();
        let paths = project.snapshot.entries().map(|entry| entry.path);
        let locks = paths.filter(|path| locks::is_lock_file(path)).map(printable).collect_vec();
        if !locks.is_empty() {
            found.push(format!("{}: {}", counted(locks.len(), "lock file"), first_few(&locks)));
        }
        let rules = rules(&project.snapshot, &mut found);
        let likely = likely_generators::find(project)?;
        if !likely.is_empty() {
            let sources = first_few(likely.iter().map(|it| &it.evidence).unique());
            found.push(format!(
                "{}, written as comments to turn on: {sources}",
                counted(likely.len(), "likely generator")
            ));
        }
        let generators = likely_generators::render(&likely);
        Ok(Self { text: format!("{HEADER}{generators}{rules}{sections}"), found, held_back })
    }
}

impl Section {
    fn lines(&self) -> impl Iterator<Item = String> {
        let settings = self.settings.iter().map(|setting| format!("  {setting}"));
        [format!("{}:", self.feature)].into_iter().chain(settings)
    }

    fn render(&self) -> String {
        let prefix = if self.is_on { "" } else { "# " };
        let lines = self.lines().map(|line| format!("{prefix}{line}\n")).join("");
        format!("\n# {}\n{lines}", self.comment)
    }

    fn add_likely_router(&mut self, project: &Project) -> Result<()> {
        let router = self.config()?.census.and_then(|it| census::likely_router(project, &it));
        self.settings.extend(router.map(|path| one("router", &path)));
        Ok(())
    }

    fn config(&self) -> Result<Config> {
        Config::parse(self.lines().join("\n").as_bytes())
    }

    /// Why a commit would be refused with this section on. The routing gate's faults are no
    /// reason, since its baseline will accept them.
    fn objection(&self, project: &mut Project) -> Result<Option<String>> {
        project.config = self.config()?;
        let gates = if self.feature == Feature::Census { Gates::Skip } else { Gates::Run };
        let plan = Planner::new(project.repo, gates).plan(project).and_then(|it| it.complete());
        Ok(match plan {
            Ok(plan) => plan
                .faults
                .first()
                .map(|(_, it)| format!("{}: {}", printable(&it.path), it.message)),
            Err(error) => Some(format!("{error:#}")),
        })
    }
}

/// Where no tests were recognised, it is an example to fill in.
fn inventory(survey: &Survey, snapshot: &Snapshot) -> Option<Section> {
    let (standard, tests) = (Inventory::default(), &survey.tests);
    // A count that is already committed has readers, so it goes on counting the same files.
    let is_in_use = snapshot.get(&standard.output).is_some()
        && snapshot.matching(&standard.include).next().is_some();
    let settings = if is_in_use {
        vec![one("output", &standard.output), many("include", standard.include.patterns())]
    } else if tests.include.is_empty() {
        vec![one("output", &standard.output), many("include", ["tests/**/*.test.js"])]
    } else {
        // Inside a package the file would be shipped with it.
        let folder = survey.test_folder.as_deref().unwrap_or(".github");
        let output = one("output", &format!("{folder}/test-inventory.json"));
        let exclude = (!tests.exclude.is_empty()).then(|| many("exclude", &tests.exclude));
        [output, many("include", &tests.include)].into_iter().chain(exclude).collect()
    };
    let comment = "The number of test files, for CI to notice when some stop running.";
    let is_on = is_in_use || !tests.include.is_empty();
    Some(Section { feature: Feature::Inventory, comment, settings, is_on })
}

fn census(survey: &Survey, snapshot: &Snapshot) -> Option<Section> {
    let tests = survey.python_tests.as_ref()?;
    if survey.import_roots.is_empty() {
        return None;
    }
    let standard = Census::default();
    let is_tracked = |pattern: &&str| snapshot.under(pattern.trim_end_matches("/**")).len() > 0;
    let mut watch: BTreeSet<_> = standard.watch.patterns().filter(is_tracked).collect();
    watch.extend(survey.source_patterns.iter().map(String::as_str));
    let roots = survey.import_roots.iter().map(|root| if root.is_empty() { "." } else { root });
    Some(Section {
        feature: Feature::Census,
        comment: "Which sources each folder of tests consumes; `trueup select` picks tests by it.",
        settings: vec![
            one("output", standard.output.as_ref()?),
            one("tests", if tests.is_empty() { "." } else { tests }),
            many("watch", watch),
            many("import_roots", roots),
        ],
        is_on: true,
    })
}

/// Offered to every Python project, but on only where an allowlist shows that it is wanted.
fn isolation(survey: &Survey, snapshot: &Snapshot) -> Option<Section> {
    let tests =
        survey.test_folder.as_ref().filter(|_| survey.test_folder == survey.python_tests)?;
    let standard = Isolation::default().allowlist;
    let allowlist = standard.replacen("tests", tests, 1);
    Some(Section {
        feature: Feature::Isolation,
        comment: "A gate against tests that change process-wide state; `trueup isolation baseline` starts it.",
        settings: vec![
            many("include", [&*format!("{tests}/**/*.py")]),
            one("allowlist", &allowlist),
        ],
        is_on: snapshot.under(&allowlist).len() > 0,
    })
}

fn profiles(_: &Survey, snapshot: &Snapshot) -> Option<Section> {
    let standard = Profiles::default().include;
    let is_test_data = |pattern: &&str| {
        let folder = Globs::built_in(&[pattern]);
        snapshot.matching(&standard).any(|file| folder.is_match(file.path))
    };
    // Tests keep profiles that are broken, or copies, on purpose.
    let exclude =
        ["{test,tests}/**", "**/fixtures/**"].into_iter().filter(is_test_data).collect_vec();
    let exclude = (!exclude.is_empty()).then(|| many("exclude", exclude));
    snapshot.matching(&standard).next().map(|_| Section {
        feature: Feature::Profiles,
        comment: "A gate against agent profiles that do not parse or that share an id.",
        settings: [many("include", standard.patterns())].into_iter().chain(exclude).collect(),
        is_on: true,
    })
}

/// A chart's version must rise with every change to it, so parallel branches nearly always collide.
fn rules(snapshot: &Snapshot, found: &mut Vec<String>) -> &'static str {
    let charts = snapshot.entries().filter(|it| file_name(it.path) == b"Chart.yaml").count();
    if charts == 0 {
        return "";
    }
    found.push(counted(charts, "Helm chart"));
    "
# When two branches raise a chart's version, both raises count.
merge:
  - paths: [\"**/Chart.yaml\"]
    rules: {/version: bump}
"
}
