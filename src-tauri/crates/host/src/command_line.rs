//! Splits a `java` command line into JVM options, the main class and the program's arguments.

use std::io::Read;
use std::path::Path;

const TAKES_A_VALUE: [&str; 15] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--limit-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
    "--patch-module",
    "--enable-native-access",
    "--source",
    "--describe-module",
];
const MAX_ARGUMENT_FILE_SIZE: u64 = 4 << 20;

#[derive(Debug, Default, PartialEq)]
pub struct CommandLine {
    pub options: Vec<String>,
    pub main_class: String,
    pub arguments: Vec<String>,
}

impl CommandLine {
    /// `words` starts with the executable; `environment` holds `NAME=value` entries.
    pub fn parse(words: &[String], environment: &[String], working_dir: Option<&Path>) -> CommandLine {
        let variable = |name: &str| {
            environment.iter().find_map(|entry| entry.strip_prefix(name)).map(split_words).unwrap_or_default()
        };
        let mut options = [variable("JAVA_TOOL_OPTIONS="), variable("JDK_JAVA_OPTIONS=")].concat();
        let mut rest = words.iter().skip(1);
        let mut from_file = Vec::new().into_iter();
        let mut main_class = String::new();
        while let Some(word) = from_file.next().or_else(|| rest.next().cloned()) {
            if let Some(file) = word.strip_prefix('@') {
                from_file = read_argument_file(file, working_dir).into_iter();
            } else if word.starts_with('-') || options.last().is_some_and(|last| TAKES_A_VALUE.contains(&&**last)) {
                options.push(word);
            } else {
                main_class = word;
                break;
            }
        }
        options.extend(variable("_JAVA_OPTIONS="));
        CommandLine { options, main_class, arguments: from_file.chain(rest.cloned()).collect() }
    }

    /// The state of a `-XX:+Name` or `-XX:-Name` flag. The last one given counts.
    pub fn is_on(&self, flag: &str) -> bool {
        let mut signs = self.options.iter().filter_map(|option| option.strip_prefix("-XX:")?.strip_suffix(flag));
        signs.rfind(|sign| matches!(*sign, "+" | "-")) == Some("+")
    }

    pub fn debug_settings(&self) -> Option<&str> {
        self.options.iter().find_map(|it| it.strip_prefix("-agentlib:jdwp=").or_else(|| it.strip_prefix("-Xrunjdwp:")))
    }

    /// The host and port in the JDWP agent's `address`, if it is a server. The port is 0 when the JVM picks one.
    pub fn written_debug_address(&self) -> Option<(&str, u16)> {
        let settings = self.debug_settings()?;
        settings.split(',').find(|setting| *setting == "server=y")?;
        let address = settings.split(',').find_map(|setting| setting.strip_prefix("address=")).unwrap_or("0");
        let (host, port) = address.rsplit_once(':').unwrap_or(("", address));
        Some((host.trim_matches(['[', ']']), port.parse().ok()?))
    }

    /// The same, with a host that can be connected to.
    pub fn debug_address(&self) -> Option<(String, u16)> {
        let (host, port) = self.written_debug_address()?;
        Some((if matches!(host, "" | "*" | "0.0.0.0" | "::") { "localhost" } else { host }.to_owned(), port))
    }
}

/// Like the launcher, this does not follow an argument file named inside another.
fn read_argument_file(file: &str, working_dir: Option<&Path>) -> Vec<String> {
    let file = working_dir.unwrap_or(Path::new("")).join(file);
    let mut bytes = Vec::new();
    let read = |file: std::fs::File| file.take(MAX_ARGUMENT_FILE_SIZE).read_to_end(&mut bytes);
    if !file.is_file() || std::fs::File::open(file).and_then(read).is_err() {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(split_words).filter(|word| !word.starts_with('@')).collect()
}

pub fn split_words(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut quote = None;
    for character in text.chars() {
        match (quote, character) {
            (None, '"' | '\'') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, _) if character.is_whitespace() => words.push(String::new()),
            _ => words.last_mut().into_iter().for_each(|word| word.push(character)),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> CommandLine {
        CommandLine::parse(&split_words(line), &[], None)
    }

    #[test]
    fn the_main_class_is_the_first_word_that_no_option_takes() {
        let line = parse("java -cp 'a b' -Dx=1 shop.Main -XX:+DisableAttachMechanism two");
        assert_eq!((line.main_class.as_str(), line.arguments.len()), ("shop.Main", 2));
        assert!(!line.is_on("DisableAttachMechanism"));
        assert_eq!(parse("java -jar 'my app.jar' x").main_class, "my app.jar");
    }

    #[test]
    fn the_last_setting_of_a_flag_counts() {
        let environment = ["JAVA_TOOL_OPTIONS=-XX:+A -XX:+B".to_owned(), "_JAVA_OPTIONS=-XX:+C".to_owned()];
        let line = CommandLine::parse(&split_words("java -XX:-A -XX:-C Main"), &environment, None);
        assert_eq!(["A", "B", "C"].map(|flag| line.is_on(flag)), [false, true, true]);
    }

    #[test]
    fn a_debug_address_names_a_host_that_can_be_connected_to() {
        let address = |settings| parse(&format!("java -agentlib:jdwp={settings} Main")).debug_address();
        assert_eq!(address("server=y,address=*:5005"), Some(("localhost".into(), 5005)));
        assert_eq!(address("address=[::1]:80,server=y"), Some(("::1".into(), 80)));
        assert_eq!(address("server=y"), Some(("localhost".into(), 0)));
        assert_eq!(address("server=n,address=5005"), None);
    }
}
