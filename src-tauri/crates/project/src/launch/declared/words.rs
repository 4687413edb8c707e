//! The text in run configurations: command lines, variables and `.env` files.

use std::{collections::BTreeMap, path::Path};

/// Stays in a configuration until its launch, which puts a free port in its place.
pub const FREE_PORT: &str = "${freePort}";

/// Splits at spaces outside `quotes`. A backslash escapes only a quote, as paths on Windows are full of them.
pub(super) fn split(line: &str, quotes: &[char]) -> Vec<String> {
    let (mut words, mut word, mut open) = (Vec::new(), None::<String>, None);
    let mut chars = line.chars().peekable();
    while let Some(next) = chars.next() {
        match next {
            '\\' => word.get_or_insert_default().push(chars.next_if(|it| quotes.contains(it)).unwrap_or(next)),
            _ if open == Some(next) => open = None,
            _ if open.is_none() && quotes.contains(&next) => {
                word.get_or_insert_default();
                open = Some(next);
            }
            _ if open.is_none() && next.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(next),
        }
    }
    words.extend(word);
    words
}

pub(super) fn list(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

/// Fills in the editors' variables. Others, such as Spring's `${key}`, are the program's own and stay.
pub(super) fn fill(text: &str, root: &Path, module: &Path) -> Result<String, String> {
    let home = std::env::home_dir().unwrap_or_default();
    let places = [
        (root, "$PROJECT_DIR$ $ProjectFileDir$ ${workspaceFolder} ${workspaceRoot} ${cwd}"),
        (module, "$MODULE_DIR$ $MODULE_WORKING_DIR$ %MODULE_WORKING_DIR% $ModuleFileDir$"),
        (&home, "$USER_HOME$ ${userHome}"),
        (&home.join(".m2/repository"), "$MAVEN_REPOSITORY$"),
        (Path::new(root.file_name().unwrap_or_default()), "${workspaceFolderBasename}"),
        (Path::new(std::path::MAIN_SEPARATOR_STR), "${pathSeparator} ${/}"),
    ];
    let asks = ["${input:", "${command:", "${config:", "${file}", "$Prompt", "$FilePrompt", "$FilePath$"];
    if asks.iter().any(|variable| text.contains(variable)) {
        return Err(format!("only its editor can fill in {text}"));
    }
    let mut text = text.to_owned();
    for (path, variables) in places {
        text = variables.split(' ').fold(text, |text, variable| text.replace(variable, &path.to_string_lossy()));
    }
    let mut parts = text.split("${env:");
    let start = parts.next().unwrap_or_default().to_owned();
    Ok(parts.fold(start, |filled, part| {
        let (name, rest) = part.split_once('}').unwrap_or((part, ""));
        filled + &std::env::var(name).unwrap_or_default() + rest
    }))
}

pub(super) fn variables(file: &str) -> BTreeMap<String, String> {
    let variable = |line: &str| {
        let (name, value) = line.trim_start_matches("export ").split_once('=')?;
        let quoted = ['"', '\''].into_iter().find_map(|quote| value.trim().strip_prefix(quote)?.rsplit_once(quote));
        let value = quoted.map_or_else(|| value.split(" #").next().unwrap_or_default().trim(), |(inside, _)| inside);
        Some((name.trim().to_owned(), value.to_owned()))
    };
    file.lines().map(str::trim).filter(|line| !line.starts_with('#')).filter_map(variable).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_words_and_other_backslashes_stay() {
        let line = r#" -Da="b c"  "" C:\dir\x say\"hi\" it's "#;
        assert_eq!(split(line, &['"']), ["-Da=b c", "", r"C:\dir\x", "say\"hi\"", "it's"]);
        assert_eq!(split(r#"'a "b"' c"#, &['"', '\'']), ["a \"b\"", "c"]);
    }

    #[test]
    fn an_environment_file_has_comments_quotes_and_exports() {
        let read = variables("# A=0\r\nexport A=1 # one\r\nB = \"x # y\"\nC='a=b'\nnothing");
        assert_eq!(Vec::from_iter(read.values()), ["1", "x # y", "a=b"]);
    }
}
