//! The test frameworks that throwline writes for.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    JUnit4,
    Jupiter,
}

impl Framework {
    pub fn test_annotation(self) -> &'static str {
        match self {
            Self::JUnit4 => "org.junit.Test",
            Self::Jupiter => "org.junit.jupiter.api.Test",
        }
    }

    /// The class that has its static assertions.
    pub fn assertions(self) -> &'static str {
        match self {
            Self::JUnit4 => "org.junit.Assert",
            Self::Jupiter => "org.junit.jupiter.api.Assertions",
        }
    }
}
