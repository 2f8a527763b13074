//! What a search needs of the JVMs that run its programs. A test can stand in for them.

use throwline_core::Result;
use throwline_jvm::{ClassInfo, Explorer, ProgramRun, RunOptions};

pub trait Executor: Send {
    /// `None` for a class that cannot be loaded.
    fn describe(&mut self, names: &[&str], with_members: bool) -> Result<Vec<Option<ClassInfo>>>;
    /// Programs name members by the order in which they were added, from 0.
    fn add_member(&mut self, key: String);
    /// Gives one result for each encoded program, whatever it does.
    fn run(&mut self, programs: &[String], options: RunOptions) -> Result<Vec<ProgramRun>>;
    /// Frees their memory until they are needed again.
    fn stop_jvms(&mut self);
}

impl Executor for Explorer {
    fn describe(&mut self, names: &[&str], with_members: bool) -> Result<Vec<Option<ClassInfo>>> {
        Explorer::describe(self, names, with_members)
    }

    fn add_member(&mut self, key: String) {
        Explorer::add_member(self, key);
    }

    fn run(&mut self, programs: &[String], options: RunOptions) -> Result<Vec<ProgramRun>> {
        Explorer::run(self, programs, options)
    }

    fn stop_jvms(&mut self) {
        Explorer::stop_jvms(self);
    }
}
