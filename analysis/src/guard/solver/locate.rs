//! Finds a z3 program, or installs the one that its makers publish on PyPI.

use super::Z3;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::{cache, process};

const WHEEL_VERSION: &str = "4.15.4.0";
const INSTALL_LIMIT: Duration = Duration::from_secs(600);

fn file_name() -> String {
    format!("z3{}", env::consts::EXE_SUFFIX)
}

pub fn locate(progress: &dyn Progress) -> Result<Z3> {
    if let Some(chosen) = env::var_os("THROWLINE_Z3").filter(|path| !path.is_empty()).map(PathBuf::from) {
        return Z3::start(&chosen).ok_or_else(|| {
            Error::Environment(format!(
                "THROWLINE_Z3 names {}, which does not run as z3; correct it, or unset it to let throwline find z3",
                chosen.display()
            ))
        });
    }
    let beside_us = env::current_exe().ok().and_then(|program| program.parent().map(Path::to_owned));
    let on_path = env::var_os("PATH").unwrap_or_default();
    // A relative entry would run a program from the project that is being analysed.
    let folders = beside_us.into_iter().chain(env::split_paths(&on_path).filter(|folder| folder.is_absolute()));
    let mut programs = folders.map(|folder| folder.join(file_name())).filter(|program| program.is_file());
    if let Some(z3) = programs.find_map(|program| Z3::start(&program)) {
        return Ok(z3);
    }
    let name = format!("z3-{WHEEL_VERSION}-{}-{}", env::consts::OS, env::consts::ARCH);
    let folder = cache::folder(&name, |staging| {
        progress.start("Installing z3", None, Unit::Items);
        let installed = install(staging);
        progress.finish();
        installed
    })?;
    Z3::start(&folder.join(file_name()))
        .ok_or_else(|| not_found(&format!("the copy in {} does not run; delete that folder", folder.display())))
}

fn install(folder: &Path) -> Result<()> {
    let wheel = folder.join("wheel");
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "install", "--no-deps", "--no-compile", "--no-input", "--disable-pip-version-check"]);
    pip.args(["--only-binary", ":all:", &format!("z3-solver=={WHEEL_VERSION}"), "--target"]).arg(&wheel);
    // `python3 -m` looks for modules in the current folder first.
    let finished = process::run(pip.current_dir(folder), INSTALL_LIMIT)
        .map_err(|cause| not_found(&format!("python3 cannot be started: {cause}")))?;
    if !finished.succeeded() {
        return Err(not_found(&format!("pip failed:\n{}", process::last_lines(&finished.output, 5))));
    }
    fs::rename(wheel.join("bin").join(file_name()), folder.join(file_name()))
        .map_err(|cause| not_found(&format!("the wheel has no z3 program: {cause}")))?;
    fs::remove_dir_all(&wheel).map_err(|cause| Error::io("remove", &wheel, &cause))
}

fn not_found(cause: &str) -> Error {
    Error::Environment(format!(
        "cannot find or install the z3 solver: {cause}\n\
         Do one of these:\n  \
         install z3 4.8.12 or later on your PATH (`apt install z3`, `brew install z3`)\n  \
         set THROWLINE_Z3 to a z3 program\n  \
         install Python 3 with pip, so that throwline can fetch the z3-solver package"
    ))
}
