//! All that the census knows of Python. Another language would offer the same.

pub mod audit;
mod entry_points;
mod evidence;
mod frameworks;
mod guesses;
mod linker;
mod modules;
mod pytest;
mod roles;

pub use entry_points::affects_every_test;
pub use evidence::Evidence;
pub use frameworks::{is_found_by_place, template_folder};
pub use linker::graph;
pub use modules::{is_package, is_source, top_package};
pub use roles::roles;
