//! Turns a search's winners into proposals, each for the test class that it belongs in.

use super::later_lookups::with_check;
use crate::targets::{Target, TestConstraints};
use std::collections::BTreeMap;
use std::path::PathBuf;
use throwline_analysis::destination::{self, Destination};
use throwline_analysis::style::{Expected, Sketch, TestParts, TestStyle};
use throwline_analysis::syntax::Framework;
use throwline_analysis::traces::own_trace;
use throwline_core::index::{MethodId, ThrowId};
use throwline_core::report::GeneratorName;
use throwline_verify::{Form, Proposal};
use throwline_workspace::ProbedModule;

use throwline_core::trace::{Frame, Trace};
use throwline_core::verdict::Thrown;
use throwline_core::{Error, Result};
use throwline_search::{Dialect, FieldStyle, Finding, NewFields, Scope, Search, Typing};

const MAX_NEAR_MISS_CHARS: usize = 600;

/// The tests that are proposed for one file.
pub(crate) struct Batch {
    pub destination: Destination,
    pub proposals: Vec<Proposed>,
}

pub(crate) struct Proposed {
    pub id: ThrowId,
    pub generator: GeneratorName,
    /// Every name that the test could have had.
    pub names: Vec<String>,
    /// For each of its forms, the set-up and then the call.
    pub statements: Vec<Vec<String>>,
    pub proposal: Proposal,
}

pub(crate) struct Winners<'a> {
    pub probed: &'a ProbedModule,
    pub constraints: &'a TestConstraints,
    pub search: &'a mut Search,
}

impl Winners<'_> {
    /// The winners of one rank, by the file that they belong in.
    pub fn batches(&mut self, targets: &[&Target], rank: usize) -> Result<Vec<Batch>> {
        let mut batches: BTreeMap<PathBuf, (Batch, TestStyle, Option<FieldStyle>)> = BTreeMap::new();
        for target in targets {
            let Some(finding) = self.search.finding(&self.probed.index, target.id, rank)? else { continue };
            let Ok(destination) = self.destination(target.id, &finding) else {
                continue;
            };
            let (batch, style, fields) = batches.entry(destination.source.path.clone()).or_insert_with(|| {
                let style = self.probed.test_style(&destination);
                let fields = field_style(self.probed, &destination);
                (Batch { destination, proposals: Vec::new() }, style, fields)
            });
            let expect = |thrown: &Thrown| {
                let (class, imports) = self.search.exception_name(thrown, &batch.destination.source.class())?;
                Some(
                    Expected::new(thrown.clone(), class, imports, &self.probed.index)
                        .of_throw(&self.probed.index, target.id),
                )
            };
            let Some(expected) = finding.thrown().iter().map(expect).collect::<Option<Vec<_>>>() else { continue };
            let folder = style.folder().unwrap_or_default();
            // Each form is tried without the fields too, in case another test has declared them otherwise.
            let mut sketches: Vec<Sketch> = Vec::new();
            let class = batch.destination.source.class();
            let fields = fields.map_or(NewFields::MissingMocks(&class), NewFields::All);
            for fields in [Some(fields), None] {
                let dialect = Dialect {
                    package: Some(batch.destination.source.file.package()),
                    has_lambdas: style.has_lambdas,
                    has_repeat: self.probed.module.test_release >= 11,
                    folder: &folder,
                    fields,
                    mockito: style.mockito,
                };
                for typing in [Typing::Solved, Typing::Inferred, Typing::Loose, Typing::Cast] {
                    let mut sketch = self.search.sketch(&finding, &dialect, typing);
                    take_mockito_as_imported(&mut sketch, &batch.destination);
                    if !sketches.contains(&sketch) {
                        sketches.push(sketch);
                    }
                }
            }
            // It comes first, and the forms without it serve where Mockito is too old.
            let class_text = batch.destination.source.file.source().text();
            if let Some(mut checked) =
                with_check(&sketches[0], &self.probed.index, target.id, class_text, style.mockito)
            {
                take_mockito_as_imported(&mut checked, &batch.destination);
                sketches.insert(0, checked);
            }
            let names = target.test_names(self.probed, &sketches[0], finding.thrown(), style, self.constraints);
            if sketches[0].uses_folder && style.folder().is_none() {
                continue;
            }
            let all_of = |sketch: &Sketch| [sketch.setup.clone(), vec![sketch.call.clone()]].concat();
            let statements = sketches.iter().map(all_of).collect();
            let form = |sketch| {
                let (expected, names, style) = (expected.clone(), names.clone(), style.clone());
                Form::of_parts(TestParts {
                    sketch,
                    expected,
                    names,
                    style,
                    imports: Vec::new(),
                    other_messages: Vec::new(),
                })
            };
            let proposal = Proposal::new(target.id, &target.own_guard, sketches.into_iter().map(form).collect());
            batch.proposals.push(Proposed {
                id: target.id,
                generator: finding.generator(),
                names,
                statements,
                proposal,
            });
        }

        Ok(batches.into_values().map(|(batch, ..)| batch).collect())
    }

    /// The statements that came nearest to a throw, if they are few enough for a prompt.
    pub fn near_miss(&self, id: ThrowId) -> Option<String> {
        let sketch = self.search.nearest_miss(id, &Dialect::default())?;
        let code =
            sketch.setup.iter().map(|statement| format!("{statement}\n")).collect::<String>() + &sketch.call + ";";
        if code.len() <= MAX_NEAR_MISS_CHARS && !sketch.uses_folder { Some(code) } else { None }
    }

    /// The test class of what the test calls, if the test can stand there.
    fn destination(&self, id: ThrowId, finding: &Finding) -> Result<Destination> {
        let ProbedModule { index, suite, .. } = self.probed;
        let named = |path| self.probed.destination_at(path);
        let nowhere = || Error::Input("no test class can hold it".into());
        let package = match (&self.constraints.test_file, &finding.scope) {
            (Some(path), _) => return named(path),
            (None, Scope::TestClass(class)) => return named(&suite.class(class).ok_or_else(nowhere)?.path),
            (None, Scope::Package(package)) => Some(&**package),
            (None, _) => None,
        };
        let is_placed = |method: &MethodId| package.is_none_or(|package| index.owner(*method).package == package);
        let trace_of = |method: MethodId| Trace {
            frames: vec![Frame { method, line: index.method(method).start_line }],
            ..own_trace(index, id)
        };
        // An inherited method is tested where it is declared, if that class has tests of its own.
        let has_test_class = |method: &MethodId| {
            let own = self
                .probed
                .with_conventions(|conventions| destination::own_class(index, &trace_of(*method), suite, conventions));
            own.is_ok_and(|own| !own.is_new)
        };
        let declared = finding.inherited.filter(|method| is_placed(method) && has_test_class(method));
        let Some(method) = declared.or(finding.subjects.iter().copied().find(is_placed)) else {
            let neighbours = suite
                .sources()
                .filter(|source| Some(source.file.package()) == package && !source.file.tests().is_empty());
            return neighbours
                .filter(|source| !suite.is_extended(source))
                .find_map(|source| named(&source.path).ok())
                .ok_or_else(nowhere);
        };
        let trace = trace_of(method);
        let chosen = self.probed.with_conventions(|conventions| {
            let mut usual = destination::own_class(index, &trace, suite, conventions)?;
            if usual.is_new && package.is_none() {
                usual = destination::in_other_package(index, &trace, suite, conventions).unwrap_or(usual);
            }
            let is_unfit = finding.is_apart || destination::starts_container(&usual.source, suite);
            let chosen = if is_unfit { destination::apart(index, &trace, suite, conventions)? } else { usual };
            if chosen.is_new && package.is_none() {
                return Ok(destination::in_parallel_package(index, &trace, suite, conventions).unwrap_or(chosen));
            }
            Ok::<_, Error>(chosen)
        })?;
        // The build may run tests only in another package, from which these calls cannot be made.
        if package.is_some_and(|package| chosen.source.file.package() != package) {
            return Err(nowhere());
        }
        Ok(chosen)
    }
}

/// Only a new class gains a field for the object under test. TestNG would share it between its tests.
fn field_style(probed: &ProbedModule, destination: &Destination) -> Option<FieldStyle> {
    if !destination.is_new || destination.framework == Framework::TestNg {
        return None;
    }
    let users = |word: &str| probed.suite.sources().filter(|source| source.file.source().text().contains(word)).count();
    let has_extension = destination.framework == Framework::Jupiter
        && probed.module.test_artifact("org.mockito", "mockito-junit-jupiter").is_some();
    if has_extension && users("@InjectMocks") >= users("= mock(") {
        Some(FieldStyle::Annotated)
    } else {
        Some(FieldStyle::Initialised)
    }
}

/// `BDDMockito` extends `Mockito`, which extends the matchers. So a file may have a method from another class than its own.
fn take_mockito_as_imported(sketch: &mut Sketch, destination: &Destination) {
    let imports = destination.source.file.imports();
    let has = |path: &str| imports.iter().any(|import| import.is_static && import.path == path);
    for path in sketch.static_imports.clone() {
        let Some((owner, method)) = path.rsplit_once('.').filter(|_| path.starts_with("org.mockito.")) else {
            continue;
        };
        let provides = |class: &&str| has(&format!("{class}.{method}")) || has(&format!("{class}.*"));
        let old_matchers = if owner.ends_with("Matchers") { "org.mockito.Matchers" } else { owner };
        let classes = [owner, old_matchers, "org.mockito.Mockito", "org.mockito.BDDMockito"];
        if let Some(class) = classes.into_iter().find(provides) {
            sketch.static_imports.remove(&path);
            sketch.static_imports.insert(format!("{class}.{method}"));
        }
    }
}
