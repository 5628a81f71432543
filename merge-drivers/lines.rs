//! The `trueup-lines` merge driver.

#[path = "../src/allocator.rs"]
mod allocator;

fn main() -> std::process::ExitCode {
    trueup::cli::driver::main(const { trueup::merge::Driver::named("lines").unwrap() })
}
