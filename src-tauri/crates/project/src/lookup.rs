//! Finding the source of a class for a debugger, which also stops in tests and in generated code.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use crate::{
    Project, ProjectError,
    layout::{encoding, walk},
    syntax::{self, Outline},
};

/// Every Java file under a project, by name, as they were when it was made.
#[derive(Debug, Default)]
pub struct SourceIndex {
    files: HashMap<String, Vec<PathBuf>>,
    /// The encoding that each module's folder declares.
    encodings: Vec<(PathBuf, String)>,
}

/// The content of a source file, from anywhere.
#[derive(Clone, Debug)]
pub struct SourceText {
    pub text: String,
    pub package: String,
    /// The qualified names of its top-level classes.
    pub classes: Vec<String>,
}

impl SourceText {
    pub fn decode(bytes: &[u8], declared_encoding: Option<&str>, file_name: &str) -> SourceText {
        let (encoding, mark) = encoding::detect(bytes, declared_encoding);
        let text = encoding::decode(&bytes[mark..], encoding).replace("\r\n", "\n").replace('\r', "\n");
        let package = syntax::package_of(&text);
        let qualify = |name: String| if package.is_empty() { name } else { format!("{package}.{name}") };
        let classes =
            Outline::of(&text, file_name.trim_end_matches(".java")).top_level.into_iter().map(qualify).collect();
        SourceText { text, package, classes }
    }
}

impl Project {
    pub fn source_index(&self) -> Result<SourceIndex, ProjectError> {
        let modules = &self.layout.modules;
        let mut index = SourceIndex::default();
        let outside = modules.iter().flat_map(|module| &module.source_roots).filter(|it| !it.starts_with(self.root()));
        for root in [self.root()].into_iter().chain(outside.map(PathBuf::as_path)) {
            let wanted = |entry: &walk::Entry| !entry.is_hidden() && entry.name != "node_modules";
            for path in
                walk::files(root, wanted)?.into_iter().filter(|it| it.extension().is_some_and(|it| it == "java"))
            {
                index.files.entry(file_name(&path)).or_default().push(path);
            }
        }
        index.encodings = modules
            .iter()
            .filter(|it| it.is_main)
            .filter_map(|it| Some((it.folder.clone(), it.encoding.clone()?)))
            .collect();
        index.encodings.sort();
        Ok(index)
    }
}

impl SourceIndex {
    pub fn named(&self, file_name: &str) -> &[PathBuf] {
        self.files.get(file_name).map_or(&[], Vec::as_slice)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.values().flatten()
    }

    pub fn read(&self, path: &Path) -> Result<Option<SourceText>, ProjectError> {
        let encoding = self.encodings.iter().rfind(|(folder, _)| path.starts_with(folder)).map(|it| it.1.as_str());
        Ok(walk::read(path)?.map(|bytes| SourceText::decode(&bytes, encoding, &file_name(path))))
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
