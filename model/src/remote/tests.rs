use super::client::ATTEMPTS;
use super::*;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use throwline_core::progress::{Silent, Unit};
use throwline_testkit::mock_server::{Requests, Response, choices, refusal, serve};

const KEY: &str = "sk-secret";
const SAMPLING: Sampling = Sampling { samples: 8, seed: 1, temperature: 0.8, top_p: 0.95, max_new_tokens: 100 };

struct Mock {
    options: ServerOptions,
    requests: Requests,
}

impl Mock {
    fn start(answer: impl Fn(&Value) -> Response + Send + Sync + 'static) -> Self {
        Self::listing(json!([{"id": "coder"}]), answer)
    }

    fn listing(models: Value, answer: impl Fn(&Value) -> Response + Send + Sync + 'static) -> Self {
        let (url, requests) = serve(models, answer);
        let options = ServerOptions {
            url,
            model_name: None,
            key: Some(KEY.into()),
            concurrency: 8,
            timeout: Duration::from_secs(60),
            first_pause: Duration::from_millis(1),
        };
        Self { options, requests }
    }

    fn model(&self) -> RemoteModel<'static> {
        RemoteModel::connect(&self.options, &Silent).unwrap()
    }

    fn replies(&self) -> Result<Vec<Completion>> {
        self.model().complete(&chat(300), &SAMPLING, &|_| false)
    }

    fn sent(&self, field: &str) -> Vec<Value> {
        self.requests.lock().unwrap().iter().map(|(_, body)| body[field].clone()).collect()
    }
}

fn chat(bytes: usize) -> Chat {
    Chat { system: "Java".into(), user: "x".repeat(bytes), reply_start: "unsent".into() }
}

fn honest(body: &Value) -> Response {
    choices((0..body["n"].as_u64().unwrap_or(1)).map(|choice| format!("{} {choice}", body["seed"])))
}

#[derive(Default)]
struct Notes(Mutex<Vec<String>>);

impl Progress for Notes {
    fn start(&self, _: &str, _: Option<u64>, _: Unit) {}
    fn advance(&self, _: u64) {}
    fn finish(&self) {}
    fn note(&self, message: &str) {
        self.0.lock().unwrap().push(message.into());
    }
}

#[test]
fn a_batch_is_one_request_with_the_key_however_the_url_is_written() {
    for ending in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
        let mut mock = Mock::start(honest);
        mock.options.url += ending;
        assert_eq!(mock.replies().unwrap().len(), 8);
        let [(head, body)] = &mock.requests.lock().unwrap().clone()[..] else { panic!("not one request") };
        assert!(head.starts_with("POST /v1/chat/completions ") && head.contains("Bearer sk-secret"), "{head}");
        assert_eq!((&body["model"], &body["temperature"], &body["n"]), (&json!("coder"), &json!(0.8), &json!(8)));
        assert_eq!(body["messages"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn one_of_several_models_must_be_named_and_its_window_is_budgeted_before_sending() {
    let mut mock = Mock::listing(json!([{"id": "a"}, {"id": "b", "max_model_len": 200}]), honest);
    let error = RemoteModel::connect(&mock.options, &Silent).err().unwrap().to_string();
    assert!(error.contains("--model-name a | b"), "{error}");
    mock.options.model_name = Some("b".into());
    assert_eq!(mock.model().chat_format().context_tokens(), 200);
    assert_eq!((mock.replies(), mock.sent("model")), (Ok(Vec::new()), Vec::new()));
}

#[test]
fn a_prompt_that_is_cut_or_refused_shrinks_the_window_and_is_not_sent_again() {
    let tokens = |body: &Value| body["messages"][1]["content"].as_str().unwrap().len() / 4;
    let cutting = Mock::start(move |body| {
        let usage = json!({"prompt_tokens": tokens(body).min(256)});
        ("200 OK", json!({"choices": [{"message": {"content": "a"}}], "usage": usage}).to_string())
    });
    let refusing = Mock::start(move |body| match tokens(body) {
        ..=256 => honest(body),
        _ => refusal("400 Bad Request", "This model's maximum context length is 356 tokens; lower max_tokens"),
    });
    for (mock, warning) in [(cutting, "read only 256 of a prompt's about 1018"), (refusing, "refused a prompt")] {
        let notes = Notes::default();
        let mut model = RemoteModel::connect(&mock.options, &notes).unwrap();
        for _ in 0..2 {
            let drawn = model.draw(&chat(3000), &SAMPLING, &|_| false, &mut |_, _| panic!("a cut prompt was answered"));
            assert_eq!((drawn, mock.sent("n").len()), (Ok(Drawn::PromptTooLong), 1));
        }
        assert!(model.chat_format().context_tokens() < 1018 && notes.0.lock().unwrap()[0].contains(warning));
        assert!(!model.complete(&chat(1000), &SAMPLING, &|_| false).unwrap().is_empty());
    }
}

#[test]
fn a_count_of_uncached_tokens_is_no_cut() {
    let mut counts = Counts::default();
    assert_eq!(
        [(700, 600), (700, 1), (700, 90), (1400, 600)].map(|(a, b)| counts.is_cut(a, b)),
        [false, false, false, true]
    );
}

#[test]
fn a_server_without_n_gets_single_requests_with_their_own_seeds_and_duplicates_go() {
    let single = |body: &Value| choices([(body["seed"].as_u64().unwrap() % 5).to_string()]);
    let refusing = move |status, message| {
        Mock::start(move |body| if body["n"].is_null() { single(body) } else { refusal(status, message) })
    };
    for mock in [
        Mock::start(single),
        refusing("400 Bad Request", "n must be 1"),
        refusing("500 Internal Server Error", "Only one completion choice is allowed"),
    ] {
        assert_eq!(mock.replies().unwrap().len(), 5);
        assert_eq!(mock.sent("seed").into_iter().collect::<HashSet<_>>().len(), 8);
        assert_eq!(mock.sent("n").iter().filter(|n| !n.is_null()).count(), 1);
    }
}

#[test]
fn no_more_replies_are_asked_for_at_a_time_than_the_concurrency_or_after_a_break() {
    let counters = Arc::new([0, 0].map(AtomicUsize::new));
    let mut mock = Mock::start({
        let counters = counters.clone();
        move |body| {
            let [now, most] = &*counters;
            if !body["n"].is_null() {
                return refusal("400 Bad Request", "no");
            }
            most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
            let start = std::time::Instant::now();
            while most.load(SeqCst) < 3 && start.elapsed().as_secs() < 30 {
                std::thread::yield_now();
            }
            now.fetch_sub(1, SeqCst);
            honest(body)
        }
    });
    mock.options.concurrency = 3;
    assert_eq!(mock.replies().unwrap().len(), 8);
    assert_eq!((counters[1].load(SeqCst), &mock.sent("n")[0]), (3, &json!(3)));

    let mut mock = Mock::start(honest);
    mock.options.concurrency = 3;
    mock.model().draw(&chat(9), &SAMPLING, &|_| false, &mut |_, _| Ok(ControlFlow::Break(()))).unwrap();
    assert_eq!(mock.sent("n"), [3]);
}

#[test]
fn parameters_that_a_server_refuses_are_left_out() {
    let mock = Mock::start(|body| match ["max_tokens", "temperature"].into_iter().find(|name| !body[name].is_null()) {
        Some(name) => refusal("400 Bad Request", &format!("Unsupported parameter: '{name}'")),
        None => honest(body),
    });
    assert_eq!(mock.replies().unwrap().len(), 8);
    assert_eq!(mock.sent("max_completion_tokens"), [Value::Null, json!(100), json!(100)]);
}

#[test]
fn reasoning_without_an_answer_is_an_exhausted_budget() {
    for (choice, finish) in [
        (json!({"message": {"content": null, "reasoning_content": "Hmm"}, "finish_reason": "stop"}), Finish::Length),
        (json!({"message": {"content": "", "reasoning": "Hmm"}}), Finish::Length),
        (json!({"message": {"content": "@Test void"}, "finish_reason": "length"}), Finish::Length),
        (json!({"message": {"content": [{"type": "text", "text": "f();"}], "reasoning": "Hmm"}}), Finish::Stop),
    ] {
        assert_eq!(completion(&choice).finish, finish, "{choice}");
    }
}

#[test]
fn passing_troubles_are_tried_again_a_bounded_number_of_times_and_the_key_is_never_shown() {
    let troubles = || {
        [
            (refusal("429 Too Many Requests\r\nretry-after: 0", &format!("slow down, {KEY}")), "429"),
            (refusal("503 Service Unavailable", "loading"), "loading"),
            (("200 OK", format!("<html>{KEY}</html>")), "web page"),
        ]
    };
    let calls = AtomicUsize::new(0);
    let recovering =
        Mock::start(move |body| troubles().get(calls.fetch_add(1, SeqCst)).map_or(honest(body), |t| t.0.clone()));
    assert_eq!(recovering.replies().unwrap().len(), 8);

    for (trouble, cause) in troubles() {
        let mock = Mock::start(move |_| trouble.clone());
        let Err(Error::Environment(message)) = mock.replies() else { panic!("{cause} was no failure") };
        assert!(message.contains(cause) && !message.contains(KEY), "{message}");
        assert_eq!(mock.sent("n").len(), ATTEMPTS as usize);
    }
}

#[test]
fn a_server_that_stalls_is_given_up() {
    let mock = Mock::start(|_| {
        loop {
            std::thread::park();
        }
    });
    let mut model = mock.model();
    model.client = Client::new(&ServerOptions { timeout: Duration::from_millis(50), ..mock.options.clone() }).unwrap();
    let error = model.complete(&chat(9), &SAMPLING, &|_| false).unwrap_err().to_string();
    assert!(error.contains("--model-timeout"), "{error}");
}

#[test]
fn a_wrong_key_a_redirect_and_a_password_in_the_url_are_refused_at_once() {
    let elsewhere = Mock::start(honest);
    let moved = format!("307 Temporary Redirect\r\nlocation: {}/v1/chat/completions", elsewhere.options.url).leak();
    for (status, remedy) in [("401 Unauthorized", "THROWLINE_API_KEY"), (moved, "no redirect")] {
        let mock = Mock::start(move |_| refusal(status, &format!("bad key {KEY}")));
        let Err(Error::Input(message)) = mock.replies() else { panic!("{status} was no refusal") };
        assert!(message.contains(remedy) && !message.contains(KEY) && mock.sent("n").len() == 1, "{message}");
    }
    let url = elsewhere.options.url.replace("//", "//me:hunter2@");
    let error = RemoteModel::connect(&ServerOptions { url, ..elsewhere.options.clone() }, &Silent).err().unwrap();
    assert!(error.to_string().contains("password") && !error.to_string().contains("hunter2"));
    assert!(elsewhere.sent("n").is_empty());
}
