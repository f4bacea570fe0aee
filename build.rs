fn main() {
    // The folder is embedded in the binary, and Cargo does not see that by itself.
    println!("cargo::rerun-if-changed=services");
}
