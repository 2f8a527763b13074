//! One layer with its adapters, forward and backward. A test ties it to inference's layer.

use super::arithmetic::Arithmetic;
use super::arithmetic::Direction::{Backward, Forward};
use super::arithmetic::Factor::{Plain, Transposed};
use candle_core::Result;

/// A layer's linear modules. The constants that follow index them.
pub const PROJECTIONS: [&str; 7] = [
    "self_attn.q_proj",
    "self_attn.k_proj",
    "self_attn.v_proj",
    "self_attn.o_proj",
    "mlp.gate_proj",
    "mlp.up_proj",
    "mlp.down_proj",
];
const QUERY: usize = 0;
const KEY: usize = 1;
const VALUE: usize = 2;
const OUTPUT: usize = 3;
const GATE: usize = 4;
const UP: usize = 5;
const DOWN: usize = 6;

/// LoRA's A and B, or their gradients.
pub type Pair<A> = [<A as Arithmetic>::Matrix; 2];

pub struct Linear<A: Arithmetic> {
    pub weights: A::Frozen,
    pub bias: Option<A::Matrix>,
}

pub struct Layer<A: Arithmetic> {
    pub attention_norm: A::Matrix,
    pub mlp_norm: A::Matrix,
    /// In the order of [`PROJECTIONS`].
    pub linears: Vec<Linear<A>>,
}

/// What the backward pass needs of the forward pass, besides its input. The rest is cheap to compute again.
pub struct Tape<A: Arithmetic> {
    queries_keys_values: [A::Matrix; 3],
    attended: A::Matrix,
    middle: A::Matrix,
    gate_and_up: [A::Matrix; 2],
    /// Each projection's input times its A.
    narrowed: Vec<A::Matrix>,
}

/// A layer as one example meets it.
pub struct Pass<'a, A: Arithmetic> {
    pub math: &'a A,
    pub layer: &'a Layer<A>,
    pub adapters: &'a [Pair<A>],
    /// LoRA's, and dropout's.
    pub scale: f32,
    /// Each projection's dropout mask.
    pub windows: Option<[usize; PROJECTIONS.len()]>,
}

impl<A: Arithmetic> Pass<'_, A> {
    pub fn forward(&self, input: &A::Matrix) -> Result<(A::Matrix, Tape<A>)> {
        let (math, mut narrowed) = (self.math, Vec::new());
        let mut project = |index: usize, x: &A::Matrix| self.project(index, x, &mut narrowed);
        let normed = math.norm(input, &self.layer.attention_norm)?;
        let queries = math.rotate(project(QUERY, &normed)?, Forward)?;
        let keys = math.rotate(project(KEY, &normed)?, Forward)?;
        let queries_keys_values = [queries, keys, project(VALUE, &normed)?];
        let attended = math.attend(&queries_keys_values)?;
        let mut middle = project(OUTPUT, &attended)?;
        math.add(&mut middle, input)?;

        let normed = math.norm(&middle, &self.layer.mlp_norm)?;
        let gate_and_up = [project(GATE, &normed)?, project(UP, &normed)?];
        let mut output = project(DOWN, &math.swiglu(&gate_and_up)?)?;
        math.add(&mut output, &middle)?;
        Ok((output, Tape { queries_keys_values, attended, middle, gate_and_up, narrowed }))
    }

    /// From the gradient of the output to that of `input`. Adds those of the adapters to `sums`.
    pub fn backward(
        &self,
        input: &A::Matrix,
        tape: &Tape<A>,
        of_output: &A::Matrix,
        sums: &mut [Pair<A>],
    ) -> Result<A::Matrix> {
        let math = self.math;
        let mut back = |index: usize, x: &A::Matrix, gradient: &A::Matrix| {
            self.project_backward(index, [x, &tape.narrowed[index]], gradient, &mut sums[index])
        };
        let of_activated = back(DOWN, &math.swiglu(&tape.gate_and_up)?, of_output)?;
        let [of_gate, of_up] = math.swiglu_backward(&tape.gate_and_up, of_activated)?;
        let normed = math.norm(&tape.middle, &self.layer.mlp_norm)?;
        let mut of_normed = back(GATE, &normed, &of_gate)?;
        math.add(&mut of_normed, &back(UP, &normed, &of_up)?)?;
        let mut of_middle = math.norm_backward(&tape.middle, &self.layer.mlp_norm, of_normed)?;
        math.add(&mut of_middle, of_output)?;

        let of_attended = back(OUTPUT, &tape.attended, &of_middle)?;
        let [of_queries, of_keys, of_values] = math.attend_backward(&tape.queries_keys_values, &of_attended)?;
        let normed = math.norm(input, &self.layer.attention_norm)?;
        let mut of_normed = back(QUERY, &normed, &math.rotate(of_queries, Backward)?)?;
        math.add(&mut of_normed, &back(KEY, &normed, &math.rotate(of_keys, Backward)?)?)?;
        math.add(&mut of_normed, &back(VALUE, &normed, &of_values)?)?;
        let mut of_input = math.norm_backward(input, &self.layer.attention_norm, of_normed)?;
        math.add(&mut of_input, &of_middle)?;
        Ok(of_input)
    }

    fn project(&self, index: usize, x: &A::Matrix, all_narrowed: &mut Vec<A::Matrix>) -> Result<A::Matrix> {
        let (math, linear, [a, b]) = (self.math, &self.layer.linears[index], &self.adapters[index]);
        let dropped = self.dropped(index, x)?;
        let narrowed = math.product([Plain(dropped.as_ref().unwrap_or(x)), Transposed(a)], self.scale)?;
        let mut output = math.project(x, &linear.weights, Forward)?;
        math.add_product(&mut output, [Plain(&narrowed), Transposed(b)])?;
        if let Some(bias) = &linear.bias {
            math.add(&mut output, bias)?;
        }
        all_narrowed.insert(index, narrowed);
        Ok(output)
    }

    fn project_backward(
        &self,
        index: usize,
        [x, narrowed]: [&A::Matrix; 2],
        gradient: &A::Matrix,
        [of_a, of_b]: &mut Pair<A>,
    ) -> Result<A::Matrix> {
        let (math, [a, b]) = (self.math, &self.adapters[index]);
        let of_narrowed = math.product([Plain(gradient), Plain(b)], self.scale)?;
        math.add_product(of_b, [Transposed(gradient), Plain(narrowed)])?;
        math.add_product(of_a, [Transposed(&of_narrowed), Plain(self.dropped(index, x)?.as_ref().unwrap_or(x))])?;
        let mut of_x = math.project(gradient, &self.layer.linears[index].weights, Backward)?;
        let of_dropped = [Plain(&of_narrowed), Plain(a)];
        match self.windows {
            Some(windows) => math.add_masked(&mut of_x, &math.product(of_dropped, 1.0)?, windows[index])?,
            None => math.add_product(&mut of_x, of_dropped)?,
        }
        Ok(of_x)
    }

    fn dropped(&self, index: usize, x: &A::Matrix) -> Result<Option<A::Matrix>> {
        self.windows.map(|windows| self.math.mask(x, windows[index])).transpose()
    }
}
