//! What a test class offers its tests: its fields as its set-up leaves them, and its helper methods.

use super::members::{Role, has_any, static_member};
use crate::catalog::{Catalog, ClassId, MemberId, Origin, Scope, Sources, package_of};
use crate::executor::Executor;
use std::collections::BTreeMap;
use throwline_analysis::words::{last_name, without_impl};
use throwline_core::Result;
use throwline_core::index::Access;
use throwline_jvm::{ClassInfo, MemberInfo};

/// On a member, these mean that a framework has a hand in the set-up.
const OF_FRAMEWORKS: [&str; 9] =
    ["Autowired", "ClassRule", "Inject", "MockBean", "MockitoBean", "Parameter", "RegisterExtension", "Rule", "Value"];
/// On a class, these leave the set-up alone.
const HARMLESS: [&str; 7] =
    ["ActiveProfiles", "DisplayName", "DisplayNameGeneration", "Tag", "TestInstance", "TestMethodOrder", "Timeout"];

impl Catalog {
    pub(super) fn load_fixtures(&mut self, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        self.mocks.main_names = sources.main.iter().map(|class| without_impl(last_name(class)).to_owned()).collect();
        let mut names = Vec::from_iter(sources.test_classes.keys().chain(&sources.fixtures).map(String::as_str));
        names.sort_unstable();
        if names.is_empty() {
            return Ok(());
        }
        let described: BTreeMap<&str, Option<ClassInfo>> =
            names.iter().copied().zip(executor.describe(&names, true)?).collect();
        for name in names.iter().filter(|name| sources.test_classes.get(**name) == Some(&true)) {
            let Some(mut members) = plainly_set_up_members(name, &described) else { continue };
            // Mockito fills a static field anew for each test, so it serves as any other.
            for member in members.iter_mut().filter(|member| has_any(&member.annotations, &["InjectMocks", "Mock"])) {
                member.is_static = false;
            }
            let holds_subject = |member: &MemberInfo| {
                !member.key.contains('(') && !member.is_static && is_named_after(name, &member.result.class)
            };
            if !members.iter().any(holds_subject) && !sources.main.iter().any(|class| is_test_of(name, class)) {
                continue;
            }
            let (class, scope) = (self.name(name), Scope::TestClass((*name).into()));
            let fixture = self.add_special(class, static_member("<fixture>()", name), Role::Fixture, executor);
            self.set_scope(fixture, scope.clone());
            for mut member in members {
                let role = match member.key.split_once('(') {
                    None if !member.is_static || sources.may_use(&member.key) => {
                        Role::FixtureField { is_mock: has_any(&member.annotations, &["Mock"]) }
                    }
                    Some((method, _)) if self.is_helper(&member) && sources.may_use(method) => Role::Helper,
                    _ => continue,
                };
                let is_helper = role == Role::Helper;
                // A static field is read through the test's object too, so that the set-up has run by then.
                let is_constant = !is_helper && std::mem::take(&mut member.is_static);
                let member = self.add_special(class, member, role, executor);
                self.set_scope(member, scope.clone());
                if is_helper {
                    self.mocks.helpers.push((fixture, member));
                } else if is_constant {
                    self.mocks.constants.push((fixture, member));
                } else {
                    self.mocks.fixture_fields.push((fixture, member));
                }
            }
        }
        self.load_pending(executor, sources)
    }

    pub fn forget_fixture(&mut self, fixture: MemberId) {
        self.set_scope(fixture, Scope::Nowhere);
        for members in [&mut self.mocks.fixture_fields, &mut self.mocks.helpers, &mut self.mocks.constants] {
            members.retain(|(owner, _)| *owner != fixture);
        }
    }

    /// A method that makes one of the project's objects.
    fn is_helper(&self, method: &MemberInfo) -> bool {
        let result = self.class_named(&method.result.class);
        method.annotations.is_empty()
            && !method.key.starts_with('<')
            && result.is_some_and(|class| self.class(class).origin == Origin::Main)
    }

    /// The test classes that are about this class and hold an object of it.
    pub fn own_fixtures(&self, class: ClassId) -> Vec<&str> {
        let name_of = |(fixture, _): (MemberId, MemberId)| &*self.class(self.member(fixture).owner).name;
        let holders = self.subjects_in_fixtures(class).into_iter().map(name_of);
        holders.filter(|test_class| is_test_of(test_class, &self.class(class).name)).collect()
    }

    /// The fields of test classes that hold a real `wanted`, in the classes that are named after what they hold.
    pub fn subjects_in_fixtures(&self, wanted: ClassId) -> Vec<(MemberId, MemberId)> {
        let is_subject = |(_, field): &&(MemberId, MemberId)| {
            let field = self.member(*field);
            let (owner, held) = (&self.class(field.owner).name, &self.class(field.result).name);
            // A field may have the type of an interface, and its class the name of the implementation.
            let may_hold = self.is_a(field.result, wanted)
                || (self.is_a(wanted, field.result) && is_named_after(owner, &self.class(wanted).name));
            !field.role.is_mock() && may_hold && is_named_after(owner, held) && !self.tests_another(owner, held)
        };
        self.mocks.fixture_fields.iter().filter(is_subject).copied().collect()
    }

    /// Whether the test class only begins with the name of `class`, as `ProductServiceTest` does with `Product`.
    pub fn tests_another(&self, test_class: &str, class: &str) -> bool {
        let own = without_impl(last_name(test_class).trim_end_matches("Tests").trim_end_matches("Test"));
        self.mocks.main_names.contains(own) && !own.ends_with(without_impl(last_name(class)))
    }
}

/// Whether the class is the one that the test class is about, as far as its name tells.
pub fn is_test_of(test_class: &str, class: &str) -> bool {
    last_name(test_class).trim_start_matches("Test").starts_with(without_impl(last_name(class)))
}

/// Whether the class's name is any part of the test class's, as that of an interface is of its implementation's.
fn is_named_after(test_class: &str, class: &str) -> bool {
    !class.starts_with("java.") && last_name(test_class).contains(without_impl(last_name(class)))
}

/// A test class's own and inherited members, if nothing but Mockito and their own methods set it up, as the search can too.
fn plainly_set_up_members(class: &str, described: &BTreeMap<&str, Option<ClassInfo>>) -> Option<Vec<MemberInfo>> {
    let own = described.get(class)?.as_ref()?;
    let mut members = own.members.clone();
    let mut lineage = vec![own];
    for name in own.supertypes.iter().take_while(|name| *name != "java.lang.Object") {
        let parent = described.get(name.as_str())?.as_ref()?;
        let least = if package_of(name) == package_of(class) { Access::Package } else { Access::Protected };
        for member in parent.members.iter().filter(|member| member.access >= least) {
            if members.iter().all(|known| known.key != member.key) {
                members.push(member.clone());
            }
        }
        lineage.push(parent);
    }
    // Spring's runners start nothing for a class that names no context.
    let is_harmless = |annotation: &String| {
        ["Mockito", "SpringExtension", "SpringRunner"].iter().any(|runner| annotation.contains(runner))
            || has_any(std::slice::from_ref(annotation), &HARMLESS)
    };
    let is_plain = |member: &MemberInfo| {
        let class = &member.result.class;
        let is_harmless_rule = class.starts_with("org.mockito.")
            || class == "org.junit.rules.ExpectedException"
            || (class == "org.junit.rules.TemporaryFolder" && !member.is_static);
        // The search gives a folder to each test, but none to a whole class.
        let has_shared_folder = member.is_static && has_any(&member.annotations, &["TempDir"]);
        is_harmless_rule || !(has_shared_folder || has_any(&member.annotations, &OF_FRAMEWORKS))
    };
    let is_set_up_plainly =
        |info: &&ClassInfo| info.annotations.iter().all(is_harmless) && info.members.iter().all(is_plain);
    if lineage.iter().all(is_set_up_plainly) { Some(members) } else { None }
}
