//! From a throw's context to a prompt, and from a reply to a test method.
//!
//! Internal to throwline: no stable API.

mod budget;
mod context;
mod frame;
pub mod message;
pub mod reply;
mod template;

pub use budget::{Budget, Prompt, build};
pub use context::{Attempt, Context, Excerpt, Input, Member};
pub use frame::{Assertion, TestFrame};
pub use template::Template;
