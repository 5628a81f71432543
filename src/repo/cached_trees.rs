//! The trees whose files the index lists already.
//!
//! Git notes in the index which tree each unchanged folder stands for. A commit shares nearly all
//! its folders with the index, and copying their entries is much faster than reading every tree.

use gix::ObjectId;
use gix::index::extension::Tree;

use super::snapshot::{Entry, Snapshot};

pub(super) struct CachedTrees {
    pub top: Tree,
    pub index: Snapshot,
}

impl CachedTrees {
    /// The files of `tree`, if the index holds that very tree at `folder`. The top is empty.
    pub fn files<'c>(
        &'c self,
        folder: &[u8],
        tree: ObjectId,
    ) -> Option<impl Iterator<Item = Entry<'c>> + use<'c>> {
        let mut cached = &self.top;
        for name in folder.split(|&byte| byte == b'/').filter(|name| !name.is_empty()) {
            let at = cached.children.binary_search_by(|child| child.name[..].cmp(name)).ok()?;
            cached = &cached.children[at];
        }
        // A folder with a staged change has no count.
        let count = cached.num_entries.filter(|_| cached.id == tree)?;
        let numbers = self.index.numbers_under(folder);
        (numbers.len() == count as usize).then(|| numbers.map(|number| self.index.numbered(number)))
    }
}
