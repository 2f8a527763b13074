//! The generators on javac, the oracles on engines with known faults, and the self-check on false claims.

use crate::campaign::Campaign;
use crate::engine::{Engine, Reply};
use crate::generators::{self, ALL};
use crate::lab::Lab;
use crate::oracles::{Jury, Oracle, Subject};
use crate::program::Program;
use crate::refactoring::{Kind, Refactoring};
use crate::self_check::{Claim, Sample, SelfCheck, check_analysis};
use crate::space::Walk;
use crate::supply::{Selection, Supply};
use crate::tree::just;
use serde_json::json;
use std::collections::BTreeSet;
use std::time::Duration;
use throwline_core::Result;
use throwline_core::progress::Silent;
use throwline_host::files::Scratch;

type Script = fn(&Program, &Refactoring) -> Reply;

struct Scripted(Script);

impl Engine for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn version(&self) -> &str {
        "1"
    }

    fn offers(&self, kind: Kind) -> bool {
        kind == Kind::RenameField
    }

    fn refactor(&mut self, program: &Program, refactoring: &Refactoring) -> Result<Reply> {
        Ok(self.0(program, refactoring))
    }
}

fn edited(program: &Program, edit: impl Fn(&str) -> String) -> Program {
    Program(program.0.iter().map(|(path, text)| (path.clone(), edit(text))).collect())
}

/// Renames each such word, which is right where nothing else has the name. Then it replaces `old`.
fn renamed(program: &Program, refactoring: &Refactoring, old: &str, new: &str) -> Reply {
    let is_gap = |letter: char| !letter.is_alphanumeric();
    let word = |piece: &str| match piece.trim_end_matches(is_gap) == refactoring.member {
        true => piece.replacen(&refactoring.member, &refactoring.name, 1),
        false => piece.to_owned(),
    };
    Reply::Changed(edited(program, |text| text.split_inclusive(is_gap).map(word).collect::<String>().replace(old, new)))
}

fn correct(program: &Program, refactoring: &Refactoring) -> Reply {
    renamed(program, refactoring, "", "")
}

fn sample(limit: usize) -> Selection {
    Selection { walk: Walk { seed: Some(1), ..Walk::default() }, limit: Some(limit) }
}

fn lab() -> Lab {
    Lab::prepare(&Silent).unwrap()
}

#[test]
fn needs_jdk_21_each_generator_gives_programs_that_run_and_have_its_targets() {
    let mut lab = lab();
    for generator in ALL {
        let (mut supply, mut programs) = (Supply::new(generator, sample(20), &lab).unwrap(), Vec::new());
        while let batch @ [_, ..] = &supply.batch(&mut lab).unwrap()[..] {
            programs.extend(batch.iter().map(|(_, program)| program.clone()));
        }
        assert_eq!(BTreeSet::from_iter(&programs).len(), 20, "{}", generator.name);

        let (mut untried, mut printed) = (Vec::from_iter(generator.refactorings()), BTreeSet::new());
        for program in programs {
            let subject = Subject::new(program.clone(), lab.study(&program).unwrap());
            untried.retain(|refactoring| !subject.takes(refactoring));
            printed.insert(lab.run(&program).unwrap().unwrap().printed);
        }
        assert_eq!(untried, [], "{}", generator.name);
        assert!(printed.iter().any(|text| !text.is_empty()), "{}", generator.name);
    }
}

#[test]
fn each_oracle_fires_on_an_engine_with_its_fault_and_none_on_a_correct_one() {
    let classes = just("class A { int f = 1; int m() { return 6 / this.f; } }");
    let program = Program::of(&generators::printing(classes, just("new A().m()")).get(0).unwrap());
    let cases: [(Script, Option<(Oracle, &str)>); 11] = [
        (correct, None),
        (|_, _| Reply::Crashed("Oops in a.B.c\nwhy".into()), Some((Oracle::Crash, "Oops in a.B.c"))),
        (|_, _| Reply::Hung, Some((Oracle::Hang, "no answer"))),
        (|_, _| Reply::Refused("no".into()), Some((Oracle::WarningStatus, "refuses a safe rename"))),
        (|program, asked| renamed(program, asked, "this.g", "this.f"), Some((Oracle::DoesNotCompile, "cant.resolve"))),
        (|program, _| Reply::Changed(program.clone()), Some((Oracle::Custom, "the member does not have its new name"))),
        (|program, asked| renamed(program, asked, "= 1", "= 2"), Some((Oracle::Behaviour, "prints otherwise"))),
        (|program, asked| renamed(program, asked, "= 1", "= 0"), Some((Oracle::Behaviour, "ends otherwise"))),
        (
            |program, asked| renamed(program, asked, "return", "System.exit(0); return"),
            Some((Oracle::Behaviour, "does not end")),
        ),
        (
            |program, asked| renamed(program, asked, "this.", ""),
            Some((Oracle::Inverse, "renaming back does not restore it")),
        ),
        (
            |program, asked| {
                if asked.name == "g" {
                    renamed(program, asked, "this.", "")
                } else {
                    renamed(program, asked, "/ ", "/ this.")
                }
            },
            Some((Oracle::Differential, "differs from scripted")),
        ),
    ];
    let mut jury = Jury { lab: lab(), engines: Vec::new() };
    let mut subject = Subject::new(program.clone(), jury.lab.study(&program).unwrap());
    for (script, expected) in cases {
        jury.engines = vec![Box::new(Scripted(correct)), Box::new(Scripted(script))];

        let verdicts = jury.judge(&mut subject, &"rename-field A.f g".parse().unwrap(), None).unwrap();

        let found =
            verdicts.iter().map(|(_, verdict)| verdict.failure.as_ref().map(|own| (own.oracle, own.symptom.as_str())));
        assert_eq!(Vec::from_iter(found), [None, expected]);
    }
}

#[test]
fn what_only_making_the_classes_finds_is_a_compile_error_and_not_a_run_that_hangs() {
    let source = format!("package p; class A {{ String s = \"{}\"; }}", "x".repeat(70_000));
    let (program, mut lab) = (Program([("p/A.java".into(), source)].into()), lab());

    assert_eq!(lab.study(&program).unwrap().errors[0].code, "compiler.err.limit.string");
    assert!(lab.run(&program).unwrap_err().to_string().contains("it does not compile"));
}

#[test]
fn a_program_that_varies_by_itself_and_a_refusal_of_a_clash_are_no_failures() {
    let classes = just("class A { long f = System.nanoTime(); int h; }");
    let program = Program::of(&generators::printing(classes, just("new A().f")).get(0).unwrap());
    let careful: Script =
        |program, asked| if asked.name == "h" { Reply::Refused("taken".into()) } else { correct(program, asked) };
    let mut jury = Jury { lab: lab(), engines: vec![Box::new(Scripted(careful))] };
    let mut subject = Subject::new(program.clone(), jury.lab.study(&program).unwrap());
    for asked in ["rename-field A.f g", "rename-field A.f h"] {
        assert_eq!(jury.judge(&mut subject, &asked.parse().unwrap(), None).unwrap()[0].1.failure, None);
    }
}

#[test]
fn failures_of_one_cause_become_one_small_program_on_disk() {
    let scratch = Scratch::new().unwrap();
    let out = scratch.path().join("it's here");
    let misses_calls: Script = |program, asked| match asked.name.as_str() {
        "g" => Reply::Refused("taken".into()),
        _ => renamed(program, asked, "self().renamed", "self().f"),
    };
    let mut jury = Jury { lab: lab(), engines: vec![Box::new(Scripted(misses_calls))] };
    let generators = vec![generators::named("single-class-field-reference").unwrap()];
    let campaign = Campaign {
        generators,
        selection: sample(30),
        engines: &[],
        kinds: &[],
        rotates: false,
        limit: Duration::ZERO,
        out: &out,
    };

    let findings = campaign.run_with(&mut jury, &Silent).unwrap();

    let group = findings.groups.iter().find(|group| group.failure.oracle == Oracle::DoesNotCompile).unwrap();
    assert!(group.count > 1 && findings.counts[0].passed > group.count, "{findings:#?}");
    let (text, folders) = (&group.program.0["p/A.java"], Vec::from_iter(std::fs::read_dir(&out).unwrap()));
    assert!(group.program.0.len() == 1 && text.contains("self().f") && !text.contains("seen"), "{text}");
    assert!(folders.iter().any(|folder| Program::read(&folder.as_ref().unwrap().path()).unwrap() == group.program));
    assert!(group.reproduce.contains(r"it'\''s here/scripted-rename-field-"), "{}", group.reproduce);
}

#[test]
fn the_self_check_catches_each_kind_of_false_claim() {
    let source = "package p7;\npublic class A { public int count;\npublic int run(int a, int b, String s, int[] v) {
        if (a < 0) throw new IllegalStateException();\nreturn 0; }\n}\n";
    let right =
        Claim { lines: vec![4], guard: "a < 0".into(), is_exact: true, solutions: vec![json!({"a": -9})], proof: None };
    let claims = vec![
        right.clone(),
        Claim { guard: "a <= 0".into(), is_exact: false, ..right.clone() },
        Claim { guard: "a < -1".into(), is_exact: false, ..right.clone() },
        Claim { guard: "a <= 0".into(), ..right.clone() },
        Claim { guard: "a < 0 || s.length() > 9".into(), ..right.clone() },
        Claim { solutions: vec![json!({"a": 9})], ..right.clone() },
        Claim { proof: Some("never".into()), ..right },
    ];
    let mut check = SelfCheck::default();

    check.add(&[Sample { position: 7, source: source.into(), claims }], &mut lab()).unwrap();

    assert!(!check.is_clean());
    assert_eq!((check.guards, check.wrong_guards, check.wrong_solutions, check.false_unreachable), (7, 3, 1, 1));
    assert_eq!(
        Vec::from_iter(check.faults.iter().map(|fault| &fault.claim[..5])),
        ["a < -", "a <= ", "a < 0", "a < 0", "never"]
    );
}

#[test]
fn guards_solutions_and_proofs_agree_with_a_slice_of_the_exception_flow_programs() {
    let deep = std::thread::Builder::new().stack_size(64 << 20);
    let check = deep.spawn(|| check_analysis(sample(100), &Silent).unwrap()).unwrap().join().unwrap();

    assert!(check.is_clean() && check.wrong_solutions * 40 < check.solutions, "{check}");
    assert!(check.programs == 100 && check.exact > 100 && check.solutions > 50 && check.unreachable > 20, "{check}");
}
