//! The test frameworks that throwline writes for.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    JUnit4,
    Jupiter,
    TestNg,
}

impl Framework {
    pub fn test_annotation(self) -> &'static str {
        match self {
            Self::JUnit4 => "org.junit.Test",
            Self::Jupiter => "org.junit.jupiter.api.Test",
            Self::TestNg => "org.testng.annotations.Test",
        }
    }

    /// The assertion that gives back what its lambda threw.
    pub fn assert_throws(self) -> &'static str {
        if self == Self::TestNg { "expectThrows" } else { "assertThrows" }
    }

    /// The class that has its static assertions.
    pub fn assertions(self) -> &'static str {
        match self {
            Self::JUnit4 => "org.junit.Assert",
            Self::Jupiter => "org.junit.jupiter.api.Assertions",
            Self::TestNg => "org.testng.Assert",
        }
    }
}
