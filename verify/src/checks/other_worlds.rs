//! A candidate has to pass on another day and on another machine too. Two warm JVMs stand in for those.

use super::alone::{Checked, REPEATING_LIMIT};
use crate::judgement::run_alone;
use crate::rejection::{Fault, Rejection};
use std::path::{Path, PathBuf};
use std::time::Instant;
use throwline_core::Result;
use throwline_host::parallel;
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::{CLOCK_STEPS, Launch, Runner, World};
use throwline_workspace::ProbedModule;

pub(crate) struct OtherWorlds([OtherWorld; 2]);

struct OtherWorld {
    world: World,
    folder: PathBuf,
    /// Made when it is first needed. Its JVM loads the project's classes anew for each run.
    warm: Option<(Runner, WorkingCopy)>,
}

impl OtherWorlds {
    pub fn new(folder: &Path) -> Self {
        let of = |world| OtherWorld { world, folder: folder.join(format!("{world:?}")), warm: None };
        Self([of(World::East), of(World::West)])
    }

    /// Starts the JVMs ahead of their first candidate, on threads of their own.
    pub fn warm_up(&mut self, probed: &ProbedModule, launch: &Launch) -> Result<()> {
        parallel::map(vec![(); probed.options.jobs], self.0.iter_mut().collect(), |(), other| {
            other.warm(launch)?.0.warm_up(probed.options.test_limit)
        })?;
        Ok(())
    }

    /// Gives what is wrong with each candidate, if anything. `classes` hold them and the probed project.
    pub fn check(
        &mut self,
        probed: &ProbedModule,
        launch: &Launch,
        subjects: &[Checked],
        classes: &[PathBuf],
    ) -> Result<Vec<Option<Rejection>>> {
        let check_all = |(): &mut (), other: &mut OtherWorld| -> Result<Vec<Option<Rejection>>> {
            subjects.iter().map(|subject| other.check(probed, launch, *subject, classes)).collect()
        };
        let mut rejections: Vec<Option<Rejection>> = subjects.iter().map(|_| None).collect();
        for of_world in parallel::map(vec![(); probed.options.jobs], self.0.iter_mut().collect(), check_all)? {
            for (first, found) in rejections.iter_mut().zip(of_world) {
                *first = first.take().or(found);
            }
        }
        Ok(rejections)
    }
}

impl OtherWorld {
    fn warm(&mut self, launch: &Launch) -> Result<&mut (Runner, WorkingCopy)> {
        let warm = match self.warm.take() {
            Some(warm) => warm,
            None => {
                let mut copy = WorkingCopy::new(&launch.working_dir, &self.folder)?;
                if self.world == World::West {
                    copy.remove_ignored_files(&launch.module.build_dir);
                }
                (Runner::new(launch.guarded(self.world, &copy.path)), copy)
            }
        };
        Ok(self.warm.insert(warm))
    }

    fn check(
        &mut self,
        probed: &ProbedModule,
        launch: &Launch,
        subject: Checked,
        classes: &[PathBuf],
    ) -> Result<Option<Rejection>> {
        let world = self.world;
        let (runner, copy) = self.warm(launch)?;
        let rejection = run_on_many_days(runner, copy, probed, world, subject, classes)?;
        if !matches!(rejection, Some(Rejection { fault: Fault::Calls, .. })) {
            return Ok(rejection);
        }
        // The fault may be the warm JVM's, whose libraries cannot see the project's classes.
        let mut fresh = Runner::new(Launch { classes: classes.to_vec(), ..launch.guarded(world, &copy.path) });
        run_on_many_days(&mut fresh, copy, probed, world, subject, &[])
    }
}

/// Once, unless the test may have read a clock.
fn run_on_many_days(
    runner: &mut Runner,
    copy: &mut WorkingCopy,
    probed: &ProbedModule,
    world: World,
    Checked { candidate, passed, .. }: Checked,
    fresh_classes: &[PathBuf],
) -> Result<Option<Rejection>> {
    let start = Instant::now();
    for step in 0..if passed.is_uncertain { CLOCK_STEPS } else { 1 } {
        runner.clock_steps = step;
        let judgement = run_alone(runner, copy, probed, candidate, fresh_classes)?;
        let rejection = Rejection::of_rerun(&judgement, &format!("not {}", world.description()));
        if rejection.is_some() || start.elapsed() >= REPEATING_LIMIT {
            return Ok(rejection);
        }
    }
    Ok(None)
}
