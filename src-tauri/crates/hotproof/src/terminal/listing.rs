//! Lists of tools and of JVMs.

use hotproof_api::connection::{Jvm, JvmList};

use super::page::{BOLD, DIM, GOOD, PLAIN, Page};
use crate::mcp::public_commands;

const MAX_NAME_CHARS: usize = 70;

pub fn tools() -> Page {
    let summary = |description: &str| description.split(['.', ':']).next().unwrap_or_default().to_owned();
    let rows: Vec<_> = public_commands().map(|tool| (PLAIN, [tool.name.into(), summary(&tool.description)])).collect();
    let mut page = Page::default();
    page.table(0, &rows);
    page.line(&[]);
    page.line(&[(DIM, "Run one with `hotproof call TOOL JSON`. `hotproof call --json` shows their parameters.")]);
    page
}

pub fn jvms(list: &JvmList) -> Page {
    if list.jvms.is_empty() {
        return Page::of(PLAIN, "No JVM of yours is running on this machine.");
    }
    let row = |jvm: &Jvm| {
        let cell = |value: Option<String>| value.unwrap_or_else(|| "-".into());
        let cells = [
            jvm.pid.clone(),
            cell(jvm.java_version.clone()),
            cell(jvm.project_name.clone()),
            cell(jvm.connection_id.as_ref().map(ToString::to_string)),
            short_name(jvm),
        ];
        (if jvm.project_name.is_some() { GOOD } else { PLAIN }, cells)
    };
    let heading = (BOLD, ["PID", "JAVA", "PROJECT", "CONNECTION", "PROGRAM"].map(String::from));
    let mut page = Page::default();
    page.table(0, &[heading].into_iter().chain(list.jvms.iter().map(row)).collect::<Vec<_>>());
    page
}

pub fn short_name(jvm: &Jvm) -> String {
    match jvm.display_name.char_indices().nth(MAX_NAME_CHARS) {
        Some((end, _)) => format!("{}…", &jvm.display_name[..end]),
        None => jvm.display_name.clone(),
    }
}
