//! `trueup-settle HOOK [ARGUMENT...]`: every hook other than pre-commit.

fn main() -> std::process::ExitCode {
    trueup::lifecycle::settle_main()
}
