//! What the report says of the throws that the search gives no test, with real Maven, z3 and JVMs.

use super::{OPTIONS, line_of, options, run, search};
use throwline_core::report::{GeneratorName, ReasonCode, Report, Status};
use throwline_generate::{Request, Task, TestConstraints};
use throwline_testkit::TestProject;
use throwline_workspace::{Selection, TestOptions};

const DESK: &str = "src/main/java/com/acme/shop/Desk.java";

fn desk(members: &str) -> (TestProject, Selection) {
    let copy = TestProject::of("fixtures/junit5");
    copy.write(
        DESK,
        format!("package com.acme.shop; import java.io.*; import java.util.*;\npublic class Desk {{\n{members}\n}}"),
    );
    let selection = Selection::under(&copy.root, &[DESK.into()]).unwrap();
    (copy, selection)
}

/// The line of each throw ends in a comment, which its reason has to end with.
#[track_caller]
fn assert_reasons(copy: &TestProject, report: &Report) {
    let mut wrong = Vec::new();
    for entry in &report.throws {
        let line = line_of(copy, entry);
        let (_, expected) = line.rsplit_once("// ").unwrap();
        if !entry.reason.as_ref().is_some_and(|reason| reason.ends_with(expected)) {
            wrong.push(format!("{expected}: {:?}", entry.reason));
        }
    }
    assert!(!report.throws.is_empty() && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_miss_says_what_was_needed() {
    let (copy, selection) = desk(
        r#"
        private static final class Members {
            private final Map<String, String> all = new HashMap<>();
            boolean existsByNick(String nick) { for (String known : all.keySet()) if (known.equals(nick)) return true; return false; }
            Optional<String> find(String nick) { all.remove(nick); return Optional.of("any"); }
            String load(String nick) throws IOException { return all.remove(nick); }
        }
        private final Members members = new Members();
        private int count, max = 3;
        public void join(String nick) { if (members.existsByNick(nick)) throw new Error(); } // but `members.existsByNick(nick)` must return true
        public void greet(String nick) { members.find(nick).orElseThrow(); } // but `members.find(nick)` must return an empty Optional
        public void add(boolean isFree) { if (isFree) return; if (count > max) throw new Error(); } // but it needs `count > max`
        public void move(int max) { if (count > this.max && max > 0) throw new Error(); } // but it needs `count > this.max && max > 0`
        public void read(String nick) { try { members.load(nick); } catch (IOException e) { throw new Error(); } } // but `members.load` must throw IOException
        static final class Log { void debug() { String.valueOf(this); } }
        private final Log log = new Log();
        private final AuditLogger audit = new AuditLogger();
        static final class AuditLogger { void write() throws IOException { String.valueOf(this); } }
        public void record() { try { audit.write(); } catch (IOException e) { throw new Error(); } } // but `audit.write` must throw IOException
        public void note() { try { log.debug(); members.existsByNick(""); } catch (RuntimeException e) { throw new Error(); } } // but `members.existsByNick` must throw RuntimeException
        public void close() { if (count > max) overflow(); }
        private void overflow() { throw new Error(); } // it needs a call of `Desk.overflow`, which only `Desk.close` calls
        public void tidy() { try { sweep(); } catch (RuntimeException e) { max = 3; } }
        private void sweep() { throw new IllegalStateException(); } // but `Desk.tidy` catches the exception; it needs another way to `Desk.sweep`
        private void unused() { throw new Error(); } // it needs a call of `Desk.unused`, which nothing in its module calls
        "#,
    );

    assert_reasons(&copy, &search(&copy, selection, TestConstraints::default(), OPTIONS));
}

#[test]
fn no_generator_takes_a_defensive_throw() {
    let (copy, selection) = desk(
        r#"
        public byte[] bytes(String text) { try { return text.getBytes("UTF-8"); } catch (IOException e) { throw new Error(e); } } // it is defensive: every JVM has the charset UTF-8
        static class Sheet implements Cloneable { Object copy() { try { return super.clone(); } catch (CloneNotSupportedException e) { throw new Error(e); } } } // Sheet is Cloneable, so `super.clone()` succeeds
        "#,
    );

    // This run would panic if it asked for a model.
    for (task, status) in [(Task::Generate, Status::Missed), (Task::Scan, Status::Uncovered)] {
        let report = run(&copy, &Request::new(task, selection.clone(), options(&GeneratorName::ALL, OPTIONS)));

        assert_reasons(&copy, &report);
        let outcomes: Vec<_> = report.throws.iter().map(|entry| (entry.status, entry.reason_code)).collect();
        assert_eq!(outcomes, [(status, Some(ReasonCode::Defensive)), (Status::Unreachable, None)]);
        assert_eq!((report.summary.total, report.gated.total), (2, 1));
    }
}

#[test]
fn a_throw_that_a_hidden_test_fires_is_not_defensive() {
    let (copy, selection) = desk("private Desk() { throw new AssertionError(); }");
    let options = options(&[GeneratorName::Solver], TestOptions { from_scratch: true, ..OPTIONS });
    let request = Request::new(Task::Scan, selection, options);
    assert!(run(&copy, &request).throws[0].is_defensive());

    copy.write(
        "src/test/java/com/acme/shop/DeskTest.java",
        "package com.acme.shop; class DeskTest { @org.junit.jupiter.api.Test void isNotMade() throws Exception {
            java.lang.reflect.Constructor<Desk> maker = Desk.class.getDeclaredConstructor();
            maker.setAccessible(true);
            org.junit.jupiter.api.Assertions.assertThrows(Exception.class, () -> maker.newInstance()); } }",
    );

    let entry = run(&copy, &request).throws.remove(0);
    assert_eq!((entry.status, entry.reason_code), (Status::Uncovered, None));
}

#[test]
fn a_test_moves_to_a_package_that_the_build_runs_or_else_is_shown() {
    let (copy, selection) = desk(
        "public void raise(int height) { if (height > 120) throw new IllegalArgumentException(); }
        void lower(int height) { if (height < 60) throw new IllegalArgumentException(); }",
    );
    let includes = "<includes><include>**/unit/*Test.java</include></includes>";
    copy.write("pom.xml", copy.text("pom.xml").replace("<excludedGroups>slow</excludedGroups>", includes));
    copy.write(
        "src/test/java/com/acme/unit/SmokeTest.java",
        "package com.acme.unit; class SmokeTest { @org.junit.jupiter.api.Test void builds() { new com.acme.shop.Desk(); } }",
    );

    let report = search(&copy, selection, TestConstraints::default(), OPTIONS);

    let test = report.throws[0].test.as_ref().unwrap_or_else(|| panic!("{:?}", report.throws[0].reason));
    assert_eq!((test.class.as_str(), test.written), ("com.acme.unit.DeskTest", true));
    let reason = report.throws[1].reason.as_ref().unwrap();
    for part in ["in the package com.acme.shop", "`**/unit/*Test.java`", "desk.lower(59);"] {
        assert!(reason.contains(part), "{reason}");
    }
}

#[test]
fn a_throw_behind_a_slow_library_call_is_given_up() {
    let (copy, selection) = desk(
        r#"
        public void unlock(int pin) throws Exception { if (hash(pin).length > 32) jam(); }
        private void jam() { throw new Error(); }
        private static byte[] hash(int pin) throws Exception {
            var key = new javax.crypto.spec.PBEKeySpec(("p" + pin).toCharArray(), new byte[8], 400_000, 256);
            return javax.crypto.SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(key).getEncoded();
        }
        "#,
    );

    let report = search(&copy, selection, TestConstraints::default(), OPTIONS);

    assert_eq!(report.throws[0].reason_code, Some(ReasonCode::NotFinished));
    assert!(report.throws[0].reason.as_ref().unwrap().contains("too slow"), "{:?}", report.throws[0].reason);
}

#[test]
fn so_is_one_behind_a_library_call_that_pauses() {
    let (copy, selection) = desk(
        r#"
        public void ring(int line) throws Exception { if (answer() != null && line > 0) jam(); }
        private void jam() { throw new Error(); }
        private static String answer() throws Exception {
            return new java.util.concurrent.SynchronousQueue<String>().poll(60, java.util.concurrent.TimeUnit.MILLISECONDS);
        }
        "#,
    );

    let report = search(&copy, selection, TestConstraints::default(), OPTIONS);

    assert!(report.throws[0].reason.as_ref().unwrap().contains("too slow"), "{:?}", report.throws[0].reason);
}
