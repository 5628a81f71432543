//! The `trueup-issue-matrix` merge driver.

fn main() -> std::process::ExitCode {
    trueup::cli::driver::main(const { trueup::merge::Driver::named("issue-matrix").unwrap() })
}
