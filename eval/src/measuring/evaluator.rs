//! Measures a model as the paper does: one prompt, some replies, and each judged as it was written.
//! Only imports are added; `generate` would also mend, mix and repair them.

use crate::problem::{Part, Problem, Sample};
use throwline_analysis::destination::Destination;
use throwline_analysis::style::Draft;
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::{Import, Pattern, first_test, parse_test_method};
use throwline_analysis::traces::simple_name;
use throwline_core::Result;
use throwline_core::completer::{Chat, Completion, Finish, Sampling};
use throwline_core::index::ThrowId;
use throwline_core::report::Miss;
use throwline_core::verdict::Verdict;
use throwline_generate::cases::{gives_away, skeleton};
use throwline_generate::generators::model::{
    CallShape, ImportScope, KnownTypes, ModelAccess, TEMPERATURE, TOP_P, member_names, prompt_context, refused_call,
};
use throwline_generate::{Route, TestConstraints};
use throwline_prompts::message::code_blocks;
use throwline_prompts::{TestFrame, reply};
use throwline_verify::{Candidate, Verifier};

/// The paper's.
const FIRST_TEMPERATURE: f32 = 0.2;

/// Which problems there are, and what their prompts leave out.
pub struct Questions<'a> {
    /// Each existing EBT is a problem, with so many for one throw at most. Else each throw is one.
    pub ebts_per_throw: Option<usize>,
    pub without: &'a [Part],
    /// By a problem's id.
    pub is_done: &'a dyn Fn(&str) -> bool,
}

pub(crate) struct Question<'a> {
    pub route: &'a Route,
    pub destination: &'a Destination,
    /// The name and the statements of the developer's test.
    pub reference: Option<(&'a str, &'a str)>,
}

pub(crate) struct Evaluator<'a, 'v, 'm> {
    pub verifier: &'a mut Verifier<'v>,
    pub model: &'a mut ModelAccess<'m>,
    pub known: &'a KnownTypes,
    pub without: &'a [Part],
}

impl Evaluator<'_, '_, '_> {
    /// `None` if the prompt would hold the developer's statements.
    pub fn ask(&mut self, question: &Question, mut problem: Problem) -> Result<Option<Problem>> {
        let (probed, &Question { route, destination, reference }) = (self.verifier.probed, question);
        let (index, has) = (&probed.index, |part: Part| !self.without.contains(&part));
        let examples = probed.relevant_tests(&route.trace, &destination.source);
        let name = if has(Part::Name) { reference.map(|(name, _)| name.to_owned()) } else { None };
        let constraints = TestConstraints { name, ..TestConstraints::default() };
        let prompt_of = |example| prompt_context(probed, route, destination, example, &constraints);
        // Judged on the full prompt, so that every ablation has the same problems.
        if let Some((_, statements)) = reference
            && gives_away(
                &self.model.options.prompt(&prompt_of(examples.first()), self.model.format)?.chat.user,
                statements,
            )
        {
            return Ok(None);
        }
        let example = if has(Part::NonEbts) { examples.first() } else { None };
        let mut context = prompt_of(example);
        if !has(Part::Trace) {
            context.trace.truncate(1);
        }
        if !has(Part::Guard) {
            context.guard = true.to_string();
            for input in &mut context.inputs {
                input.needed = None;
            }
        }
        if !has(Part::Inputs) {
            context.inputs.clear();
        }
        let frame = &context.frame;
        problem.reference =
            reference.map(|(name, statements)| TestFrame { name: name.into(), ..frame.clone() }.around(statements));
        let mut prompt = self.model.options.prompt(&context, self.model.format)?;
        let is_framed = has(Part::Frame) && self.model.completer.continues_replies();
        if !is_framed {
            prompt.chat.reply_start.clear();
        }
        let replies = if prompt.fits_window { self.draw(&prompt.chat, is_framed)? } else { Vec::new() };
        if replies.is_empty() {
            problem.obstacle = Some(Miss::prompt_too_long(prompt.tokens).reason);
        }

        let shape = CallShape::of(index, route, &member_names(probed, destination));
        let mut scope = ImportScope::new(self.known, probed, &route.trace, destination, example, &shape);
        let bare = skeleton(destination);
        for reply in replies {
            let (source, offered) = method_in(&reply, if is_framed { Some(frame) } else { None });
            scope.offered = offered;
            let known = problem.samples.iter().find(|earlier| earlier.source == source).cloned();
            let mut sample = known.map_or_else(|| self.judge(source, route.trace.target, &scope, &bare), Ok)?;
            if reply.finish == Finish::Length && parse_test_method(&sample.source).is_none() {
                sample.verdict = Verdict::NoCode { out_of_tokens: true }.to_string();
            }
            problem.samples.push(sample);
        }
        Ok(Some(problem))
    }

    /// The first reply is cautious, and the others as varied as `generate` draws them.
    fn draw(&mut self, chat: &Chat, is_framed: bool) -> Result<Vec<Completion>> {
        let ModelAccess { completer, format, options, .. } = self.model;
        let is_complete =
            |text: &str| if is_framed { reply::is_complete(text) } else { text.matches("```").count() > 1 };
        let first = Sampling {
            samples: 1,
            seed: options.seed.rotate_left(32),
            temperature: FIRST_TEMPERATURE,
            top_p: TOP_P,
            max_new_tokens: options.reply_tokens_in(*format),
        };
        let mut replies = completer.complete(chat, &first, &is_complete)?;
        if options.samples > 1 && !replies.is_empty() {
            let others =
                Sampling { samples: options.samples - 1, seed: first.seed ^ 1, temperature: TEMPERATURE, ..first };
            replies.extend(completer.complete(chat, &others, &is_complete)?);
        }
        Ok(replies)
    }

    fn judge(
        &mut self,
        source: String,
        target: ThrowId,
        scope: &ImportScope,
        destination: &TestSource,
    ) -> Result<Sample> {
        let index = &self.verifier.probed.index;
        let draft = Draft { imports: scope.imports_for(&source), source, ..Draft::default() };
        let placed = match refused_call(index, &draft.source) {
            Some(call) => Err(Verdict::Refused { call }),
            None => Candidate::place_or(Some(Pattern::ExpectedAttribute), target, destination, &draft),
        };
        let verdict = match placed {
            Ok(candidate) => self.verifier.judge(&candidate)?.0,
            Err(verdict) => verdict,
        };
        let expected = parse_test_method(&draft.source).and_then(|method| method.expectation?.exception);
        Ok(Sample {
            matched: expected.is_some_and(|name| simple_name(&name) == simple_name(scope.exception)),
            compiled: verdict.compiled(),
            passed: verdict.passed(),
            covered: verdict == Verdict::Verified,
            verdict: verdict.to_string(),
            source: draft.source,
        })
    }
}

/// A reply without a test method stays as it is, and will not compile.
fn method_in(reply: &Completion, frame: Option<&TestFrame>) -> (String, Vec<Import>) {
    match frame {
        Some(frame) => {
            let body = reply::body(&reply.text).replace(&format!("\n{}", frame.body_indent()), "\n");
            (frame.around(body.trim()), Vec::new())
        }
        None => code_blocks(&reply.text)
            .into_iter()
            .find_map(first_test)
            .unwrap_or_else(|| (reply.text.clone(), Vec::new())),
    }
}
