//! Races the engine against llama.cpp on the prompts of a real sweep. `docs/engine.md` has the method.
//!
//! ```sh
//! cargo run --release --example race -- record PROJECT MODEL PROMPTS.json
//! cargo run --release --example race -- replay PROMPTS.json COUNT MODEL.gguf LLAMA_SERVER [ITS ARGUMENTS]
//! cargo run --release --example race -- plain PROMPTS.json ROUNDS MODEL.gguf LLAMA_SERVER [ITS ARGUMENTS]
//! ```

mod peer;
mod record;

use peer::Peer;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Instant;
use throwline_core::completer::{Chat, Completer, Sampling};
use throwline_core::progress::Silent;
use throwline_model::{Hardware, LocalModel, ModelSource, Speedups};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const PLAIN_PROMPT: usize = 512;
const PLAIN_REPLY: usize = 48;

#[derive(Serialize, Deserialize)]
struct Request {
    system: String,
    user: String,
    reply_start: String,
    samples: usize,
    seed: u64,
    temperature: f32,
    top_p: f32,
    max_new_tokens: usize,
    /// It asks for one expression, not for statements.
    is_value: bool,
}

struct Race {
    source: ModelSource,
    model: LocalModel,
    peer: Peer,
}

fn main() -> Fallible<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [mode, project, model, file] if mode == "record" => {
            Ok(std::fs::write(file, serde_json::to_vec(&record::sweep(project.as_ref(), model)?)?)?)
        }
        [mode, file, count, gguf, server @ ..]
            if !server.is_empty() && ["replay", "plain"].contains(&mode.as_str()) =>
        {
            let requests: Vec<Request> = serde_json::from_slice(&std::fs::read(file)?)?;
            let source = ModelSource::locate(Some(gguf), None, &Silent)?;
            let model = LocalModel::load(&source, Hardware::default(), &Silent)?;
            let mut race = Race { source, model, peer: Peer::start(server, gguf)? };
            match mode.as_str() {
                "replay" => race.replay(&requests[..requests.len().min(count.parse()?)])?,
                _ => race.plain(&requests, count.parse()?)?,
            }
            if let [Some(ours), Some(theirs)] = [std::process::id(), race.peer.process.id()].map(peak_gigabytes) {
                compare("peak GB", ours, theirs);
            }
            Ok(())
        }
        _ => Err("see the top of cli/examples/race/main.rs for the arguments".into()),
    }
}

impl Race {
    /// Both get the same tokens and stop at the same strings, since the server cannot count braces or heal a token.
    fn replay(&mut self, requests: &[Request]) -> Fallible<()> {
        let (mut seconds, mut read, mut written) = ([0.0; 2], 0.0, 0.0);
        for (number, request) in requests.iter().enumerate() {
            let Request { samples, seed, temperature, top_p, max_new_tokens, .. } = *request;
            let (system, user) = (request.system.clone(), request.user.clone());
            let chat = Chat { system, user, reply_start: request.reply_start.trim_end().to_owned() };
            let stops: &[&str] = if request.is_value { &[";", "```"] } else { &["\n    })", "\n}", "```"] };
            let theirs = json!({
                "prompt": self.source.chat_tokens(&chat)?, "n_cmpl": samples, "n_predict": max_new_tokens,
                "seed": number * samples, "temperature": temperature, "top_p": top_p, "stop": stops,
                "samplers": ["temperature", "top_p"], "cache_prompt": true,
            });
            for side in [number % 2, 1 - number % 2] {
                let start = Instant::now();
                if side == 0 {
                    let sampling = Sampling { samples, seed, temperature, top_p, max_new_tokens };
                    self.model.complete(&chat, &sampling, &|text| stops.iter().any(|stop| text.contains(stop)))?;
                } else {
                    let results = self.peer.complete(&theirs)?;
                    if results.len() != samples {
                        return Err(format!("llama-server gave {} of {samples} samples", results.len()).into());
                    }
                    read += results.iter().map(|result| timing(result, "prompt_n")).fold(0.0, f64::max);
                    written += results.iter().map(|result| timing(result, "predicted_n")).sum::<f64>();
                }
                seconds[side] += start.elapsed().as_secs_f64();
            }
        }
        let work = self.model.take_work();
        println!("{} requests; ours: {work:?}", requests.len());
        compare("tokens read", work.tokens_read as f64, read);
        compare("tokens written", work.tokens_written as f64, written);
        compare("seconds", seconds[0], seconds[1]);
        println!("throwline is {:.2} times as fast", seconds[1] / seconds[0]);
        Ok(())
    }

    /// One greedy sample after a prompt that neither has cached, with no guessing.
    fn plain(&mut self, requests: &[Request], rounds: usize) -> Fallible<()> {
        self.model.set_speedups(Speedups::NONE);
        let mut chat = Chat { reply_start: "```java\nimport".into(), ..Chat::default() };
        for line in requests.iter().flat_map(|request| request.user.split_inclusive('\n')) {
            if self.source.chat_tokens(&chat)?.len() >= PLAIN_PROMPT {
                break;
            }
            chat.user.push_str(line);
        }
        let sampling = Sampling { samples: 1, seed: 0, temperature: 0.0, top_p: 1.0, max_new_tokens: PLAIN_REPLY };
        let prompt = self.source.chat_tokens(&chat)?;
        let theirs = json!({"prompt": prompt, "n_predict": PLAIN_REPLY, "temperature": 0, "cache_prompt": false});
        let mut results = Vec::new();
        for _ in 0..rounds {
            self.model.complete(&chat, &sampling, &|_| false)?;
            results.extend(self.peer.complete(&theirs)?);
        }
        let (work, total) =
            (self.model.take_work(), |key| results.iter().map(|result| timing(result, key)).sum::<f64>());
        let reading = work.tokens_read as f64 / work.reading.as_secs_f64();
        compare("reading, tokens/s", reading, 1e3 * total("prompt_n") / total("prompt_ms"));
        // On both sides the first token of a reply comes with the prompt.
        let writing = work.passes as f64 / work.writing.as_secs_f64();
        compare("writing, tokens/s", writing, 1e3 * (total("predicted_n") - rounds as f64) / total("predicted_ms"));
        Ok(())
    }
}

fn timing(result: &Value, key: &str) -> f64 {
    result["timings"][key].as_f64().unwrap_or(f64::NAN)
}

fn compare(what: &str, ours: f64, theirs: f64) {
    println!("{what:<18} throwline {ours:9.2}   llama-server {theirs:9.2}   ratio {:.2}", ours / theirs);
}

/// On Linux.
fn peak_gigabytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes: f64 =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes * 1024.0 / 1e9)
}
