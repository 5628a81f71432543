//! Doing slow things side by side, with progress on a terminal.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::terminal;

/// Commands often wait for the network or the disk, so even a small machine runs a few.
const FEWEST_WORKERS: usize = 4;
const SILENT_FOR: Duration = Duration::from_millis(500);

/// The results, in the order of the items.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    name: impl Fn(&T) -> String,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    if items.is_empty() {
        return Vec::new();
    }
    let workers = thread::available_parallelism().map_or(0, usize::from).max(FEWEST_WORKERS);
    let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::channel());
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, workers.min(items.len())) {
            let (next, work) = (&next, &work);
            scope.spawn(move || {
                while let at = next.fetch_add(1, Relaxed)
                    && let Some(item) = items.get(at)
                {
                    let _ = sender.send((at, work(item)));
                }
            });
        }
        let (started, mut results, mut bar) = (Instant::now(), BTreeMap::new(), None);
        let mut oldest = 0;
        loop {
            match receiver.recv_timeout(SILENT_FOR) {
                Ok((at, result)) => drop(results.insert(at, result)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return results.into_values().collect(),
            }
            while results.contains_key(&oldest) {
                oldest += 1;
            }
            if let Some(item) = items.get(oldest).filter(|_| started.elapsed() >= SILENT_FOR) {
                let bar = bar.get_or_insert_with(|| terminal::progress("", items.len()));
                let seconds = started.elapsed().as_secs();
                bar.set_message(format!("generating {} ({seconds} s)", name(item)));
                bar.set_position(results.len() as u64);
            }
        }
    })
}
