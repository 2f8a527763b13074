//! A module's JVMs with their folders. A command ends them after each stage, and a server keeps them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_host::files::Scratch;
use throwline_jvm::Tool;
use throwline_search::{Search, SearchSetup, SearchTarget, WinnerConstraints};
use throwline_verify::{Verifier, VerifierJvms};
use throwline_workspace::ProbedModule;

pub struct ModuleJvms {
    /// With the folder that its JVMs work in, which is dropped after it.
    search: Option<(Search, Scratch)>,
    verifier: Option<VerifierJvms>,
    pub tool: Tool,
    is_kept: bool,
}

impl ModuleJvms {
    pub(crate) fn new(tool: Tool, is_kept: bool) -> Self {
        let mut jvms = Self { search: None, verifier: None, tool, is_kept };
        jvms.end_stage();
        jvms
    }

    /// It is an error if the module has no test framework.
    pub fn verifier<'a>(&'a mut self, probed: &'a ProbedModule) -> Result<Verifier<'a>> {
        let launch = probed.launch()?;
        let jvms = match &mut self.verifier {
            Some(running) => running,
            stopped => stopped.insert(VerifierJvms::new(probed, launch, &mut self.tool, self.is_kept)?),
        };
        Ok(Verifier { probed, launch, tool: &mut self.tool, jvms })
    }

    /// Turns the module's search to `targets`, and starts it if there is none.
    pub(crate) fn aim_search(
        &mut self,
        probed: &ProbedModule,
        targets: &[SearchTarget],
        constraints: WinnerConstraints,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<()> {
        if let Some((search, _)) = &mut self.search {
            search.turn_to(&probed.index, targets, constraints, seed);
            return Ok(());
        }
        let scratch = Scratch::new()?;
        let setup = SearchSetup {
            probed,
            launch: probed.launch()?,
            probed_classes: &probed.probes.classes,
            folder: scratch.path(),
            seed,
        };
        let search = throwline_search::start(setup, &mut self.tool, targets, constraints, progress)?;
        self.search = Some((search, scratch));
        Ok(())
    }

    /// The search of the last [`Self::aim_search`].
    pub(crate) fn search(&mut self) -> Result<&mut Search> {
        match &mut self.search {
            Some((search, _)) => Ok(search),
            None => Err(Error::Environment("the search has not been started; please report this".into())),
        }
    }

    /// Starts what the next test will need.
    pub(crate) fn warm_up(&mut self, probed: &ProbedModule, seed: u64, progress: &dyn Progress) -> Result<()> {
        self.verifier(probed)?;
        if self.search.is_none() {
            self.aim_search(probed, &[], WinnerConstraints::default(), seed, progress)?;
        }
        Ok(())
    }

    pub(crate) fn is_kept(&self) -> bool {
        self.is_kept
    }

    pub fn end_stage(&mut self) {
        if !self.is_kept {
            self.stop();
        }
    }

    pub(crate) fn stop(&mut self) {
        self.search = None;
        self.verifier = None;
        self.tool.stop_jvm();
    }
}

/// A server holds on to them, however a run ends.
#[derive(Clone)]
pub struct SharedJvms(pub(crate) Arc<Mutex<ModuleJvms>>);

impl SharedJvms {
    pub(crate) fn new(jvms: ModuleJvms) -> Self {
        Self(Arc::new(Mutex::new(jvms)))
    }

    pub fn lock(&self) -> MutexGuard<'_, ModuleJvms> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
