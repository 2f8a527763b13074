//! The errors that end a command. Each message names the cause and the remedy.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Bad usage or input: the user must change the command or a file it names.
    #[error("{0}")]
    Input(String),
    /// The project or its environment is broken.
    #[error("{0}")]
    Environment(String),
    /// Whoever asked for the work no longer wants it.
    #[error("the work was cancelled")]
    Cancelled,
}

impl Error {
    /// An I/O failure, as "cannot ACTION PATH: CAUSE".
    pub fn io(action: &str, path: &std::path::Path, cause: &std::io::Error) -> Self {
        Self::Environment(format!("cannot {action} {}: {cause}", path.display()))
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Input(_) => 2,
            Self::Environment(_) => 3,
            Self::Cancelled => 130,
        }
    }
}
