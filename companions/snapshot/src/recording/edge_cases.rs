//! What the library's static methods and constructors throw for arguments that the tests may never pass. A check such as
//! `notNull` leaves no trace in a test that satisfies it.

use crate::jvm::{EDGE_CASES_CLASS, Site, edge_cases_option};
use crate::model::{EDGE_CASE, Interaction, Test, TestKey, Tests};
use crate::recording::log::place;
use crate::recording::masking::MAY_THROW;
use crate::value::{Object, Value};
use std::path::Path;
use std::time::Duration;
use throwline_core::baseline::TestId;
use throwline_core::{Error, Result};
use throwline_host::files::Scratch;
use throwline_jvm::{ClassResults, Launch, Runner, World, run_class};

const CALL_LIMIT: Duration = Duration::from_secs(10);

/// Each call is a test without an outcome. `folder` has the footprint. Nobody has read these calls, so they are confined.
pub fn record(mut launch: Launch, sites: &[Site], folder: &Path) -> Result<Tests> {
    let (empty, module) = (Scratch::new()?, launch.module.name.clone());
    launch.module.tests.jvm_args.push(edge_cases_option(folder));
    let mut runner = Runner::new(launch.guarded(World::Home, empty.path()));
    let ClassResults { failures, passed, .. } = run_class(&mut runner, EDGE_CASES_CLASS, &[], &[], CALL_LIMIT, None)?;
    if let Some((_, problem)) = failures.iter().find(|(call, _)| call.class == EDGE_CASES_CLASS) {
        return Err(Error::Environment(format!(
            "cannot try the edge cases of {module}: {problem}; record without --edge-cases"
        )));
    }
    let entry = |(call, failure): (TestId, Option<String>)| {
        let site = sites.get(call.class.parse::<usize>().ok()?)?;
        let thrown = failure.as_deref().and_then(|failure| failure.strip_prefix("throws "));
        let interaction = Interaction {
            method: site.method.clone(),
            at: place(site),
            throws: thrown.map(|class| Object { class: class.into(), ..Object::default() }.into()),
            // It hung, ended the JVM or was refused.
            returns: if failure.is_some() && thrown.is_none() { Some(Value::masked(MAY_THROW)) } else { None },
            ..Interaction::default()
        };
        let name = format!("{EDGE_CASE} {} with ({})", site.method, call.method);
        let test = Test { interactions: vec![interaction], run_by: EDGE_CASES_CLASS.into(), ..Test::default() };
        Some((TestKey { module: module.clone(), name }, test))
    };
    let failed = failures.into_iter().map(|(call, failure)| (call, Some(failure)));
    Ok(failed.chain(passed.into_iter().map(|call| (call, None))).filter_map(entry).collect())
}
