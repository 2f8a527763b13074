//! One test as each kind of test class would have it, against the reviewed files in `golden`. `UPDATE_EXPECT=1`
//! writes them anew.

use expect_test::expect_file;
use throwline_analysis::destination::Destination;
use throwline_analysis::style::{Expected, JavaFeatures, Sketch, TestParts, TestStyle};
use throwline_analysis::suite::{Suite, TestSource};
use throwline_analysis::syntax::{Framework, SourceText, TestFile};
use throwline_core::index::Index;
use throwline_core::verdict::Thrown;

const MODERN: JavaFeatures = JavaFeatures { has_lambdas: true, has_assert_throws: true };

/// `class` with a test of `cart.add("tea", 0)` added.
fn with_new_test(class: &str, framework: Framework, features: JavaFeatures) -> String {
    let file = TestFile::parse(SourceText::decode(class.into(), "UTF-8").unwrap(), "CartTest").unwrap();
    let source = TestSource { path: "CartTest.java".into(), file };
    let suite = Suite::new(vec![source.clone()]);
    let destination = Destination { source, framework, is_new: false };
    let style = TestStyle::of(&suite, &destination, features);
    let sketch = Sketch {
        setup: vec!["Cart cart = new Cart();".into()],
        call: "cart.add(\"tea\", 0)".into(),
        variables: ["cart".to_owned()].into(),
        ..Sketch::default()
    };
    let thrown = Thrown {
        classes: vec!["java.lang.IllegalArgumentException".into()],
        message: Some("a \"count\" must be positive".into()),
        ..Thrown::default()
    };
    let expected = vec![Expected::new(thrown, "IllegalArgumentException".into(), Vec::new(), &Index::default())];
    let names = vec![style.name("add", "throwsWhenCountIsZero")];
    let parts = TestParts { sketch, expected, names, style, imports: Vec::new(), other_messages: Vec::new() };
    let draft = &parts.drafts()[0];
    destination.source.file.with_test(&draft.source, &draft.imports).unwrap().file.source().text().to_owned()
}

#[test]
fn junit_4_without_lambdas() {
    let class = "import org.junit.Test;\n\npublic class CartTest {\n\t@Test\n\tpublic void testEmpty() {\n\t\tfinal Cart cart = new Cart();\n\t}\n}\n";
    let features = JavaFeatures { has_lambdas: false, has_assert_throws: false };
    expect_file!["golden/junit4.java"].assert_eq(&with_new_test(class, Framework::JUnit4, features));
}

#[test]
fn jupiter_with_assertj() {
    let class = "import static org.assertj.core.api.Assertions.assertThat;\n\nimport org.junit.jupiter.api.Test;\n\n\
        class CartTest {\n  @Test\n  void size_isZero() {\n    assertThat(new Cart().size()).isZero();\n  }\n}\n";
    expect_file!["golden/assertj.java"].assert_eq(&with_new_test(class, Framework::Jupiter, MODERN));
}

#[test]
fn testng() {
    let class = "import org.testng.annotations.Test;\n\npublic class CartTest {\n    @Test\n    public void startsEmpty() {\n        new Cart();\n    }\n}\n";
    expect_file!["golden/testng.java"].assert_eq(&with_new_test(class, Framework::TestNg, MODERN));
}
