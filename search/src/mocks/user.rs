//! The signed-in user, for code that asks Spring Security's static holder. `SignedInUser.java` runs these steps.

use super::members::{Role, static_member, type_use};
use crate::builder::Builder;
use crate::catalog::{Catalog, Input, Sources};
use crate::executor::Executor;
use crate::goal::SECURITY_HOLDER;
use crate::program::{Action, Argument};
use crate::values::pick;
use throwline_core::Result;
use throwline_core::literal::Literal;
use throwline_jvm::MemberInfo;

const USUAL_ROLE: &str = "ROLE_USER";

impl Catalog {
    /// Does nothing for a project without Spring Security.
    pub fn load_sign_in(&mut self, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        let holder = self.name(SECURITY_HOLDER);
        self.load_pending(executor, sources)?;
        if self.class(holder).info.is_none() {
            return Ok(());
        }
        // The shrinker tries a parameter's name as its value.
        let sign_in = MemberInfo {
            parameters: vec![type_use("java.lang.Object"), type_use("java.lang.String")],
            parameter_names: vec!["user".into(), USUAL_ROLE.into()],
            ..static_member("<signIn>()", "void")
        };
        let as_user = self.add_special(holder, sign_in, Role::SignIn, executor);
        let as_nobody = self.add_special(holder, static_member("<anonymous>()", "void"), Role::Anonymous, executor);
        self.mocks.sign_ins = Some((as_user, as_nobody));
        Ok(())
    }
}

impl Builder<'_> {
    /// Mostly signs a user in, if the way to the throw asks for one and the program has none.
    pub fn sign_in(&mut self) {
        let (catalog, goal) = (self.catalog, self.goal);
        let Some((as_user, as_nobody)) = catalog.mocks.sign_ins else { return };
        let has_user = self.steps.iter().any(|step| step.role(catalog).is_sign_in());
        if !goal.clues.reads_user || has_user || self.chance(15) {
            return;
        }
        if self.chance(15) {
            self.push(Action::Use(as_nobody), Vec::new());
            return;
        }
        let classes = goal.clues.result_classes.get("getPrincipal").map_or(&[][..], Vec::as_slice);
        let principal = pick(classes, self.rng).and_then(|class| self.present(&Input::of(*class)));
        let mut roles: Vec<&str> = vec![USUAL_ROLE];
        roles.extend(goal.dictionary.texts.iter().map(|text| &**text).filter(|text| text.starts_with("ROLE_")));
        let role = roles[self.rng.usize(..roles.len())];
        let text = |text: &str| Argument::Literal(Literal::Text(text.into()));
        self.push(Action::Use(as_user), vec![principal.unwrap_or(text("user")), text(role)]);
    }
}
