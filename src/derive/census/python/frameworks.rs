//! The files that no code names, because a framework finds them by their place.

use bstr::ByteSlice;

use super::modules::{Modules, is_source, slashed};
use crate::derive::census::link::{Link, LinkKind, Members, Target};
use crate::derive::census::paths::{folder_of, folders_above};
use crate::derive::python::references::References;
use crate::repo::Snapshot;
use crate::text::file_name;

/// Each of these runs before the tests below it.
pub const SET_UP_FILES: [&str; 3] = ["conftest.py", "manage.py", "runtests.py"];

/// Django and Alembic load what is in a folder of such a name.
const SEARCHED_FOLDERS: [&str; 4] = ["management", "migrations", "templatetags", "versions"];

/// Frameworks load the data in a folder of such a name, by names that are not paths.
const DATA_FOLDERS: [&str; 4] = ["fixtures", "locale", "static", "translations"];
const TEMPLATE_FOLDERS: [&str; 2] = ["jinja2", "templates"];
const TEMPLATE_ENDINGS: [&str; 4] = [".j2", ".jinja", ".jinja2", ".mako"];

/// Django and its usual companions look for these in every installed application.
const SEARCHED_MODULES: [&str; 6] = ["admin", "apps", "checks", "models", "signals", "tasks"];

/// With one of these a source reads its package's data by names that are not paths.
const RESOURCE_READERS: [&str; 5] =
    ["importlib/resources", "importlib_resources", "pkg_resources", "pkgutil", "jinja2"];

pub fn is_in_searched_folder(path: &[u8]) -> bool {
    folder_named(&SEARCHED_FOLDERS, path).is_some()
}

/// Whether a framework may load this file, whoever else names it.
pub fn is_found_by_place(path: &[u8]) -> bool {
    match is_source(path) {
        true => is_in_searched_folder(path),
        false => folder_named(&DATA_FOLDERS, path).or(template_folder(path)).is_some(),
    }
}

/// For a template, the folder of those that may extend or include it.
pub fn template_folder(path: &[u8]) -> Option<&[u8]> {
    let is_template = TEMPLATE_ENDINGS.iter().any(|it| path.ends_with_str(it));
    folder_named(&TEMPLATE_FOLDERS, path).or(is_template.then(|| folder_of(path)))
}

fn folder_named<'p>(names: &[&str], path: &'p [u8]) -> Option<&'p [u8]> {
    folders_above(path)
        .filter(|it| names.iter().any(|name| name.as_bytes() == file_name(it)))
        .last()
}

/// As `settings/test.py` does with `from .base import *`.
pub fn may_extend_settings(path: &[u8], says: &References) -> bool {
    path.contains_str("settings") && says.loads.iter().any(|name| name.ends_with("/*"))
}

pub fn reads_package_data(says: &References) -> bool {
    says.imports.iter().any(|name| RESOURCE_READERS.iter().any(|it| name.starts_with(it)))
}

/// What Django finds in each application that a file's strings name, as `shop` or as
/// `shop.apps.ShopConfig`. The data are its templates, fixtures and translations.
pub fn installed_apps(
    snapshot: &Snapshot,
    modules: &Modules,
    file: &[u8],
    says: &References,
) -> Vec<Link> {
    let names = says.dotted.iter().chain(says.words.iter());
    let named = names.flat_map(|name| modules.longest_near(&slashed(name), file));
    let paths = named.map(|id| snapshot.numbered(id).path);
    let apps = paths.filter(|path| matches!(file_name(path), b"__init__.py" | b"apps.py"));
    let mut links = Vec::new();
    for app in apps.map(|path| folder_of(path)) {
        let link = |kind, members| Link { kind, target: Target::Folder(app.into(), members) };
        let starts = SEARCHED_FOLDERS.into_iter().chain(SEARCHED_MODULES);
        links.extend(
            starts.map(|it| link(LinkKind::Discovers, Members::Between(it.into(), ".py".into()))),
        );
        links.push(link(LinkKind::MayUse, Members::Data));
    }
    links
}
