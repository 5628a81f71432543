//! The sites in the included files, by key.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;

use crate::config::isolation::Isolation;
use crate::derive::python::sites::{Kind, Site};
use crate::derive::{Fault, Project, python};
use crate::repo::Entry;

/// What a row allows. It holds no line and no source text, so that edits nearby do not touch it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub file: String,
    pub qualname: String,
    pub kind: Kind,
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} in `{}` of {}", self.kind, self.qualname, self.file)
    }
}

pub struct Scan<'a> {
    pub files: Vec<Entry<'a>>,
    pub sites: BTreeMap<Key, Vec<&'a Site>>,
    /// The files whose sites are unknown.
    pub unparsed: Vec<Fault>,
}

impl<'a> Scan<'a> {
    pub fn of(
        project: &'a Project,
        settings: &'a Isolation,
        facts: &'a python::Cache,
    ) -> Result<Self> {
        let files = project.snapshot.matching(&settings.include);
        let files = files
            .filter(|file| file.is_file() && !settings.exclude.is_match(file.path))
            .collect_vec();
        let facts = facts.facts(&files.iter().map(|file| file.id).collect_vec())?;
        let is_owned =
            |site: &Site| site.variable.as_ref().is_some_and(|it| settings.owned_env.contains(it));
        let (mut sites, mut unparsed) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (file, facts) in files.iter().zip(facts) {
            for site in facts.sites.iter().filter(|site| !is_owned(site)) {
                let file = file.path.to_str_lossy().into();
                let key = Key { file, qualname: site.qualname.clone(), kind: site.kind };
                sites.entry(key).or_default().push(site);
            }
            unparsed.extend(facts.syntax_error.as_ref().map(|error| {
                Fault {
                    path: file.path.into(),
                    line: Some(error.line),
                    message: format!("this file does not parse: {}", error.message),
                    source: None,
                    remedy:
                        "correct it or, if it is broken on purpose, add it to `isolation.exclude`"
                            .into(),
                }
            }));
        }
        Ok(Self { files, sites, unparsed })
    }

    pub fn count(&self, key: &Key) -> usize {
        self.sites.get(key).map_or(0, Vec::len)
    }
}
