//! Keeping header values and other secrets out of what is stored or shown of another client.

use std::{borrow::Cow, fs, path::Path, sync::LazyLock};

use indexmap::IndexSet;
use regex::Regex;
use serde_json::{Map, Value};

const MASK: &str = "•••";
const MAX_KNOWN: usize = 500;
/// A shorter value, such as a header's "en", would be found all over ordinary text.
const SHORTEST_KNOWN: usize = 6;
const MAX_SETTINGS_BYTES: u64 = 1 << 20;
/// A result cannot be shown without them, and they say nothing of the caller.
const OPEN_HEADERS: [&str; 3] = ["accept", "content-type", "content-length"];
const NAMES: &str = "password|passwd|passphrase|pwd|(?:[-_.]|store|key)pass|secret|token|authorization|credentials?|\
    cookie|(?:api|private|secret|access|signing|encryption)[-_.]?key";
/// Their names end as a password's does.
const SHELL_FOLDERS: [&str; 2] = ["PWD=", "OLDPWD="];

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i-u)({NAMES})$")));

/// In each, the group `before` stays, and so does `after`.
static IN_TEXT: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    let assigned = format!(r#"(?i-u:{NAMES})["']? ?[:=] ?"#);
    [
        r"(?<before>(?-u:\b)(?:Bearer|Basic) )[A-Za-z0-9._~+/=-]{12,}".into(),
        r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*".into(),
        r#"(?<before>://[^/:@\s"]*:)[^/\s"]+(?<after>@)"#.into(),
        r"(?<before>jdbc:oracle:[a-z]+:[^/@\s]+/)[^@\s]+(?<after>@)".into(),
        format!(r#"(?<before>{assigned}")(?:[^"\\]|\\.)+"#),
        format!(r"(?<before>{assigned}')(?:[^']|'')+"),
        format!(r#"(?<before>{assigned})[^\s"'{{\[,;&)}}\]?][^\s"',;&)}}\]]*"#),
    ]
    .map(|text: String| pattern(&text))
});

/// How the JSON parser quotes a value that it did not expect.
static QUOTED_VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(invalid (?:type|value): [a-z ]+) (?:"(?:[^"\\]|\\.)*"|`[^`]*`)"#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

/// The values that clients have sent as secrets. A program may repeat them in a result, a log record or a statement.
#[derive(Clone, Default)]
pub struct Secrets(IndexSet<String>);

impl Secrets {
    pub fn learn(&mut self, value: &Value) {
        self.learn_within(value, false);
    }

    /// The project's own headers and saved calls reach a call without passing through a client.
    pub fn learn_from_folder(&mut self, folder: &Path, depth: u8) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if path.is_dir() && depth > 0 {
                self.learn_from_folder(&path, depth - 1);
            } else if path.extension().is_some_and(|extension| extension == "json")
                && fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() <= MAX_SETTINGS_BYTES)
                && let Some(value) = fs::read_to_string(&path).ok().as_deref().and_then(nested_json)
            {
                self.learn(&value);
            }
        }
    }

    /// A program may repeat what is masked of its command line and environment, too.
    pub fn learn_from_words(&mut self, words: &[String]) {
        let words =
            words.iter().map(String::as_str).filter(|it| !SHELL_FOLDERS.iter().any(|name| it.starts_with(name)));
        for (word, masked) in words.clone().zip(masked_words(words)).filter(|(word, masked)| word != masked) {
            let mut kept = masked.split(MASK);
            let mut rest = word.strip_prefix(kept.next().unwrap_or_default()).unwrap_or_default();
            for next in kept {
                let secret;
                (secret, rest) = rest.split_once(next).filter(|_| !next.is_empty()).unwrap_or((rest, ""));
                self.add(secret);
            }
        }
    }

    fn learn_within(&mut self, value: &Value, is_secret: bool) {
        match value {
            Value::String(text) => match nested_json(text) {
                Some(nested) => self.learn_within(&nested, is_secret),
                // "Bearer abc" is also repeated as "abc".
                None if is_secret => [text, text.rsplit(' ').next().unwrap_or(text)].iter().for_each(|it| self.add(it)),
                None => {}
            },
            Value::Array(items) => items.iter().for_each(|item| self.learn_within(item, is_secret)),
            Value::Object(fields) => {
                // An argument's "type" names its kind.
                for (name, field) in fields.iter().filter(|(name, _)| *name != "type" && !is_open_header(name)) {
                    self.learn_within(field, is_secret || holds_secrets(name));
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST_KNOWN && !secret.contains(MASK) {
            self.0.shift_remove(secret);
            self.0.insert(secret.into());
            self.0.drain(..self.0.len().saturating_sub(MAX_KNOWN));
        }
    }

    /// Changes only texts, so the value reads back as the same type.
    pub fn mask(&self, value: &mut Value) {
        let mut known: Vec<&str> = self.0.iter().map(String::as_str).collect();
        known.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        mask_within(value, false, &known);
    }

    pub fn mask_fields(&self, fields: &mut Map<String, Value>) {
        let mut whole = Value::Object(std::mem::take(fields));
        self.mask(&mut whole);
        if let Value::Object(masked) = whole {
            *fields = masked;
        }
    }
}

/// The words of a command line, in which an option's value follows an `=` or is the next word.
pub fn masked_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut is_secret = false;
    let masked = |word: &str| {
        let follows_name = std::mem::replace(
            &mut is_secret,
            word.starts_with('-') && !word.contains('=') && SECRET_NAME.is_match(word),
        );
        let mut shown = match word.split_once('=') {
            _ if follows_name && !word.starts_with("--") => return MASK.into(),
            Some((name, _)) if SECRET_NAME.is_match(name) => return format!("{name}={MASK}"),
            _ => word.to_owned(),
        };
        mask_patterns(&mut shown);
        shown
    };
    words.into_iter().map(masked).collect()
}

/// What is wrong with a settings file, without the value at fault.
pub fn masked_complaint(complaint: &str) -> String {
    QUOTED_VALUE.replace_all(complaint, "$1").into_owned()
}

fn mask_patterns(text: &mut String) {
    for pattern in IN_TEXT.iter() {
        if let Cow::Owned(masked) = pattern.replace_all(text, "${before}•••${after}") {
            *text = masked;
        }
    }
}

fn mask_within(value: &mut Value, is_secret: bool, known: &[&str]) {
    match value {
        Value::String(text) if is_secret => *text = MASK.into(),
        Value::String(text) => {
            for secret in known {
                if text.contains(secret) {
                    *text = text.replace(secret, MASK);
                }
            }
            mask_patterns(text);
        }
        Value::Array(items) => items.iter_mut().for_each(|item| mask_within(item, is_secret, known)),
        Value::Object(fields) => {
            for (name, field) in fields {
                let stays = if is_secret { is_open_header(name) } else { field.is_string() && is_structure(name) };
                if !stays {
                    mask_within(field, is_secret || holds_secrets(name), known);
                }
            }
        }
        _ => {}
    }
}

fn nested_json(text: &str) -> Option<Value> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    text.starts_with(['{', '[']).then(|| serde_json::from_str(text).ok()).flatten()
}

fn holds_secrets(name: &str) -> bool {
    name == "headers" || name.ends_with("Headers") || name == "env" || SECRET_NAME.is_match(name)
}

fn is_open_header(name: &str) -> bool {
    OPEN_HEADERS.iter().any(|open| name.eq_ignore_ascii_case(open))
}

/// Fields that hold our own ids and constants, or a place in the code.
fn is_structure(name: &str) -> bool {
    let fixed =
        ["id", "operationId", "judgedOperationId", "invocationId", "connectionId", "status", "state", "verdict"];
    let codes = ["kind", "code", "errorCode", "readBack", "resultClassType", "resultFetchStatus", "outcome"];
    fixed.contains(&name) || codes.contains(&name) || ["file", "className"].contains(&name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_looks_like_a_secret_is_masked_in_any_text() {
        for (text, masked) in [
            ("User[name=ann, password=hunter2]", "User[name=ann, password=•••]"),
            (r#"{"accessToken": "a\"b c", "total": 225.00}"#, r#"{"accessToken": "•••", "total": 225.00}"#),
            ("update t set password='it''s' where id=1", "update t set password='•••' where id=1"),
            ("update t set password=? where id=?", "update t set password=? where id=?"),
            ("GET /a?api_key=k1&page=2", "GET /a?api_key=•••&page=2"),
            ("sent Bearer abcdefgh12345678 to x", "sent Bearer ••• to x"),
            ("postgres://ann:pw@db/shop", "postgres://ann:•••@db/shop"),
            ("redis://:p@ss@cache:6379/0", "redis://:•••@cache:6379/0"),
            ("jdbc:oracle:thin:scott/tiger@db:1521", "jdbc:oracle:thin:scott/•••@db:1521"),
            ("AWS_SECRET_ACCESS_KEY=a/b db.pass=c bypass=d", "AWS_SECRET_ACCESS_KEY=••• db.pass=••• bypass=d"),
            ("3 tokens were read", "3 tokens were read"),
        ] {
            let mut value = json!(text);
            Secrets::default().mask(&mut value);
            assert_eq!(value, masked);
        }
    }

    #[test]
    fn a_secret_that_a_client_sent_is_masked_wherever_it_comes_back() {
        let args = r#"{"password": {"type": "simple", "content": "open sesame"}}"#;
        let headers = json!({"X-Key": "Key k-123456", "X-Mode": "SUCCESS", "X-N": "1", "Accept": "text/plain"});
        let input = json!({"headers": headers, "argsJson": args});
        let mut secrets = Secrets::default();
        secrets.learn(&input);
        let mut record = json!({"input": input, "status": "SUCCESS", "logs": ["1: k-123456 said open sesame"]});
        secrets.mask(&mut record);
        let headers = json!({"X-Key": MASK, "X-Mode": MASK, "X-N": MASK, "Accept": "text/plain"});
        let input = json!({"headers": headers, "argsJson": args.replace("open sesame", MASK)});
        assert_eq!(record, json!({"input": input, "status": "SUCCESS", "logs": ["1: ••• said •••"]}));
    }
}
