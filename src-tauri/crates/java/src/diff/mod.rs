//! How two versions of a class differ: what the JVM would refuse, which code changed, and which annotations.

mod align;
mod changes;
mod flow;
mod generated;
mod probe;
mod shape;

use std::collections::{BTreeMap, BTreeSet};

pub use probe::{Change, Probe, When};
pub use shape::{refusals, switch_tables_hold};

use crate::class::{Class, Method, access, code::Code, digest};
use align::Alignment;
use flow::Flow;

/// A method whose code is new or different.
#[derive(Debug)]
pub struct MethodDiff {
    pub name: String,
    pub descriptor: String,
    /// Never empty. The edit has run in full once every one of these has.
    pub changes: Vec<Change>,
    alignment: Alignment,
}

impl MethodDiff {
    /// Where an instruction of the old code stands in the new, unless the edit changed it.
    pub fn moved(&self, old_index: usize) -> Option<usize> {
        self.alignment.new_of(old_index)
    }
}

/// The methods of `new` whose code differs from `old`; all that someone wrote, when there is no `old`.
pub fn changed_methods(old: Option<&Class>, new: &Class) -> Vec<MethodDiff> {
    let changed = |method: &Method| {
        let before = old.and_then(|old| old.method(&method.name, &method.descriptor));
        let locks_otherwise = before.is_some_and(|before| (before.access ^ method.access) & access::SYNCHRONIZED != 0);
        let unchanged = match before {
            Some(before) => before.code.runs_as(&method.code) && !locks_otherwise,
            None => generated::is_whole_method(new, method),
        };
        if unchanged || method.code.instructions.is_empty() {
            return None;
        }
        let empty = Code::default();
        let old_flow = Flow::new(before.map_or(&empty, |before| &before.code));
        let new_flow = Flow::new(&method.code);
        // Repeated code can be paired in more than one way. The pairing that needs the fewest changes is the edit.
        let candidates = align::candidates(&old_flow, &new_flow, method.parameter_slots()).into_iter();
        let (changes, alignment) = candidates
            .map(|alignment| (changes::between(&old_flow, &new_flow, &alignment), alignment))
            .min_by_key(|(changes, _)| changes.len())?;
        Some(MethodDiff { name: method.name.clone(), descriptor: method.descriptor.clone(), changes, alignment })
    };
    new.methods.iter().filter_map(changed).collect()
}

/// Where each line of `old` that has code stands in `new`. A line that was rewritten keeps its distance from the line
/// before it, and one that was deleted becomes the next with code.
pub fn moved_lines(old: &Class, new: &Class, changed: &[MethodDiff]) -> BTreeMap<u32, u32> {
    let mut moved = BTreeMap::new();
    for before in &old.methods {
        let Some(after) = new.method(&before.name, &before.descriptor) else { continue };
        let diff = changed.iter().find(|diff| diff.name == before.name && diff.descriptor == before.descriptor);
        let mut paired = BTreeMap::new();
        for (index, instruction) in before.code.instructions.iter().enumerate() {
            let to = diff.map_or(Some(index), |diff| diff.moved(index)).map(|index| after.line_of(index));
            let known = paired.entry(instruction.line).or_insert(to);
            *known = known.or(to);
        }
        let lines: BTreeSet<u32> = after.code.instructions.iter().map(|instruction| instruction.line).collect();
        let mut previous = (before.lines().0, after.lines().0);
        for (line, to) in paired {
            let expected = (previous.1 + line).saturating_sub(previous.0);
            let to = to.or_else(|| lines.range(expected..).next().or(lines.last()).copied()).unwrap_or(line);
            previous = (line, to);
            moved.entry(line).or_insert(to);
        }
    }
    moved
}

/// A class, field or method whose run-time annotations differ.
#[derive(Debug, PartialEq)]
pub struct AnnotationDiff {
    /// In words, such as `method quote(String, int)`.
    pub member: String,
    /// Fingerprints of the annotations.
    pub before: String,
    pub after: String,
}

pub fn changed_annotations(old: Option<&Class>, new: &Class) -> Vec<AnnotationDiff> {
    fn annotated(class: &Class) -> Vec<(String, &str)> {
        let fields = class.fields.iter().map(|field| (format!("field {}", field.name), field.annotations.as_str()));
        let written = class.methods.iter().filter(|method| !generated::is_bridge(method));
        let methods =
            written.map(|method| (format!("method {}", method.signature(class)), method.annotations.as_str()));
        [("class".to_owned(), class.annotations.as_str())].into_iter().chain(fields).chain(methods).collect()
    }
    let mut members = BTreeMap::<String, (String, String)>::new();
    for (member, annotations) in old.map(annotated).unwrap_or_default() {
        members.entry(member).or_default().0.push_str(annotations);
    }
    for (member, annotations) in annotated(new) {
        members.entry(member).or_default().1.push_str(annotations);
    }
    let changed = members.into_iter().filter(|(_, (before, after))| before != after);
    changed.map(|(member, (old, new))| AnnotationDiff { member, before: digest(&old), after: digest(&new) }).collect()
}
