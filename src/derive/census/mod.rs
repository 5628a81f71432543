//! The consumer census, its routing gate, and the selection of tests.
//!
//! All three rest on one kind of fact, the [`link`] from a file to what it uses. The census is the
//! links of test files that have a provenance; the [`graph`] behind `select` holds those and all
//! others. Only [`python`] knows a language: it turns files into links, and says which are tests.

mod baseline;
pub mod capture;
mod changes;
mod gate;
mod graph;
mod last_run;
mod likely_router;
mod link;
mod paths;
mod python;
mod registry;
mod render;
mod routing;
mod runtime;
mod select;
mod step;
mod suite;
mod table;
mod why;

pub use changes::Changes;
pub use likely_router::likely_router;
pub use select::{Selection, Selector};
pub(super) use step::derive;
pub use step::{baseline, unparsed};
pub use why::why;
