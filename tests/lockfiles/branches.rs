//! Pairs of branches that the real managers made, merged with and without approval.
//!
//! `.ci/install-locks` installs the programs. `TRUEUP_SEED=N` tries other packages and branches,
//! and with it every pair is merged.

use std::collections::{BTreeMap, BTreeSet};
use std::env;

use fastrand::Rng;
use itertools::Itertools;

use super::managers::{self, Dependency, Manager, Manifest};
use super::registry::{LATEST, NAMES, Registry};
use crate::sandbox::{Run, Sandbox};

/// How many pairs are checked of those that merge by structure, and of those that need the manager.
const PAIRS: usize = 4;

/// The minor versions of each package.
type Versions = BTreeMap<&'static str, BTreeSet<u8>>;

#[derive(Clone, Copy, Debug)]
enum Edit {
    Add(&'static str, u8, usize),
    Remove(&'static str),
    /// In the manifest if the package is pinned there, and otherwise in the lock file alone.
    SetVersion(&'static str, u8),
    Regroup(&'static str, usize),
    Override(&'static str, u8),
}

struct Branch {
    name: String,
    edit: Edit,
    versions: Versions,
}

struct Repository {
    sandbox: Sandbox,
    registry: Registry,
    manager: &'static Manager,
}

impl Repository {
    fn run(&self, lines: &str) -> Run {
        self.sandbox.run(&format!(". ~/settings; {lines}"))
    }

    #[track_caller]
    fn sh(&self, lines: &str) -> String {
        self.sandbox.sh(&format!(". ~/settings; {lines}"))
    }

    fn lock(&self, manifest: &Manifest, moved: &str) {
        self.sh("rm -f pkg*.go");
        for (path, text) in (self.manager.files)(manifest, &self.registry.address) {
            self.sandbox.write(&path, text);
        }
        self.sh(&format!("MOVED={moved}; {}", self.manager.lock));
    }

    fn unpin(&self, name: &str) {
        self.sh(&format!("NAME={name}\n{}", self.manager.unpin));
    }

    /// A package that is not pinned gets its version through a pin that is then taken out.
    fn edit(&self, mut manifest: Manifest, edit: Edit) {
        let dependencies = &mut manifest.dependencies;
        match edit {
            Edit::Add(name, minor, group) => {
                dependencies.insert(name, Dependency { pin: None, group });
                return self.edit(manifest, Edit::SetVersion(name, minor));
            }
            Edit::Remove(name) => _ = dependencies.remove(name),
            Edit::SetVersion(name, minor) => {
                let mut pinned = manifest.clone();
                let own = pinned.dependencies.entry(name);
                let old = own.or_insert(Dependency { pin: None, group: 0 }).pin.replace(minor);
                self.lock(&pinned, name);
                if old.is_some() {
                    return;
                }
                self.unpin(name);
            }
            Edit::Regroup(name, group) => dependencies.get_mut(name).unwrap().group = group,
            Edit::Override(name, minor) => _ = manifest.overrides.insert(name, minor),
        }
        self.lock(&manifest, "");
    }

    /// Read without trueup: every format has a package's version right after its name.
    fn versions(&self) -> Versions {
        let text = self.sandbox.read(self.manager.lock_files[0]);
        let joints = [
            "\",\n\"version\":\"",
            "\":{\n\"version\":\"",
            "\"\nversion=\"",
            "@npm:",
            "@",
            "v",
            "-",
        ];
        let text = text.replace([' ', '\t'], "");
        let text = text
            .lines()
            .filter(|line| !line.ends_with("\":") || line.contains("resolution"))
            .join("\n");
        let minors = |name: &str| {
            let rests = text.match_indices(name).map(|(at, _)| &text[at + name.len()..]);
            let versions = rests.flat_map(|rest| joints.map(|joint| rest.strip_prefix(joint)));
            versions.filter_map(|it| it?.strip_prefix("1.")?[..1].parse().ok()).collect()
        };
        NAMES.into_iter().map(|name| (name, minors(name))).collect()
    }

    fn merge(&self, ours: &Branch, theirs: &Branch) -> Run {
        let (ours, theirs) = (&ours.name, &theirs.name);
        self.run(&format!(
            "git reset -q --hard; git checkout -q --detach {ours}; git merge --no-edit {theirs}"
        ))
    }

    fn has_conflict_beside_the_lock(&self) -> bool {
        let paths = self.sh("git diff --name-only --diff-filter=U");
        paths.lines().any(|path| !self.manager.lock_files.contains(&path))
    }

    fn assert_right(&self, base: &Versions, sides: [&Branch; 2], what: &str) {
        let merged = self.versions();
        let Manager { check, lock, .. } = self.manager;
        let Run { code, stdout, stderr } =
            self.run(&format!("{check}; {lock}; git diff --exit-code"));
        assert_eq!(code, 0, "{what}\n{stdout}{stderr}");
        for (name, found) in merged.iter().filter(|(_, found)| !found.is_empty()) {
            let [ours, theirs] = sides.map(|side| &side.versions[name]);
            let is_overridden =
                sides.iter().any(|it| matches!(it.edit, Edit::Override(it, _) if it == *name));
            let upgrade = ours.union(theirs).filter(|it| Some(*it) > base[name].last()).max();
            let holds = match upgrade {
                _ if is_overridden => sides.iter().all(|side| match side.edit {
                    Edit::Override(it, minor) if it == *name => found.contains(&minor),
                    _ => true,
                }),
                Some(upgrade) => {
                    found.last() >= Some(upgrade) || ours.is_empty() || theirs.is_empty()
                }
                None if ours == theirs => found == ours,
                None => true,
            };
            assert!(holds, "{what}: {name} is at {found:?}, from {ours:?} and {theirs:?}");
        }
    }
}

fn are_opposed(base: &Versions, sides: [&Branch; 2]) -> bool {
    NAMES.iter().any(|name| {
        let new = sides.map(|side| side.versions[name].difference(&base[name]).next());
        let goes = |order| {
            new.iter().flatten().any(|new| base[name].iter().any(|old| (*new).cmp(old) == order))
        };
        new.iter().all(Option::is_some)
            && goes(std::cmp::Ordering::Less)
            && goes(std::cmp::Ordering::Greater)
    })
}

fn edits(rng: &mut Rng, base: &Versions, manager: &Manager) -> Vec<Edit> {
    let indirect = NAMES[6..].iter().copied().filter(|name| !base[name].is_empty()).collect_vec();
    let mut edits = vec![
        Edit::Add(NAMES[4], rng.u8(..=LATEST), rng.usize(..3)),
        Edit::Add(NAMES[5], rng.u8(..=LATEST), rng.usize(..3)),
        Edit::Add(rng.choice(&NAMES[6..]).unwrap(), LATEST, rng.usize(..3)),
        Edit::Remove(NAMES[rng.usize(1..4)]),
        Edit::SetVersion(NAMES[0], LATEST),
        Edit::SetVersion(NAMES[0], rng.choice([1, 3]).unwrap()),
        Edit::SetVersion(NAMES[rng.usize(1..4)], rng.u8(3..=LATEST)),
        Edit::Regroup(NAMES[rng.usize(..2)], rng.usize(1..3)),
    ];
    let forced = rng.choice(indirect).map(|name| match manager.has_overrides {
        true => Edit::Override(name, 3),
        false => Edit::SetVersion(name, 3),
    });
    edits.extend(forced);
    edits
}

fn merges_pairs_of_branches(manager: &'static Manager, preparation: &str) {
    let chosen_seed = env::var("TRUEUP_SEED").ok().map(|seed| seed.parse().unwrap());
    let rng = &mut Rng::with_seed(chosen_seed.unwrap_or(1));
    let sandbox = Sandbox::new();
    sandbox.sh(preparation);
    let repository = Repository { registry: Registry::start(&sandbox, rng), sandbox, manager };

    let mut manifest = Manifest::default();
    let direct = NAMES.into_iter().zip([0, 0, 1, 2]);
    manifest
        .dependencies
        .extend(direct.map(|(name, group)| (name, Dependency { pin: Some(2), group })));
    repository.lock(&manifest, "");
    for (name, dependency) in manifest.dependencies.iter_mut().take(2) {
        dependency.pin = None;
        repository.unpin(name);
    }
    repository.lock(&manifest, "");
    repository.sandbox.write(".gitignore", "node_modules\n.yarn\n.pnp.*\n");
    repository.sh(
        "git add -A; trueup init; trueup install; git add -A; git commit -qm base; git tag base",
    );
    let base = repository.versions();
    assert!(NAMES[..4].iter().all(|name| base[name].contains(&2)), "{base:?}");
    let branches = edits(rng, &base, manager).into_iter().enumerate().map(|(index, edit)| {
        let name = format!("branch{index}");
        repository.sh(&format!("git checkout -qb {name} base"));
        repository.edit(manifest.clone(), edit);
        repository.sh("git add -A; git commit -q --allow-empty -m edit");
        Branch { name, edit, versions: repository.versions() }
    });
    let branches = branches.collect_vec();
    let mut pairs = branches.iter().array_combinations::<2>().collect_vec();
    rng.shuffle(&mut pairs);
    pairs.iter_mut().for_each(|pair| pair.rotate_left(rng.usize(..2)));

    let describe = |[ours, theirs]: [&Branch; 2]| format!("{:?} with {:?}", ours.edit, theirs.edit);
    let most = if chosen_seed.is_some() { pairs.len() } else { PAIRS };
    let (mut clean, mut stopped) = (0, Vec::new());
    for &pair in &pairs {
        if clean == most && stopped.len() == most {
            break;
        }
        let merge = repository.merge(pair[0], pair[1]);
        if merge.code == 0 && clean < most {
            repository.assert_right(&base, pair, &format!("unapproved, {}", describe(pair)));
            clean += 1;
        } else if merge.code != 0
            && stopped.len() < most
            && !repository.has_conflict_beside_the_lock()
            && !are_opposed(&base, pair)
        {
            assert!(merge.stderr.contains("trueup trust"), "{}: {}", describe(pair), merge.stderr);
            stopped.push(pair);
        }
    }
    repository.sh("git reset -q --hard; git checkout -q --detach base; trueup trust");
    for &pair in &stopped {
        let merge = repository.merge(pair[0], pair[1]);
        assert_eq!(merge.code, 0, "approved, {}: {}", describe(pair), merge.stderr);
        repository.assert_right(&base, pair, &format!("approved, {}", describe(pair)));
    }
    println!("{}: {clean} by structure, {} by the manager", manager.lock_files[0], stopped.len());
    assert!(!stopped.is_empty(), "no pair needed the manager");
    assert!(!repository.sandbox.home().join("ran").exists(), "a package's script ran");
}

#[test]
#[ignore = "needs npm"]
fn npm() {
    merges_pairs_of_branches(&managers::NPM, "");
}

#[test]
#[ignore = "needs pnpm"]
fn pnpm() {
    merges_pairs_of_branches(&managers::PNPM, "");
}

#[test]
#[ignore = "needs Yarn 1"]
fn yarn_1() {
    merges_pairs_of_branches(&managers::YARN_1, "");
}

#[test]
#[ignore = "needs the latest Yarn, as `yarn-berry`"]
fn later_yarn() {
    let preparation = "mkdir ~/bin; ln -s \"$(command -v yarn-berry)\" ~/bin/yarn";
    merges_pairs_of_branches(&managers::LATER_YARN, preparation);
}

#[test]
#[ignore = "needs Python, for the registry"]
fn cargo() {
    merges_pairs_of_branches(&managers::CARGO, "");
}

#[test]
#[ignore = "needs uv"]
fn uv() {
    merges_pairs_of_branches(&managers::UV, "");
}

#[test]
#[ignore = "needs Poetry"]
fn poetry() {
    merges_pairs_of_branches(&managers::POETRY, "");
}

#[test]
#[ignore = "needs Composer"]
fn composer() {
    merges_pairs_of_branches(&managers::COMPOSER, "");
}

#[test]
#[ignore = "needs Go"]
fn go() {
    merges_pairs_of_branches(&managers::GO, "");
}
