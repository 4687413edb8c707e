//! One HTTP/1.1 exchange on a socket of its own. Nothing is retried, redirected or sent through a proxy.

use std::error::Error;

use http_body_util::{BodyExt, Full};
use hyper::{
    HeaderMap, StatusCode,
    body::Bytes,
    client::conn::http1::{Builder, SendRequest},
};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    task::JoinSet,
};

const MAX_HEADERS: usize = 500;

pub type Outgoing = hyper::Request<Full<Bytes>>;

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// The start of the body.
    pub body: Vec<u8>,
    pub size: usize,
}

/// Dropping it closes the socket.
pub struct Link {
    sender: SendRequest<Full<Bytes>>,
    _driver: JoinSet<hyper::Result<()>>,
}

impl Link {
    pub async fn over(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) -> Result<Link, String> {
        let handshake =
            Builder::new().title_case_headers(true).max_headers(MAX_HEADERS).handshake(TokioIo::new(stream));
        let (sender, connection) = handshake.await.map_err(explained)?;
        let mut driver = JoinSet::new();
        driver.spawn(connection);
        Ok(Link { sender, _driver: driver })
    }

    /// Reads the whole answer and keeps `keep` bytes of its body. `answer` holds what has come, also if this is cut short.
    pub async fn send(&mut self, request: Outgoing, keep: usize, answer: &mut Option<Answer>) -> Result<(), String> {
        let (head, mut body) = self.sender.send_request(request).await.map_err(explained)?.into_parts();
        let answer = answer.insert(Answer { status: head.status, headers: head.headers, body: Vec::new(), size: 0 });
        while let Some(frame) = body.frame().await {
            let Ok(data) = frame.map_err(explained)?.into_data() else { continue };
            answer.size += data.len();
            answer.body.extend_from_slice(&data[..data.len().min(keep - answer.body.len())]);
        }
        Ok(())
    }
}

fn explained(error: hyper::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
