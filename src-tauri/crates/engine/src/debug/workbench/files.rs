//! The files that the window's editor lists, reads and saves.

use std::{path::Path, time::UNIX_EPOCH};

use hotproof_api::{
    ErrorCode, ToolError,
    debug::{FileFacts, ProjectFiles, ReadSourceInput, SaveFileInput, SourceDocument},
};
use hotproof_debugger::Sources;
use hotproof_project::{EditError, EditedFile, ProjectFolder};

use crate::{Engine, debug::sources::JvmSources, work};

/// Empty for a file that is not there.
pub(super) fn stamp(root: &Path, file: &str) -> String {
    let stamp = root.join(file).metadata().ok().and_then(|metadata| {
        Some(format!("{}:{}", metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos(), metadata.len()))
    });
    stamp.unwrap_or_default()
}

fn refusal(error: EditError) -> ToolError {
    match error {
        EditError::Changed(_) => ToolError::invalid(error.to_string()).detail("conflict", "true"),
        _ => ToolError::invalid(error.to_string()),
    }
}

fn document(origin: String, file: EditedFile) -> SourceDocument {
    let EditedFile { text, version, encoding, line_end, writable } = file;
    let file = Some(FileFacts { version, encoding, line_end: line_end.into(), writable });
    SourceDocument { origin, text, classes: Vec::new(), file }
}

pub async fn list(engine: &Engine) -> Result<ProjectFiles, ToolError> {
    let folder = ProjectFolder(engine.root.clone());
    let paths = work::blocking(move || folder.files()).await?.map_err(|error| refusal(error.into()))?;
    Ok(ProjectFiles { files: paths.iter().map(|path| engine.shown(path)).collect() })
}

pub async fn read(engine: &Engine, input: ReadSourceInput) -> Result<SourceDocument, ToolError> {
    let class_name = match (input.file, input.class_name) {
        (Some(file), None) => return read_file(engine, engine.shown(Path::new(&file))).await,
        (None, Some(class_name)) => class_name,
        _ => return Err(ToolError::invalid("Give one of file and className.")),
    };
    let seat = input.connection_id.and_then(|id| engine.debugging.of(&id));
    let sources = seat.map_or_else(|| JvmSources::new(engine, Vec::new(), None, None), |seat| seat.sources);
    let source = sources.of_class(&class_name, None).await.ok_or_else(|| {
        ToolError::new(ErrorCode::SourceNotFound, format!("The source of {class_name} was not found.")).hint(
            "A library needs a -sources.jar beside its jar, which `mvn dependency:sources` fetches. The JDK needs its src.zip.",
        )
    })?;
    let elsewhere = |_| {
        let (origin, text, classes) = (source.origin.clone(), source.text.clone(), source.classes.clone());
        Ok(SourceDocument { origin, text, classes, file: None })
    };
    read_file(engine, source.origin.clone()).await.or_else(elsewhere)
}

async fn read_file(engine: &Engine, file: String) -> Result<SourceDocument, ToolError> {
    let (folder, wanted) = (ProjectFolder(engine.root.clone()), file.clone());
    let read = work::blocking(move || folder.read(&wanted)).await?.map_err(refusal)?;
    engine.bench().follow(&file);
    Ok(document(file, read))
}

pub async fn save(engine: &Engine, input: SaveFileInput) -> Result<SourceDocument, ToolError> {
    let (folder, file) = (ProjectFolder(engine.root.clone()), input.file.clone());
    let saving = move || folder.save(&input.file, &input.text.unwrap_or_default(), &input.version);
    let saved = work::blocking(saving).await?.map_err(refusal)?;
    engine.announce_workbench().await;
    Ok(document(file, saved))
}
