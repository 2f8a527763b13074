//! The values that a test gives a service and its mocks.

use super::*;

const SOURCES: [(&str, &str); 6] = [
    (
        "Locker",
        "public class Locker {
  private Long id;
  private int free;
  private boolean open;
  public Long getId() { return id; }
  public void setId(Long id) { this.id = id; }
  public int getFree() { return free; }
  public void setFree(int free) { this.free = free; }
  public boolean isOpen() { return open; }
  public void setOpen(boolean open) { this.open = open; }
}",
    ),
    (
        "LockerRepository",
        "public interface LockerRepository {
  java.util.Optional<Locker> findById(Long id);
  java.util.Optional<Locker> findByUsername(String username);
  boolean existsByDay(int day);
  void await() throws InterruptedException;
  void flush();
}",
    ),
    ("Session", "public interface Session { String getUsername(); String getToken(); }"),
    ("PasswordChecker", "public interface PasswordChecker { boolean matches(String given, String stored); }"),
    ("Rental", "public record Rental(java.time.LocalDate startDate, java.time.LocalDate endDate) { }"),
    (
        "Hall",
        r#"public class Hall {
  private final LockerRepository lockers;
  private final PasswordChecker checker;
  public Hall(LockerRepository lockers, PasswordChecker checker) { this.lockers = lockers; this.checker = checker; }
  public Locker own(Session session) {
    return lockers.findByUsername(session.getUsername()).orElseThrow(() -> new IllegalStateException("no locker"));
  }
  public void fill(Long id) {
    Locker locker = lockers.findById(id).get();
    if (locker.getFree() == 0) throw new IllegalStateException("full");
  }
  public void close(Long id) {
    Locker locker = lockers.findById(id).get();
    if (!locker.isOpen()) throw new IllegalStateException("shut");
  }
  public void unlock(String password) {
    if (!checker.matches(password, "stored")) throw new IllegalArgumentException("Password is wrong");
  }
  public void rent(Rental rental) {
    if (lockers.existsByDay(rental.startDate().getDayOfYear() + rental.endDate().getYear())) throw new IllegalStateException("rented");
  }
  public void pause() {
    try { lockers.await(); } catch (InterruptedException e) { Thread.currentThread().interrupt(); throw new IllegalStateException(e); }
  }
  public void save() {
    try { lockers.flush(); } catch (RuntimeException e) { System.out.println("not saved"); throw e; }
  }
}"#,
    ),
];

/// If its mocks were made twice, `hall` would keep the first ones, and no stub would reach it.
const HALL_TEST: &str = "package gym;

import org.junit.jupiter.api.*;
import org.mockito.*;

class HallTest {
  @Mock LockerRepository lockers;
  @Mock PasswordChecker checker;
  @InjectMocks Hall hall;

  @BeforeEach
  void setUp() {
    MockitoAnnotations.openMocks(this);
  }

  @Test
  void saves() {
    hall.save();
  }
}
";

#[test]
fn a_test_shows_each_value_that_decides_in_a_class_that_opens_its_own_mocks() {
    let project = project_with(&SOURCES, &[("src/test/java/gym/HallTest.java", HALL_TEST)]);

    let report = project.sweep(&["--write"]);

    let expected: [&[&str]; 7] = [
        &[
            "when(session.getUsername()).thenReturn(\"unknown-username\");\n    when(lockers.findByUsername(\"unknown-username\"))",
        ],
        &["locker.setFree(0);"],
        &["locker.setOpen(false);"],
        &["when(checker.matches(\"wrong-password\", \"stored\")).thenReturn(false);"],
        &["\"2000-01-01\"", "\"2000-01-15\""],
        &["pauseThrowsWhenAwaitIsInterrupted", "} finally {\n      Thread.interrupted();"],
        &[
            "doThrow(new RuntimeException(\"simulated failure\"))",
            "assertEquals(\"simulated failure\", e.getMessage());",
        ],
    ];
    assert_statuses(&report, &["generated"; 7]);
    let class = project.text("src/test/java/gym/HallTest.java");
    for part in expected.concat() {
        assert!(class.contains(part), "{part} in\n{class}");
    }
    assert!(!class.contains("new Hall("), "{class}");
}

#[test]
fn a_mock_is_asked_for_the_id_that_the_classs_own_entity_has() {
    let with_locker = "openMocks(this);\n    locker = new Locker();\n    locker.setId(7L);";
    let test = HALL_TEST.replace("Hall hall;", "Hall hall;\n  Locker locker;").replace("openMocks(this);", with_locker);
    let project = project_with(&SOURCES, &[("src/test/java/gym/HallTest.java", &test)]);

    let report = project.sweep(&[]);

    let full = entries(&report)[1]["test"]["source"].as_str().unwrap();
    assert!(full.contains("when(lockers.findById(7L)).thenReturn(Optional.of(locker));"), "{full}");
}

#[test]
fn the_classs_own_entity_gets_the_id_that_a_mock_is_asked_for() {
    let renew = r#"  public void renew(Locker locker) {
    lockers.findById(locker.getId()).orElseThrow(() -> new IllegalStateException("no locker " + locker.getId()));
  }
  public void save() {"#;
    let hall = SOURCES[5].1.replace("class Hall", "class HallImp").replace("public Hall(", "public HallImp(");
    let hall = hall.replace("  public void save() {", renew);
    let with_locker = "openMocks(this);\n    locker = new Locker();";
    let test =
        HALL_TEST.replace("Hall hall;", "HallImp hall;\n  Locker locker;").replace("openMocks(this);", with_locker);
    let sources = [&SOURCES[..5], &[("HallImp", hall.as_str())]].concat();
    let project = project_with(&sources, &[("src/test/java/gym/HallTest.java", &test)]);

    let report = project.sweep(&[]);

    let test = &entries(&report)[6]["test"];
    let source = test["source"].as_str().unwrap();
    assert_eq!(test["class"], "gym.HallTest");
    assert!(source.contains("locker.setId(99L);") && source.contains("\"no locker 99\""), "{source}");
}

#[test]
fn an_id_is_never_null_and_a_name_has_only_the_side_of_a_condition_that_the_test_takes() {
    let sources = [
        (
            "StoreRepository",
            "public interface StoreRepository { java.util.Optional<Shop> findById(java.util.UUID id); }",
        ),
        (
            "Shop",
            "public class Shop {
  private String name;
  private String email;
  public String getName() { return name; }
  public Shop setName(String name) { this.name = name; return this; }
  public String getEmail() { return email; }
  public Shop setEmail(String email) { this.email = email; return this; }
}",
        ),
        (
            "Mall",
            r#"public class Mall {
  private final StoreRepository storeRepository;
  public Mall(StoreRepository storeRepository) { this.storeRepository = storeRepository; }
  public Shop find(java.util.UUID id) {
    return storeRepository.findById(id).orElseThrow(() -> new IllegalArgumentException("Bad key"));
  }
  public void open(Shop shop) {
    if (shop.getName().isBlank() || shop.getEmail().isBlank()) throw new IllegalArgumentException("Bad shop");
  }
}"#,
        ),
    ];
    let test =
        "package gym;\n\nclass ShopTest {\n  @org.junit.jupiter.api.Test\n  void isMade() {\n    new Shop();\n  }\n}\n";
    let project = project_with(&sources, &[("src/test/java/gym/ShopTest.java", test)]);

    let report = project.sweep(&[]);

    let source = |at: usize| entries(&report)[at]["test"]["source"].as_str().unwrap().to_owned();
    let (lookup, check) = (source(0), source(1));
    assert!(lookup.contains("findThrowsWhenStoreIsNotFound") && lookup.contains("UUID.fromString("), "{lookup}");
    let blank = if check.contains("shop.setName(\" \");") { "Name" } else { "Email" };
    assert!(check.contains(&format!("openThrowsWhen{blank}IsBlank()")), "{check}");
    assert!(check.contains(&format!("shop.set{blank}(\" \");")), "{check}");
}

#[test]
fn a_status_is_one_that_exists_and_a_booking_lasts_two_hours() {
    let sources = [
        (
            "HttpFailure",
            "public class HttpFailure extends RuntimeException {
  private final int statusCode;
  public HttpFailure(int statusCode, String reason) { super(reason); this.statusCode = statusCode; }
  public int getStatusCode() { return statusCode; }
}",
        ),
        ("Courts", "public interface Courts { String fetch(); boolean isClosed(); }"),
        ("BookingStatus", "public enum BookingStatus { PENDING, DONE }"),
        (
            "Club",
            r#"public class Club {
  private final Courts courts;
  public Club(Courts courts) { this.courts = courts; }
  public String look() {
    try { return courts.fetch(); } catch (HttpFailure e) { if (e.getStatusCode() < 500) return null; throw e; }
  }
  public BookingStatus book(java.time.LocalDateTime from, java.time.LocalDateTime to, String status) {
    if (!from.isBefore(to)) return null;
    if (courts.isClosed()) throw new IllegalStateException("Courts are closed");
    return BookingStatus.valueOf(status);
  }
}"#,
        ),
    ];
    let test = "package gym;\n\nclass BookingStatusTest {\n  @org.junit.jupiter.api.Test\n  void hasValues() {\n    BookingStatus.values();\n  }\n}\n";
    let project = project_with(&sources, &[("src/test/java/gym/BookingStatusTest.java", test)]);

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[
            &["thenThrow(new HttpFailure(500, \"simulated failure\"))"],
            &["LocalDateTime to = LocalDateTime.parse(\"2000-01-01T14:00\");", "club.book(from, to, \"PENDING\")"],
        ],
    );
}

#[test]
fn a_test_changes_the_classs_own_entity_and_sets_the_limit_that_a_container_would() {
    let card = "public class Card {
  private Long id; private String holder; private String pin; private String note; private boolean blocked;
  public Card() { }
  public Card(Long id, String holder, String pin, String note, boolean blocked) {
    this.id = id; this.holder = holder; this.pin = pin; this.note = note; this.blocked = blocked;
  }
  public void setId(Long id) { this.id = id; }
  public void setHolder(String holder) { this.holder = holder; }
  public String getPin() { return pin; }
  public void setPin(String pin) { this.pin = pin; }
  public void setNote(String note) { this.note = note; }
  public boolean isBlocked() { return blocked; }
  public void setBlocked(boolean blocked) { this.blocked = blocked; }
}";
    let till = r#"public class Till {
  private final Bank bank;
  @org.springframework.beans.factory.annotation.Value("${limit}") private int limit;
  public Till(Bank bank) { this.bank = bank; }
  public void pay(Card card) { if (card.isBlocked()) throw new IllegalStateException("blocked"); }
  public void unlock(Card card) { if (card.getPin() == null) throw new IllegalStateException("not set up"); }
  public void queue() { if (bank.countWaiting() >= limit) throw new IllegalStateException("busy"); }
  public void block(Long id) {
    Card card = bank.cardOf(id);
    if (card.isBlocked()) throw new IllegalStateException("blocked already");
    card.setBlocked(true);
  }
  public void issue(java.util.List<String> holders) { if (bank.knowsAny(holders)) throw new IllegalStateException("known"); }
  public void signIn() {
    try { bank.check(); } catch (org.springframework.security.core.AuthenticationException e) { throw new IllegalStateException("stranger"); }
  }
}"#;
    let test = "package gym;

import org.junit.jupiter.api.*;
import org.mockito.*;

@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
class TillTest {
  @Mock Bank bank;
  @InjectMocks Till till;
  Card card = new Card(1L, \"Ann\", null, \"gift\", false);

  @Test
  void pays() {
    till.pay(card);
  }
}
";
    let sources = [
        ("Card", card),
        (
            "Bank",
            "public interface Bank { int countWaiting(); void check(); Card cardOf(Long id); boolean knowsAny(java.util.List<String> holders); }",
        ),
        ("Till", till),
    ];
    let project = project_with(&sources, &[("src/test/java/gym/TillTest.java", test)]);

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[
            &["{\n  card.setBlocked(true);"],
            &["{\n  card.setPin(null);", "WhenPinIsNull"],
            &["setField(till, \"limit\", 5)", "when(bank.countWaiting()).thenReturn(5)"],
            &["card.setBlocked(true);"],
            &["singletonList(\""],
            &["doThrow(new BadCredentialsException(\"simulated failure\"))"],
        ],
    );
}

#[test]
fn an_entitys_throw_is_not_tested_in_the_class_of_its_service() {
    let towel =
        "public class Towel { public void fold(int times) { if (times > 3) throw new IllegalArgumentException(); } }";
    let service = "public class TowelService { public void hand(Towel towel) { towel.fold(1); } }";
    let test = "package gym;
class TowelServiceTest {
  Towel towel = new Towel();
  TowelService service = new TowelService();
  @org.junit.jupiter.api.Test void hands() { towel.fold(2); service.hand(towel); }
}";
    let project = project_with(
        &[("Towel", towel), ("TowelService", service)],
        &[("src/test/java/gym/TowelServiceTest.java", test)],
    );

    let report = project.sweep(&[]);

    assert_eq!(entries(&report)[0]["test"]["class"], "gym.TowelTest");
}

#[test]
fn a_handler_is_reached_by_a_mock_that_fails_and_not_by_a_subclass_of_its_argument() {
    let visit = "public class Visit { private Long id; public Visit() { } public Visit(Long id) { this.id = id; }
      public Long getId() { return id; } }";
    let herald = r#"public class Herald { private final Wire wire;
      public Herald(Wire wire) { this.wire = wire; }
      public void announce(Visit visit) {
        try { wire.send(visit.getId().toString()); } catch (Exception e) { throw new IllegalStateException("not sent", e); }
      } }"#;
    let test = "package gym;
@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
class HeraldTest {
  @org.mockito.Mock Wire wire;
  @org.mockito.InjectMocks Herald herald;
  @org.junit.jupiter.api.Test void announces() { herald.announce(new Visit(7L)); }
}";
    let project = project_with(
        &[
            ("Visit", visit),
            ("Wire", "public interface Wire { void send(String key); void open(); }"),
            ("Herald", herald),
        ],
        &[("src/test/java/gym/HeraldTest.java", test)],
    );

    let report = project.sweep(&[]);

    assert_tests(&report, &[&["new Visit(7L)", ".when(wire).send("]]);
}

#[test]
fn a_mock_throws_springs_http_errors_with_a_status() {
    let booking = r#"import org.springframework.web.client.*;
    public class Booking { private final Partner partner;
      public Booking(Partner partner) { this.partner = partner; }
      public void cancel() {
        try { partner.cancel(); } catch (HttpClientErrorException e) { if (e.getStatusCode().value() != 404) throw new IllegalStateException("refused", e); }
      }
      public void book() {
        try { partner.book(); } catch (HttpServerErrorException e) { throw new IllegalStateException("down: " + e.getStatusCode().value()); }
      } }"#;
    let project = project_with(
        &[("Partner", "public interface Partner { void book(); void cancel(); }"), ("Booking", booking)],
        &[],
    );
    let web = "<dependency><groupId>org.springframework</groupId><artifactId>spring-web</artifactId><version>6.1.18</version></dependency>";
    project.edit("pom.xml", "</dependencies>", &format!("{web}</dependencies>"));

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[
            &["new HttpClientErrorException(HttpStatus.BAD_REQUEST)"],
            &["new HttpServerErrorException(HttpStatus.INTERNAL_SERVER_ERROR)", "down: 500"],
        ],
    );
}

const WITH_JAVADOC: [(&str, &str); 2] = [
    ("Badges", "public interface Badges { java.util.Optional<String> findCode(String code); void add(String code); }"),
    (
        "Courier",
        r#"public class Courier {
  /**
   * @param home the URI to post to
   * @param code the HTTP status that is expected
   */
  public static void post(String home, int code, byte[] body, int offset, int length, int tries) {
    if (body.length > 0 && tries < 1) throw new IllegalArgumentException("no tries");
  }
  public interface Labels { java.util.Optional<String> of(int parcel); }
  public static void label(Labels labels) {
    if (labels.of(1).isPresent()) throw new IllegalStateException("labelled");
  }
  public static void issue(Badges badges, String code) {
    if (badges.findCode(code).isPresent()) throw new IllegalStateException("in use");
  }
}"#,
    ),
];

#[test]
fn a_value_fits_its_javadoc_and_the_values_beside_it() {
    let project = project_with(&WITH_JAVADOC, &[]);

    let report = project.sweep(&[]);

    assert_parts(
        &report,
        &[
            &["post(\"https://example.com\", 200, new byte[1], 0, 1, 0)"],
            &["Optional.of(\""],
            &["when(badges.findCode(\"code\")).thenReturn(Optional.of(\"code\"));"],
        ],
    );
}
