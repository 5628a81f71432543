//! A command's file as `git add` would store it.
//!
//! Under `*.csv text`, git stores LF whatever the tool wrote. A blob with CRLF there would show as
//! modified for ever. Only the snapshot's attributes count, so that every clone gets the same blob.

use anyhow::Result;
use bstr::ByteSlice;
use gix_attributes::glob::pattern::Case;
use gix_attributes::glob::search::pattern::List;
use gix_attributes::search::{Attributes, MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use itertools::Itertools;

use crate::derive::project::Project;
use crate::repo::{Entry, FileState};
use crate::text::{folders_of, path_in};

enum Text {
    Always,
    /// `text=auto`
    Guessed,
    Never,
}

pub fn as_git_adds(project: &Project, file: Entry) -> Result<FileState> {
    let tracked = project.snapshot.get(file.path);
    if !file.is_file() || tracked.is_some_and(|it| it.id == file.id) {
        return Ok(file.state());
    }
    let bytes = project.repo.blob(file.id)?;
    let is_converted = bytes.contains_str("\r\n")
        && match text_attribute(project, file.path)? {
            Text::Always => true,
            // Git leaves alone a file that it has already stored with CRLF.
            Text::Guessed => {
                let stored = project.read(file.path)?.unwrap_or_default();
                !looks_binary(&bytes) && !stored.contains_str("\r\n")
            }
            Text::Never => false,
        };
    if !is_converted {
        return Ok(file.state());
    }
    Ok(FileState { id: project.repo.plan_blob(bytes.replace("\r\n", "\n"))?, mode: file.mode })
}

/// Git's guess: a NUL, a lone CR, or more than one control character in 128.
fn looks_binary(bytes: &[u8]) -> bool {
    let is_odd = |byte: &&u8| byte.is_ascii_control() && !b"\x08\t\n\x0c\r\x1b".contains(byte);
    bytes.contains(&0)
        || bytes.find_iter("\r").any(|at| bytes.get(at + 1) != Some(&b'\n'))
        || bytes.iter().filter(is_odd).count() > bytes.len() / 128
}

fn text_attribute(project: &Project, path: &[u8]) -> Result<Text> {
    let mut names = MetadataCollection::default();
    let mut search = Search::new_globals([""; 0], &mut Vec::new(), &mut names)?;
    for folder in [&b""[..]].into_iter().chain(folders_of(path)) {
        let file = path_in(folder, b".gitattributes");
        if let Some(bytes) = project.read(&file)? {
            let list =
                List::from_bytes(&bytes, file.to_path()?.into(), Some("".as_ref()), Attributes)?;
            search.add_pattern_list(list, &mut names, folder.is_empty());
        }
    }
    let mut found = Outcome::default();
    found.initialize_with_selection(&names, ["text", "eol"]);
    search.pattern_matching_relative_path(path.as_bstr(), Case::Sensitive, Some(false), &mut found);
    Ok(match found.iter_selected().map(|it| it.assignment.state).collect_array() {
        Some([StateRef::Set, _] | [StateRef::Unspecified, StateRef::Value(_)]) => Text::Always,
        Some([StateRef::Value(value), _]) if value.as_bstr() == "auto" => Text::Guessed,
        _ => Text::Never,
    })
}
