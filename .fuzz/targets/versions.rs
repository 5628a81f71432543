//! One input as base, ours and theirs.

/// The three share most of their text, as real versions do.
pub fn versions(input: &[u8]) -> [Vec<u8>; 3] {
    let mut versions: [Vec<u8>; 3] = Default::default();
    let mut owners = 7;
    for &byte in input {
        if (1..=7).contains(&byte) {
            owners = byte;
            continue;
        }
        (0..3).filter(|side| owners >> side & 1 == 1).for_each(|side| versions[side].push(byte));
    }
    versions
}
