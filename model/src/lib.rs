//! A language model: text in, text out. Internal to throwline: no stable API.
//!
//! [`ModelSource`] finds a model and formats chats for it without its weights; [`LocalModel`] loads
//! the weights and draws replies. [`RemoteModel`] draws them from a server instead.

mod backend;
pub mod bench;
mod config;
mod device;
mod local;
mod memory;
mod network;
mod ops;
mod provider;
mod remote;
mod sampler;
mod source;
#[cfg(test)]
mod testing;
mod text;
pub mod training;
mod weights;

pub use backend::{Hardware, Precision};
pub use device::DeviceChoice;
pub use local::{Batcher, LocalModel, Passes, Piece, Prompt, Refused, Speedups, Stream, Work};
pub use provider::{LocalProvider, Provider};
pub use remote::{RemoteModel, ServerFormat, ServerOptions, is_url};
pub use source::{DEFAULT_MODEL, FALLBACK_MODEL, ModelSource};

/// With shapes checked at loading, what is left for candle to fail at is memory and drivers.
fn failed(cause: candle_core::Error) -> throwline_core::Error {
    throwline_core::Error::Environment(format!("the model failed: {cause}; try a smaller model or `--device cpu`"))
}
