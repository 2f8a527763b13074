//! The `throwline` command: arguments in, progress on stderr, the report on stdout.

mod args;
mod astgen;
mod commands;
mod dataset;
mod doctor;
mod eval;
mod finetune;
mod folders;
mod inline;
mod model;
mod plan;
mod progress;
mod render;
mod serving;
mod snapshot;

use args::{Cli, Command, Format};
use clap::{CommandFactory, Parser};
use commands::Session;
use doctor::Diagnosis;
use progress::Terminal;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use throwline_core::progress::Progress;
use throwline_core::report::{Report, Summary};
use throwline_core::{Error, Result};
use throwline_host::files::clean_up_and_exit;
use throwline_host::parallel::STACK_BYTES;
use throwline_host::watchdog;
use throwline_server::Stop;

const INTERRUPTED: i32 = 130;
/// The only argument of the process that cleans up after a kill.
const WATCHDOG: &str = "--internal-watchdog";

fn main() -> ExitCode {
    if std::env::args_os().skip(1).eq([WATCHDOG]) {
        watchdog::serve(std::io::stdin().lock());
        return ExitCode::SUCCESS;
    }
    let (cli, stop) = (Arc::new(Cli::parse()), Stop::default());
    // A server gets one chance to stop gracefully.
    let mut graceful = matches!(cli.command, Command::Serve { .. }).then(|| stop.clone());
    // Without these two the JVMs still end with throwline, since they watch their sockets.
    let _ = ctrlc::set_handler(move || {
        graceful.take().map_or_else(|| clean_up_and_exit(INTERRUPTED), |stop| stop.request())
    });
    let _ = std::env::current_exe().and_then(|own| watchdog::start(std::process::Command::new(own).arg(WATCHDOG)));
    let work = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let progress = Terminal::new();
        run(&cli, &stop, &progress).inspect_err(|_| progress.finish())
    });
    let failed = |what: String| Err(Error::Environment(what));
    let result = match work.map(std::thread::JoinHandle::join) {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => failed("throwline has a fault of its own; please report the message above".into()),
        Err(cause) => failed(format!("cannot start a thread: {cause}")),
    };
    ExitCode::from(result.unwrap_or_else(|error| {
        tell("error", &error.to_string());
        error.exit_code()
    }))
}

/// Gives the exit status.
fn run(cli: &Arc<Cli>, stop: &Stop, progress: &dyn Progress) -> Result<u8> {
    match (&cli.command, cli.common.format) {
        (Command::Completions { shell }, _) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "throwline", &mut script);
            print(&script).map(|()| 0)
        }
        (
            Command::Dataset(_)
            | Command::Finetune(_)
            | Command::Eval(_)
            | Command::Inline(_)
            | Command::Astgen(_)
            | Command::Doctor
            | Command::Bench { .. }
            | Command::Serve { .. },
            Format::Sarif | Format::Html,
        ) => Err(Error::Input("this command has no such format; choose text or json".into())),
        // Their threads may still have JVMs.
        (Command::Serve { port, host, allow_host }, _) => {
            serving::serve(cli, (*host, *port).into(), allow_host, stop).map(|()| clean_up_and_exit(0))
        }
        (Command::Lsp { .. }, _) => serving::lsp(cli).map(|()| clean_up_and_exit(0)),
        (Command::Bench { layers }, format) => {
            print_as(format, &throwline_model::bench::run(model::hardware(&cli.common), (*layers).into(), progress)?)
        }
        (Command::Dataset(args), format) => print_as(format, &dataset::run(cli, args, progress)?),
        (Command::Eval(args), format) => print_as(format, &eval::run(cli, args, progress)?),
        (Command::Inline(inline), _) => inline.run(cli, progress),
        (Command::Snapshot(snapshot), _) => snapshot.run(cli, progress),
        (Command::Astgen(astgen), _) => astgen.run(&cli.common, progress),
        (Command::Finetune(finetune), _) => print(finetune.run(&cli.common, progress)?.as_bytes()).map(|()| 0),
        (Command::Doctor, format) => {
            let diagnosis = Diagnosis::take(&cli.common, progress);
            progress.finish();
            let text = if format == Format::Json { render::json(&diagnosis)? } else { diagnosis.text() };
            print(text.as_bytes()).map(|()| diagnosis.exit_code)
        }
        (command, format) => {
            let mut session = Session::new(cli, progress)?;
            let report = session.report()?;
            progress.finish();
            report.warnings.iter().for_each(|warning| tell("warning", warning));
            print(render::rendered(&report, format, command, &session.sources)?.as_bytes())?;
            session.close()?;
            Ok(u8::from(falls_short(command, &report, session.plan.fail_under)))
        }
    }
}

fn falls_short(command: &Command, report: &Report, fail_under: Option<f64>) -> bool {
    let (all, summary) = (Summary::of(report.entries()), report.summary);
    let least = fail_under.filter(|least| summary.percent() < *least);
    if let Some(least) = least {
        let (percent, fired, total) = (summary.percent(), summary.fired(), summary.total);
        tell("error", &format!("ThrowCov is {percent:.2}% ({fired} of {total}), below the {least}% of --fail-under"));
    }
    least.is_some() || (matches!(command, Command::Generate { .. }) && all.fired() < all.total)
}

fn tell(kind: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", render::printable(message));
}

/// For a command that can only succeed by now.
fn print_as(format: Format, outcome: &(impl serde::Serialize + std::fmt::Display)) -> Result<u8> {
    let text = if format == Format::Json { render::json(outcome)? } else { render::printable(&outcome.to_string()) };
    print(text.as_bytes()).map(|()| 0)
}

fn print(bytes: &[u8]) -> Result<()> {
    match std::io::stdout().write_all(bytes) {
        // A reader that has seen enough, such as `head`, is no failure.
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::Environment(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}
