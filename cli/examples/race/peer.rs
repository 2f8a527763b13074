//! A `llama-server` of our own, on loopback.

use crate::Fallible;
use serde_json::Value;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;

pub struct Peer {
    pub process: Child,
    url: String,
    http: reqwest::Client,
    runtime: Runtime,
}

impl Peer {
    pub fn start(command: &[String], gguf: &str) -> Fallible<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
        let threads = std::thread::available_parallelism()?.to_string();
        let (http, runtime) = (reqwest::Client::builder().no_proxy().build()?, Runtime::new()?);
        let process = Command::new(&command[0])
            .args(["--model", gguf, "--host", "127.0.0.1", "--port", &port, "--threads", &threads])
            .args(&command[1..])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let (mut peer, start) =
            (Self { process, url: format!("http://127.0.0.1:{port}"), http, runtime }, Instant::now());
        let is_healthy = |peer: &Self| {
            let health = async { peer.http.get(format!("{}/health", peer.url)).send().await?.error_for_status() };
            peer.runtime.block_on(health).is_ok()
        };
        while !is_healthy(&peer) {
            if peer.process.try_wait()?.is_some() || start.elapsed().as_secs() > 300 {
                return Err("llama-server did not start; try its arguments by hand".into());
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok(peer)
    }

    /// One result for each sample.
    pub fn complete(&self, request: &Value) -> Fallible<Vec<Value>> {
        let answer: Value = self.runtime.block_on(async {
            self.http
                .post(format!("{}/completion", self.url))
                .json(request)
                .send()
                .await?
                .error_for_status()?
                .json()
                .await
        })?;
        Ok(answer.as_array().cloned().unwrap_or_else(|| vec![answer]))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
