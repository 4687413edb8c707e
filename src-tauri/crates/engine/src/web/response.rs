//! An answer as a reply shows it.

use std::collections::BTreeMap;

use encoding_rs::{Encoding, UTF_8};
use hotproof_api::http::HttpResponse;
use hyper::header::{CONTENT_ENCODING, CONTENT_TYPE};

use super::client::Answer;
use crate::work;

pub fn shown(answer: &Answer) -> HttpResponse {
    let mut headers = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in &answer.headers {
        headers.entry(name.to_string()).or_default().push(String::from_utf8_lossy(value.as_bytes()).into_owned());
    }
    let truncated = answer.size > answer.body.len();
    let (status, body_bytes) = (answer.status.as_u16(), work::count(answer.size));
    HttpResponse { status, headers, body: text(answer, truncated), body_bytes, truncated }
}

fn text(answer: &Answer, truncated: bool) -> Option<String> {
    if answer.headers.get(CONTENT_ENCODING).is_some_and(|coding| coding != "identity") {
        return None;
    }
    let kind = answer.headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default().to_lowercase();
    let charset = kind.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let named = charset.and_then(|name| Encoding::for_label(name.trim_matches('"').as_bytes()));
    let mut decoder = named.unwrap_or(UTF_8).new_decoder();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(answer.body.len())?);
    // The cut may have split a character, which is then left out.
    let (_, _, malformed) = decoder.decode_to_string(&answer.body, &mut text, !truncated);
    (kind.starts_with("text/") || !(malformed || text.contains('\0'))).then_some(text)
}

#[cfg(test)]
mod tests {
    use hotproof_fuzz::{Fuzz, MIB};
    use hyper::{HeaderMap, StatusCode, header::HeaderValue};
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;
    use crate::web::client::Link;

    fn body(kind: &'static str, bytes: &[u8], size: usize) -> Option<String> {
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(kind))]);
        shown(&Answer { status: StatusCode::OK, headers, body: bytes.into(), size }).body
    }

    #[test]
    fn a_body_is_read_in_its_charset_and_left_out_when_it_is_no_text() {
        assert_eq!(body("text/html; charset=ISO-8859-1", b"caf\xe9", 4).as_deref(), Some("café"));
        assert_eq!(body("application/json", b"\"caf\xc3", 7).as_deref(), Some("\"caf"));
        assert_eq!(body("image/png", b"\x89PNG", 4), None);
    }

    /// What is shown of a response, as far as it could be read.
    async fn received(response: &[u8]) -> Option<HttpResponse> {
        let (near, mut far) = tokio::io::duplex(MIB);
        let (mut link, mut answer) = (Link::over(near).await.unwrap(), None);
        let serving = async {
            far.read_u8().await.unwrap();
            far.write_all(response).await.unwrap();
            far.shutdown().await.unwrap();
        };
        let _ = tokio::join!(link.send(Default::default(), 64, &mut answer), serving);
        answer.as_ref().map(shown)
    }

    #[test]
    fn fuzz_responses() {
        let seeds = [
            "HTTP/1.1 200 \r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n\
             a\r\n{\"a\":[1.50\r\n8\r\n,\"x\\\"\"]}\r\n0\r\nLate: 1\r\n\r\n",
            "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 404 Not Found\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\n\
             Content-Type: text/html; charset=\"UTF-16\"\r\nContent-Length: 6\r\n\r\n<\0p\0>\0",
            "HTTP/1.0 500 Error\r\nContent-Encoding: identity\r\n\r\n[{\"é\": {}}, [[], null]]",
        ];
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        Fuzz { name: "http", rounds: 4_000, memory: 4 * MIB }
            .bytes(&seeds, |response| runtime.block_on(received(response)).is_some_and(|shown| shown.body.is_some()));
    }
}
