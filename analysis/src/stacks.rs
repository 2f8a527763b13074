//! From the JVM's stack frames to the methods of the index.

use std::collections::{HashMap, HashSet};
use throwline_core::baseline::StackFrame;
use throwline_core::index::{Index, MethodId};
use throwline_core::trace::Frame;

pub struct Locator<'a> {
    index: &'a Index,
    by_class: HashMap<&'a str, Vec<MethodId>>,
}

impl<'a> Locator<'a> {
    pub fn new(index: &'a Index) -> Self {
        let mut by_class: HashMap<&str, Vec<MethodId>> = HashMap::new();
        for id in index.method_ids() {
            by_class.entry(&index.owner(id).binary_name).or_default().push(id);
        }
        Self { index, by_class }
    }

    /// The source method that holds `line`. A lambda's frame has a name of its own and is found by line alone.
    pub fn method_at(&self, class: &str, name: &str, line: u32) -> Option<MethodId> {
        let holds = |id: &MethodId| {
            let method = self.index.method(*id);
            (method.start_line..=method.end_line).contains(&line)
                && (method.name == name || name.starts_with("lambda$"))
        };
        let span = |id: &MethodId| self.index.method(*id).end_line - self.index.method(*id).start_line;
        self.by_class.get(class)?.iter().copied().filter(holds).min_by_key(span)
    }

    /// The main-source frames of `stack`, outermost first. They begin after the nearest test code,
    /// which may be a callback, and skip library code.
    pub fn main_frames(&self, stack: &[StackFrame], test_classes: &HashSet<String>) -> Vec<Frame> {
        let locate = |frame: &StackFrame| {
            self.method_at(&frame.class, &frame.method, frame.line).map(|method| Frame { method, line: frame.line })
        };
        let mut frames: Vec<Frame> =
            stack.iter().take_while(|frame| !test_classes.contains(&frame.class)).filter_map(locate).collect();
        frames.reverse();
        frames
    }
}
