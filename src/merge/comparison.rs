//! For reports on merges: what kind a file is, and whether two say the same in any layout.

use super::formats::Format;
use super::kinds::FileKind;
use super::{Driver, Family, changelog};
use crate::text::without_bom;

/// A lock file's name, or else the driver's.
pub fn file_kind(driver: Driver, path: &[u8]) -> &'static str {
    FileKind::at(path).next().map_or(driver.name, |kind| kind.name)
}

/// Compares the data of two files of the kind that `driver` merges at `path`.
pub fn same_data(driver: Driver, path: &[u8], files: [&[u8]; 2]) -> bool {
    let [Ok(one), Ok(another)] = files.map(|file| str::from_utf8(without_bom(file))) else {
        return false;
    };
    // The other families keep their data in the format that the file's name says.
    let suffix =
        format!("*.{}", String::from_utf8_lossy(path).rsplit('.').next().unwrap_or_default());
    let general = Some(driver).filter(|driver| driver.family == Family::General);
    let format = match general.or_else(|| Driver::for_path(suffix)).map(|driver| driver.name) {
        Some("json") => Format::Json,
        Some("jsonl") => Format::JsonLines,
        Some("yaml") => Format::Yaml,
        Some("toml") => Format::Toml,
        Some("lines") if let Some(kind) = FileKind::at(path).next() => kind.format,
        Some("changelog") => return changelog::same_content(one, another),
        _ => return false,
    };
    match (format.read(one, None), format.read(another, None)) {
        (Ok(one), Ok(another)) => one.data() == another.data(),
        _ => false,
    }
}
