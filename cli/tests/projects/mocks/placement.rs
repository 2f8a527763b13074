//! A test stands where its method's other tests do, and looks like them.

use super::*;

const SOURCES: [(&str, &str); 3] = [
    ("Stock", "public interface Stock { boolean has(String code); int count(); }"),
    (
        "Till",
        r#"public class Till {
  private final Stock stock;
  public Till(Stock stock) { this.stock = stock; }
  public void sell(String code) { if (!stock.has(code)) throw new IllegalStateException("sold out"); }
  public int audit(int year) { if (year < 2000) throw new IllegalArgumentException("too early"); return stock.count(); }
}"#,
    ),
    (
        "Depot",
        r#"public class Depot {
  private final Stock stock;
  public Depot(Stock stock) { this.stock = stock; }
  public void add(String code) { if (stock.has(code)) throw new IllegalStateException("known"); }
  public void remove(String code) { if (!stock.has(code)) throw new IllegalStateException("unknown"); }
}"#,
    ),
];

const HEAD: &str = "package gym;
import static org.mockito.Mockito.*;
import org.junit.jupiter.api.*;
import org.mockito.*;
/** Its own. */
@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
";

/// A test that throws before it counts leaves the stub of `AuditTests` unused, and so fails there.
const TILL_TEST: &str = r#"class TillTest {
  @Mock Stock stock;
  @InjectMocks Till till;

  @Nested
  @DisplayName("Sell things")
  class SellTests {
    /** Sells. */
    @Test
    void sells() {
      when(stock.has("A1")).thenReturn(true);
      till.sell("A1");
    }
  }

  @Nested
  class AuditTests {
    @BeforeEach
    void fill() {
      when(stock.count()).thenReturn(3);
    }

    /** Audits. */
    @Test
    void audits() {
      till.audit(2020);
    }
  }
}
"#;

const DEPOT_ADD_TEST: &str = r#"class DepotAddTest {
  @Mock Stock stock;
  @InjectMocks Depot depot;

  /** Adds. */
  @Test
  void adds() {
    depot.add("A1");
  }
}
"#;

#[test]
fn a_test_joins_the_group_or_class_of_its_method_if_it_passes_there() {
    let (till, depot) = (HEAD.to_owned() + TILL_TEST, HEAD.to_owned() + DEPOT_ADD_TEST);
    let tests = [("src/test/java/gym/TillTest.java", &*till), ("src/test/java/gym/DepotAddTest.java", &*depot)];
    let project = project_with(&SOURCES, &tests);
    // This version reports a nested class by its display name.
    let surefire = "surefire-plugin</artifactId>\n        <version>";
    project.edit("pom.xml", &format!("{surefire}3.3.1"), &format!("{surefire}3.5.4"));

    let report = project.sweep(&["--write"]);

    let classes: Vec<&Value> = entries(&report).iter().map(|entry| &entry["test"]["class"]).collect();
    assert_eq!(classes, ["gym.DepotAddTest", "gym.DepotTest", "gym.TillTest$SellTests", "gym.TillTest"]);
    let (till, depot) = (project.text(tests[0].0), project.text("src/test/java/gym/DepotTest.java"));
    assert!(till.contains("    }\n\n    /**\n     * Sell throws when "), "{till}");
    assert!(depot.contains("/**\n * Tests for Depot.\n */\n@ExtendWith"), "{depot}");
}
