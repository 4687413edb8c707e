//! Writes compiled modules to disk with their resources, for a JVM to run or for javac to load.

use std::{
    collections::HashMap,
    env, fs,
    io::{self, Write},
    mem,
    path::{Path, PathBuf},
    sync::Arc,
};

use sha2::{Digest, Sha256};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{Build, module::Compiled};
use crate::{
    Project, ProjectError,
    error::{At, Result},
    layout::{self, Layout, Module, walk},
};

/// A folder of Hotproof's own that holds a class folder for each module. An update writes only what has changed.
pub struct Staging {
    folder: PathBuf,
    written: HashMap<String, Written>,
}

/// What a JVM needs to run a module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunPath {
    /// The project's modules, and then their jars.
    pub class_path: Vec<PathBuf>,
    /// The module path, for sources with a `module-info.java`.
    pub jvm_options: Vec<String>,
}

/// By name in the class folder.
type Written = HashMap<String, Content>;

#[derive(PartialEq)]
enum Content {
    Class(Arc<[u8]>),
    /// Made from this file when it had this hash and time.
    Copy(PathBuf, Option<(String, u64)>),
}

impl Content {
    fn copy_of(file: &walk::Entry) -> Result<Content> {
        Ok(Content::Copy(file.path.clone(), file.digest()?))
    }
}

impl Staging {
    pub fn new(folder: &Path) -> Staging {
        Staging { folder: folder.to_owned(), written: HashMap::new() }
    }

    /// Writes what a build from [`Build::of_module`] has compiled last, and the resources as they are now.
    pub async fn update(&mut self, build: &Build, project: &Project) -> Result<RunPath> {
        let compiled = &build.last.modules;
        let top = build.program.first().and_then(|name| project.layout.module(name));
        let Some(top) = top.filter(|top| compiled.contains_key(&top.name)) else {
            return Err(ProjectError::CannotLaunch("The module is no longer in the project. Try again.".into()));
        };
        let modules: Vec<(&String, &Arc<Compiled>)> = [&top.name]
            .into_iter()
            .chain(&top.runtime.modules)
            .filter_map(|name| compiled.get_key_value(name))
            .collect();
        let is_modular = compiled[&top.name].descriptor.is_some();
        let required = || modules.iter().filter(|_| is_modular).map(|(_, module)| &module.module_path);
        let (mut class_path, mut module_path) = (Vec::new(), Vec::new());
        for &(name, module) in &modules {
            if is_modular && module.descriptor.is_some() || required().any(|path| path.modules.contains(name)) {
                module_path.push(self.write_as_module(project, name, module).await?);
            } else {
                class_path.push(self.write(project, name, module).await?.0);
            }
        }
        for jar in &top.runtime.jars {
            let path = if required().any(|path| path.jars.contains(jar)) { &mut module_path } else { &mut class_path };
            path.push(jar.clone());
        }
        if !is_modular {
            return Ok(RunPath { class_path, jvm_options: Vec::new() });
        }
        if class_path.is_empty() {
            // An empty class path would mean the working directory.
            class_path.push(self.folder.join("nothing"));
        }
        let joined = env::join_paths(&module_path).map_err(io::Error::other).at(&self.folder)?;
        let jvm_options = vec![format!("--module-path={}", joined.display()), "--add-modules=ALL-MODULE-PATH".into()];
        Ok(RunPath { class_path, jvm_options })
    }

    /// The module's class folder, and whether anything in it has changed.
    pub(super) async fn write(
        &mut self,
        project: &Project,
        name: &str,
        compiled: &Arc<Compiled>,
    ) -> Result<(PathBuf, bool)> {
        let folder = self.folder.join(file_name(name));
        // Taken out, so that after a failure halfway everything is written again.
        let before = self.written.remove(name);
        let (into, module, compiled) = (folder.clone(), name.to_owned(), compiled.clone());
        let work = move |layout: &Layout| match layout.module(&module) {
            Some(module) => write(layout, module, &compiled, &into, before),
            None => Ok((Written::new(), false)),
        };
        let (written, changed) = project.off_thread(work).await?;
        self.written.insert(name.to_owned(), written);
        Ok((folder, changed))
    }

    /// One with no `module-info.java` can be on a module path only as a jar.
    pub(super) async fn write_as_module(
        &mut self,
        project: &Project,
        name: &str,
        compiled: &Arc<Compiled>,
    ) -> Result<PathBuf> {
        let (folder, changed) = self.write(project, name, compiled).await?;
        if compiled.descriptor.is_some() {
            return Ok(folder);
        }
        let stem = name.rsplit(':').next().unwrap_or(name);
        let jar = self.folder.join(format!("{}-jar", file_name(name))).join(format!("{stem}.jar"));
        if changed || !jar.is_file() {
            let (file, declared) = (jar.clone(), project.layout.module(name).and_then(|it| it.automatic_name.clone()));
            project.off_thread(move |_| pack(&folder, &file, declared.as_deref())).await?;
        }
        Ok(jar)
    }
}

/// A module's name in a form that every file system takes, and keeps apart from the others.
pub(super) fn file_name(module: &str) -> String {
    format!("{}-{:.6x}", module.replace(|c: char| !c.is_ascii_alphanumeric(), "-"), Sha256::digest(module))
}

fn write(
    layout: &Layout,
    module: &Module,
    compiled: &Compiled,
    folder: &Path,
    before: Option<Written>,
) -> Result<(Written, bool)> {
    let mut changed = before.is_none();
    if changed && folder.exists() {
        fs::remove_dir_all(folder).at(folder)?;
    }
    fs::create_dir_all(folder).at(folder)?;
    let (mut before, mut written) = (before.unwrap_or_default(), Written::new());
    let mut put = |name: String, content: Content, make: &dyn Fn(&Path) -> Result<()>| -> Result<()> {
        if let std::collections::hash_map::Entry::Vacant(entry) = written.entry(name) {
            if before.remove(entry.key()).as_ref() != Some(&content) {
                let file = folder.join(entry.key());
                fs::create_dir_all(file.parent().unwrap_or(folder)).at(&file)?;
                make(&file)?;
                changed = true;
            }
            entry.insert(content);
        }
        Ok(())
    };
    let classes = compiled.classes.iter().map(|(name, class)| (name.replace('.', "/"), &class.bytes));
    for (name, bytes) in classes.chain(compiled.descriptor.iter().map(|bytes| ("module-info".to_owned(), bytes))) {
        put(format!("{name}.class"), Content::Class(bytes.clone()), &|file| fs::write(file, bytes).at(file))?;
    }
    for resource in layout::find_resources(layout, module)? {
        put(resource.name.clone(), Content::copy_of(&resource.entry)?, &|_| resource.copy_into(folder, module))?;
    }
    let generated = compiled.generated_folder.join("resources");
    for source in layout.files.walk(&generated, |_| true)? {
        let name = layout::resources::name_in(&generated, &source.path);
        put(name, Content::copy_of(&source)?, &|file| fs::copy(&source.path, file).map(drop).at(file))?;
    }
    for gone in mem::take(&mut before).into_keys().map(|name| folder.join(name)) {
        fs::remove_file(&gone).at(&gone)?;
        changed = true;
    }
    Ok((written, changed))
}

fn pack(folder: &Path, jar: &Path, module_name: Option<&str>) -> Result<()> {
    const MANIFEST: &str = "META-INF/MANIFEST.MF";
    let files = walk::files(folder, |_| true)?;
    let packed = || -> io::Result<()> {
        fs::create_dir_all(jar.parent().unwrap_or(folder))?;
        let mut archive = ZipWriter::new(io::BufWriter::new(fs::File::create(jar)?));
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        if let Some(name) = module_name {
            archive.start_file(MANIFEST, stored)?;
            write!(archive, "Manifest-Version: 1.0\nAutomatic-Module-Name: {name}\n")?;
        }
        for file in &files {
            let name = layout::resources::name_in(folder, file);
            if name != MANIFEST || module_name.is_none() {
                archive.start_file(name, stored)?;
                io::copy(&mut fs::File::open(file)?, &mut archive)?;
            }
        }
        archive.finish()?.flush()
    };
    packed().at(jar)
}
