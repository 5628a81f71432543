//! The `trueup-event-log` merge driver.

fn main() -> std::process::ExitCode {
    trueup::cli::driver::main(const { trueup::merge::Driver::named("event-log").unwrap() })
}
