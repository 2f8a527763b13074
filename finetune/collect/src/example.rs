//! From a case to training examples: the prompt that `generate` would send, and the case as its reply.

use throwline_analysis::declared_inputs::{DeclaredCall, Variable, with_declared_inputs};
use throwline_analysis::syntax::{Import, parse_statements};
use throwline_analysis::traces::call_name;
use throwline_core::Result;
use throwline_core::completer::{Chat, ChatFormat};
use throwline_core::verdict::Verdict;
use throwline_generate::TestConstraints;
use throwline_generate::cases::{Case, draft_in, gives_away, skeleton};
use throwline_generate::generators::model::{
    CallShape, ModelOptions, expected_exception, frame, member_names, needed, prompt_context,
};
use throwline_host::files::relative;
use throwline_prompts::{Attempt, Context};
use throwline_verify::{Candidate, Verifier};

/// Each costs a compilation, and the first is nearly always right.
const MAX_FORMS_TRIED: usize = 3;

pub struct CollectOptions<'a> {
    /// The most cases of one throw from developers, and the most from throwline.
    pub per_throw: usize,
    /// The variants of each case: with its name in the prompt, without, or both.
    pub named: &'a [bool],
    pub with_repairs: bool,
    pub format: &'a dyn ChatFormat,
    pub model: &'a ModelOptions,
}

pub struct TrainingExample {
    pub system: String,
    pub instruction: String,
    pub answer: String,
    /// As `FILE:LINE`.
    pub throw: String,
    /// As `Class#method`; `None` if throwline wrote the test.
    pub test: Option<String>,
    pub is_named: bool,
    pub is_repair: bool,
}

#[derive(Default)]
pub struct TrainingExamples {
    pub examples: Vec<TrainingExample>,
    /// The EBTs that fired a throw, but not once their assertions were taken off.
    pub unusable: usize,
    /// The examples whose prompt held their answer.
    pub given_away: usize,
}

impl TrainingExamples {
    pub(crate) fn add(
        &mut self,
        case: &Case,
        answer: &str,
        attempt: Option<Attempt>,
        verifier: &Verifier,
        options: &CollectOptions,
    ) -> Result<()> {
        let (probed, index) = (verifier.probed, &verifier.probed.index);
        let throw = index.throw(case.route.trace.target);
        for &is_named in options.named {
            let context = Context { attempt: attempt.clone(), ..context_of(case, is_named, verifier) };
            let Chat { system, user, .. } = options.model.prompt(&context, options.format)?.chat;
            if gives_away(&user, &case.statements) {
                self.given_away += 1;
            } else if attempt.as_ref().is_none_or(|attempt| user.contains(&attempt.code)) {
                self.examples.push(TrainingExample {
                    system,
                    instruction: user,
                    answer: format!("```java\n{}\n```", context.frame.around(answer)),
                    throw: format!("{}:{}", relative(&probed.root, &index.owner(throw.method).file), throw.line),
                    test: case.test.as_ref().map(ToString::to_string),
                    is_named,
                    is_repair: attempt.is_some(),
                });
            }
        }
        Ok(())
    }
}

fn context_of(case: &Case, is_named: bool, Verifier { probed, .. }: &Verifier) -> Context {
    let examples = probed.relevant_tests(&case.route.trace, &case.destination.source);
    let constraints =
        TestConstraints { name: if is_named { Some(case.name.clone()) } else { None }, ..TestConstraints::default() };
    prompt_context(probed, &case.route, &case.destination, examples.first(), &constraints)
}

/// The case as the prompt asks for it, with each input declared, if it still fires its throw so. Else as it is.
pub(crate) fn answer(case: &Case, verifier: &mut Verifier) -> Result<String> {
    let (probed, entry) = (verifier.probed, case.route.trace.entry());
    let shape = CallShape::of(&probed.index, &case.route, &member_names(probed, &case.destination));
    let inputs = shape.slots.iter().map(|slot| Variable {
        type_name: &slot.type_name,
        name: &slot.name,
        comment: slot.last_test.as_deref().map(needed),
    });
    let call = DeclaredCall {
        name: call_name(&probed.index, entry),
        has_receiver: shape.slots.len() > probed.index.method(entry).parameters.len(),
        inputs: inputs.collect(),
        source: &shape.call,
    };
    let classes = shape.classes.iter().map(|class| Import::of_type(class));
    let imports: Vec<Import> = classes.chain(case.imports.iter().cloned()).collect();
    for form in with_declared_inputs(&case.statements, &call).into_iter().take(MAX_FORMS_TRIED) {
        if verdict(case, &form, &imports, verifier)? == Some(Verdict::Verified) {
            return Ok(form);
        }
    }
    Ok(case.statements.clone())
}

/// A wrong answer for `case` with the JVM's real verdict on it: the case of another throw behind the same
/// method, else its own with a statement missing.
pub(crate) fn failed_attempt(case: &Case, others: &[Case], verifier: &mut Verifier) -> Result<Option<Attempt>> {
    let trace = &case.route.trace;
    let is_sibling =
        |other: &&Case| other.route.trace.entry() == trace.entry() && other.route.trace.target != trace.target;
    let (code, imports) = match others.iter().find(is_sibling) {
        Some(sibling) => (sibling.statements.clone(), &sibling.imports),
        None => {
            let mut steps = parse_statements(&case.statements).unwrap_or_default();
            let Some(needed) = steps.len().checked_sub(2) else { return Ok(None) };
            steps.remove(needed);
            (steps.into_iter().map(|step| step.source).collect::<Vec<_>>().join("\n"), &case.imports)
        }
    };
    let is_instructive = |verdict: &Verdict| {
        matches!(verdict, Verdict::CompileError { .. } | Verdict::Failed { .. } | Verdict::OtherThrow)
    };
    let verdict = verdict(case, &code, imports, verifier)?.filter(is_instructive);
    Ok(verdict.map(|verdict| Attempt { code, outcome: verdict.to_string() }))
}

/// What the JVM makes of `code` in the case's place. `None` if it cannot go there.
fn verdict(case: &Case, code: &str, imports: &[Import], verifier: &mut Verifier) -> Result<Option<Verdict>> {
    let (probed, trace) = (verifier.probed, &case.route.trace);
    let exception =
        Some(expected_exception(&probed.index, trace.target)).filter(|name| name.contains('.')).map(Import::of_type);
    let imports: Vec<Import> = exception.into_iter().chain(imports.iter().cloned()).collect();
    let source = frame(probed, trace, &case.destination, &TestConstraints::default()).around(code);
    let draft = draft_in(&case.destination, source, &imports);
    let Ok(candidate) = Candidate::place(trace.target, &skeleton(&case.destination), &draft) else { return Ok(None) };
    Ok(Some(verifier.judge(&candidate)?.0))
}
