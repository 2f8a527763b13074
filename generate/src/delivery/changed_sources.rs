//! A test was verified against the main sources as the run found them. The user may have edited those since.

use super::Deliverer;
use std::path::PathBuf;
use throwline_analysis::words::mentions;
use throwline_core::Result;
use throwline_core::report::{Entry, ReasonCode};
use throwline_host::content::of_file;
use throwline_host::files::relative;
use throwline_project::BuildTool;
use throwline_workspace::ProjectContext;

impl Deliverer<'_> {
    /// Drops the tests whose main source is no longer what they were verified against, and tells whether there were any.
    pub(super) fn drop_outdated_tests(&mut self) -> Result<bool> {
        let context = self.run.context.clone();
        let mut has_dropped = false;
        for file in changed_main_sources(&context) {
            let name = relative(&context.root, &file);
            let class = file.file_stem().unwrap_or_default().to_string_lossy();
            let reason = ReasonCode::SourceChanged
                .because(format!("a test was verified, but {name} then changed; run throwline again"));
            let mut count = 0;
            for module in self.modules.iter_mut() {
                // Where there is a build, its run judges what an edit of some other class did to a test.
                let has_build = module.probed.module.tool != BuildTool::Explicit;
                let mut outdated = Vec::new();
                for (id, test) in module.results.new_tests() {
                    let Entry { file: throw_file, entry: called, .. } = &module.results.entries[&id];
                    if !has_build || *throw_file == name || mentions(called, &class) || mentions(&test.source, &class) {
                        outdated.push((id, reason.clone()));
                    }
                }
                count += module.results.drop_tests(&module.probed, outdated)?;
            }
            if count > 0 {
                has_dropped = true;
                self.run.warnings.add(format!(
                    "{name} changed during the run, so {count} test(s) were not handed over; run throwline again"
                ));
            }
        }
        Ok(has_dropped)
    }
}

/// An editor's unsaved text counts too, since the file on disk is what a written test meets.
fn changed_main_sources(context: &ProjectContext) -> Vec<PathBuf> {
    let roots: Vec<PathBuf> = context.modules.iter().flat_map(|module| module.built.source_roots.clone()).collect();
    let mut changed = Vec::new();
    for (file, verified) in context.sources.sources(&roots) {
        if roots.iter().any(|root| file.starts_with(root)) && of_file(&file) != verified {
            changed.push(file);
        }
    }
    changed
}
