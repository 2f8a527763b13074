//! A model's perplexity on a text, scored as `llama-perplexity` does for a model without a start token:
//! the second half of each 512 tokens.
//!
//! `cargo run --release --example perplexity -- MODEL TEXT_FILE CHUNKS`

use std::error::Error;
use throwline_core::progress::Silent;
use throwline_model::{Hardware, LocalModel, ModelSource};

const CHUNK: usize = 512;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, file, chunks] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give MODEL TEXT_FILE CHUNKS".into());
    };
    let source = ModelSource::locate(Some(model), None, &Silent)?;
    let tokens = source.text_tokens(&std::fs::read_to_string(file)?)?;
    let mut model = LocalModel::load(&source, Hardware::default(), &Silent)?;
    let mut surprises = Vec::new();
    for chunk in tokens.chunks_exact(CHUNK).take(chunks.parse()?) {
        let (context, scored) = chunk.split_at(CHUNK / 2 + 1);
        for (logits, &token) in model.logits(context, scored)?.iter().zip(scored) {
            let relative = logits.iter().map(|logit| f64::from(logit - logits[token as usize]).exp());
            surprises.push(relative.sum::<f64>().ln());
        }
    }
    println!("{:.4} over {} tokens", (surprises.iter().sum::<f64>() / surprises.len() as f64).exp(), surprises.len());
    Ok(())
}
