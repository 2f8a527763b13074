//! A module's JVMs with their folders. A command ends them after each stage, and a server keeps them.

use crate::verifier::{Rig, Verifier};
use crate::workbench::Workbench;
use throwline_core::Result;
use throwline_jvm::{Launch, Tool};
use throwline_search::Search;

pub(crate) struct Toolkit {
    /// Its JVMs work in the rig's folders, so it is dropped first.
    search: Option<Search>,
    rig: Option<Rig>,
    pub tool: Tool,
    is_kept: bool,
}

impl Toolkit {
    pub fn new(tool: Tool, is_kept: bool) -> Self {
        Self { search: None, rig: None, tool, is_kept }
    }

    pub fn verifier<'a>(&'a mut self, bench: &'a Workbench, launch: &'a Launch) -> Result<Verifier<'a>> {
        Ok(self.for_search(bench, launch)?.0)
    }

    /// Also the last search, if it was kept.
    pub fn for_search<'a>(
        &'a mut self,
        bench: &'a Workbench,
        launch: &'a Launch,
    ) -> Result<(Verifier<'a>, &'a mut Option<Search>)> {
        let rig = self.rig.take().map_or_else(|| Rig::new(bench, launch, &mut self.tool, self.is_kept), Ok)?;
        Ok((Verifier { bench, launch, tool: &mut self.tool, rig: self.rig.insert(rig) }, &mut self.search))
    }

    /// At the end of a stage.
    pub fn rest(&mut self) {
        if !self.is_kept {
            self.end_jvms();
        }
    }

    pub fn end_jvms(&mut self) {
        (self.search, self.rig) = (None, None);
        self.tool.stop_jvm();
    }
}
