//! Where in a frame's body the trace goes on: a call to the next frame, or the throw.

use super::state::State;
use super::{Executor, Inputs};
use crate::preconditions::null_check_message;
use throwline_core::body::{Call, Dispatch, Expression, Form, Node, Statement};
use throwline_core::index::{ExceptionSource, Index, MethodId, MethodKind, TargetKind, ThrowId};
use throwline_core::trace::Trace;

/// javac gives `new` no line of its own, so a frame may show one nearby.
const NEW_LINE_TOLERANCE: u32 = 3;
/// Methods that concatenation, for-each and try-with-resources call with no call in the source.
const CALLED_IMPLICITLY: [&str; 5] = ["toString", "iterator", "hasNext", "next", "close"];

#[derive(Clone)]
pub struct Goal<'a> {
    /// The places that are still to be visited. With none at all, the frame says nothing.
    pub sites: Vec<Node<'a>>,
    /// The next frame's method, if the sites call it themselves.
    pub callee: Option<MethodId>,
    /// Whether the sites are surely how the trace goes on.
    pub is_certain: bool,
    /// The target, if the sites are calls that have to raise its exception.
    pub raises: Option<&'a TargetKind>,
}

/// A state at a goal.
pub struct Arrival {
    pub state: State,
    /// `None` unless a call that the code shows enters the next frame.
    pub inputs: Option<Inputs>,
}

fn call_at(node: Node<'_>) -> Option<&Call> {
    if let Node::Expression(Expression { form: Form::Call(call), .. }) = node { Some(call) } else { None }
}

fn is_same(first: Node<'_>, second: Node<'_>) -> bool {
    match (first, second) {
        (Node::Statement(a), Node::Statement(b)) => std::ptr::eq(a, b),
        (Node::Expression(a), Node::Expression(b)) => std::ptr::eq(a, b),
        _ => false,
    }
}

impl<'a> Goal<'a> {
    /// The goal of each frame. A method that calls its own lambda, through any library, counts once.
    pub fn along(index: &'a Index, trace: &Trace) -> Vec<(MethodId, Self)> {
        let mut goals: Vec<(MethodId, Self)> = Vec::new();
        for (position, frame) in trace.frames.iter().enumerate() {
            let goal = Self::of(index, trace, position);
            if goal.is_in_lambda(index, frame.method) {
                goals.pop_if(|(method, earlier)| *method == frame.method && earlier.callee.is_none());
            }
            goals.push((frame.method, goal));
        }
        goals
    }

    fn is_in_lambda(&self, index: &'a Index, method: MethodId) -> bool {
        let Some(body) = &index.method(method).body else { return false };
        let mut found = false;
        Node::Statement(&body.code).walk(&mut |node| match node {
            Node::Expression(Expression { form: Form::Lambda(lambda), .. }) => {
                found |= self.is_within(Node::Statement(&lambda.body));
                false
            }
            _ => true,
        });
        found
    }

    fn of(index: &'a Index, trace: &Trace, position: usize) -> Self {
        let frame = trace.frames[position];
        let mut nodes = Vec::new();
        if let Some(body) = &index.method(frame.method).body {
            Node::Statement(&body.code).walk(&mut |node| {
                nodes.push(node);
                true
            });
        }
        let select =
            |test: &dyn Fn(Node<'a>) -> bool| nodes.iter().copied().filter(|node| test(*node)).collect::<Vec<_>>();
        let calls = |test: &dyn Fn(&Call) -> bool| select(&|node| call_at(node).is_some_and(test));
        let Some(next) = trace.frames.get(position + 1).map(|next| next.method) else {
            let site = index.throws.get(trace.target.0);
            let kind = site.map(|site| &site.kind);
            if let Some(name) = site.and_then(|site| site.callee()) {
                let owner = if let Some(TargetKind::Call(raising)) = kind { raising.owner.as_deref() } else { None };
                let is_owners = |call: &Call| owner.is_none() || call.owner.class_name() == owner;
                let mut sites = calls(&|call| call.line == frame.line && call.name == name && is_owners(call));
                // The targets of one line are in the order in which their calls run, and the walk finds the last first.
                let is_alike = |id: &ThrowId| {
                    let other = index.throw(*id);
                    other.method == frame.method && other.line == frame.line && Some(&other.kind) == kind
                };
                let alike: Vec<ThrowId> =
                    if sites.len() > 1 { index.throw_ids().filter(is_alike).collect() } else { Vec::new() };
                if alike.len() == sites.len()
                    && let Some(position) = alike.iter().rev().position(|id| *id == trace.target)
                {
                    sites = vec![sites[position]];
                }
                // Nothing shows when a library calls a method reference.
                if matches!(kind, Some(TargetKind::Call(raising)) if raising.source == ExceptionSource::Reference) {
                    sites.clear();
                }
                return Self { sites, callee: None, is_certain: true, raises: kind };
            }
            let is_target = |node| match (node, kind) {
                (Node::Statement(Statement::Throw(throw)), Some(TargetKind::NullCheck { message })) => {
                    null_check_message(throw) == Some(message)
                }
                (Node::Statement(Statement::Throw(throw)), _) => throw.site == Some(trace.target),
                _ => false,
            };
            return Self { sites: select(&is_target), callee: None, is_certain: true, raises: None };
        };

        let method = index.method(next);
        let enters = |call: &Call| {
            let is_overridden = |callee| call.dispatch == Dispatch::Virtual && method.overrides.contains(&callee);
            call.callee.is_some_and(|callee| callee == next || is_overridden(callee))
        };
        let references = select(&|node| match node {
            Node::Expression(expression) => {
                matches!(&expression.form, Form::Lambda(lambda) if lambda.line == frame.line && lambda.refers_to.is_some())
            }
            Node::Statement(_) => false,
        });
        let direct = calls(&|call| call.line == frame.line && enters(call));
        if !direct.is_empty() {
            return Self { sites: direct, callee: Some(next), is_certain: references.is_empty(), raises: None };
        }
        let is_near = |call: &Call| call.line.abs_diff(frame.line) <= NEW_LINE_TOLERANCE;
        let nearby = calls(&|call| call.dispatch == Dispatch::New && is_near(call) && enters(call));
        if !nearby.is_empty() {
            return Self { sites: nearby, callee: Some(next), is_certain: false, raises: None };
        }

        let is_named = !calls(&|call| call.line == frame.line && call.name == method.name).is_empty();
        let has_no_site = matches!(method.kind, MethodKind::StaticInitializer | MethodKind::InstanceInitializer)
            || (CALLED_IMPLICITLY.contains(&method.name.as_str()) && !is_named);
        let on_line = [calls(&|call| call.line == frame.line), references].concat();
        Self { sites: if has_no_site { Vec::new() } else { on_line }, callee: None, is_certain: false, raises: None }
    }

    pub fn is_within(&self, root: Node<'a>) -> bool {
        let mut found = false;
        root.walk(&mut |node| {
            found |= self.sites.iter().any(|site| is_same(*site, node));
            !found
        });
        found
    }
}

impl<'a> Executor<'a> {
    /// Whether `node` is one of the goal's sites. Each is visited once.
    pub(super) fn visits(&mut self, node: Node<'a>) -> bool {
        let Some(goal) = &mut self.goal else { return false };
        let before = goal.sites.len();
        goal.sites.retain(|site| !is_same(*site, node));
        goal.sites.len() < before
    }

    pub(super) fn arrive(&mut self, state: State, inputs: Option<Inputs>) {
        if !state.is_dead {
            self.arrivals.push(Arrival { state, inputs });
        }
    }
}
