//! CPU kernels for what candle's are too slow at: quantised matrix products over a few rows,
//! attention over an f16 cache, exponentials, and the passes of training. Internal to throwline: no stable API.
//!
//! Every kernel of inference gives a row the same bits whichever rows share its batch. That is why reusing a
//! prompt's prefix, decoding samples together or guessing tokens ahead cannot change a reply.
//!
//! The crate does not depend on candle, so an emulator can test another CPU's kernels in seconds.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod causal;
mod dense;
mod elementwise;
mod inputs;
mod isa;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod product;
mod rowwise;
#[cfg(test)]
mod tests;
mod tiles;

pub use causal::CausalAttention;
pub use dense::{Product, Store, View};
pub use elementwise::{combine_rows, softmax, swiglu};
pub use isa::{GROUP, Isa, STRIP, Strided};
pub use rowwise::Rowwise;
pub use tiles::{BLOCK, Bits, NibbleBlock, TILE_ROWS, Tiles, encode_nibble_tiles, encode_tiles};
