//! A module's `application.properties` and `application.yml`, as far as paths and ports depend on them.

use std::{collections::HashMap, path::PathBuf};

use yaml_rust2::parser::{Event, Parser};

use crate::{
    Project,
    layout::{Module, encoding, walk},
};

const MAX_PLACEHOLDERS: usize = 50;
const MAX_YAML_DEPTH: usize = 100;

/// By a key without dashes, underscores or capitals, as Spring's relaxed binding compares them.
#[derive(Clone, Debug, Default)]
pub(super) struct Settings(HashMap<String, String>);

fn relaxed(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}

impl Settings {
    /// With no `profiles`, those that the files themselves make active. What cannot be read is left out.
    pub fn of(module: &Module, profiles: &[String]) -> Settings {
        let folders: Vec<PathBuf> =
            module.resource_roots.iter().flat_map(|it| [it.folder.clone(), it.folder.join("config")]).collect();
        let mut settings = Settings::default();
        settings.add_files(&folders, "application", &[]);
        let named = settings.get("spring.profiles.active").unwrap_or_default();
        let named: Vec<String> = named.split(',').map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect();
        let profiles = if profiles.is_empty() { &named } else { profiles };
        settings.add_files(&folders, "application", profiles);
        for profile in profiles {
            settings.add_files(&folders, &format!("application-{profile}"), profiles);
        }
        settings
    }

    fn add_files(&mut self, folders: &[PathBuf], stem: &str, profiles: &[String]) {
        for (folder, ending) in folders.iter().flat_map(|it| ["yaml", "yml", "properties"].map(|ending| (it, ending))) {
            let Ok(Some(bytes)) = walk::read(&folder.join(format!("{stem}.{ending}"))) else { continue };
            let text = encoding::text_of(&bytes);
            for document in if ending == "properties" { properties(&text) } else { yaml(&text) } {
                let only_for = ["spring.config.activate.onprofile", "spring.profiles"].map(|key| document.0.get(key));
                if only_for.into_iter().flatten().all(|profile| profiles.contains(profile)) {
                    self.0.extend(document.0);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.0.get(&relaxed(key)).map(|value| self.expand(value))
    }

    /// Fills in `${key}` and `${key:default}`. One with neither a value nor a default stays.
    pub fn expand(&self, text: &str) -> String {
        let (mut text, mut before) = (text.to_owned(), text.len());
        for _ in 0..MAX_PLACEHOLDERS {
            let Some(start) = text[..before].rfind("${") else { break };
            let Some(end) = text[start..].find('}').map(|length| start + length) else { break };
            let inside = &text[start + 2..end];
            let (key, default) = inside.split_once(':').map_or((inside, None), |(key, default)| (key, Some(default)));
            let value = self.0.get(&relaxed(key)).map(String::as_str).or(default).map(str::to_owned);
            before = start + value.as_ref().map_or(0, String::len);
            if let Some(value) = value {
                text.replace_range(start..=end, &value);
            }
        }
        text
    }
}

fn properties(text: &str) -> Vec<Settings> {
    let mut documents = vec![Settings::default()];
    for line in text.lines().map(str::trim) {
        if line == "#---" {
            documents.push(Settings::default());
        } else if let (Some((key, value)), Some(document)) = (line.split_once(['=', ':']), documents.last_mut())
            && !line.starts_with(['#', '!'])
        {
            document.0.insert(relaxed(key.trim()), value.trim().to_owned());
        }
    }
    documents
}

/// Reads events, not a tree: aliases are never expanded, and a fault keeps what came before it.
fn yaml(text: &str) -> Vec<Settings> {
    enum Open {
        Mapping(Option<String>),
        Sequence,
    }
    // Maven's `@property@` is no valid YAML until it has been filled in.
    let text = text.replace(": @", ": _@");
    let (mut parser, mut documents, mut open) = (Parser::new_from_str(&text), Vec::<Settings>::new(), Vec::new());
    while let Ok((event, _)) = parser.next_token() {
        match (event, open.last_mut()) {
            (Event::StreamEnd, _) => break,
            (Event::DocumentStart, _) => documents.push(Settings::default()),
            (Event::MappingStart(..), _) => open.push(Open::Mapping(None)),
            (Event::SequenceStart(..), _) => open.push(Open::Sequence),
            (Event::Scalar(text, ..), Some(Open::Mapping(key @ None))) => *key = Some(relaxed(&text)),
            (event @ (Event::Scalar(..) | Event::Alias(_) | Event::MappingEnd | Event::SequenceEnd), _) => {
                match (event, documents.last_mut()) {
                    (Event::Scalar(value, ..), Some(document)) => {
                        let keys =
                            open.iter().filter_map(|it| if let Open::Mapping(key) = it { key.clone() } else { None });
                        let known = document.0.entry(keys.collect::<Vec<_>>().join("."));
                        known.and_modify(|list| list.push_str(&format!(",{value}"))).or_insert(value);
                    }
                    (Event::MappingEnd | Event::SequenceEnd, _) => drop(open.pop()),
                    _ => {}
                }
                if let Some(Open::Mapping(key)) = open.last_mut() {
                    *key = None;
                }
            }
            _ => {}
        }
        if open.len() > MAX_YAML_DEPTH {
            break;
        }
    }
    documents
}

impl Project {
    /// The value that a module's own files give a Spring property.
    pub fn spring_property(&self, module: &str, profiles: &[String], key: &str) -> Option<String> {
        Settings::of(self.layout.module(module)?, profiles).get(key)
    }
}
