//! Finds the files that go onto the class path beside the classes.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::UNIX_EPOCH,
};

use glob::{MatchOptions, Pattern};
use sha2::{Digest, Sha256};

use super::{
    Layout, Module, Tool,
    properties::{self, Delimiters},
    sources,
    walk::{self, Entry},
};
use crate::{
    Resource,
    error::{At, Result},
};

const PLAIN_EXTENSIONS: [&str; 16] = [
    "properties",
    "yml",
    "yaml",
    "xml",
    "json",
    "sql",
    "txt",
    "html",
    "conf",
    "csv",
    "toml",
    "ini",
    "css",
    "js",
    "ftl",
    "xsd",
];
const NEVER_FILTERED: [&str; 6] = ["jpg", "jpeg", "gif", "bmp", "png", "ico"];
const NEVER_COPIED: [&str; 7] = [".git", ".gitignore", ".gitattributes", ".svn", ".hg", "CVS", ".DS_Store"];

/// The files under a folder that a build takes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patterns {
    includes: Vec<Pattern>,
    excludes: Vec<Pattern>,
}

impl Patterns {
    pub fn new(includes: &[impl AsRef<str>], excludes: &[String]) -> Patterns {
        Patterns {
            includes: includes.iter().filter_map(|ant| pattern(ant.as_ref())).collect(),
            excludes: excludes.iter().filter_map(|ant| pattern(ant)).collect(),
        }
    }

    pub fn admit(&self, root: &Path, file: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let name = LazyCell::new(|| name_in(root, file));
        let matches = |patterns: &[Pattern]| patterns.iter().any(|it| it.matches_with(&name, options));
        (self.includes.is_empty() || matches(&self.includes)) && !matches(&self.excludes)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ResourceRoot {
    pub folder: PathBuf,
    /// What goes before each file's name.
    pub prefix: String,
    pub patterns: Patterns,
    pub filtering: Option<Delimiters>,
}

pub(crate) struct ResourceFile {
    pub name: String,
    pub entry: Arc<Entry>,
    filtering: Option<Delimiters>,
}

impl ResourceRoot {
    pub fn whole(folder: PathBuf) -> ResourceRoot {
        ResourceRoot { folder, ..ResourceRoot::default() }
    }

    fn files(&self, layout: &Layout) -> Result<Vec<ResourceFile>> {
        let copied = |entry: &Entry| {
            let name = entry.name.to_string_lossy();
            !(NEVER_COPIED.contains(&&*name) || name.ends_with('~') || name.starts_with("._") || name.starts_with(".#"))
        };
        let mut files = Vec::new();
        for entry in layout.files.walk(&self.folder, copied)? {
            if self.patterns.admit(&self.folder, &entry.path) {
                let name = name_in(&self.folder, &entry.path);
                let filtering = self.filtering.filter(|_| !has_extension(&entry.path, &NEVER_FILTERED));
                files.push(ResourceFile { name: format!("{}{name}", self.prefix), entry, filtering });
            }
        }
        Ok(files)
    }
}

/// Translates one of Maven's patterns, in which only `*`, `**` and `?` are special.
fn pattern(ant: &str) -> Option<Pattern> {
    let mut ant = ant.replace('\\', "/").replace('[', "[[]");
    if ant.ends_with('/') {
        ant.push_str("**");
    }
    let parts = ant.split('/').map(|part| if part == "**" { part.to_owned() } else { part.replace("**", "*") });
    Pattern::new(&parts.collect::<Vec<_>>().join("/")).ok()
}

/// A module's resources in name order, each name once.
pub(crate) fn find_resources(layout: &Layout, module: &Module) -> Result<Vec<ResourceFile>> {
    let mut found = if layout.tool == Tool::None { in_plain_folder(layout)? } else { Vec::new() };
    for root in &module.resource_roots {
        found.extend(root.files(layout)?);
    }
    let mut by_name = BTreeMap::new();
    for file in found {
        // Maven always writes a filtered file, and leaves an earlier copy in place of any other.
        if file.filtering.is_some() || !by_name.contains_key(&file.name) {
            by_name.insert(file.name.clone(), file);
        }
    }
    Ok(by_name.into_values().collect())
}

fn in_plain_folder(layout: &Layout) -> Result<Vec<ResourceFile>> {
    let mut files = sources::files_under(layout, &layout.root)?;
    files.retain(|file| has_extension(&file.path, &PLAIN_EXTENSIONS));
    let mut sources = if files.is_empty() { Vec::new() } else { sources::read_sources(layout)? };
    sources.dedup_by(|one, other| one.package == other.package && one.path.parent() == other.path.parent());
    let mut roots: BTreeSet<PathBuf> = sources.iter().map(|source| source.root().to_owned()).collect();
    let conventional = roots.iter().filter(|root| root.ends_with("main/java"));
    roots.extend(conventional.map(|root| root.with_file_name("resources")).collect::<Vec<_>>());
    let source_folders: BTreeSet<&Path> = sources.iter().filter_map(|source| source.path.parent()).collect();
    let resource = |entry: Arc<Entry>| {
        let path = &entry.path;
        let beside_source = path.parent().is_some_and(|folder| source_folders.contains(folder));
        let is_resource = beside_source || sources::output_folders(path, &layout.root).next().is_none();
        let name = name_in(path.ancestors().find(|folder| is_resource && roots.contains(*folder))?, path);
        Some(ResourceFile { name, entry, filtering: None })
    };
    Ok(files.into_iter().filter_map(resource).collect())
}

pub(crate) fn name_in(root: &Path, file: &Path) -> String {
    file.iter().skip(root.iter().count()).map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension)))
}

impl Entry {
    /// Its SHA-256, and when it was saved. Nothing, if it has gone.
    pub fn digest(&self) -> Result<Option<(String, u64)>> {
        let path = &self.path;
        let read = |_| {
            let Some(mut file) = walk::open(path)? else { return Ok(None) };
            let mut digest = Sha256::new();
            io::copy(&mut file, &mut digest).at(path)?;
            let modified = file.metadata().and_then(|metadata| metadata.modified()).at(path)?;
            let modified_at = modified.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64);
            Ok(Some((format!("{:x}", digest.finalize()), modified_at)))
        };
        self.digest.get(path, |_| true, read)
    }
}

impl ResourceFile {
    /// Nothing, if the file has gone.
    pub fn describe(self) -> Result<Option<Resource>> {
        let Some((sha256, modified_at)) = self.entry.digest()? else { return Ok(None) };
        let filtered = self.to_filter()?.is_some_and(|(bytes, marks)| properties::has_placeholder(&bytes, marks));
        Ok(Some(Resource { filtered, sha256, modified_at, name: self.name, path: self.entry.path.clone() }))
    }

    /// Copies it into a class folder, as its module's build would.
    pub fn copy_into(&self, folder: &Path, module: &Module) -> Result<()> {
        let copy = folder.join(&self.name);
        fs::create_dir_all(copy.parent().unwrap_or(folder)).at(folder)?;
        match self.to_filter()? {
            Some((bytes, marks)) => fs::write(&copy, module.properties.filter(&bytes, marks)).at(&copy),
            None => fs::copy(&self.entry.path, &copy).map(drop).at(&self.entry.path),
        }
    }

    fn to_filter(&self) -> Result<Option<(Vec<u8>, Delimiters)>> {
        match self.filtering {
            Some(marks) if fs::metadata(&self.entry.path).is_ok_and(|file| file.len() <= walk::MAX_FILE_BYTES) => {
                Ok(walk::read(&self.entry.path)?.map(|bytes| (bytes, marks)))
            }
            _ => Ok(None),
        }
    }
}
