//! The DebugTools agent's HTTP port: facts about the JVM, views of a result, and recent records.

use std::{net::SocketAddr, time::Duration};

use http_body_util::Full;
use hyper::Method;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::net::TcpStream;

use crate::web::client::Link;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BODY: usize = 8 << 20;
/// With its version, the agent's answer to every path that it does not know.
const GREETING: &str = "Hello DebugTools ";

pub struct Routes {
    pub address: SocketAddr,
}

impl Routes {
    pub async fn version(&self) -> Result<String, String> {
        let greeting = self.text("/", None).await?;
        let version = greeting.strip_prefix(GREETING).ok_or("another server answered")?;
        Ok(version.trim().chars().take(40).collect())
    }

    /// None when this version of the agent has no such route.
    pub async fn json<T: DeserializeOwned>(&self, path: &str, body: Option<Value>) -> Result<Option<T>, String> {
        let text = self.text(path, body).await?;
        if text.starts_with(GREETING) {
            return Ok(None);
        }
        serde_json::from_str(&text).map(Some).map_err(|error| format!("its answer to {path} cannot be read: {error}"))
    }

    pub async fn text(&self, path: &str, body: Option<Value>) -> Result<String, String> {
        let request = hyper::Request::builder()
            .method(if body.is_some() { Method::POST } else { Method::GET })
            .uri(path)
            .header("host", self.address.to_string())
            .header("content-type", "application/json")
            .body(Full::from(body.map(|body| body.to_string()).unwrap_or_default()))
            .map_err(|error| error.to_string())?;
        let mut answer = None;
        let exchange = async {
            let stream = TcpStream::connect(self.address).await.map_err(|error| error.to_string())?;
            Link::over(stream).await?.send(request, MAX_BODY, &mut answer).await
        };
        tokio::time::timeout(TIMEOUT, exchange).await.map_err(|_| format!("no answer within {TIMEOUT:?}"))??;
        let answer = answer.ok_or("no answer")?;
        match answer.status.as_u16() {
            _ if answer.size > MAX_BODY => Err(format!("its answer to {path} is over the limit of 8 MiB")),
            // 503 is how it says that Spring is not ready.
            200 | 503 => Ok(String::from_utf8_lossy(&answer.body).into_owned()),
            _ => Err(format!("it answered {path} with {}", answer.status)),
        }
    }
}
