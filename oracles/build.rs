//! Compiles Z3 for the feature `vendored-z3`.
//!
//! `z3-sys` can do that too, but its Z3 needs a newer compiler and CMake than Debian 12 has.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    #[cfg(feature = "vendored-z3")]
    z3_src::build().print_cargo_metadata();
}
