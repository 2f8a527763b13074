//! Turns statements that fire a throw into a test that belongs in its class: a name, the assertion of
//! the exact type, the message as far as it is stable, and getters where that does not tell the throw.

mod checks;

use super::cause::{GENERAL_CAUSES, cause_as_caught};
use super::draft::{Draft, Sketch};
use super::getters::{Neighbourhood, getters_to_check, parts_of_message};
use super::message::{Message, is_of_jdk, is_spelt_out_in_sources, keep_own_words, quoted, stable_message};
use super::statement::ThrowStatement;
use super::test_style::Assertions;
use super::wrap::{CONTINUATION, wrapped};
use crate::style::TestStyle;
use crate::syntax::{Framework, Group, Import, parse_statements};
use crate::traces::simple_name;
use std::collections::BTreeSet;
use throwline_core::index::{Access, Index, ThrowId};
use throwline_core::report::ClassSetUp;
use throwline_core::verdict::{Getter, GetterValue, Thrown};

/// What the shortest assertion takes of the line that its expected text stands on.
const ROOM_AROUND_TEXT: usize = 16;
/// A text is not parted into a shorter piece than this.
const MIN_PIECE_CHARS: usize = 16;

/// An exception that a test expects, or a cause of one.
#[derive(Clone)]
pub struct Expected {
    pub thrown: Thrown,
    /// Its nearest class that the test can name, as source.
    pub class: String,
    pub imports: Vec<String>,
    /// The class of its cause, if any test can name that.
    cause: Option<String>,
    throws: Neighbourhood,
    /// The main sources write the letters of its message as they are, and so may a test.
    keeps_letters: bool,
}

impl Expected {
    pub fn new(mut thrown: Thrown, class: String, imports: Vec<String>, index: &Index) -> Self {
        let is_own = |name: &str| index.types.iter().any(|own| own.binary_name == name && own.access == Access::Public);
        keep_own_words(&mut thrown, index);
        // A test may be unable to name a library's class. That is worth a try where the message offers nothing to check.
        let is_all_to_check = stable_message(&thrown, &[]).is_none();
        let cause = thrown.lasting_cause_class.clone();
        let cause = cause.filter(|name| !name.contains('$') && (is_of_jdk(name) || is_own(name) || is_all_to_check));
        // The test cannot call what only a subclass of the class that it names has.
        let is_named = |name: &&String| simple_name(&name.replace('$', ".")) == simple_name(&class);
        let visible: Vec<&String> = thrown.classes.iter().skip_while(|name| !is_named(name)).collect();
        thrown.getters.retain(|getter| visible.contains(&&getter.owner));
        // What a library's exception keeps in an object of its own may change with the library.
        thrown.getters.retain(|getter| !getter.name.contains('.') || is_own(&getter.owner));
        let keeps_letters = thrown.message.as_deref().is_some_and(|message| is_spelt_out_in_sources(message, index));
        Self { thrown, class, imports, cause, throws: Neighbourhood::default(), keeps_letters }
    }

    /// Without its message, an assertion of such a type would pass on almost any fault.
    fn is_too_general(&self) -> bool {
        let exact = self.thrown.classes.first().map_or("", |class| class.trim_start_matches("java.lang."));
        ["RuntimeException", "Exception", "Error", "Throwable"].contains(&exact)
    }

    /// Lets the assertion tell this target from the throws beside it.
    pub fn of_throw(mut self, index: &Index, id: ThrowId) -> Self {
        let has_whole_message = matches!(stable_message(&self.thrown, &[]), Some(Message::Whole(_)));
        if !has_whole_message && let Some(caught) = cause_as_caught(&self.thrown, index, id) {
            self.cause = Some(caught);
        }
        if self.thrown.getters.is_empty() {
            return self;
        }
        let throws =
            Neighbourhood { own: ThrowStatement::of(index, id), siblings: ThrowStatement::siblings_of(index, id) };
        Self { throws, ..self }
    }
}

/// All that the drafts of one test are made from.
pub struct TestParts {
    pub sketch: Sketch,
    /// From what the call throws to the target's exception.
    pub expected: Vec<Expected>,
    pub names: Vec<String>,
    pub style: TestStyle,
    /// What the sketch needs besides its own.
    pub imports: Vec<Import>,
    /// What the target's message was in other runs and other worlds.
    pub other_messages: Vec<String>,
}

impl TestParts {
    /// The most exacting first.
    pub fn drafts(&self) -> Vec<Draft> {
        let Self { sketch, expected, style, .. } = self;
        let Some(target) = expected.last() else { return Vec::new() };
        let mut message = stable_message(&target.thrown, &self.other_messages);
        if sketch.setup.iter().any(|statement| statement.contains("Throw(") || statement.contains("return null;")) {
            message = message.and_then(Message::without_null);
        }
        let message = message.as_ref();
        // A beginning that all of a class's messages share adds nothing to a getter, and ties the test to its format.
        let beside_getters = message.filter(|message| !target.throws.is_boilerplate(message));
        let parts = message.and_then(|message| parts_of_message(&target.thrown, message, &target.throws));
        let beside_getters = beside_getters.filter(|_| parts.is_none());
        let getters = parts.unwrap_or_else(|| getters_to_check(&target.thrown, beside_getters, &target.throws));
        let first_message = if getters.is_empty() { message } else { beside_getters };
        let mut drafts = Vec::new();
        for (message, getters, checks_cause) in
            [(first_message, &getters[..], true), (message, &[], true), (None, &[], false)]
        {
            let mut draft = DraftWriter { sketch, expected, message, getters, checks_cause, style }.draft(&self.names);
            draft.imports.extend(self.imports.iter().cloned());
            drafts.push(draft);
        }
        drafts.dedup();
        drafts
    }

    /// Leaves unchecked whatever was different when the target threw this in another run.
    pub fn allow(&mut self, other: &Thrown) {
        self.other_messages.extend(other.message.clone());
        if let Some(target) = self.expected.last_mut() {
            target.thrown.getters.retain(|getter| other.getters.contains(getter));
        }
    }

    /// The test goes into the class itself, where no `@Nested` class's set-up disturbs it.
    pub fn leave_group(&mut self) {
        self.style.groups.clear();
    }

    pub fn forget_getters(&mut self) {
        for expected in &mut self.expected {
            expected.thrown.getters.clear();
        }
    }
}

/// `method` with these names in its `@SuppressWarnings` too.
pub fn suppressing(method: &str, mut names: BTreeSet<String>) -> String {
    let (old, mut lines): (Vec<&str>, Vec<&str>) =
        method.lines().partition(|line| line.starts_with("@SuppressWarnings("));
    names.extend(old.iter().flat_map(|line| line.split('"').skip(1).step_by(2)).map(str::to_owned));
    let quoted: Vec<String> = names.iter().map(|name| format!("\"{name}\"")).collect();
    let annotation = match quoted.as_slice() {
        [] => return method.to_owned(),
        [only] => format!("@SuppressWarnings({only})"),
        _ => format!("@SuppressWarnings({{{}}})", quoted.join(", ")),
    };
    lines.insert(lines.len().min(1), &annotation);
    lines.join("\n")
}

struct DraftWriter<'a> {
    sketch: &'a Sketch,
    expected: &'a [Expected],
    message: Option<&'a Message<'a>>,
    getters: &'a [&'a Getter],
    checks_cause: bool,
    style: &'a TestStyle,
}

/// With those of the test's own `texts` unescaped whose `letters` the suite writes so. Each is then the same wherever it
/// stands, in whatever encoding a build reads it.
fn with_letters(mut java: String, texts: &[String], letters: &BTreeSet<char>) -> String {
    for text in texts.iter().filter(|text| text.chars().all(|letter| letter.is_ascii() || letters.contains(&letter))) {
        let [escaped, readable] = [false, true].map(|keeps_letters| quoted(text, keeps_letters));
        // Without their quotes, since a message may hold the text.
        java = java.replace(&escaped[1..escaped.len() - 1], &readable[1..readable.len() - 1]);
    }
    java
}

impl DraftWriter<'_> {
    fn draft(&self, names: &[String]) -> Draft {
        let name = names.first().map_or("test", String::as_str);
        let Self { sketch, style, .. } = self;
        let is_fluent = style.library == Assertions::AssertJ && style.has_thrown_by && self.expected.len() == 1;
        let uses_lambda = is_fluent || style.has_assert_throws;
        let assertion = if is_fluent {
            self.fluent()
        } else if uses_lambda {
            self.assert_throws()
        } else {
            self.try_and_catch()
        };
        let assertion = [std::slice::from_ref(&assertion), &sketch.checks].concat().join("\n");
        let assertion = if sketch.cleanup.is_empty() {
            assertion
        } else {
            let attempt = if uses_lambda { format!("try {{\n{}\n}}", indented(&assertion)) } else { assertion };
            format!("{attempt} finally {{\n{}\n}}", indented(&sketch.cleanup.join("\n")))
        };
        let setup: Vec<String> = sketch.setup.iter().map(|statement| self.set_up(statement)).collect();
        let is_long = setup.len() > 1 || setup.iter().any(|statement| statement.contains('\n'));
        let gap = if is_long || style.has_blank_lines { "\n\n" } else { "\n" };
        let [given, then] = style.section_comments.clone().map(|both| both.map(|one| one + "\n")).unwrap_or_default();
        let before = if setup.is_empty() { String::new() } else { given + &setup.join("\n") + gap };
        let body = with_letters(before + &then + &assertion, &sketch.texts, &style.letters);

        let is_caught = |class: &&String| uses_lambda || self.expected[0].class == simple_name(class);
        let checked: BTreeSet<&String> =
            sketch.setup_throws.iter().chain(sketch.call_throws.iter().filter(|class| !is_caught(class))).collect();
        let declared = match checked.iter().collect::<Vec<_>>()[..] {
            [] => None,
            _ if checked.iter().any(|class| *class == "java.lang.Throwable") => Some("java.lang.Throwable"),
            [only] if !only.contains('$') => Some(only.as_str()),
            _ => Some("java.lang.Exception"),
        };
        let throws = declared.map(|class| format!(" throws {}", simple_name(class))).unwrap_or_default();
        let is_jupiter = style.framework == Framework::Jupiter;
        let parameter = if sketch.uses_folder && is_jupiter {
            format!("@TempDir {}File tempDir", self.modifier())
        } else {
            String::new()
        };
        let access = if style.is_public { "public " } else { "" };
        let title = style.titles.map(|form| form.annotation(name) + "\n").unwrap_or_default();
        let group = sketch.callee.as_deref().and_then(|callee| Group::for_test_of(callee, &style.groups));
        let width = if group.is_some() { style.width - style.indent } else { style.width };
        let source = format!(
            "@Test\n{title}{access}void {name}({parameter}){throws} {{\n{}\n}}",
            indented(&super::wrap::with_plus_placed(&wrapped(&body, width), style.has_trailing_plus))
        );
        let warns = sketch.uses_deprecated && !style.ignores_deprecation;
        Draft {
            source: suppressing(&source, warns.then(|| "deprecation".to_owned()).into_iter().collect()),
            names: names.to_vec(),
            imports: self.imports(declared),
            class_set_up: ClassSetUp { group: group.map(|group| group.name.clone()), ..sketch.class_set_up.clone() },
            needs_folder_rule: sketch.uses_folder && !is_jupiter && style.folder_rule.is_none(),
        }
    }

    /// The editor adds only those that the test uses.
    fn imports(&self, declared: Option<&str>) -> Vec<Import> {
        let (test, assertions) = (self.style.framework.test_annotation(), self.style.framework.assertions());
        let of_library = match &self.style.library {
            Assertions::Hamcrest(hamcrest) => hamcrest.imports(),
            Assertions::Truth => vec![Import::of_method("com.google.common.truth.Truth", "assertThat")],
            _ => ["assertThat", "assertThatThrownBy"]
                .map(|name| Import::of_method("org.assertj.core.api.Assertions", name))
                .to_vec(),
        };
        let of_junit = [
            self.style.framework.assert_throws(),
            "assertEquals",
            "assertInstanceOf",
            "assertTrue",
            "assertFalse",
            "fail",
        ]
        .map(|name| {
            let old = self.style.imported_assertions.iter().find(|path| simple_name(path) == name);
            old.cloned().unwrap_or(format!("{assertions}.{name}"))
        });
        let methods = of_junit.into_iter().filter(|_| !self.style.qualifies_assertions);
        let own =
            self.sketch.imports.iter().chain(self.expected.iter().flat_map(|one| &one.imports)).map(String::as_str);
        let types = [test]
            .into_iter()
            .chain(own)
            .chain(["org.junit.jupiter.api.DisplayName", "org.junit.jupiter.api.io.TempDir"])
            .chain([assertions].into_iter().filter(|_| self.style.qualifies_assertions))
            .chain(declared)
            .chain(self.cause())
            .chain(self.getters.iter().filter_map(|getter| enum_import(&getter.value)));
        let methods = methods.chain(self.sketch.static_imports.iter().cloned());
        let methods = methods.map(|path| Import { path, is_static: true });
        types.map(Import::of_type).chain(methods).chain(of_library).collect()
    }

    fn set_up(&self, statement: &str) -> String {
        let declares =
            parse_statements(statement).is_some_and(|parsed| parsed.iter().any(|one| !one.declares.is_empty()));
        let statement = if declares && !statement.starts_with("final ") {
            format!("{}{statement}", self.modifier())
        } else {
            statement.to_owned()
        };
        match statement.split_once(" = ") {
            Some((variable, value)) if declares => self.fitted(&format!("{variable} ="), value),
            _ => statement,
        }
    }

    /// One of the framework's own assertions, as the class calls them.
    fn of_framework(&self, method: &str) -> String {
        if self.style.qualifies_assertions {
            format!("{}.{method}", simple_name(self.style.framework.assertions()))
        } else {
            method.to_owned()
        }
    }

    fn modifier(&self) -> &'static str {
        if self.style.has_final_locals { "final " } else { "" }
    }

    /// On one line if they fit, or if the second has lines of its own.
    fn fitted(&self, first: &str, second: &str) -> String {
        let fits = first.len() + 1 + second.len() <= self.style.width || second.contains('\n');
        if fits { format!("{first} {second}") } else { format!("{first}\n{CONTINUATION}{second}") }
    }

    fn variable(&self, wanted: &[&'static str]) -> &'static str {
        wanted.iter().copied().find(|name| !self.sketch.variables.contains(*name)).unwrap_or("caught")
    }

    fn fluent(&self) -> String {
        let class = &self.expected[0].class;
        let line = |piece: &Message| format!("\n{CONTINUATION}{}", self.fluent_message(piece));
        let message: Option<String> = self.message.map(|message| message.pieces().iter().map(line).collect());
        let exactly = if message.is_none() && self.expected[0].is_too_general() { "Exactly" } else { "" };
        let start = self.fitted("assertThatThrownBy(() ->", &self.sketch.call);
        let cause =
            self.cause().map(|cause| format!("\n{CONTINUATION}.hasCauseInstanceOf({}.class)", simple_name(cause)));
        let checks: String = [message, cause].into_iter().flatten().collect();
        if self.getters.is_empty() {
            return format!("{start})\n{CONTINUATION}.is{exactly}InstanceOf({class}.class){checks};");
        }
        format!("{start})\n{}{checks};", self.fluent_getters(class))
    }

    /// AssertJ hands the exception to a lambda as the class that it has checked.
    fn fluent_getters(&self, class: &str) -> String {
        let variable = self.variable(&["e", "thrown"]);
        let opening = format!("{CONTINUATION}.isInstanceOfSatisfying({class}.class, {variable} ->");
        let checks: Vec<String> = self.getters.iter().map(|getter| self.getter_check(variable, getter)).collect();
        if let [only] = &checks[..] {
            let line = format!("{opening} {})", only.trim_end_matches(';'));
            if line.len() < self.style.width {
                return line;
            }
        }
        let lines: String = checks.iter().map(|check| format!("\n{CONTINUATION}    {check}")).collect();
        format!("{opening} {{{lines}\n{CONTINUATION}}})")
    }

    /// A text that is too long for a line becomes two literals, parted after a word.
    fn quoted(&self, text: &str) -> String {
        let keeps_letters = self.expected.last().is_some_and(|target| target.keeps_letters);
        let is_long = text.chars().count() + ROOM_AROUND_TEXT > self.style.width;
        let spaces = text.match_indices(' ').map(|(at, _)| at);
        let inner = spaces.filter(|at| *at >= MIN_PIECE_CHARS && at + MIN_PIECE_CHARS <= text.len());
        match inner.min_by_key(|at| at.abs_diff(text.len() * 11 / 20)).filter(|_| is_long) {
            Some(space) => {
                let (start, rest) = text.split_at(space + 1);
                format!("{}\n{CONTINUATION}+ {}", quoted(start, keeps_letters), quoted(rest, keeps_letters))
            }
            None => quoted(text, keeps_letters),
        }
    }

    /// For one of a message's pieces.
    fn fluent_message(&self, piece: &Message) -> String {
        let method = match (&self.style.library, piece) {
            (Assertions::Truth, Message::Whole(_)) => "hasMessageThat().isEqualTo",
            (Assertions::Truth, Message::End(_)) => "hasMessageThat().endsWith",
            (Assertions::Truth, _) => "hasMessageThat().startsWith",
            (_, Message::Whole(_)) => "hasMessage",
            (_, Message::End(_)) => "hasMessageEndingWith",
            _ => "hasMessageStartingWith",
        };
        format!(".{method}({})", self.quoted(piece.text()))
    }

    fn assert_throws(&self) -> String {
        let (class, variable) = (&self.expected[0].class, self.variable(&["e", "thrown"]));
        let (opening, lambda) = (
            format!("{}({class}.class,", self.of_framework(self.style.framework.assert_throws())),
            format!("() -> {});", self.sketch.call),
        );
        let checks = self.checks(variable);
        if checks.is_empty() {
            return self.fitted(&opening, &lambda);
        }
        let declaration = format!("{}{class} {variable} =", self.modifier());
        let whole = format!("{opening} {lambda}");
        let opens_too_late = declaration.len() + 1 + opening.len() > self.style.width && !lambda.contains('\n');
        let statement = if whole.len() + CONTINUATION.len() <= self.style.width || opens_too_late {
            self.fitted(&declaration, &whole)
        } else {
            self.fitted(&format!("{declaration} {opening}"), &lambda)
        };
        format!("{statement}\n{}", checks.join("\n"))
    }

    fn try_and_catch(&self) -> String {
        let (class, variable) = (&self.expected[0].class, self.variable(&["e", "thrown"]));
        let checks = self.checks(variable);
        let (variable, handler) = if checks.is_empty() {
            (self.variable(&["expected"]), "// expected".to_owned())
        } else {
            (variable, checks.join("\n"))
        };
        let attempt = format!("{};\n{}(\"Expected {class}\");", self.sketch.call, self.of_framework("fail"));
        format!(
            "try {{\n{}\n}} catch ({}{class} {variable}) {{\n{}\n}}",
            indented(&attempt),
            self.modifier(),
            indented(&handler)
        )
    }

    /// The class of the exception that the target wraps. A handler has one message for whatever it catches.
    fn cause(&self) -> Option<&str> {
        if self.checks_cause {
            // Beside a message, such a check adds nothing.
            let says_nothing = |cause: &&str| self.message.is_some() && GENERAL_CAUSES.contains(cause);
            self.expected.last()?.cause.as_deref().filter(|cause| !says_nothing(cause))
        } else {
            None
        }
    }
}

/// The top-level class that an enum constant is named through.
fn enum_import(value: &GetterValue) -> Option<&str> {
    let GetterValue::Constant { class, .. } = value else { return None };
    class.split('$').next().filter(|outermost| outermost.contains('.'))
}

fn indented(code: &str) -> String {
    code.lines()
        .map(|line| if line.is_empty() { String::new() } else { format!("    {line}") })
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suppressions_are_merged() {
        let once = suppressing("@Test\nvoid t() {}", ["unchecked".into()].into());
        assert_eq!(
            suppressing(&once, ["cast".into()].into()),
            "@Test\n@SuppressWarnings({\"cast\", \"unchecked\"})\nvoid t() {}"
        );
    }
}
