//! A local language model: text in, text out. Internal to throwline: no stable API.
//!
//! [`ModelSource`] finds a model and formats chats for it without its weights; [`LocalModel`] loads
//! the weights and draws replies.

mod config;
mod device;
mod kernels;
mod local;
mod network;
mod sampler;
mod source;
#[cfg(test)]
mod testing;
mod text;
mod weights;

pub use device::DeviceChoice;
pub use local::LocalModel;
pub use source::{DEFAULT_MODEL, FALLBACK_MODEL, ModelSource};

/// With shapes checked at loading, what is left for candle to fail at is memory and drivers.
fn failed(cause: candle_core::Error) -> throwline_core::Error {
    throwline_core::Error::Environment(format!("the model failed: {cause}; try a smaller model or `--device cpu`"))
}
