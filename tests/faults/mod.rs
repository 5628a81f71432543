//! The hooks when things go wrong: nothing is lost, git can go on, and the next run recovers.

mod concurrency;
mod obstacles;
mod signals;
