//! Each rule for defensive throws, with the near misses that a test can fire.

use throwline_analysis::defensive::why_defensive;
use throwline_testkit::jvm::index_sources;

/// Each line with a `HIT` ends in a comment: a part of the reason, after `proof: ` if it is one, or `fires`.
#[track_caller]
fn check(members: &str) {
    let source = format!(
        "import java.io.*; import java.nio.charset.*; import java.security.*; import java.util.zip.*; import javax.crypto.*;\n\
         public class T {{\n{members}\n}}"
    );
    let index = index_sources(&[("T.java", &source.replace("HIT", "throw new IllegalStateException()"))]);
    assert!(index.problems.is_empty(), "{:?}", index.problems);
    let mut wrong = Vec::new();
    for (number, line) in (1..).zip(source.lines()).filter(|(_, line)| line.contains("HIT")) {
        let id = index.throw_ids().filter(|id| index.throw(*id).line == number).last().unwrap();
        assert!(index.method(index.throw(id).method).body.is_some(), "{line}");
        let (_, expected) = line.rsplit_once("// ").unwrap();
        let found = why_defensive(&index, id);
        let is_right = match &found {
            None => expected == "fires",
            Some(defence) => {
                defence.is_proof == expected.starts_with("proof: ")
                    && defence.reason.contains(expected.trim_start_matches("proof: "))
            }
        };
        if !is_right {
            wrong.push(format!("{}: {found:?}", line.trim()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn only_objects_in_memory_rule_out_an_io_exception() {
    check(
        r#"
        Writer shared = new StringWriter();
        void a() { Appendable out = new StringBuilder(); try { out.append("a").append('b'); } catch (IOException e) { HIT; } } // a StringBuilder works in memory
        void b(byte[] data) { try (OutputStream out = new ByteArrayOutputStream()) { out.write(data); } catch (IOException e) { HIT; } } // ByteArrayOutputStream
        void c(String text) { Reader in = new StringReader(text); try { in.read(); } catch (IOException e) { HIT; } } // StringReader
        void d(byte[] data) { var all = new ByteArrayOutputStream(); try (var zip = new GZIPOutputStream(all)) { zip.write(data); } catch (IOException e) { HIT; } } // ByteArrayOutputStream
        void e(Appendable out) { try { out.append("a"); } catch (IOException e) { HIT; } } // fires
        void f(ByteArrayOutputStream out, byte[] data) { try { out.write(data); } catch (IOException e) { HIT; } } // fires
        void g() { try { shared.write("a"); } catch (IOException e) { HIT; } } // fires
        void h(Writer out) { if (out == null) out = new StringWriter(); try { out.write("a"); } catch (IOException e) { HIT; } } // fires
        void i(Writer other, boolean swap) { Writer out = new StringWriter(); if (swap) out = other; try { out.write("a"); } catch (IOException e) { HIT; } } // fires
        void j(String text, boolean done) { StringReader in = new StringReader(text); if (done) in.close(); try { in.read(); } catch (IOException e) { HIT; } } // fires
        void k(OutputStream to) { var all = new ByteArrayOutputStream(); try { all.writeTo(to); } catch (IOException e) { HIT; } } // fires
        void l(byte[] data) { try { new DataInputStream(new ByteArrayInputStream(data)).readInt(); } catch (IOException e) { HIT; } } // fires
        void m(byte[] data) { try { new GZIPInputStream(new ByteArrayInputStream(data)).read(); } catch (IOException e) { HIT; } } // fires
        void n(String text) { try { new DataOutputStream(new ByteArrayOutputStream()).writeUTF(text); } catch (IOException e) { HIT; } } // fires
        void o(Object value) { try { new ObjectOutputStream(new ByteArrayOutputStream()).writeObject(value); } catch (IOException e) { HIT; } } // fires
        void p(Closeable other) { Writer out = new StringWriter(); try (Writer own = new StringWriter(); other) { out.write("a"); } catch (IOException e) { HIT; } } // fires
        void q(String text) { Writer out = new StringWriter(); try { out.write(text); } catch (IOException | RuntimeException e) { HIT; } } // fires
        void r(String text) { Writer out = new StringWriter(); try { out.write(text.trim()); } catch (Exception e) { HIT; } } // fires
        void s(int n) { Writer out = new StringWriter(); try { out.write(n); if (n < 0) throw new EOFException(); } catch (IOException e) { HIT; } } // fires
        void t(IOException given) { Writer out = new StringWriter(); try { out.write(1); throw given; } catch (IOException e) { HIT; } } // fires
        void u() { Writer out = new StringWriter() { public void close() throws IOException { throw new IOException(); } }; try { out.close(); } catch (IOException e) { HIT; } } // fires
        java.util.function.Consumer<Writer> v = out -> { if (out == null) out = new StringWriter(); try { out.write(1); } catch (IOException e) { HIT; } }; // fires
        void w(CharsetEncoder strict) { try { new OutputStreamWriter(new ByteArrayOutputStream(), strict).write(300); } catch (IOException e) { HIT; } } // fires
        void x() { Writer out = new StringWriter(); try { out.write(1); HIT; } catch (IOException e) { } } // fires
        "#,
    );
}

#[test]
fn a_callee_is_followed_unless_a_test_could_replace_it() {
    check(
        r#"
        static void print(Appendable out, int n) throws IOException { if (n > 0) print(out.append('x'), n - 1); }
        static void checked(Appendable out, int n) throws IOException { out.append('x'); if (n < 0) throw new IOException(); }
        private void both(Writer first, Writer second) throws IOException { first.write(1); second.write(2); }
        protected void hook(Appendable out) throws IOException { out.append('x'); }
        void inner(Appendable out) throws IOException { out.append('x'); }
        void changed(Appendable out) throws IOException { out.append('x'); }
        static class Sub extends T { void changed(Appendable out) throws IOException { throw new IOException(); } }
        void a(int n) { try { print(new StringBuilder(), n); } catch (IOException e) { HIT; } } // StringBuilder
        void b(StringBuilder given) { try { inner(given); } catch (IOException e) { HIT; } } // StringBuilder
        void c() { Writer out = new StringWriter(); try { both(out, out); } catch (IOException e) { HIT; } } // StringWriter
        void d(int n) { try { checked(new StringBuilder(), n); } catch (IOException e) { HIT; } } // fires
        void e(Writer given) { try { both(new StringWriter(), given); } catch (IOException e) { HIT; } } // fires
        void f(Writer given) { try { print(new StringBuilder(), 1); print(given, 1); } catch (IOException e) { HIT; } } // fires
        void g() { try { hook(new StringBuilder()); } catch (IOException e) { HIT; } } // fires
        void h() { try { changed(new StringBuilder()); } catch (IOException e) { HIT; } } // fires
        void i(T other) { try { other.inner(new StringBuilder()); } catch (IOException e) { HIT; } } // fires
        void j(java.util.Properties library) { try { library.store(new StringWriter(), ""); } catch (IOException e) { HIT; } } // fires
        "#,
    );
}

#[test]
fn a_charset_or_an_algorithm_must_be_constant_and_in_every_jdk() {
    check(
        r#"
        static final String NAME = "utf-8"; static String setting = "UTF-8"; static final Charset LATIN = Charset.forName("ISO-8859-1");
        static MessageDigest digest(String name) throws NoSuchAlgorithmException { return MessageDigest.getInstance(name); }
        void a(String text) { try { text.getBytes(NAME); } catch (UnsupportedEncodingException e) { HIT; } } // every JVM has the charset UTF-8
        void b(String text) { try { java.net.URLEncoder.encode(text, StandardCharsets.UTF_16BE.name()); } catch (IOException e) { HIT; } } // UTF-16BE
        void c(byte[] data) { try { new String(data, LATIN.name()); } catch (UnsupportedEncodingException e) { HIT; } } // ISO-8859-1
        void d(String name) { try { "UTF-8".getBytes(name); } catch (UnsupportedEncodingException e) { HIT; } } // fires
        void e(String text) { try { text.getBytes(setting); } catch (UnsupportedEncodingException e) { HIT; } } // fires
        void f(String text) { try { text.getBytes("Cp437"); } catch (UnsupportedEncodingException e) { HIT; } } // fires
        void g(Reader in) throws IOException { try { "a".getBytes("UTF-8"); in.read(); } catch (UnsupportedEncodingException e) { HIT; } } // fires
        void h() { try { digest("SHA-256").update("a".getBytes("UTF-8")); } catch (NoSuchAlgorithmException | IOException e) { HIT; } } // every JDK comes with SHA-256
        void i(Key key) throws InvalidKeyException { try { Mac.getInstance("HmacSHA256").init(key); } catch (NoSuchAlgorithmException e) { HIT; } } // HmacSHA256
        void j(Key key) { try { Mac.getInstance("HmacSHA256").init(key); } catch (GeneralSecurityException e) { HIT; } } // fires
        void k(String name) { try { digest(name); } catch (NoSuchAlgorithmException e) { HIT; } } // fires
        void l() { try { digest("Whirlpool"); } catch (NoSuchAlgorithmException e) { HIT; } } // fires
        void m(Provider provider) { try { MessageDigest.getInstance("SHA-1", provider); } catch (NoSuchAlgorithmException e) { HIT; } } // fires
        void n() { try { Mac.getInstance("SHA-256"); } catch (NoSuchAlgorithmException e) { HIT; } } // fires
        "#,
    );
}

#[test]
fn cloning_succeeds_only_in_a_cloneable_class() {
    check(
        r"
        interface Copyable extends Cloneable {}
        static class A implements Copyable { A copy() { try { return (A) super.clone(); } catch (CloneNotSupportedException e) { HIT; } } } // proof: A is Cloneable
        static class B extends A { void reset() {} B twin() { try { B b = (B) super.clone(); b.reset(); return b; } catch (CloneNotSupportedException e) { HIT; } } } // B is Cloneable
        static class C { Object copy() { try { return super.clone(); } catch (CloneNotSupportedException e) { HIT; } } } // fires
        static class D implements Cloneable { Object copy() { try { return clone(); } catch (CloneNotSupportedException e) { HIT; } } } // fires
        static class Refusing { protected Object clone() throws CloneNotSupportedException { throw new CloneNotSupportedException(); } }
        static class E extends Refusing implements Cloneable { Object copy() { try { return super.clone(); } catch (CloneNotSupportedException e) { HIT; } } } // fires
        ",
    );
}

#[test]
fn a_switch_must_leave_no_constant_a_way_to_the_throw() {
    check(
        r"
        enum Size { S, M, L }
        int a(Size size) { switch (size) { case S: case M: return 1; case L: break; default: HIT; } return 0; } // a case for every constant of T.Size
        int b(Size size) { return switch (size) { case S, M -> 1; case L -> 2; default -> HIT; }; } // every constant of T.Size
        int c(Size size) { switch (size) { case S: case M: return 1; case L: return 2; } HIT; } // the switch before it
        int d(Size size) { switch (size) { case S, M -> { return 1; } case L -> { return 2; } } HIT; } // the switch before it
        int e(Size size) { switch (size) { case S: case M: return 1; default: HIT; } } // fires
        int f(Size size) { switch (size) { case S: case M: return 1; case L: default: HIT; } } // fires
        int g(Size size, int n) { switch (size) { case S: case M: case L: if (n > 0) return 1; default: HIT; } } // fires
        int h(Size size) { switch (size) { case S: case M: return 1; case L: HIT; default: return 2; } } // fires
        int i(Size size, int n) { switch (size) { case S: case M: if (n > 0) break; return 1; case L: return 2; } HIT; } // fires
        int j(Size size) { switch (size) { case S: case M: return 1; case L: } HIT; } // fires
        int k(Size size) { if (size != null) { switch (size) { case S: case M: case L: return 1; } } HIT; } // fires
        int l(Size size, int n) { if (n < 0) HIT; switch (size) { case S: case M: case L: return 1; } return 0; } // fires
        int m(Size size) { try { switch (size) { case S: case M: case L: return 1; } } catch (RuntimeException e) { } HIT; } // fires
        ",
    );
}

#[test]
fn a_private_constructor_must_be_unused_and_of_a_utility_class() {
    check(
        r"
        static class A { private A() { HIT; } static void help() {} } // utility class A
        static class B { private B() { HIT; } static Object make() { return new B(); } } // fires
        static class C { private C() { HIT; } static java.util.function.Supplier<C> maker = C::new; } // fires
        static class D { D() { HIT; } } // fires
        static class E { private E() { HIT; } void work() {} } // fires
        static class F { static boolean made; private F() { if (made) HIT; } } // fires
        ",
    );
}
