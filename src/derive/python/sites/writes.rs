//! The forms that a write to process-wide state can take.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::aliases::{Aliases, Objects};
use super::objects::Object;
use super::site::Kind;

pub struct Write {
    pub offset: usize,
    pub qualname: String,
    pub kind: Kind,
    pub variable: Option<String>,
}

pub fn find<'a>(body: &'a [Stmt], aliases: &Aliases<'a>) -> Vec<Write> {
    let mut finder = Finder { aliases, scopes: Vec::new(), writes: Vec::new() };
    finder.visit_body(body);
    finder.writes
}

struct Finder<'f, 'a> {
    aliases: &'f Aliases<'a>,
    scopes: Vec<&'a str>,
    writes: Vec<Write>,
}

impl<'a> Finder<'_, 'a> {
    /// `key` is the item that is set, for a write that sets exactly one.
    fn record(&mut self, at: &Expr, kind: Option<Kind>, key: Option<&'a Expr>) {
        let Some(kind) = kind else { return };
        let variable =
            key.filter(|_| kind == Kind::Environ).and_then(|key| self.aliases.string(key));
        self.writes.push(Write {
            offset: at.start().to_usize(),
            qualname: if self.scopes.is_empty() {
                "<module>".into()
            } else {
                self.scopes.join(".")
            },
            kind,
            variable: variable.map(String::from),
        });
    }

    fn call(&mut self, at: &Expr, call: &'a ast::ExprCall) {
        match (&*call.func, &*call.arguments.args) {
            (Expr::Name(function), [owner, name, ..])
                if matches!(&*function.id, "setattr" | "delattr") =>
            {
                let members =
                    self.aliases.string(name).map(|name| self.aliases.members(owner, name));
                self.record(at, members.and_then(state), None);
            }
            (function, _) => {
                let kind =
                    self.aliases.objects(function).into_iter().find_map(|object| match object {
                        Object::Setter(kind) => Some(kind),
                        _ => None,
                    });
                let sets_default =
                    function.as_attribute_expr().is_some_and(|it| it.attr.as_str() == "setdefault");
                let key = call.arguments.find_argument_value("key", 0).filter(|_| sets_default);
                self.record(at, kind, key);
            }
        }
    }

    fn within(&mut self, scope: &'a str, stmt: &'a Stmt) {
        self.scopes.push(scope);
        visitor::walk_stmt(self, stmt);
        self.scopes.pop();
    }
}

fn state(objects: Objects) -> Option<Kind> {
    objects.into_iter().find_map(|object| match object {
        Object::State(kind) => Some(kind),
        _ => None,
    })
}

impl<'a> Visitor<'a> for Finder<'_, 'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(function) => return self.within(&function.name, stmt),
            Stmt::ClassDef(class) => return self.within(&class.name, stmt),
            // An annotation alone stores nothing.
            Stmt::AnnAssign(assign) if assign.value.is_none() => return,
            // `env |= …` changes the object, where `env = …` only moves the name.
            Stmt::AugAssign(assign) if assign.target.is_name_expr() => {
                self.record(&assign.target, state(self.aliases.objects(&assign.target)), None);
            }
            _ => {}
        }
        visitor::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Subscript(item) if !item.ctx.is_load() => {
                let key = item.ctx.is_store().then_some(&*item.slice);
                self.record(expr, state(self.aliases.objects(&item.value)), key);
            }
            Expr::Attribute(access) if !access.ctx.is_load() => {
                self.record(expr, state(self.aliases.objects(expr)), None);
            }
            Expr::Call(call) => self.call(expr, call),
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}
