//! Small classes for code that reflects. A person who tests such code declares a class with the one trait that matters, and does
//! not borrow whichever class happens to have it. A test that names one of these declares it in its own class.

use crate::catalog::Sources;
use crate::stubs::Compile;
use throwline_analysis::style::STUB_MESSAGE;
use throwline_analysis::words::{last_name, mentions};
use throwline_core::Result;
use throwline_core::index::Index;

/// Holds them during the search.
const OUTER_CLASS: &str = "throwline.samples.ThrowlineSamples";
/// Code that mentions one of these looks into the classes that it is given.
const SIGNS_OF_REFLECTION: &str = "Constructor Field Introspector Method getConstructor getDeclaredConstructor getDeclaredField \
    getDeclaredFields getDeclaredMethod getField getMethod newInstance";

pub struct Sample {
    pub name: &'static str,
    /// What is special about it, in words that can follow "throws when".
    pub oddity: Option<&'static str>,
    modifiers: &'static str,
    /// Its members. `FAIL` stands for a statement that throws.
    body: &'static str,
}

/// The plainest first.
pub const SAMPLES: [Sample; 8] = [
    Sample {
        name: "PlainBean",
        oddity: None,
        modifiers: "public static",
        body: "private String name;

public String getName() {
    return name;
}

public void setName(String name) {
    this.name = name;
}",
    },
    Sample {
        name: "WithoutDefaultConstructor",
        oddity: Some("ClassHasNoDefaultConstructor"),
        modifiers: "public static",
        body: "public WithoutDefaultConstructor(String name) {
}",
    },
    Sample { name: "AbstractBean", oddity: Some("ClassIsAbstract"), modifiers: "public abstract static", body: "" },
    Sample {
        name: "WithPrivateConstructor",
        oddity: Some("ConstructorIsPrivate"),
        modifiers: "public static final",
        body: "private WithPrivateConstructor() {
}",
    },
    Sample {
        name: "WithFailingConstructor",
        oddity: Some("ConstructorThrows"),
        modifiers: "public static",
        body: "public WithFailingConstructor() {
    FAIL
}",
    },
    Sample {
        name: "WithFinalField",
        oddity: None,
        modifiers: "public static",
        body: "private final String name = \"name\";

public String getName() {
    return name;
}",
    },
    Sample {
        name: "WithPrivateMethod",
        oddity: Some("MethodIsPrivate"),
        modifiers: "public static",
        body: "private void run() {
}",
    },
    Sample {
        name: "WithFailingAccessors",
        oddity: Some("InvokedMethodThrows"),
        modifiers: "public static",
        body: "public String getName() {
    FAIL
}

public void setName(String name) {
    FAIL
}",
    },
];

impl Sample {
    /// The sample that has this binary name during the search.
    pub fn named(class: &str) -> Option<&'static Self> {
        let name = class.strip_prefix(OUTER_CLASS)?.strip_prefix('$')?;
        SAMPLES.iter().find(|sample| sample.name == name)
    }

    pub fn binary_name(&self) -> String {
        format!("{OUTER_CLASS}${}", self.name)
    }

    pub fn declaration(&self) -> String {
        let body = self.body.replace("FAIL", &format!("throw new IllegalStateException(\"{STUB_MESSAGE}\");"));
        let lines: String =
            body.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("    {line}\n") }).collect();
        format!("{} class {} {{\n{lines}}}", self.modifiers, self.name)
    }
}

/// Compiles the samples and adds them to the tests' own classes, if the module reflects.
pub fn add_to(sources: &mut Sources, index: &Index, compile: &mut Compile) -> Result<()> {
    let reflects = |code: &str| SIGNS_OF_REFLECTION.split(' ').any(|sign| mentions(code, sign));
    // Those words are in messages and comments too, so only code that also names a class's type counts.
    let takes_class = |code: &str| code.contains("Class<") || code.contains("getClass()") || code.contains(".invoke(");
    if !index.method_ids().map(|id| &index.method(id).source).any(|code| reflects(code) && takes_class(code)) {
        return Ok(());
    }
    // In a test class, a sample would hide a class of the same name.
    let is_taken = |name: &str| sources.main.iter().chain(&sources.test).any(|class| last_name(class) == name);
    let samples: Vec<&Sample> = SAMPLES.iter().filter(|sample| !is_taken(sample.name)).collect();
    let members: Vec<String> = samples.iter().map(|sample| sample.declaration()).collect();
    let (package, class) = OUTER_CLASS.rsplit_once('.').unwrap_or_default();
    let source = format!("package {package};\npublic class {class} {{\n{}\n}}", members.join("\n"));
    if compile(OUTER_CLASS, &source)?.is_empty() {
        for sample in samples {
            sources.test.insert(sample.binary_name());
            sources.fixtures.insert(sample.binary_name());
        }
    }
    Ok(())
}
