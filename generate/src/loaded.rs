//! A project whose modules are probed and measured when they are first needed.

use crate::module_jvms::{ModuleJvms, SharedJvms};
use std::path::PathBuf;
use std::sync::Arc;
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_workspace::{
    Dependents, Group, IndexedModule, IndexedProject, Indexes, ProbedModule, ProjectContext, TestOptions, Warnings,
    fingerprint,
};

pub(crate) struct LoadedProject {
    pub context: Arc<ProjectContext>,
    /// Those of loading. Each module has its own too.
    pub warnings: Warnings,
    pub options: TestOptions,
    modules: Vec<ModuleStage>,
    dependents: Arc<Dependents>,
    keeps_jvms: bool,
}

enum ModuleStage {
    Indexed(Box<IndexedModule>),
    Probed(PreparedModule),
    /// Its probes could not be placed.
    Lost,
}

pub(crate) struct PreparedModule {
    pub probed: Arc<ProbedModule>,
    pub jvms: SharedJvms,
    pub warnings: Warnings,
}

impl LoadedProject {
    /// With `keeps_jvms`, a module's JVMs outlast the stages and the runs that use them.
    pub fn new(project: IndexedProject, options: TestOptions, keeps_jvms: bool) -> Self {
        let IndexedProject { context, modules, warnings } = project;
        let dependents = Arc::new(Dependents::find(&context, &modules, options));
        let modules = modules.into_iter().map(|module| ModuleStage::Indexed(module.into())).collect();
        Self { context: context.into(), warnings, options, modules, dependents, keeps_jvms }
    }

    /// False once it has lost a module, or something that its tests read has changed.
    pub fn is_current(&self) -> bool {
        self.modules.iter().all(|stage| match stage {
            ModuleStage::Indexed(_) => true,
            ModuleStage::Probed(PreparedModule { probed, .. }) => {
                probed.baseline.reads.iter().flatten().all(|reads| reads.are_unchanged(&self.context))
            }
            ModuleStage::Lost => false,
        })
    }

    /// The other methods take a module's position in these.
    pub fn indexes(&self) -> Result<Indexes<'_>> {
        let mut modules = Vec::new();
        for stage in &self.modules {
            modules.push(match stage {
                ModuleStage::Indexed(indexed) => (&indexed.module, &indexed.index),
                ModuleStage::Probed(PreparedModule { probed, .. }) => (&probed.module, &probed.index),
                ModuleStage::Lost => return Err(not_loaded()),
            });
        }
        Ok(Indexes { root: &self.context.root, modules })
    }

    /// The module with its probes in place. No test is run.
    pub fn prepared(&mut self, position: usize, progress: &dyn Progress) -> Result<&mut PreparedModule> {
        self.modules[position].prepared(&self.context, self.options, self.keeps_jvms, progress)
    }

    /// The module with its probes and a baseline that is not stale.
    pub fn measured(&mut self, position: usize, progress: &dyn Progress) -> Result<&PreparedModule> {
        let prepared = self.modules[position].prepared(&self.context, self.options, self.keeps_jvms, progress)?;
        if prepared.probed.has_stale_baseline() {
            let baseline =
                prepared.probed.run_baseline(&self.context, &self.dependents, &mut prepared.warnings, progress)?;
            Arc::get_mut(&mut prepared.probed).ok_or_else(not_loaded)?.set_baseline(baseline);
        }
        Ok(prepared)
    }

    /// Where a scan of the module's `groups` is cached, and under which key. `None` once the module is probed.
    pub fn scan_key(&self, position: usize, groups: &[Group]) -> Option<(PathBuf, String)> {
        let ModuleStage::Indexed(indexed) = &self.modules[position] else { return None };
        let (context, module) = (&self.context, &indexed.module);
        let mut print = fingerprint();
        print.add((&indexed.surroundings, self.dependents.fingerprint(module, context)));
        print.add((groups, TestOptions { jobs: 0, ..self.options }, &context.settings.ignore));
        print.add([&module.source_roots, &module.test_roots].map(|roots| context.sources.of_sources(roots)));
        Some((module.build_dir.clone(), print.add_classpath([&module.classes, &module.test_classes]).finish()))
    }
}

impl ModuleStage {
    fn prepared(
        &mut self,
        context: &ProjectContext,
        options: TestOptions,
        keeps_jvms: bool,
        progress: &dyn Progress,
    ) -> Result<&mut PreparedModule> {
        *self = match std::mem::replace(self, Self::Lost) {
            Self::Indexed(indexed) => {
                let mut warnings = Warnings::default();
                let (probed, tool) = ProbedModule::prepare(context, *indexed, options, &mut warnings, progress)?;
                let jvms = SharedJvms::new(ModuleJvms::new(tool, keeps_jvms));
                Self::Probed(PreparedModule { probed: probed.into(), jvms, warnings })
            }
            later => later,
        };
        match self {
            Self::Probed(prepared) => Ok(prepared),
            _ => Err(not_loaded()),
        }
    }
}

pub(crate) fn not_loaded() -> Error {
    Error::Environment("the project is not loaded; ask again".into())
}
