//! What a mock is told to answer, as statements.

use super::mocks::MOCKITO;
use super::{Renderer, Typing, Value};
use crate::catalog::ClassId;
use crate::mocks::{MockedMethod, Role};
use crate::program::Argument;
use throwline_analysis::style::STUB_MESSAGE;
use throwline_analysis::words::{capitalized, words_of};
use throwline_core::literal::Literal;

const BDD_MOCKITO: &str = "org.mockito.BDDMockito";
/// A method that is asked about more things gets one stub with matchers.
const MAX_STATEMENTS: usize = 3;
const MAX_WORDS: usize = 3;
const MAX_TEXT_CHARS: usize = 48;

/// One statement: the arguments that it names, or `None` for matchers, and the steps whose answers it gives in turn.
type Case<'a> = (Option<&'a [Argument]>, Vec<usize>);

impl<'a> Renderer<'a> {
    /// The steps that stub the same method of the same mock in the same way, this one among them.
    pub(super) fn same_stubs(&self, at: usize) -> Vec<usize> {
        let steps = &self.program.steps;
        let is_same = |other: &usize| {
            steps[*other].action == steps[at].action && steps[*other].arguments[0] == steps[at].arguments[0]
        };
        (0..steps.len()).filter(is_same).collect()
    }

    /// Gives the last of the statements for the stub at this step, and adds the others to the set-up.
    pub(super) fn stubbing(&mut self, at: usize, method: &MockedMethod, mock: &str) -> String {
        let is_answer = matches!(self.program.steps[at].role(self.catalog), Role::Answer(_));
        let mut statements = Vec::new();
        for (arguments, stubs) in self.cases(at).unwrap_or_else(|| vec![(None, self.same_stubs(at))]) {
            let arguments: Vec<String> = match arguments {
                Some(arguments) => {
                    arguments.iter().map(|argument| self.stub_argument(argument, method, mock)).collect()
                }
                None => method.parameters.iter().map(|class| self.matcher(*class, method.is_overloaded)).collect(),
            };
            let call = format!("{}({})", method.name, arguments.join(", "));
            let answers: Vec<String> = stubs.iter().map(|stub| self.answer(*stub)).collect();
            // That form takes any type, and so also serves where the result has a wildcard.
            let starts_with_answer = method.is_void || self.typing == Typing::Cast;
            statements.push(self.statement(mock, &call, &answers, is_answer, starts_with_answer));
        }
        let last = statements.pop().unwrap_or_default();
        self.sketch.setup.extend(statements.into_iter().map(|statement| statement + ";"));
        last
    }

    /// What a stub returns or throws. For a failure, a run reports the message or the HTTP status that its exception was made with.
    fn answer(&mut self, stub: usize) -> String {
        let step = &self.program.steps[stub];
        let (Role::Failure(_), Argument::Literal(Literal::Class(class)), Some(Some(given))) =
            (step.role(self.catalog), &step.arguments[1], self.known_values.get(stub))
        else {
            return self.value(&step.arguments[1]).text;
        };
        let arguments = match given {
            Literal::Text(message) if &**message == STUB_MESSAGE => self.literal(given),
            Literal::Text(status) => {
                format!("{}.{status}", self.names.top_level("org.springframework.http.HttpStatus"))
            }
            Literal::Primitive(..) => format!("{}, \"{STUB_MESSAGE}\"", self.literal(given)),
            _ => return self.value(&step.arguments[1]).text,
        };
        format!("new {}({arguments})", self.names.form(&format!("{{{class}}}")))
    }

    fn statement(
        &mut self,
        mock: &str,
        call: &str,
        answers: &[String],
        is_answer: bool,
        starts_with_answer: bool,
    ) -> String {
        let (class, when, verb) = match (self.dialect.mockito.is_bdd, starts_with_answer) {
            (true, _) => (BDD_MOCKITO, "given", "will"),
            (false, true) => (MOCKITO, "when", "do"),
            (false, false) => (MOCKITO, "when", "then"),
        };
        let link = format!("{verb}{}", if is_answer { "Return" } else { "Throw" });
        let answers = answers.join(&format!(").{link}("));
        if starts_with_answer {
            format!("{}({answers}).{when}({mock}).{call}", self.of_mockito(class, &link))
        } else {
            format!("{}({mock}.{call}).{link}({answers})", self.of_mockito(class, when))
        }
    }

    /// One for each list of arguments that the method was called with; `None` unless the test can name them all.
    fn cases(&self, at: usize) -> Option<Vec<Case<'a>>> {
        let calls = self.calls.iter().find(|call| call.is_stubbed_by(self.program, at))?.arguments.as_ref()?;
        let stubs = self.same_stubs(at);
        let mut cases: Vec<Case> = Vec::new();
        for (turn, arguments) in calls.iter().enumerate() {
            let stub = stubs[turn.min(stubs.len() - 1)];
            match cases.iter_mut().find(|(known, _)| *known == Some(arguments)) {
                Some((_, answers)) if answers.contains(&stub) => {}
                Some((_, answers)) => answers.push(stub),
                None => cases.push((Some(arguments), vec![stub])),
            }
        }
        let can_write = |argument: &Argument| match argument {
            // A long text of the code's own, such as its SQL or a token, would tie the test to that very text. Nor could
            // anybody tell where unprintable signs come from, as when the code has decoded them.
            Argument::Literal(literal @ Literal::Text(text))
                if text.len() > MAX_TEXT_CHARS
                    || text.split(' ').count() > MAX_WORDS
                    || text.contains(|c: char| c.is_control() || c == '\u{fffd}') =>
            {
                self.program.literals().any(|(.., own)| own == literal)
            }
            // The code may have overwritten an array since the call, as it does with a secret.
            Argument::Literal(literal @ (Literal::Bytes(_) | Literal::Chars(_)))
                if self.program.literals().all(|(.., own)| own != literal) =>
            {
                false
            }
            // One form has matchers, in case a value differs from run to run.
            Argument::Literal(_) => self.typing != Typing::Loose,
            // An object can stand for itself only where it has a name by now. Its declared type may pick another overload.
            Argument::Result(step) => {
                let is_constant = super::calls::is_written_as_constant(&self.program.steps[*step], self.catalog);
                let is_named = |value: &Value| {
                    is_constant || self.only_serves_stub(*step) || self.sketch.variables.contains(&value.text)
                };
                self.values.get(*step).is_some_and(is_named) && matches!(self.typing, Typing::Solved | Typing::Inferred)
            }
        };
        if cases.len() <= MAX_STATEMENTS && calls.iter().flatten().all(can_write) { Some(cases) } else { None }
    }

    /// Whether a stub would name this step's result, if a variable held it.
    pub(super) fn is_asked_about(&self, at: usize) -> bool {
        let stubbed = self.calls.iter().filter(|call| !call.answering_steps(self.program).is_empty());
        stubbed.flat_map(|call| call.arguments.iter().flatten().flatten()).any(|argument| argument.step() == Some(at))
    }

    /// Whether step `at` is a getter whose result no step takes, but which a stubbed call gets too.
    pub(super) fn only_serves_stub(&self, at: usize) -> bool {
        let step = &self.program.steps[at];
        let value = self.known_values.get(at).cloned().flatten().map(Argument::Literal);
        let is_its_result = |argument: &Argument| argument.step() == Some(at) || Some(argument) == value.as_ref();
        let mut stubbed = self.calls.iter().filter(|call| call.is_stubbed(self.program));
        *step.role(self.catalog) == Role::Plain
            && step.arguments.len() == 1
            && step.has_receiver(self.catalog)
            && at + 1 < self.program.steps.len()
            && self.program.uses(at).is_empty()
            && stubbed.any(|call| call.arguments.iter().flatten().flatten().any(is_its_result))
    }

    /// A value that the test has from one of its class's fields, from a getter or in a variable is called by that name.
    fn stub_argument(&mut self, argument: &Argument, method: &MockedMethod, mock: &str) -> String {
        if let Argument::Literal(value) = argument
            && let Some(source) = self.source_of(value)
            && (value.as_integer().is_none() || self.may_be_given(&self.values[source].text, method, mock))
        {
            return self.values[source].text.clone();
        }
        self.value(argument).text
    }

    /// A getter has been chosen by its name for the first stub that needs it. A later one may only take an equal number.
    fn may_be_given(&self, source: &str, method: &MockedMethod, mock: &str) -> bool {
        match source.strip_suffix("()").and_then(|call| call.rsplit_once(".get")) {
            Some(_) if !self.sketch.setup.iter().any(|statement| statement.contains(source)) => true,
            Some((object, "Id")) => suits(&format!("{object}Id"), method, mock),
            Some((_, property)) => suits(property, method, mock),
            None => source.contains('(') || suits(source, method, mock),
        }
    }

    fn source_of(&self, value: &Literal) -> Option<usize> {
        let holds = |at: &usize| {
            let is_named = matches!(self.program.steps[*at].role(self.catalog), Role::FixtureField { .. })
                || self.only_serves_stub(*at)
                || self.sketch.variables.contains(&self.values[*at].text);
            is_named && self.known_values.get(*at).is_some_and(|known| known.as_ref() == Some(value))
        };
        let sources: Vec<usize> = (0..self.values.len()).filter(holds).collect();
        match sources[..] {
            [only] if self.program.literals().all(|(.., literal)| literal != value) => Some(only),
            _ => None,
        }
    }

    fn matcher(&mut self, id: ClassId, is_overloaded: bool) -> String {
        let (class, matchers) = (self.catalog.class(id), self.catalog.mocks.matchers);
        // `Mockito` inherits the matchers, and a class that names it has no need of a second import.
        let matchers = if self.dialect.mockito.is_qualified { MOCKITO } else { matchers };
        if class.is_primitive {
            format!("{}()", self.of_mockito(matchers, &format!("any{}", capitalized(&class.name))))
        } else if is_overloaded && self.typing != Typing::Loose {
            format!("{}({}.class)", self.of_mockito(matchers, "any"), self.names.of(id))
        } else {
            format!("{}()", self.of_mockito(matchers, "any"))
        }
    }
}

/// Whether a number of this name can be meant where this method takes an equal one. Most ids in a test are 1.
fn suits(name: &str, method: &MockedMethod, mock: &str) -> bool {
    let name = words_of(name);
    let called = words_of(&method.name).concat();
    match &name[..] {
        [.., thing, id] if id == "id" && method.parameters.len() > 1 => {
            called.contains(&format!("{thing}id")) || (called.contains("byid") && mock.to_lowercase().contains(thing))
        }
        [.., thing, id] if id == "id" => called.contains(thing) || mock.to_lowercase().contains(thing),
        _ => true,
    }
}
