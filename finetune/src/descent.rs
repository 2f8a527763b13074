//! One step of AdamW over a batch, with `transformers`' defaults: no weight decay.

use throwline_core::Result;
use throwline_model::training::{Example, Learner, Lesson};

const DECAYS: [f64; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;

/// An adapter's weights with the optimiser's state.
pub struct Descent {
    pub weights: Vec<f32>,
    /// Running means of the gradient and of its square.
    pub moments: [Vec<f32>; 2],
    pub steps: usize,
}

/// A batch's loss per answer token, and its gradient.
pub struct Measured {
    pub loss: f64,
    pub gradients: Vec<f32>,
    pub norm: f64,
}

impl Measured {
    /// Calls `after_each` with each example that is done.
    pub fn over(
        batch: &[&Example],
        learner: &mut Learner,
        dropout_seed: u64,
        mut after_each: impl FnMut(&Example),
    ) -> Result<Self> {
        let (answer_tokens, mut loss) = (batch.iter().map(|example| example.answer().len()).sum::<usize>() as f64, 0.0);
        for (index, &example) in (0..).zip(batch) {
            loss += learner.learn(Lesson {
                example,
                weight: answer_tokens.recip() as f32,
                dropout_seed: dropout_seed ^ index,
            })?;
            after_each(example);
        }
        let gradients = learner.take_gradients()?;
        let norm = gradients.iter().map(|&slope| f64::from(slope) * f64::from(slope)).sum::<f64>().sqrt();
        Ok(Self { loss: loss / answer_tokens, gradients, norm })
    }
}

impl Descent {
    pub fn new(weights: Vec<f32>) -> Self {
        Self { moments: [(); 2].map(|()| vec![0.0; weights.len()]), weights, steps: 0 }
    }

    /// A gradient whose norm is above a positive `clip` is shortened to it.
    pub fn step(&mut self, measured: &Measured, rate: f64, clip: f64) {
        self.steps += 1;
        let shortening = if clip > 0.0 { (clip / (measured.norm + 1e-6)).min(1.0) as f32 } else { 1.0 };
        let [mean_share, square_share] = DECAYS.map(|decay| 1.0 - decay.powf(self.steps as f64));
        let (stride, square_scale) = ((rate / mean_share) as f32, square_share.sqrt().recip() as f32);
        let [mean_pull, square_pull] = DECAYS.map(|decay| (1.0 - decay) as f32);
        let [means, squares] = &mut self.moments;
        for (((weight, mean), square), slope) in
            self.weights.iter_mut().zip(means).zip(squares).zip(&measured.gradients)
        {
            let slope = slope * shortening;
            *mean += mean_pull * (slope - *mean);
            *square += square_pull * (slope * slope - *square);
            *weight -= stride * *mean / (square.sqrt() * square_scale + EPSILON);
        }
    }
}
