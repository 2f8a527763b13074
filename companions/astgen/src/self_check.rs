//! `astgen check-analysis`: throwline's guards, solutions and proofs against runs of the exception-flow programs.

use crate::generators::{EXCEPTION_FLOW, FLOW_CLASS, FLOW_PARAMETERS};
use crate::lab::Lab;
use crate::program::Program;
use crate::supply::{Selection, Supply};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use throwline_analysis::guard::{Choice, Solution, Z3, guard_of, solutions, why_unreachable};
use throwline_analysis::traces::{CallGraph, own_trace};
use throwline_core::guard::Guard;
use throwline_core::index::{Index, ThrowId};
use throwline_core::progress::{Progress, Unit};
use throwline_core::term::Kind;
use throwline_core::trace::Trace;
use throwline_core::{Error, Result, java};
use throwline_host::files::{Scratch, write_atomically};
use throwline_jvm::{Helper, Tool};
use throwline_project::Module;

const MAX_FAULTS_LISTED: usize = 20;

/// Its JSON.
#[derive(Debug, Default, Serialize)]
pub struct SelfCheck {
    pub schema: u32,
    pub programs: usize,
    pub guards: usize,
    pub exact: usize,
    /// The guards whose throw fired for some input.
    pub fired: usize,
    /// The solver's values for exact guards, where it has one for each parameter of the guard.
    pub solutions: usize,
    pub unreachable: usize,
    pub wrong_guards: usize,
    pub wrong_solutions: usize,
    pub false_unreachable: usize,
    /// The first ones of each of the three kinds.
    pub faults: Vec<Fault>,
}

#[derive(Debug, Serialize)]
pub struct Fault {
    /// In the generator's space, as text since it may pass 2^53.
    pub position: String,
    /// Those of the calls, and then that of the throw.
    pub lines: Vec<u32>,
    pub claim: String,
    pub problem: &'static str,
    pub input: String,
    pub source: String,
}

/// What the analysis says of one way to a throw.
#[derive(Debug, Clone)]
pub(crate) struct Claim {
    pub lines: Vec<u32>,
    /// As Java. An exact one holds only if the throw fires. Any other lacks its opaque parts, which may have been what
    /// kept the rest from throwing.
    pub guard: String,
    pub is_exact: bool,
    pub solutions: Vec<Value>,
    /// Why no way leads to the throw.
    pub proof: Option<String>,
}

pub(crate) struct Sample {
    pub position: u128,
    /// In the package of its position, so that a batch is one compilation.
    pub source: String,
    pub claims: Vec<Claim>,
}

/// The first input that shows each.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Seen {
    fired: Option<String>,
    fired_against_guard: Option<String>,
    held_in_vain: Option<String>,
    guard_threw: Option<String>,
    solved_in_vain: Option<String>,
}

pub fn check_analysis(selection: Selection, progress: &dyn Progress) -> Result<SelfCheck> {
    let mut lab = Lab::prepare(progress)?;
    let (mut tool, z3) = (Tool::new(Helper::prepare(&lab.jdk, None, progress)?), Z3::locate(progress)?);
    let mut supply = Supply::new(&EXCEPTION_FLOW, selection, &lab)?;
    let mut check = SelfCheck { schema: 1, ..SelfCheck::default() };
    progress.start("Comparing guards with runs", selection.limit.map(|limit| limit as u64), Unit::Items);
    while let batch @ [_, ..] = &supply.batch(&mut lab)?[..] {
        let sample = |(position, program): &(u128, Program)| {
            let source = program.0[FLOW_CLASS].replacen("package p;", &format!("package p{position};"), 1);
            Sample { position: *position, source, claims: Vec::new() }
        };
        let mut samples = Vec::from_iter(batch.iter().map(sample));
        analyse(&mut samples, &mut tool, &mut z3.fresh())?;
        check.add(&samples, &mut lab)?;
        progress.advance(batch.len() as u64);
    }
    Ok(check)
}

fn analyse(samples: &mut [Sample], tool: &mut Tool, z3: &mut Z3) -> Result<()> {
    let folder = Scratch::in_memory()?;
    let files = Vec::from_iter(samples.iter().map(|sample| folder.path().join(format!("p{}/A.java", sample.position))));
    for (file, sample) in files.iter().zip(&*samples) {
        write_atomically(file, sample.source.as_bytes())?;
    }
    let module = Module { encoding: "UTF-8".into(), classes: folder.path().join("classes"), ..Module::default() };
    let index = tool.index(&module, &files)?;
    if let Some(problem) = index.problems.first() {
        return Err(Error::Environment(format!(
            "throwline cannot read a program that compiles; please report it: {problem:?}"
        )));
    }
    let graph = CallGraph::new(&index);
    for sample in samples {
        let is_own = |id: &ThrowId| index.owner(index.throw(*id).method).package == format!("p{}", sample.position);
        for id in Vec::from_iter(index.throw_ids().filter(is_own)) {
            let proof = why_unreachable(&index, id, z3);
            for trace in from_entry(&index, &graph, id) {
                let guard = guard_of(&index, &trace, z3);
                sample.claims.push(claim(&index, &trace, &guard, proof.clone(), z3));
            }
        }
    }
    Ok(())
}

/// A throw is in `run`, or in a method that only `run` calls.
fn from_entry(index: &Index, graph: &CallGraph, id: ThrowId) -> Vec<Trace> {
    let own = own_trace(index, id);
    if index.method(own.entry()).name == "run" {
        return vec![own];
    }
    let called = |caller: &_| Trace { frames: vec![*caller, own.frames[0]], ..own.clone() };
    graph.callers(own.entry()).iter().map(called).collect()
}

fn claim(index: &Index, trace: &Trace, guard: &Guard, proof: Option<String>, z3: &mut Z3) -> Claim {
    let is_exact = guard.is_exact();
    // Where the solver gives up on an input, it claims nothing: the search then draws that one at random.
    let is_whole = |solution: &&Solution| {
        let is_chosen = |name: &String| solution.iter().any(|(place, _)| place.parameter.as_ref() == Some(name));
        !guard.condition().contains(&mut |term| matches!(term.kind(), Kind::Parameter(name) if !is_chosen(name)))
    };
    Claim {
        lines: trace.frames.iter().map(|frame| frame.line).collect(),
        guard: if is_exact { guard.to_string() } else { guard.on_inputs().to_string() },
        is_exact,
        solutions: if is_exact {
            solutions(index, guard, z3).iter().filter(is_whole).map(input).collect()
        } else {
            Vec::new()
        },
        proof,
    }
}

/// What the solution leaves open gets a plain value, as in a test.
fn input(solution: &Solution) -> Value {
    let mut input = json!({"a": 0, "b": 0, "s": "a", "v": [0], "count": 0});
    for (place, choice) in solution {
        let Some(name) = place.field.as_ref().or(place.parameter.as_ref()) else { continue };
        input[name] = match choice {
            Choice::Value(java::Value::Null) => Value::Null,
            Choice::Value(java::Value::Integer(number)) => json!(number),
            Choice::Value(java::Value::Text(text)) => json!(text),
            Choice::Size(size) => json!(vec![0; *size]),
            Choice::Numbers(numbers) => json!(numbers),
            _ => continue,
        };
    }
    input
}

/// It reports each throw and has the guards as methods. No line moves.
fn instrumented(sample: &Sample) -> String {
    let reporting = |line: &str| match line.split_once("throw ") {
        Some((before, thrown)) => format!("{before}{{ onThrow.accept(new Throwable()); throw {thrown} }}\n"),
        None => format!("{line}\n"),
    };
    let mut source: String = sample.source.trim_end().trim_end_matches('}').lines().map(reporting).collect();
    for (number, claim) in sample.claims.iter().enumerate() {
        source += &format!("public boolean guard{number}({FLOW_PARAMETERS}) {{ return {}; }}\n", claim.guard);
    }
    source + "public static java.util.function.Consumer<Throwable> onThrow;\n}\n"
}

impl SelfCheck {
    /// Wrong solutions do not count: where z3 gives up they are guesses, and a JVM tries each before any use.
    pub fn is_clean(&self) -> bool {
        self.wrong_guards + self.false_unreachable == 0
    }

    pub(crate) fn add(&mut self, samples: &[Sample], lab: &mut Lab) -> Result<()> {
        let files = Program(
            samples.iter().map(|sample| (format!("p{}/A.java", sample.position), instrumented(sample))).collect(),
        );
        let subject = |sample: &Sample| {
            let traces = Vec::from_iter(
                sample.claims.iter().map(|claim| json!({"lines": claim.lines, "solutions": claim.solutions})),
            );
            json!({"name": format!("p{}.A", sample.position), "traces": traces})
        };
        let subjects = Vec::from_iter(samples.iter().map(subject));
        let seen: Vec<Vec<Seen>> = lab.ask(&json!({"operation": "grid", "files": files, "subjects": subjects}))?;
        for (sample, seen) in samples.iter().zip(seen) {
            self.programs += 1;
            let proved = sample.claims.iter().filter(|claim| claim.proof.is_some()).map(|claim| claim.lines.last());
            self.unreachable += std::collections::BTreeSet::from_iter(proved).len();
            for (claim, seen) in sample.claims.iter().zip(seen) {
                self.compare(sample, claim, seen);
            }
        }
        Ok(())
    }

    fn compare(&mut self, sample: &Sample, claim: &Claim, seen: Seen) {
        self.guards += 1;
        self.exact += usize::from(claim.is_exact);
        self.fired += usize::from(seen.fired.is_some());
        self.solutions += claim.solutions.len();
        let told = |problem: &'static str| move |input: String| (problem, input);
        let of_guard = (seen.fired_against_guard.map(told("the throw fires though its guard does not hold")))
            .or(if claim.is_exact { seen.guard_threw.map(told("the guard itself throws")) } else { None })
            .or(if claim.is_exact {
                seen.held_in_vain.map(told("an exact guard holds and the throw does not fire"))
            } else {
                None
            });
        let of_solution = seen.solved_in_vain.map(told("the solver's values do not fire the throw"));
        let of_proof =
            if claim.proof.is_some() { seen.fired.map(told("a throw that is proved unreachable fires")) } else { None };
        for (count, found, said) in [
            (&mut self.wrong_guards, of_guard, Some(&claim.guard)),
            (&mut self.wrong_solutions, of_solution, Some(&claim.guard)),
            (&mut self.false_unreachable, of_proof, claim.proof.as_ref()),
        ] {
            let Some(((problem, input), said)) = found.zip(said) else { continue };
            *count += 1;
            if *count <= MAX_FAULTS_LISTED {
                let (position, lines, source) =
                    (sample.position.to_string(), claim.lines.clone(), sample.source.clone());
                self.faults.push(Fault { position, lines, claim: said.clone(), problem, input, source });
            }
        }
    }
}
