//! The JDK's own tools: finding them, their options, and running javac.

pub(crate) mod arguments;
pub(crate) mod compile;
pub(crate) mod javac;
pub(crate) mod jdk;
