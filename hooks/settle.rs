//! `trueup-settle HOOK [ARGUMENT...]`: every hook other than pre-commit.

fn main() -> std::process::ExitCode {
    trueup::cli::hooks::settle_main()
}
