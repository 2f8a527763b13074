//! The `throwline` command: arguments in, progress on stderr, the report on stdout.

mod commands;
mod flags;
mod model;
mod output;
mod progress;
mod project;
mod render;

use clap::Parser;
use commands::{Cli, Command};
use output::tell;
use progress::Terminal;
use std::process::ExitCode;
use throwline_core::Error;
use throwline_core::progress::Progress;
use throwline_host::files::clean_up_and_exit;
use throwline_host::parallel::STACK_BYTES;
use throwline_host::{verbose, watchdog};
use throwline_server::Stop;

const INTERRUPTED: i32 = 130;
/// The only argument of the process that cleans up after a kill.
const WATCHDOG: &str = "--internal-watchdog";

fn main() -> ExitCode {
    if std::env::args_os().skip(1).eq([WATCHDOG]) {
        watchdog::serve(std::io::stdin().lock());
        return ExitCode::SUCCESS;
    }
    let (cli, stop) = (Cli::parse(), Stop::default());
    if cli.common.verbose {
        verbose::enable(progress::write_verbose_line);
    }
    // A server gets one chance to stop gracefully.
    let mut graceful = if matches!(cli.command, Command::Serve { .. }) { Some(stop.clone()) } else { None };
    // Without these two the JVMs still end with throwline, since they watch their sockets.
    let _ = ctrlc::set_handler(move || {
        graceful.take().map_or_else(|| clean_up_and_exit(INTERRUPTED), |stop| stop.request())
    });
    let _ = std::env::current_exe().and_then(|own| watchdog::start(std::process::Command::new(own).arg(WATCHDOG)));
    let work = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let progress = Terminal::new();
        let status = cli.run(&stop, &progress);
        progress.finish();
        status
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
