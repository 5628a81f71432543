//! The merge pipeline: base, ours and theirs in; merged bytes or a marked conflict out.

mod changelog;
mod drivers;
mod engine;
mod formats;
mod general;
mod lockfiles;
