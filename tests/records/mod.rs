//! The record and derived drivers beyond their goldens: under git, as programs, and on random input.

mod git;
mod properties;
mod protocol;
