//! Loading small projects with a real Maven.

use std::fs;
use std::path::PathBuf;
use throwline_core::Error;
use throwline_core::progress::Silent;
use throwline_host::files::write_atomically;
use throwline_project::{Jdk, Project, find_root};

const JUNIT: &str = "<dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>\
                     <scope>test</scope></dependency>";
const FAILING_TEST: &str = "public class ATest { @org.junit.Test public void fails() { org.junit.Assert.fail(); } }";

fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
    let dir = tempfile::Builder::new().prefix("a project #").tempdir().unwrap();
    for (name, text) in files {
        write_atomically(&dir.path().join(name), text.as_bytes()).unwrap();
    }
    let root = dir.path().canonicalize().unwrap();
    (dir, root)
}

fn pom(name: &str, body: &str, build: &str, compiler: &str, surefire: &str) -> String {
    let plugin = |name: &str, version: &str, configuration: &str| {
        format!(
            "<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version>\
             <configuration>{configuration}</configuration></plugin>"
        )
    };
    let plugins = [
        plugin("resources", "3.3.1", ""),
        plugin("compiler", "3.13.0", compiler),
        plugin("surefire", "3.3.1", surefire),
    ];
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>{name}</artifactId>\
         <version>1</version>{body}<build>{build}<plugins>{}</plugins></build></project>",
        plugins.concat()
    )
}

fn file_names(paths: &[PathBuf]) -> Vec<&str> {
    paths.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect()
}

#[test]
fn the_builds_own_settings_are_reported_and_no_test_runs() {
    let body = format!(
        "<properties><project.build.sourceEncoding>latin1</project.build.sourceEncoding><late>-Xss2m</late>\
         <maven.compiler.release>8</maven.compiler.release></properties><dependencies>{JUNIT}</dependencies>"
    );
    let build = "<sourceDirectory>code</sourceDirectory><testSourceDirectory>checks</testSourceDirectory>";
    let compiler = "<testRelease>11</testRelease>\
        <compilerArgs><arg>-Xlint:all</arg><arg>-parameters</arg></compilerArgs>\
        <annotationProcessorPaths><path><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>\
        </path></annotationProcessorPaths>";
    let surefire = "<skipTests>false</skipTests><skip>false</skip><argLine>@{late} ${unset} '-Dq=é b'</argLine>\
        <systemPropertyVariables><out>${project.build.directory}</out></systemPropertyVariables>\
        <systemPropertiesFile>test.properties</systemPropertiesFile><workingDirectory>run</workingDirectory>\
        <properties><configurationParameters>junit.x = y</configurationParameters></properties>\
        <environmentVariables><MODE>test</MODE></environmentVariables><groups> </groups>\
        <excludes><exclude>**/Slow*</exclude></excludes>\
        <additionalClasspathElements><element>extra</element></additionalClasspathElements>";
    let (_dir, root) = project(&[
        ("pom.xml", &pom("app", &body, build, compiler, surefire)),
        ("mvnw", "not a program"),
        (".mvn/maven.config", "-Dfrom.config=1"),
        ("test.properties", "from.file: 2"),
        ("code/A.java", "class A {}"),
        ("checks/ATest.java", FAILING_TEST),
    ]);

    let loaded = Project::load(&root, &Default::default(), &Silent).unwrap();

    let [module] = &loaded.modules[..] else { panic!("{loaded:#?}") };
    assert_eq!((&module.source_roots[0], &module.test_roots[0]), (&root.join("code"), &root.join("checks")));
    assert!(module.classes.join("A.class").is_file() && module.test_classes.join("ATest.class").is_file());
    assert!(!module.build_dir.join("surefire-reports").exists());
    assert!(module.compile_classpath.is_empty());
    assert_eq!(file_names(&module.test_classpath), ["junit-4.13.2.jar", "hamcrest-core-1.3.jar", "extra"]);
    assert_eq!(module.test_artifact("junit", "junit").unwrap().version, "4.13.2");
    assert_eq!((module.encoding.as_str(), module.test_release), ("ISO-8859-1", 11));
    assert_eq!(module.jdk, Jdk::installed().unwrap());
    let processors = std::env::join_paths(&module.test_classpath[..2]).unwrap().into_string().unwrap();
    assert_eq!(module.javac_options, ["--release", "8", "-processorpath", &processors, "-parameters"]);

    let tests = &module.tests;
    let (basedir, out) = (format!("-Dbasedir={}", root.display()), format!("-Dout={}", module.build_dir.display()));
    let jvm_args: Vec<_> = tests.jvm_args.iter().filter(|arg| !arg.starts_with("-DlocalRepository=")).collect();
    assert_eq!(
        jvm_args,
        ["-ea", "-Xss2m", "-Dq=é b", &basedir, "-Dfrom.config=1", "-Dfrom.file=2", "-Djunit.x=y", &out]
    );
    assert_eq!((tests.environment["MODE"].as_str(), &tests.working_dir), ("test", &root.join("run")));
    assert!(tests.groups.is_empty() && tests.runs_class("ATest") && !tests.runs_class("a.SlowTest"));
    let [wrapper, dropped] = &loaded.notes[..] else { panic!("{:?}", loaded.notes) };
    assert!(wrapper.contains("mvnw") && dropped.contains("${unset}"));
}

#[cfg(unix)]
#[test]
fn siblings_come_from_the_reactor_and_not_from_a_stale_installed_copy() {
    let sibling = |extra: &str| {
        format!(
            "<dependency><groupId>example</groupId><artifactId>core-api</artifactId>\
             <version>1</version>{extra}</dependency>"
        )
    };
    let dependencies =
        format!("<dependencies>{}{}</dependencies>", sibling(""), sibling("<type>test-jar</type><scope>test</scope>"));
    let modules = "<packaging>pom</packaging>\
                   <modules><module>core</module><module>core-api</module><module>empty</module></modules>";
    let (_dir, root) = project(&[
        ("pom.xml", &pom("all", modules, "", "", "")),
        ("core/pom.xml", &pom("core", &dependencies, "", "", "")),
        ("core/src/main/java/Impl.java", "class Impl implements Api {}"),
        ("core/src/test/java/ImplTest.java", "class ImplTest extends Fixture {}"),
        ("core-api/pom.xml", &pom("core-api", "", "", "", "")),
        ("core-api/src/main/java/Api.java", "public interface Api {}"),
        ("core-api/src/test/java/Fixture.java", "public class Fixture {}"),
        ("empty/pom.xml", &pom("empty", "", "", "", "")),
    ]);

    const EMPTY_JAR: &[u8] = b"PK\x05\x06\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
    let repository = tempfile::tempdir().unwrap();
    let stale = repository.path().join("example/core-api/1/core-api-1.jar");
    write_atomically(&stale, EMPTY_JAR).unwrap();
    write_atomically(&stale.with_file_name("core-api-1-tests.jar"), EMPTY_JAR).unwrap();
    write_atomically(&stale.with_extension("pom"), pom("core-api", "", "", "", "").as_bytes()).unwrap();
    // The plugins need not be downloaded again.
    for group in fs::read_dir(std::env::home_dir().unwrap().join(".m2/repository")).into_iter().flatten().flatten() {
        let _ = std::os::unix::fs::symlink(group.path(), repository.path().join(group.file_name()));
    }
    let mut settings = throwline_project::Settings::default();
    settings.build.arguments.push(format!("-Dmaven.repo.local={}", repository.path().display()));

    let loaded = Project::load(&find_root(&root.join("core/src")).unwrap(), &settings, &Silent).unwrap();

    let [api, core, empty] = &loaded.modules[..] else { panic!("{loaded:#?}") };
    assert_eq!([&api.name, &core.name, &empty.name], ["core-api", "core", "empty"]);
    assert_eq!(core.compile_classpath, std::slice::from_ref(&api.classes));
    assert_eq!(core.test_classpath, [api.classes.clone(), api.test_classes.clone()]);
    assert_eq!(core.tests.working_dir, root.join("core"));
    assert_eq!(empty.test_roots[0], root.join("empty/src/test/java"));
    assert_eq!(fs::read(&stale).unwrap(), EMPTY_JAR, "nothing is installed");
}

#[cfg(unix)]
#[test]
fn the_wrapper_is_used_and_its_toolchain_is_the_modules_jdk() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let installed = Jdk::installed().unwrap();
    let toolchain = "<jdkToolchain><version>99</version></jdkToolchain>";
    let (_dir, root) = project(&[
        ("pom.xml", &pom("app", "", "", toolchain, toolchain)),
        ("mvnw", "#!/bin/sh\nexec mvn --toolchains toolchains.xml \"$@\"\n"),
        ("jdk/release", "JAVA_VERSION=\"99\""),
        ("jdk/bin/java", ""),
    ]);
    fs::set_permissions(root.join("mvnw"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink(installed.tool("javac"), root.join("jdk/bin/javac")).unwrap();
    let toolchains = format!(
        "<toolchains><toolchain><type>jdk</type><provides><version>99</version></provides>\
         <configuration><jdkHome>{}/jdk</jdkHome></configuration></toolchain></toolchains>",
        root.display()
    );
    fs::write(root.join("toolchains.xml"), toolchains).unwrap();

    let loaded = Project::load(&root, &Default::default(), &Silent).unwrap();

    assert_eq!(loaded.modules[0].jdk, Jdk { home: root.join("jdk"), major: 99 });
}

#[test]
fn a_project_that_does_not_compile_shows_the_compilers_error() {
    let (_dir, root) = project(&[
        ("pom.xml", &pom("app", "", "", "", "")),
        ("src/test/java/ATest.java", "class ATest { Missing m; }"),
    ]);

    let Err(Error::Environment(message)) = Project::load(&root, &Default::default(), &Silent) else { panic!("loaded") };

    assert!(message.contains("ATest.java:[1,15] cannot find symbol") && message.contains("class Missing"), "{message}");
    assert!(!message.contains("[ERROR]") && !message.contains("Help") && !message.contains('\x1b'), "{message}");
}

#[test]
fn a_malformed_pom_shows_mavens_error() {
    let (_dir, root) = project(&[("pom.xml", "<project><modelVersion>4.0.0</project>")]);

    let Err(Error::Environment(message)) = Project::load(&root, &Default::default(), &Silent) else { panic!("loaded") };

    assert!(message.contains("Non-parseable POM") && !message.contains("Help"), "{message}");
}
