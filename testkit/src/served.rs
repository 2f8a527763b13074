//! A running `throwline serve`, spoken to over a plain socket so that any header can be sent.

use crate::command::processes_in;
use crate::project::TestProject;
use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub const TOKEN: &str = "a-secret-token";

pub struct Served {
    process: Child,
    pub address: String,
    /// Its temporary folder, which marks its processes.
    pub temporary: tempfile::TempDir,
    log: tempfile::NamedTempFile,
}

pub struct Heard {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Heard {
    pub fn from(mut socket: TcpStream) -> Self {
        let mut text = String::new();
        socket.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), head: head.to_lowercase(), body: body.to_owned() }
    }

    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    /// Gives the message.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> String {
        let error = &self.json(status)["error"];
        assert_eq!(error["code"], code, "{error}");
        error["message"].as_str().unwrap().to_owned()
    }
}

/// The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(300), "never: {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

impl Served {
    pub fn start(copy: &TestProject, more: &[&str]) -> Self {
        Self::start_with(copy, more, &[])
    }

    pub fn start_with(copy: &TestProject, more: &[&str], variables: &[(&str, String)]) -> Self {
        let (temporary, log) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
        let usual = ["serve", "--port", "0", "--generators", "solver,mutate", "--candidate-timeout", "120"];
        let mut command = copy.command(&[&usual, more].concat());
        command.env("THROWLINE_TOKEN", TOKEN).env("TMPDIR", temporary.path()).envs(variables.to_vec());
        let mut process = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: line.strip_prefix("Listening on http://").unwrap().to_owned(), temporary, log }
    }

    /// With just these headers. HTTP/1.0 keeps a stream free of chunks.
    pub fn send_with(&self, request: &str, headers: &[&str], body: &str) -> TcpStream {
        let (mut socket, headers) = (TcpStream::connect(&self.address).unwrap(), headers.join("\r\n"));
        let text = format!("{request} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        socket.write_all(text.as_bytes()).unwrap();
        socket
    }

    pub fn send(&self, request: &str, body: &str) -> TcpStream {
        self.send_with(request, &["Host: localhost", &format!("Authorization: Bearer {TOKEN}")], body)
    }

    pub fn ask(&self, request: &str) -> Heard {
        Heard::from(self.send(request, ""))
    }

    pub fn post(&self, route: &str, body: Value) -> Heard {
        Heard::from(self.send(&format!("POST {route}"), &body.to_string()))
    }

    pub fn metric(&self, name: &str) -> u64 {
        let text = self.ask("GET /metrics").body;
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("throwline_{name} ")));
        value.map_or(0, |value| value.parse().unwrap())
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// The ids of its JVMs that run the project's code.
    pub fn runners(&self) -> Vec<String> {
        self.jvms_with("runner.Main")
    }

    /// Unlike the other runners, none of these is started in the background.
    pub fn search_jvms(&self) -> Vec<String> {
        self.jvms_with("runner.Explorer")
    }

    fn jvms_with(&self, class: &str) -> Vec<String> {
        let is_runner = |process: &std::path::PathBuf| {
            String::from_utf8_lossy(&std::fs::read(process.join("cmdline")).unwrap_or_default()).contains(class)
        };
        let runners = processes_in(self.temporary.path()).into_iter().filter(is_runner);
        runners.map(|process| process.file_name().unwrap().to_str().unwrap().to_owned()).collect()
    }

    pub fn signal_stop(&self) {
        assert!(Command::new("kill").arg(self.process.id().to_string()).status().unwrap().success());
    }

    /// It has to end well, and leave nothing behind.
    pub fn ended(mut self) {
        assert!(self.process.wait().unwrap().success(), "{}", self.log());
        eventually("its processes end", || processes_in(self.temporary.path()).is_empty());
        assert!(!self.log().contains(TOKEN));
        assert!(self.log().lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{}", self.log());
    }

    pub fn stop(self) {
        self.signal_stop();
        self.ended();
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
