//! Reads one pom.xml into a tree.

use std::path::{Path, PathBuf};

use roxmltree::{Document, Node, ParsingOptions};

use super::{encoding, walk};
use crate::{ProjectError, error::Result};

const MAX_NESTING: i32 = 100;
const MAX_ENTITY_NAMES: usize = 50;

#[derive(Debug)]
pub(super) struct Pom {
    pub path: PathBuf,
    pub(super) project: Element,
}

#[derive(Debug)]
pub(super) struct Element {
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
}

impl Pom {
    pub fn read(path: &Path) -> Result<Pom> {
        let bytes = walk::read(path)?.ok_or_else(|| bad(path, "it does not exist"))?;
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
        let declaration = start.split_once("?>").and_then(|(declaration, _)| declaration.split_once("encoding"));
        let declared = declaration.and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
        let (name, mark) = encoding::detect(&bytes, declared);
        Pom::parse(path, &encoding::decode(&bytes[mark..], name))
    }

    pub fn parse(path: &Path, text: &str) -> Result<Pom> {
        // The text is UTF-8 from here on, whatever it declared. Its lines keep their numbers.
        let body = text.trim_start().strip_prefix("<?xml").and_then(|rest| rest.split_once("?>"));
        let body = body.map_or(text, |(_, body)| body);
        let mut text = "\n".repeat(text[..text.len() - body.len()].matches('\n').count()) + body;
        if nests_too_deeply(&text) {
            return Err(bad(path, format!("its elements nest more than {MAX_NESTING} deep")));
        }
        for _ in 0..MAX_ENTITY_NAMES {
            let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
            match Document::parse_with_options(&text, options).map(|xml| Element::from(xml.root_element())) {
                Ok(project) if project.name == "project" => return Ok(Pom { path: path.to_owned(), project }),
                Ok(other) => return Err(bad(path, format!("its root is <{}>, not <project>", other.name))),
                // Maven takes HTML's entities, which turn up in people's names.
                Err(roxmltree::Error::UnknownEntityReference(name, _)) => {
                    text = text.replace(&format!("&{name};"), "?")
                }
                Err(error) => return Err(bad(path, error.to_string())),
            }
        }
        Err(bad(path, format!("it uses more than {MAX_ENTITY_NAMES} undeclared entities")))
    }

    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

pub(super) fn bad(path: &Path, reason: impl Into<String>) -> ProjectError {
    ProjectError::BadPom { path: path.to_owned(), reason: reason.into() }
}

/// The parser recurses, so it must not see such a file.
fn nests_too_deeply(text: &str) -> bool {
    let mut depth = 0;
    text.split("<!--").map(|part| part.split_once("-->").map_or(part, |(_, after)| after)).any(|part| {
        part.split('<').skip(1).filter_map(|tag| tag.split_once('>')).any(|(tag, _)| {
            if tag.starts_with('/') {
                depth -= 1;
            } else if !tag.ends_with('/') && !tag.starts_with(['!', '?']) {
                depth += 1;
            }
            depth > MAX_NESTING
        })
    })
}

impl Element {
    fn from(node: Node) -> Element {
        let text: String = node.children().filter(Node::is_text).filter_map(|text| text.text()).collect();
        Element {
            name: node.tag_name().name().to_owned(),
            text: text.trim().to_owned(),
            children: node.children().filter(Node::is_element).map(Element::from).collect(),
        }
    }

    /// The elements at a path such as `build/resources/resource`, where `*` is any name.
    pub fn all(&self, path: &str) -> Vec<&Element> {
        path.split('/').fold(vec![self], |level, name| {
            let children = level.into_iter().flat_map(|element| &element.children);
            children.filter(|child| name == "*" || child.name == name).collect()
        })
    }

    pub fn value(&self, path: &str) -> Option<&str> {
        self.all(path).first().map(|element| element.text.as_str())
    }
}
