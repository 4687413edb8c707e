//! Finds and reads the Java sources.

use std::{
    borrow::Cow,
    collections::HashSet,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use walkdir::DirEntry;

use super::{Layout, Module, Tool, encoding, walk};
use crate::{error::Result, syntax};

const MAX_SOURCES: usize = 50_000;
const MAX_TOTAL_BYTES: usize = 256 << 20;
const OUTPUT_FOLDERS: [&str; 5] = ["target", "build", "out", "bin", "classes"];

/// A source file's content at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub path: PathBuf,
    pub module: String,
    /// The folder of its module.
    base: PathBuf,
    pub package: String,
    pub encoding: String,
    /// With no byte order mark.
    pub bytes: Vec<u8>,
}

impl Source {
    fn new(path: PathBuf, module: &Module, mut bytes: Vec<u8>) -> Source {
        let (encoding, mark) = encoding::detect(&bytes, module.encoding.as_deref());
        bytes.drain(..mark);
        let package = syntax::package_of(&encoding::decode(&bytes, encoding));
        Source {
            path,
            module: module.name.clone(),
            base: module.folder.clone(),
            package,
            encoding: encoding.to_owned(),
            bytes,
        }
    }

    pub fn text(&self) -> Cow<'_, str> {
        encoding::decode(&self.bytes, &self.encoding)
    }

    /// Another version of this file.
    pub fn with_text(&self, text: &str) -> Source {
        Source { encoding: "UTF-8".into(), bytes: text.into(), ..self.clone() }
    }

    pub fn stem(&self) -> Cow<'_, str> {
        self.path.file_stem().unwrap_or_default().to_string_lossy()
    }

    pub fn qualify(&self, class: &str) -> String {
        if self.package.is_empty() { class.to_owned() } else { format!("{}.{class}", self.package) }
    }

    /// The folder that its package's folders start in, or its own folder when they do not match the package.
    pub(super) fn root(&self) -> &Path {
        let folder = self.path.parent().unwrap_or(&self.base);
        let package: PathBuf = self.package.split_terminator('.').collect();
        let root = folder.ancestors().nth(package.iter().count()).filter(|_| folder.ends_with(&package));
        root.map_or(folder, |root| if root.starts_with(&self.base) { root } else { &self.base })
    }

    /// A folder named like build output is none when it is a package, as in `com/acme/build`.
    fn is_build_output(&self) -> bool {
        output_folders(&self.path, &self.base).any(|folder| !self.package.split('.').any(|part| folder == part))
    }
}

/// Every source that is no test, less `module-info.java`.
pub(crate) fn read_sources(layout: &Layout) -> Result<Vec<Source>> {
    let mut sources = read_sources_of(layout, &layout.modules.iter().filter(|it| !it.is_test).collect::<Vec<_>>())?;
    sources.retain(|source| source.stem() != "module-info");
    Ok(sources)
}

/// In a stable order. A file in two modules belongs to the first.
pub(crate) fn read_sources_of(layout: &Layout, modules: &[&Module]) -> Result<Vec<Source>> {
    let plain = layout.tool == Tool::None;
    let mut files = Vec::new();
    for &module in modules {
        for root in &module.source_roots {
            let found =
                walk::files(root, |entry| if plain { in_plain_folder(entry) } else { !walk::is_hidden(entry) })?;
            let is_compiled = |path: &PathBuf| is_source(path) && module.source_patterns.admit(root, path);
            files.extend(found.into_iter().filter(is_compiled).map(|path| (path, module)));
        }
    }
    if files.len() > MAX_SOURCES {
        return Err(walk::too_large(&layout.root, format!("it has more than {MAX_SOURCES} source files")));
    }
    let (mut sources, mut seen, mut total) = (Vec::new(), HashSet::new(), 0);
    for (path, module) in files.into_iter().filter(|(path, _)| seen.insert(path.clone())) {
        let Some(bytes) = walk::read(&path)? else { continue };
        total += bytes.len();
        if total > MAX_TOTAL_BYTES {
            return Err(walk::too_large(&layout.root, format!("its sources exceed {} MiB", MAX_TOTAL_BYTES >> 20)));
        }
        let source = Source::new(path, module, bytes);
        if !(plain && source.is_build_output()) {
            sources.push(source);
        }
    }
    Ok(sources)
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "java")
}

pub(super) fn in_plain_folder(entry: &DirEntry) -> bool {
    let path = entry.path();
    let foreign = || {
        // `src/test/A.java` may be the package `test`, so only the conventional test folders are left out.
        ["node_modules", "src/test/java", "src/test/resources"].iter().any(|folder| path.ends_with(folder))
            || path.join("CACHEDIR.TAG").exists()
    };
    !(walk::is_hidden(entry) || entry.file_type().is_dir() && foreign())
}

/// The folders between `root` and `file` that are named like build output. Nothing under `src` is.
pub(super) fn output_folders<'a>(file: &'a Path, root: &Path) -> impl Iterator<Item = &'a OsStr> + use<'a> {
    let folders = file.parent().and_then(|folder| folder.strip_prefix(root).ok()).unwrap_or(Path::new(""));
    folders.iter().take_while(|name| *name != "src").filter(|name| OUTPUT_FOLDERS.iter().any(|output| name == output))
}

/// The simple names of the sources that the project's own build has generated.
pub(crate) fn generated_names(layout: &Layout) -> Result<Vec<String>> {
    let is_generated = |entry: &DirEntry| entry.depth() > 1 || entry.file_name().to_string_lossy().starts_with("gen");
    let mut names = Vec::new();
    for folder in
        layout.modules.iter().filter(|module| module.is_main).filter_map(|module| module.build_folder.as_ref())
    {
        let files = walk::files(folder, is_generated)?;
        let stems = files.iter().filter(|path| is_source(path)).filter_map(|path| path.file_stem());
        names.extend(stems.map(|stem| stem.to_string_lossy().into_owned()));
    }
    Ok(names)
}
