//! A running `throwline lsp`, spoken to as an editor that accepts every edit.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Editor {
    process: Child,
    output: BufReader<ChildStdout>,
    log: tempfile::NamedTempFile,
    /// Every message of the server's so far.
    heard: String,
}

impl Editor {
    pub fn start(command: &mut Command, root_uri: &str) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.reopen().unwrap());
        let mut process = command.spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut editor = Self { process, output, log, heard: String::new() };
        editor.ask("initialize", json!({"rootUri": root_uri, "capabilities": {"workspace": {"applyEdit": true}}}));
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": "mine", "method": method, "params": params}));
        self.wait_for(|message| message["id"] == "mine")["result"].clone()
    }

    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.receive();
            if is_wanted(&message) {
                return message;
            } else if !message["id"].is_null() {
                self.send(json!({"id": message["id"], "result": {"applied": true}}));
            }
        }
    }

    /// Gives all that the server sent and logged.
    pub fn stop(mut self) -> String {
        drop(self.process.stdin.take());
        self.output.read_to_string(&mut self.heard).unwrap();
        self.process.wait().unwrap();
        self.heard + &std::fs::read_to_string(self.log.path()).unwrap()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        write!(self.process.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.output.read_line(&mut header).unwrap() > 0, "the server ended after {}", self.heard);
        }
        let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        self.heard += str::from_utf8(&body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }
}
