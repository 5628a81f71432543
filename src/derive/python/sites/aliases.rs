//! What the names of one file can stand for.
//!
//! Scopes and order are ignored: a name that is an alias anywhere in the file is one everywhere.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Kind;

/// An object through which process-wide state is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Os,
    Sys,
    /// `os.environ`, `sys.path`, `sys.modules` or `sys.argv`.
    State(Kind),
    /// A function that changes the state when it is called.
    Setter(Kind),
}

const MODULES: [(&str, Object); 2] = [("os", Object::Os), ("sys", Object::Sys)];

impl Object {
    fn module(name: &str) -> Option<Self> {
        MODULES.into_iter().find(|(known, _)| *known == name).map(|(_, module)| module)
    }

    fn members(self) -> &'static [(&'static str, Self)] {
        match self {
            Self::Os => &[
                ("environ", Self::State(Kind::Environ)),
                ("chdir", Self::Setter(Kind::Cwd)),
                ("fchdir", Self::Setter(Kind::Cwd)),
                ("putenv", Self::Setter(Kind::Environ)),
                ("unsetenv", Self::Setter(Kind::Environ)),
            ],
            Self::Sys => &[
                ("path", Self::State(Kind::Path)),
                ("modules", Self::State(Kind::Modules)),
                ("argv", Self::State(Kind::Argv)),
            ],
            Self::State(_) | Self::Setter(_) => &[],
        }
    }

    pub fn member(self, name: &str) -> Option<Self> {
        match self {
            Self::State(kind) => {
                mutating_methods(kind).contains(&name).then_some(Self::Setter(kind))
            }
            _ => self.members().iter().find(|(known, _)| *known == name).map(|&(_, found)| found),
        }
    }
}

fn mutating_methods(kind: Kind) -> &'static [&'static str] {
    const MAPPING: &[&str] = &[
        "update",
        "pop",
        "setdefault",
        "clear",
        "popitem",
        "__setitem__",
        "__delitem__",
        "__ior__",
    ];
    const LIST: &[&str] = &[
        "insert",
        "append",
        "extend",
        "remove",
        "pop",
        "clear",
        "reverse",
        "sort",
        "__setitem__",
        "__delitem__",
        "__iadd__",
    ];
    match kind {
        Kind::Environ | Kind::Modules => MAPPING,
        Kind::Path | Kind::Argv => LIST,
        Kind::Cwd => &[],
    }
}

pub type Objects = SmallVec<[Object; 2]>;

#[derive(Default)]
pub struct Aliases<'a> {
    objects: FxHashMap<&'a str, Objects>,
    /// Assignments of a dotted name to a name, by the first part of the dotted name.
    assignments: FxHashMap<&'a str, Vec<(&'a str, &'a Expr)>>,
    /// How often each name is bound, and the string that it was last bound to.
    strings: FxHashMap<&'a str, (usize, Option<&'a str>)>,
}

impl<'a> Aliases<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut aliases = Self::default();
        // Without an import of their own, these may come from `from helpers import *`.
        for (name, module) in MODULES {
            aliases.bind(name, module);
        }
        aliases.visit_body(body);
        aliases.follow_assignments();
        aliases
    }

    /// What an expression may stand for.
    pub fn objects(&self, expr: &Expr) -> Objects {
        match expr {
            Expr::Name(name) => self.objects.get(name.id.as_str()).cloned().unwrap_or_default(),
            Expr::Attribute(access) => self.members(&access.value, &access.attr),
            Expr::Named(walrus) => self.objects(&walrus.value),
            _ => Objects::new(),
        }
    }

    pub fn members(&self, owner: &Expr, name: &str) -> Objects {
        self.objects(owner).into_iter().filter_map(|owner| owner.member(name)).collect()
    }

    /// The value of a string literal, or of a name whose only binding is one.
    pub fn string(&self, expr: &'a Expr) -> Option<&'a str> {
        match expr {
            Expr::StringLiteral(literal) => Some(literal.value.to_str()),
            Expr::Name(name) => self.strings.get(name.id.as_str()).filter(|it| it.0 == 1)?.1,
            _ => None,
        }
    }

    /// Whether that is news.
    fn bind(&mut self, name: &'a str, object: Object) -> bool {
        let known = self.objects.entry(name).or_default();
        let is_new = !known.contains(&object);
        known.extend(is_new.then_some(object));
        is_new
    }

    fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let absolute = import.module.as_ref().filter(|_| import.level == 0);
        let Some(module) = absolute.and_then(|name| Object::module(name)) else { return };
        for alias in &import.names {
            for &(name, member) in module.members() {
                if alias.name.as_str() == name || alias.name.as_str() == "*" {
                    self.bind(alias.asname.as_ref().map_or(name, |it| it.as_str()), member);
                }
            }
        }
    }

    fn assign(&mut self, target: &'a Expr, value: &'a Expr) {
        match (target, value) {
            (Expr::Name(name), Expr::StringLiteral(literal)) => {
                self.strings.entry(&name.id).or_default().1 = Some(literal.value.to_str());
            }
            (Expr::Name(_), Expr::If(choice)) => {
                for value in [&choice.body, &choice.orelse] {
                    self.assign_object(target, value);
                }
            }
            (Expr::Name(_), Expr::BoolOp(choice)) => {
                choice.values.iter().for_each(|value| self.assign_object(target, value));
            }
            _ => match elements(target).zip(elements(value)) {
                Some((targets, values)) if targets.len() == values.len() => {
                    targets.iter().zip(values).for_each(|(to, from)| self.assign(to, from));
                }
                _ => self.assign_object(target, value),
            },
        }
    }

    fn assign_object(&mut self, target: &'a Expr, value: &'a Expr) {
        if let Some((name, source)) = target.as_name_expr().zip(first_name(value)) {
            self.assignments.entry(source).or_default().push((&name.id, value));
        }
    }

    /// An assignment is looked at again only when the name that it reads gains a meaning.
    fn follow_assignments(&mut self) {
        let assignments = std::mem::take(&mut self.assignments);
        let mut changed: Vec<&str> = self.objects.keys().copied().collect();
        while let Some(source) = changed.pop() {
            for &(name, value) in assignments.get(source).into_iter().flatten() {
                for object in self.objects(value) {
                    changed.extend(self.bind(name, object).then_some(name));
                }
            }
        }
    }
}

fn elements(expr: &Expr) -> Option<&[Expr]> {
    match expr {
        Expr::Tuple(tuple) => Some(&tuple.elts),
        Expr::List(list) => Some(&list.elts),
        _ => None,
    }
}

fn first_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(access) => first_name(&access.value),
        Expr::Named(walrus) => first_name(&walrus.value),
        _ => None,
    }
}

impl<'a> Visitor<'a> for Aliases<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Import(import) => {
                for alias in &import.names {
                    if let Some((name, module)) =
                        alias.asname.as_ref().zip(Object::module(&alias.name))
                    {
                        self.bind(name, module);
                    }
                }
            }
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Assign(assign) => {
                assign.targets.iter().for_each(|target| self.assign(target, &assign.value));
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                self.assign(target, value);
            }
            _ => {}
        }
        visitor::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Named(walrus) => self.assign(&walrus.target, &walrus.value),
            Expr::Name(name) if name.ctx.is_store() => {
                self.strings.entry(&name.id).or_default().0 += 1;
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }

    fn visit_parameter(&mut self, parameter: &'a ast::Parameter) {
        self.strings.entry(&parameter.name).or_default().0 += 1;
    }
}
