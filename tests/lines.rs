//! The `lines` driver: properties over generated files.

use fastrand::Rng;
use itertools::Itertools;
use trueup::merge::{Context, Driver};

/// A file's path, and how it writes an entry with a name and a value.
type Kind = (&'static str, fn(u32, u32) -> String);

const KINDS: [Kind; 4] = [
    ("requirements.txt", |name, value| format!("pkg-{name}=={value}  # für {name}\n")),
    ("requirements/ci.txt", |name, value| {
        format!("pkg{name}=={value} \\\n    --hash=sha256:{name}x{value}\n    # via app{name}\n")
    }),
    (".gitmodules", |name, value| {
        format!("[submodule \"m{name}\"]\n\tpath = m{name}\n\turl = ../m{name}-{value}.git\n")
    }),
    ("web/.gitignore", |name, _| format!("# 出力 {name}\n/out-{name}\n")),
];

/// Adds entries, and edits or deletes those whose name has this side's parity.
fn change(base: &[(u32, u32)], side: u32, rng: &mut Rng) -> Vec<(u32, u32)> {
    let mut entries = base.to_vec();
    entries.retain_mut(|(name, value)| {
        let is_own = *name > 0 && *name % 2 == side;
        *value += u32::from(is_own && rng.bool());
        !is_own || rng.u8(..4) > 0
    });
    for name in (100 * (side + 1)..).take(rng.usize(..3)) {
        entries.insert(rng.usize(1..=entries.len()), (name, 1));
    }
    entries
}

#[test]
fn changes_to_different_entries_all_arrive() {
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let (path, entry) = rng.choice(KINDS).unwrap();
        let (mark, newline) = rng.choice([("", "\n"), ("\u{feff}", "\r\n")]).unwrap();
        let write = |entries: &[(u32, u32)]| {
            let text: String = entries.iter().map(|&(name, value)| entry(name, value)).collect();
            mark.to_owned() + &text.replace('\n', newline)
        };
        let base = (0..6).map(|name| (name, 1)).collect_vec();
        let [ours, theirs] = [0, 1].map(|side| change(&base, side, rng));
        let is_owned = |name: u32, side| if name < 100 { name % 2 == side } else { true };
        let own = |all: &[(u32, u32)], side| {
            all.iter().copied().filter(|it| is_owned(it.0, side)).collect_vec()
        };
        let expected = write(&[own(&ours, 0), own(&theirs, 1)].concat());
        let [base, ours, theirs] = [&base, &ours, &theirs].map(|entries| write(entries));
        for (one, another) in [(&ours, &theirs), (&theirs, &ours)] {
            let inputs = format!("seed {seed}\n{base}=====\n{one}=====\n{another}=====");
            let [o, a, b] = [&base, one, another].map(String::as_bytes);
            let merged = Driver::for_path(path).unwrap().merge(o, a, b, &Context::new(path));
            let merged = merged.unwrap_or_else(|error| panic!("{inputs}\n{error}")).merged;
            let merged = String::from_utf8(merged).unwrap();
            let lines =
                |text: &str| text.split_inclusive('\n').map(String::from).sorted().collect_vec();
            assert_eq!(lines(&merged), lines(&expected), "{inputs}\n{merged}");
        }
    }
}
