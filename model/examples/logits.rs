//! The tokens of a text, and in f32 the logits that follow them, as JSON. `scripts/adapter_in_peft.py` reads it.
//!
//! `cargo run --release --example logits -- ADAPTER TEXT`

use std::error::Error;
use throwline_core::progress::Silent;
use throwline_model::{DeviceChoice, Hardware, LocalModel, ModelSource, Precision};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, adapter, text] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give ADAPTER TEXT".into());
    };
    let source = ModelSource::locate(None, Some(adapter), &Silent)?;
    let tokens = source.text_tokens(text)?;
    let hardware = Hardware { device: DeviceChoice::Cpu, precision: Precision::F32 };
    let logits = LocalModel::load(&source, hardware, &Silent)?.logits(&tokens, &[])?;
    println!("{}", serde_json::json!({"tokens": tokens, "logits": logits[0]}));
    Ok(())
}
