//! A warm z3 process. Each question stands alone, so one that goes wrong costs only a restart.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_host::process::Child;

/// z3's measure of work for one question. Unlike a time limit, it gives the same answer on every machine.
const RESOURCE_LIMIT: u32 = 200_000;
const START_LIMIT: Duration = Duration::from_secs(30);
const MAX_REMEMBERED_ANSWERS: usize = 20_000;
const END_OF_ANSWER: &str = "end-of-answer";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Satisfiable,
    Unsatisfiable,
    /// z3 gave up, failed or ran out of time.
    Unknown,
}

pub struct Z3 {
    program: PathBuf,
    session: Option<Session>,
    answers: HashMap<String, Answer>,
}

impl Z3 {
    /// Finds z3, installing it into throwline's cache if there is none.
    pub fn locate(progress: &dyn Progress) -> Result<Self> {
        static FOUND: std::sync::OnceLock<PathBuf> = std::sync::OnceLock::new();
        match FOUND.get() {
            Some(program) => Ok(Self { program: program.clone(), session: None, answers: HashMap::new() }),
            None => super::locate::locate(progress).inspect(|z3| _ = FOUND.set(z3.program.clone())),
        }
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// `None` unless `program` starts and answers as z3 does.
    pub fn start(program: &Path) -> Option<Self> {
        let mut z3 = Self { program: program.to_owned(), session: None, answers: HashMap::new() };
        if z3.check("(assert false)", Instant::now() + START_LIMIT) == Answer::Unsatisfiable { Some(z3) } else { None }
    }

    /// The same program with no history. It starts when it is first asked.
    pub fn fresh(&self) -> Self {
        Self { program: self.program.clone(), session: None, answers: HashMap::new() }
    }

    /// Whether the declarations and assertions of `script` have a model.
    pub(super) fn check(&mut self, script: &str, deadline: Instant) -> Answer {
        if let Some(answer) = self.answers.get(script) {
            return *answer;
        }
        let Some(session) = self.session.take().or_else(|| Session::start(&self.program)) else {
            return Answer::Unknown;
        };
        let Some(answer) = session.ask(script, deadline) else { return Answer::Unknown };
        self.session = Some(session);
        if self.answers.len() >= MAX_REMEMBERED_ANSWERS {
            self.answers.clear();
        }
        self.answers.insert(script.to_owned(), answer);
        answer
    }
}

/// Threads do the reading and writing, so that a z3 which does neither cannot outlast a deadline.
struct Session {
    _child: Child,
    input: Sender<String>,
    /// The lock only lets threads share a [`Z3`] to make fresh ones from.
    lines: std::sync::Mutex<Receiver<String>>,
}

impl Session {
    fn start(program: &Path) -> Option<Self> {
        let (child, mut stdin, stdout) = Child::spawn_piped(Command::new(program).args(["-in", "-smt2"])).ok()?;
        let ((input, scripts), (output, lines)) = (channel::<String>(), channel());
        thread::spawn(move || {
            for script in scripts {
                if stdin.write_all(script.as_bytes()).is_err() {
                    break;
                }
            }
        });
        thread::spawn(move || {
            for line in BufReader::new(stdout).lines().map_while(|line| line.ok()) {
                if output.send(line).is_err() {
                    break;
                }
            }
        });
        Some(Self { _child: child, input, lines: lines.into() })
    }

    /// `None` if z3 reports an error or does not answer in time; its state is then in doubt.
    fn ask(&self, script: &str, deadline: Instant) -> Option<Answer> {
        let check = format!("(set-option :rlimit {RESOURCE_LIMIT})(check-sat)(set-option :rlimit 0)");
        self.input.send(format!("(push){script}{check}(pop)(echo \"{END_OF_ANSWER}\")\n")).ok()?;
        let line = || self.lines.lock().ok()?.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
        let answer = match line()?.trim() {
            "sat" => Answer::Satisfiable,
            "unsat" => Answer::Unsatisfiable,
            "unknown" => Answer::Unknown,
            _ => return None,
        };
        if line()?.contains(END_OF_ANSWER) { Some(answer) } else { None }
    }
}
