//! The weights of one layer.

use crate::backend::Backend;
use crate::weights::{Matrix, Weights};
use candle_core::{Result, Tensor};

pub struct Linear {
    weight: Matrix,
    bias: Option<Tensor>,
    adapter: Option<[Matrix; 2]>,
}

impl Linear {
    pub fn apply(&self, backend: &Backend, x: &Tensor) -> Result<Tensor> {
        let mut product = self.weight.multiply(x)?;
        if let Some([down, up]) = &self.adapter {
            product = backend.add(&product, &up.multiply(&down.multiply(x)?)?)?;
        }
        match &self.bias {
            Some(bias) => backend.add(&product, bias),
            None => Ok(product),
        }
    }
}

pub struct Layer {
    pub attention_norm: Tensor,
    pub query: Linear,
    pub key: Linear,
    pub value: Linear,
    pub output: Linear,
    pub mlp_norm: Tensor,
    pub gate: Linear,
    pub up: Linear,
    pub down: Linear,
}

impl Layer {
    pub fn new(weights: &Weights, index: usize) -> Result<Self> {
        let norm = |part: &str| weights.vector(&format!("model.layers.{index}.{part}.weight"));
        let linear = |part: &str| -> Result<Linear> {
            let module = format!("model.layers.{index}.{part}");
            Ok(Linear {
                weight: weights.matrix(&format!("{module}.weight"))?,
                bias: weights.vector(&format!("{module}.bias")).ok(),
                adapter: weights.adapter(&module),
            })
        };
        Ok(Self {
            attention_norm: norm("input_layernorm")?,
            query: linear("self_attn.q_proj")?,
            key: linear("self_attn.k_proj")?,
            value: linear("self_attn.v_proj")?,
            output: linear("self_attn.o_proj")?,
            mlp_norm: norm("post_attention_layernorm")?,
            gate: linear("mlp.gate_proj")?,
            up: linear("mlp.up_proj")?,
            down: linear("mlp.down_proj")?,
        })
    }
}
