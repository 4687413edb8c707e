//! What sets a probe apart from an ordinary breakpoint, in its definition and in its state.

use std::collections::BTreeSet;

use hotproof_api::debug::{BreakpointInput, FastBreakpointInput, FastLogpointInput, LogpointInput, Suspend};
use hotproof_api::{ClientId, ToolError};
use hotproof_jdwp::ClassId;

use crate::breakpoints::{Options, Spec};
use crate::eval::Program;

const DEFAULT_CAPACITY: i32 = 4096;
/// From this many false hits on, an ordinary condition has cost its threads a noticeable time.
const HOT: u32 = 500;

#[derive(Clone, Debug, PartialEq)]
pub enum Fast {
    Logpoint { capacity: i32 },
    Breakpoint { stop_once: bool, capture: Option<String> },
}

/// How far a breakpoint is a probe in one JVM.
#[derive(Default)]
pub struct Probing {
    /// Those that have it in their code, and so need no request.
    pub classes: BTreeSet<ClassId>,
    /// Why it is not in the others. It is tried again after a swap.
    pub failure: Option<ToolError>,
    pub errors: u64,
    pub is_spent: bool,
}

impl Spec {
    pub fn fast_logpoint(owner: ClientId, input: FastLogpointInput) -> Result<(Spec, Options), ToolError> {
        let capacity = input.buffer_size.unwrap_or(DEFAULT_CAPACITY);
        if !(16..=65536).contains(&capacity) || capacity.count_ones() != 1 {
            let message = format!("bufferSize must be a power of two from 16 to 65536, not {capacity}.");
            return Err(ToolError::invalid(message));
        }
        let FastLogpointInput { class_name, line_number, expression, condition, force_load, connection_id, .. } = input;
        let (class_name, file, lambda) = (Some(class_name), None, None);
        let plain =
            LogpointInput { class_name, file, line_number, lambda, expression, condition, force_load, connection_id };
        let (spec, options) = Spec::logpoint(owner, plain)?;
        Ok((Spec { fast: Some(Fast::Logpoint { capacity }), ..spec }, options))
    }

    pub fn fast_breakpoint(owner: ClientId, input: FastBreakpointInput) -> Result<(Spec, Options), ToolError> {
        if input.suspend_policy == Some(Suspend::None) {
            return Err(ToolError::invalid("suspendPolicy must be all or thread.").hint("A fast logpoint never stops."));
        }
        if input.condition.trim().is_empty() {
            return Err(
                ToolError::invalid("A fast breakpoint needs a condition.").hint("jdwp_set_breakpoint does not.")
            );
        }
        let capture = input.capture.filter(|text| !text.trim().is_empty());
        capture.as_deref().map(Program::parse).transpose()?;
        let plain = BreakpointInput {
            class_name: Some(input.class_name),
            line_number: Some(input.line_number),
            condition: Some(input.condition),
            suspend_policy: input.suspend_policy,
            force_load: input.force_load,
            ..BreakpointInput::default()
        };
        let (spec, options) = Spec::in_code(owner, plain)?;
        let fast = Fast::Breakpoint { stop_once: input.stop_once != Some(false), capture };
        Ok((Spec { fast: Some(fast), ..spec }, options))
    }

    pub fn condition_text(&self) -> Option<&str> {
        self.condition.as_ref().map(|program| program.text.as_str())
    }

    /// What a probe evaluates in the target at a true hit.
    pub fn probed_expression(&self) -> Option<&str> {
        match self.fast.as_ref()? {
            Fast::Logpoint { .. } => self.expression.as_ref().map(|program| program.text.as_str()),
            Fast::Breakpoint { capture, .. } => capture.as_deref(),
        }
    }
}

impl Probing {
    pub fn warnings(&self, spec: &Spec, false_conditions: u32) -> Vec<String> {
        let mut warnings = Vec::new();
        match (&spec.fast, &self.failure) {
            (Some(_), _) if self.errors > 0 => {
                warnings.push(format!("Its condition has thrown {} times.", self.errors));
            }
            (Some(_), _) => {}
            (None, Some(why)) => warnings.push(format!("Its condition is not run inside the target. {}", why.message)),
            (None, None) if !self.classes.is_empty() => {
                warnings.push("Its condition runs inside the target, by the setting fastConditions.".to_owned());
            }
            (None, None) => warnings.extend(self.slow_note(spec, false_conditions)),
        }
        warnings.extend(self.is_spent.then(|| "It has stopped once, and is off. The same call arms it again.".into()));
        warnings
    }

    pub fn slow_note(&self, spec: &Spec, false_conditions: u32) -> Option<String> {
        let tool = if spec.expression.is_some() { "jdwp_set_fast_logpoint" } else { "jdwp_set_fast_breakpoint" };
        let is_slow = spec.fast.is_none() && spec.line().is_some() && self.classes.is_empty();
        (is_slow && false_conditions >= HOT).then(|| {
            format!(
                "The line is hot, and each pass holds its thread while the debugger tests the condition. {tool} \
                 tests it inside the target, as does the setting fastConditions in .hotproof/settings.json."
            )
        })
    }
}
