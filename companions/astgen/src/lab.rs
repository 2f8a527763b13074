//! The warm JVM that compiles, outlines and runs programs.

use crate::program::Program;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_jvm::{Blueprint, Lost, Service};
use throwline_project::Jdk;

pub const LIBRARIES: &str = include_str!("../java/libraries.txt");
pub const WIRE: (&str, &str) = ("Wire.java", include_str!("../java/wire/Wire.java"));
const WORK_LIMIT: Duration = Duration::from_secs(300);
const RUN_LIMIT: Duration = Duration::from_secs(10);

static LAB: Blueprint = Blueprint {
    name: "astgen",
    sources: &[
        WIRE,
        ("Lab.java", include_str!("../java/lab/Lab.java")),
        ("Compilation.java", include_str!("../java/lab/Compilation.java")),
        ("Grid.java", include_str!("../java/lab/Grid.java")),
        ("Outline.java", include_str!("../java/lab/Outline.java")),
        ("Reductions.java", include_str!("../java/lab/Reductions.java")),
    ],
    libraries: LIBRARIES,
    parts: &["wire"],
    release: 17,
    main_class: "throwline.astgen.Lab",
    options: &["-Xmx1g", "-Xms256m", "-XX:TieredStopAtLevel=1", "-XX:MaxJavaStackTraceDepth=8"],
    is_confined: true,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Class,
    LocalClass,
    Field,
    Method,
    Variable,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Declaration {
    pub kind: Sort,
    /// The simple name of the class around it.
    pub owner: Option<String>,
    pub name: String,
    #[serde(rename = "isPrivate")]
    pub is_private: bool,
    pub parameters: usize,
    /// The simple name of a class's superclass.
    pub parent: Option<String>,
}

impl Declaration {
    pub fn is(&self, owner: &str, name: &str) -> bool {
        self.owner.as_deref() == Some(owner) && self.name == name
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct CompileError {
    pub file: String,
    pub line: u32,
    /// javac's key, such as `compiler.err.cant.resolve`.
    pub code: String,
    pub message: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Study {
    pub errors: Vec<CompileError>,
    pub declarations: Vec<Declaration>,
    /// Without its comments and its own layout.
    pub plain: Program,
}

/// What `p.Main.main` does. A program without one does nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Behaviour {
    pub printed: String,
    /// The exception's class.
    pub thrown: Option<String>,
}

pub struct Lab {
    service: Service,
    pub jdk: Jdk,
}

impl Lab {
    /// On `THROWLINE_JAVA_HOME`, else on the newest JDK that can be found.
    pub fn prepare(progress: &dyn Progress) -> Result<Self> {
        let jdk = match Jdk::for_helpers()? {
            Some(jdk) => jdk,
            None => Jdk::others()
                .into_iter()
                .chain(Jdk::installed())
                .max_by_key(|jdk| jdk.major)
                .map_or_else(Jdk::installed, Ok)?,
        };
        need(&jdk, LAB.release, "astgen")?;
        Ok(Self { service: Service::prepare(&LAB, &jdk, progress)?, jdk })
    }

    /// Whether each compiles.
    pub fn check(&mut self, programs: &[&Program]) -> Result<Vec<bool>> {
        self.ask(&json!({"operation": "check", "programs": programs}))
    }

    pub fn study(&mut self, program: &Program) -> Result<Study> {
        self.ask(&json!({"operation": "study", "files": program}))
    }

    /// `None` if it does not end in time, or ends the JVM.
    pub fn run(&mut self, program: &Program) -> Result<Option<Behaviour>> {
        let request = json!({"operation": "run", "files": program});
        match self.service.ask(&request, RUN_LIMIT)? {
            Ok(behaviour) => Ok(Some(behaviour)),
            Err(Lost::TimedOut(_) | Lost::Ended(_)) => Ok(None),
            Err(lost) => Err(failure(&request, &lost)),
        }
    }

    /// The programs that are one step smaller, the smallest first. Many will not compile.
    pub fn reductions(&mut self, program: &Program) -> Result<Vec<Program>> {
        #[derive(Deserialize)]
        struct Reduction {
            file: String,
            text: Option<String>,
        }
        let reduced = |Reduction { file, text }| {
            let mut files = program.0.clone();
            files.remove(&file);
            files.extend(text.map(|text| (file, text)));
            Program(files)
        };
        let found: Vec<Reduction> = self.ask(&json!({"operation": "reduce", "files": program}))?;
        Ok(found.into_iter().map(reduced).collect())
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &Value) -> Result<T> {
        self.service.ask(request, WORK_LIMIT)?.map_err(|lost| failure(request, &lost))
    }
}

fn failure(request: &Value, lost: &Lost) -> Error {
    Error::Environment(format!("throwline's Java helper failed at {}: {lost}", request["operation"]))
}

pub fn need(jdk: &Jdk, release: u32, what: &str) -> Result<()> {
    if jdk.major >= release {
        return Ok(());
    }
    Err(Error::Environment(format!(
        "{what} needs JDK {release} or later, and the one found is {}; install one, or set THROWLINE_JAVA_HOME to it",
        jdk.major
    )))
}
