//! `trueup-settle HOOK [ARGUMENT...]`: every hook other than pre-commit.

#[path = "../src/allocator.rs"]
mod allocator;

fn main() -> std::process::ExitCode {
    trueup::cli::hooks::settle_main()
}
