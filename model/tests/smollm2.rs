//! The whole crate on a real model, which the first run downloads (270 MB).

use throwline_core::completer::{Chat, Completer, Completion, Finish, Sampling};
use throwline_core::progress::Silent;
use throwline_model::{Hardware, LocalModel, ModelSource};

const GREEDY: Sampling = Sampling { samples: 1, seed: 0, temperature: 0.0, top_p: 1.0, max_new_tokens: 24 };
const VARIED: Sampling = Sampling { samples: 5, seed: 7, temperature: 0.9, top_p: 0.95, max_new_tokens: 24 };

fn source() -> ModelSource {
    ModelSource::locate(Some("HuggingFaceTB/SmolLM2-135M-Instruct"), None, &Silent).unwrap()
}

fn model() -> LocalModel {
    LocalModel::load(&source(), Hardware::default(), &Silent).unwrap()
}

fn chat(user: &str, reply_start: &str) -> Chat {
    Chat { system: "You are a helpful assistant.".into(), user: user.into(), reply_start: reply_start.into() }
}

fn ends_line(text: &str) -> bool {
    text.contains('\n')
}

#[test]
fn the_chat_is_in_the_models_own_template() {
    let (source, chat) = (source(), chat("Hi", "Hello"));
    assert_eq!(
        source.chat_format().render(&chat).unwrap(),
        "<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n\
         <|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\nHello"
    );
    assert_eq!(source.chat_format().count_tokens(&chat).unwrap(), 22);
    assert_eq!(source.chat_format().context_tokens(), 8192);
}

#[test]
fn greedy_decoding_answers_and_ends_its_turn() {
    let replies = model().complete(&chat("What is the capital of France?", ""), &GREEDY, &|_| false).unwrap();
    assert_eq!(replies, [Completion { text: "The capital of France is Paris.".into(), finish: Finish::Stop }]);
}

#[test]
fn a_reply_continues_naturally_wherever_its_start_ends() {
    let mut model = model();
    let opening = "```java\npublic class Main {\n    public static void main(String[] args) {\n";
    let line = "        System.out.println(\"Hello";
    for cut in [0, 8, 11, 15, 22, 27] {
        let chat = chat("Write Hello World in Java.", &format!("{opening}{}", &line[..cut]));
        let reply = model.complete(&chat, &GREEDY, &ends_line).unwrap().remove(0);
        assert!(reply.text.starts_with(&line[cut..]), "after {:?} came {reply:?}", &line[..cut]);
        assert_eq!(reply.finish, Finish::Stop);
    }
}

#[test]
fn replies_do_not_depend_on_what_was_asked_before() {
    let mut model = model();
    let shared = "Here is a Java method.\nint half(int x) { return x / 2; }\n".repeat(4);
    let mut ask = |task: &str| model.complete(&chat(&format!("{shared}{task}"), ""), &VARIED, &ends_line).unwrap();
    let first = ask("Write a test for it.");
    assert_ne!(ask("Write a poem about it, with at least three verses that rhyme."), first);
    assert_eq!(ask("Write a test for it."), first);
}

/// Bit for bit only on our own kernels: candle's round differently for other batch sizes.
#[cfg(target_arch = "x86_64")]
#[test]
fn a_sample_in_a_batch_equals_the_sample_alone() {
    let (mut model, chat) = (model(), chat("Name an animal and describe it.", ""));
    let mut draw =
        |samples| model.complete(&chat, &Sampling { samples, ..VARIED }, &|text| text.contains(',')).unwrap();
    let batch = draw(5);
    assert!(batch.iter().any(|reply| reply.text != batch[0].text), "{batch:?}");
    assert_eq!(draw(1), batch[..1]);
    assert_eq!(draw(3), batch[..3]);
}
