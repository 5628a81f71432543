//! Agent profiles, and the gate on their ids and on the model that each prefers.

use std::collections::BTreeMap;

use anyhow::Result;
use bstr::{BStr, ByteSlice};

use super::{Fault, Findings, Project};
use crate::config::profiles::Profiles;
use crate::text::without_bom;
use crate::yaml::{self, Value};

const ID: &str = "profile-id";
const MODEL: &str = "model";

pub struct Profile<'a> {
    path: &'a BStr,
    pub model: Option<String>,
    /// While there are any, the model is in doubt.
    pub faults: Vec<Fault>,
}

#[derive(Default)]
pub struct Catalog<'a> {
    pub by_id: BTreeMap<String, Profile<'a>>,
    /// The faults of files whose id is unknown.
    pub unreadable: Vec<Fault>,
}

pub(super) fn derive(project: &Project, settings: &Profiles) -> Result<Findings> {
    let Catalog { by_id, unreadable: mut faults } = Catalog::of(project, settings)?;
    faults.extend(by_id.into_values().flat_map(|profile| profile.faults));
    Ok(Findings::refusal(faults))
}

impl<'a> Catalog<'a> {
    pub fn of(project: &'a Project, settings: &'a Profiles) -> Result<Self> {
        let (mut catalog, mut reader) = (Self::default(), project.repo.reader());
        let files = project.snapshot.matching(&settings.include);
        for file in files.filter(|file| file.is_file() && !settings.exclude.is_match(file.path)) {
            let bytes = reader.blob(file.id)?;
            match yaml::parse(file.path, bytes) {
                Ok(data) => catalog.add(file.path, bytes, data),
                Err(error) => catalog.unreadable.push(Fault::unparsed(
                    "profile",
                    file.path,
                    error.downcast()?,
                )),
            }
        }
        Ok(catalog)
    }

    fn add(&mut self, path: &'a BStr, bytes: &[u8], mut data: Value) {
        let fault = |key, message: &str, remedy: &str| {
            let (line, source) = line_of_key(bytes, key).unzip();
            Fault {
                path: path.into(),
                line,
                message: message.into(),
                source,
                remedy: remedy.into(),
            }
        };
        // A `<<` that holds no mapping stays an ordinary key.
        let _ = data.apply_merge();
        let Some(id) = name(&data[ID]) else {
            let remedy = "name the profile with a string, or add the file to `profiles.exclude`";
            let message = "`profile-id` is missing, or is not a non-empty string";
            return self.unreadable.push(fault(ID, message, remedy));
        };
        let model = name(&data[MODEL]);
        let mut faults = Vec::new();
        if model.is_none() && !data[MODEL].is_null() {
            let message = "`model` is neither null nor a non-empty string";
            faults.push(fault(MODEL, message, "name one model, in quotes, or remove the key"));
        }
        if let Some(first) = self.by_id.get_mut(&id) {
            let message = format!("the id `{id}` is also that of {}", first.path);
            first.faults.push(fault(ID, &message, "give each profile its own id"));
            first.faults.extend(faults);
        } else {
            self.by_id.insert(id, Profile { path, model, faults });
        }
    }
}

fn name(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.trim().is_empty()).map(String::from)
}

/// The number and text of the line that starts with a key. It is only for display.
fn line_of_key(bytes: &[u8], key: &str) -> Option<(usize, String)> {
    let start = format!("{key}:");
    let (number, line) =
        (1..).zip(without_bom(bytes).lines()).find(|(_, line)| line.starts_with_str(&start))?;
    Some((number, line.to_str_lossy().into()))
}
