//! References: what a Python file says about modules and other files.
//!
//! A module is written like a path: `a.b` is `a/b`, `.a` is `./a`, and `..a` is `./../a`.

mod bases;
mod calls;
mod find;
mod names;
mod paths;
mod strings;
#[cfg(test)]
mod tests;
mod types;
mod walk;

pub(super) use find::find;
pub use strings::clues;
pub use types::{Habits, Place, References, Usage, fixed_end, fixed_folder};
