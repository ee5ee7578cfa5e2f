//! Links the binary for a fixed address. The icon sets and Unicode tables hold some 80,000 pointers, and having the
//! loader adjust them all takes longer than the rest of a start. Libraries, heap and stack are still placed at random.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-bins=-no-pie");
}
