//! Whether a URL, or a part of one, leads to a mapping's path.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;
use regex::{Regex, RegexBuilder};

const MAX_PATTERN_BYTES: usize = 1 << 20;

/// Smaller is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The path serves the URL. As in Spring, one that catches all comes last, and fewer variables win.
    Serves {
        catches_all: bool,
        variables: usize,
        literals: Reverse<usize>,
    },
    Contains,
}

pub struct Wanted {
    /// In lower case.
    text: String,
    path: String,
}

impl Wanted {
    pub fn new(given: &str) -> Wanted {
        let given = given.trim();
        let local = given.split(['?', '#']).next().unwrap_or_default();
        let local = match local.split_once("://") {
            Some((_, rest)) => rest.find('/').map_or("", |start| &rest[start..]),
            None => local.split_once('/').filter(|(host, _)| is_host(host)).map_or(local, |(_, path)| path),
        };
        let segments = local.split('/').filter(|segment| !segment.is_empty());
        // An encoded slash stays within its segment.
        let decode = |segment: &str| {
            percent_decode_str(segment.split(';').next().unwrap_or_default()).decode_utf8_lossy().replace('/', "%2F")
        };
        let path = format!("/{}", segments.map(decode).collect::<Vec<_>>().join("/"));
        Wanted { text: if local == given { given.to_lowercase() } else { path.to_lowercase() }, path }
    }

    /// A URL may come with the context path or without it.
    pub fn fit(&self, context_path: &str, path: &str) -> Option<Fit> {
        let whole = format!("{context_path}{path}");
        let serves = [&whole[..], path].into_iter().find_map(|pattern| serves(pattern, &self.path));
        serves.or_else(|| whole.to_lowercase().contains(&self.text).then_some(Fit::Contains))
    }
}

fn is_host(text: &str) -> bool {
    text == "localhost" || text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}

fn serves(pattern: &str, path: &str) -> Option<Fit> {
    let pattern = pattern.trim_end_matches('/');
    let start = pattern.split(['{', '*', '?', '$']).next().unwrap_or_default().trim_end_matches('/');
    if !path.to_lowercase().starts_with(&start.to_lowercase()) {
        return None;
    }
    let (mut expression, mut rest) = (String::new(), pattern);
    let (mut catches_all, mut variables, mut literals) = (false, 0, 0);
    while let Some(next) = rest.chars().next() {
        let (piece, length) = match next {
            '/' if rest.starts_with("/**") || rest.starts_with("/{*") => {
                catches_all = true;
                ("(?:/.*)?".to_owned(), if rest.starts_with("/**") { 3 } else { variable_length(rest) })
            }
            '{' | '$' if rest.starts_with(['{']) || rest.starts_with("${") => {
                variables += 1;
                let variable = &rest[..variable_length(rest)];
                let constraint = variable.split_once(':').and_then(|(_, it)| it.strip_suffix('}'));
                // Java's expressions have look-around, which these have not.
                let constraint = constraint.map(str::trim).filter(|it| Regex::new(it).is_ok());
                (format!("(?-i:{})", constraint.unwrap_or("[^/]+")), variable.len())
            }
            '*' | '?' => {
                variables += 1;
                (if next == '*' { "[^/]*" } else { "[^/]" }.to_owned(), 1)
            }
            _ => {
                literals += 1;
                (regex::escape(&next.to_string()), next.len_utf8())
            }
        };
        expression.push_str(&piece);
        rest = &rest[length..];
    }
    let whole = format!("^{expression}/?$");
    let compiled = RegexBuilder::new(&whole).case_insensitive(true).size_limit(MAX_PATTERN_BYTES).build().ok()?;
    compiled.is_match(path).then_some(Fit::Serves { catches_all, variables, literals: Reverse(literals) })
}

/// Up to the brace that closes the first one.
fn variable_length(text: &str) -> usize {
    let mut depth = 0;
    let closes = |next: char| {
        depth += i32::from(next == '{') - i32::from(next == '}');
        next == '}' && depth == 0
    };
    text.find(closes).map_or(text.len(), |end| end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_finds_the_paths_that_serve_it() {
        for (url, path, serves) in [
            ("/orders/7?x=1#top", "/orders/{id}", true),
            ("http://localhost:8080/shop/orders/7/", "/orders/{id}", true),
            ("localhost:8080/shop/Orders/a%2Fb;v=2", "/orders/{id}", true),
            ("/orders/7/lines", "/orders/{id}", false),
            ("/orders/x", "/orders/{id:\\d+}", false),
            ("/y/2024", "/y/{year : [0-9]{4}}", true),
            ("/y/2024", "/y/{year:(?!0)\\d+}", true),
            ("/files/a/b.txt", "/files/{*rest}", true),
            ("/files", "/files/**", true),
            ("/filesystem", "/files/**", false),
            ("/caf%C3%A9/a.png", "/café/*.png", true),
            ("/aXb", "/a.b", false),
            ("/shop", "/", true),
            ("/a/b", "/a/{unclosed", true),
        ] {
            let fit = Wanted::new(url).fit("/shop", path);
            assert_eq!(matches!(fit, Some(Fit::Serves { .. })), serves, "{url} {path}");
        }
    }

    #[test]
    fn the_most_specific_path_comes_first_and_mere_mentions_last() {
        let mut paths = ["/orders/new/lines", "/**", "/orders/{id}", "/orders/new", "/{kind}/{id}"];
        paths.sort_by_key(|path| Wanted::new("/orders/new").fit("", path).unwrap());
        assert_eq!(paths, ["/orders/new", "/orders/{id}", "/{kind}/{id}", "/**", "/orders/new/lines"]);
    }
}
