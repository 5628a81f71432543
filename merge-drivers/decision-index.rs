//! The `trueup-decision-index` merge driver.

fn main() -> std::process::ExitCode {
    trueup::cli::driver::main(const { trueup::merge::Driver::named("decision-index").unwrap() })
}
