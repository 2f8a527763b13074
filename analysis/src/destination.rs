//! Which test class a new test belongs in.

use crate::suite::{Suite, TestSource};
use crate::syntax::{Framework, TestFile, qualified};
use crate::test_home::{TestHome, parallel_package};
use crate::traces::simple_name;
use crate::words::{mentions, without_impl};
use std::path::Path;
use throwline_core::baseline::Baseline;
use throwline_core::index::Index;
use throwline_core::trace::Trace;
use throwline_core::{Error, Result};

const PATTERNS_SHOWN: usize = 4;

/// What the build demands of a test class.
pub struct Conventions<'a> {
    /// It shows which test classes call which methods.
    pub baseline: &'a Baseline,
    pub test_root: &'a Path,
    pub encoding: &'a str,
    /// The frameworks that the build runs, the preferred one first.
    pub frameworks: &'a [Framework],
    /// The build's patterns for the classes that it runs, as Surefire reads them.
    pub includes: &'a [String],
    /// Whether the build runs a class, given by binary name.
    pub runs_class: &'a dyn Fn(&str) -> bool,
    /// Whether any source, output or library of the module has a class of that name.
    pub is_taken: &'a dyn Fn(&str) -> bool,
}

#[derive(Clone)]
pub struct Destination {
    pub source: TestSource,
    pub framework: Framework,
    /// The file does not exist yet.
    pub is_new: bool,
}

/// As [`own_class`], but before a new class comes that of a non-EBT in the same package that calls the entry. Its tests
/// show a model how to make that call.
pub fn choose(index: &Index, trace: &Trace, suite: &Suite, conventions: &Conventions) -> Result<Destination> {
    let home = TestHome::of(index, trace.entry(), suite, conventions);
    let mut classes = classes_named_after(index, trace, &home, suite);
    if classes.is_empty() {
        let callers =
            suite.reaching(conventions.baseline, index, trace).into_iter().filter(|example| example.calls_entry);
        classes.extend(callers.map(|example| example.run_by).filter(|source| source.file.package() == home.package));
    }
    first_fit(classes, suite, conventions).map_or_else(|| apart(index, trace, suite, conventions), Ok)
}

/// The entry's own test class, else that of a class around it, else a new one.
pub fn own_class(index: &Index, trace: &Trace, suite: &Suite, conventions: &Conventions) -> Result<Destination> {
    let classes = classes_named_after(index, trace, &TestHome::of(index, trace.entry(), suite, conventions), suite);
    first_fit(classes, suite, conventions).map_or_else(|| apart(index, trace, suite, conventions), Ok)
}

fn classes_named_after<'a>(index: &Index, trace: &Trace, home: &TestHome, suite: &'a Suite) -> Vec<&'a TestSource> {
    let names = nesting(index, trace).into_iter().flat_map(|class| home.test_names(class));
    let mut classes: Vec<&TestSource> =
        names.filter_map(|name| suite.class(&qualified(&home.package, &name))).collect();
    let own = simple_name(&index.owner(trace.entry()).name);
    for name in names_after_interface(own, home) {
        let source = suite.class(&qualified(&home.package, &name));
        classes.extend(source.filter(|source| mentions(source.file.source().text(), own)));
    }
    classes
}

/// The test class that is named after the entry's class and imports it. It suits a test that calls only what is public.
pub fn in_other_package(index: &Index, trace: &Trace, suite: &Suite, conventions: &Conventions) -> Option<Destination> {
    let owner = &index.owner(trace.entry()).name;
    let home = TestHome::of(index, trace.entry(), suite, conventions);
    let names = [home.test_names(simple_name(owner)), names_after_interface(simple_name(owner), &home)].concat();
    let is_its_test = |source: &&TestSource| {
        names.iter().any(|name| name == source.file.class_name())
            && source.file.imports().iter().any(|import| import.path == *owner)
    };
    first_fit(suite.sources().filter(is_its_test).collect(), suite, conventions)
}

/// As [`apart`], in the tree that the module keeps its tests in, such as `shop.unit.orders` for `shop.orders`.
/// `None` unless its plain tests mostly lie in such a tree. It suits a test that calls only what is public.
pub fn in_parallel_package(
    index: &Index,
    trace: &Trace,
    suite: &Suite,
    conventions: &Conventions,
) -> Option<Destination> {
    let package = parallel_package(&index.owner(trace.entry()).package, index, suite)?;
    let home = TestHome { package, ..TestHome::of(index, trace.entry(), suite, conventions) };
    apart_in(&home, index, trace, suite, conventions).ok()
}

/// `UserServiceImpl` is often tested by a `UserServiceTest`.
fn names_after_interface(class: &str, home: &TestHome) -> Vec<String> {
    let interface = without_impl(class);
    if interface == class { Vec::new() } else { home.test_names(interface) }
}

/// Whether each run of a test class starts a container, which a plain test neither needs nor belongs in.
pub fn starts_container(source: &TestSource, suite: &Suite) -> bool {
    const SIGNS: [&str; 9] = [
        "@Autowired",
        "@ContextConfiguration",
        "@MicronautTest",
        "@MockBean",
        "@MockitoBean",
        "@QuarkusTest",
        "@SpringBootTest",
        "@SpringJUnitConfig",
        "@SpringJUnitWebConfig",
    ];
    suite.lineage(source).any(|class| SIGNS.iter().any(|sign| class.file.source().text().contains(sign)))
}

/// The simple names of the entry's class and of those around it.
fn nesting<'a>(index: &'a Index, trace: &Trace) -> Vec<&'a str> {
    std::iter::successors(Some(index.owner(trace.entry())), |inner| inner.enclosing.map(|outer| index.type_decl(outer)))
        .map(|class| simple_name(&class.name))
        .collect()
}

/// A test in a base class would also run in subclasses, where nothing has verified it.
fn first_fit(classes: Vec<&TestSource>, suite: &Suite, conventions: &Conventions) -> Option<Destination> {
    classes
        .into_iter()
        .filter(|source| !suite.is_extended(source))
        .find_map(|source| existing(source, suite, conventions).ok())
}

/// A class that no other set-up disturbs: `...ExceptionTest` if that exists, else a new one.
pub fn apart(index: &Index, trace: &Trace, suite: &Suite, conventions: &Conventions) -> Result<Destination> {
    apart_in(&TestHome::of(index, trace.entry(), suite, conventions), index, trace, suite, conventions)
}

fn apart_in(
    home: &TestHome,
    index: &Index,
    trace: &Trace,
    suite: &Suite,
    conventions: &Conventions,
) -> Result<Destination> {
    let class = nesting(index, trace).pop().unwrap_or_default().replace('$', "");
    let earlier = home.test_names(&format!("{class}Exception"));
    let earlier = earlier.iter().filter_map(|name| suite.class(&qualified(&home.package, name)));
    if let Some(destination) = first_fit(earlier.collect(), suite, conventions) {
        return Ok(destination);
    }
    let folder = conventions.test_root.join(home.package.replace('.', "/"));
    let is_free_and_run = |name: &String| {
        let class = qualified(&home.package, name);
        suite.class(&class).is_none() && !(conventions.is_taken)(&class) && (conventions.runs_class)(&class)
    };
    // A new class is named as most of the module's are.
    let pattern_of = |name: &str| {
        let fits = |pattern: &&String| {
            pattern.split_once('*').is_some_and(|(start, end)| name.starts_with(start) && name.ends_with(end))
        };
        // `Orders_Test` follows `*_Test` more closely than `*Test`.
        home.name_patterns.iter().filter(fits).min_by_key(|pattern| std::cmp::Reverse(pattern.len()))
    };
    let followers = |pattern: &String| {
        let classes = suite.sources().filter(|source| !source.file.tests().is_empty());
        classes.filter(|source| pattern_of(source.file.class_name()) == Some(pattern)).count()
    };
    let mut patterns = home.name_patterns.clone();
    patterns.sort_by_cached_key(|pattern| std::cmp::Reverse(followers(pattern)));
    let stems = [class.clone(), format!("{class}Exception")];
    let mut names = patterns.iter().flat_map(|pattern| stems.iter().map(|stem| pattern.replace('*', stem)));
    let name = names.find(is_free_and_run).ok_or_else(|| {
        Error::Input(format!(
            "each usual name for a test of {class} is taken, or not run by the build{}; name a file with --test-file",
            what_the_build_includes(conventions.includes)
        ))
    })?;
    create(&folder.join(format!("{name}.java")), &home.package, suite, conventions)
}

/// A clause to follow "the build", which names its first few patterns. It is empty if there are none.
pub fn what_the_build_includes(includes: &[String]) -> String {
    if includes.is_empty() {
        return String::new();
    }
    let shown: Vec<String> = includes.iter().take(PATTERNS_SHOWN).map(|pattern| format!("`{pattern}`")).collect();
    let rest = if includes.len() > PATTERNS_SHOWN { " and others" } else { "" };
    format!(", which includes {}{rest}", shown.join(", "))
}

/// A test file that the user named, which need not exist. `test_roots` are the module's.
pub fn named(
    path: &Path,
    test_roots: &[std::path::PathBuf],
    suite: &Suite,
    conventions: &Conventions,
) -> Result<Destination> {
    if let Some(source) = suite.file(path) {
        return existing(source, suite, conventions);
    }
    let refuse = |problem: &str| Error::Input(format!("{} {problem}", path.display()));
    let relative = test_roots.iter().find_map(|root| path.strip_prefix(root).ok()).ok_or_else(|| {
        refuse(&format!(
            "is not in the test sources of the throw's module; choose a file under {}",
            conventions.test_root.display()
        ))
    })?;
    let words: Vec<String> =
        relative.with_extension("").iter().map(|part| part.to_string_lossy().into_owned()).collect();
    if path.extension().is_none_or(|extension| extension != "java") || !words.iter().all(|word| is_identifier(word)) {
        return Err(refuse("cannot hold a Java class; use a path such as com/acme/ParserTest.java"));
    }
    if !(conventions.runs_class)(&words.join(".")) {
        return Err(refuse("would not be run by the build; choose a name that it includes, such as ...Test.java"));
    }
    if (conventions.is_taken)(&words.join(".")) {
        return Err(refuse(
            "would clash with a class in the module's sources, output or libraries; choose another name",
        ));
    }
    create(path, &words[..words.len() - 1].join("."), suite, conventions)
}

fn existing(source: &TestSource, suite: &Suite, conventions: &Conventions) -> Result<Destination> {
    let refuse =
        |problem: &str| Err(Error::Input(format!("{} {problem}; choose another test file", source.path.display())));
    if source.file.is_abstract() || !(conventions.runs_class)(&source.class()) {
        return refuse("is not run by the build");
    }
    let declared = suite.lineage(source).find_map(|source| source.file.framework());
    // With no @Test at all, a class that extends another may be JUnit 3's, where annotations do nothing.
    let is_plain = source.file.superclass().is_none() && source.file.tests().is_empty();
    match declared.or(if is_plain { conventions.frameworks.first().copied() } else { None }) {
        Some(framework) if conventions.frameworks.contains(&framework) => {
            Ok(Destination { source: source.clone(), framework, is_new: false })
        }
        _ => refuse("is not a JUnit or TestNG class that the build runs"),
    }
}

fn create(path: &Path, package: &str, suite: &Suite, conventions: &Conventions) -> Result<Destination> {
    let is_run =
        |source: &&TestSource| source.file.framework().is_some_and(|used| conventions.frameworks.contains(&used));
    let neighbour = suite.sources().min_by_key(|source| (!is_run(source), source.file.package() != package));
    let framework = (neighbour.filter(is_run).and_then(|source| source.file.framework()))
        .or(conventions.frameworks.first().copied())
        .ok_or_else(|| {
            Error::Environment(
                "the module has neither JUnit 4 or later nor TestNG; add one as a test dependency".into(),
            )
        })?;
    let public = framework != Framework::Jupiter || neighbour.is_some_and(|source| prefers_public(&source.file));
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let file = TestFile::new_class(package, &name, conventions.encoding, neighbour.map(|source| &source.file), public)?;
    Ok(Destination { source: TestSource { path: path.to_owned(), file }, framework, is_new: true })
}

/// Whether most tests of a file are declared `public`.
pub fn prefers_public(file: &TestFile) -> bool {
    2 * file.tests().iter().filter(|test| test.is_public).count() > file.tests().len()
}

const RESERVED_WORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do \
    double else enum extends false final finally float for goto if implements import instanceof int interface long \
    native new null package private protected public return short static strictfp super switch synchronized this \
    throw throws transient true try void volatile while";

pub fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_numeric())
        && word.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
        && !RESERVED_WORDS.split_whitespace().any(|reserved| reserved == word)
}
