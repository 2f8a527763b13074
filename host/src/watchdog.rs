//! A second process that cleans up when throwline is killed and cannot. It is told of each child and
//! temporary file, and acts on those that are left when its input ends.

use crate::process::{MARK_VARIABLE, kill_tree};
use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::{Mutex, PoisonError};

static INPUT: Mutex<Option<ChildStdin>> = Mutex::new(None);

#[derive(PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) enum Charge {
    /// These come first, so that nothing writes to a folder while it is removed.
    Child {
        id: u32,
        mark: String,
    },
    Temporary(PathBuf),
}

/// Starts `command`, which must end up in [`serve`].
pub fn start(command: &mut Command) -> io::Result<()> {
    // A signal to throwline's own group must spare it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let quiet = command.env_remove(MARK_VARIABLE).stdout(Stdio::null()).stderr(Stdio::null());
    *INPUT.lock().unwrap_or_else(PoisonError::into_inner) = quiet.stdin(Stdio::piped()).spawn()?.stdin.take();
    Ok(())
}

pub(crate) fn watch(charge: &Charge) {
    tell(true, charge);
}

pub(crate) fn forget(charge: &Charge) {
    tell(false, charge);
}

fn tell(is_live: bool, charge: &Charge) {
    if let Some(input) = INPUT.lock().unwrap_or_else(PoisonError::into_inner).as_mut()
        && let Ok(line) = serde_json::to_string(&(is_live, charge))
    {
        let _ = input.write_all(format!("{line}\n").as_bytes());
    }
}

pub fn serve(input: impl BufRead) {
    let mut charges = BTreeSet::new();
    for (is_live, charge) in input.lines().map_while(Result::ok).flat_map(|line| serde_json::from_str(&line)) {
        if is_live {
            charges.insert(charge)
        } else {
            charges.remove(&charge)
        };
    }
    for charge in charges {
        match charge {
            Charge::Child { id, mark } => kill_tree(id, &mark),
            Charge::Temporary(path) => remove(&path),
        }
    }
}

fn remove(path: &Path) {
    // A child that is dying may still add a file.
    for _ in 0..10 {
        if std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path)).is_ok() || !path.exists() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_not_forgotten_is_removed() {
        let dir = tempfile::tempdir().unwrap();
        let (left, finished) = (dir.path().join("left\nover"), dir.path().join("finished"));
        std::fs::create_dir_all(left.join("inner")).unwrap();
        std::fs::write(&finished, "").unwrap();
        let line = |(is_live, path): (bool, &PathBuf)| {
            serde_json::to_string(&(is_live, Charge::Temporary(path.clone()))).unwrap()
        };

        serve([(true, &finished), (true, &left), (false, &finished)].map(line).join("\n").as_bytes());

        assert!(finished.exists() && !left.exists());
    }
}
