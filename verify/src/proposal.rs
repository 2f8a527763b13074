//! The tests that are offered for one throw, best first. One that fails gives way to the next.

use crate::attempt_log::AttemptLog;
use crate::rejection::{Fault, Rejection};
use std::collections::{BTreeSet, VecDeque};
use throwline_analysis::style::{Draft, TestParts};
use throwline_core::guard::Guard;
use throwline_core::index::ThrowId;
use throwline_core::term::Kind;
use throwline_core::verdict::{Thrown, Verdict};

/// One way to write a test's calls. Its drafts differ only in what they assert.
pub struct Form {
    drafts: VecDeque<Draft>,
    /// What made the drafts, unless they are a model's own words.
    parts: Option<TestParts>,
}

impl Form {
    pub fn of_parts(parts: TestParts) -> Self {
        Self { drafts: parts.drafts().into(), parts: Some(parts) }
    }

    pub fn as_written(draft: Draft) -> Self {
        Self { drafts: [draft].into(), parts: None }
    }

    /// Makes the drafts check no more than this other exception shares. Returns whether that changed them.
    fn allow(&mut self, other: &Thrown) -> bool {
        self.redraft(|parts| parts.allow(other))
    }

    /// Returns whether the drafts are now different.
    fn redraft(&mut self, change: impl FnOnce(&mut TestParts)) -> bool {
        let Some(parts) = &mut self.parts else { return false };
        let before = parts.drafts();
        change(parts);
        let after = parts.drafts();
        let has_changed = after != before;
        if has_changed {
            self.drafts = after.into();
        }
        has_changed
    }
}

pub struct Proposal {
    pub(crate) target: ThrowId,
    /// None is empty.
    forms: VecDeque<Form>,
    /// The static fields, other than final ones, on which the throw's condition depends.
    pub(crate) static_conditions: BTreeSet<String>,
    /// The first draft has passed every check but that with its class.
    pub(crate) has_passed: bool,
    pub(crate) has_suppressions: bool,
    pub(crate) nearest: Verdict,
}

impl Proposal {
    /// `own_guard` is the target's guard within its own method.
    pub fn new(target: ThrowId, own_guard: &Guard, forms: Vec<Form>) -> Self {
        let mut static_conditions = BTreeSet::new();
        own_guard.condition().contains(&mut |term| {
            if let Kind::Field { object: None, field } = term.kind()
                && !field.is_final
            {
                static_conditions.insert(format!("{}.{}", field.owner.class_name().unwrap_or_default(), field.name));
            }
            false
        });
        Self { static_conditions, ..Self::untried(target, forms) }
    }

    /// For a test that only has to be confirmed together with its class.
    pub fn passed_alone(target: ThrowId, draft: Draft) -> Self {
        Self { has_passed: true, ..Self::untried(target, vec![Form::as_written(draft)]) }
    }

    fn untried(target: ThrowId, forms: Vec<Form>) -> Self {
        Self {
            target,
            forms: forms.into_iter().filter(|form| !form.drafts.is_empty()).collect(),
            static_conditions: BTreeSet::new(),
            has_passed: false,
            has_suppressions: false,
            nearest: Verdict::NoCode { out_of_tokens: false },
        }
    }

    /// The best that is left.
    pub(crate) fn draft(&mut self) -> Option<&mut Draft> {
        self.forms.front_mut()?.drafts.front_mut()
    }

    pub(crate) fn has_draft(&self) -> bool {
        !self.forms.is_empty()
    }

    pub(crate) fn reject(&mut self, rejection: Rejection, log: &mut AttemptLog) {
        let Rejection { verdict, fault } = rejection;
        let Some(form) = self.forms.front_mut() else { return };
        log.candidate(&form.drafts[0].source, &verdict);
        match fault {
            Fault::Check(thrown) if form.allow(&thrown) => {}
            Fault::Calls => self.forms.clear(),
            // The set-up of its `@Nested` class, which no search has run, may be what fails it.
            _ if verdict.compiled() && form.redraft(TestParts::leave_group) => {}
            // It may be the check of a getter that does not compile, and not the calls.
            _ if !verdict.compiled() && form.redraft(TestParts::forget_getters) => {}
            _ if verdict.compiled() && form.drafts.len() > 1 => drop(form.drafts.pop_front()),
            _ => drop(self.forms.pop_front()),
        }
        (self.has_passed, self.has_suppressions) = (false, false);
        self.nearest = verdict.max(self.nearest.clone());
    }
}
