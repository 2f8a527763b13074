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
