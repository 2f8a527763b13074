//! A run's folder: `results.json`, which is whole at any moment, and at the end its scores.

use crate::comparison::Comparison;
use crate::problem::Problem;
use crate::results::{ProjectResults, Results, SCHEMA, Setup};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use throwline_core::{Error, Result};
use throwline_host::files::write_atomically;
use throwline_host::secrets::redact_for_sharing;

const RESULTS: &str = "results.json";
const MAX_BYTES: u64 = 1 << 30;
/// The whole file is written each time, so not after every problem.
const SAVING_PAUSE: Duration = Duration::from_secs(3);

pub struct Store {
    folder: PathBuf,
    results: Results,
    /// The project in hand.
    current: usize,
    saved: Instant,
    _lock: File,
}

impl Store {
    /// Takes over what an earlier run left in `folder`.
    pub fn open(folder: &Path, setup: Setup) -> Result<Self> {
        let name = folder.display();
        let lock = std::fs::create_dir_all(folder).and_then(|()| File::create(folder.join(".lock")));
        let lock =
            lock.map_err(|cause| Error::Input(format!("--out cannot write to {name}: {cause}; name a folder")))?;
        if lock.try_lock().is_err() {
            return Err(Error::Input(format!(
                "another evaluation is writing to {name}; wait, or choose another --out"
            )));
        }
        let fresh = || Results { schema: SCHEMA, setup: setup.clone(), projects: Vec::new() };
        let results = if folder.join(RESULTS).exists() { read(folder)? } else { fresh() };
        if results.setup != setup {
            let [old, new] = [&results.setup, &setup].map(|setup| serde_json::json!(setup));
            let changed = old.as_object().into_iter().flatten().filter(|(key, value)| new[key] != **value);
            let changed: Vec<String> = changed.map(|(key, value)| format!("{key} was {value}")).collect();
            return Err(Error::Input(format!(
                "{name} holds a run with other options ({}); choose another --out, or delete it",
                changed.join(", ")
            )));
        }
        Ok(Self { folder: folder.to_owned(), results, current: 0, saved: Instant::now(), _lock: lock })
    }

    /// Makes it the project in hand, and gives what is known of it.
    pub fn begin(&mut self, name: &str, revision: Option<&str>) -> Result<&ProjectResults> {
        let projects = &mut self.results.projects;
        self.current = projects.iter().position(|project| project.name == name).unwrap_or(projects.len());
        if projects.get(self.current).is_none_or(|project| project.problems.is_empty()) {
            let fresh =
                ProjectResults { name: name.into(), revision: revision.map(str::to_owned), ..Default::default() };
            projects.splice(self.current..projects.len().min(self.current + 1), [fresh]);
        } else if projects[self.current].revision.as_deref() != revision {
            return Err(Error::Input(format!(
                "{} holds results for another revision of {name}; choose another --out, or delete it",
                self.folder.display()
            )));
        }
        Ok(&self.results.projects[self.current])
    }

    pub fn add(&mut self, mut problems: Vec<Problem>, took: Duration) -> Result<()> {
        for problem in &mut problems {
            let samples = problem.samples.iter_mut().flat_map(|sample| [&mut sample.source, &mut sample.verdict]);
            for text in samples.chain(&mut problem.reference).chain(&mut problem.obstacle) {
                *text = redact_for_sharing(text).into_owned();
            }
        }
        let project = &mut self.results.projects[self.current];
        project.problems.extend(problems);
        project.seconds += took.as_secs_f64();
        if self.saved.elapsed() < SAVING_PAUSE { Ok(()) } else { self.save() }
    }

    /// A project that ends with an error is taken up again by the next run.
    pub fn end(&mut self, error: Option<String>) -> Result<()> {
        let project = &mut self.results.projects[self.current];
        (project.finished, project.error) = (error.is_none(), error);
        self.save()
    }

    pub fn close(self) -> Result<Comparison> {
        let scores = Comparison::of(&[(self.folder.clone(), self.results)])?;
        scores.save(&self.folder)?;
        Ok(scores)
    }

    fn save(&mut self) -> Result<()> {
        write_json(&self.folder.join(RESULTS), &self.results)?;
        self.saved = Instant::now();
        Ok(())
    }
}

pub(crate) fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).map_err(|cause| Error::io("write", path, &cause.into()))?;
    write_atomically(path, (text + "\n").as_bytes())
}

/// `path` is a run's folder, or its `results.json`.
pub fn read(path: &Path) -> Result<Results> {
    #[derive(serde::Deserialize)]
    struct Version {
        schema: u32,
    }
    let file = if path.is_dir() { path.join(RESULTS) } else { path.to_owned() };
    let refuse = |why: &dyn std::fmt::Display| {
        Error::Input(format!("cannot read {}: {why}; name a folder that `throwline eval --out` wrote", file.display()))
    };
    let metadata = std::fs::metadata(&file).map_err(|cause| refuse(&cause))?;
    if metadata.len() > MAX_BYTES || !metadata.is_file() {
        return Err(refuse(&format!("it is no plain file of at most {} GiB", MAX_BYTES >> 30)));
    }
    let bytes = std::fs::read(&file).map_err(|cause| refuse(&cause))?;
    match serde_json::from_slice::<Version>(&bytes).map_err(|cause| refuse(&cause))?.schema {
        ..=SCHEMA => serde_json::from_slice(&bytes).map_err(|cause| refuse(&cause)),
        newer => Err(Error::Input(format!(
            "{} has schema {newer}, and this release reads {SCHEMA}; upgrade throwline",
            file.display()
        ))),
    }
}
