//! A child JVM with its control socket. Control messages never share a stream with what it prints.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use throwline_core::{Error, Result};
use throwline_host::process::{self, Child, Finished};
use throwline_project::Jdk;

const START_LIMIT: Duration = Duration::from_secs(120);
/// How long a JVM that closed its socket may take to exit, so that its status can be told.
const EXIT_LIMIT: Duration = Duration::from_secs(2);

pub(crate) struct Channel {
    child: Child,
    socket: BufReader<TcpStream>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Silence {
    TimedOut,
    Closed,
}

impl Channel {
    /// Starts `main_class`. `java` has its options, folder and environment set already.
    pub fn open(jdk: &Jdk, mut java: Command, classpath: &[PathBuf], main_class: &str) -> Result<Self> {
        let failed = |cause: io::Error| Error::io("start", &jdk.tool("java"), &cause);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        let token = format!("{:032x}", fastrand::u128(..));

        // An argument file lifts the limit on a command line's length; JDK 8 has none.
        let mut arguments = tempfile::Builder::new().prefix("throwline-").tempfile().map_err(failed)?;
        let classpath = join_paths(classpath)?;
        if jdk.major > 8 {
            write!(arguments, "-cp {}", quoted(&classpath.to_string_lossy())).map_err(failed)?;
            java.arg(format!("@{}", arguments.path().display()));
        } else {
            java.arg("-cp").arg(classpath);
        }
        let mut child = Child::spawn(java.args([main_class, &port.to_string(), &token])).map_err(failed)?;

        let start = Instant::now();
        while !child.has_exited() && start.elapsed() < START_LIMIT {
            match listener.accept().and_then(|(stream, _)| greet(stream, &token)) {
                Ok(socket) => return Ok(Self { child, socket }),
                Err(_) => std::thread::sleep(Duration::from_millis(3)),
            }
        }
        Err(Error::Environment(format!(
            "{} did not start; check the JVM options of the build (argLine) and JAVA_TOOL_OPTIONS:\n{}",
            jdk.tool("java").display(),
            process::last_lines(&child.finish(Duration::ZERO).output, 10)
        )))
    }

    pub fn send(&mut self, message: &str) -> std::result::Result<(), Silence> {
        self.socket.get_mut().write_all(message.as_bytes()).map_err(|_| Silence::Closed)
    }

    pub fn receive(&mut self, limit: Duration) -> std::result::Result<String, Silence> {
        if !self.socket.buffer().contains(&b'\n') {
            self.socket.get_ref().set_read_timeout(Some(limit)).map_err(|_| Silence::TimedOut)?;
        }
        let mut line = String::new();
        match self.socket.read_line(&mut line) {
            Ok(_) if line.ends_with('\n') => Ok(line),
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) => {
                Err(Silence::TimedOut)
            }
            _ => Err(Silence::Closed),
        }
    }

    /// Ends a JVM that no longer answers.
    pub fn abandon(self, silence: Silence) -> Finished {
        self.child.finish(if silence == Silence::Closed { EXIT_LIMIT } else { Duration::ZERO })
    }
}

/// Only the JVM that was given the token may speak on the channel.
fn greet(stream: TcpStream, token: &str) -> io::Result<BufReader<TcpStream>> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(Duration::from_secs(10)))?;
    let mut socket = BufReader::new(stream);
    let mut greeting = String::new();
    socket.by_ref().take(64).read_line(&mut greeting)?;
    if greeting.trim_end() == token { Ok(socket) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

fn quoted(argument: &str) -> String {
    format!("\"{}\"", argument.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r"))
}

pub(crate) fn join_paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<OsString> {
    std::env::join_paths(paths).map_err(|cause| {
        Error::Environment(format!("cannot form a Java class path: {cause}; move the project to a path without it"))
    })
}
