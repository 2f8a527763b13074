//! From the executions of a build to its modules.

use super::report::{Execution, Goal};
use super::{compiler, surefire};
use crate::paths::distinct;
use crate::{Artifact, BuildTool, Jdk, Module};
use std::path::{Path, PathBuf};
use throwline_core::Result;
use throwline_host::content;

/// The modules that compile Java, in build order.
pub fn modules(executions: &[Execution], notes: &mut Vec<String>) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    for pom in distinct(executions.iter().map(|execution| &execution.pom)) {
        let own: Vec<&Execution> = executions.iter().filter(|execution| execution.pom == *pom).collect();
        let mut own_notes = Vec::new();
        if let Some(module) = module(&own, &mut own_notes)? {
            notes.extend(own_notes.iter().map(|note| format!("{}: {note}", module.name)));
            modules.push(module);
        }
    }
    Ok(modules)
}

fn module(executions: &[&Execution], notes: &mut Vec<String>) -> Result<Option<Module>> {
    let compile = principal(executions, Goal::Compile, notes);
    let test_compile = principal(executions, Goal::TestCompile, notes);
    let run = principal(executions, Goal::Test, &mut Vec::new());
    // Another language's plugin may have compiled the tests.
    let test_compile = test_compile.or(run.filter(|run| compile.is_none() && run.path(&run.test_classes).is_dir()));
    let (Some(main), Some(test)) = (compile.or(test_compile), test_compile.or(compile)) else { return Ok(None) };
    let unbound = Execution { dir: main.dir.clone(), ..Execution::default() };
    let mut uncopied = Vec::new();
    if executions.iter().filter(|other| other.goal == Goal::Test && !other.is_skipped()).count() > 1 {
        uncopied.push("Surefire's other executions".to_owned());
    }
    if test_compile.is_none_or(Execution::is_skipped) {
        notes.push("the build does not compile tests, so the existing ones cannot be run".into());
    } else if run.is_none_or(Execution::is_skipped) {
        notes.push(
            "the build does not run tests with Surefire; switch it on, if need be with `[build] arguments`".into(),
        );
        uncopied.push("Surefire's skipTests".into());
    }

    let jdk = jdk(test, run, notes)?;
    let (classes, test_classes) = (main.path(&main.classes), main.path(&main.test_classes));
    let without_own = |entries: Vec<PathBuf>| {
        distinct(entries.into_iter().map(|entry| main.path(entry)).filter(|e| *e != classes && *e != test_classes))
    };
    let libraries = run.unwrap_or(test);
    let additional = libraries.configuration.list("additionalClasspathElements");
    let additional = additional.iter().flat_map(|element| element.split(',')).map(|element| element.trim().into());

    let mut module = Module {
        tool: BuildTool::Maven,
        name: main.module.clone(),
        dir: main.path("."),
        source_roots: compile.map(source_roots).unwrap_or_default(),
        test_roots: test_roots(test_compile, main),
        build_dir: main.path(&main.build_dir),
        compile_classpath: without_own(main.classpath.clone()),
        test_classpath: without_own(libraries.classpath.iter().cloned().chain(additional).collect()),
        test_artifacts: artifacts(libraries),
        other_test_classes: Vec::new(),
        test_compile_classpath: Vec::new(),
        encoding: main.charset.clone(),
        javac_options: compiler::options(main, &jdk),
        test_javac_options: compiler::options(test, &jdk),
        test_release: compiler::release(test, &jdk),
        test_lint_options: compiler::lint_options(test),
        fails_on_warning: compiler::fails_on_warning(test),
        tests: surefire::settings(run.unwrap_or(&unbound), notes)?,
        test_host: None,
        classes,
        test_classes,
        jdk,
    };
    module.tests.inherited_files = main.parent_poms.iter().map(|pom| (pom.clone(), content::of_file(pom))).collect();
    if module.is_modular() && run.is_some_and(surefire::uses_module_path) {
        uncopied.push("the module path".into());
    }
    module.tests.uncopied.extend(uncopied);
    module.tests.other_suites.extend(surefire::failsafe_suite(test));
    Ok(Some(module))
}

/// The execution of `goal` that stands for the module: the lifecycle's own, unless only another does any work.
fn principal<'a>(executions: &[&'a Execution], goal: Goal, notes: &mut Vec<String>) -> Option<&'a Execution> {
    let all = executions.iter().copied().filter(|execution| execution.goal == goal);
    let chosen = all.clone().min_by_key(|execution| (execution.is_skipped(), !execution.id.starts_with("default-")))?;
    let others = distinct(all.filter(|other| other.id != chosen.id && !other.is_skipped()).map(|other| &*other.id));
    if !others.is_empty() {
        notes.push(format!("using the settings of the execution {}, not of {}", chosen.id, others.join(", ")));
    }
    Some(chosen)
}

fn jdk(compile: &Execution, run: Option<&Execution>, notes: &mut Vec<String>) -> Result<Jdk> {
    let of = |execution: &Execution, configured: Option<&str>| {
        // A bare program name is looked up on the PATH.
        let configured = configured.map(|name| match Path::new(name).components().count() {
            1 => crate::java_tools::jdk::on_path(name).unwrap_or_else(|| name.into()),
            _ => execution.dir.join(name),
        });
        match configured.as_ref().or(execution.toolchain_java.as_ref()) {
            Some(program) => Jdk::of_program(program),
            None => Jdk::at(&execution.maven_java_home),
        }
    };
    let forked_compiler =
        if compile.configuration.is_on("fork") { compile.configuration.text("executable") } else { None };
    let compiling = of(compile, forked_compiler)?;
    let running = match run.map(|run| of(run, run.configuration.text("jvm"))) {
        Some(Ok(running)) => running,
        Some(Err(unusable)) => {
            notes.push(format!("tests run on the compiler's JDK instead of Surefire's: {unusable}"));
            return Ok(compiling);
        }
        None => return Ok(compiling),
    };
    Ok(compiling.or_newer(running, notes))
}

fn source_roots(compile: &Execution) -> Vec<PathBuf> {
    let settings = &compile.configuration;
    let generated = settings.text("generatedTestSourcesDirectory").or(settings.text("generatedSourcesDirectory"));
    let roots = settings.list("compileSourceRoots").into_iter().chain(generated);
    distinct(roots.map(|root| compile.path(root)).filter(|root| root.is_dir()))
}

fn test_roots(test_compile: Option<&Execution>, main: &Execution) -> Vec<PathBuf> {
    // The compiler's first root is the pom's testSourceDirectory, unless its own configuration says otherwise.
    let first = test_compile.and_then(|test| test.configuration.list("compileSourceRoots").first().copied());
    let own = main.path(first.map_or(main.test_root.as_path(), Path::new));
    distinct([own].into_iter().chain(test_compile.map(source_roots).unwrap_or_default()))
}

fn artifacts(execution: &Execution) -> Vec<Artifact> {
    let artifacts = execution.artifacts.iter().map(|library| Artifact {
        group: library.group.clone(),
        name: library.name.clone(),
        version: library.version.clone(),
        file: execution.path(&library.file),
    });
    artifacts.collect()
}
