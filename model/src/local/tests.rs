use super::*;
use crate::testing::{TinyModel, backends};

const SAMPLING: Sampling = Sampling { samples: 3, seed: 1, temperature: 1.0, top_p: 0.95, max_new_tokens: 12 };

fn load(backend: Backend) -> LocalModel {
    let tiny = TinyModel::new("llama");
    LocalModel { format: tiny.source().text_format(), network: tiny.network(backend) }
}

fn model() -> LocalModel {
    load(Backend::best_for(candle_core::Device::Cpu))
}

fn chat(user: &str) -> Chat {
    Chat { system: String::new(), user: user.into(), reply_start: "void ".into() }
}

fn reply(owed: &[u8]) -> Reply<'_> {
    Reply::new(Sampler::new(&SAMPLING, 0), owed)
}

#[test]
fn a_sample_is_the_same_however_many_are_drawn() {
    let [kernels, ..] = backends();
    let mut model = load(kernels);
    let mut draw = |samples| {
        model
            .complete(&chat("a"), &Sampling { samples, ..SAMPLING }, &|text| text.contains(['a', 'e', 'i', 'o']))
            .unwrap()
    };
    let many = draw(BATCH + 3);
    assert_eq!(many.len(), BATCH + 3);
    assert!([Finish::Stop, Finish::Length].iter().all(|finish| many.iter().any(|reply| reply.finish == *finish)));
    assert_ne!(many[0], many[BATCH]);
    for samples in [0, 1, 5] {
        assert_eq!(draw(samples), many[..samples]);
    }
}

#[test]
fn replies_end_at_the_token_limit_or_the_end_of_the_context() {
    let mut model = model();
    let room = model.format.context_tokens() - model.format.count_tokens(&chat("")).unwrap();
    for (user, max_new_tokens, expected) in [(1, 0, 0), (1, 3, 3), (room - 2, usize::MAX, 2)] {
        let steps = std::cell::Cell::new(0);
        let sampling = Sampling { samples: 1, max_new_tokens, ..SAMPLING };
        let never = |_: &str| {
            steps.set(steps.get() + 1);
            false
        };
        let replies = model.complete(&chat(&"a".repeat(user)), &sampling, &never).unwrap();
        assert_eq!((replies[0].finish, steps.get()), (Finish::Length, expected));
    }
}

#[test]
fn an_overlong_prompt_and_bad_settings_are_input_errors() {
    let mut model = model();
    let error = model.complete(&chat(&"a".repeat(300)), &SAMPLING, &|_| false).unwrap_err();
    assert!(matches!(&error, Error::Input(message) if message.contains("fit in 256")), "{error}");
    for sampling in [Sampling { temperature: f32::NAN, ..SAMPLING }, Sampling { top_p: 2.0, ..SAMPLING }] {
        assert!(matches!(model.complete(&chat("a"), &sampling, &|_| false), Err(Error::Input(_))));
    }
}

#[test]
fn what_a_reply_owes_is_neither_returned_nor_counted() {
    let mut reply = reply(b"\n  ");
    reply.add(b"\n ", 1, &|_| panic!("nothing is written yet"));
    reply.add(b" int", 1, &|_| false);
    assert_eq!(reply.completion(), Completion { text: "int".into(), finish: Finish::Length });
}

#[test]
fn a_character_split_over_tokens_appears_once_it_is_whole() {
    let mut reply = reply(b"");
    reply.add(b"a\xc3", 9, &|text| text != "a");
    reply.add(b"\xa9", 9, &|text| text != "aé");
    assert_eq!(reply.finish, None);
    reply.add(b"", 9, &|_| false);
    assert_eq!(reply.completion(), Completion { text: "aé".into(), finish: Finish::Stop });
}
