//! The `trueup-generated` merge driver.

fn main() -> std::process::ExitCode {
    trueup::cli::driver::main_with_hooks(
        const { trueup::merge::Driver::named("generated").unwrap() },
    )
}
