//! The one walk over a module. It also keeps the limit on nesting, for every scan after it.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Operator, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::FxHashMap;

use super::names::{Names, Namespace};
use super::types::{Habits, MAX_PATH_BYTES, module_path, push_line};
use crate::derive::python::parse::{Limit, MAX_DEPTH, Past, check_names};

#[derive(Default)]
pub struct Seen<'a> {
    pub imports: String,
    /// The modules of `from … import *`.
    pub starred: Vec<String>,
    /// Whole strings, by their offsets.
    pub strings: Vec<(TextSize, &'a str)>,
    /// Texts that something follows: in an f-string, or after `+`.
    pub pieces: Vec<&'a str>,
    /// Expressions that may make or use a path, each before its parts.
    pub candidates: Vec<(&'a Expr, Namespace)>,
    /// The candidates that a statement assigns to one variable, and to nothing else.
    pub variables: FxHashMap<TextRange, &'a str>,
    pub names: Names<'a>,
    pub habits: Habits,
    scope: Namespace,
    depth: usize,
    past: Option<Past>,
}

impl<'a> Seen<'a> {
    pub fn in_module(body: &'a [Stmt]) -> Result<Self, Past> {
        let mut seen = Self::default();
        seen.visit_body(body);
        seen.past.take().map_or(Ok(seen), Err)
    }

    #[inline]
    fn deeper(&mut self, node: &impl Ranged, walk: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            self.past = Some(Past(Limit::Depth, node.start()));
            return;
        }
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }

    fn inside(&mut self, is_class: bool, walk: impl FnOnce(&mut Self)) {
        let outer = self.scope;
        self.scope = self.names.new_scope(outer, is_class);
        walk(self);
        self.scope = outer;
    }

    fn assign(&mut self, target: &'a Expr, value: &'a Expr) {
        match target {
            Expr::Name(name) => self.names.bind(self.scope, &name.id, Some(value)),
            _ => self.visit_expr(target),
        }
    }

    fn assignment(&mut self, targets: &'a [Expr], value: &'a Expr) {
        let first = self.candidates.len();
        self.visit_expr(value);
        // A class's variables are used as attributes, which are not followed.
        if let [Expr::Name(name)] = targets
            && self.candidates.get(first).is_some_and(|it| it.0.range() == value.range())
            && !self.names.is_class(self.scope)
        {
            self.variables.insert(value.range(), &name.id);
        }
        targets.iter().for_each(|target| self.assign(target, value));
    }

    /// Decorators run outside the function, where its parameters hide nothing.
    fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        function.decorator_list.iter().for_each(|it| self.visit_decorator(it));
        self.inside(false, |this| {
            function.type_params.iter().for_each(|it| this.visit_type_params(it));
            this.visit_parameters(&function.parameters);
            function.returns.iter().for_each(|it| this.visit_annotation(it));
            this.visit_body(&function.body);
        });
    }

    fn import(&mut self, from: Option<(u32, &'a str)>, aliases: &'a [ast::Alias]) {
        let parent = from.map(|(level, name)| module_path(level as usize, name));
        // No file has so long a name.
        if parent.as_ref().is_some_and(|parent| parent.len() > MAX_PATH_BYTES) {
            return;
        }
        parent.iter().for_each(|parent| push_line(&mut self.imports, parent));
        for alias in aliases.iter().filter(|alias| alias.name.len() <= MAX_PATH_BYTES) {
            if let Err(past) = check_names(self.imports.len(), alias.start()) {
                self.past.get_or_insert(past);
                return;
            }
            match &parent {
                Some(parent) if alias.name.as_str() == "*" => self.starred.push(parent.clone()),
                Some(parent) => self.imports.extend([parent, "/", alias.name.as_str(), "\n"]),
                None => push_line(&mut self.imports, &module_path(0, &alias.name)),
            }
            self.names.import(self.scope, from, alias);
        }
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Import(import) => self.import(None, &import.names),
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().map_or("", |name| name.as_str());
                self.import(Some((import.level, module)), &import.names);
            }
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(_) => self.inside(true, |this| visitor::walk_stmt(this, stmt)),
            Stmt::Assign(assign) => self.assignment(&assign.targets, &assign.value),
            Stmt::AnnAssign(assign) => {
                self.visit_expr(&assign.annotation);
                if let Some(value) = &assign.value {
                    self.assignment(std::slice::from_ref(&assign.target), value);
                }
            }
            Stmt::Global(global) => {
                global.names.iter().for_each(|name| self.names.declare_global(self.scope, name));
            }
            // Prose about a module is no use of it.
            Stmt::Expr(doc) if is_prose(&doc.value) => {}
            _ => visitor::walk_stmt(self, stmt),
        }
    }

    fn expression(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Call(call) => {
                let name = self.names.callee_name(&call.func);
                if is_known(name) {
                    self.candidates.push((expr, self.scope));
                    self.habits.reads_files |= matches!(name, "open" | "read_text" | "read_bytes");
                }
                self.habits.runs_code = self.habits.runs_code || may_run_code(name);
            }
            Expr::Attribute(it) if &it.attr == "executable" => self.habits.runs_code = true,
            Expr::BinOp(join) if join.op == Operator::Div => {
                self.candidates.push((expr, self.scope))
            }
            Expr::BinOp(sum) if sum.op == Operator::Add => {
                self.pieces.extend(sum.left.as_string_literal_expr().map(|it| it.value.to_str()));
            }
            Expr::FString(string) => self.f_string(string),
            Expr::Lambda(_) => return self.inside(false, |this| visitor::walk_expr(this, expr)),
            Expr::Named(named) => {
                self.visit_expr(&named.value);
                return self.assign(&named.target, &named.value);
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }

    fn f_string(&mut self, string: &'a ast::ExprFString) {
        let pieces = string.value.elements().filter_map(|element| element.as_literal());
        let pieces = pieces.map(|piece| &*piece.value);
        if string.value.iter().len() == 1 && string.value.elements().count() == 1 {
            self.strings.extend(pieces.map(|whole| (string.start(), whole)));
        } else {
            self.pieces.extend(pieces.chain(string.value.literals().map(|piece| &*piece.value)));
        }
    }
}

/// Whether a function of this name may make a path, use one, or import.
#[rustfmt::skip]
fn is_known(name: &str) -> bool {
    matches!(
        name,
        "Path" | "PurePath" | "PosixPath" | "PurePosixPath" | "join" | "joinpath" | "with_name"
            | "open" | "read_text" | "read_bytes" | "copy" | "copy2" | "copyfile" | "copytree"
            | "glob" | "iglob" | "rglob" | "iterdir" | "listdir" | "scandir" | "walk"
            | "import_module" | "__import__" | "iter_modules" | "walk_packages" | "run_module"
    )
}

/// Judged by the name alone, which also finds a suite's own `run_script` and `_exec_example`.
#[rustfmt::skip]
fn may_run_code(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    name.starts_with("run") || name.starts_with("exec") || name.starts_with("spawn") || name.ends_with("_run") || matches!(
        name,
        "Popen" | "popen" | "system" | "call" | "check_call" | "check_output" | "getoutput" | "getstatusoutput"
            | "create_subprocess_exec" | "create_subprocess_shell" | "posix_spawn" | "eval" | "main"
            | "import_module" | "import__" | "import_path" | "load_module" | "spec_from_file_location"
    )
}

fn is_prose(expr: &Expr) -> bool {
    expr.as_string_literal_expr().is_some_and(|text| text.value.to_str().contains([' ', '\n']))
}

impl<'a> Visitor<'a> for Seen<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        self.deeper(stmt, |this| this.statement(stmt));
    }

    #[inline]
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if name.ctx.is_store() => self.names.bind(self.scope, &name.id, None),
            Expr::Name(_) => {}
            Expr::StringLiteral(text) => self.strings.push((text.start(), text.value.to_str())),
            _ => self.deeper(expr, |this| this.expression(expr)),
        }
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        self.deeper(pattern, |this| visitor::walk_pattern(this, pattern));
    }

    fn visit_parameter(&mut self, parameter: &'a ast::Parameter) {
        self.names.bind(self.scope, &parameter.name, None);
        visitor::walk_parameter(self, parameter);
    }
}
