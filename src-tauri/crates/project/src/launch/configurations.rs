//! Lists the classes that can be launched.

use std::collections::HashMap;

use crate::{
    error::Result,
    layout::{self, Layout},
    syntax::{Outline, name},
};

const BOOT_NAMES: [&str; 3] = ["SpringBootApplication", "SpringApplication", "SpringApplicationBuilder"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunKind {
    SpringBoot,
    Application,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunConfiguration {
    /// The simple class name; the qualified one where two collide, and with the module where those do too.
    pub name: String,
    pub kind: RunKind,
    pub main_class: String,
    pub module: String,
}

pub(crate) fn configurations(layout: &Layout) -> Result<Vec<RunConfiguration>> {
    let mut found = Vec::new();
    for source in layout::read_sources(layout)? {
        let text = source.text();
        let Some(module) = layout.module(&source.module).filter(|_| text.contains("main")) else { continue };
        let outline = Outline::of(&text, &source.stem());
        let is_boot = BOOT_NAMES.iter().any(|boot| outline.names.contains(&name(boot)));
        found.extend(outline.main_classes.iter().map(|class| RunConfiguration {
            name: class.replace('$', "."),
            kind: if is_boot { RunKind::SpringBoot } else { RunKind::Application },
            main_class: source.qualify(class),
            module: module.name.clone(),
        }));
    }
    rename_collisions(&mut found, |run| run.main_class.clone());
    rename_collisions(&mut found, |run| format!("{} ({})", run.main_class, run.module));
    found.sort_by(|one, other| (one.kind, &one.name).cmp(&(other.kind, &other.name)));
    Ok(found)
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
