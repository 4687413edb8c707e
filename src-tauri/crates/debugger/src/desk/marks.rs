//! Names for objects, which expressions use as `$label`.

use std::collections::BTreeMap;

use hotproof_api::debug::{Cleared, Mark, MarkInput, RenameMarkInput};
use hotproof_api::{Choice, ToolError};
use hotproof_jdwp::commands::object;

use super::Desk;
use crate::error::{Result, unless_gone};
use crate::mirror::Marked;

const RESERVED: [&str; 7] = ["exception", "oldValue", "newValue", "object", "fieldName", "mode", "_this"];
const MAX_MARKS: usize = 100;

fn bare(label: &str) -> &str {
    label.trim().trim_start_matches('$')
}

fn free_label(label: &str, marks: &BTreeMap<String, Marked>) -> std::result::Result<String, ToolError> {
    let label = bare(label);
    let problem = match label {
        _ if RESERVED.contains(&label) => "is reserved",
        _ if !hotproof_java::syntax::is_identifier(label) => "is not a Java identifier",
        _ if marks.contains_key(label) => "is in use; jdwp_unmark_instance frees it",
        _ => return Ok(label.to_owned()),
    };
    Err(ToolError::invalid(format!("The label {label:?} {problem}.")))
}

impl Desk {
    pub(super) async fn marks(&self) -> Result<Vec<Mark>> {
        let Some(session) = self.attached() else { return Ok(Vec::new()) };
        let ask = |(label, marked): (&String, &Marked)| {
            let mark = Mark {
                label: label.clone(),
                object_id: session.handles.of_object(marked.object),
                class_name: marked.class_name.clone(),
                pinned: marked.pin.is_some(),
                collected: false,
            };
            (mark, marked.pin.is_none().then(|| session.send(object::ReferenceType { object: marked.object })))
        };
        let asked: Vec<_> = session.handles.marks.lock().iter().map(ask).collect();
        let mut marks = Vec::new();
        for (mut mark, answer) in asked {
            if let Some(answer) = answer {
                mark.collected = unless_gone(answer.await)?.is_none();
            }
            marks.push(mark);
        }
        Ok(marks)
    }

    async fn marked(&self, label: &str) -> Result<Mark> {
        self.session()?;
        let marks = self.marks().await?;
        let known: Vec<_> = marks.iter().map(|mark| Choice::named("mark", &mark.label)).collect();
        let found = marks.into_iter().find(|mark| mark.label == bare(label));
        Ok(found.ok_or_else(|| ToolError::invalid(format!("There is no mark ${}.", bare(label))).options(known))?)
    }

    pub async fn mark(&self, input: MarkInput) -> Result<Mark> {
        let session = self.session()?;
        let object = session.handles.object(input.object_id)?;
        let pin = if input.pin == Some(false) { None } else { session.pin(object).await? };
        let class = session.send(object::ReferenceType { object }).await?.id;
        let class_name = session.class(class).await?.name.clone();
        {
            let mut marks = session.handles.marks.lock();
            if marks.len() >= MAX_MARKS {
                return Err(ToolError::invalid(format!("There are {MAX_MARKS} marks, which is the limit.")).into());
            }
            let label = free_label(&input.label, &marks)?;
            marks.insert(label, Marked { object, class_name, pin });
        }
        self.marked(&input.label).await
    }

    pub async fn unmark(&self, label: &str) -> Result<Cleared> {
        let mark = self.marked(label).await?;
        self.session()?.handles.marks.lock().remove(&mark.label);
        Ok(Cleared { marks: vec![mark], ..Cleared::default() })
    }

    pub async fn rename_mark(&self, input: RenameMarkInput) -> Result<Mark> {
        let (session, mark) = (self.session()?, self.marked(&input.old_label).await?);
        let mut marks = session.handles.marks.lock();
        let label = free_label(&input.new_label, &marks)?;
        let renamed = marks.remove(&mark.label).map(|marked| (label.clone(), marked));
        marks.extend(renamed);
        Ok(Mark { label, ..mark })
    }
}
