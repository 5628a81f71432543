//! The calls that read a file, list a folder or import a module.

use std::mem;

use ruff_python_ast::{Expr, ExprCall, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::bases;
use super::names::{Names, Namespace};
use super::paths::{Value, evaluate};
use super::types::{MAX_PATH_BYTES, Place, Usage, WILDCARDS, fixed_folder, module_path};
use super::walk::Seen;
use crate::derive::python::parse::{Past, check_names};

/// The paths that can be worked out, and the offsets of the strings that only serve a read.
pub fn places(seen: &Seen, body: &[Stmt]) -> Result<(Vec<Place>, FxHashSet<TextSize>), Past> {
    let [mut read, mut extended, mut followed]: [FxHashSet<TextSize>; 3] = Default::default();
    let (mut places, mut variables, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (expr, mut value, mut usage) in worked_out(seen) {
        bytes +=
            value.text.len() + if let Usage::Listed(pattern) = &usage { pattern.len() } else { 0 };
        check_names(bytes, expr.start())?;
        followed.extend(value.parts.iter().filter(|&&part| expr.range().contains(part)));
        if value.is_open {
            value.text.truncate(value.text.rfind('/').unwrap_or(0));
            usage = Usage::Extended;
            extended.extend(value.parts);
        } else if usage != Usage::Named {
            read.extend(value.parts);
        }
        if value.from_file || !value.text.is_empty() && !value.text.starts_with('/') {
            let variable = seen.variables.get(&expr.range()).filter(|_| usage == Usage::Named);
            variables.extend(variable.map(|&name| (name, places.len())));
            places.push(Place { from_file: value.from_file, path: value.text, usage });
        }
    }
    let bases = bases::only_followed(variables.iter().map(|it| it.0).collect(), &followed, body);
    for (_, at) in variables.into_iter().filter(|(name, _)| bases.contains(name)) {
        places[at].usage = Usage::Base;
    }
    read.retain(|part| !extended.contains(part));
    places.sort();
    places.dedup();
    Ok((places, read))
}

fn worked_out<'a>(seen: &Seen<'a>) -> impl Iterator<Item = (&'a Expr, Value, Usage)> {
    let mut whole = TextRange::default();
    seen.candidates.iter().filter_map(move |&(expr, scope)| {
        let used = expr.as_call_expr().and_then(|call| used_path(call, scope, &seen.names));
        // A part of a longer path names nothing by itself.
        let is_part = whole.contains_range(expr.range());
        let named = || Some((evaluate(expr, scope, &seen.names)?, Usage::Named));
        let (value, usage) = used.or_else(|| (!is_part).then(named)?)?;
        whole = expr.range();
        Some((expr, value, usage))
    })
}

fn used_path<'a>(
    call: &'a ExprCall,
    scope: Namespace,
    names: &Names<'a>,
) -> Option<(Value, Usage)> {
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

/// What a call imports where no string names it in full: a name that is relative or put together,
/// or any module of a package.
pub fn loaded_module<'a>(
    call: &'a ExprCall,
    scope: Namespace,
    names: &Names<'a>,
    source: &str,
) -> Option<String> {
    let function = names.callee_name(&call.func);
    let imports =
        matches!(function, "import_module" | "__import__" | "iter_modules" | "walk_packages");
    if !imports || call.arguments.range().len().to_usize() > MAX_PATH_BYTES {
        return None;
    }
    let argument = |name, at| {
        let value = evaluate(call.arguments.find_argument_value(name, at)?, scope, names)?;
        Some(value).filter(|it| !it.from_file && it.text.chars().all(is_of_dotted_name))
    };
    let package = argument("package", 1).filter(|it| !it.is_open);
    let package = package.map(|it| module_path(0, &it.text));
    let Some(name) = argument("name", 0).filter(|it| it.text.contains('.') || !it.is_open) else {
        return Some(
            package.or_else(|| package_in(&source[call.arguments.range()], names))? + "/*",
        );
    };
    let rest = name.text.trim_start_matches('.');
    let level = name.text.len() - rest.len();
    let rest = if name.is_open { &rest[..rest.rfind('.').unwrap_or(0)] } else { rest };
    let module = match package.filter(|_| level > 0) {
        Some(package) => module_path(0, &format!("{}.{rest}", package.rsplitn(level, '/').last()?)),
        None => module_path(level, rest),
    };
    Some(module + if name.is_open { "/*" } else { "" })
}

fn is_of_dotted_name(c: char) -> bool {
    c.is_alphanumeric() || "._".contains(c)
}

/// The package whose `__path__` or `__name__` these arguments use.
fn package_in(arguments: &str, names: &Names) -> Option<String> {
    let marks = ["__path__", "__name__", "__package__", "__spec__", "__file__"];
    let before = &arguments[..marks.iter().find_map(|mark| arguments.find(mark))?];
    let Some(owner) = before.strip_suffix('.') else { return Some(".".into()) };
    let owner = owner.rsplit(|c| !is_of_dotted_name(c)).next()?;
    Some(names.module(owner).unwrap_or_else(|| module_path(0, owner)))
}
