//! A child JVM with its control socket. Control messages never share a stream with what it prints.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use throwline_core::{Error, Result};
use throwline_host::files::{Scratch, percent_encoded};
use throwline_host::process::{self, Child, Finished};
use throwline_host::sandbox::{self, Confinement};
use throwline_project::{Jdk, argument_file};

const START_LIMIT: Duration = Duration::from_secs(120);
/// How long a JVM that closed its socket may take to exit, so that its status can be told.
const EXIT_LIMIT: Duration = Duration::from_secs(2);

/// Within the limit of Windows, which is the lowest.
const MAX_ARGUMENT_BYTES: usize = 24_000;
const MANIFEST_LINE_BYTES: usize = 70;

pub(crate) struct Channel {
    child: Child,
    socket: BufReader<TcpStream>,
    _folder: Scratch,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Silence {
    TimedOut,
    Closed,
}

/// Why a request has no answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lost {
    TimedOut(Duration),
    /// With the JVM's last output.
    Ended(String),
    Threw(String),
}

impl fmt::Display for Lost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TimedOut(limit) => write!(out, "no answer within {} s", limit.as_secs()),
            Self::Ended(output) => write!(out, "the JVM ended\n{output}"),
            Self::Threw(what) => out.write_str(what),
        }
    }
}

impl Channel {
    /// Starts `main_class` with a port, a token and `arguments`. `java` has its options, folder and environment set
    /// already. `folder` is for the files that it starts with, and lasts as long as it does.
    /// With `writable`, it is confined to those folders and to this channel.
    pub fn open(
        jdk: &Jdk,
        mut java: Command,
        classpath: &[PathBuf],
        main_class: &str,
        arguments: &[&str],
        folder: Scratch,
        writable: Option<Vec<PathBuf>>,
    ) -> Result<Self> {
        let failed = |cause: io::Error| Error::io("start", &jdk.tool("java"), &cause);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        let token = format!("{:032x}", fastrand::u128(..));

        java.args(class_path_arguments(jdk, classpath, folder.path())?).args([main_class, &port.to_string(), &token]);
        java.args(arguments);
        let mut spawn = || Child::spawn(&mut java);
        let child = match writable {
            Some(writable) => sandbox::confined(&Confinement { writable, port }, spawn),
            None => spawn(),
        };
        let mut child = child.map_err(failed)?;
        let start = Instant::now();
        while !child.has_exited() && start.elapsed() < START_LIMIT {
            match listener.accept().and_then(|(stream, _)| greet(stream, &token)) {
                Ok(socket) => return Ok(Self { child, socket, _folder: folder }),
                Err(_) => std::thread::sleep(Duration::from_millis(3)),
            }
        }
        Err(Error::Environment(format!(
            "{} did not start; check the JVM options of the build and JAVA_TOOL_OPTIONS:\n{}",
            jdk.tool("java").display(),
            process::last_lines(&child.finish(Duration::ZERO).output, 10)
        )))
    }

    /// Sends a message to the JVM in `kept`, or to a new one if that has ended, and waits for a line. A JVM that gives
    /// none is ended.
    pub fn exchange(
        kept: &mut Option<Self>,
        start: impl FnOnce() -> Result<Self>,
        message: &str,
        limit: Duration,
    ) -> Result<std::result::Result<String, Lost>> {
        kept.take_if(Self::has_ended);
        let mut channel = kept.take().map_or_else(start, Ok)?;
        Ok(match channel.send(message).and_then(|()| channel.receive(limit)) {
            Ok(line) => {
                *kept = Some(channel);
                Ok(line)
            }
            Err(silence) => {
                let output = channel.abandon(silence).output;
                Err(match silence {
                    Silence::TimedOut => Lost::TimedOut(limit),
                    Silence::Closed => Lost::Ended(process::last_lines(&output, 10)),
                })
            }
        })
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.has_exited()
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

/// A file in `folder` lifts the limit on a command line's length. JDK 8 reads no argument file, but follows
/// a jar's manifest.
fn class_path_arguments(jdk: &Jdk, classpath: &[PathBuf], folder: &Path) -> Result<Vec<OsString>> {
    let (joined, file) = (join_paths(classpath)?, folder.join("classpath.jar"));
    let failed = |cause: io::Error| Error::io("write", &file, &cause);
    if jdk.major > 8 {
        let file = file.with_extension("");
        std::fs::write(&file, argument_file(["-cp", &joined.to_string_lossy()])).map_err(failed)?;
        return Ok(vec![format!("@{}", file.display()).into()]);
    } else if joined.len() <= MAX_ARGUMENT_BYTES {
        return Ok(vec!["-cp".into(), joined]);
    }
    let header = format!("Class-Path: {}", classpath.iter().map(|entry| file_url(entry)).collect::<Vec<_>>().join(" "));
    let lines: Vec<&[u8]> = header.as_bytes().chunks(MANIFEST_LINE_BYTES).collect();
    write_manifest_jar(&file, &[&lines.join(&b"\n "[..])[..], b"\n"].concat())?;
    Ok(vec!["-cp".into(), file.into()])
}

/// A jar that has nothing but these lines in its manifest.
pub(crate) fn write_manifest_jar(file: &Path, lines: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut jar = zip::ZipWriter::new(std::fs::File::create(file)?);
        jar.start_file("META-INF/MANIFEST.MF", zip::write::SimpleFileOptions::default())?;
        jar.write_all(&[b"Manifest-Version: 1.0\n", lines].concat())?;
        jar.finish()?;
        Ok(())
    };
    write().map_err(|cause| Error::io("write", file, &cause))
}

fn file_url(entry: &Path) -> String {
    let path = entry.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:/{}{}", percent_encoded(path.trim_start_matches('/')), if entry.is_file() { "" } else { "/" })
}

pub(crate) fn join_paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<OsString> {
    std::env::join_paths(paths).map_err(|cause| {
        Error::Environment(format!("cannot form a Java class path: {cause}; move the project to a path without it"))
    })
}
