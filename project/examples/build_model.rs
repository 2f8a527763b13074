//! Prints the build model of the project that holds the given folder.

use throwline_core::progress::Silent;
use throwline_project::{Project, find_root};

fn main() -> throwline_core::Result<()> {
    let start = std::env::args_os().nth(1).unwrap_or_else(|| ".".into());
    println!("{:#?}", Project::load(&find_root(start.as_ref())?, &Silent)?);
    Ok(())
}
