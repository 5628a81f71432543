//! The `trueup-jsonl` merge driver.

fn main() -> std::process::ExitCode {
    trueup::cli::driver::main(const { trueup::merge::Driver::named("jsonl").unwrap() })
}
