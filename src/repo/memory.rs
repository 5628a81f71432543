//! Objects that this process holds.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gix::ObjectId;
use gix::hashtable::HashMap;

/// Contents by id: blobs that are planned but not stored yet, and trees that were read before.
#[derive(Default)]
pub(super) struct Memory(Mutex<HashMap<ObjectId, Arc<Vec<u8>>>>);

impl Memory {
    pub fn lock(&self) -> MutexGuard<'_, HashMap<ObjectId, Arc<Vec<u8>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
