//! Finding what to call: the handler of a URL, and a blank for a method's arguments.

mod matching;
mod urls;

use hotproof_api::{
    Choice, ErrorCode, ToolError,
    finding::{ArgsTemplate, GenParamType, TemplateInput},
};
use hotproof_debugger::nearest;
use hotproof_project::{Expansion, TemplateError};

use crate::{Engine, work};
pub use urls::search;

const MAX_OPTIONS: usize = 20;

pub async fn template(engine: &Engine, input: TemplateInput) -> Result<ArgsTemplate, ToolError> {
    let (project, asked) = (engine.project().await?, input.clone());
    let gen_param_type = input.gen_param_type.unwrap_or_default();
    let expansion = match gen_param_type {
        GenParamType::Simple => Expansion::None,
        GenParamType::Current => Expansion::Own,
        GenParamType::All => Expansion::Inherited,
    };
    let making =
        move || project.template(&asked.class_name, &asked.method_name, asked.parameter_types.as_deref(), expansion);
    let template = work::blocking(making).await?.map_err(|error| explain(error, &input))?;
    Ok(ArgsTemplate {
        class_name: template.class_name,
        method_name: input.method_name,
        parameter_names: template.parameter_names,
        parameter_types: template.parameter_types,
        args_json: template.arguments.to_string(),
        gen_param_type,
        file: engine.shown(&template.file),
        line: template.line,
    })
}

fn explain(error: TemplateError, input: &TemplateInput) -> ToolError {
    fn simple(name: &str) -> &str {
        name.rsplit(['.', '$']).next().unwrap_or(name)
    }
    let TemplateInput { class_name, method_name, .. } = input;
    let (message, kind, mut options) = match error {
        TemplateError::Project(error) => return ToolError::new(ErrorCode::NoProject, error.to_string()),
        TemplateError::NoClass(all) => {
            let near = nearest(simple(class_name), all.iter().map(|name| simple(name)));
            let options = all.iter().filter(|name| near.contains(&simple(name))).cloned().collect();
            (format!("The project's sources have no class {class_name}. Give its qualified name."), "class", options)
        }
        TemplateError::NoMethod(mut all) => {
            let near: Vec<String> =
                nearest(method_name, all.iter().map(String::as_str)).into_iter().map(Into::into).collect();
            all.sort_by_key(|name| (!near.contains(name), name.clone()));
            (format!("The sources of {class_name} and its supertypes have no method {method_name}."), "method", all)
        }
        TemplateError::Overloads(all) => {
            let problem = match &input.parameter_types {
                Some(types) => format!("has no one overload for ({})", types.join(", ")),
                None => "is overloaded".into(),
            };
            (
                format!("{class_name}.{method_name} {problem}. Choose with parameterTypes: {}.", all.join("; ")),
                "overload",
                all,
            )
        }
    };
    options.dedup();
    ToolError::invalid(message).options(options.into_iter().take(MAX_OPTIONS).map(|name| Choice::named(kind, name)))
}
