//! The `java` folder is embedded whole, so a new file in it has to start a new build.

fn main() {
    println!("cargo::rerun-if-changed=java");
}
