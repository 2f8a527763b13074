//! The ways from a method that a test can call to a throw: as tests were seen to go, else along
//! the static call graph.

use std::collections::{BTreeMap, VecDeque};
use throwline_core::baseline::Approach;
use throwline_core::index::{Access, Index, MethodId, MethodKind, ThrowId, TypeKind};
use throwline_core::trace::{Frame, Trace, TraceOrigin};

/// A longer static path is not followed.
pub const MAX_STATIC_FRAMES: usize = 10;
/// The shortest path through a method may be one that no input takes, so a few are kept.
const PATHS_PER_METHOD: usize = 3;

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
        Access::Private => {
            if method.access == Access::Public && method.kind == MethodKind::Method && !method.is_static {
                Some(Visibility::ThroughSupertype)
            } else {
                None
            }
        }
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

    pub fn callers(&self, method: MethodId) -> &[Frame] {
        &self.callers[method.0]
    }

    /// The shortest paths to `last` from each method. The search stops at methods for which `is_final` holds.
    fn paths(&self, last: Frame, is_final: impl Fn(MethodId) -> bool) -> Vec<Vec<Frame>> {
        let mut visits: BTreeMap<MethodId, usize> = BTreeMap::new();
        let mut queue = VecDeque::from([vec![last]]);
        let mut paths = Vec::new();
        while let Some(path) = queue.pop_front() {
            if !is_final(path[0].method) && path.len() < MAX_STATIC_FRAMES {
                for caller in &self.callers[path[0].method.0] {
                    let visited = visits.entry(caller.method).or_default();
                    if *visited < PATHS_PER_METHOD && path.iter().all(|frame| frame.method != caller.method) {
                        *visited += 1;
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

/// The traces from the nearest public methods, or from those that `via` names, and from the methods
/// on the way that a test can call. Public entries go first, then observed paths, then short ones.
pub fn ranked<'a>(
    index: &Index,
    graph: &CallGraph,
    target: ThrowId,
    approaches: impl IntoIterator<Item = &'a Approach>,
    via: Option<&str>,
) -> Vec<Trace> {
    let is_entry =
        |method: MethodId| visibility(index, method).is_some() && via.is_none_or(|via| names(index, method, via));
    let is_final =
        |method: MethodId| is_entry(method) && (via.is_some() || visibility(index, method) == Some(Visibility::Public));
    let last = own_trace(index, target).frames[0];

    let mut origins = BTreeMap::from([(vec![last], TraceOrigin::Direct)]);
    for approach in approaches.into_iter().filter(|approach| approach.target == target) {
        let frames = without_recursion(approach.callers.iter().copied().chain([last]));
        let nearest = frames.iter().rposition(|frame| is_final(frame.method)).unwrap_or(0);
        for start in nearest..frames.len() {
            origins.entry(frames[start..].to_vec()).or_insert(TraceOrigin::Observed);
        }
    }
    for path in graph.paths(last, is_final) {
        origins.entry(path).or_insert(TraceOrigin::Static);
    }

    let traces = origins.into_iter().map(|(frames, origin)| Trace { target, frames, origin });
    let mut traces: Vec<Trace> = traces.filter(|trace| is_entry(trace.entry())).collect();
    traces.sort_by_key(|trace| {
        (visibility(index, trace.entry()), trace.origin, trace.frames.len(), index.method(trace.entry()).is_deprecated)
    });
    traces
}

/// What `accept` makes of up to `count` of the `ranked` traces, each with another entry. After the
/// best comes a shorter one if there is any, since a test in the same package may start nearer.
pub fn pick<T>(index: &Index, ranked: &[Trace], count: usize, accept: &mut dyn FnMut(&Trace) -> Option<T>) -> Vec<T> {
    let mut waiting: VecDeque<&Trace> = ranked.iter().collect();
    let mut picked = Vec::new();
    while picked.len() < count
        && let Some(trace) = waiting.pop_front()
    {
        let Some(accepted) = accept(trace) else { continue };
        picked.push(accepted);
        waiting.retain(|other| other.entry() != trace.entry());
        let is_nearer = |other: &&Trace| {
            visibility(index, other.entry()) == Some(Visibility::Package) && other.frames.len() < trace.frames.len()
        };
        if let Some(nearer) = waiting.iter().position(is_nearer)
            && picked.len() == 1
        {
            waiting.make_contiguous()[..=nearer].rotate_right(1);
        }
    }
    picked
}

/// `a, b, a, c` becomes `a, c`: the inner call of a method shows the way on.
pub fn without_recursion(frames: impl Iterator<Item = Frame>) -> Vec<Frame> {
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
pub fn names(index: &Index, id: MethodId, text: &str) -> bool {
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
