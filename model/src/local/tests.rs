use super::decoding::BATCH;
use super::*;
use crate::backend::Backend;
use crate::testing::{TinyModel, backends};
use std::ops::ControlFlow;
use std::sync::atomic::AtomicUsize;
use throwline_core::completer::{Completion, Finish};
use throwline_kernels::Isa;

const SAMPLING: Sampling = Sampling { samples: 3, seed: 1, temperature: 1.0, top_p: 0.95, max_new_tokens: 12 };

fn load(backend: Backend) -> LocalModel {
    let tiny = TinyModel::new("llama");
    LocalModel { format: tiny.source().text_format(), decoder: Decoder::new(tiny.network(backend)) }
}

fn model() -> LocalModel {
    load(Backend::Kernels(Isa::best()))
}

fn chat(user: &str) -> Chat {
    Chat { system: String::new(), user: user.into(), reply_start: "void ".into() }
}

fn has_vowel(text: &str) -> bool {
    text.contains(['a', 'e', 'i', 'o'])
}

#[test]
fn a_sample_is_the_same_however_many_are_drawn() {
    let mut model = model();
    let mut draw = |samples| model.complete(&chat("a"), &Sampling { samples, ..SAMPLING }, &has_vowel).unwrap();
    let many = draw(BATCH + 3);
    assert_eq!(many.len(), BATCH + 3);
    assert!([Finish::Stop, Finish::Length].iter().all(|finish| many.iter().any(|reply| reply.finish == *finish)));
    assert_ne!(many[0], many[BATCH]);
    for samples in [0, 1, 5] {
        assert_eq!(draw(samples), many[..samples]);
    }
}

#[test]
fn no_speedup_changes_a_reply_on_any_backend() {
    let chats = ["x", "y"].map(|last| chat(&format!("{}{last}", "int a = b; ".repeat(7))));
    for backend in backends() {
        // Quantised activations turn candle's differences in rounding into other tokens now and then.
        let temperatures: &[f32] = match backend {
            Backend::Kernels(_) => &[0.0, 0.1, 0.3],
            Backend::Dense(_, candle_core::DType::F32) => &[0.0, 0.1],
            _ => continue,
        };
        let mut model = load(backend);
        for &temperature in temperatures {
            let sampling = Sampling { samples: 5, temperature, max_new_tokens: 70, ..SAMPLING };
            let mut run = |speedups| {
                model.set_speedups(speedups);
                model.decoder.network.forget_prompt();
                (chats.each_ref().map(|chat| model.complete(chat, &sampling, &|_| false).unwrap()), model.take_work())
            };
            let (expected, plain) = run(Speedups::NONE);
            let (replies, cached) = run(Speedups { prefix_cache: true, ..Speedups::NONE });
            assert!(replies == expected && cached.tokens_read < plain.tokens_read / 2);
            let (replies, batched) = run(Speedups { batching: true, ..Speedups::NONE });
            assert!(replies == expected && batched.passes < plain.passes);
            let (replies, guessed) = run(Speedups { speculation: true, ..Speedups::NONE });
            assert!(replies == expected && guessed.passes + guessed.right_guesses == plain.passes);
            assert!(temperature > 0.0 || (1..guessed.guesses).contains(&guessed.right_guesses), "{guessed:?}");
            assert_eq!(run(Speedups::ALL).0, expected);
        }
    }
}

#[test]
fn replies_come_in_one_order_however_they_were_sped_up() {
    let mut model = model();
    let mut order = |speculation| {
        model.set_speedups(Speedups { speculation, ..Speedups::ALL });
        let (mut order, sampling) =
            (Vec::new(), Sampling { samples: 9, temperature: 0.3, max_new_tokens: 60, ..SAMPLING });
        let mut listener = |index, _| {
            order.push(index);
            Ok(ControlFlow::Continue(()))
        };
        model.draw(&chat("abcabc"), &sampling, &has_vowel, &mut listener).unwrap();
        order
    };
    let plain = order(false);
    assert!(plain.len() == 9 && !plain.is_sorted(), "{plain:?}");
    assert_eq!(order(true), plain);
}

#[test]
fn the_model_writes_on_while_a_reply_is_heard_and_stops_when_told() {
    let (mut model, calls) = (model(), AtomicUsize::new(0));
    let (is_heard, has_gone_on) = (AtomicBool::new(false), AtomicBool::new(false));
    let wait_for = |flag: &AtomicBool| {
        let start = std::time::Instant::now();
        while !flag.load(Ordering::SeqCst) {
            assert!(start.elapsed().as_secs() < 60, "decoding and listening do not overlap");
            std::thread::yield_now();
        }
    };
    // The first reply ends at once. Some passes later, the others wait until it is being heard.
    let is_complete = |_: &str| {
        let call = calls.fetch_add(1, Ordering::SeqCst);
        if call == 100 {
            wait_for(&is_heard);
            has_gone_on.store(true, Ordering::SeqCst);
        }
        call == 0
    };
    let mut heard = 0;
    let mut listener = |_, _: Completion| {
        heard += 1;
        is_heard.store(true, Ordering::SeqCst);
        wait_for(&has_gone_on);
        Ok(ControlFlow::Break(()))
    };
    let sampling = Sampling { samples: 100_000, max_new_tokens: 200, ..SAMPLING };
    model.draw(&chat("a"), &sampling, &is_complete, &mut listener).unwrap();
    assert_eq!(heard, 1);
    assert!(model.take_work().tokens_written < sampling.samples);
}

#[test]
fn replies_end_at_the_token_limit_or_the_end_of_the_context() {
    let mut model = model();
    let room = model.format.context_tokens() - model.format.count_tokens(&chat("")).unwrap();
    for (user, max_new_tokens, expected) in [(1, 0, 0), (1, 3, 3), (room - 2, usize::MAX, 2)] {
        let steps = AtomicUsize::new(0);
        let sampling = Sampling { samples: 1, max_new_tokens, ..SAMPLING };
        let never = |_: &str| steps.fetch_add(1, Ordering::Relaxed) == usize::MAX;
        let replies = model.complete(&chat(&"a".repeat(user)), &sampling, &never).unwrap();
        assert_eq!((replies[0].finish, steps.into_inner()), (Finish::Length, expected));
    }
}

#[test]
fn an_overlong_prompt_and_bad_settings_draw_nothing() {
    let mut model = model();
    let drawn = model.draw(&chat(&"a".repeat(300)), &SAMPLING, &|_| false, &mut |_, _| panic!("a reply came"));
    assert_eq!(drawn, Ok(Drawn::PromptTooLong));
    for sampling in [Sampling { temperature: f32::NAN, ..SAMPLING }, Sampling { top_p: 2.0, ..SAMPLING }] {
        assert!(matches!(model.complete(&chat("a"), &sampling, &|_| false), Err(Error::Input(_))));
    }
}

#[test]
fn requests_that_share_passes_get_the_replies_that_they_get_alone() {
    for backend in [Backend::Kernels(Isa::best()), Backend::Dense(candle_core::Device::Cpu, candle_core::DType::F32)] {
        let mut model = load(backend);
        let (batcher, stops) = (Batcher::start(model.twin().unwrap()).unwrap(), ["ab".to_owned()]);
        let sampling = Sampling { max_new_tokens: 60, temperature: 0.1, ..SAMPLING };
        let users: Vec<String> = (0..12).map(|number| format!("int a{number} = b; ").repeat(1 + number)).collect();
        let ask = |user: &String| {
            batcher.ask(&Prompt::Turns(vec![("user".into(), user.clone())]), sampling, stops.to_vec()).unwrap()
        };
        let streams: Vec<Stream> = users.iter().map(ask).collect();

        for (user, mut stream) in users.into_iter().zip(streams) {
            let mut texts = vec![String::new(); sampling.samples];
            while let Some(piece) = stream.pieces.blocking_recv() {
                if let Piece::Text { sample, text } = piece.unwrap() {
                    texts[sample] += &text;
                }
            }
            let alone = model.complete(&Chat { user, ..Chat::default() }, &sampling, &|text| text.contains("ab"));
            let cut = |reply: Completion| reply.text.split("ab").next().unwrap().to_owned();
            assert_eq!(texts, alone.unwrap().into_iter().map(cut).collect::<Vec<_>>());
        }
        assert!(batcher.passes.shared.load(Ordering::Relaxed) > 0);
    }
}
