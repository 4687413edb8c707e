//! Tells which of a project's modules a running program is made of. The others are other programs.

use std::collections::{HashMap, HashSet};

use super::Units;
use crate::layout::{Layout, Module};

/// `found` are the declared classes that are on `class_path`. Modules that no other chosen one needs come first.
pub(super) fn held_modules(
    layout: &Layout,
    units: &Units,
    found: &HashSet<String>,
    class_path: &[String],
) -> Vec<String> {
    let mut declarers: HashMap<String, Vec<&str>> = HashMap::new();
    for unit in units.iter() {
        unit.top_level_classes().for_each(|class| declarers.entry(class).or_default().push(&unit.source.module));
    }
    // For each module, how many classes it alone declares, and how many of those the target has.
    let mut counts: HashMap<&str, (usize, usize)> = HashMap::new();
    for (class, modules) in &declarers {
        if let [only] = modules[..] {
            let (own, held) = counts.entry(only).or_default();
            (*own, *held) = (*own + 1, *held + usize::from(found.contains(class)));
        }
    }
    let is_held = |module: &Module| {
        let (own, held) = counts.get(module.name.as_str()).copied().unwrap_or_default();
        // Tests sometimes replace a class of a library.
        module.is_on(class_path) || held > 0 && (!module.is_test || held * 2 >= own)
    };
    let shares = |module: &Module| {
        let mut of_found = found.iter().filter_map(|class| declarers.get(class));
        !module.is_test && of_found.any(|modules| modules.contains(&module.name.as_str()))
    };
    let rules: [&dyn Fn(&Module) -> bool; 3] = [&is_held, &shares, &|module| !module.is_test];
    let mut choices = rules.iter().map(|rule| layout.modules.iter().filter(|module| rule(module)).collect::<Vec<_>>());
    let mut held = choices.find(|modules| !modules.is_empty()).unwrap_or_default();
    let needed: HashSet<&String> = held.iter().flat_map(|module| &module.runtime.modules).collect();
    held.sort_by_key(|module| needed.contains(&module.name));
    held.into_iter().map(|module| module.name.clone()).collect()
}
