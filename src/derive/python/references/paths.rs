//! Working out the value of an expression that makes a path.

use ruff_python_ast::{self as ast, Expr, FStringPartRef, InterpolatedStringElement, Operator};
use ruff_text_size::{Ranged, TextSize};

use super::names::{Names, Namespace};
use super::types::MAX_PATH_BYTES;

/// Ends cycles, and names that double at each step. No real path has as many parts.
const MAX_STEPS: usize = 200;

/// A string or a path; Python's difference between them does not matter here.
#[derive(Default)]
pub struct Value {
    /// Whether the text follows `__file__`.
    pub from_file: bool,
    pub text: String,
    /// Whether something unknown follows the text.
    pub is_open: bool,
    /// The offsets of the strings and variables that it is made of.
    pub parts: Vec<TextSize>,
}

impl Value {
    fn of(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn literal(text: &str, at: TextSize) -> Option<Self> {
        (text.len() <= MAX_PATH_BYTES).then(|| Self { parts: vec![at], ..Self::of(text) })
    }

    fn append(mut self, more: Option<Self>) -> Self {
        match more {
            _ if self.is_open => {}
            Some(more) if more.from_file && !self.from_file && self.text.is_empty() => return more,
            Some(more) if !more.from_file && self.text.len() <= MAX_PATH_BYTES => {
                self.text.push_str(&more.text);
                self.parts.extend(more.parts);
                self.is_open = more.is_open;
            }
            _ => self.is_open = true,
        }
        self
    }

    pub fn join(self, part: Option<Self>) -> Self {
        match part {
            Some(absolute) if absolute.from_file || absolute.text.starts_with('/') => absolute,
            part if self.text.is_empty() && !self.from_file => self.append(part),
            part => self.append(Some(Self::of("/"))).append(part),
        }
    }

    fn up(self, levels: usize) -> Self {
        self.append(Some(Self::of(&"/..".repeat(levels))))
    }
}

pub fn evaluate<'a>(expr: &'a Expr, scope: Namespace, names: &Names<'a>) -> Option<Value> {
    Evaluation { names, steps: 0 }.value(expr, scope)
}

struct Evaluation<'n, 'a> {
    names: &'n Names<'a>,
    steps: usize,
}

impl<'a> Evaluation<'_, 'a> {
    fn value(&mut self, expr: &'a Expr, scope: Namespace) -> Option<Value> {
        self.steps += 1;
        match expr {
            _ if self.steps > MAX_STEPS => None,
            Expr::StringLiteral(text) => Value::literal(text.value.to_str(), text.start()),
            Expr::FString(string) => Some(self.f_string(string, scope)),
            Expr::Name(name) if name.id == "__file__" => {
                Some(Value { from_file: true, ..Value::default() })
            }
            Expr::Name(name) => {
                let (value, scope) = self.names.value(&name.id, scope)?;
                let mut value = self.value(value, scope)?;
                value.parts.push(name.start());
                Some(value)
            }
            Expr::Named(named) => self.value(&named.value, scope),
            Expr::BinOp(ast::ExprBinOp { left, op: Operator::Div, right, .. }) => {
                Some(self.value(left, scope)?.join(self.value(right, scope)))
            }
            Expr::BinOp(ast::ExprBinOp { left, op: Operator::Add, right, .. }) => {
                Some(self.value(left, scope)?.append(self.value(right, scope)))
            }
            Expr::Attribute(attribute) => match self.names.callee(expr) {
                (_, "parent") => Some(self.value(&attribute.value, scope)?.up(1)),
                ("os" | "path", "pardir") => Some(Value::of("..")),
                ("os" | "path", "curdir") => Some(Value::of(".")),
                ("os" | "path", "sep") => Some(Value::of("/")),
                _ => None,
            },
            Expr::Subscript(item) => {
                let parents = item.value.as_attribute_expr().filter(|it| &it.attr == "parents")?;
                let at = item.slice.as_number_literal_expr()?.value.as_int()?.as_u8()?;
                Some(self.value(&parents.value, scope)?.up(usize::from(at) + 1))
            }
            Expr::Call(call) => self.call(call, scope),
            _ => None,
        }
    }

    fn call(&mut self, call: &'a ast::ExprCall, scope: Namespace) -> Option<Value> {
        let arguments = &call.arguments.args;
        match self.names.callee(&call.func) {
            (_, "Path") if call.arguments.is_empty() => Some(Value::of(".")),
            (_, "Path" | "PurePath" | "PosixPath" | "PurePosixPath")
            | ("path" | "posixpath", "join" | "abspath" | "realpath" | "normpath")
            | ("", "str")
            | ("os", "fspath") => {
                let (first, rest) = arguments.split_first()?;
                let start = self.value(first, scope)?;
                Some(self.join_all(start, rest, scope))
            }
            ("path" | "posixpath", "dirname") => Some(self.value(arguments.first()?, scope)?.up(1)),
            ("Path", "cwd") | ("os", "getcwd") => Some(Value::of(".")),
            (_, method) => {
                let receiver = self.value(&call.func.as_attribute_expr()?.value, scope)?;
                match method {
                    "resolve" | "absolute" | "expanduser" | "as_posix" => Some(receiver),
                    "joinpath" => Some(self.join_all(receiver, arguments, scope)),
                    "with_name" => Some(self.join_all(receiver.up(1), arguments, scope)),
                    _ => None,
                }
            }
        }
    }

    fn join_all(&mut self, start: Value, parts: &'a [Expr], scope: Namespace) -> Value {
        parts.iter().take(MAX_STEPS).fold(start, |path, part| path.join(self.value(part, scope)))
    }

    fn f_string(&mut self, string: &'a ast::ExprFString, scope: Namespace) -> Value {
        let mut whole = Value::default();
        for part in string.value.iter().take(MAX_STEPS) {
            let elements = match part {
                FStringPartRef::FString(part) => &part.elements,
                FStringPartRef::Literal(part) => {
                    whole = whole.append(Value::literal(&part.value, string.start()));
                    continue;
                }
            };
            for element in elements.iter().take(MAX_STEPS) {
                whole = whole.append(match element {
                    InterpolatedStringElement::Literal(text) => {
                        Value::literal(&text.value, string.start())
                    }
                    InterpolatedStringElement::Interpolation(field) => {
                        self.value(&field.expression, scope)
                    }
                });
            }
        }
        whole
    }
}
