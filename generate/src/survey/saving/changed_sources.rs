//! A test was verified against the main sources as the run found them. The user may have edited those since.

use crate::survey::Survey;
use crate::workspace::Site;
use std::path::PathBuf;
use throwline_analysis::words::mentions;
use throwline_core::Result;
use throwline_core::report::Entry;
use throwline_host::content::of_file;
use throwline_host::files::relative;
use throwline_project::BuildTool;

impl Survey {
    /// Drops the tests whose main source is no longer what they were verified against, and tells whether there were any.
    pub(super) fn drop_outdated_tests(&mut self) -> Result<bool> {
        let site = self.run.site.clone();
        let mut has_dropped = false;
        for file in changed_main_sources(&site) {
            let name = relative(&site.root, &file);
            let class = file.file_stem().unwrap_or_default().to_string_lossy();
            let reason = format!("a test was verified, but {name} then changed; run throwline again");
            let mut count = 0;
            for module in &mut self.modules {
                // Where there is a build, its run judges what an edit of some other class did to a test.
                let has_build = module.bench.module.tool != BuildTool::Explicit;
                let mut outdated = Vec::new();
                for (id, test) in module.ledger.new_tests() {
                    let Entry { file: throw_file, entry: called, .. } = &module.ledger.entries[&id];
                    if !has_build || *throw_file == name || mentions(called, &class) || mentions(&test.source, &class) {
                        outdated.push((id, reason.clone()));
                    }
                }
                count += module.ledger.drop_tests(&module.bench, outdated)?;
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
fn changed_main_sources(site: &Site) -> Vec<PathBuf> {
    let roots: Vec<PathBuf> = site.modules.iter().flat_map(|module| module.built.source_roots.clone()).collect();
    let mut changed = Vec::new();
    for (file, verified) in site.snapshot.sources(&roots) {
        if roots.iter().any(|root| file.starts_with(root)) && of_file(&file) != verified {
            changed.push(file);
        }
    }
    changed
}
