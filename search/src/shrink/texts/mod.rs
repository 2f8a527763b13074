//! Makes a text that a parser refuses look like one that a person would get wrong.

mod closing;
mod spoiling;

pub use closing::close_texts;
pub use spoiling::spoil_valid_texts;
