//! Lists what can be launched: what the project's files declare, and the classes with a `main` method.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

use super::declared;
use crate::{
    Project,
    error::Result,
    layout::{self, Layout},
    syntax::{Outline, declarations::simple_name, name},
};

const BOOT_NAMES: [&str; 3] = ["SpringBootApplication", "SpringApplication", "SpringApplicationBuilder"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunKind {
    SpringBoot,
    #[default]
    Application,
    JUnit,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunConfiguration {
    /// Unique in its project. For one that was found in the sources, the simple class name; the qualified one where
    /// two collide, and with the module where those do too.
    pub name: String,
    pub kind: RunKind,
    /// For the kind JUnit, the test class.
    pub main_class: String,
    pub test_method: Option<String>,
    pub module: String,
    /// The file that declares it.
    pub file: Option<PathBuf>,
    pub arguments: Vec<String>,
    pub jvm_options: Vec<String>,
    pub environment: BTreeMap<String, String>,
    /// Spring's.
    pub profiles: Vec<String>,
    /// Its module's folder, if none is given.
    pub working_dir: Option<PathBuf>,
    /// Text that the program prints once it is ready.
    pub ready_when: Option<String>,
}

#[derive(Debug, Default)]
pub struct RunConfigurations {
    /// Spring Boot applications first, and tests last.
    pub all: Vec<RunConfiguration>,
    /// The files and entries that cannot be used, and why.
    pub problems: Vec<String>,
}

impl RunConfiguration {
    /// `Class` or `Class#method`, for the kind JUnit.
    pub fn test(&self) -> Option<String> {
        let method = self.test_method.as_ref().map(|method| format!("#{method}")).unwrap_or_default();
        (self.kind == RunKind::JUnit).then(|| format!("{}{method}", self.main_class))
    }
}

impl Project {
    /// The programs that the project's files declare, and one for each class with a `main` method.
    pub fn run_configurations(&self) -> Result<Vec<RunConfiguration>> {
        let all = configurations(&self.layout, Vec::new())?.all;
        Ok(all.into_iter().filter(|run| run.kind != RunKind::JUnit).collect())
    }

    /// Those, the tests that the files declare, and one for each top-level test class.
    pub fn run_configurations_with_tests(&self) -> Result<RunConfigurations> {
        let tests = self.tests()?.into_iter().filter(|class| !class.name.contains('$')).map(|class| RunConfiguration {
            name: simple_name(&class.name).to_owned(),
            kind: RunKind::JUnit,
            main_class: class.name,
            module: class.module,
            ..RunConfiguration::default()
        });
        configurations(&self.layout, tests.collect())
    }
}

/// `found` are the tests to list beside the programs.
fn configurations(layout: &Layout, mut found: Vec<RunConfiguration>) -> Result<RunConfigurations> {
    for source in layout::read_sources(layout)? {
        let text = source.text();
        if !text.contains("main") {
            continue;
        }
        let outline = Outline::of(&text, &source.stem());
        let is_boot = BOOT_NAMES.iter().any(|boot| outline.names.contains(&name(boot)));
        found.extend(outline.main_classes.iter().map(|class| RunConfiguration {
            name: class.replace('$', "."),
            kind: if is_boot { RunKind::SpringBoot } else { RunKind::Application },
            main_class: source.qualify(class),
            module: source.module.clone(),
            ..RunConfiguration::default()
        }));
    }
    rename_collisions(&mut found, |run| run.main_class.clone());
    rename_collisions(&mut found, |run| format!("{} ({})", run.main_class, run.module));
    let RunConfigurations { mut all, problems } = declared::read(layout, &found);
    found.retain(|run| all.iter().all(|declared| declared.name != run.name));
    all.extend(found);
    all.sort_by(|one, other| (one.kind, &one.name).cmp(&(other.kind, &other.name)));
    Ok(RunConfigurations { all, problems })
}

fn rename_collisions(configurations: &mut [RunConfiguration], longer: fn(&RunConfiguration) -> String) {
    let mut uses = HashMap::new();
    for run in configurations.iter() {
        *uses.entry(run.name.clone()).or_insert(0) += 1;
    }
    for run in configurations.iter_mut().filter(|run| uses[&run.name] > 1) {
        run.name = longer(run);
    }
}
