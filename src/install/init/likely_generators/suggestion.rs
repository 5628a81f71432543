//! A generator that `init` writes as a comment.

pub struct Suggestion {
    /// The file that suggests it.
    pub evidence: String,
    /// Tells it from the others.
    pub command: String,
    /// Lines of YAML.
    pub settings: Vec<String>,
}
