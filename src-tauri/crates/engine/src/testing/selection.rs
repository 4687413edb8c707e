//! Listing a project's tests, and finding the one that a caller names.

use hotproof_api::{
    Choice, ErrorCode, ToolError,
    run::RunInput,
    testing::{TestClass, TestList, TestMethod},
};
use hotproof_debugger::nearest;
use hotproof_project::{Project, RunConfiguration};

use crate::{Engine, launch, work};

const MAX_OPTIONS: usize = 20;

pub struct Selection {
    pub class_name: String,
    pub method_name: Option<String>,
    pub module: String,
    /// Gives its options, environment and folder.
    pub configuration: RunConfiguration,
}

async fn tests(project: &Project) -> Result<Vec<hotproof_project::TestClass>, ToolError> {
    let project = project.clone();
    work::blocking(move || project.tests()).await?.map_err(|it| ToolError::new(ErrorCode::NoProject, it.to_string()))
}

pub async fn list(engine: &Engine) -> Result<TestList, ToolError> {
    let describe = |class: hotproof_project::TestClass| {
        let method = |method: hotproof_project::TestMethod| TestMethod {
            test: format!("{}#{}", class.name, method.name),
            name: method.name,
            display_name: method.display_name,
            file: engine.shown(&method.file),
            line: method.line,
        };
        TestClass {
            methods: class.methods.into_iter().map(method).collect(),
            class_name: class.name,
            module_name: launch::shown_module(&class.module),
            file: engine.shown(&class.file),
            line: class.line,
        }
    };
    Ok(TestList { classes: tests(&engine.project().await?).await?.into_iter().map(describe).collect() })
}

fn simple(name: &str) -> &str {
    name.rsplit(['.', '$']).next().unwrap_or(name)
}

impl Selection {
    pub fn test(&self) -> String {
        self.method_name.as_ref().map_or(self.class_name.clone(), |method| format!("{}#{method}", self.class_name))
    }

    pub async fn of(engine: &Engine, project: &Project, input: &RunInput) -> Result<Selection, ToolError> {
        let mut configuration = RunConfiguration::default();
        if let Some(name) = &input.run_configuration_name {
            configuration = launch::named(engine, Some(name)).await?;
            if configuration.test().is_none() {
                return Err(ToolError::invalid(format!(
                    "{name} is no JUnit configuration, so it cannot go with test."
                )));
            }
        }
        let written = input.test.as_deref().unwrap_or_default().trim();
        let (class, method) = match written.split_once('#') {
            Some((class, method)) => (class, method.split('(').next().filter(|name| !name.is_empty())),
            None => (written, None),
        };
        let (all, wanted) = (tests(project).await?, format!(".{}", class.replace('$', ".")));
        let dotted = |it: &hotproof_project::TestClass| format!(".{}", it.name.replace('$', "."));
        let mut found: Vec<_> = all.iter().filter(|it| dotted(it).ends_with(&wanted)).collect();
        let is_exact = |it: &hotproof_project::TestClass| dotted(it) == wanted;
        let is_in_module = |it: &hotproof_project::TestClass| it.module == configuration.module;
        for is_meant in [&is_exact as &(dyn Fn(&hotproof_project::TestClass) -> bool + Sync), &is_in_module] {
            if found.iter().any(|it| is_meant(it)) {
                found.retain(|it| is_meant(it));
            }
        }
        let offer = |it: &hotproof_project::TestClass| Choice {
            hint: Some(it.module.clone()),
            ..Choice::named("test", &it.name)
        };
        match found[..] {
            [only] => {
                let names = || only.methods.iter().map(|method| method.name.as_str());
                if let Some(method) =
                    method.filter(|method| only.has_all_sources && names().all(|name| name != *method))
                {
                    let near = nearest(method, names());
                    let options = near.iter().copied().chain(names().filter(|name| !near.contains(name)));
                    return Err(ToolError::invalid(format!("{} has no test {method}.", only.name)).options(
                        options.take(MAX_OPTIONS).map(|name| Choice::named("test", format!("{}#{name}", only.name))),
                    ));
                }
                let (class_name, module) = (only.name.clone(), only.module.clone());
                Ok(Selection { class_name, method_name: method.map(str::to_owned), module, configuration })
            }
            [] => {
                let near = nearest(simple(class), all.iter().map(|it| simple(&it.name)));
                let options = all.iter().filter(|it| near.is_empty() || near.contains(&simple(&it.name)));
                Err(ToolError::invalid(format!("The project has no JUnit test class {class}."))
                    .hint("Write test as Class or Class#method.")
                    .options(options.take(MAX_OPTIONS).map(offer)))
            }
            _ => Err(ToolError::invalid(format!("{} test classes are called {class}.", found.len()))
                .hint("Give its qualified name. Where modules share that too, add its runConfigurationName.")
                .options(found.into_iter().take(MAX_OPTIONS).map(offer))),
        }
    }
}
