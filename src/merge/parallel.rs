//! A second thread for large files.
//!
//! Rayon would start a thread for every core, and be loaded by every driver, where most merges
//! take a millisecond or two. It also cannot share a `Context`, whose parts are fetched lazily.

use std::{panic, thread};

/// Below this size, starting a thread costs more than it saves.
const WORTH_A_THREAD: usize = 32 << 10;

/// Does two jobs, at the same time if `text` is large.
pub fn both<A: Send, B>(
    text: &str,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B,
) -> (A, B) {
    if text.len() < WORTH_A_THREAD {
        return (first(), second());
    }
    thread::scope(|scope| {
        let (helper, second) = (scope.spawn(first), second());
        (helper.join().unwrap_or_else(|panic| panic::resume_unwind(panic)), second)
    })
}
