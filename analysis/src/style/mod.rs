//! Makes statements that fire a throw into a test that belongs in its class: its name, its assertion and its layout.

mod cause;
mod draft;
mod drafting;
mod getters;
mod hamcrest;
mod javadoc;
mod message;
mod naming;
mod statement;
mod test_style;
mod wrap;

pub use draft::{Draft, FOLDER_RULE_NAME, STUB_MESSAGE, Sketch};
pub use drafting::{Expected, TestParts, suppressing};
pub use javadoc::javadoc_of;
pub use naming::{
    Behaviour, NamePattern, behaviours, is_about_bad_data, plain_noun, sign_named, singular, with_title_renamed,
};
pub use statement::ThrowStatement;
pub use test_style::{JavaFeatures, MockitoStyle, TestStyle};
pub use wrap::wrapped;
