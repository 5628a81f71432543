//! The census as a file. Fields are declared in the order of their names, which sorts the keys.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use bstr::ByteSlice;
use serde::{Serialize, Serializer};

use super::table::{Consumption, Table};
use crate::config::census::Provenance;

const DESCRIPTION: &str = "The watched paths that each test module consumes outside its own roots; regenerate it with `trueup write census`.";
/// Enough for most entries, so that the buffer seldom grows.
const BYTES_PER_ENTRY: usize = 200;

#[derive(Serialize)]
struct File<'a> {
    description: &'a str,
    generated_by: &'a str,
    modules: BTreeMap<&'a str, Module<'a>>,
    schema_version: u32,
}

#[derive(Serialize)]
struct Module<'a> {
    consumes: &'a [Consumption<'a>],
}

#[derive(Serialize)]
struct Entry<'a> {
    path: Cow<'a, str>,
    provenance: Provenance,
    via: Cow<'a, str>,
}

impl Serialize for Consumption<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (path, via) = (self.consumed.path(), self.via.to_str_lossy());
        Entry { path: path.to_str_lossy(), provenance: self.provenance, via }.serialize(out)
    }
}

pub fn census(table: &Table) -> Result<Vec<u8>> {
    let modules = table.suite.modules.iter().zip(&table.by_module);
    let modules = modules.filter(|(_, consumes)| !consumes.is_empty());
    let file = File {
        description: DESCRIPTION,
        generated_by: "trueup",
        modules: modules.map(|(it, consumes)| (it.name.as_str(), Module { consumes })).collect(),
        schema_version: 1,
    };
    let mut bytes = Vec::with_capacity(table.entries().count() * BYTES_PER_ENTRY);
    serde_json::to_writer_pretty(&mut bytes, &file)?;
    bytes.push(b'\n');
    Ok(bytes)
}
