//! An OpenAI-compatible server on loopback.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// A status, which may have headers after it, and a body.
pub type Response = (&'static str, String);
/// The head and the body of each chat request.
pub type Requests = Arc<Mutex<Vec<(String, Value)>>>;

/// Lists `models` and answers chats as told. Gives its URL.
pub fn serve(models: Value, answer: impl Fn(&Value) -> Response + Send + Sync + 'static) -> (String, Requests) {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Requests::default());
    let (url, log) = (format!("http://{}", listener.local_addr().unwrap()), requests.clone());
    let respond = Arc::new(move |mut stream: &TcpStream| {
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let (status, body) = match serde_json::from_reader(reader.take(length.unwrap_or(0))) {
            Ok(body) => {
                log.lock().unwrap().push((head, Value::clone(&body)));
                answer(&body)
            }
            Err(_) => ("200 OK", json!({"data": models}).to_string()),
        };
        let _ =
            write!(stream, "HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}", body.len());
    });
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let respond = respond.clone();
            std::thread::spawn(move || respond(&stream));
        }
    });
    (url, requests)
}

pub fn choices(texts: impl IntoIterator<Item = String>) -> Response {
    let choices: Vec<Value> = texts.into_iter().map(|text| json!({"message": {"content": text}})).collect();
    ("200 OK", json!({"choices": choices}).to_string())
}

pub fn refusal(status: &'static str, message: &str) -> Response {
    (status, json!({"error": {"message": message}}).to_string())
}
