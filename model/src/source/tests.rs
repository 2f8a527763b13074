use super::files::SHARD_INDEX;
use super::*;
use crate::testing::TinyModel;
use crate::weights::Weights;
use candle_core::quantized::GgmlDType;
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Mutex;
use std::time::Duration;
use throwline_core::completer::Chat;
use throwline_core::progress::Unit;

/// How the mock hub answers a GET for weights.
#[derive(Clone, Copy)]
enum Delivery {
    Whole,
    CutOff,
    ErrorPage,
    Never,
}

/// Serves a tiny model as [`FALLBACK_MODEL`] and as the preset on loopback, and refuses every other.
struct MockHub {
    hub: Hub,
    requests: Arc<Mutex<Vec<String>>>,
    delivery: Arc<Mutex<Delivery>>,
    model: TinyModel,
}

impl MockHub {
    fn start() -> Self {
        let (model, listener) = (TinyModel::new("llama"), TcpListener::bind("127.0.0.1:0").unwrap());
        let hub = Hub {
            endpoint: Some(format!("http://{}", listener.local_addr().unwrap())),
            cache: Some(model.path().join("hub")),
            offline: false,
            patience: Duration::from_secs(60),
        };
        let mock = Self { hub, requests: Arc::default(), delivery: Arc::new(Mutex::new(Delivery::Whole)), model };
        let (folder, requests, delivery) = (mock.model.path().to_owned(), mock.requests.clone(), mock.delivery.clone());
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(std::io::Result::ok);
                let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let path = request.split(' ').nth(1).unwrap_or_default();
                requests.lock().unwrap().push(path.to_owned());
                let [_, base, adapter] = EXLONG;
                let served = [FALLBACK_MODEL, base].map(|id| format!("/{id}/resolve/main/"));
                let adapter = format!("/{}/", adapter.replace('@', "/resolve/"));
                let file = served.iter().chain([&adapter]).find_map(|prefix| path.strip_prefix(prefix));
                let (mut status, mut body) = match file.map(|file| fs::read(folder.join(file))) {
                    None => (403, Vec::new()),
                    Some(Err(_)) => (404, Vec::new()),
                    Some(Ok(bytes)) => (200, bytes),
                };
                let (mut length, tag) = (body.len(), cache::sha256(&body));
                match *delivery.lock().unwrap() {
                    _ if request.starts_with("HEAD") => body.clear(),
                    _ if !path.ends_with(".safetensors") => {}
                    Delivery::Whole => {}
                    Delivery::CutOff => body.truncate(length / 2),
                    Delivery::ErrorPage => (status, length, body) = (403, 6, b"<html>".to_vec()),
                    Delivery::Never => {
                        unanswered.push(stream);
                        continue;
                    }
                }
                let commit = "1".repeat(40);
                let head = format!(
                    "HTTP/1.1 {status} X\r\ncontent-length: {length}\r\netag: \"{tag}\"\r\n\
                     x-repo-commit: {commit}\r\nconnection: close\r\n\r\n"
                );
                let _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        mock
    }

    fn locate(&self, spec: Option<&str>, progress: &dyn Progress) -> Result<ModelSource> {
        ModelSource::locate_on(&self.hub, spec, None, progress)
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

#[derive(Default)]
struct Recorder {
    notes: Mutex<Vec<String>>,
    bytes: Mutex<u64>,
}

impl Progress for Recorder {
    fn start(&self, _stage: &str, _total: Option<u64>, _unit: Unit) {}
    fn advance(&self, amount: u64) {
        *self.bytes.lock().unwrap() += amount;
    }
    fn finish(&self) {}
    fn note(&self, message: &str) {
        self.notes.lock().unwrap().push(message.into());
    }
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(cause), "{message}");
}

fn load(path: &Path, scratch: &Path) -> Result<Weights> {
    let source = ModelSource::locate(path.to_str(), None, &Silent)?;
    Weights::convert(&source, &source.backend_on(Hardware::default())?, scratch)
}

#[test]
fn only_an_unnamed_model_is_replaced_and_the_user_is_told() {
    let (mock, recorder) = (MockHub::start(), Recorder::default());
    assert_fails(mock.locate(Some(DEFAULT_MODEL), &recorder), "HF_TOKEN");
    assert!(recorder.notes.lock().unwrap().is_empty());

    assert_eq!(mock.locate(None, &recorder).unwrap().name(), FALLBACK_MODEL);
    assert!(recorder.notes.lock().unwrap()[0].contains(DEFAULT_MODEL));
}

#[test]
fn locating_fetches_no_weights_and_a_cached_model_makes_no_request() {
    let (mock, recorder) = (MockHub::start(), Recorder::default());
    let source = mock.locate(Some(FALLBACK_MODEL), &Silent).unwrap();
    assert!(mock.take_requests().iter().all(|path| !path.contains("safetensors")));

    source.checkpoint(&recorder).unwrap();
    let files = ["a.safetensors", "b.safetensors", SHARD_INDEX];
    let size: u64 = files.iter().map(|file| mock.model.path().join(file).metadata().unwrap().len()).sum();
    assert_eq!(*recorder.bytes.lock().unwrap(), size);

    mock.take_requests();
    let again = mock.locate(Some(FALLBACK_MODEL), &Silent).unwrap();
    assert_eq!(again.checkpoint(&Silent).unwrap().0.len(), mock.model.config.tensors().len());
    assert_eq!(again.fingerprint(), source.fingerprint());
    assert_eq!(mock.take_requests(), [""; 0]);
}

#[test]
fn two_runs_that_fetch_one_file_both_get_it_whole() {
    let mock = MockHub::start();
    let fetch =
        || fs::read(mock.hub.repository(FALLBACK_MODEL).unwrap().fetch("a.safetensors", &Silent).unwrap().unwrap());
    let fetched =
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(fetch)).map(|run| run.join().unwrap().unwrap()));
    assert!(fetched.iter().all(|bytes| *bytes == fs::read(mock.model.path().join("a.safetensors")).unwrap()));
}

#[test]
fn the_preset_takes_its_adapter_from_a_branch_and_then_from_the_cache() {
    let mock = MockHub::start();
    mock.model.write("adapter_config.json", json!({"peft_type": "LORA", "lora_alpha": 4}));
    let zeros = |dims| candle_core::Tensor::zeros(dims, candle_core::DType::F32, &candle_core::Device::Cpu).unwrap();
    let name = |half: &str| format!("base_model.model.model.layers.1.self_attn.q_proj.lora_{half}.weight");
    let pair = [(name("A"), zeros((2, 96))), (name("B"), zeros((96, 2)))];
    candle_core::safetensors::save(&pair.into(), mock.model.path().join("adapter_model.safetensors")).unwrap();

    let expected = "codellama/CodeLlama-7b-Instruct-hf with EngineeringSoftware/exLong@with-etest-name";
    for is_cached in [false, true] {
        assert_eq!(mock.locate(Some("exlong"), &Silent).unwrap().name(), expected);
        assert_eq!(mock.take_requests().is_empty(), is_cached);
    }
}

#[test]
fn offline_mode_makes_no_request() {
    let mut mock = MockHub::start();
    mock.hub.offline = true;
    assert_fails(mock.locate(None, &Silent), "HF_HUB_OFFLINE");
    assert_eq!(mock.take_requests(), [""; 0]);
}

#[test]
fn a_failed_download_is_not_kept_and_the_next_run_recovers() {
    for delivery in [Delivery::CutOff, Delivery::ErrorPage] {
        let mock = MockHub::start();
        let source = mock.locate(Some(FALLBACK_MODEL), &Silent).unwrap();
        *mock.delivery.lock().unwrap() = delivery;
        assert_fails(source.checkpoint(&Silent), "cannot download a.safetensors");

        *mock.delivery.lock().unwrap() = Delivery::Whole;
        let checkpoint = source.checkpoint(&Silent).unwrap();
        assert!(source.config().tensors().iter().all(|spec| checkpoint.get(spec).is_ok()));
    }
}

#[test]
fn a_stalled_download_is_given_up() {
    let mut mock = MockHub::start();
    *mock.delivery.lock().unwrap() = Delivery::Never;
    mock.hub.patience = Duration::from_millis(100);
    assert_fails(mock.hub.repository(FALLBACK_MODEL).unwrap().fetch("a.safetensors", &Silent), "stopped answering");
}

#[test]
fn paths_that_do_not_exist_are_not_sent_to_the_hub() {
    let mock = MockHub::start();
    for spec in ["", "gpt2", "./models", "/no/folder", "models/missing.gguf", "a/b/c"] {
        assert_fails(mock.locate(Some(spec), &Silent), "no such file or folder");
    }
    assert_eq!(mock.take_requests(), [""; 0]);
}

#[test]
fn the_template_may_be_a_file_of_its_own_but_must_exist() {
    let model = TinyModel::new("llama");
    model.write("tokenizer_config.json", json!({}));
    assert_fails(ModelSource::locate(model.path().to_str(), None, &Silent), "no chat template");

    fs::write(model.path().join("chat_template.jinja"), "Q: {{ messages[0].content }} A:").unwrap();
    let chat = Chat { user: "why".into(), reply_start: " so".into(), ..Chat::default() };
    assert_eq!(model.source().chat_format().render(&chat).unwrap(), "Q: why A: so");
}

#[test]
fn a_missing_or_truncated_file_is_named() {
    for file in ["config.json", "tokenizer.json", "tokenizer_config.json", "b.safetensors"] {
        let model = TinyModel::new("llama");
        let path = model.path().join(file);
        let bytes = fs::read(&path).unwrap();
        for kept in [0, 20, bytes.len() - 1] {
            fs::write(&path, &bytes[..kept]).unwrap();
            assert_fails(load(model.path(), model.path()), &format!("{file} is damaged"));
        }
        fs::remove_file(&path).unwrap();
        assert_fails(load(model.path(), model.path()), &format!("it has no {file}"));
    }
}

#[test]
fn weights_of_another_shape_are_refused() {
    let model = TinyModel::new("llama");
    let mut config = crate::testing::tiny_config("llama");
    config["intermediate_size"] = json!(128);
    model.write("config.json", config);
    assert_fails(load(model.path(), model.path()), "gate_proj.weight has the shape [64, 96], not [128, 96]");
}

#[test]
fn changed_weights_change_the_fingerprint() {
    let model = TinyModel::new("llama");
    let before = model.source().fingerprint();
    fs::File::options().append(true).open(model.path().join("a.safetensors")).unwrap().write_all(b" ").unwrap();
    assert_ne!(model.source().fingerprint(), before);
}

#[test]
fn a_gguf_file_formats_chats_as_its_folder_does_and_must_be_whole() {
    let model = TinyModel::new("qwen2");
    let path = model.write_gguf(GgmlDType::Q8_0);
    let chat = Chat { system: "é".into(), user: "a   x <|end|>".into(), reply_start: "b".into() };
    let from_gguf = ModelSource::locate(path.to_str(), None, &Silent).unwrap().text_format();
    assert_eq!(from_gguf.encode(&chat), model.source().text_format().encode(&chat));

    let bytes = fs::read(&path).unwrap();
    for (kept, cause) in [(bytes.len() / 2, "damaged"), (500, "not a GGUF file"), (0, "not a GGUF file")] {
        fs::write(&path, &bytes[..kept]).unwrap();
        assert_fails(load(&path, model.path()), cause);
    }
}
