//! Listing the run configurations, and choosing one.

use hotproof_api::{
    Choice, ErrorCode, ToolError,
    launch::{Configuration, ConfigurationFilter, ConfigurationList},
};
use hotproof_project::{RunConfiguration, RunConfigurations, RunKind};

use crate::{
    Engine,
    history::secrets::{masked_complaint, masked_words},
    work,
};

/// A project can have thousands of test classes.
const MAX_LISTED: usize = 100;

/// The programs, without the tests.
pub async fn configurations(engine: &Engine) -> Result<Vec<RunConfiguration>, ToolError> {
    let project = engine.project().await?;
    let found = work::blocking(move || project.run_configurations()).await?;
    found.map_err(|error| ToolError::new(ErrorCode::NoProject, error.to_string()))
}

pub(super) async fn with_tests(engine: &Engine) -> Result<RunConfigurations, ToolError> {
    let project = engine.project().await?;
    let found = work::blocking(move || project.run_configurations_with_tests()).await?;
    let mut found = found.map_err(|error| ToolError::new(ErrorCode::NoProject, error.to_string()))?;
    found.problems.iter_mut().for_each(|problem| *problem = masked_complaint(problem));
    Ok(found)
}

pub async fn list(engine: &Engine, filter: ConfigurationFilter) -> Result<ConfigurationList, ToolError> {
    let wanted = |it: &Configuration| {
        filter.module_name.as_ref().is_none_or(|module| *module == it.module_name)
            && filter.type_display_name.as_ref().is_none_or(|kind| *kind == it.type_display_name)
            && filter.main_class_name_contains.as_ref().is_none_or(|text| it.main_class_name.contains(text))
    };
    let RunConfigurations { all, problems: mut notes } = with_tests(engine).await?;
    let mut configurations: Vec<_> = all.into_iter().map(|it| describe(engine, it)).filter(wanted).collect();
    if configurations.len() > MAX_LISTED {
        let more = configurations.drain(MAX_LISTED..).count();
        notes.push(format!("{more} more are left out. Narrow the list with mainClassNameContains or moduleName."));
    }
    Ok(ConfigurationList { count: work::count(configurations.len()), configurations, notes })
}

fn describe(engine: &Engine, configuration: RunConfiguration) -> Configuration {
    let (type_name, display_name) = match configuration.kind {
        RunKind::SpringBoot => ("SpringBootApplicationConfigurationType", "Spring Boot"),
        RunKind::Application => ("Application", "Application"),
        RunKind::JUnit => ("JUnit", "JUnit"),
    };
    let folder = configuration.working_dir.as_ref().map(|folder| engine.shown(folder));
    Configuration {
        test: configuration.test(),
        name: configuration.name,
        type_name: type_name.into(),
        type_display_name: display_name.into(),
        main_class_name: configuration.main_class,
        module_name: shown_module(&configuration.module),
        file: configuration.file.map(|file| engine.shown(&file)),
        arguments: masked_words(configuration.arguments.iter().map(String::as_str)),
        jvm_options: masked_words(configuration.jvm_options.iter().map(String::as_str)),
        environment: configuration.environment.into_keys().map(|name| (name, "***".into())).collect(),
        profiles: configuration.profiles,
        working_directory: folder.map(|folder| if folder.is_empty() { ".".into() } else { folder }),
    }
}

/// Tests count as part of the module that they test.
pub fn shown_module(source_set: &str) -> String {
    source_set.strip_suffix(".test").unwrap_or(source_set).to_owned()
}

pub(super) fn names(configurations: &RunConfigurations) -> Vec<String> {
    configurations.all.iter().take(MAX_LISTED).map(|it| it.name.clone()).collect()
}

/// The configuration with this name; the error for none offers the others.
pub(super) fn choose(configurations: &RunConfigurations, name: Option<&str>) -> Result<RunConfiguration, ToolError> {
    if let Some(found) = configurations.all.iter().find(|configuration| Some(configuration.name.as_str()) == name) {
        return Ok(found.clone());
    }
    let mut sentences = vec![match name {
        Some(name) => format!("There is no run configuration named {name}."),
        None => "runConfigurationName is needed to start a program.".into(),
    }];
    sentences.extend(configurations.problems.iter().take(MAX_LISTED).cloned());
    let options = names(configurations).into_iter().map(|name| Choice::named("runConfiguration", name));
    Err(ToolError::invalid(sentences.join(" ")).options(options))
}

pub async fn named(engine: &Engine, name: Option<&str>) -> Result<RunConfiguration, ToolError> {
    choose(&with_tests(engine).await?, name)
}
