//! The ways from a method that a test can call to a throw: as tests were seen to go, else along
//! the static call graph.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use throwline_core::baseline::Approach;
use throwline_core::index::{Access, Index, MethodId, MethodKind, ThrowId, TypeKind};
use throwline_core::trace::{Frame, Trace, TraceOrigin};

/// A longer static path is not followed.
pub const MAX_STATIC_FRAMES: usize = 10;
const MAX_TRACES: usize = 6;

/// How a test can call a method, from the best way to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Public,
    /// From a test in the same package.
    Package,
    /// A public method of a class that has no usable name, such as an anonymous iterator.
    ThroughSupertype,
}

pub fn visibility(index: &Index, id: MethodId) -> Option<Visibility> {
    let (method, owner) = (index.method(id), index.owner(id));
    let callable = match method.kind {
        MethodKind::Method => !method.is_abstract,
        MethodKind::Constructor => matches!(owner.kind, TypeKind::Class | TypeKind::Record),
        MethodKind::StaticInitializer | MethodKind::InstanceInitializer => false,
    };
    match method.access.min(owner.access) {
        _ if !callable => None,
        Access::Public => Some(Visibility::Public),
        Access::Protected | Access::Package => Some(Visibility::Package),
        Access::Private => (method.access == Access::Public && method.kind == MethodKind::Method && !method.is_static)
            .then_some(Visibility::ThroughSupertype),
    }
}

/// Who may call each method.
pub struct CallGraph {
    callers: Vec<Vec<Frame>>,
}

impl CallGraph {
    pub fn new(index: &Index) -> Self {
        let mut direct = vec![Vec::new(); index.methods.len()];
        for method in index.method_ids() {
            for call in &index.method(method).calls {
                direct[call.callee.0].push(Frame { method, line: call.line });
            }
        }
        let callers_of = |id: MethodId| {
            let method = index.method(id);
            if method.kind == MethodKind::InstanceInitializer {
                let is_constructor = |other: &MethodId| {
                    index.method(*other).owner == method.owner && index.method(*other).kind == MethodKind::Constructor
                };
                let frame = |method: MethodId| Frame { method, line: index.method(method).start_line };
                return index.method_ids().filter(is_constructor).map(frame).collect();
            }
            // A call to an overridden method may land in this one.
            std::iter::once(&id).chain(&method.overrides).flat_map(|callee| direct[callee.0].iter().copied()).collect()
        };
        Self { callers: index.method_ids().map(callers_of).collect() }
    }

    /// The shortest path to `last` from each entry. The search stops at entries for which `is_final` holds.
    fn paths(&self, last: Frame, is_final: impl Fn(MethodId) -> bool) -> Vec<Vec<Frame>> {
        let mut seen = BTreeSet::from([last.method]);
        let mut queue = VecDeque::from([vec![last]]);
        let mut paths = Vec::new();
        while let Some(path) = queue.pop_front() {
            if !is_final(path[0].method) && path.len() < MAX_STATIC_FRAMES {
                for caller in &self.callers[path[0].method.0] {
                    if seen.insert(caller.method) {
                        queue.push_back([&[*caller], path.as_slice()].concat());
                    }
                }
            }
            paths.push(path);
        }
        paths
    }
}

/// The throw's own method alone, whether or not a test can call it.
pub fn own_trace(index: &Index, target: ThrowId) -> Trace {
    let throw = index.throw(target);
    Trace { target, frames: vec![Frame { method: throw.method, line: throw.line }], origin: TraceOrigin::Direct }
}

/// The traces worth trying, best first: the nearest public entry, then any nearer entry that a test
/// in the same package can call, then the other entries. Empty if no test can get there.
pub fn traces<'a>(
    index: &Index,
    graph: &CallGraph,
    target: ThrowId,
    approaches: impl IntoIterator<Item = &'a Approach>,
) -> Vec<Trace> {
    let is_public = |method: MethodId| visibility(index, method) == Some(Visibility::Public);
    let mut found = all_traces(index, graph, target, approaches, is_public);
    found.retain(|trace| visibility(index, trace.entry()).is_some());
    found.sort_by_key(|trace| {
        let entry = trace.entry();
        (visibility(index, entry), trace.origin, trace.frames.len(), index.method(entry).is_deprecated)
    });
    if let Some(best) = found.first().map(|trace| trace.frames.len())
        && let Some(nearer) = found.iter().position(|trace| !is_public(trace.entry()) && trace.frames.len() < best)
    {
        found[1..=nearer].rotate_right(1);
    }
    found.truncate(MAX_TRACES);
    found
}

/// The traces that start at a method which `via` names, best first.
pub fn traces_via<'a>(
    index: &Index,
    graph: &CallGraph,
    target: ThrowId,
    approaches: impl IntoIterator<Item = &'a Approach>,
    via: &str,
) -> Vec<Trace> {
    let is_named = |method: MethodId| names(index, method, via) && visibility(index, method).is_some();
    let mut found = all_traces(index, graph, target, approaches, is_named);
    found.retain(|trace| is_named(trace.entry()));
    found.sort_by_key(|trace| (trace.origin, trace.frames.len()));
    found.truncate(MAX_TRACES);
    found
}

/// One trace per method that leads to the throw, up to those for which `is_final` holds.
fn all_traces<'a>(
    index: &Index,
    graph: &CallGraph,
    target: ThrowId,
    approaches: impl IntoIterator<Item = &'a Approach>,
    is_final: impl Fn(MethodId) -> bool,
) -> Vec<Trace> {
    let own = own_trace(index, target);
    let last = own.frames[0];
    let mut best = BTreeMap::from([(last.method, own)]);
    let mut offer = |frames: &[Frame], origin: TraceOrigin| {
        let trace = Trace { target, frames: frames.to_vec(), origin };
        let known = best.entry(trace.entry()).or_insert_with(|| trace.clone());
        if (origin, frames.len()) < (known.origin, known.frames.len()) {
            *known = trace;
        }
    };
    for approach in approaches.into_iter().filter(|approach| approach.target == target) {
        let frames = without_recursion(approach.callers.iter().copied().chain([last]));
        let nearest = frames.iter().rposition(|frame| is_final(frame.method)).unwrap_or(0);
        (nearest..frames.len()).for_each(|start| offer(&frames[start..], TraceOrigin::Observed));
    }
    graph.paths(last, &is_final).iter().for_each(|path| offer(path, TraceOrigin::Static));
    best.into_values().collect()
}

/// `a, b, a, c` becomes `a, c`: the inner call of a method shows the way on.
fn without_recursion(frames: impl Iterator<Item = Frame>) -> Vec<Frame> {
    let mut path: Vec<Frame> = Vec::new();
    for frame in frames {
        if let Some(earlier) = path.iter().position(|seen| seen.method == frame.method) {
            path.truncate(earlier);
        }
        path.push(frame);
    }
    path
}

/// The name by which source code calls a method: for a constructor, that of its class.
pub fn call_name(index: &Index, id: MethodId) -> &str {
    match index.method(id).kind {
        MethodKind::Method => &index.method(id).name,
        _ => simple_name(&index.owner(id).name),
    }
}

pub fn simple_name(qualified: &str) -> &str {
    qualified.rsplit('.').next().unwrap_or(qualified)
}

/// Whether `text` names the method: `parse`, `Parser.parse`, `Parser#parse(String, int)` or its full signature.
fn names(index: &Index, id: MethodId, text: &str) -> bool {
    let method = index.method(id);
    let text = text.replace('#', ".").replace("...", "[]").replace(' ', "");
    let (name, parameters) = text.split_once('(').map_or((text.as_str(), None), |(name, rest)| (name, Some(rest)));
    let is_suffix = |whole: &str, part: &str| format!(".{whole}").ends_with(&format!(".{part}"));
    let owner = &index.owner(id).name;
    let name_fits = is_suffix(&format!("{owner}.{}", method.name), name)
        || (method.kind == MethodKind::Constructor && is_suffix(owner, name));
    name_fits
        && parameters.is_none_or(|list| {
            let types: Vec<&str> = list.trim_end_matches(')').split(',').filter(|name| !name.is_empty()).collect();
            types.len() == method.parameters.len()
                && method.parameters.iter().zip(types).all(|(parameter, name)| is_suffix(&parameter.type_name, name))
        })
}
