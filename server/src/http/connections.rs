//! Accepts connections and speaks HTTP on them. `axum::serve` would do, but sets no limit on waiting for headers.

use crate::Stop;
use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::pin::pin;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

/// Serves until `stop`, and then until the requests in progress have ended. A connection is closed if a request's
/// headers have not arrived within `header_limit`, counted from its opening or from the last answer.
pub async fn serve(mut listener: TcpListener, router: Router, header_limit: Duration, stop: Stop) {
    let mut connections = JoinSet::new();
    let mut stopping = pin!(stop.clone().requested());
    loop {
        tokio::select! {
            // axum's `accept` waits and tries again when the process is out of file descriptors.
            (stream, _) = Listener::accept(&mut listener) => {
                connections.spawn(converse(stream, router.clone(), header_limit, stop.clone()));
            }
            Some(_) = connections.join_next() => {}
            () = &mut stopping => break,
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

/// A connection that fails concerns only its own client, so no error is passed on.
async fn converse(stream: TcpStream, router: Router, header_limit: Duration, stop: Stop) {
    let _ = stream.set_nodelay(true);
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(header_limit);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)));
    tokio::select! {
        _ = connection.as_mut() => return,
        () = stop.requested() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::{Read, Write};

    const LIMIT: Duration = Duration::from_millis(500);

    #[test]
    fn a_connection_that_stalls_in_its_headers_is_closed_but_a_slow_answer_arrives() {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let slow = async || {
            tokio::time::sleep(2 * LIMIT).await;
            "late"
        };
        let stop = Stop::default();
        let server = runtime.spawn(serve(listener, Router::new().fallback(slow), LIMIT, stop.clone()));
        let heard_until_closed = |sent: &str| {
            let mut socket = std::net::TcpStream::connect(address).unwrap();
            socket.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
            socket.write_all(sent.as_bytes()).unwrap();
            let mut heard = String::new();
            socket.read_to_string(&mut heard).expect("the server closes the connection");
            heard
        };

        assert_eq!(heard_until_closed(""), "");
        assert_eq!(heard_until_closed("GET / HTTP/1.1\r\nHost: localh"), "");
        // The connection is kept alive after the answer, and then stalls in its second request.
        assert!(heard_until_closed("GET / HTTP/1.1\r\nHost: localhost\r\n\r\nGET / HT").ends_with("late"));

        stop.request();
        runtime.block_on(server).unwrap();
    }
}
