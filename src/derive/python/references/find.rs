//! From a module's tree to its references.

use bstr::ByteSlice;
use ruff_python_ast::{Expr, Stmt, StringLiteralValue};
use ruff_text_size::{Ranged, TextSize};

use super::names::Namespace;
use super::types::{Habits, Lines, Place, References, push_line};
use super::{calls, strings, walk};
use crate::derive::python::parse::{self, Past, check_names};

/// Owns what [`References`] borrows.
#[derive(Default)]
pub struct Found {
    imports: String,
    strings: strings::Sorted,
    places: Vec<Place>,
    loads: String,
    uncollected: String,
    habits: Habits,
}

impl Found {
    pub fn references(&self) -> References<'_> {
        References {
            imports: Lines(&self.imports),
            dotted: Lines(&self.strings.dotted),
            paths: Lines(&self.strings.paths),
            words: Lines(&self.strings.words),
            clues: Lines(&self.strings.clues),
            places: self.places.clone(),
            loads: Lines(&self.loads),
            uncollected: Lines(&self.uncollected),
            habits: self.habits,
        }
    }
}

pub fn find(body: &[Stmt], source: &str) -> Result<Found, Past> {
    let seen = walk::Seen::in_module(body)?;
    let (places, mut spent_strings) = calls::places(&seen, body)?;
    let mut found = Found { places, habits: seen.habits, ..Found::default() };
    if source.as_bytes().contains_str("collect_ignore") {
        for (at, pattern) in uncollected(&seen) {
            push_line(&mut found.uncollected, pattern.to_str());
            spent_strings.insert(at);
        }
    }
    found.strings = strings::sort(&seen, &spent_strings);
    found.habits.runs_modules = found.strings.has_module_option;
    found.habits.installs_apps = source.as_bytes().contains_str("INSTALLED_APPS");
    found.habits.is_settings = found.habits.installs_apps && seen.names.is_global("INSTALLED_APPS");
    for &(expr, scope) in &seen.candidates {
        let Expr::Call(call) = expr else { continue };
        found.habits.runs_modules |= seen.names.callee(&call.func).1 == "run_module";
        if let Some(module) = calls::loaded_module(call, scope, &seen.names, source) {
            push_line(&mut found.loads, &module);
            check_names(found.loads.len(), call.start())?;
        }
    }
    seen.starred.iter().for_each(|package| push_line(&mut found.loads, &format!("{package}/*")));
    for &(at, code) in seen.strings.iter().filter(|(_, text)| may_be_code(text)) {
        found.loads.push_str(&imports_in(code).unwrap_or_default());
        check_names(found.loads.len(), at)?;
    }
    found.imports = seen.imports;
    Ok(found)
}

/// What is added later, as under an `if`, may be collected after all.
fn uncollected<'a>(
    seen: &walk::Seen<'a>,
) -> impl Iterator<Item = (TextSize, &'a StringLiteralValue)> {
    let lists = ["collect_ignore", "collect_ignore_glob"].into_iter();
    let lists =
        lists.filter_map(|name| seen.names.value(name, Namespace::default())?.0.as_list_expr());
    let items = lists.flat_map(|list| &list.elts).filter_map(Expr::as_string_literal_expr);
    items.map(|item| (item.start(), &item.value))
}

fn may_be_code(text: &str) -> bool {
    text.len() > "from a import b".len() && text.contains(" import ")
}

/// The imports of a program in a string, such as one for `python -c`.
fn imports_in(code: &str) -> Option<String> {
    let is_indented = code.trim_start_matches(['\r', '\n']).starts_with([' ', '\t']);
    let code = [if is_indented { "if True:\n" } else { "" }, code].concat();
    parse::with_module(code.as_bytes(), |body, _| Ok(walk::Seen::in_module(body)?.imports)).ok()
}
