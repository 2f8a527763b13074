//! What the user asked of a test, beyond its throw.

use std::path::PathBuf;
use throwline_analysis::destination::is_identifier;
use throwline_core::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct TestConstraints {
    /// The method that the test should call.
    pub via: Option<String>,
    /// An absolute path; the file need not exist.
    pub test_file: Option<PathBuf>,
    pub name: Option<String>,
}

impl TestConstraints {
    /// What can be checked before the project is built.
    pub fn check(&self) -> Result<()> {
        match &self.name {
            Some(name) if !is_identifier(name) => Err(Error::Input(format!(
                "\"{name}\" cannot name a Java method; choose one such as parseRejectsEmptyText"
            ))),
            _ => Ok(()),
        }
    }
}
