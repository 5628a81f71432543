//! What names stand for: variables by Python's rules of scope, and imports throughout the file.

use std::cell::OnceCell;

use ruff_python_ast::{Alias, Expr};
use rustc_hash::FxHashMap;

use super::types::module_path;

/// A function or a class, or by default the module.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Namespace(Option<u32>);

#[derive(Default)]
pub struct Names<'a> {
    /// Each scope's parent, and whether it is a class.
    scopes: Vec<(Namespace, bool)>,
    bindings: Vec<((Namespace, &'a str), Option<&'a Expr>)>,
    /// Most files never look a variable up, so this is made on demand.
    values: OnceCell<FxHashMap<(Namespace, &'a str), Option<&'a Expr>>>,
    /// The scopes in which a name is the module's.
    globals: FxHashMap<&'a str, Namespace>,
    imports: FxHashMap<&'a str, Import<'a>>,
}

struct Import<'a> {
    /// The number of dots and the module after `from`.
    from: Option<(u32, &'a str)>,
    name: &'a str,
}

impl<'a> Names<'a> {
    pub fn new_scope(&mut self, parent: Namespace, is_class: bool) -> Namespace {
        self.scopes.push((parent, is_class));
        Namespace(Some(self.scopes.len() as u32 - 1))
    }

    pub fn is_class(&self, scope: Namespace) -> bool {
        scope.0.is_some_and(|at| self.scopes[at as usize].1)
    }

    pub fn declare_global(&mut self, scope: Namespace, name: &'a str) {
        self.globals.insert(name, scope);
    }

    /// With no value, the name is bound to something unknown.
    pub fn bind(&mut self, scope: Namespace, name: &'a str, value: Option<&'a Expr>) {
        if self.globals.get(name) == Some(&scope) {
            self.bindings.push(((Namespace::default(), name), None));
        }
        self.bindings.push(((scope, name), value));
    }

    pub fn import(&mut self, scope: Namespace, from: Option<(u32, &'a str)>, alias: &'a Alias) {
        let bound = alias.asname.as_ref().unwrap_or(&alias.name);
        self.imports.insert(bound, Import { from, name: &alias.name });
        self.bind(scope, bound, None);
    }

    /// Whether the module itself assigns to a name.
    pub fn is_global(&self, name: &str) -> bool {
        let is_it = |key: (Namespace, &str)| key.0 == Namespace::default() && key.1 == name;
        self.bindings.iter().any(|&(key, value)| is_it(key) && value.is_some())
    }

    /// The value of a name that is bound once, and the scope in which that happens.
    pub fn value(&self, name: &'a str, used_in: Namespace) -> Option<(&'a Expr, Namespace)> {
        let values = self.values.get_or_init(|| {
            let mut values = FxHashMap::default();
            values.reserve(self.bindings.len());
            for &(key, value) in &self.bindings {
                values.entry(key).and_modify(|rebound| *rebound = None).or_insert(value);
            }
            values
        });
        let mut scope = used_in;
        loop {
            // A method does not see the variables of its class.
            let is_hidden = scope != used_in && self.is_class(scope);
            match values.get(&(scope, name)) {
                Some(value) if !is_hidden => return value.map(|value| (value, scope)),
                _ => scope = self.scopes[scope.0? as usize].0,
            }
        }
    }

    /// The module that a name was imported as, if it is one.
    pub fn module(&self, name: &str) -> Option<String> {
        let import = self.imports.get(name)?;
        Some(match import.from {
            Some((level, parent)) => module_path(level as usize, parent) + "/" + import.name,
            None => module_path(0, import.name),
        })
    }

    /// The last two parts of a function's full name: `("path", "join")` for `os.path.join`, however
    /// it was imported. The first is empty for a plain name, and `?` for a method of some result.
    pub fn callee(&self, function: &'a Expr) -> (&'a str, &'a str) {
        let owner = match function {
            Expr::Attribute(attribute) => self.callee_name(&attribute.value),
            Expr::Name(name) => {
                let from = self.imports.get(name.id.as_str()).and_then(|import| import.from);
                from.map_or("", |(_, module)| last_part(module))
            }
            _ => "?",
        };
        (owner, self.callee_name(function))
    }

    pub fn callee_name(&self, function: &'a Expr) -> &'a str {
        match function {
            Expr::Attribute(attribute) => &attribute.attr,
            Expr::Name(name) => match self.imports.get(name.id.as_str()) {
                Some(import) => last_part(import.name),
                None => &name.id,
            },
            _ => "?",
        }
    }
}

fn last_part(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}
