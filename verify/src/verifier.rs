//! The JVM's quick judgement of candidates, in a warm JVM. Only `confirm` lets a test through.

use crate::candidate::Candidate;
use crate::checks::existing_tests::ExistingTests;
use crate::checks::fresh_jvms::FreshJvms;
use crate::checks::other_worlds::OtherWorlds;
use crate::checks::state_changers::StateChangers;
use crate::judgement::{Judgement, run_alone};
use std::path::{Path, PathBuf};
use throwline_core::text::one_line;
use throwline_core::verdict::{Thrown, Verdict};
use throwline_core::{Error, Result};
use throwline_host::files::Scratch;
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::{Check, CompileError, Launch, Runner, StaticUse, Tool, World};
use throwline_project::Module;
use throwline_workspace::ProbedModule;

pub struct Verifier<'a> {
    pub probed: &'a ProbedModule,
    pub launch: &'a Launch,
    pub tool: &'a mut Tool,
    pub jvms: &'a mut VerifierJvms,
}

/// A verifier's JVMs and folders.
pub struct VerifierJvms {
    pub(crate) fresh: FreshJvms,
    pub(crate) other_worlds: OtherWorlds,
    warm: Option<(Runner, WorkingCopy)>,
    pub(crate) statics: StaticUse,
    pub(crate) changers: StateChangers,
    pub(crate) existing: ExistingTests,
    /// The probed classes that also report on chance and on static state.
    watched: PathBuf,
    scratch: Scratch,
}

impl VerifierJvms {
    /// With `starts_ahead`, JVMs are started before their candidates come, as a server wants.
    pub fn new(probed: &ProbedModule, launch: &Launch, tool: &mut Tool, starts_ahead: bool) -> Result<Self> {
        let scratch = Scratch::new()?;
        let (watched, module) = (scratch.path().join("watched"), &probed.module);
        let statics = tool.watch(module, &probed.probes.classes, &siblings(probed), &watched)?;
        let mut other_worlds = OtherWorlds::new(scratch.path());
        let mut fresh = FreshJvms::new(scratch.path().join("fresh"));
        if starts_ahead {
            fresh.stand_by(probed, launch, plain_classes(module))?;
            fresh.stand_by(probed, launch, probed_classes(probed, &watched))?;
            other_worlds.warm_up(probed, launch)?;
        }
        let (changers, existing) = (StateChangers::new(probed), ExistingTests::default());
        Ok(Self { fresh, other_worlds, warm: None, statics, changers, existing, watched, scratch })
    }
}

/// The class folders and jars of the project's other modules that this one's tests run against.
fn siblings(ProbedModule { root, module, .. }: &ProbedModule) -> Vec<PathBuf> {
    let is_built_jar = |entry: &Path| {
        entry.strip_prefix(root).is_ok_and(|inside| inside.iter().any(|name| name == "build" || name == "target"))
    };
    let others = module.test_classpath.iter().filter(|entry| !entry.starts_with(&module.build_dir));
    others.filter(|entry| entry.is_dir() || is_built_jar(entry)).cloned().collect()
}

/// What comes after a test class as it is written, on its class path.
pub(crate) fn plain_classes(module: &Module) -> Vec<PathBuf> {
    vec![module.test_classes.clone(), module.classes.clone()]
}

fn probed_classes(ProbedModule { module, probes, .. }: &ProbedModule, watched: &Path) -> Vec<PathBuf> {
    vec![module.test_classes.clone(), watched.to_owned(), probes.classes.clone(), module.classes.clone()]
}

impl Verifier<'_> {
    /// A place of this name that holds nothing.
    pub(crate) fn empty_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.jvms.scratch.path().join(name);
        if folder.exists() {
            std::fs::remove_dir_all(&folder).map_err(|cause| Error::io("remove", &folder, &cause))?;
        }
        Ok(folder)
    }

    /// Compiles and runs a candidate, with all project classes loaded anew. Also gives the target's
    /// exception, if the test checked it.
    pub fn judge(&mut self, candidate: &Candidate) -> Result<(Verdict, Option<Thrown>)> {
        let classes = match self.compile_probed(candidate)? {
            Ok(classes) => classes,
            Err(verdict) => return Ok((verdict, None)),
        };
        let Judgement { verdict, checked, .. } = self.run_warm(candidate, &classes)?;
        Ok((verdict, checked))
    }

    /// `classes` are from [`Self::compile_probed`].
    pub fn run_warm(&mut self, candidate: &Candidate, classes: &[PathBuf]) -> Result<Judgement> {
        let (mut runner, mut copy) = match self.jvms.warm.take() {
            Some(warm) => warm,
            None => {
                let copy = WorkingCopy::new(&self.launch.working_dir, &self.empty_folder("warm")?)?;
                (Runner::new(self.launch.guarded(World::Home, &copy.path)), copy)
            }
        };
        let judgement = run_alone(&mut runner, &mut copy, self.probed, candidate, classes)?;
        self.jvms.warm = Some((runner, copy));
        Ok(judgement)
    }

    /// The class folders that hold the candidate and the probed project.
    pub fn compile_probed(&mut self, candidate: &Candidate) -> Result<std::result::Result<Vec<PathBuf>, Verdict>> {
        let (classes, errors) = self.compile_together(std::slice::from_ref(candidate))?;
        if errors.is_empty() {
            return Ok(Ok(classes));
        }
        let edited = &candidate.edited;
        let line_in_method = |line: u32| {
            if (edited.first_line..=edited.last_line).contains(&line) { line - edited.first_line + 1 } else { 0 }
        };
        let errors = errors.iter().map(|error| (line_in_method(error.line), one_line(&error.message))).collect();
        Ok(Err(Verdict::CompileError { errors }))
    }

    /// Compiles the last candidate's file, which holds them all, with a probe at each one's check.
    pub(crate) fn compile_together(&mut self, candidates: &[Candidate]) -> Result<(Vec<PathBuf>, Vec<CompileError>)> {
        let (module, out) = (&self.probed.module, self.empty_folder("classes")?);
        let checks: Vec<Check> = candidates
            .iter()
            .map(|one| Check { class_name: &one.edited.class, method: &one.edited.name, style: one.check })
            .collect();
        let errors = match candidates.last() {
            Some(last) => self.tool.compile_test(module, &last.primary_class(), last.text(), &checks, &out)?,
            None => Vec::new(),
        };
        Ok(([vec![out], probed_classes(self.probed, &self.jvms.watched)].concat(), errors))
    }
}
