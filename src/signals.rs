//! Holding fatal signals back while a step that must not be cut in half is under way.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::{mem, ptr};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::{flag, low_level};

struct State {
    deferrals: Mutex<usize>,
    idle: Arc<AtomicBool>,
    received: Arc<AtomicUsize>,
}

static STATE: LazyLock<State> = LazyLock::new(|| {
    let state = State {
        deferrals: Mutex::new(0),
        idle: Arc::new(AtomicBool::new(true)),
        received: Arc::default(),
    };
    // Registering fails only for signals that cannot be caught, and none of these is one.
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&it| !is_ignored(it)) {
        let _ = flag::register_conditional_default(signal, state.idle.clone());
        let _ = flag::register_usize(signal, state.received.clone(), signal as usize);
    }
    // A file-size limit then fails the write like a full disk, here and in the git that we start.
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(SIGXFSZ, libc::SIG_IGN) };
    state
});

/// Whoever started us may have asked for that, as `nohup` does, and a handler would undo it.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the old one.
    unsafe {
        let mut current: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// While one exists, a fatal signal waits. It ends the process when the last one is dropped.
pub struct Deferral(());

impl Deferral {
    pub fn begin() -> Self {
        let mut deferrals = STATE.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals += 1;
        STATE.idle.store(false, SeqCst);
        Self(())
    }

    /// Whether a signal is waiting, so that long work can clean up and stop early.
    pub fn is_interrupted(&self) -> bool {
        STATE.received.load(SeqCst) != 0
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut deferrals = STATE.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals -= 1;
        if *deferrals == 0 {
            STATE.idle.store(true, SeqCst);
            if let signal @ 1.. = STATE.received.load(SeqCst) {
                let _ = low_level::emulate_default_handler(signal as i32);
            }
        }
    }
}
