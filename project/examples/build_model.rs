//! Prints the build model of the project that holds the given folder.

use throwline_core::progress::Silent;
use throwline_project::{Project, Settings, find_root};

fn main() -> throwline_core::Result<()> {
    let root = find_root(std::env::args_os().nth(1).unwrap_or_else(|| ".".into()).as_ref())?;
    println!("{:#?}", Project::load(&root, &Settings::read(&root)?, &Silent)?);
    Ok(())
}
