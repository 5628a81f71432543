//! Listing every unlisted site as transitional, so that a team can turn the gate on at once.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gate::Gate;
use super::seal;
use super::shard::{Row, Shard};
use crate::derive::{Fault, Findings};

impl Gate<'_> {
    /// The shards with their new rows, and the faults that no row can mend.
    pub fn baseline(mut self, shards: usize) -> Result<Findings> {
        let refusals = self.refusals()?;
        if !refusals.is_empty() {
            return Ok(Findings::refusal(refusals));
        }
        for row in self.shards.iter_mut().flat_map(|shard| &mut shard.rows) {
            if row.is_transitional() {
                row.count = row.count.max(self.scan.count(&row.key));
            }
        }
        self.deal_out(self.new_rows(), shards)?;
        let faults = self.faults(false)?;
        if faults.is_empty() {
            return self.shrink();
        }
        Ok(Findings { files: self.edited_shards()?, faults })
    }

    fn refusals(&self) -> Result<Vec<Fault>> {
        let unknowns = self.unknowns();
        if !unknowns.is_empty() {
            return Ok(unknowns);
        }
        let sealed = self.is_sealed().then(|| Fault {
            path: seal::path(&self.settings.allowlist),
            message: "the allowlist is sealed, so it takes no new baseline".into(),
            remedy: "fix the sites that `trueup check isolation` shows".into(),
            ..Fault::default()
        });
        Ok(self.seal_faults()?.into_iter().chain(sealed).collect())
    }

    /// The rows to add, by file. A site that may be a renamed function's is left to a person: with
    /// a row of its own, the old row would go, and its reason too.
    fn new_rows(&self) -> Vec<Vec<Row>> {
        let listed: FxHashSet<_> = self.rows().map(|row| &row.key).collect();
        let orphans =
            self.rows().filter(|row| !row.reason.is_empty() && self.scan.count(&row.key) == 0);
        let in_doubt: FxHashSet<_> = orphans.map(|row| (&row.key.file, row.key.kind)).collect();
        let unlisted =
            self.scan.sites.iter().filter(|(key, _)| {
                !listed.contains(key) && !in_doubt.contains(&(&key.file, key.kind))
            });
        let rows = unlisted.map(|(key, sites)| Row::transitional(key.clone(), sites.len()));
        rows.chunk_by(|row| row.key.file.clone())
            .into_iter()
            .map(|(_, rows)| rows.collect())
            .collect()
    }

    /// A file joins the shard that has or owns it. The others go, largest first, to the lightest.
    fn deal_out(&mut self, mut files: Vec<Vec<Row>>, shards: usize) -> Result<()> {
        let open = self.open_shards(shards.min(self.shards.len() + files.len()))?;
        let mut homes = FxHashMap::default();
        for (at, shard) in self.shards.iter().enumerate() {
            let known =
                shard.rows.iter().map(|row| &row.key.file).chain(shard.owns.iter().flatten());
            homes.extend(known.map(|file| (file.clone(), at)));
        }
        let weight =
            |rows: &[Row]| rows.iter().fold(0, |sum: usize, row| sum.saturating_add(row.count));
        let mut loads = self.shards.iter().map(|shard| weight(&shard.rows)).collect_vec();
        let known_rows = self.shards.iter().map(|shard| shard.rows.len()).collect_vec();
        files.sort_by_cached_key(|rows| Reverse(weight(rows)));
        for rows in files {
            let lightest = || open.iter().copied().min_by_key(|&at| loads[at]);
            let Some(at) = homes.get(&rows[0].key.file).copied().or_else(lightest) else {
                continue;
            };
            loads[at] = loads[at].saturating_add(weight(&rows));
            self.shards[at].rows.extend(rows);
        }
        for (shard, known) in self.shards.iter_mut().zip(known_rows) {
            shard.rows[known..].sort_by(|a, b| a.key.cmp(&b.key));
        }
        Ok(())
    }

    /// The first of `S1`, `S2`… that may take any file. One that gets no row is never written.
    fn open_shards(&mut self, wanted: usize) -> Result<Vec<usize>> {
        let mut open = Vec::new();
        for number in 1.. {
            if open.len() == wanted {
                break;
            }
            let path = seal::path_in(&self.settings.allowlist, &format!("S{number}.yaml"));
            match self.shards.iter().position(|shard| shard.path == path) {
                Some(at) => open.extend(self.shards[at].owns.is_none().then_some(at)),
                None if self.project.snapshot.get(&path).is_some() => {}
                None => {
                    open.push(self.shards.len());
                    self.shards.push(Shard::parse(path, format!("shard: S{number}\n").into())?);
                }
            }
        }
        Ok(open)
    }
}
