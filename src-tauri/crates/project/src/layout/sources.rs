//! Finds and reads the Java sources.

use std::{
    borrow::Cow,
    collections::HashSet,
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Layout, Module, Tool, encoding,
    walk::{self, Entry},
};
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
    /// The encoding that its module declares.
    declared: Option<String>,
    in_output_folder: bool,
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
        // A folder named like build output is none when it is a package, as in `com/acme/build`.
        let in_output_folder =
            output_folders(&path, &module.folder).any(|folder| !package.split('.').any(|part| folder == part));
        Source {
            path,
            module: module.name.clone(),
            base: module.folder.clone(),
            declared: module.encoding.clone(),
            in_output_folder,
            package,
            encoding: encoding.to_owned(),
            bytes,
        }
    }

    /// The same `Arc` as before, unless the file or its module has changed. Nothing, if the file has gone.
    fn read(file: &Entry, module: &Module) -> Result<Option<Arc<Source>>> {
        let suits =
            |it: &Arc<Source>| it.module == module.name && it.base == module.folder && it.declared == module.encoding;
        file.source.get(&file.path, suits, |before| {
            let source = walk::read(&file.path)?.map(|bytes| Source::new(file.path.clone(), module, bytes));
            Ok(source.map(|source| before.filter(|it| **it == source).unwrap_or_else(|| Arc::new(source))))
        })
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
}

/// Every source that is no test, less `module-info.java`.
pub(crate) fn read_sources(layout: &Layout) -> Result<Vec<Arc<Source>>> {
    let mut sources = read_sources_of(layout, &layout.modules.iter().filter(|it| !it.is_test).collect::<Vec<_>>())?;
    sources.retain(|source| source.stem() != "module-info");
    Ok(sources)
}

/// In a stable order. A file in two modules belongs to the first.
pub(crate) fn read_sources_of(layout: &Layout, modules: &[&Module]) -> Result<Vec<Arc<Source>>> {
    let roots: Vec<(&PathBuf, &Module)> =
        modules.iter().flat_map(|&module| module.source_roots.iter().map(move |root| (root, module))).collect();
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for &(root, module) in &roots {
        let is_apart =
            roots.iter().filter(|(other, _)| other.starts_with(root) || root.starts_with(other)).count() == 1;
        for file in files_under(layout, root)? {
            let is_compiled = file.has_extension("java") && module.source_patterns.admit(root, &file.path);
            if is_compiled && (is_apart || seen.insert(file.path.clone())) {
                files.push((file, module));
            }
        }
    }
    if files.len() > MAX_SOURCES {
        return Err(walk::too_large(&layout.root, format!("it has more than {MAX_SOURCES} source files")));
    }
    let (mut sources, mut total) = (Vec::new(), 0);
    for (file, module) in files {
        let Some(source) = Source::read(&file, module)? else { continue };
        total += source.bytes.len();
        if total > MAX_TOTAL_BYTES {
            return Err(walk::too_large(&layout.root, format!("its sources exceed {} MiB", MAX_TOTAL_BYTES >> 20)));
        }
        if !(layout.tool == Tool::None && source.in_output_folder) {
            sources.push(source);
        }
    }
    Ok(sources)
}

/// The files under a source root, in any language.
pub(super) fn files_under(layout: &Layout, root: &Path) -> Result<Vec<Arc<Entry>>> {
    layout.files.walk(root, |entry| if layout.tool == Tool::None { in_plain_folder(entry) } else { !entry.is_hidden() })
}

fn in_plain_folder(entry: &Entry) -> bool {
    let path = &entry.path;
    let foreign = || {
        // `src/test/A.java` may be the package `test`, so only the conventional test folders are left out.
        ["node_modules", "src/test/java", "src/test/resources"].iter().any(|folder| path.ends_with(folder))
            || path.join("CACHEDIR.TAG").exists()
    };
    !(entry.is_hidden() || entry.is_dir() && foreign())
}

/// The folders between `root` and `file` that are named like build output. Nothing under `src` is.
pub(super) fn output_folders<'a>(file: &'a Path, root: &Path) -> impl Iterator<Item = &'a OsStr> + use<'a> {
    let folders = file.parent().and_then(|folder| folder.strip_prefix(root).ok()).unwrap_or(Path::new(""));
    folders.iter().take_while(|name| *name != "src").filter(|name| OUTPUT_FOLDERS.iter().any(|output| name == output))
}

/// The simple names of the sources that the project's own build has generated.
pub(crate) fn generated_names(layout: &Layout) -> Result<Vec<String>> {
    let is_generated = |entry: &Entry| entry.depth > 1 || entry.name.to_string_lossy().starts_with("gen");
    let mut names = Vec::new();
    for folder in
        layout.modules.iter().filter(|module| module.is_main).filter_map(|module| module.build_folder.as_ref())
    {
        let files = layout.files.walk(folder, is_generated)?;
        let stems = files.iter().filter(|file| file.has_extension("java")).filter_map(|file| file.path.file_stem());
        names.extend(stems.map(|stem| stem.to_string_lossy().into_owned()));
    }
    Ok(names)
}
