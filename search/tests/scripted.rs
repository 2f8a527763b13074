//! The search against a stand-in for the JVMs, which knows one class: a safe that throws for one code.

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};
use throwline_core::Result;
use throwline_core::index::{Access, Index, ThrowId};
use throwline_core::progress::Silent;
use throwline_core::report::{GeneratorName, ReasonCode};
use throwline_core::verdict::Thrown;
use throwline_jvm::{Cause, ClassInfo, FlowGraph, Gain, GenericType, MemberInfo, ProgramRun, RunOptions, TypeUse};
use throwline_search::{Dialect, Executor, Search, SearchInputs, SearchTarget, Sources, Typing, WinnerConstraints};

const THROW: ThrowId = ThrowId(0);
const OPEN: &str = "Safe#open(int)";
/// The source does not show it, so only the compared values can lead there.
const CODE: i64 = 90_210;
const ENTRY_NODE: usize = 0;
const BRANCH_NODE: usize = 1;
const THROW_NODE: usize = 2;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let source = "public class Safe { static native int secret();
        public static void open(int code) { if (code == secret()) throw new IllegalStateException(); } }";
    throwline_testkit::jvm::index_sources(&[("Safe.java", source)])
});

#[derive(Clone, Copy, PartialEq)]
enum Safe {
    Works,
    Hangs,
    IsRefused,
    /// It throws only until its class is loaded anew, as if earlier programs had left static state.
    NeedsLeftovers,
}

struct FakeJvm {
    safe: Safe,
    members: Vec<String>,
    programs: Arc<Mutex<Vec<String>>>,
}

impl Executor for FakeJvm {
    fn describe(&mut self, names: &[&str], with_members: bool) -> Result<Vec<Option<ClassInfo>>> {
        Ok(names.iter().map(|name| if *name == "Safe" { Some(safe_class(with_members)) } else { None }).collect())
    }

    fn add_member(&mut self, key: String) {
        self.members.push(key);
    }

    fn run(&mut self, programs: &[String], options: RunOptions) -> Result<Vec<ProgramRun>> {
        self.programs.lock().unwrap().extend_from_slice(programs);
        Ok(programs.iter().map(|program| self.run_one(program, options)).collect())
    }

    fn stop_jvms(&mut self) {}
}

impl FakeJvm {
    fn run_one(&self, program: &str, options: RunOptions) -> ProgramRun {
        let mut run = ProgramRun::default();
        match self.safe {
            Safe::Hangs => return ProgramRun { is_refused: true, died: true, ..run },
            Safe::IsRefused => return ProgramRun { is_refused: true, attempt: Some("opens a socket".into()), ..run },
            Safe::Works | Safe::NeedsLeftovers => {}
        }
        for step in program.split('\t').skip(1) {
            let (member, argument) = step.split_once(" I").unwrap();
            assert_eq!(self.members[member.parse::<usize>().unwrap()], OPEN);
            let code: i64 = argument.parse().unwrap();
            let compared = vec![Some(format!("I{code}")), Some(format!("I{CODE}"))];
            let distance = u32::try_from(code.abs_diff(CODE)).unwrap_or(u32::MAX);
            run.gains.extend([Gain(ENTRY_NODE, 0, Vec::new()), Gain(BRANCH_NODE, distance, compared)]);
            if code == CODE && !(self.safe == Safe::NeedsLeftovers && options.reload) {
                let exception = Thrown { classes: vec!["java.lang.IllegalStateException".into()], ..Thrown::default() };
                run.gains.push(Gain(THROW_NODE, 0, Vec::new()));
                run.thrown.push(Cause { sites: vec![THROW], jumps_skipped: None, exception });
                break;
            }
            run.made.push(None);
        }
        run
    }
}

fn safe_class(with_members: bool) -> ClassInfo {
    let plain = |name: &str| TypeUse {
        class: name.into(),
        generic: GenericType::Class(name.into(), Vec::new()),
        is_variable: false,
        declared: name.into(),
        overridden: name.into(),
    };
    let open = MemberInfo {
        key: "open(int)".into(),
        annotations: Vec::new(),
        access: Access::Public,
        is_static: true,
        is_abstract: false,
        is_final: false,
        is_varargs: false,
        is_deprecated: false,
        type_parameters: Vec::new(),
        parameters: vec![plain("int")],
        parameter_names: vec![String::new()],
        result: plain("void"),
        checked: Vec::new(),
    };
    ClassInfo {
        canonical: Some("Safe".into()),
        top: "Safe".into(),
        is_final: false,
        annotations: Vec::new(),
        access: Access::Public,
        is_interface: false,
        is_abstract: false,
        is_enum: false,
        is_inner: false,
        is_deprecated: false,
        type_parameters: Vec::new(),
        type_variables: Vec::new(),
        bounds: Vec::new(),
        is_self_bounded: false,
        generic_supertypes: Vec::new(),
        supertypes: Vec::new(),
        members: if with_members { vec![open] } else { Vec::new() },
    }
}

/// Runs both generators. Also gives every program that was run.
fn searched(safe: Safe, seed: u64) -> (Search, Vec<String>) {
    let programs = Arc::default();
    let graph = FlowGraph {
        successors: vec![vec![BRANCH_NODE], vec![THROW_NODE], Vec::new(), Vec::new()],
        entries: [(OPEN.to_owned(), ENTRY_NODE)].into(),
        throw_nodes: [(THROW.0, THROW_NODE)].into(),
    };
    let inputs = SearchInputs {
        index: &INDEX,
        executor: Box::new(FakeJvm { safe, members: Vec::new(), programs: Arc::clone(&programs) }),
        graph: &graph,
        sources: Sources { main: ["Safe".to_owned()].into(), ..Sources::default() },
        recordings: &[],
        is_seed: &|_| false,
        folder: Path::new(""),
        data_files: Vec::new(),
        compile: &mut |_, _| Ok(Vec::new()),
        seed,
    };
    let target = SearchTarget::line(THROW.0, INDEX.throw(THROW).method);
    let mut search = Search::new(inputs, &[target], WinnerConstraints::default()).unwrap();
    search.solve(None, &Silent).unwrap();
    search.mutate(200, None, &Silent).unwrap();
    let programs = programs.lock().unwrap().clone();
    (search, programs)
}

#[test]
fn mutate_takes_the_value_that_was_compared_and_the_winner_is_one_call() {
    let (mut search, _) = searched(Safe::Works, 0);

    let finding = search.finding(&INDEX, THROW, 0).unwrap().unwrap();

    let sketch = search.sketch(&finding, &Dialect { has_lambdas: true, ..Dialect::default() }, Typing::Inferred);
    assert_eq!(
        (finding.generator(), sketch.setup, sketch.call),
        (GeneratorName::Mutate, Vec::new(), "Safe.open(90210)".into())
    );
}

#[test]
fn the_seed_decides_every_program() {
    let programs = |seed| searched(Safe::Works, seed).1;

    assert_eq!(programs(1), programs(1));
    assert_ne!(programs(1), programs(2));
}

#[test]
fn a_throw_whose_programs_hang_is_given_up_after_one_batch() {
    let (search, programs) = searched(Safe::Hangs, 0);

    assert_eq!(search.obstacle(THROW).unwrap().code, ReasonCode::NotFinished);
    assert!((1..=48).contains(&programs.len()), "{}", programs.len());
}

#[test]
fn what_the_guard_refused_is_the_reason_for_a_miss() {
    let miss = searched(Safe::IsRefused, 0).0.obstacle(THROW).unwrap();

    assert!(miss.code == ReasonCode::Refused && miss.reason.ends_with("it opens a socket"), "{miss:?}");
}

#[test]
fn a_winner_that_fails_with_fresh_classes_is_dropped() {
    let (mut search, _) = searched(Safe::NeedsLeftovers, 0);

    assert!(search.has_fired(THROW));
    assert!(search.finding(&INDEX, THROW, 0).unwrap().is_none());
}
