//! Why a pattern is refused, and what to write instead.

pub type Refusal = &'static str;

pub const REGEX: Refusal =
    "it holds regular-expression syntax; put `\\` before a character that is meant literally";
pub const UNBALANCED: Refusal =
    "its brackets do not pair up; put `\\` before a bracket that is meant literally";
pub const UNSTABLE: Refusal = "releases of picomatch disagree on it; list the choices in braces";
