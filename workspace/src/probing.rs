//! Places the probes in a copy of main classes, also where the build leaves out the line tables that they go by.

use crate::context::ProjectContext;
use std::fs;
use std::path::Path;
use throwline_core::index::Index;
use throwline_core::{Error, Result};
use throwline_jvm::{Probes, Tool};
use throwline_project::Module;

/// `classes` holds those of `modules`, which `index` describes. The copy is made in `folder`.
pub(crate) fn probe(
    tool: &mut Tool,
    index: &Index,
    classes: &Path,
    modules: &[&Module],
    context: &ProjectContext,
    folder: &Path,
) -> Result<Probes> {
    let [probed, twins, lined] = ["probed", "twins", "lined"].map(|name| folder.join(name));
    let probes = tool.probe(index, classes, &probed)?;
    if !probes.lacks_lines {
        return Ok(probes);
    }
    fs::create_dir(&twins).map_err(|cause| Error::io("create", &twins, &cause))?;
    for module in modules {
        // Processors would refuse to write their sources again. If javac fails, the throws stay unmeasured.
        let mut sources = context.sources.java_files(&module.source_roots);
        sources.retain(|file| !file.starts_with(&module.build_dir) && !context.sources.unsaved.contains_key(file));
        let classpath = [std::slice::from_ref(&module.classes), &module.compile_classpath].concat();
        module.run_javac(&module.javac_options, &sources, &classpath, &twins)?;
    }
    tool.add_lines(classes, &twins, &lined)?;
    tool.probe(index, &lined, &probed)
}
