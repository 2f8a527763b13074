//! Collaborators as inputs, where the project has Mockito.
//!
//! A program first gets mocks that answer by default, its own or those of a test class. The JVM reports which of their
//! methods were called, and only those are then stubbed. So no stub is needless, and no analysis has to follow a chain.

mod choosing;
mod fixtures;
mod futures;
mod members;
mod stubbing;
mod user;

pub use fixtures::is_test_of;
pub use futures::complete_future;
pub use members::{MockMembers, MockedMethod, Role, has_any};
pub use stubbing::{Answer, Collaboration, UNCHECKED, with_default_stated, with_stub};
