//! Which collaborator fails in a test, and what the test is then called.

use super::*;

const SOURCES: [(&str, &str); 5] = [
    ("Ledger", "public interface Ledger { java.util.Optional<String> findById(long id); void save(String entry); }"),
    ("OptimisticLockException", "public class OptimisticLockException extends RuntimeException { }"),
    (
        "Cashier",
        r#"public class Cashier {
  private final Ledger ledger;
  private final Format format;
  public interface Format { String toEntry(String text); }
  public Cashier(Ledger ledger, Format format) { this.ledger = ledger; this.format = format; }
  public void book(long id) {
    try {
      ledger.save(format.toEntry(ledger.findById(id).get()));
    } catch (OptimisticLockException e) { throw new IllegalStateException("try again"); }
  }
}"#,
    ),
    (
        "Printer",
        r#"public abstract class Printer {
  protected abstract void doPrint();
  public void print() {
    try { doPrint(); } catch (RuntimeException e) { throw new Error(e); }
  }
}"#,
    ),
    (
        "Timetable",
        r#"import java.util.concurrent.*;
public class Timetable {
  private final ScheduledExecutorService pool;
  public Timetable(ScheduledExecutorService pool) {
    this.pool = pool;
    pool.scheduleAtFixedRate(() -> { }, 1, 1, TimeUnit.SECONDS);
  }
  public void book(int hour) {
    if (hour > 23) throw new IllegalArgumentException("too late");
  }
  public void refresh() {
    try { pool.execute(() -> { }); } catch (RejectedExecutionException e) { throw new IllegalStateException("busy"); }
  }
}"#,
    ),
];

#[test]
fn the_call_that_could_really_fail_does_and_a_pool_can_be_a_mock() {
    let project = project_with(&SOURCES, &[]);

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[
            &["bookThrowsWhenSaveFails", ".when(ledger).save("],
            &["printThrowsWhenDoPrintFails", "new Printer() {"],
            &["bookThrowsWhenHour", "timetable.book(24)"],
            &["refreshThrowsWhenExecute", ".when(pool).execute("],
        ],
    );
}

const OF_HANDLERS: [(&str, &str); 4] = [
    ("NickValidator", "public interface NickValidator { boolean accepts(String nick); }"),
    ("Roster", "public interface Roster { boolean has(String nick); void enter(String nick); }"),
    (
        "TakenException",
        "public class TakenException extends RuntimeException { public TakenException(String text) { super(text); } }",
    ),
    (
        "Reception",
        r#"public class Reception {
  private final NickValidator validator;
  private final Roster roster;
  public Reception(NickValidator validator, Roster roster) { this.validator = validator; this.roster = roster; }
  public void join(String nick) {
    try {
      if (!validator.accepts(nick)) return;
      if (roster.has(nick)) throw new TakenException("inner");
      roster.enter(nick);
    } catch (TakenException e) {
      throw new IllegalArgumentException("Nick is taken");
    } catch (RuntimeException e) {
      throw new IllegalStateException("Try again");
    }
  }
  public static Class<?> plugIn(String className) {
    try { return Class.forName(className); } catch (Exception e) { throw new IllegalStateException("Unable to plug in " + className); }
  }
}"#,
    ),
];

#[test]
fn a_handler_is_reached_as_it_would_be_in_use_and_named_after_what_it_caught() {
    let project = project_with(&OF_HANDLERS, &[]);

    let report = project.sweep(&[]);

    assert_statuses(&report, &["missed", "generated", "generated", "generated"]);
    let source = |at: usize| entries(&report)[at]["test"]["source"].as_str().unwrap();
    assert!(source(1).contains("when(roster.has(\"nick\")).thenReturn(true);"), "{}", source(1));
    assert!(source(2).contains("when(validator.accepts(\"nick\")).thenReturn(true);"), "{}", source(2));
    assert!(source(2).contains("new RuntimeException("), "{}", source(2));
    assert!(source(3).contains("plugInThrowsWhenClassIsNotFound"), "{}", source(3));
    assert!(source(3).contains("\"com.example.DoesNotExist\""), "{}", source(3));
}
