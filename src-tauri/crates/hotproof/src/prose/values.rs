//! Values, objects, marks and evaluation.

use hotproof_api::debug::{Asserted, Assigned, Evaluated, Fields, Instances, Mark, Variable};

use super::{
    Prose,
    text::{Text, code, counted, name, optional},
};

pub fn variable(variable: &Variable) -> String {
    format!("{} = {}", variable.name, variable.value)
}

pub fn mark(mark: &Mark) -> String {
    let state = match (mark.collected, mark.pinned) {
        (true, _) => ", collected",
        (false, true) => "",
        (false, false) => ", not pinned",
    };
    format!("${} = Object#{} ({}){state}", mark.label, mark.object_id, mark.class_name)
}

pub fn still_running(what: &str, doing: Option<&str>, text: &mut Text) {
    text.line(format!("[STILL_RUNNING] {what} has not ended."));
    text.items(doing);
    text.end_with(
        "jdwp_get_events will have the result, as EVALUATION_COMPLETED_LATE. jdwp_cancel_evaluation ends it.",
    );
}

/// Writes `line` about the value, or else that there is none yet.
fn outcome(result: &Evaluated, text: &mut Text, line: impl FnOnce(&str, &str) -> String) {
    let expression = code(&result.expression);
    match (&result.value, &result.still_running) {
        (Some(value), None) => text.line(line(&expression, value)),
        (_, doing) => still_running(&expression, doing.as_deref(), text),
    }
    text.notes(&result.note);
}

impl Prose for Evaluated {
    fn write(&self, text: &mut Text) {
        outcome(self, text, |expression, value| format!("Result of {expression}: {value}"));
    }
}

impl Prose for Asserted {
    fn write(&self, text: &mut Text) {
        outcome(&self.result, text, |expression, value| {
            if self.matches {
                format!("OK {expression} is {value}")
            } else {
                format!("MISMATCH {expression} is {value}, expected {}", name(&self.expected))
            }
        });
    }
}

impl Prose for Assigned {
    fn write(&self, text: &mut Text) {
        outcome(&self.result, text, |_, value| format!("{} = {value} (was {})", self.name, self.old_value));
    }
}

impl Prose for Fields {
    fn write(&self, text: &mut Text) {
        text.line(&self.object);
        text.items(self.entries.iter().map(variable));
        if let Some(offset) = self.next_offset {
            text.end_with(format!("More: offset={offset}{}", optional(" of ", self.total)));
        }
    }
}

impl Prose for Instances {
    fn write(&self, text: &mut Text) {
        let first = if self.more { "The first " } else { "" };
        text.line(format!("{first}{} of {}", counted(self.instances.len(), "live instance"), self.class_name));
        // A string or a box prints without its id.
        let instance = |instance: &Variable| {
            let unprinted = instance.object_id.filter(|id| !instance.value.contains(&format!("#{id} (")));
            format!("{}{}", instance.value, optional(" is Object#", unprinted))
        };
        text.items(self.instances.iter().map(instance));
        if self.more {
            text.end_with("There are more: raise limit, up to 200.");
        }
    }
}

impl Prose for Mark {
    fn write(&self, text: &mut Text) {
        text.line(mark(self));
    }
}
