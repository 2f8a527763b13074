//! Embeds every source file of the Java helper, so that the binary needs no checkout.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn java_files(dir: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(dir)? {
        let path = entry?.path();
        if path.is_dir() {
            java_files(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension == "java") {
            found.push(path);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=java");
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("java");
    let mut files = Vec::new();
    java_files(&root, &mut files)?;
    files.sort();
    let mut table = String::from("&[\n");
    for file in files {
        let name = file.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
        table += &format!("({name:?}, include_str!({file:?})),\n");
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("java_sources.rs"), table + "]")?)
}
