//! Which files are run as tests.

use anyhow::Result;
use bstr::{BString, ByteSlice};

use super::modules::is_source;
use super::pytest::Pytest;
use crate::config::census::Census;
use crate::derive::census::graph::Role;
use crate::derive::census::link::FileId;
use crate::derive::census::paths::{folder_of, follow};
use crate::derive::python::Cache;
use crate::repo::{Entry, Repo, Snapshot};
use crate::text::file_name;

pub const EXAMPLE_PROMPT: &[u8] = b">>> ";

/// The role of each file.
pub fn roles(
    repo: &Repo,
    cache: &Cache,
    settings: &Census,
    snapshot: &Snapshot,
    test_files: &[FileId],
) -> Result<Vec<Role>> {
    let pytest = Pytest::load(repo, snapshot, &settings.tests)?;
    let nested = Pytest::nested(repo, snapshot, pytest.as_ref())?;
    roles_under(pytest.as_ref(), &nested, repo, cache, settings, snapshot, test_files)
}

pub fn roles_under(
    pytest: Option<&Pytest>,
    nested: &[Pytest],
    repo: &Repo,
    cache: &Cache,
    settings: &Census,
    snapshot: &Snapshot,
    test_files: &[FileId],
) -> Result<Vec<Role>> {
    let mut roles = vec![Role::Other; snapshot.entries().len()];
    for &id in test_files {
        let path = snapshot.numbered(id).path;
        let by_name = || file_name(path).starts_with(b"test") || path.ends_with(b"_test.py");
        let is_test = settings
            .runnable
            .as_ref()
            .map_or_else(|| pytest.is_none() && by_name(), |it| it.is_match(path));
        roles[id] = if is_test { Role::Test } else { Role::Support };
    }
    if settings.runnable.is_none() {
        for pytest in pytest.into_iter().chain(nested) {
            collect(pytest, repo, cache, snapshot, &mut roles)?;
        }
    }
    Ok(roles)
}

/// Marks the files that pytest runs under these settings.
fn collect(
    pytest: &Pytest,
    repo: &Repo,
    cache: &Cache,
    snapshot: &Snapshot,
    roles: &mut [Role],
) -> Result<()> {
    let (collection, mut reader) =
        (pytest.collection(snapshot, uncollected(cache, snapshot)?), repo.reader());
    let runs_docstrings = pytest.runs_docstrings();
    for (role, file) in roles.iter_mut().zip(snapshot.entries()) {
        let may_have_examples = || {
            let is_module = is_source(file.path)
                && !matches!(file_name(file.path), b"setup.py" | b"__main__.py");
            collection.has_document(file.path)
                || runs_docstrings && is_module && collection.visits(file.path)
        };
        if collection.has_test(file.path) && !is_conftest(&file) {
            *role = Role::Test;
        } else if *role != Role::Test
            && file.is_file()
            && may_have_examples()
            && reader.blob(file.id)?.contains_str(EXAMPLE_PROMPT)
        {
            *role = Role::Examples;
        }
    }
    Ok(())
}

fn is_conftest(file: &Entry) -> bool {
    file.is_file() && file.path.ends_with(b"conftest.py") && file_name(file.path) == b"conftest.py"
}

/// What each `conftest.py` tells pytest to leave out.
fn uncollected(cache: &Cache, snapshot: &Snapshot) -> Result<Vec<BString>> {
    let (files, blobs): (Vec<_>, Vec<_>) =
        snapshot.entries().filter(is_conftest).map(|it| (it.path, it.id)).unzip();
    let patterns = files.into_iter().zip(cache.facts(&blobs)?).flat_map(|(file, facts)| {
        facts.references().uncollected.iter().filter_map(|pattern| follow(folder_of(file), pattern))
    });
    Ok(patterns.map(BString::from).collect())
}
