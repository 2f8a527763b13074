//! What one candidate costs cold, warm, and as a search's program, side by side.
//!
//! `candidate_cost PROJECT CLASS METHOD`, where `METHOD` is static and takes one `String`. The candidate
//! calls it with an empty one.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use throwline_core::progress::Silent;
use throwline_host::files::Scratch;
use throwline_jvm::{Explorer, Frameworks, Helper, Launch, RunOptions, RunRequest, Runner, TestSelection, Tool, World};
use throwline_project::Project;

type TestOutcome<T> = Result<T, Box<dyn Error>>;

const BATCH: usize = 48;

/// The median of `rounds`, in milliseconds.
fn median(rounds: usize, mut work: impl FnMut() -> TestOutcome<()>) -> TestOutcome<f64> {
    let mut times = Vec::new();
    for _ in 0..rounds {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[rounds / 2].as_secs_f64() * 1000.0)
}

fn run(runner: &mut Runner, fresh_classes: &[PathBuf]) -> TestOutcome<()> {
    let selection = TestSelection::Method { name: "candidate", target: None };
    let run =
        runner.run(&RunRequest { class: "Candidate", selection, fresh_classes, limit: Duration::from_secs(60) })?;
    if run.results.is_empty() { Err(format!("the candidate did not run: {:?}", run.ending).into()) } else { Ok(()) }
}

fn main() -> TestOutcome<()> {
    let [_, root, class, method] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: candidate_cost PROJECT CLASS METHOD".into());
    };
    let project = Project::load(Path::new(root), &Default::default(), &Silent)?;
    let module = project.modules.first().ok_or("the project has no module")?;
    let (helper, scratch) = (Helper::prepare(&module.jdk, None, &Silent)?, Scratch::new()?);
    let junit = Frameworks::of(module, &project.root)?.ok_or("the project has no JUnit")?;
    let test = if junit.jupiter { "org.junit.jupiter.api.Test" } else { "org.junit.Test" };
    let source = format!(
        "public class Candidate {{ @{test} public void candidate() throws Exception {{ {class}.{method}(\"\"); }} }}"
    );
    let (file, out, steered) = ["Candidate.java", "out", "steered"].map(|name| scratch.path().join(name)).into();
    std::fs::write(&file, &source)?;
    let classes = vec![out.clone(), module.classes.clone()];
    let working_dir = scratch.path().to_owned();
    let launch = Launch {
        helper: helper.clone(),
        module: module.clone(),
        frameworks: junit,
        classes: Vec::new(),
        working_dir,
        world: Some(World::Home),
        agent: None,
        changed_by_tests: Vec::new(),
    };

    let cold = median(9, || {
        let classpath = std::env::join_paths(module.test_classpath.iter().chain([&module.classes]))?;
        Command::new(module.jdk.tool("javac")).arg("-cp").arg(classpath).arg("-d").args([&out, &file]).output()?;
        run(&mut Runner::new(Launch { classes: classes.clone(), ..launch.clone() }), &[])
    })?;

    let (mut tool, mut runner) = (Tool::new(helper), Runner::new(launch.clone()));
    let warm = median(101, || {
        tool.compile_test(module, "Candidate", &source, &[], &out)?;
        run(&mut runner, &classes)
    })?;

    let probes = tool.probe(&Default::default(), &module.classes, &scratch.path().join("probed"))?;
    let graph = tool.steer(&probes.classes, &module.test_classes, &steered)?;
    let mut explorer = Explorer::new(launch, &[steered, module.classes.clone()], graph.successors.len(), &[], 2)?;
    explorer.add_member(format!("{class}#{method}(java.lang.String)"));
    let programs = vec!["17\t0 s".to_owned(); BATCH];
    let batch =
        median(101, || match explorer.run(&programs, RunOptions::default())?.iter().any(|run| run.is_refused) {
            true => Err("the program was refused".into()),
            false => Ok(()),
        })?;

    for (name, time) in
        [("cold javac and java", cold), ("warm javac and JUnit", warm), ("a search's program", batch / BATCH as f64)]
    {
        println!("{name:<22} {time:>9.3} ms  {:>8.0} times cheaper", cold / time);
    }
    Ok(())
}
