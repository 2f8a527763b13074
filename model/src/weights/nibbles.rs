//! GGUF's 4-bit formats, unpacked without rounding their levels again.

use candle_core::quantized::GgmlDType;
use half::f16;
use throwline_kernels::{BLOCK, NibbleBlock};

type Unpack = fn(&[u8], &mut Vec<NibbleBlock>);

fn unpacker(dtype: GgmlDType) -> Option<Unpack> {
    match dtype {
        GgmlDType::Q4_0 => Some(|block, all| all.push(paired(&block[2..], number(block, 0), -8.0 * number(block, 0)))),
        GgmlDType::Q4_1 => Some(|block, all| all.push(paired(&block[4..], number(block, 0), number(block, 1)))),
        GgmlDType::Q4K => Some(unpack_q4k),
        _ => None,
    }
}

pub fn has_nibbles(dtype: GgmlDType) -> bool {
    unpacker(dtype).is_some()
}

/// `None` for another format.
pub fn unpack(dtype: GgmlDType, bytes: &[u8]) -> Option<Vec<NibbleBlock>> {
    let (unpack, mut blocks) = (unpacker(dtype)?, Vec::new());
    for block in bytes.chunks_exact(dtype.type_size()) {
        unpack(block, &mut blocks);
    }
    Some(blocks)
}

fn number(block: &[u8], index: usize) -> f32 {
    f16::from_le_bytes([block[2 * index], block[2 * index + 1]]).to_f32()
}

/// The low nibbles are the first half of the block.
fn paired(bytes: &[u8], scale: f32, offset: f32) -> NibbleBlock {
    NibbleBlock { levels: std::array::from_fn(|at| bytes[at % 16] >> (at / 16 * 4) & 15), scale, offset }
}

/// Two f16 units, 12 bytes with eight 6-bit scales and minima, then pairs of blocks that share their bytes.
fn unpack_q4k(block: &[u8], all: &mut Vec<NibbleBlock>) {
    let (packed, nibbles) = block[4..].split_at(12);
    all.extend((0..8).map(|part| {
        let [scale, minimum] = [0, 4].map(|shift| match part {
            ..4 => packed[part + shift] & 63,
            _ => (packed[part + 4] >> shift & 15) | (packed[part - 4 + shift] >> 6 << 4),
        });
        NibbleBlock {
            levels: std::array::from_fn(|at| nibbles[part / 2 * BLOCK + at] >> (part % 2 * 4) & 15),
            scale: number(block, 0) * f32::from(scale),
            offset: -number(block, 1) * f32::from(minimum),
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;
    use crate::weights::noise;
    use candle_core::quantized::QTensor;
    use candle_core::{Device, Tensor};

    #[test]
    fn unpacked_blocks_are_what_candle_decodes() {
        let weights = Tensor::new(noise(1, 1024), &Device::Cpu).unwrap();
        for dtype in [GgmlDType::Q4_0, GgmlDType::Q4_1, GgmlDType::Q4K] {
            let quantised = QTensor::quantize(&weights, dtype).unwrap();
            let blocks = unpack(dtype, &quantised.data().unwrap()).unwrap();
            let decoded: Vec<f32> =
                blocks.iter().flat_map(|b| b.levels.map(|level| f32::from(level) * b.scale + b.offset)).collect();
            assert_close(&decoded, &quantised.dequantize(&Device::Cpu).unwrap().to_vec1().unwrap(), 1e-6);
        }
    }
}
