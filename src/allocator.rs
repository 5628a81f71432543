//! The allocator, set up for programs that run for milliseconds. Each program includes this file,
//! so that a program which embeds the library keeps its own.
#![cfg(feature = "mimalloc")]

use mimalloc::MiMalloc;

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

#[cfg(target_os = "linux")]
mod setup {
    use mimalloc::sys::{mi_option_allow_thp, mi_option_purge_delay};
    use mimalloc::{Arena, ReserveOptions, option_get, option_set};

    const SMALL_PAGES_BYTES: usize = 32 << 20;

    /// Rust allocates before `main`, and the first allocation reserves the first arena.
    // SAFETY: the loader calls this after mimalloc's own constructor, and it needs nothing else.
    #[unsafe(link_section = ".init_array")]
    #[used]
    static BEFORE_MAIN: extern "C" fn() = set_up;

    extern "C" fn set_up() {
        // Freed memory would be handed back piece by piece, just before the exit frees all of it.
        option_set(mi_option_purge_delay, -1);
        start_on_small_pages();
    }

    /// Huge pages pay off in a long job. But a fresh one can take longer than a whole short job,
    /// since the kernel may have to compact memory or get it from a virtual machine's host.
    /// mimalloc's `no_thp` feature would also deny them to every program that we start.
    fn start_on_small_pages() {
        let usual = option_get(mi_option_allow_thp);
        option_set(mi_option_allow_thp, 0);
        let options = ReserveOptions { commit: true, ..Default::default() };
        Arena::reserve_from_os(SMALL_PAGES_BYTES, options);
        option_set(mi_option_allow_thp, usual);
    }
}
