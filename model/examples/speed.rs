//! Prints how fast a model reads a prompt and writes replies.
//!
//! `cargo run --release --example speed -- [MODEL] [PROMPT_TOKENS] [REPLY_TOKENS]`

use std::cell::Cell;
use std::error::Error;
use std::time::Instant;
use throwline_core::completer::{Chat, Completer, Sampling};
use throwline_core::progress::Silent;
use throwline_model::{DeviceChoice, LocalModel, ModelSource};

fn main() -> Result<(), Box<dyn Error>> {
    let argument = |index: usize| std::env::args().nth(index);
    let prompt_tokens = argument(2).map_or(Ok(512), |text| text.parse())?;
    let reply_tokens = argument(3).map_or(Ok(32), |text| text.parse())?;

    let start = Instant::now();
    let source = ModelSource::locate(argument(1).as_deref(), &Silent)?;
    let mut model = LocalModel::load(&source, DeviceChoice::Auto, &Silent)?;
    println!("{}: loaded in {:.1} s", source.name(), start.elapsed().as_secs_f64());

    let mut chat = Chat {
        system: "You write Java.".into(),
        user: "Write a long JUnit test class for these methods.\n".into(),
        reply_start: "```java\nimport org.junit.jupiter.api.Test;\n".into(),
    };
    while source.chat_format().count_tokens(&chat)? < prompt_tokens {
        chat.user += &format!("int add(int x) {{ return x + {}; }}\n", chat.user.len());
    }
    let mut sampling = Sampling { samples: 1, seed: 1, temperature: 0.8, top_p: 0.95, max_new_tokens: 1 };
    let tokens = source.chat_format().count_tokens(&chat)?;
    let start = Instant::now();
    model.complete(&chat, &sampling, &|_| false)?;
    println!("reading {tokens} tokens: {:.1} tokens/s", tokens as f64 / start.elapsed().as_secs_f64());

    // The prompt is cached from here on.
    for samples in [1, 4, 8] {
        (sampling.samples, sampling.max_new_tokens) = (samples, reply_tokens);
        let (written, start) = (Cell::new(0), Instant::now());
        model.complete(&chat, &sampling, &|_| {
            written.set(written.get() + 1);
            false
        })?;
        let speed = f64::from(written.get()) / start.elapsed().as_secs_f64();
        println!("writing, batch of {samples}: {speed:.1} tokens/s");
    }
    Ok(())
}
