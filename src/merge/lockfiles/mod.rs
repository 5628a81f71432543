//! Lock files: merged by package, and only if every dependency still resolves.
//!
//! Each kind is a [`Policy`] of the general driver: rules that say what identifies a package, and
//! a check that applies to git's clean line merge too. A fault is worded without the version that
//! was found, so that one that a side had already is recognised after an upgrade.

mod cargo;
mod composer;
mod npm;
mod packages;
mod pnpm;
mod python;

use super::policy::Policy;

pub fn cargo() -> Box<dyn Policy> {
    Box::<cargo::Cargo>::default()
}

pub fn composer() -> Box<dyn Policy> {
    Box::new(composer::Composer)
}

pub fn npm() -> Box<dyn Policy> {
    Box::new(npm::Npm)
}

pub fn pnpm() -> Box<dyn Policy> {
    Box::new(pnpm::Pnpm)
}

pub fn poetry() -> Box<dyn Policy> {
    Box::new(python::Poetry)
}

pub fn uv() -> Box<dyn Policy> {
    Box::new(python::Uv)
}
