//! The `trueup-generated` merge driver.

#[path = "../src/allocator.rs"]
mod allocator;

fn main() -> std::process::ExitCode {
    trueup::cli::driver::main_with_hooks(
        const { trueup::merge::Driver::named("generated").unwrap() },
    )
}
