//! `trueup-pre-commit`: runs the gates, then regenerates and stages the derived files.

#[path = "../src/allocator.rs"]
mod allocator;

fn main() -> std::process::ExitCode {
    trueup::cli::hooks::pre_commit_main()
}
