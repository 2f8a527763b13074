//! One throw as a search sees it: the nodes on the way to it, the calls that lead there, and the
//! constants and setters that matter.

mod clues;
mod reads;
mod writers;

pub use clues::{AUTHENTICATION, Clues, SECURITY_HOLDER, casts_in};
pub use reads::{PropertyRead, properties_read, properties_tested, with_callees};
pub use writers::{Writer, Writers, each_expression};

use crate::catalog::{Catalog, ClassId, Kind, MemberId, Scope};
use crate::values::Dictionary;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use throwline_analysis::guard::Solution;
use throwline_analysis::words::mentions;
use throwline_core::body::{Form, Node, Statement};
use throwline_core::guard::Boundary;
use throwline_core::index::{Index, MethodId, ThrowId};
use throwline_core::java::{Type, Value};
use throwline_core::trace::Trace;
use throwline_jvm::FlowGraph;

const MAX_NEAR_NODES: usize = 4000;
const MAX_ENTRIES: usize = 48;
const MAX_CONSTANT_LENGTH: usize = 40;
const MAX_RESOURCE_FILES: usize = 20;

/// What analysis knows of a place that a search is to reach.
pub struct SearchTarget {
    /// The number of its probe. That of a plain line comes after those of the index's throws.
    pub id: ThrowId,
    /// The method that holds it.
    pub method: MethodId,
    /// The best ways to it, each with the values that meet its guard.
    pub routes: Vec<(Trace, Vec<Solution>)>,
    /// It is in a `catch`, so a callee has to fail.
    pub needs_failure: bool,
    /// Its guard ends in a comparison that the JDK makes, as `compareTo` does.
    pub ends_in_comparison: bool,
    pub boundaries: Vec<Boundary>,
}

impl SearchTarget {
    /// A line that has a probe and throws nothing. No program wins it, so the search keeps varying those that get there.
    pub fn line(probe: usize, method: MethodId) -> Self {
        Self {
            id: ThrowId(probe),
            method,
            routes: Vec::new(),
            needs_failure: false,
            ends_in_comparison: false,
            boundaries: Vec::new(),
        }
    }
}

/// A call that can lead to the throw.
#[derive(Debug, Clone, Copy)]
pub struct EntryCall {
    pub member: MemberId,
    /// The class whose code has to run, which may be one that no test can name.
    pub receiver: ClassId,
    /// How many branches lie between it and the throw.
    pub distance: usize,
}

pub struct Goal {
    pub id: ThrowId,
    pub method: MethodId,
    /// The package of the throw.
    pub home: Scope,
    /// Nearest first.
    pub near: Vec<usize>,
    /// Those of the throw's own method.
    pub own_nodes: Range<usize>,
    /// Those of its class. The programs that got to them leave an object in all kinds of state.
    pub kin_nodes: Range<usize>,
    pub entries: Vec<EntryCall>,
    pub solved: Vec<(EntryCall, Solution)>,
    pub dictionary: Dictionary,
    pub clues: Clues,
    /// They set a field that is read on the way.
    pub setters: BTreeSet<MemberId>,
    pub wants_failure: bool,
    /// The class of the throw, which is never mocked.
    pub class: Option<ClassId>,
    /// The exceptions that its method catches, if it is in a `catch`.
    pub caught: Vec<String>,
    /// The exceptions of the throws that stand before it in its method.
    pub thrown_earlier: Vec<String>,
    pub ends_in_comparison: bool,
    pub boundaries: Vec<Boundary>,
    /// The source of the check that ends in the throw.
    pub last_check: String,
}

/// What all goals of a module share.
pub struct GoalGraph {
    predecessors: Vec<Vec<usize>>,
    throw_nodes: HashMap<ThrowId, usize>,
    /// Each method's entry, with its class. The method's other nodes follow it.
    first_nodes: BTreeMap<usize, String>,
    /// Each callable method with its entry's node.
    entries: Vec<(usize, EntryCall, Option<MethodId>)>,
    pub writers: Writers,
    resource_names: Vec<Arc<str>>,
}

impl GoalGraph {
    /// `texts` are the constants of all the module's code.
    pub fn new(graph: &FlowGraph, catalog: &Catalog, index: &Index, texts: &[Arc<str>]) -> Self {
        let mut predecessors = vec![Vec::new(); graph.successors.len()];
        for (node, successors) in graph.successors.iter().enumerate() {
            for next in successors {
                predecessors[*next].push(node);
            }
        }
        let entry = |id: MemberId| {
            let own = catalog.member(id);
            if !matches!(own.kind, Kind::Method | Kind::Constructor) {
                return None;
            }
            if own.stub.is_some() {
                // It stands for the constructor of an abstract class.
                let is_called =
                    |other: &&MemberId| own.source.is_some() && catalog.member(**other).source == own.source;
                let node =
                    graph.entries.get(&catalog.key(*catalog.class(own.result).members.iter().find(is_called)?))?;
                return Some((*node, EntryCall { member: id, receiver: own.result, distance: 0 }, own.source));
            }
            let node = graph.entries.get(&catalog.key(id))?;
            // A method of a class that no test can name may be inherited by one that it can.
            let member = catalog.callable(id, own.owner)?;
            Some((*node, EntryCall { member, receiver: own.owner, distance: 0 }, own.source))
        };
        Self {
            predecessors,
            first_nodes: graph
                .entries
                .iter()
                .map(|(key, node)| (*node, key.split('#').next().unwrap_or_default().to_owned()))
                .collect(),
            throw_nodes: graph.throw_nodes.iter().map(|(id, node)| (ThrowId(*id), *node)).collect(),
            entries: catalog.member_ids().filter_map(entry).collect(),
            writers: Writers::new(index, catalog),
            resource_names: resource_names(texts, catalog),
        }
    }

    pub fn nodes(&self) -> usize {
        self.predecessors.len()
    }

    /// The nodes of the method that holds `node`, and of the methods next to it whose class `is_kin`.
    fn nodes_around(&self, node: usize, is_kin: impl Fn(&str) -> bool) -> Range<usize> {
        let before = self.first_nodes.range(..node).rev().enumerate();
        let start = before
            .take_while(|(count, (_, class))| *count == 0 || is_kin(class))
            .last()
            .map_or(0, |(_, (first, _))| *first);
        let end =
            self.first_nodes.range(node..).find(|(_, class)| !is_kin(class)).map_or(node + 1, |(first, _)| *first);
        start..end
    }

    pub fn goal(&self, wanted_target: &SearchTarget, index: &Index, catalog: &Catalog) -> Goal {
        let mut distances: Vec<Option<usize>> = vec![None; self.nodes()];
        let mut near = Vec::new();
        let mut queue: VecDeque<(usize, usize)> =
            self.throw_nodes.get(&wanted_target.id).map(|node| (*node, 0)).into_iter().collect();
        while let Some((node, distance)) = queue.pop_front() {
            if distances[node].is_none() {
                distances[node] = Some(distance);
                near.push(node);
                queue.extend(self.predecessors[node].iter().map(|earlier| (*earlier, distance + 1)));
            }
        }
        near.truncate(MAX_NEAR_NODES);

        let own = wanted_target.method;
        let reaching = self.entries.iter().filter_map(|(node, entry, source)| {
            // A constructor is near everything in its class, but is a way there only if it holds the way.
            let is_on_route = |trace: &Trace| Some(trace.entry()) == *source;
            let member = catalog.member(entry.member);
            let is_aside = (member.kind == Kind::Constructor || member.stub.is_some())
                && !wanted_target.routes.iter().any(|(trace, _)| is_on_route(trace));
            Some((EntryCall { distance: distances[*node]? + 6 * usize::from(is_aside), ..*entry }, *source))
        });
        let mut reaching: Vec<(EntryCall, Option<MethodId>)> = reaching.collect();
        reaching.sort_by_key(|(entry, _)| entry.distance);
        let solved = wanted_target.routes.iter().flat_map(|(trace, solutions)| {
            let entry = reaching.iter().find(|(_, source)| *source == Some(trace.entry())).map(|(entry, _)| *entry);
            entry.into_iter().flat_map(|entry| solutions.iter().map(move |solution| (entry, solution.clone())))
        });

        let on_the_way: BTreeSet<MethodId> = wanted_target
            .routes
            .iter()
            .flat_map(|(trace, _)| &trace.frames)
            .map(|frame| frame.method)
            .chain([own])
            .collect();
        let mut setters = BTreeSet::new();
        let mut clues = Clues::new(&on_the_way, index, catalog);
        if clues.reads_resource {
            clues.valid_texts.extend(self.resource_names.iter().cloned());
        }
        for property in &clues.properties {
            setters.extend(
                self.writers.of(property).iter().filter(|writer| writer.from.is_some()).map(|writer| writer.member),
            );
        }
        for method in &on_the_way {
            each_expression(index, *method, &mut |expression| {
                if let Form::Field { object: Some(_), field } = &expression.form {
                    setters.extend(self.writers.of(&field.name).iter().map(|writer| writer.member));
                }
            });
        }
        let neighbours = index.method_ids().filter(|id| index.owner(*id).file == index.owner(own).file);
        let mut dictionary = constants(index, [own; 2].into_iter().chain(on_the_way), neighbours);
        dictionary.texts.extend(clues.valid_texts.iter().cloned());
        let earlier_throws = index.throws.iter().take(wanted_target.id.0).filter(|throw| throw.method == own);
        Goal {
            id: wanted_target.id,
            method: own,
            home: Scope::Package(index.owner(own).package.as_str().into()),
            own_nodes: near.first().map_or(0..0, |node| self.nodes_around(*node, |_| false)),
            kin_nodes: near
                .first()
                .map_or(0..0, |node| self.nodes_around(*node, |class| class == index.owner(own).binary_name)),
            near,
            solved: solved.collect(),
            entries: reaching.iter().map(|(entry, _)| *entry).take(MAX_ENTRIES).collect(),
            dictionary,
            clues,
            setters,
            wants_failure: wanted_target.needs_failure,
            class: catalog.class_named(&index.owner(own).binary_name),
            caught: if wanted_target.needs_failure { caught_in(index, own) } else { Vec::new() },
            thrown_earlier: earlier_throws.map(|throw| throw.exception.clone()).collect(),
            ends_in_comparison: wanted_target.ends_in_comparison,
            boundaries: wanted_target.boundaries.clone(),
            last_check: if wanted_target.id.0 < index.throw_ids().count() {
                last_check(wanted_target.id, index)
            } else {
                String::new()
            },
        }
    }
}

/// Those of the tests' data files, and the constants of the code that look like one.
fn resource_names(texts: &[Arc<str>], catalog: &Catalog) -> Vec<Arc<str>> {
    let is_path = |text: &&Arc<str>| {
        let has_extension =
            text.rsplit_once('.').is_some_and(|(_, end)| !end.is_empty() && end.chars().all(char::is_alphanumeric));
        has_extension && text.contains('/') && !text.contains([' ', ':'])
    };
    let in_code = texts.iter().filter(is_path).cloned();
    in_code
        .chain(catalog.data_files.values().take(MAX_RESOURCE_FILES).map(|file| file.resource.as_str().into()))
        .collect()
}

/// The lines from the last `if` before a throw down to that throw.
fn last_check(id: ThrowId, index: &Index) -> String {
    let throw = index.throw(id);
    let method = index.method(throw.method);
    let lines: Vec<&str> =
        method.source.lines().take(throw.line.saturating_sub(method.start_line) as usize + 1).collect();
    let start = lines.iter().rposition(|line| mentions(line, "if")).unwrap_or(lines.len());
    lines[start..].join("\n")
}

/// The classes that a method's `catch` clauses name.
pub fn caught_in(index: &Index, method: MethodId) -> Vec<String> {
    let mut classes = Vec::new();
    if let Some(body) = &index.method(method).body {
        Node::Statement(&body.code).walk(&mut |node| {
            if let Node::Statement(Statement::Try(attempt)) = node {
                let types = attempt.catches.iter().flat_map(|catch| &catch.types);
                classes.extend(types.filter_map(Type::class_name).map(str::to_owned));
            }
            true
        });
    }
    // A null dereference is no behaviour to test.
    classes.retain(|class| class != "java.lang.NullPointerException");
    classes
}

/// The constants of `near` make up about half, however many `far` has.
pub fn constants(
    index: &Index,
    near: impl Iterator<Item = MethodId>,
    far: impl Iterator<Item = MethodId>,
) -> Dictionary {
    let collect = |methods: &mut dyn Iterator<Item = MethodId>| {
        let mut found = Dictionary::default();
        for method in methods {
            each_expression(index, method, &mut |expression| match &expression.form {
                Form::Literal(value) | Form::Constant { value, .. } => match value {
                    Value::Text(text) if text.len() <= MAX_CONSTANT_LENGTH => found.texts.push(text.as_str().into()),
                    Value::Integer(code) if expression.ty == Type::Char => {
                        found.texts.extend(char::from_u32(*code as u32).map(|c| c.to_string().into()));
                    }
                    Value::Integer(number) => found.numbers.push(*number),
                    _ => {}
                },
                _ => {}
            });
        }
        found
    };
    fn mixed<T: Clone + Ord>(near: Vec<T>, far: Vec<T>) -> Vec<T> {
        let far: BTreeSet<T> = far.into_iter().collect();
        near.iter().cycle().take(near.len().max(far.len())).cloned().chain(far).collect()
    }
    let (near, far) = (collect(&mut { near }), collect(&mut { far }));
    Dictionary { numbers: mixed(near.numbers, far.numbers), texts: mixed(near.texts, far.texts) }
}

impl Goal {
    /// Whether a run that skips so many of the condition's tests stops at the `null` of `a == null || a < 1`. Its test would
    /// then pass wherever the limit lay.
    pub fn misses_limit(&self, tests_skipped: Option<usize>) -> bool {
        let after_null =
            self.last_check.rsplit_once("null ||").map_or("", |(_, rest)| rest.split("throw").next().unwrap_or(rest));
        let has_limit = [" < ", " <= ", " > ", " >= "].iter().any(|sign| after_null.contains(sign));
        has_limit && tests_skipped.is_some_and(|count| count > 0)
    }

    /// The node that a program meets when it gets to the throw by a null dereference or a like accident.
    pub fn accident_node(&self) -> Option<usize> {
        self.near.first().map(|throw| throw + 1)
    }
}

impl EntryCall {
    pub fn weight(&self, nearest: usize) -> f32 {
        1.0 / ((1 + self.distance - nearest) as f32).powf(1.5)
    }
}
