//! What holds for any input, and the limits.

use throwline_core::Error;
use throwline_metrics::{MAX_BYTES, MAX_NESTING, code_bleu, difference, mean, share, similarity};

const PIECES: &str = "if(a) else while(a) for(int~i=0;i<n;i++) for(T~t:all) try catch(E~e) int~x= x= x++ a.b( new~T( \
    ()-> ( ) { } [ ] < > ; ; , . + ? : @Test void~f() x y 1 \"s\" 'c' \" ' \"\"\" \\ /* */ // \0 é 世 🙂 \u{feff}";

fn soup(random: &mut fastrand::Rng) -> String {
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let piece = |_| format!("{}{}", pieces[random.usize(..pieces.len())], ["", " ", "\n"][random.usize(..3)]);
    (0..40).map(piece).collect::<String>().replace('~', " ")
}

fn refusal(text: &str) -> String {
    let [as_reference, as_candidate] = [similarity(text, "x"), similarity("x", text)];
    assert_eq!(as_reference, as_candidate);
    match as_reference {
        Err(Error::Input(message)) => message,
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn any_text_scores_between_zero_and_one() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        let (reference, whole) = (soup(&mut random), soup(&mut random));
        let candidate: String = whole.chars().take(random.usize(..whole.len())).collect();
        let scores = similarity(&reference, &candidate).unwrap();
        let all = [scores.exact_match, scores.bleu, scores.code_bleu, scores.edit_similarity];
        assert!(all.iter().all(|score| (0.0..=1.0).contains(score)), "{scores:?} for {reference:?}, {candidate:?}");
        assert_eq!(similarity(&reference, &candidate), Ok(scores));
        assert_eq!(similarity(&candidate, &reference).unwrap().edit_similarity, scores.edit_similarity);
    }
}

#[test]
fn any_text_matches_itself_in_another_layout() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..150 {
        let text = soup(&mut random);
        let scores = similarity(&text, &text.replace(' ', "\r\n\t")).unwrap();
        assert_eq!([scores.exact_match, scores.bleu, scores.code_bleu, scores.edit_similarity], [1.0; 4], "{text:?}");
    }
}

#[test]
fn renaming_keeps_syntax_and_data_flow() {
    let method =
        |[a, b]: [&str; 2]| format!("void f() {{ int {a} = 1, {b} = 2; int sum = {a} + {b}; use(sum, {a}); }}");
    let parts = code_bleu(&method(["a", "z"]), &method(["z", "a"])).unwrap();
    assert_eq!((parts.syntax, parts.data_flow), (1.0, Some(1.0)));
    assert!(parts.ngram < 1.0);
}

#[test]
fn size_is_limited() {
    let statement = "check(name, 12345);\n";
    let longest = statement.repeat(MAX_BYTES / statement.len()) + &" ".repeat(MAX_BYTES % statement.len());
    assert_eq!(similarity(&longest, &longest).unwrap().code_bleu, 1.0);
    assert!(refusal(&format!("{longest} ")).contains("larger than 64 KiB"));
}

#[test]
fn nesting_is_limited_before_the_stack_is() {
    for (opening, core, closing) in [("{", "", "}"), ("if (a) ", "b();", ""), ("x = ", "1;", ""), ("!", "a;", "")] {
        let nested = |depth: usize| format!("{}{core}{}", opening.repeat(depth), closing.repeat(depth));
        let deepest = format!("void f() {{ {} }}", nested(MAX_NESTING - 10));
        assert_eq!(similarity(&deepest, &deepest).unwrap().code_bleu, 1.0, "{opening}");
        assert!(refusal(&nested(MAX_NESTING + 1)).contains("500 levels"), "{opening}");
        assert!(refusal(&nested(9_000)).contains("500 levels"), "{opening}");
    }
}

#[test]
fn work_is_limited() {
    let names = |separator| (0..2_000).map(|index| format!("v{index}")).collect::<Vec<_>>().join(separator);
    assert!(refusal(&format!("{}x++;", "while (a) ".repeat(60))).contains("steps"));
    assert!(refusal(&format!("a[f({0})] = f({0});", names(","))).contains("steps"));
    assert!(refusal(&format!("if ({});", names("); if ("))).contains("steps"));
}

#[test]
fn text_that_would_stall_the_parser_is_refused() {
    assert!(refusal(&"a<".repeat(MAX_BYTES / 2)).contains("4000 `<` signs"));
    assert!(refusal(&"/* ".repeat(MAX_BYTES / 3)).contains("too many syntax errors"));
}

#[test]
fn no_data_gives_no_estimate() {
    assert_eq!([share(&[]), mean(&[]), difference(&[])], [None; 3]);
}

#[test]
fn a_unanimous_share_reaches_its_end_exactly() {
    for count in 1..200 {
        assert_eq!(share(&vec![false; count]).unwrap().low, 0.0);
        assert_eq!(share(&vec![true; count]).unwrap().high, 1.0);
    }
}

#[test]
fn equal_values_leave_no_interval() {
    for count in [1, 7] {
        let estimate = mean(&vec![0.1; count]).unwrap();
        assert_eq!((estimate.low, estimate.high), (estimate.value, estimate.value));
    }
}

#[test]
fn a_mean_does_not_depend_on_the_order() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut values: Vec<f64> = (0..30).map(|_| random.f64()).collect();
    let estimate = mean(&values).unwrap();
    assert!(estimate.low < estimate.value && estimate.value < estimate.high);
    random.shuffle(&mut values);
    assert_eq!(mean(&values), Some(estimate));
}
