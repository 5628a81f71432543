//! What the names of one file can stand for.
//!
//! Order is ignored, and an alias made anywhere holds in the whole file, except in a function that
//! has a variable of that name for something else.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextSize};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::locals::{Locals, Variable, body_start};
use super::objects::{MODULES, Object};

pub type Objects = SmallVec<Object, 2>;

#[derive(Default)]
pub struct Aliases<'a> {
    locals: Locals<'a>,
    objects: FxHashMap<Variable<'a>, Objects>,
    /// Assignments of a dotted name to a variable, by the first part of the dotted name.
    assignments: FxHashMap<Variable<'a>, Vec<(Variable<'a>, &'a Expr)>>,
    /// The variables that have gained a meaning which their assignments have yet to pass on.
    changed: Vec<Variable<'a>>,
    /// How often each name is bound, and the string that it was last bound to.
    strings: FxHashMap<&'a str, (usize, Option<&'a str>)>,
}

impl<'a> Aliases<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut aliases = Self { locals: Locals::of(body), ..Self::default() };
        // Without an import of their own, these may come from `from helpers import *`.
        for (name, module) in MODULES {
            aliases.bind((name, None), module);
        }
        aliases.visit_body(body);
        aliases.follow_assignments();
        aliases
    }

    /// What an expression may stand for.
    pub fn objects(&self, expr: &'a Expr) -> Objects {
        match expr {
            Expr::Name(name) => self.objects.get(&self.variable(name)).cloned().unwrap_or_default(),
            Expr::Attribute(access) => self.members(&access.value, &access.attr),
            Expr::Named(walrus) => self.objects(&walrus.value),
            _ => Objects::new(),
        }
    }

    pub fn members(&self, owner: &'a Expr, name: &str) -> Objects {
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

    fn variable(&self, name: &'a ast::ExprName) -> Variable<'a> {
        self.variable_at(&name.id, name.start())
    }

    /// A local `os` or `sys` is most likely the module, fetched in some other way.
    fn variable_at(&self, name: &'a str, at: TextSize) -> Variable<'a> {
        if Object::module(name).is_some() { (name, None) } else { self.locals.variable(name, at) }
    }

    fn bind(&mut self, variable: Variable<'a>, object: Object) {
        for variable in [variable, (variable.0, None)] {
            let known = self.objects.entry(variable).or_default();
            if !known.contains(&object) {
                known.push(object);
                self.changed.push(variable);
            }
        }
    }

    fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let absolute = import.module.as_ref().filter(|_| import.level == 0);
        let Some(module) = absolute.and_then(|name| Object::module(name)) else { return };
        for alias in &import.names {
            for &(name, member) in module.members() {
                if alias.name.as_str() == name || alias.name.as_str() == "*" {
                    let name = alias.asname.as_ref().map_or(name, |it| it.as_str());
                    self.bind(self.variable_at(name, alias.start()), member);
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
        if let Expr::Name(name) = target {
            self.assign_variable(self.variable(name), value);
        }
    }

    fn assign_variable(&mut self, variable: Variable<'a>, value: &'a Expr) {
        if let Some(source) = first_name(value) {
            self.assignments.entry(self.variable(source)).or_default().push((variable, value));
        }
    }

    fn assign_defaults(&mut self, function: &'a ast::StmtFunctionDef) {
        for parameter in function.parameters.iter_non_variadic_params() {
            if let Some(default) = parameter.default() {
                self.assign_variable(
                    self.variable_at(parameter.name(), body_start(function)),
                    default,
                );
            }
        }
    }

    fn follow_assignments(&mut self) {
        let assignments = std::mem::take(&mut self.assignments);
        while let Some(source) = self.changed.pop() {
            for &(variable, value) in assignments.get(&source).into_iter().flatten() {
                for object in self.objects(value) {
                    self.bind(variable, object);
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

fn first_name(expr: &Expr) -> Option<&ast::ExprName> {
    match expr {
        Expr::Name(name) => Some(name),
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
                        self.bind(self.variable_at(name, alias.start()), module);
                    }
                }
            }
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::FunctionDef(function) => self.assign_defaults(function),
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
