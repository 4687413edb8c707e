//! What is compiled against, for a JVM whose files are on another machine: the project's classes as that JVM has them,
//! and the libraries of the local build.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs::File,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use hotproof_api::{ErrorCode, ToolError};
use hotproof_java::Class;
use hotproof_project::Project;
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::Mutex;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{
    Engine,
    agent::messages::ClassPath,
    connection::{Connection, agent_error},
    launch, swap, work,
};

pub struct Mirror {
    root: PathBuf,
    folder: TempDir,
    /// The jar of the project's classes, after the class loader that they are from.
    classes: Mutex<Option<(String, String)>>,
    /// None until the build has been asked, and empty while it has given no answer.
    libraries: Mutex<Option<Vec<String>>>,
}

impl Mirror {
    pub fn new(engine: &Engine) -> Result<Mirror, ToolError> {
        let (classes, libraries) = Default::default();
        Ok(Mirror { root: engine.root.clone(), folder: engine.scratch()?, classes, libraries })
    }

    /// Stands for the JVM's class path. It is a jar, since a folder would pass for the output of the user's own build.
    pub async fn class_path(&self, connection: &Connection) -> Result<Vec<String>, ToolError> {
        let loader = connection.status().map(|status| status.loader.identity).unwrap_or_default();
        let mut known = self.classes.lock().await;
        if let Some((_, jar)) = known.as_ref().filter(|(of, _)| *of == loader) {
            return Ok(vec![jar.clone()]);
        }
        let classes = self.fetch(connection).await?;
        // A Spring Boot jar shows its classes only once it has begun to start.
        if classes.is_empty() {
            return Ok(Vec::new());
        }
        let jar = self.folder.path().join(format!("{}.jar", work::new_id("classes")));
        let path = jar.to_string_lossy().into_owned();
        work::blocking(move || write_jar(&jar, classes).map_err(|error| work::file_error(&jar, error))).await??;
        *known = Some((loader, path.clone()));
        Ok(vec![path])
    }

    /// The class of each source, and all that those name in the project's packages: nested and generated ones too.
    async fn fetch(&self, connection: &Connection) -> Result<BTreeMap<String, Arc<[u8]>>, ToolError> {
        let root = self.root.clone();
        let sources = work::blocking(move || {
            Project::open(&root).and_then(|project| Ok([project.sources()?, project.test_sources()?].concat()))
        });
        let sources = sources.await?.map_err(|error| ToolError::new(ErrorCode::NoProject, error.to_string()))?;
        let mut seen: BTreeSet<String> = sources.into_iter().map(|source| source.primary_class).collect();
        let packages: HashSet<String> = seen.iter().map(|name| package(name).to_owned()).collect();
        let (mut classes, mut wanted) = (BTreeMap::new(), Vec::from_iter(seen.clone()));
        while !wanted.is_empty() {
            for report in swap::read_classes(connection, &std::mem::take(&mut wanted)).await? {
                let Some(bytes) = report.file_bytes.or(report.bytes) else { continue };
                let named = Class::parse(&bytes.0).map(|class| class.references).unwrap_or_default();
                let own = named.into_iter().filter(|name| !name.contains('[') && packages.contains(package(name)));
                wanted.extend(own.filter(|name| seen.insert(name.clone())));
                classes.insert(report.name, bytes.0);
            }
        }
        Ok(classes)
    }

    /// For expressions. A reload gets each module's own from the build. A build that fails is not run again from here.
    pub async fn libraries(&self, engine: &Engine) -> Result<Vec<String>, ToolError> {
        let mut known = self.libraries.lock().await;
        if let Some(jars) = known.as_ref().filter(|jars| !jars.is_empty()) {
            return Ok(jars.clone());
        }
        let (project, work_dir) = (engine.project().await?, launch::work_dir(engine)?);
        let project = match *known {
            None => project.resolve(&work_dir, &|_| ()).await.unwrap_or(project),
            Some(_) => project.as_last_resolved(&work_dir),
        };
        Ok(known.insert(jars_of(&project)).clone())
    }
}

/// As the JVM names its entries, whichever machine they are on.
pub async fn own_class_path(connection: &Connection) -> Result<Vec<String>, ToolError> {
    let Some(agent) = connection.agent() else { return swap::class_path(connection).await };
    let asked = agent.request::<ClassPath>("class_path", json!({}), work::DEFAULT_WAIT).await;
    Ok(asked.map_err(|error| agent_error(error, ErrorCode::HotswapFailed))?.entries)
}

fn jars_of(project: &Project) -> Vec<String> {
    let modules = project.modules().iter().filter(|module| !module.is_test);
    let jars = modules.flat_map(|module| module.runtime.jars.iter().chain(&module.compile.jars));
    let mut seen = HashSet::new();
    jars.filter(|jar| seen.insert(*jar)).map(|jar| jar.to_string_lossy().into_owned()).collect()
}

fn package(class_name: &str) -> &str {
    class_name.rsplit_once('.').map_or("", |(package, _)| package)
}

fn write_jar(path: &Path, classes: BTreeMap<String, Arc<[u8]>>) -> io::Result<()> {
    let mut jar = ZipWriter::new(BufWriter::new(File::create(path)?));
    for (name, bytes) in classes {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        jar.start_file(format!("{}.class", name.replace('.', "/")), options)?;
        jar.write_all(&bytes)?;
    }
    jar.finish()?.flush()
}
