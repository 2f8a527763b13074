//! The signed-in user, for code that asks Spring Security's static holder. `SignedInUser.java` runs these steps.

use super::members::{Role, static_member, type_use};
use crate::builder::Builder;
use crate::catalog::{Catalog, Input, MemberId, Sources};
use crate::executor::Executor;
use crate::goal::{AUTHENTICATION, SECURITY_HOLDER};
use crate::program::{Action, Argument};
use crate::values::pick;
use throwline_core::Result;
use throwline_core::literal::Literal;
use throwline_jvm::MemberInfo;

const USUAL_ROLE: &str = "ROLE_USER";

/// The ways in which a program can fill Spring Security's holder.
#[derive(Clone, Copy)]
pub struct SignIns {
    as_user: MemberId,
    as_nobody: MemberId,
    /// It takes a whole `Authentication`, for code that casts that to a class of its own.
    pub with_own_token: MemberId,
}

impl Catalog {
    /// Does nothing for a project without Spring Security.
    pub fn load_sign_in(&mut self, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        let holder = self.name(SECURITY_HOLDER);
        self.name(AUTHENTICATION);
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
        let authenticate = MemberInfo {
            parameters: vec![type_use(AUTHENTICATION)],
            parameter_names: vec!["authentication".into()],
            ..static_member("<authenticate>()", "void")
        };
        let with_own_token = self.add_special(holder, authenticate, Role::SignIn, executor);
        self.mocks.sign_ins = Some(SignIns { as_user, as_nobody, with_own_token });
        Ok(())
    }
}

impl Builder<'_> {
    /// Mostly signs a user in, if the way to the throw asks for one and the program has none.
    pub fn sign_in(&mut self) {
        let (catalog, goal) = (self.catalog, self.goal);
        let Some(SignIns { as_user, as_nobody, with_own_token }) = catalog.mocks.sign_ins else { return };
        let has_user = self.steps.iter().any(|step| step.role(catalog).is_sign_in());
        if !goal.clues.reads_user || has_user || self.chance(15) {
            return;
        }
        if self.chance(15) {
            self.push(Action::Use(as_nobody), Vec::new());
            return;
        }
        // The code may only test for the class, so the usual token stays an option.
        if let Some(class) = pick(&goal.clues.token_classes, self.rng)
            && self.chance(80)
            && let Some(token) = self.present(&Input::of(*class))
        {
            self.push(Action::Use(with_own_token), vec![token]);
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
