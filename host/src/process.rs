//! Child processes. Each has its output drained and capped, and its descendants end with it.

use crate::watchdog::{self, Charge};
use crate::{secrets, verbose};
use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How much of the end of a child's output is kept.
const KEPT_OUTPUT_BYTES: usize = 256 * 1024;

/// It marks a child's descendants, even those that leave its process group as daemons do.
pub(crate) const MARK_VARIABLE: &str = "THROWLINE_CHILD";

/// The key of a model server. No child gets it, so no candidate test can print it.
pub const KEY_VARIABLE: &str = "THROWLINE_API_KEY";
/// Nor the token of `throwline serve`.
pub const TOKEN_VARIABLE: &str = "THROWLINE_TOKEN";

/// Each child's id and mark.
static LIVE: Mutex<Vec<(u32, String)>> = Mutex::new(Vec::new());
static NEEDS_UTF_8: AtomicBool = AtomicBool::new(false);

/// A JVM in the C locale cannot open a path with accents. If `path` has any, later children get UTF-8.
pub fn prepare_for_path(path: &Path) {
    let set = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set);
    if !path.as_os_str().is_ascii() && locale.is_none_or(|locale| ["C", "POSIX"].contains(&locale.as_str())) {
        NEEDS_UTF_8.store(cfg!(target_os = "linux"), Ordering::Relaxed);
    }
}

fn new_mark() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    format!("{}-{now}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

/// The program and its arguments, without the environment. A long argument is cut short.
fn command_line(command: &Command) -> String {
    const MAX_ARGUMENT_CHARS: usize = 200;
    let mut words = vec![command.get_program().to_string_lossy().into_owned()];
    for argument in command.get_args() {
        // It is redacted before it is cut, since the filter would not know half a secret.
        let argument = secrets::redact(&argument.to_string_lossy()).into_owned();
        match argument.char_indices().nth(MAX_ARGUMENT_CHARS) {
            Some((end, _)) => words.push(format!("{}...", &argument[..end])),
            None => words.push(argument),
        }
    }
    words.join(" ")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A running child. Dropping it ends its descendants too.
pub struct Child {
    process: std::process::Child,
    output: Arc<Mutex<VecDeque<u8>>>,
    drains: Vec<JoinHandle<()>>,
    mark: String,
    ended: bool,
}

/// How a child ended, with the end of what it wrote to both streams.
#[derive(Debug)]
pub struct Finished {
    /// `None` if it was stopped at the deadline.
    pub status: Option<ExitStatus>,
    /// Without secrets, since it ends up in messages.
    pub output: String,
    /// For reading a value from, never for showing.
    pub raw_output: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

impl Child {
    /// Starts `command` with empty input.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut child = Self::start(command.stdin(Stdio::null()))?;
        let stdout = child.process.stdout.take();
        child.drain(stdout);
        Ok(child)
    }

    /// Starts a child that is spoken to over its standard input and output.
    pub fn spawn_piped(command: &mut Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let mut child = Self::start(command.stdin(Stdio::piped()))?;
        match (child.process.stdin.take(), child.process.stdout.take()) {
            (Some(stdin), Some(stdout)) => Ok((child, stdin, stdout)),
            _ => Err(io::Error::other("the child has no pipes")),
        }
    }

    fn start(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mark = new_mark();
        command.env(MARK_VARIABLE, &mark).env_remove(KEY_VARIABLE).env_remove(TOKEN_VARIABLE);
        if NEEDS_UTF_8.load(Ordering::Relaxed) {
            command.env("LC_ALL", "C.UTF-8");
        }
        verbose::log(|| format!("running {}", command_line(command)));
        let mut live = lock(&LIVE);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        watchdog::watch(&Charge::Child { id: process.id(), mark: mark.clone() });
        live.push((process.id(), mark.clone()));
        let stderr = process.stderr.take();
        let mut child = Self { process, output: Arc::default(), drains: Vec::new(), mark, ended: false };
        child.drain(stderr);
        Ok(child)
    }

    fn drain(&mut self, stream: Option<impl Read + Send + 'static>) {
        let Some(mut stream) = stream else { return };
        let output = Arc::clone(&self.output);
        self.drains.push(thread::spawn(move || {
            let mut buffer = [0; 16 * 1024];
            while let Ok(read @ 1..) = stream.read(&mut buffer) {
                let mut kept = lock(&output);
                kept.extend(&buffer[..read]);
                let excess = kept.len().saturating_sub(KEPT_OUTPUT_BYTES);
                kept.drain(..excess);
            }
        }));
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    /// Waits up to `limit` for the child to exit, then ends whatever is left of it.
    pub fn finish(mut self, limit: Duration) -> Finished {
        wait_until(limit, || self.has_exited());
        let status = self.process.try_wait().ok().flatten();
        self.end();
        // A descendant that left the process group may hold the pipes open for ever.
        wait_until(Duration::from_millis(500), || self.drains.iter().all(JoinHandle::is_finished));
        let raw_output = String::from_utf8_lossy(lock(&self.output).make_contiguous()).into_owned();
        Finished { status, output: secrets::redact(&raw_output).into_owned(), raw_output }
    }

    fn end(&mut self) {
        if !std::mem::replace(&mut self.ended, true) {
            kill_tree(self.process.id(), &self.mark);
            let _ = self.process.kill();
            let _ = self.process.wait();
            lock(&LIVE).retain(|(id, _)| *id != self.process.id());
            watchdog::forget(&Charge::Child { id: self.process.id(), mark: self.mark.clone() });
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}

/// Runs `command` to its end, or for `limit` at most.
pub fn run(command: &mut Command, limit: Duration) -> io::Result<Finished> {
    Ok(Child::spawn(command)?.finish(limit))
}

/// The last `count` lines of `output` that are not blank, for an error message.
pub fn last_lines(output: &str, count: usize) -> String {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() && start.elapsed() < limit {
        thread::sleep(Duration::from_millis(5));
    }
}

/// Ends every live child. No other can start while the result is held.
pub(crate) fn kill_all() -> impl Sized {
    let live = lock(&LIVE);
    for (id, mark) in live.iter() {
        kill_tree(*id, mark);
    }
    live
}

pub(crate) fn kill_tree(leader: u32, mark: &str) {
    kill_group(leader);
    #[cfg(target_os = "linux")]
    for process in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Some(id) = process.file_name().to_str().and_then(|name| name.parse::<i32>().ok()) else { continue };
        let (variables, own) =
            (std::fs::read(process.path().join("environ")).unwrap_or_default(), format!("{MARK_VARIABLE}={mark}"));
        if variables.split(|byte| *byte == 0).any(|variable| variable == own.as_bytes()) {
            // SAFETY: a plain system call, aimed at a process that carries this child's mark.
            unsafe { libc::kill(id, libc::SIGKILL) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = mark;
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    if let Ok(group) = i32::try_from(leader) {
        // SAFETY: a plain system call, aimed at a group that this module made.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
}

#[cfg(not(unix))]
fn kill_group(leader: u32) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Finished {
        run(Command::new("sh").args(["-c", script]), limit).unwrap()
    }

    #[test]
    fn only_the_end_of_a_flood_is_kept() {
        let finished = shell("head -c 3000000 /dev/zero; printf '\\377end'", Duration::from_secs(60));
        assert!(finished.succeeded());
        assert!(finished.output.ends_with("\u{fffd}end"));
        assert!(finished.output.len() < KEPT_OUTPUT_BYTES + 8);
    }

    #[test]
    fn a_child_past_its_deadline_has_no_status() {
        assert!(shell("sleep 600", Duration::from_millis(50)).status.is_none());
    }

    #[test]
    fn descendants_end_with_the_child() {
        let daemon =
            if cfg!(target_os = "linux") { "setsid sleep 600 & echo $!; sleep 0.3" } else { "sleep 600 & echo $!" };
        for script in ["sleep 600 & echo $!", daemon] {
            let finished = shell(script, Duration::from_secs(60));
            let state = shell(&format!("ps -o stat= -p {}", finished.output.trim()), Duration::from_secs(60));
            assert!(matches!(state.output.trim().chars().next(), None | Some('Z')), "{}", state.output);
        }
    }
}
