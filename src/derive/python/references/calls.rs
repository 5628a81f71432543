//! The calls that read a file, list a folder or import a module.

use std::mem;

use ruff_python_ast::{Expr, ExprCall};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::names::{Names, Scope};
use super::paths::{Value, evaluate};
use super::strings::MAX_PATH_BYTES;
use super::walk::Seen;
use super::{Place, Usage, WILDCARDS, fixed_folder, module_path};

/// Whether a function of this name may make a path, use one, or import.
#[rustfmt::skip]
pub fn is_known(name: &str) -> bool {
    matches!(
        name,
        "Path" | "PurePath" | "PosixPath" | "PurePosixPath" | "join" | "joinpath" | "with_name"
            | "open" | "read_text" | "read_bytes" | "copy" | "copy2" | "copyfile" | "copytree"
            | "glob" | "iglob" | "rglob" | "iterdir" | "listdir" | "scandir" | "walk"
            | "import_module" | "__import__" | "iter_modules" | "walk_packages" | "run_module"
    )
}

/// The paths that can be worked out, and the offsets of the strings that only serve a read.
pub fn places(seen: &Seen) -> (Vec<Place>, FxHashSet<TextSize>) {
    let (mut places, mut read, mut extended) = (Vec::new(), FxHashSet::default(), Vec::new());
    let mut whole = TextRange::default();
    for &(expr, scope) in &seen.candidates {
        let used = expr.as_call_expr().and_then(|call| used_path(call, scope, &seen.names));
        // A part of a longer path names nothing by itself.
        let is_part = whole.contains_range(expr.range());
        let named = || Some((evaluate(expr, scope, &seen.names)?, Usage::Named));
        let Some((mut value, mut usage)) = used.or_else(|| (!is_part).then(named)?) else {
            continue;
        };
        whole = expr.range();
        if value.is_open {
            value.text.truncate(value.text.rfind('/').unwrap_or(0));
            usage = Usage::Extended;
            extended.extend(value.strings);
        } else if usage != Usage::Named {
            read.extend(value.strings);
        }
        if value.from_file || !value.text.is_empty() && !value.text.starts_with('/') {
            places.push(Place { from_file: value.from_file, path: value.text, usage });
        }
    }
    extended.iter().for_each(|string| _ = read.remove(string));
    places.sort();
    places.dedup();
    (places, read)
}

fn used_path<'a>(call: &'a ExprCall, scope: Scope, names: &Names<'a>) -> Option<(Value, Usage)> {
    let value = |expr| evaluate(expr, scope, names);
    let argument = |keywords: &[&str]| {
        let mut given = keywords.iter().filter_map(|it| call.arguments.find_argument_value(it, 0));
        value(given.next()?)
    };
    let listed = Usage::Listed(String::new());
    match names.callee(&call.func) {
        (
            "" | "builtins" | "io" | "os" | "codecs" | "tokenize" | "gzip" | "bz2" | "lzma",
            "open",
        )
        | ("tarfile" | "aiofiles" | "Image", "open")
        | ("shutil", "copy" | "copy2" | "copyfile") => {
            Some((argument(&["file", "filename", "path", "src"])?, Usage::Read))
        }
        ("os", "listdir" | "scandir" | "walk") | ("shutil", "copytree") => {
            Some((argument(&["path", "top", "src"])?, listed))
        }
        ("glob", "glob" | "iglob") => {
            let root = call.arguments.find_keyword("root_dir");
            let root = root.map_or(Some(Value::default()), |root| value(&root.value))?;
            let mut pattern = root.join(Some(argument(&["pathname"])?));
            if !pattern.text.contains(WILDCARDS) {
                return Some((pattern, Usage::Read));
            }
            let rest = pattern.text.split_off(fixed_folder(&pattern.text).len());
            let rest =
                if mem::take(&mut pattern.is_open) { "" } else { rest.trim_start_matches('/') };
            Some((pattern, Usage::Listed(rest.into())))
        }
        (_, method) => {
            let pattern = || {
                argument(&["pattern"])
                    .map_or(String::new(), |it| it.text + if it.is_open { "*" } else { "" })
            };
            let usage = match method {
                "open" | "read_text" | "read_bytes" => Usage::Read,
                "iterdir" | "walk" => listed,
                "glob" => Usage::Listed(pattern()),
                "rglob" => Usage::Listed(format!("**/{}", pattern())),
                _ => return None,
            };
            Some((value(&call.func.as_attribute_expr()?.value)?, usage))
        }
    }
}

/// What a call imports where no string names it in full: a relative name, or any module of a
/// package.
pub fn loaded_module<'a>(call: &'a ExprCall, names: &Names<'a>, source: &str) -> Option<String> {
    let function = names.callee_name(&call.func);
    let imports =
        matches!(function, "import_module" | "__import__" | "iter_modules" | "walk_packages");
    if !imports || call.arguments.range().len().to_usize() > MAX_PATH_BYTES {
        return None;
    }
    let text = |name, at| {
        Some(
            call.arguments
                .find_argument_value(name, at)
                .and_then(Expr::as_string_literal_expr)?
                .value
                .to_str(),
        )
    };
    let (name, package) = (text("name", 0), text("package", 1).map(|it| module_path(0, it)));
    let loaded = match name {
        Some(name) => {
            let rest = name.strip_prefix('.')?.trim_start_matches('.');
            let level = name.len() - rest.len();
            match package {
                Some(package) => {
                    format!("{}/{}", package.rsplitn(level, '/').last()?, module_path(0, rest))
                }
                None => module_path(level, rest),
            }
        }
        None => package.or_else(|| package_in(&source[call.arguments.range()], names))? + "/*",
    };
    Some(loaded).filter(|loaded| !loaded.contains('\n'))
}

/// The package whose `__path__` or `__name__` these arguments use.
fn package_in(arguments: &str, names: &Names) -> Option<String> {
    let marks = ["__path__", "__name__", "__package__", "__spec__", "__file__"];
    let before = &arguments[..marks.iter().find_map(|mark| arguments.find(mark))?];
    let Some(owner) = before.strip_suffix('.') else { return Some(".".into()) };
    let owner = owner.rsplit(|c: char| !c.is_alphanumeric() && !"._".contains(c)).next()?;
    Some(names.module(owner).unwrap_or_else(|| module_path(0, owner)))
}
