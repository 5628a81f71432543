//! What an approval covers.

use crate::repo::Entry;

pub struct Code<'a> {
    /// What it makes, in a printable form.
    pub name: String,
    /// What it runs, in a printable form.
    pub summary: String,
    /// All that is approved besides the tools.
    pub definition: Vec<u8>,
    pub tools: Vec<Entry<'a>>,
}

impl<'a> Code<'a> {
    /// For a command that trueup chooses, and that the repository can only configure.
    pub fn built_in(name: &str, definition: &str, summary: &str, tools: Vec<Entry<'a>>) -> Self {
        Self { name: name.into(), summary: summary.into(), definition: definition.into(), tools }
    }

    /// Clones have stored digests of these bytes, so their form must not change.
    pub(super) fn identity(&self) -> Vec<u8> {
        let mut bytes = self.definition.clone();
        for tool in &self.tools {
            bytes.extend(format!("\0{} {} ", tool.mode as u8, tool.id).bytes());
            bytes.extend_from_slice(tool.path);
        }
        bytes
    }
}
