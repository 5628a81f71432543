//! Which files lead to which: the links of every file, and the searches along them.

mod edges;
mod namesakes;
mod standing;
mod trails;

pub use edges::{Graph, Role};
pub use namesakes::Namesakes;
pub use standing::{Standing, standings};
pub use trails::{Cause, Chain, Trails};
