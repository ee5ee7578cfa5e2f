// In a fuzzing build, libFuzzer supplies `main`, and the library supplies the function that it calls.
#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
use runbook as _;

/// A build makes a few thousand small allocations for each page, on which the C library's allocator is much slower.
#[cfg(all(target_os = "linux", not(fuzzing)))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[cfg(not(fuzzing))]
fn main() -> std::process::ExitCode {
    runbook::main()
}
