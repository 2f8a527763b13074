//! What the Java helper's indexer makes of real sources.

use std::fs;
use std::path::Path;
use std::process::Command;
use throwline_core::index::{Access, Index, Method, MethodKind, Operand, TypeKind};
use throwline_core::progress::Silent;
use throwline_jvm::{Helper, Tool};
use throwline_project::{Jdk, Module};
use throwline_testkit::jvm::{index_sources, jdk, with_tool};

/// Each throw as `LINE METHOD EXCEPTION`, without `java.lang.`.
fn throws(index: &Index) -> Vec<String> {
    let describe = |site: &throwline_core::index::ThrowSite| {
        format!("{} {} {}", site.line, index.method(site.method).signature, site.exception).replace("java.lang.", "")
    };
    index.throws.iter().map(describe).collect()
}

fn method<'a>(index: &'a Index, signature: &str) -> &'a Method {
    index.methods.iter().find(|method| method.signature == signature).unwrap_or_else(|| panic!("no {signature}"))
}

fn problem_files(index: &Index) -> Vec<&str> {
    index.problems.iter().map(|problem| problem.file.file_name().unwrap().to_str().unwrap()).collect()
}

fn assert_whole(index: &Index) {
    assert!(index.problems.is_empty(), "{:?}", index.problems);
    let without_body: Vec<_> = index.methods.iter().filter(|each| each.body.is_none() && !each.is_abstract).collect();
    assert!(without_body.is_empty(), "{without_body:?}");
}

fn index_in(tool: &mut Tool, dir: &Path, module: Module, source: &[u8]) -> Index {
    let file = dir.join("A.java");
    fs::write(&file, source).unwrap();
    tool.index(&Module { classes: dir.join("classes"), ..module }, &[file]).unwrap()
}

fn utf8() -> Module {
    Module { encoding: "UTF-8".into(), ..Module::default() }
}

#[test]
fn every_written_throw_is_listed_once_with_its_method() {
    let source = "package p; import java.io.*;
        public class A {
            static { if (Math.random() > 2) throw new Error(); }
            { if (hashCode() == 0) throw new Error(); }
            Runnable field = () -> { throw new ArithmeticException(); };
            A(int n) { if (n < 0) throw new IllegalArgumentException(); }
            class Inner { void f() { throw null; } }
            Object nested() {
                class Local { void g() { throw new Error(); } }
                return new Object() { public int hashCode() { throw new Error(); } };
            }
            int arms(int n) { return switch (n) { case 0 -> throw made(); default -> 1; }; }
            static IllegalStateException made() { return null; }
            void generated(Reader in) throws IOException {
                assert in != null;
                try (in) { synchronized (this) { in.read(); } } catch (EOFException | FileNotFoundException e) { throw e; }
                finally { if (in == null) throw new Error(); }
            }
            <X extends Exception> void generic(X x) throws X { throw x; }
            enum E { ONE { void f() { throw new Error(); } }; void f() {} }
            record R(int n) { R { if (n < 0) throw new Error(); } }
        }";
    let index = index_sources(&[("p/A.java", source)]);
    assert_whole(&index);
    assert_eq!(
        throws(&index),
        [
            "3 p.A.<clinit>() Error",
            "4 p.A.<initializer>() Error",
            "5 p.A.<initializer>() ArithmeticException",
            "6 p.A.<init>(int) IllegalArgumentException",
            "7 p.A.Inner.f() NullPointerException",
            "9 p.A$1Local.g() Error",
            "10 p.A$1.hashCode() Error",
            "12 p.A.arms(int) IllegalStateException",
            "16 p.A.generated(java.io.Reader) java.io.IOException",
            "17 p.A.generated(java.io.Reader) Error",
            "19 p.A.generic(Exception) Exception",
            "20 p.A$E$1.f() Error",
            "21 p.A.R.<init>(int) Error",
        ]
    );
    let in_lambdas: Vec<u32> = index.throws.iter().filter(|site| site.in_lambda).map(|site| site.line).collect();
    assert_eq!(in_lambdas, [5]);
}

#[test]
fn a_throw_has_its_operand_and_the_types_that_a_test_can_catch() {
    let source = "class A { private static class Hidden extends IllegalStateException {} Error stored;
        void f(int n, Object o) {
            if (n == 0) throw new Hidden(
            );
            if (n == 1) throw (Error) (o);
            if (n == 2) throw this.stored;
            if (n == 3) throw java.util.Objects.requireNonNull(stored);
            throw n > 9 ? stored : null;
        } }";
    let index = index_sources(&[("A.java", source)]);
    let operands: Vec<Operand> = index.throws.iter().map(|site| site.operand.clone()).collect();
    let named = [Operand::New("A$Hidden".into()), Operand::Local("o".into()), Operand::Field("stored".into())];
    assert_eq!(operands, [&named[..], &[Operand::Call("requireNonNull".into()), Operand::Other]].concat());
    let hidden = &index.throws[0];
    assert_eq!((hidden.exception.as_str(), hidden.line, hidden.end_line), ("A.Hidden", 3, 4));
    let catchable = ["IllegalStateException", "RuntimeException", "Exception", "Throwable"];
    assert_eq!(hidden.catchable_as, catchable.map(|name| format!("java.lang.{name}")));
}

#[test]
fn declarations_have_their_access_source_and_overrides() {
    let index = index_sources(&[
        ("Shape.java", "public interface Shape<T> { void scale(T by, int... more); }"),
        (
            "Outer.java",
            "class Outer {\r\n  public abstract static class Base implements Shape<String> {}\r\n  \
             public static class Dot extends Base {\r\n    /** Doc. */\r\n    @Deprecated\r\n    \
             public void scale(String by, int... more) {\r\n    }\r\n  }\r\n}",
        ),
    ]);
    assert_whole(&index);
    let scale = method(&index, "Outer.Dot.scale(java.lang.String,int[])");
    assert_eq!(scale.source, "    @Deprecated\n    public void scale(String by, int... more) {\n    }");
    assert_eq!((scale.start_line, scale.end_line, scale.is_deprecated), (5, 7, true));
    let overridden = index.method(scale.overrides[0]);
    assert_eq!(overridden.signature, "Shape.scale(java.lang.Object,int[])");
    assert_eq!((overridden.access, overridden.is_abstract), (Access::Public, true));
    let dot = index.type_decl(scale.owner);
    assert_eq!((dot.binary_name.as_str(), dot.access), ("Outer$Dot", Access::Package));
    assert_eq!(index.type_decl(dot.supertypes[0]).kind, TypeKind::AbstractClass);
    let implicit = method(&index, "Outer.Dot.<init>()");
    assert_eq!((implicit.kind, implicit.source.as_str()), (MethodKind::Constructor, ""));
    assert_eq!(index.method(implicit.calls[0].callee).signature, "Outer.Base.<init>()");
}

#[test]
fn a_calls_line_is_the_one_that_the_jvm_shows() {
    let source = "public class A {
        public static void main(String[] arguments) {
            A a =
                new A(
                    0);
            a
                .step(
                    1)
                .step(
                    new A(
                        a.hashCode()));
            java.util.function.Consumer<Object> later = n ->
                a.step(n);
            later.accept(1);
        }
        A(int n) { report(); }
        A step(Object o) { report(); return this; }
        static void report() { System.out.println(new Error().getStackTrace()[2].getLineNumber()); }
    }";
    let dir = tempfile::tempdir().unwrap();
    let index = with_tool(|tool| index_in(tool, dir.path(), utf8(), source.as_bytes()));
    let output = Command::new(jdk().tool("java")).arg(dir.path().join("A.java")).output().unwrap();
    let shown: Vec<u32> = String::from_utf8_lossy(&output.stdout).lines().map(|line| line.parse().unwrap()).collect();
    let calls = &method(&index, "A.main(java.lang.String[])").calls;
    assert_eq!(calls.iter().map(|call| call.line).collect::<Vec<_>>(), shown);
}

#[test]
fn a_broken_or_bottomless_file_is_named_and_the_rest_is_analysed() {
    let bottomless = format!("class Deep {{ int n = {}1{}; }}", "(".repeat(1_000_000), ")".repeat(1_000_000));
    let index = index_sources(&[
        ("Deep.java", &bottomless),
        ("Good.java", "class Good { void f() { throw new Error(); } }"),
        ("Syntax.java", "class Syntax { void f( { int = ; "),
        ("Types.java", "class Types extends Missing { void f() { missing(); throw new Unknown(); } }"),
    ]);
    assert_eq!(problem_files(&index), ["Deep.java", "Syntax.java", "Types.java"]);
    assert_eq!(index.problems[0].message, "the code nests too deeply");
    assert_eq!(throws(&index), ["1 Good.f() Error", "1 Types.f() Throwable"]);
    assert!(method(&index, "Good.f()").body.is_some() && method(&index, "Types.f()").body.is_none());
}

#[test]
fn a_long_chain_keeps_its_throw_and_loses_only_its_body() {
    let source =
        format!("class A {{ void f(int n) {{ {} throw new Error(); }} }}", "if (n == 0) {} else ".repeat(3000));
    let index = index_sources(&[("A.java", &source)]);
    assert_eq!((throws(&index), problem_files(&index)), (vec!["1 A.f(int) Error".to_owned()], vec![]));
    assert!(method(&index, "A.f(int)").body.is_none());
}

#[test]
fn the_encoding_is_honoured_and_odd_strings_survive() {
    let dir = tempfile::tempdir().unwrap();
    let latin = Module { encoding: "ISO-8859-1".into(), ..Module::default() };
    let source = b"class A { String caf\xe9() { return \"\\ud800\" + -0.0 + Long.MIN_VALUE + '\\uffff'; } }";
    let index = with_tool(|tool| index_in(tool, dir.path(), latin, source));
    assert_whole(&index);
    assert_eq!(method(&index, "A.caf\u{e9}()").returns, "java.lang.String");
}

#[test]
fn lombok_adds_methods_and_no_throws_or_files() {
    let lombok = throwline_project::fetch_artifacts(&["org.projectlombok:lombok:1.18.42"], None).unwrap();
    let source = "@lombok.Data @lombok.Builder class A {
        @lombok.NonNull String name;
        @lombok.SneakyThrows void f(@lombok.NonNull String s) { if (getName() == s) throw new java.io.IOException(); }
    }";
    let dir = tempfile::tempdir().unwrap();
    let module = Module { compile_classpath: lombok, javac_options: vec!["-proc:full".into()], ..utf8() };
    let index = with_tool(|tool| index_in(tool, dir.path(), module, source.as_bytes()));
    assert!(index.problems.is_empty(), "{:?}", index.problems);
    assert_eq!(throws(&index), ["3 A.f(String) java.io.IOException"]);
    assert!(method(&index, "A.f(java.lang.String)").body.is_some());
    assert_eq!(method(&index, "A.getName()").source, "");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}

/// The default JDK, and the newest of those installed beside it.
fn jdks() -> Vec<Jdk> {
    let default = jdk();
    let siblings = default.home.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
    let newer =
        siblings.filter_map(|entry| Jdk::at(&entry.ok()?.path()).ok()).filter(|each| each.major > default.major);
    newer.max_by_key(|each| each.major).into_iter().chain([default]).collect()
}

#[test]
fn each_jdk_reads_the_syntax_of_its_release() {
    let members = [
        (17, r#"void text(Object o) { if (o instanceof String s && s.equals("""
            a""")) throw new Error(); }"#),
        (21, "sealed interface S {} record P(int x, S rest) implements S {} enum E implements S { ONE }
            int patterns(S s) { return switch (s) {
                case null -> 0; case P(int x, P(var y, S z)) when x > y -> throw new Error(); case E.ONE -> 1; case P p -> p.x();
            }; }"),
        (21, "void fallback(String s) { switch (s) { case \"a\" -> {} case null, default -> throw new Error(); } }"),
        (25, "int n; A(int n) { if (n < 0) throw new Error(); this.n = n; super(); var _ = n; }"),
    ];
    for jdk in jdks() {
        let known: Vec<&str> = members.iter().filter(|(since, _)| *since <= jdk.major).map(|(_, text)| *text).collect();
        let source = format!("class A {{ {} }}", known.join("\n"));
        let mut tool = Tool::new(Helper::prepare(&jdk, None, &Silent).unwrap());
        let index = index_in(&mut tool, tempfile::tempdir().unwrap().path(), utf8(), source.as_bytes());
        assert_whole(&index);
        assert_eq!(index.throws.len(), known.len(), "JDK {}", jdk.major);
    }
}

#[test]
fn a_parameter_has_a_type_that_a_caller_can_declare() {
    let source = "import java.util.*; class A {
        <T extends Number> void f(T one, Class<T> c, Map.Entry<String, ? extends List<int[]>> e, List<? super T> s,
                List<String>[] lists, int... rest) {} }";
    let index = index_sources(&[("A.java", source)]);
    let parameters = &index.methods.iter().find(|method| method.name == "f").unwrap().parameters;
    let declared: Vec<_> =
        parameters.iter().map(|given| given.declared.replace("java.lang.", "").replace("java.util.", "")).collect();
    assert_eq!(
        declared,
        ["Number", "Class<?>", "Map.Entry<String, ? extends List<int[]>>", "List<?>", "List[]", "int[]"]
    );
}
