//! The `trueup-traces` merge driver.

fn main() -> std::process::ExitCode {
    trueup::cli::driver::main(const { trueup::merge::Driver::named("traces").unwrap() })
}
