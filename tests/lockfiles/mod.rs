//! Lock files. Each kind's merges by structure are in `goldens/*/lock-*`.

mod branches;
mod cargo_model;
mod finishing;
mod managers;
mod registry;
mod unrecorded;
