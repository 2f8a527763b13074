//! Targets that are no `throw` statement.

use super::*;

/// The comment on each line has its targets' kind, exception and guard.
const WAYS: &str = r#"package a;
import java.util.*;
import java.util.concurrent.*;
import reactor.core.publisher.*;
public class Ways {
  public static class Gone extends RuntimeException { }
  public String lambda(Optional<String> o) { return o.orElseThrow(() -> new Gone()); } // or_else_throw Gone o != null && !o.isPresent()
  public String reference(Optional<String> o) { return o.orElseThrow(Gone::new); } // or_else_throw Gone o != null && !o.isPresent()
  public int bare(OptionalInt o) { return o.orElseThrow(); } // or_else_throw NoSuchElementException o != null && !o.isPresent()
  public void block(Optional<String> o) { o.orElseThrow(() -> { throw new Gone(); }); } // throw Gone true
  public CompletableFuture<String> future(int n) { return n < 0 ? CompletableFuture.failedFuture(new Gone()) : null; } // failed_future Gone n < 0
  public CompletionStage<String> stage() { return CompletableFuture.failedStage(new Gone()); } // failed_future Gone true
  public void fail(CompletableFuture<String> f) { f.completeExceptionally(new Gone()); } // complete_exceptionally Gone f != null
  public Mono<String> mono(int n) { return n < 0 ? Mono.error(new java.io.IOException()) : Mono.just(""); } // mono_error IOException n < 0
  public Mono<String> eager(Mono<String> m) { return m.switchIfEmpty(Mono.error(new Gone()).flux().next().cast(String.class)); } // mono_error Gone true
  public Flux<String> flux() { return Flux.error(Gone::new); } // flux_error Gone true
  public Object unbound(Optional<String> o) { return Optional.of(o).map(Optional::orElseThrow); } // or_else_throw NoSuchElementException true
  public int bound(OptionalInt o) { return OptionalInt.empty().orElseGet(o::orElseThrow); } // or_else_throw NoSuchElementException true
  public int lombok(int n, @lombok.NonNull String name) { return name.length(); }
  public void valid(String text) { org.apache.commons.lang3.Validate.matchesPattern(text, "a+"); }
}
"#;

/// Each call gets to its target, and none raises it.
const HAPPY_PATHS: &str = r#"Ways ways = new Ways();
    @Test void passes() {
        ways.lambda(java.util.Optional.of(""));
        ways.bare(java.util.OptionalInt.of(1));
        Assertions.assertThrows(NullPointerException.class, () -> ways.reference(null));
        Assertions.assertThrows(NullPointerException.class, () -> ways.bare(null));
        ways.eager(reactor.core.publisher.Mono.just("")).block();
        ways.flux();
        ways.unbound(java.util.Optional.of(""));
        Assertions.assertEquals(1, ways.bound(java.util.OptionalInt.of(1)));
    }"#;

fn ways() -> TestProject {
    let project = TestProject::with(&[("src/main/java/a/Ways.java", WAYS)]);
    let libraries = [
        "io.projectreactor:reactor-core:3.6.15",
        "org.reactivestreams:reactive-streams:1.0.4",
        "org.projectlombok:lombok:1.18.36",
        "org.apache.commons:commons-lang3:3.14.0",
    ];
    project.describe_build(&format!("classpath = {:?}", throwline_project::fetch_artifacts(&libraries, None).unwrap()));
    write_test(&project, "WaysTest", HAPPY_PATHS);
    project
}

fn described(entry: &Value) -> String {
    let [kind, exception, guard] = ["kind", "exception", "guard"].map(|name| entry[name].as_str().unwrap());
    format!("{kind} {} {guard}", exception.rsplit('.').next().unwrap())
}

#[test]
fn each_kind_is_found_gets_a_test_and_is_then_covered() {
    let project = ways();
    let expected: Vec<&str> = WAYS.lines().filter_map(|line| Some(line.split_once(" // ")?.1)).collect();

    let report = project.run(&["scan", "--fail-under", "1", "--format", "json"]).ended(1).json();

    assert_eq!(Vec::from_iter(entries(&report).iter().map(described)), expected);
    assert_statuses(&report, &["uncovered"; 12]);
    assert_eq!(report["checks_left_out"], 2);
    assert!(project.run(&["scan"]).stdout.contains("Checks: 2 more"));

    let report = project.sweep(&["--write", "--preconditions"]);

    assert_statuses(&report, &["generated"; 12]);
    let checks = report["preconditions"]["checks"].as_array().unwrap();
    let expected = ["check NullPointerException name == null", "check IllegalArgumentException true"];
    assert_eq!(Vec::from_iter(checks.iter().map(described)), expected);
    let report = project.report(&["scan", "--preconditions"]);
    assert_statuses(&report, &["covered"; 12]);
    assert_eq!(report["preconditions"]["summary"]["covered"], 2);
}

#[test]
fn eval_keeps_to_throw_statements() {
    let project = ways();

    project.run(&["eval", ".", "--setting", "machine", "--generators", "solver", "--out", "results"]).ended(0);

    let results = project.text("results/results.json");
    assert!(results.contains("Ways.java:10") && !results.contains("Ways.java:7"), "{results}");
}
