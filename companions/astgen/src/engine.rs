//! The refactoring engines under test. Each real one is a JVM that starts once, and again after a hang or a crash.

use crate::lab::{LIBRARIES, WIRE, need};
use crate::program::Program;
use crate::refactoring::{Kind, Refactoring};
use serde::Deserialize;
use serde_json::json;
use std::str::FromStr;
use std::time::Duration;
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_jvm::{Blueprint, Lost, Service};
use throwline_project::Jdk;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Changed(Program),
    /// With a warning or an error, of which this is the gravest.
    Refused(String),
    /// Its first line names the exception and where it arose.
    Crashed(String),
    Hung,
}

pub trait Engine {
    fn name(&self) -> &str;
    fn version(&self) -> &str;
    fn offers(&self, kind: Kind) -> bool;
    /// Fails only if the engine cannot be started.
    fn refactor(&mut self, program: &Program, refactoring: &Refactoring) -> Result<Reply>;
}

static ECLIPSE: Blueprint = Blueprint {
    name: "eclipse",
    sources: &[
        WIRE,
        ("EclipseMain.java", include_str!("../java/eclipse/EclipseMain.java")),
        ("Refactorings.java", include_str!("../java/eclipse/Refactorings.java")),
        ("Workspace.java", include_str!("../java/eclipse/Workspace.java")),
    ],
    libraries: LIBRARIES,
    parts: &["wire", "eclipse"],
    release: 21,
    main_class: "throwline.astgen.EclipseMain",
    options: &["-Xmx1g", "-Xms256m", "-XX:TieredStopAtLevel=1"],
    is_confined: false,
};

static OPENREWRITE: Blueprint = Blueprint {
    name: "openrewrite",
    sources: &[WIRE, ("RewriteMain.java", include_str!("../java/rewrite/RewriteMain.java"))],
    parts: &["wire", "rewrite"],
    main_class: "throwline.astgen.RewriteMain",
    ..ECLIPSE
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EngineName {
    Eclipse,
    OpenRewrite,
}

impl EngineName {
    pub const ALL: [Self; 2] = [Self::Eclipse, Self::OpenRewrite];

    /// With the artifact whose version is the engine's.
    fn blueprint(self) -> (&'static Blueprint, &'static str) {
        match self {
            Self::Eclipse => (&ECLIPSE, ":org.eclipse.jdt.core.manipulation:"),
            Self::OpenRewrite => (&OPENREWRITE, ":rewrite-java:"),
        }
    }

    pub(crate) fn offers(self, kind: Kind) -> bool {
        self == Self::Eclipse || kind.is_rename()
    }

    /// Fetches it on first use. A refactoring may take up to `limit`.
    pub(crate) fn prepare(self, jdk: &Jdk, limit: Duration, progress: &dyn Progress) -> Result<Box<dyn Engine>> {
        let (blueprint, _) = self.blueprint();
        need(jdk, blueprint.release, blueprint.name)?;
        Ok(Box::new(Hosted { name: self, service: Service::prepare(blueprint, jdk, progress)?, limit }))
    }
}

impl FromStr for EngineName {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        Self::ALL.into_iter().find(|any| any.blueprint().0.name == text).ok_or("choose eclipse or openrewrite".into())
    }
}

struct Hosted {
    name: EngineName,
    service: Service,
    limit: Duration,
}

impl Engine for Hosted {
    fn name(&self) -> &str {
        self.name.blueprint().0.name
    }

    fn version(&self) -> &str {
        LIBRARIES.split_once(self.name.blueprint().1).and_then(|(_, rest)| rest.split(' ').next()).unwrap_or_default()
    }

    fn offers(&self, kind: Kind) -> bool {
        self.name.offers(kind)
    }

    fn refactor(&mut self, program: &Program, refactoring: &Refactoring) -> Result<Reply> {
        let mut request = json!(refactoring);
        request["files"] = json!(program);
        Ok(match self.service.ask(&request, self.limit)? {
            Ok(reply) => reply,
            Err(Lost::TimedOut(_)) => Reply::Hung,
            Err(lost) => Reply::Crashed(lost.to_string()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::Lab;
    use crate::tree::just;
    use throwline_core::progress::Silent;

    fn program(code: &'static str) -> Program {
        Program::of(&just(code).get(0).unwrap())
    }

    #[test]
    fn an_engine_that_throws_hangs_or_exits_gets_a_verdict_and_goes_on() {
        const SOURCE: &str = r#"package throwline.astgen;
            public class Moody { public static void main(String[] arguments) throws Exception { Wire.serve(arguments, request -> {
                switch (request.get("name").getAsString()) {
                    case "sleeps" -> Thread.sleep(600_000);
                    case "exits" -> System.exit(1);
                    case "fails" -> throw new IllegalStateException("why");
                }
                return java.util.Map.of("changed", request.get("files"));
            }); } }"#;
        static MOODY: Blueprint = Blueprint {
            name: "moody",
            sources: &[WIRE, ("Moody.java", SOURCE)],
            parts: &["wire"],
            release: 17,
            main_class: "throwline.astgen.Moody",
            ..ECLIPSE
        };
        let service = Service::prepare(&MOODY, &Jdk::installed().unwrap(), &Silent).unwrap();
        let (mut engine, program) =
            (Hosted { name: EngineName::Eclipse, service, limit: Duration::from_secs(5) }, program("class A {}"));
        let mut reply =
            |name: &str| engine.refactor(&program, &format!("rename-class A {name}").parse().unwrap()).unwrap();

        assert_eq!(reply("sleeps"), Reply::Hung);
        assert!(matches!(reply("exits"), Reply::Crashed(detail) if detail.starts_with("the JVM ended\n")));
        assert!(
            matches!(reply("fails"), Reply::Crashed(detail) if detail.contains("Exception in throwline.astgen.Moody.") && detail.ends_with("\nwhy"))
        );
        assert_eq!(reply("B"), Reply::Changed(program.clone()));
    }

    #[test]
    fn needs_jdk_21_each_engine_does_each_plain_refactoring_that_it_offers() {
        let program = program(
            "class Base {} class A extends Base { int f = 1; static class Inner {} int m(int x) { return x + 1; }
               int k() { int y = 2; return /*[*/y/*]*/ * m(f); } int low() { return 3; } } class B extends A {}
             public class Main { public static void main(String[] args) { System.out.println(new B().k() + new B().low()); } }",
        );
        let lab = Lab::prepare(&Silent).unwrap();
        let engines = EngineName::ALL.map(|name| name.prepare(&lab.jdk, Duration::from_secs(300), &Silent).unwrap());
        let mut jury = crate::oracles::Jury { lab, engines: engines.into() };
        let mut subject = crate::oracles::Subject::new(program.clone(), jury.lab.study(&program).unwrap());
        let all = "rename-class A C, rename-field A.f g, rename-method A.m n, encapsulate-field A.f, change-signature A.m z, \
                   move-to-top Inner, pull-up A.m, push-down A.low, extract-method n, extract-variable z, inline-method A.m, inline-variable";
        for refactoring in all.split(", ").map(|text| text.parse::<Refactoring>().unwrap()) {
            let verdicts = jury.judge(&mut subject, &refactoring, None).unwrap();

            assert_eq!(verdicts.len(), if refactoring.kind.is_rename() { 2 } else { 1 });
            for (_, verdict) in verdicts {
                assert!(
                    matches!(verdict.reply, Reply::Changed(_)) && verdict.failure.is_none(),
                    "{refactoring}: {verdict:?}"
                );
            }
        }
    }
}
