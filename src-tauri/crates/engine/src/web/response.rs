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
    use hyper::{HeaderMap, StatusCode, header::HeaderValue};

    use super::*;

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
}
