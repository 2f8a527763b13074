//! Services whose throws depend on what their collaborators answer.

mod callbacks;
mod consistency;
mod failures;
mod generics;
mod placement;
mod plugins;
mod requests;
mod rivals;
mod roles;
mod sign_in;
mod texts;
mod users;
mod validity;
mod values;
mod variation;

use super::*;

const SOURCES: [(&str, &str); 7] = [
    ("Store", "public interface Store<T, I> { java.util.Optional<T> find(I id); boolean has(I id); }"),
    (
        "Members",
        "public interface Members extends Store<Member, Long> { int count(Member like); java.util.List<Member> findAll(); }",
    ),
    ("Member", "public record Member(String nick, boolean barred) { }"),
    ("Pager", "public class Pager { public void page(String text) throws java.io.IOException { } }"),
    (
        "Desk",
        r#"public class Desk {
  private final Members members;
  public Desk(Members members) { this.members = members; }
  public void join(Long id) {
    if (members.has(id)) throw new IllegalStateException("taken");
  }
  public void enter(Long id, int weeks) {
    Member member = members.find(id).orElseThrow(() -> new IllegalArgumentException("stranger"));
    if (member.barred()) throw new IllegalStateException("barred");
    if (members.count(member) > 40) throw new IllegalStateException("crowded");
    if (weeks < 18) throw new IllegalArgumentException("too short");
  }
  public void greet(Member member) {
    if (members.count(member) == 7) throw new IllegalStateException("lucky");
  }
  public void muster() {
    if (members.findAll().isEmpty()) throw new IllegalStateException("nobody");
  }
}"#,
    ),
    (
        "Reminder",
        r#"public class Reminder {
  private final Pager pager;
  public Reminder(Pager pager) { this.pager = pager; }
  public void remind(String text) {
    try { pager.page(text); } catch (java.io.IOException e) { throw new java.io.UncheckedIOException(e); }
  }
}"#,
    ),
    (
        "Gate",
        r#"public class Gate {
  @org.springframework.beans.factory.annotation.Autowired private Members members;
  public void open(Long id) {
    if (members.has(id)) throw new IllegalStateException("inside");
  }
}"#,
    ),
];

/// Its extension makes a needless stub fail.
const DESK_TEST: &str = "package gym;

import static org.mockito.Mockito.*;

import org.junit.jupiter.api.Test;
import org.mockito.*;

@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
class DeskTest {
  @Mock Members members;
  @InjectMocks Desk desk;

  @Test
  void joins() {
    desk.join(1L);
    verify(members).has(any());
  }
}
";

fn project_with(sources: &[(&str, &str)], tests: &[(&str, &str)]) -> TestProject {
    let for_main = ["spring-beans</artifactId><version>6.1.18", "spring-security-core</artifactId><version>6.1.5"];
    let libraries = [
        "org.junit.jupiter:junit-jupiter:5.10.2",
        "org.mockito:mockito-junit-jupiter:5.11.0",
        "org.springframework:spring-test:6.1.18",
        "org.springframework:spring-beans:6.1.18",
        "org.springframework.security:spring-security-core:6.1.5",
    ];
    let project = maven_project(&libraries, tests);
    for library in for_main {
        project.edit("pom.xml", &format!("{library}</version><scope>test</scope>"), &format!("{library}</version>"));
    }
    std::fs::remove_file(project.root.join(GUARD.0)).unwrap();
    for (class, text) in sources {
        project.write(format!("src/main/java/gym/{class}.java"), format!("package gym;\n{text}\n"));
    }
    project
}

/// Each entry in turn has a test with those parts.
#[track_caller]
fn assert_parts(report: &Value, expected: &[&[&str]]) {
    assert_statuses(report, &vec!["generated"; expected.len()]);
    for (entry, parts) in entries(report).iter().zip(expected) {
        let test = entry["test"]["source"].as_str().unwrap();
        assert!(parts.iter().all(|part| test.contains(part)), "{parts:?} in\n{test}");
    }
}

/// Likewise, and each test takes its mocks from its class's fields.
#[track_caller]
fn assert_tests(report: &Value, expected: &[&[&str]]) {
    assert_parts(report, expected);
    for entry in entries(report) {
        assert!(!entry["test"]["source"].as_str().unwrap().contains("mock("), "{entry}");
    }
}

#[test]
fn mocks_answer_and_fail_as_each_throw_needs_on_the_test_classs_own_fields() {
    let project = project_with(&SOURCES, &[("src/test/java/gym/DeskTest.java", DESK_TEST)]);

    let report = project.sweep(&["--write"]);

    assert_tests(
        &report,
        &[
            &["when(members.has(1L)).thenReturn(true);", "desk.join(1L)"],
            &["when(members.find(1L)).thenReturn(Optional.empty());", "desk.enter(1L, "],
            &["when(members.find(1L)).thenReturn(Optional.of(new Member(\"nick\", true)));"],
            &["when(members.count(member)).thenReturn(41);"],
            &["desk.enter(1L, 17)"],
            &["when(members.count(member)).thenReturn(7);", "desk.greet(member)"],
            &["when(members.findAll()).thenReturn(new ArrayList<>());", "musterThrowsWhenNoMemberIsFound"],
            &["when(members.has(1L)).thenReturn(true);", "gate.open(1L)"],
            &["doThrow(new IOException(\"simulated failure\")).when(pager).page(\"text\");"],
        ],
    );
    let set_up = "@ExtendWith(MockitoExtension.class)\nclass GateTest {\n  @Mock\n  private Members members;\n\n  \
                  @InjectMocks\n  private Gate gate;\n\n  @Test\n";
    let new_class = project.text("src/test/java/gym/GateTest.java");
    assert!(new_class.contains(set_up), "{new_class}");
}

const LOCKERS: &str = r#"import org.springframework.security.core.context.SecurityContextHolder;
public class Lockers {
  private final Members members;
  public Lockers(Members members) { this.members = members; }
  public void swap(Long fromId, Long toId) {
    if (!members.has(fromId)) return;
    if (!members.has(toId)) throw new IllegalArgumentException("no partner");
  }
  public void open() {
    Member user = (Member) SecurityContextHolder.getContext().getAuthentication().getPrincipal();
    if (user.barred()) throw new IllegalStateException("barred");
  }
}"#;

const BASE_TEST: &str = "package checks;

@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
abstract class Base {
  @org.mockito.Mock protected gym.Members members;
}
";

const LOCKERS_TEST: &str = "package checks;

import gym.Lockers;
import org.junit.jupiter.api.*;

class LockersTest extends Base {
  private Lockers lockers;

  @BeforeEach
  void setUp() {
    lockers = new Lockers(members);
  }

  @Test
  void swapsNothing() {
    lockers.swap(1L, 2L);
  }
}
";

#[test]
fn a_test_uses_inherited_set_up_in_another_package_answers_each_call_and_signs_a_user_in() {
    let project = project_with(
        &[SOURCES[0], SOURCES[1], SOURCES[2], ("Lockers", LOCKERS)],
        &[("src/test/java/checks/Base.java", BASE_TEST), ("src/test/java/checks/LockersTest.java", LOCKERS_TEST)],
    );

    let report = project.sweep(&["--write"]);

    assert_tests(
        &report,
        &[
            &[
                "when(members.has(1L)).thenReturn(true);",
                "when(members.has(2L)).thenReturn(false);",
                "lockers.swap(1L, 2L)",
            ],
            &["new Member(\"nick\", true)", "} finally {\n    SecurityContextHolder.clearContext();"],
        ],
    );
    assert!(entries(&report).iter().all(|entry| entry["test"]["class"] == "checks.LockersTest"));
}

#[test]
fn a_bean_comes_from_the_test_classs_helper() {
    let form = "public class Form { private String nick; private int age;
      public String getNick() { return nick; } public void setNick(String nick) { this.nick = nick; }
      public int getAge() { return age; } public void setAge(int age) { this.age = age; }
      public Form toBuilder() { return this; } }";
    let desk = "public class Desk { private final Members members; private Form last;
      public Desk(Members members) { this.members = members; }
      public void join(Long id) { members.has(id); }
      public void apply(Form form) { if (form.getAge() > 99) throw new IllegalStateException(\"old\"); last = form; } }";
    let helper =
        "  private Form newForm() { Form form = new Form(); form.setNick(\"kim\"); return form; }\n\n  @Test\n";
    let test = DESK_TEST.replace("  @Test\n", helper);
    let sources = [SOURCES[0], SOURCES[1], SOURCES[2], ("Form", form), ("Desk", desk)];
    let project = project_with(&sources, &[("src/test/java/gym/DeskTest.java", &test)]);

    assert_tests(&project.sweep(&[]), &[&["Form form = newForm();", "form.setAge(100);"]]);
}

#[test]
fn a_test_stands_in_its_own_class_and_uses_the_objects_that_it_has_ready() {
    let locker = "public class Locker { public Locker(Member owner, int number) { owner.nick();
      if (number < 1) throw new IllegalArgumentException(\"number\"); } }";
    let towel = "public class Towel { public static void wash(int degrees) {
      if (degrees > 60) throw new IllegalArgumentException(\"hot\"); } }";
    let test = "package gym;\n\nclass LockerTest {\n  private final Member kim = new Member(\"kim\", false);\n
  @org.junit.jupiter.api.Test\n  void opens() {\n    new Locker(kim, 1);\n    Towel.wash(40);\n  }\n}\n";
    let sources = [SOURCES[2], ("Locker", locker), ("Towel", towel)];

    let report = project_with(&sources, &[("src/test/java/gym/LockerTest.java", test)]).sweep(&[]);

    assert_tests(&report, &[&["new Locker(kim, 0)"], &["Towel.wash(61)"]]);
    assert_eq!(entries(&report)[1]["test"]["class"], "gym.TowelTest");
}

#[test]
fn static_fields_that_mockito_fills_are_used_and_no_answer_is_stated_that_decides_nothing() {
    let desk = "public class Desk { @org.springframework.beans.factory.annotation.Autowired private Members members;
      public void join(Long id) { members.has(id); }
      public void leave(Long id) { if (members.has(id)) throw new IllegalStateException(\"inside\"); }
      public void close(Long id) { members.has(id); throw new IllegalStateException(\"never\"); } }";
    let test = DESK_TEST.replace("@InjectMocks Desk", "@InjectMocks static Desk");
    let sources = [SOURCES[0], SOURCES[1], SOURCES[2], ("Desk", desk)];

    let report = project_with(&sources, &[("src/test/java/gym/DeskTest.java", &test)]).sweep(&[]);

    assert_tests(&report, &[&["when(members.has(1L)).thenReturn(true);", "desk.leave(1L)"], &["desk.close(1L)"]]);
    let close = entries(&report)[1]["test"]["source"].as_str().unwrap();
    assert!(!close.contains("when(") && !close.contains("new Desk"), "{close}");
}

#[test]
fn a_class_named_after_the_interface_gains_the_mock_that_its_object_lacks() {
    let desk = "public class DeskImpl { private final Members members; private final Pager pager;
      public DeskImpl(Members members, Pager pager, Runnable bell) { this.members = members; this.pager = pager; }
      public void join(Long id) { members.has(id); }
      public void call(Long id) {
        try { if (members.has(id)) pager.page(\"hello\"); }
        catch (java.io.IOException e) { throw new java.io.UncheckedIOException(e); } } }";
    let test = DESK_TEST.replace("Desk desk", "DeskImpl desk");
    let test = test.replace("  @Test\n", "  @Test\n  @org.junit.jupiter.api.DisplayName(\"Anyone joins\")\n");
    let sources = [SOURCES[0], SOURCES[1], SOURCES[2], SOURCES[3], ("DeskImpl", desk)];
    let project = project_with(&sources, &[("src/test/java/gym/DeskTest.java", &test)]);

    let report = project.sweep(&["--write"]);

    assert_tests(&report, &[&["when(members.has(1L)).thenReturn(true);", ".when(pager).page(", "desk.call(1L)"]]);
    let class = project.text("src/test/java/gym/DeskTest.java");
    assert!(class.contains("@DisplayName(\"Call throws when page fails\")"), "{class}");
    assert!(class.contains("@Mock\n  private Pager pager;") && !class.contains("bell"), "{class}");
}

const BANK: [(&str, &str); 4] = [
    (
        "Card",
        "public class Card { private Long id; private State state; public enum State { ACTIVE, BLOCKED }
      public Long getId() { return id; } public void setId(Long id) { this.id = id; }
      public void setState(State state) { this.state = state; } public boolean isActive() { return state == State.ACTIVE; } }",
    ),
    (
        "Cards",
        "public interface Cards { java.util.Optional<Card> findById(Long id); String seal(String pin); int count(String sql, Object... keys); }",
    ),
    (
        "Bank",
        r#"public class Bank {
  private final Cards cards;
  public Bank(Cards cards) { this.cards = cards; }
  public void transfer(Long fromId, Long toId) {
    Card from = cards.findById(fromId).orElse(null), to = cards.findById(toId).orElse(null);
    if (from != null && from.isActive() && to != null && !to.isActive()) throw new IllegalStateException("blocked");
  }
  public void unlock(String pin, Runnable alarm, int tries) {
    if (cards.seal(pin).hashCode() != SEAL) return;
    alarm.run();
    if (tries > 3) throw new IllegalStateException("locked");
  }
  public void audit(String branchCode) {
    if (cards.count("select count(*) from cards where branch = ?", branchCode) > 9) throw new IllegalStateException("many");
  }
}"#,
    ),
    (
        "Settings",
        r#"public class Settings { public static class Builder { private String name, town;
      public Builder name(String name) { this.name = name; return this; }
      public Builder town(String town) { this.town = town; return this; }
      public Settings build() { if (name == null) throw new IllegalStateException("no name"); town.length(); return new Settings(); } } }"#,
    ),
];

/// The seal stands in no constant of the main code, and its hash code gives a search no lead. Only this test knows it.
const BANK_TEST: &str = r#"package gym;

import static org.mockito.BDDMockito.given;

import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.mockito.*;

@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
class BankTest {
  private static final String BRANCH_CODE = "north";
  @Mock Cards cards;
  @InjectMocks Bank bank;

  @Test
  void unlocks() {
    // Given
    given(cards.seal("1234")).willReturn("xq-77-" + "zebra".toLowerCase());

    // When
    bank.unlock("1234", () -> { }, 1);

    // Then
    Assertions.assertEquals(5, BRANCH_CODE.length());
  }
}
"#;

#[test]
fn a_test_copies_the_happy_path_and_writes_its_set_up_as_its_class_does() {
    let seal = "xq-77-zebra".chars().fold(0_i32, |hash, letter| hash.wrapping_mul(31).wrapping_add(letter as i32));
    let bank = BANK[2].1.replace("SEAL", &seal.to_string());
    let sources = [BANK[0], BANK[1], ("Bank", &bank), BANK[3]];

    let report = project_with(&sources, &[("src/test/java/gym/BankTest.java", BANK_TEST)]).sweep(&[]);

    assert_tests(
        &report,
        &[
            &[
                "given(cards.findById(1L))",
                "given(cards.findById(2L))",
                ".setId(2L);",
                ".setState(Card.State.BLOCKED);",
            ],
            &["// Given\n", ".willReturn(\"xq-77-zebra\");", "// When & Then\n", "Assertions.assertThrows(", ", 4)"],
            &["given(cards.count(any(), any())).willReturn(10);", "bank.audit(BRANCH_CODE)"],
            &["new Settings.Builder().town(\"town\");"],
        ],
    );
}

#[test]
fn a_random_fixture_of_an_existing_test_is_not_copied() {
    // Only reflection can name a badge, so the random fixture is the one way to the first throw.
    let badge = "public final class Badge { private String name; String name() { return name; } }";
    let door = r#"public class Door { public void open(Badge badge, int floor) {
      if (badge.name() != null && floor > 9) throw new IllegalArgumentException("high");
      if (floor < 0) throw new IllegalArgumentException("low"); } }"#;
    let door_test = "package gym;\n\nclass DoorTest {\n  @org.junit.jupiter.api.Test
  void opens() { new Door().open(org.instancio.Instancio.create(Badge.class), 1); }\n}\n";
    let project = project_with(&[("Badge", badge), ("Door", door)], &[("src/test/java/gym/DoorTest.java", door_test)]);
    let instancio = "<groupId>org.instancio</groupId><artifactId>instancio-core</artifactId><version>2.13.0</version>";
    project.edit(
        "pom.xml",
        "</dependencies>",
        &format!("<dependency>{instancio}<scope>test</scope></dependency></dependencies>"),
    );

    let report = project.sweep(&[]);

    assert_eq!(entries(&report)[1]["status"], "generated");
    assert!(!report.to_string().contains("Instancio.create"), "{report}");
}

#[test]
fn a_new_class_joins_the_tree_of_its_neighbours_and_a_refused_set_up_brings_no_detour() {
    let test_of = |class: &str, members: &str| {
        format!(
            "package unit.gym;\n\nimport gym.{class};\nimport org.junit.jupiter.api.*;\n\nclass {class}Test {{\n{members}\n}}\n"
        )
    };
    let towel = "public class Towel { public void wash(int degrees) { if (degrees > 60) throw new IllegalArgumentException(\"hot\"); } }";
    let laundry = "public class Laundry { public void run(int degrees) { new Towel().wash(degrees); }
      public void dry(int minutes) { if (minutes > 90) throw new IllegalArgumentException(\"long\"); } }";
    let locker = "public class Locker { public void open(int number) { if (number < 1) throw new IllegalArgumentException(\"number\"); } }";
    let towel_test = test_of(
        "Towel",
        "  private Towel towel = new Towel();
  @BeforeEach void setUp() { new java.io.File(\"towels.txt\").delete(); }
  @Test void washes() { towel.wash(40); }",
    );
    let laundry_test =
        test_of("Laundry", "  private Laundry laundry = new Laundry();\n  @Test void runs() { laundry.run(40); }");
    let tests = [
        ("src/test/java/unit/gym/TowelTest.java", towel_test.as_str()),
        ("src/test/java/unit/gym/LaundryTest.java", laundry_test.as_str()),
    ];

    let report = project_with(&[("Towel", towel), ("Laundry", laundry), ("Locker", locker)], &tests).sweep(&[]);

    assert_tests(&report, &[&["laundry.dry(91)"], &["locker.open(0)"], &["towel.wash(61)"]]);
    let classes: Vec<&Value> = entries(&report).iter().map(|entry| &entry["test"]["class"]).collect();
    assert_eq!(
        classes,
        ["unit.gym.LaundryTest", "unit.gym.LockerTest", "unit.gym.TowelExceptionTest"].map(Value::from).each_ref()
    );
}

const FERRY: [(&str, &str); 2] = [
    (
        "Radio",
        "public interface Radio { java.util.concurrent.CompletableFuture<Member> ask(String name); void tune(); void hum(); }",
    ),
    (
        "Ferry",
        r#"public class Ferry {
  private final Radio radio;
  public Ferry(Radio radio) { this.radio = radio; }
  public java.util.concurrent.CompletableFuture<Member> board(String name) {
    return radio.ask(name).thenApply(member -> { if (member.isBarred()) throw new IllegalStateException("barred"); return member; });
  }
  public Member await(String name) {
    try { return radio.ask(name).join(); }
    catch (java.util.concurrent.CompletionException e) { throw new IllegalStateException("silence", e); }
  }
}"#,
    ),
];

/// Mockito 1.9 is the oldest in use, and cannot list a mock's calls as later versions do.
#[test]
fn even_an_old_mockitos_mocks_answer_with_futures_that_are_complete() {
    let project = maven_project(&["junit:junit:4.13.2", "org.mockito:mockito-all:1.9.5"], &[]);
    project.edit("pom.xml", "<argLine/>", "<argLine>--add-opens java.base/java.lang=ALL-UNNAMED</argLine>");
    std::fs::remove_file(project.root.join(GUARD.0)).unwrap();
    let member = "public class Member { private final boolean barred;
      public Member(boolean barred) { this.barred = barred; } public boolean isBarred() { return barred; } }";
    for (class, text) in [FERRY[0], FERRY[1], ("Member", member)] {
        project.write(format!("src/main/java/gym/{class}.java"), format!("package gym;\n{text}\n"));
    }

    let report = project.sweep(&[]);

    assert_statuses(&report, &["generated", "generated"]);
    let [barred, silence] = [0, 1].map(|at| entries(&report)[at]["test"]["source"].to_string());
    assert!(barred.contains("thenReturn(") && barred.contains("completedFuture(new Member(true))"), "{barred}");
    assert!(silence.contains("when(radio.ask("), "{silence}");
}
