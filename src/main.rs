// Under the fuzzer, libFuzzer has the `main`, and the library the function that it calls.
#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
use runbook as _;

#[cfg(not(fuzzing))]
fn main() -> std::process::ExitCode {
    runbook::main()
}
