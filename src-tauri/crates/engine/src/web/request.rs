//! Checking the `http` parameter, and making a request of it.

use hotproof_api::{ToolError, http::HttpRequest};
use http_body_util::Full;
use hyper::{Method, Uri, header::HeaderValue, http::uri::PathAndQuery};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::de::IgnoredAny;

use super::client::Outgoing;
use crate::call::headers::{self, Headers};

const MAX_BODY: usize = 8 << 20;
const MAX_PATH: usize = 16 << 10;
/// Tells the agent which request is ours.
const MARK: &str = "x-hotproof-request";
/// These frame or encode the exchange, which is the client's business. They come along when headers are pasted.
const RESERVED: [&str; 8] =
    ["content-length", "transfer-encoding", "connection", "upgrade", "expect", "te", "accept-encoding", MARK];
/// What people type in a URL and servers refuse.
const UNSAFE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

#[derive(Debug)]
pub struct Request {
    method: Method,
    /// Given when the path was a whole URL.
    pub port: Option<u16>,
    target: PathAndQuery,
    content_type: Option<&'static str>,
    body: String,
}

impl Request {
    pub fn check(given: HttpRequest) -> Result<Request, ToolError> {
        let form = given.form.filter(|fields| !fields.is_empty());
        let form = form.map(|fields| form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish());
        let body = given.body.filter(|body| !body.is_empty());
        let method = method(given.method.as_deref().unwrap_or_default(), form.is_some() || body.is_some())?;
        let (port, mut target) = place(given.path.trim())?;
        let (content_type, body) = match (form, body) {
            (Some(_), Some(_)) => return Err(ToolError::invalid("http takes form or body, not both.")),
            (Some(form), None) if method == Method::GET || method == Method::HEAD => {
                target = format!("{target}{}{form}", if target.contains('?') { '&' } else { '?' });
                (None, String::new())
            }
            (Some(form), None) => (Some("application/x-www-form-urlencoded;charset=UTF-8"), form),
            (None, Some(body)) if is_json(&body) => (Some("application/json"), body),
            (None, Some(body)) => (Some("text/plain;charset=UTF-8"), body),
            (None, None) => (None, String::new()),
        };
        if body.len() > MAX_BODY {
            return Err(ToolError::invalid("The request's body is over the limit of 8 MiB."));
        }
        if target.len() > MAX_PATH {
            return Err(ToolError::invalid("http.path, with its query, is over the limit of 16 KiB."));
        }
        let target = target.parse().map_err(|error| ToolError::invalid(format!("http.path is not valid: {error}.")))?;
        Ok(Request { method, port, target, content_type, body })
    }

    /// `GET /orders/7`.
    pub fn label(&self) -> String {
        format!("{} {}", self.method, self.target)
    }

    pub fn outgoing(&self, port: u16, id: &str, mut given: Headers) -> Result<Outgoing, ToolError> {
        given.retain(|name, _| !RESERVED.contains(&name.to_ascii_lowercase().as_str()));
        let usual =
            [("host", &*format!("localhost:{port}")), ("user-agent", "Hotproof"), ("accept", "*/*"), (MARK, id)]
                .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let mut all = Headers::from(usual);
        all.extend(self.content_type.map(|kind| ("content-type".into(), kind.into())));
        if self.body.is_empty() && [Method::POST, Method::PUT, Method::PATCH].contains(&self.method) {
            all.insert("content-length".into(), "0".into());
        }
        headers::overlay(&mut all, given);
        headers::check(&all)?;
        let mut request = hyper::Request::builder().method(&self.method).uri(Uri::from(self.target.clone()));
        for (name, value) in all {
            let value = HeaderValue::from_bytes(value.trim().as_bytes());
            let value = value.map_err(|_| ToolError::invalid(format!("The header {name} cannot be sent.")))?;
            request = request.header(name, value);
        }
        let request = request.body(Full::from(self.body.clone()));
        request.map_err(|error| ToolError::invalid(format!("The request cannot be sent: {error}.")))
    }
}

fn method(name: &str, has_content: bool) -> Result<Method, ToolError> {
    if name.is_empty() {
        return Ok(if has_content { Method::POST } else { Method::GET });
    }
    let method = Method::from_bytes(name.to_ascii_uppercase().as_bytes()).ok().filter(|it| it != Method::CONNECT);
    method.ok_or_else(|| ToolError::invalid("http.method must be one word such as GET or POST, and not CONNECT."))
}

fn is_json(body: &str) -> bool {
    body.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(body).is_ok()
}

/// The port, if one is named, and the path with its query.
fn place(text: &str) -> Result<(Option<u16>, String), ToolError> {
    if text.contains(char::is_control) {
        return Err(ToolError::invalid("http.path holds a line break or a control character."));
    }
    let text = text.split('#').next().unwrap_or_default();
    let encoded = |path: &str| utf8_percent_encode(path, UNSAFE).to_string();
    if text.starts_with('/') {
        return Ok((None, encoded(text)));
    }
    if text.starts_with("https://") {
        return Err(ToolError::invalid("Requests are sent as plain HTTP, so http.path cannot be an https URL."));
    }
    let Some(url) = text.strip_prefix("http://") else {
        return Err(ToolError::invalid("http.path must start with /, as in /orders/7?full=true."));
    };
    let (authority, path) = url.split_at(url.find(['/', '?']).unwrap_or(url.len()));
    let port = ["localhost", "127.0.0.1", "[::1]"].into_iter().find_map(|host| match authority.strip_prefix(host)? {
        "" => Some(80),
        port => port.strip_prefix(':')?.parse().ok(),
    });
    let port = port.ok_or_else(|| {
        ToolError::invalid("Only the target's own web server can be addressed, and http.path names another host.")
            .hint("Give the path alone, or http://localhost:PORT/PATH. A Host header chooses a virtual host.")
    })?;
    Ok((Some(port), encoded(&format!("/{}", path.strip_prefix('/').unwrap_or(path)))))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn checked(input: Value) -> Result<Request, ToolError> {
        Request::check(serde_json::from_value(input).unwrap())
    }

    #[test]
    fn a_path_is_sent_as_a_browser_would_send_it() {
        for (path, port, label) in [
            ("/a b/é?q=%20|x#top", None, "GET /a%20b/%C3%A9?q=%20%7Cx"),
            ("//twice", None, "GET //twice"),
            ("http://localhost:81?x=1", Some(81), "GET /?x=1"),
            ("http://[::1]/x", Some(80), "GET /x"),
        ] {
            let request = checked(json!({"path": path})).unwrap();
            assert_eq!((request.port, request.label().as_str()), (port, label));
        }
    }

    #[test]
    fn a_form_goes_in_the_body_unless_the_method_has_none() {
        let post = checked(json!({"path": "/f", "form": {"a": "x&y=é"}})).unwrap();
        assert_eq!((post.label().as_str(), post.body.as_str()), ("POST /f", "a=x%26y%3D%C3%A9"));
        let get = checked(json!({"method": "get", "path": "/f?b=1", "form": {"a": "x y"}})).unwrap();
        assert_eq!((get.label().as_str(), get.body.as_str()), ("GET /f?b=1&a=x+y", ""));
    }

    #[test]
    fn what_cannot_be_one_request_to_the_target_is_refused() {
        for (input, cause) in [
            (json!({"path": "http://shop.invalid/"}), "another host"),
            (json!({"path": "http://localhost.invalid/"}), "another host"),
            (json!({"path": "http://localhost:1@shop.invalid/"}), "another host"),
            (json!({"path": "https://localhost/"}), "plain HTTP"),
            (json!({"path": "orders"}), "must start with /"),
            (json!({"path": "/a\r\nX: y"}), "line break"),
            (json!({"path": "/", "method": "GET /x"}), "one word"),
            (json!({"path": "/", "method": "connect"}), "one word"),
            (json!({"path": "/", "form": {"a": "b"}, "body": "c"}), "not both"),
            (json!({"path": "/", "body": "x".repeat(MAX_BODY + 1)}), "8 MiB"),
        ] {
            let message = checked(input).unwrap_err().message;
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn given_headers_replace_the_usual_ones_but_not_the_framing() {
        let given = [("Content-Type", "text/csv"), ("Content-Length", "1"), ("X-Hotproof-Request", "other")];
        let given = Headers::from(given.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let request = checked(json!({"path": "/", "body": "[1]"})).unwrap().outgoing(80, "call-1", given).unwrap();
        let values = |name: &str| request.headers().get_all(name).iter().cloned().collect::<Vec<_>>();
        assert_eq!(values("content-type"), ["text/csv"]);
        assert_eq!(values(MARK), ["call-1"]);
        assert!(values("content-length").is_empty());
    }
}
