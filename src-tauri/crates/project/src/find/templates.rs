//! A blank `argsJson` for a method.

use std::path::PathBuf;

use serde_json::Value;

use super::{
    blanks::{Blanks, Expansion},
    catalog::{Catalog, Member},
};
use crate::{Project, ProjectError, layout, syntax::declarations::simple_name};

#[derive(Debug)]
pub struct Template {
    pub class_name: String,
    pub parameter_names: Vec<String>,
    pub parameter_types: Vec<String>,
    pub arguments: Value,
    pub file: PathBuf,
    pub line: u32,
}

/// Each has what could be chosen instead.
#[derive(Debug)]
pub enum TemplateError {
    Project(ProjectError),
    NoClass(Vec<String>),
    NoMethod(Vec<String>),
    /// No overload, or more than one, takes the given types.
    Overloads(Vec<String>),
}

impl Project {
    /// A class's simple name does where only one has it.
    pub fn template(
        &self,
        class_name: &str,
        method_name: &str,
        parameter_types: Option<&[String]>,
        expansion: Expansion,
    ) -> Result<Template, TemplateError> {
        let sources = layout::read_sources_of(&self.layout, &Vec::from_iter(self.modules()));
        let catalog = Catalog::new(sources.map_err(TemplateError::Project)?);
        let alike: Vec<_> = catalog.classes().filter(|it| is_called(&it.name(), class_name)).collect();
        let class = match (catalog.class(class_name), &alike[..]) {
            (Some(class), _) | (None, &[class]) => class,
            _ => return Err(TemplateError::NoClass(catalog.classes().map(|class| class.name()).collect())),
        };
        let members = catalog.members(class);
        let named: Vec<&Member> = members.iter().filter(|member| member.method().name == method_name).collect();
        if named.is_empty() {
            return Err(TemplateError::NoMethod(members.iter().map(|it| it.method().name.clone()).collect()));
        }
        let fitting: Vec<_> = named.iter().filter(|it| parameter_types.is_none_or(|given| takes(it, given))).collect();
        let [member] = fitting[..] else {
            let signature = |member: &&Member| format!("{method_name}({})", member.parameter_types().join(", "));
            return Err(TemplateError::Overloads(named.iter().map(signature).collect()));
        };
        let entries = member.parameters.iter().map(|it| (it.0.clone(), Blanks::argument(&catalog, &it.1, expansion)));
        Ok(Template {
            class_name: class.name(),
            parameter_names: member.parameters.iter().map(|(name, _)| name.clone()).collect(),
            parameter_types: member.parameter_types(),
            arguments: Value::Object(entries.collect()),
            file: member.path(),
            line: member.method().line,
        })
    }
}

fn takes(member: &Member, given: &[String]) -> bool {
    let declared = member.parameter_types();
    declared.len() == given.len() && declared.iter().zip(given).all(|(declared, given)| is_called(declared, given))
}

/// A library's type that a wildcard imports is known by its simple name alone.
fn is_called(name: &str, written: &str) -> bool {
    let raw = match (written.split_once('<'), written.rsplit_once('>')) {
        (Some((before, _)), Some((_, after))) => format!("{before}{after}"),
        _ => written.to_owned(),
    };
    let (name, written) = (name.replace('$', "."), raw.replace("...", "[]").replace('$', ".").replace(' ', ""));
    name == written || name.ends_with(&format!(".{written}")) || name == simple_name(&written)
}
