//! Paths from the top of the working tree, whose root is the empty path.

use bstr::ByteSlice;

/// The folders that hold a path, from the nearest to the root.
pub fn folders_above(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    memchr::memrchr_iter(b'/', path).map(|end| &path[..end]).chain([&path[..0]])
}

pub fn folder_of(path: &[u8]) -> &[u8] {
    &path[..path.rfind_byte(b'/').unwrap_or(0)]
}

/// The rest of a path that lies in `folder`, at any depth.
pub fn below<'a>(folder: &[u8], path: &'a [u8]) -> Option<&'a [u8]> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix(b"/") }
}

pub fn join(folder: &[u8], name: &str) -> Vec<u8> {
    [folder, if folder.is_empty() { b"" } else { b"/" }, name.as_bytes()].concat()
}

/// `relative` taken from `start`, unless that leaves the working tree.
pub fn follow(start: &[u8], relative: &str) -> Option<Vec<u8>> {
    let mut path = Vec::with_capacity(start.len() + relative.len() + 1);
    path.extend_from_slice(start);
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." if path.is_empty() => return None,
            ".." => path.truncate(folder_of(&path).len()),
            _ if path.is_empty() => path.extend_from_slice(part.as_bytes()),
            _ => path.extend("/".bytes().chain(part.bytes())),
        }
    }
    Some(path)
}

/// The path that a string would be from the root.
pub fn as_path(text: &str) -> Option<Vec<u8>> {
    follow(b"", text).filter(|path| !text.starts_with('/') && !path.is_empty())
}
