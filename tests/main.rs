//! The integration tests: one binary, with a module for each topic.

mod sandbox;

mod census;
mod changelog;
mod cli;
mod commit;
mod faults;
mod general;
mod generators;
mod goldens;
mod install;
mod inventory;
mod isolation;
mod lifecycle;
mod lines;
mod lockfiles;
mod profiles;
mod protocol;
mod records;
mod repositories;
mod routing;
mod select;
mod servers;
mod trees;
