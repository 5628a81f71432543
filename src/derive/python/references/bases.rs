//! Folders that are named only to make longer paths, as `DATA` is in `DATA / "a.json"`.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::{Ranged, TextSize};
use rustc_hash::FxHashSet;

/// Those of `names` that the module uses nowhere but at the offsets in `followed`.
pub fn only_followed<'a>(
    names: FxHashSet<&'a str>,
    followed: &FxHashSet<TextSize>,
    body: &[Stmt],
) -> FxHashSet<&'a str> {
    let mut search = Search { names, followed };
    if !search.names.is_empty() {
        search.visit_body(body);
    }
    search.names
}

struct Search<'a, 'f> {
    names: FxHashSet<&'a str>,
    followed: &'f FxHashSet<TextSize>,
}

impl Visitor<'_> for Search<'_, '_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Name(name) if name.ctx.is_load() && !self.followed.contains(&name.start()) => {
                self.names.remove(name.id.as_str());
            }
            _ => visitor::walk_expr(self, expr),
        }
    }
}
