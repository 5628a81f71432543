//! The local variables of functions, which hide an alias of the same name elsewhere in the file.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};

/// A name, and the start of the function body to which it is local.
pub type Variable<'a> = (&'a str, Option<TextSize>);

#[derive(Default)]
pub struct Locals<'a> {
    /// For each name, the bodies in which it is local, by their ends: inner ones come first.
    bodies: FxHashMap<&'a str, Vec<TextRange>>,
    current: Declarations<'a>,
}

#[derive(Default)]
struct Declarations<'a> {
    bound: FxHashSet<&'a str>,
    /// By `global` or `nonlocal`.
    declared: FxHashSet<&'a str>,
}

impl<'a> Locals<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut locals = Self::default();
        locals.visit_body(body);
        locals
    }

    /// The variable that a name means at one place.
    pub fn variable(&self, name: &'a str, at: TextSize) -> Variable<'a> {
        let bodies = self.bodies.get(name).map_or(&[][..], Vec::as_slice);
        let later = &bodies[bodies.partition_point(|body| body.end() <= at)..];
        (name, later.iter().find(|body| body.contains(at)).map(|body| body.start()))
    }

    fn declarations_in(&mut self, body: &'a [Stmt]) -> Declarations<'a> {
        let outer = std::mem::take(&mut self.current);
        self.visit_body(body);
        std::mem::replace(&mut self.current, outer)
    }

    fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        let Declarations { mut bound, declared } = self.declarations_in(&function.body);
        bound.extend(function.parameters.iter().map(|parameter| parameter.name().as_str()));
        let body = TextRange::new(body_start(function), function.end());
        for name in bound.difference(&declared) {
            self.bodies.entry(name).or_default().push(body);
        }
    }
}

pub fn body_start(function: &ast::StmtFunctionDef) -> TextSize {
    function.body.first().map_or(function.end(), Ranged::start)
}

impl<'a> Visitor<'a> for Locals<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => drop(self.declarations_in(&class.body)),
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.current.declared.extend(names.iter().map(|name| name.as_str()));
            }
            // `env |= …` needs a value from somewhere else.
            Stmt::AugAssign(_) => {}
            _ => visitor::walk_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if name.ctx.is_store() => drop(self.current.bound.insert(&name.id)),
            _ => visitor::walk_expr(self, expr),
        }
    }

    /// Its variables are its own.
    fn visit_comprehension(&mut self, _: &'a ast::Comprehension) {}
}
