//! Links the binary for a fixed address. The icon sets and Unicode tables hold some 80,000 pointers, and having the
//! loader adjust them all takes longer than the rest of a start. Libraries, heap and stack are still placed at random.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-link-arg-bins=-no-pie"),
        // The limits on nesting assume a stack of 8 MiB, and Windows gives 1 MiB.
        Ok("windows") if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|linker| linker == "msvc") => {
            println!("cargo::rustc-link-arg-bins=/STACK:8388608");
        }
        _ => {}
    }
}
