//! The tests that are offered for one throw, best first. One that fails gives way to the next.

use crate::attempts::AttemptLog;
use crate::candidate::Draft;
use crate::finish::Finish;
use crate::rejection::{Fault, Rejection};
use crate::target::Target;
use std::collections::{BTreeSet, VecDeque};
use throwline_core::index::ThrowId;
use throwline_core::term::Kind;
use throwline_core::verdict::Verdict;

/// One way to write a test's calls. Its drafts differ only in what they assert.
pub(crate) struct Form {
    drafts: VecDeque<Draft>,
    /// What made the drafts, unless they are a model's own words.
    finish: Option<Finish>,
}

impl Form {
    pub fn finished(finish: Finish) -> Self {
        Self { drafts: finish.drafts().into(), finish: Some(finish) }
    }

    pub fn as_written(draft: Draft) -> Self {
        Self { drafts: [draft].into(), finish: None }
    }

    /// Makes the drafts check no more of the message than this other one shares. Returns whether that changed them.
    fn allow_message(&mut self, message: String) -> bool {
        let Some(finish) = &mut self.finish else { return false };
        let before = finish.drafts();
        finish.other_messages.push(message);
        let after = finish.drafts();
        let has_changed = after != before;
        if has_changed {
            self.drafts = after.into();
        }
        has_changed
    }
}

pub(crate) struct Proposal {
    pub target: ThrowId,
    /// None is empty.
    forms: VecDeque<Form>,
    /// The static fields, other than final ones, on which the throw's condition depends.
    pub static_conditions: BTreeSet<String>,
    /// The first draft has passed every check but that with its class.
    pub has_passed: bool,
    pub has_suppressions: bool,
    pub nearest: Verdict,
}

impl Proposal {
    pub fn new(target: &Target, forms: Vec<Form>) -> Self {
        let mut static_conditions = BTreeSet::new();
        target.own_guard.condition().contains(&mut |term| {
            if let Kind::Field { object: None, field } = term.kind()
                && !field.is_final
            {
                static_conditions.insert(format!("{}.{}", field.owner.class_name().unwrap_or_default(), field.name));
            }
            false
        });
        Self { static_conditions, ..Self::untried(target.id, forms) }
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
    pub fn draft(&mut self) -> Option<&mut Draft> {
        self.forms.front_mut()?.drafts.front_mut()
    }

    pub fn has_draft(&self) -> bool {
        !self.forms.is_empty()
    }

    pub fn reject(&mut self, rejection: Rejection, log: &mut AttemptLog) {
        let Rejection { verdict, fault } = rejection;
        let Some(form) = self.forms.front_mut() else { return };
        log.candidate(&form.drafts[0].source, &verdict);
        match fault {
            Fault::Calls => self.forms.clear(),
            Fault::Message(message) if form.allow_message(message.clone()) => {}
            _ if verdict.compiled() && form.drafts.len() > 1 => drop(form.drafts.pop_front()),
            _ => drop(self.forms.pop_front()),
        }
        (self.has_passed, self.has_suppressions) = (false, false);
        self.nearest = verdict.max(self.nearest.clone());
    }
}
