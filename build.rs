//! Derives the version of the cache from the code that fills it, so that a cache
//! written by any other code is never believed and nobody has a number to remember.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// The manifest pins the parser.
const SOURCES: [&str; 2] = ["src", "Cargo.toml"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        hash_contents(Path::new(source), &mut hasher)?;
    }
    println!("cargo::rustc-env=EXTRACTOR_VERSION={:016x}", hasher.finish());
    Ok(())
}

fn hash_contents(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        return fs::read(path).map(|contents| contents.hash(hasher));
    }
    let children = fs::read_dir(path)?.map(|child| Ok(child?.path()));
    let mut children = children.collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children.iter().try_for_each(|child| hash_contents(child, hasher))
}
