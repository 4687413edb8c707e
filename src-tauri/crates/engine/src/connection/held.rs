//! A JVM whose one debugger connection belongs to another debugger, as after an IDE's Debug button.

use std::collections::BTreeSet;

use super::Connection;
use crate::{Engine, launch, work};

const HELD: &str = "Another debugger, such as an IDE's, holds this JVM, so Hotproof cannot set breakpoints in it.";
const MAX_CLASSES_NAMED: usize = 10;

/// Why a JVM that is not listening for a debugger takes none.
pub(super) async fn why_no_debugger(pid: u32) -> String {
    match work::blocking(move || hotproof_host::has_debug_agent(pid)).await {
        Ok(true) => HELD.into(),
        _ => "The JVM was not started for debugging.".into(),
    }
}

impl Connection {
    fn is_held(&self) -> bool {
        self.jvm.configuration.is_none() && self.debugger().is_err_and(|why| why == HELD)
    }

    /// A sentence that starts with a space, or nothing.
    pub async fn offer_to_relaunch(&self, engine: &Engine) -> String {
        if !self.is_held() {
            return String::new();
        }
        let known = launch::configurations(engine).await.unwrap_or_default();
        let own = known.iter().find(|configuration| configuration.main_class == self.jvm.main_class);
        let how = own.map_or("its run configuration".into(), |own| format!("configurationName {}", own.name));
        format!(" To debug it with Hotproof, stop it there and call execute_debug_tools_run_configuration with {how}.")
    }

    /// The JVM drops the breakpoints of a class that is redefined, and tells no debugger. One that has kept the old
    /// line table then sets a breakpoint inside an instruction, which the JVM does not check.
    pub fn warning_of_lost_breakpoints<'a>(&self, swapped: impl Iterator<Item = &'a str>) -> String {
        let outermost: BTreeSet<&str> = swapped.filter_map(|name| name.split('$').next()).collect();
        if !self.is_held() || outermost.is_empty() {
            return String::new();
        }
        let mut names: Vec<&str> = outermost.iter().copied().take(MAX_CLASSES_NAMED).collect();
        names.extend((outermost.len() > MAX_CLASSES_NAMED).then_some("and others"));
        format!(
            " The IDE's breakpoints in {} no longer stop. Have the IDE reload those classes, and only then set them \
             again: it still goes by the old code, and a breakpoint at an old position can crash the JVM.",
            names.join(", ")
        )
    }
}
