//! Reading and writing objects.

use std::env;
use std::sync::Arc;

use anyhow::{Context, Result};
use bstr::BString;
use gix::objs::{Find, Kind, Write};

use super::{ObjectId, Repo};

/// What git itself runs to fill the gaps of a partial clone.
const FETCH_OBJECTS: &str = "-c fetch.negotiationAlgorithm=noop fetch --no-tags --no-write-fetch-head \
                             --recurse-submodules=no --filter=blob:none --stdin --";

/// Reads many objects on one thread, through one buffer and one cache of delta bases.
pub struct Reader<'r> {
    repo: &'r Repo,
    local: gix::Repository,
    buffer: Vec<u8>,
}

impl Reader<'_> {
    pub fn blob(&mut self, id: ObjectId) -> Result<&[u8]> {
        self.read(id, Kind::Blob)
    }

    pub(super) fn tree(&mut self, id: ObjectId) -> Result<Arc<Vec<u8>>> {
        if let Some(known) = self.repo.memory.lock().get(&id) {
            return Ok(known.clone());
        }
        let tree = Arc::new(self.read(id, Kind::Tree)?.to_vec());
        self.repo.memory.lock().insert(id, tree.clone());
        Ok(tree)
    }

    fn read(&mut self, id: ObjectId, kind: Kind) -> Result<&[u8]> {
        let attempt = || format!("cannot read {kind} {id} (`git fsck` shows what is damaged)");
        if let Some(planned) = self.repo.memory.lock().get(&id) {
            self.buffer.clone_from(planned);
            return Ok(&self.buffer);
        }
        let found = self.local.objects.try_find(&id, &mut self.buffer).with_context(attempt)?;
        match found.map(|object| object.data.len()) {
            Some(length) => self.buffer.truncate(length),
            // Only git can fetch what a partial clone lacks.
            None => {
                let fetch = self.repo.git(["cat-file", &kind.to_string(), &id.to_string()]);
                self.buffer = fetch.run().with_context(attempt)?;
            }
        }
        Ok(&self.buffer)
    }
}

impl Repo {
    /// gix's view, for what the methods here leave out. It knows only this clone's own
    /// configuration, and no reftable refs.
    pub fn gix(&self) -> gix::Repository {
        self.store.to_thread_local()
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { repo: self, local: self.gix(), buffer: Vec::new() }
    }

    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        let mut reader = self.reader();
        reader.blob(id)?;
        Ok(reader.buffer)
    }

    pub fn blobs<const N: usize>(&self, ids: [ObjectId; N]) -> Result<[Vec<u8>; N]> {
        let mut reader = self.reader();
        let mut texts = std::array::repeat(Vec::new());
        for (text, id) in texts.iter_mut().zip(ids) {
            *text = reader.blob(id)?.to_vec();
        }
        Ok(texts)
    }

    /// Those of these objects that the clone holds.
    pub fn present(&self, ids: impl IntoIterator<Item = ObjectId>) -> Result<Vec<ObjectId>> {
        let local = self.gix();
        let held = |id| local.has_object(id).map(|held| held.then_some(id)).transpose();
        Ok(ids.into_iter().filter_map(held).collect::<Result<_, _>>()?)
    }

    /// The remote from which a partial clone gets what it lacks.
    pub fn promisor(&self) -> Option<BString> {
        let local = self.gix();
        let config = local.config_snapshot();
        let is_promisor = |name: &BString| {
            config.boolean(format!("remote.{name}.promisor").as_str()) == Some(true)
        };
        local.remote_names().into_iter().map(|name| BString::from(name.to_vec())).find(is_promisor)
    }

    /// In a partial clone, gets the missing ones of these blobs in one request, where reading would
    /// make one for each. A failure shows when the blob is read.
    pub fn prefetch(&self, blobs: impl IntoIterator<Item = ObjectId>) {
        let local = self.gix();
        let Some(remote) = self.promisor() else { return };
        let is_missing = |id: &ObjectId| {
            matches!(local.has_object(id), Ok(false)) && !self.memory.lock().contains_key(id)
        };
        let missing: String =
            blobs.into_iter().filter(is_missing).map(|id| format!("{id}\n")).collect();
        if !missing.is_empty() && env::var_os("GIT_NO_LAZY_FETCH").is_none() {
            let fetch = self.git(FETCH_OBJECTS.split(' ')).arg(remote.to_string());
            let _ = fetch.stdin(missing).run();
        }
    }

    pub fn blob_id(&self, bytes: &[u8]) -> Result<ObjectId> {
        Ok(gix::objs::compute_hash(self.hash_kind, Kind::Blob, bytes)?)
    }

    /// Makes `bytes` readable as a blob in this process, without writing to the repository.
    pub fn plan_blob(&self, bytes: Vec<u8>) -> Result<ObjectId> {
        let id = self.blob_id(&bytes)?;
        self.memory.lock().insert(id, Arc::new(bytes));
        Ok(id)
    }

    /// Writes a planned blob to the repository. Any other blob is there already.
    pub fn store_blob(&self, id: ObjectId) -> Result<()> {
        let Some(bytes) = self.memory.lock().get(&id).cloned() else { return Ok(()) };
        self.store(Kind::Blob, &bytes).map(drop)
    }

    pub fn store(&self, kind: Kind, bytes: &[u8]) -> Result<ObjectId> {
        self.gix().write_buf(kind, bytes).context(
            "cannot store an object (check that the git folder is writable and the disk has room)",
        )
    }
}
