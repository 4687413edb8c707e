//! How the JVM's classes were compiled, as far as they show it.

use std::collections::BTreeMap;

use hotproof_api::{ErrorCode, ToolError};
use hotproof_java::Class;
use hotproof_project::{ClassFormat, CompileSettings, Project, SourceFile, compiler_homes};

use crate::{Engine, connection::Connection, swap::target};

/// How many of a module's classes are enough to tell how it was compiled.
const SAMPLE: usize = 60;

pub struct Likely {
    /// One for each JDK that could have been used.
    pub settings: Vec<CompileSettings>,
    /// By module.
    pub formats: Vec<(String, ClassFormat)>,
}

pub async fn likely(
    engine: &Engine,
    connection: &Connection,
    project: &Project,
    sources: Vec<SourceFile>,
) -> Result<Likely, ToolError> {
    let mut modules = BTreeMap::<String, Vec<String>>::new();
    sources.into_iter().for_each(|source| modules.entry(source.module).or_default().push(source.primary_class));
    let mut samples = Vec::new();
    for (module, names) in modules {
        let mut sample = Vec::new();
        for names in names.chunks(target::CLASSES_PER_READ) {
            // Before Java 20, a class that the JVM rebuilds has lost the names of its parameters.
            let reports = target::read_classes(connection, names).await?.into_iter();
            sample.extend(reports.filter_map(|it| Class::parse(&it.file_bytes.or(it.bytes)?.0).ok()));
            if sample.len() >= SAMPLE {
                break;
            }
        }
        samples.push((module, sample));
    }
    let of_all = format_of(samples.iter().flat_map(|(_, sample)| sample));
    let ClassFormat { release, preview, lines, variables, parameters } =
        of_all.ok_or_else(|| mismatch(engine, connection))?;
    let of_module = |(module, sample): &(String, Vec<Class>)| {
        let own = format_of(sample.iter())?;
        // Interfaces alone show no more than their release.
        let has_code = sample.iter().flat_map(|class| &class.methods).any(|method| method.name == "<init>");
        Some((module.clone(), if has_code { own } else { ClassFormat { lines, variables, parameters, ..own } }))
    };
    let formats: Vec<(String, ClassFormat)> = samples.iter().filter_map(of_module).collect();

    let held = project.modules().iter().filter(|module| formats.iter().any(|(name, _)| *name == module.name));
    let preferred = held.filter_map(|module| module.toolchain()).map(Some).chain([connection.jvm.java_home.as_deref()]);
    let mut homes = Vec::new();
    for home in preferred.flat_map(|home| compiler_homes(home, release)) {
        if !homes.contains(&home) {
            homes.push(home);
        }
    }
    let class_path = target::class_path(connection).await?;
    let with = |java_home| CompileSettings {
        java_home,
        class_path: class_path.clone(),
        release,
        preview,
        lines,
        variables,
        parameters,
    };
    Ok(Likely { settings: homes.into_iter().map(with).collect(), formats })
}

pub fn mismatch(engine: &Engine, connection: &Connection) -> ToolError {
    let (jvm, root) = (connection.session_name(), engine.root.display());
    ToolError::new(ErrorCode::TargetMismatch, format!("{jvm} has none of the classes of {root}."))
        .hint("Choose the JVM that runs this project, or pass that JVM's project as projectPath.")
}

fn format_of<'a>(classes: impl Iterator<Item = &'a Class>) -> Option<ClassFormat> {
    let of_class = |class: &Class| {
        let info = class.debug_info();
        let (lines, variables, parameters) = (info.lines, info.variables, info.parameters);
        ClassFormat { release: class.release, preview: class.preview, lines, variables, parameters }
    };
    classes.map(of_class).reduce(|one, other| ClassFormat {
        release: one.release.max(other.release),
        preview: one.preview || other.preview,
        lines: one.lines || other.lines,
        variables: one.variables || other.variables,
        parameters: one.parameters || other.parameters,
    })
}
