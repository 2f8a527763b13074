//! Mocks of generic types, and code that waits for what is ready.

use super::*;

const SOURCES: [(&str, &str); 3] = [
    ("Sink", "public interface Sink<T> { void take(T item); void fail(Throwable cause); String name(); }"),
    (
        "Pump",
        r#"public class Pump<T> {
  private final Sink<java.util.List<T>> spare;
  public Pump(Sink<java.util.List<T>> spare) { this.spare = spare; }
  public void fill(Sink<T> sink) {
    if (sink.name().equals(spare.name())) throw new IllegalStateException("same sink");
  }
}"#,
    ),
    (
        "Reply",
        r#"public class Reply {
  private final java.util.concurrent.CountDownLatch done = new java.util.concurrent.CountDownLatch(1);
  private boolean isRefused;
  public void refuse() { isRefused = true; done.countDown(); }
  public void await() throws InterruptedException {
    done.await();
    if (isRefused) throw new IllegalStateException("refused");
  }
}"#,
    ),
];

#[test]
fn a_mock_gets_the_type_arguments_of_its_use_and_an_open_latch_is_no_wait() {
    let project = project_with(&SOURCES, &[]);

    let report = project.sweep(&[]);

    assert_statuses(&report, &["generated"; 2]);
    let sources: Vec<&str> = entries(&report).iter().map(|entry| entry["test"]["source"].as_str().unwrap()).collect();
    assert!(sources[0].contains("Sink<Object> sink = mock(Sink.class);"), "{}", sources[0]);
    assert!(sources[1].contains("reply.refuse();"), "{}", sources[1]);
}

const WITH_TIED_BOUNDS: [(&str, &str); 3] = [
    ("Machine", "public interface Machine<M extends Machine<M, S>, S> { }"),
    ("AnyMachine", "public interface AnyMachine extends Machine<AnyMachine, Object> { }"),
    (
        "Phase",
        r#"public class Phase<M extends Machine<M, S>, S> {
  private Phase<M, S> parent;
  public Phase(S id) { }
  public void setParent(Phase<M, S> parent) {
    if (this.parent != null) throw new IllegalStateException("Cannot change the parent");
    this.parent = java.util.Objects.requireNonNull(parent);
  }
}"#,
    ),
];

#[test]
fn a_variable_that_stands_in_its_own_bound_gets_a_class_that_fits() {
    let project = project_with(&WITH_TIED_BOUNDS, &[]);

    let report = project.sweep(&[]);

    assert_parts(
        &report,
        &[&["setParentThrowsWhenParentIsAlreadySet", "Phase<AnyMachine, Object> phase = new Phase<>("]],
    );
}
