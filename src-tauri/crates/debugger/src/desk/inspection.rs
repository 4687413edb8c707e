//! Looking at frames, objects and source. None of it runs code in the target.

use std::sync::Arc;

use futures_util::future::try_join_all;
use hotproof_api::debug::{
    Fields, FieldsInput, FrameChoice, Instances, InstancesInput, Locals, Source, SourceInput, Variable,
};
use hotproof_api::{ErrorCode, ToolError};
use hotproof_java::print::one_line;
use hotproof_java::types::Type;
use hotproof_jdwp::commands::{class_type, reference_type, vm};
use hotproof_jdwp::{ClassId, Location, TypeTag, Value};

use super::{Client, Desk, count};
use crate::breakpoints::{pool_texts, top_level};
use crate::error::{Result, unless_gone};
use crate::session::Session;
use crate::sources::SourceFile;
use crate::values::{self, Page, Size};

const MAX_SOURCE_LINE: usize = 400;

pub async fn show_all(session: &Session, named: &[(impl AsRef<str> + Sync, Value)]) -> Result<Vec<Variable>> {
    let show = |index: usize| values::show(session, named[index].0.as_ref(), named[index].1, Size::Brief);
    try_join_all((0..named.len()).map(show).collect::<Vec<_>>()).await
}

/// These types, and every prepared class that extends or implements one.
async fn with_subtypes(session: &Session, mut types: Vec<ClassId>) -> Result<Vec<ClassId>> {
    let mut all = session.send(vm::AllClasses {}).await?;
    all.retain(|class| class.tag != TypeTag::Array && !types.contains(&class.id));
    let ask = |class| {
        (class, session.send(class_type::Superclass { class }), session.send(reference_type::Interfaces { class }))
    };
    let mut parents = Vec::new();
    for (class, superclass, interfaces) in all.iter().map(|class| ask(class.id)).collect::<Vec<_>>() {
        let (superclass, interfaces) = (unless_gone(superclass.await)?, unless_gone(interfaces.await)?);
        parents.push((class, superclass.into_iter().chain(interfaces.into_iter().flatten()).collect::<Vec<_>>()));
    }
    let mut done = 0;
    while let Some(&parent) = types.get(done) {
        types.extend(parents.extract_if(.., |(_, parents)| parents.contains(&parent)).map(|(class, _)| class));
        done += 1;
    }
    Ok(types)
}

impl Desk {
    /// Where several files declare the class, it is the one that holds the most of its names and literals.
    pub(super) async fn source_at(&self, session: &Session, at: Location) -> Result<Option<Arc<SourceFile>>> {
        let class = session.class(at.class).await?;
        let Some(likeliest) = self.sources().of_class(&class.name, class.source_file.as_deref()).await else {
            return Ok(None);
        };
        let rivals = self.rivals(&likeliest, top_level(&class.name)).await;
        if rivals.is_empty() {
            return Ok(Some(likeliest));
        }
        let pool = session.send(reference_type::ConstantPool { class: at.class }).await?.bytes;
        let fit = |source: &Arc<SourceFile>| pool_texts(&pool).filter(|text| source.text.contains(text)).count();
        // Of equals, the last wins.
        Ok(rivals.into_iter().chain([likeliest]).max_by_key(fit))
    }

    /// The project's other files of the same name that declare this class too.
    async fn rivals(&self, source: &SourceFile, class_name: &str) -> Vec<Arc<SourceFile>> {
        let (sources, mut rivals) = (self.sources(), Vec::new());
        let is_in_archive = source.origin.contains("!/");
        if let Some((_, file_name)) = source.origin.rsplit_once('/').filter(|_| !is_in_archive)
            && let Err(ambiguous) = sources.of_file(file_name).await
        {
            for path in ambiguous.available_options.iter().filter(|path| path.id != source.origin) {
                rivals.extend(sources.of_file(&path.id).await);
            }
        }
        rivals.retain(|rival| rival.classes.iter().any(|name| name == class_name));
        rivals
    }

    pub async fn locals(&self, input: FrameChoice, client: Client) -> Result<Locals> {
        let session = &self.session()?;
        let thread = self.chosen_thread(session, input.thread_id, client.id)?;
        let _lease = self.held(session, thread).await?;
        let frame = session.frame(thread, input.frame_index.unwrap_or(0)).await?;
        let (at, read) = tokio::try_join!(session.place(frame.location), session.frame_variables(thread, &frame))?;
        let (variables, marks) = tokio::try_join!(show_all(session, &read.named), self.marks())?;
        Ok(Locals { at, variables, marks, notes: read.hidden.map(str::to_owned).into_iter().collect() })
    }

    pub async fn fields(&self, input: FieldsInput) -> Result<Fields> {
        let session = self.session()?;
        let limit = input.limit.filter(|limit| *limit > 0).unwrap_or(50).min(500) as usize;
        let page = Page { offset: input.offset.unwrap_or(0) as usize, limit, raw: input.raw == Some(true) };
        values::expand(&session, session.handles.object(input.object_id)?, page).await
    }

    pub async fn instances(&self, input: InstancesInput) -> Result<Instances> {
        /// Each may cost a walk of the whole heap.
        const MAX_CLASSES: usize = 200;
        let session = &self.session()?;
        let class_name = self.qualified(input.class_name.trim()).await;
        let copies = session.classes_of_type(&Type::class(&class_name)).await?;
        if copies.is_empty() {
            let error = ToolError::invalid(format!("{class_name} is not loaded, so it has no instances."));
            return Err(self.similar_classes(&class_name).await.into_iter().fold(error, ToolError::hint).into());
        }
        let types = with_subtypes(session, copies.iter().map(|class| class.id).collect()).await?;
        if types.len() > MAX_CLASSES {
            let message = format!(
                "{class_name} has {} loaded subtypes, and the limit is {MAX_CLASSES}. Name one of them.",
                types.len()
            );
            return Err(ToolError::invalid(message).into());
        }
        let limit = input.limit.filter(|limit| *limit > 0).unwrap_or(20).min(200) as usize;
        let found = session.instances(types, limit + 1).await?;
        let more = found.len() > limit;
        let named: Vec<_> =
            found.into_iter().take(limit).enumerate().map(|(index, value)| (format!("[{index}]"), value)).collect();
        Ok(Instances { class_name, instances: show_all(session, &named).await?, more })
    }

    pub async fn source(&self, input: SourceInput, client: Client) -> Result<Source> {
        let (class_name, source, current_line) = match input.class_name {
            Some(name) => {
                let name = self.qualified(name.trim()).await;
                (name.clone(), self.sources().of_class(&name, None).await, None)
            }
            None => {
                let session = &self.session()?;
                let thread = self.chosen_thread(session, input.thread_id, client.id)?;
                let _lease = self.held(session, thread).await?;
                let at = session.frame(thread, input.frame_index.unwrap_or(0)).await?.location;
                let place = session.place(at).await?;
                (place.class_name, self.source_at(session, at).await?, place.line)
            }
        };
        let source = source.ok_or_else(|| {
            ToolError::new(ErrorCode::SourceNotFound, format!("The source of {class_name} was not found.")).hint(
                "Hotproof looks in the project, in a -sources.jar beside each jar (`mvn dependency:sources` \
                 fetches those), and in the JDK's src.zip.",
            )
        })?;
        let (centre, around) =
            (input.line_number.or(current_line).unwrap_or(1), input.context_lines.unwrap_or(10).min(100));
        let total = count(source.text.lines().count());
        if centre > total {
            return Err(ToolError::invalid(format!("{} has {total} lines, so no line {centre}.", source.origin)).into());
        }
        let first_line = centre.saturating_sub(around).max(1);
        let lines = source.text.lines().skip(first_line as usize - 1).take((centre + around + 1 - first_line) as usize);
        let lines =
            lines.map(|line| one_line(&line.replace('\t', "    ").chars().take(MAX_SOURCE_LINE).collect::<String>()));
        Ok(Source {
            origin: source.origin.clone(),
            first_line,
            lines: lines.collect(),
            current_line,
            warning: source.warning(),
        })
    }
}
