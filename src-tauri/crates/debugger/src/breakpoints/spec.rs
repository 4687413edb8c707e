//! What a breakpoint waits for and what it does, as checked from a client's input.

use std::sync::Arc;

use hotproof_api::debug::{
    BreakpointId, BreakpointInput, BreakpointKind, ExceptionInput, FieldInput, LogpointInput, Suspend,
};
use hotproof_api::{ClientId, ToolError};
use hotproof_jdwp::{ObjectId, ThreadId};

use crate::eval::Program;
use crate::mirror::Handles;
use crate::probes::Fast;

type Checked<T> = Result<T, ToolError>;

#[derive(Clone, Debug)]
pub enum Target {
    /// `lambda` counts from 1, and 0 is the code around the lambdas.
    Line {
        line: u32,
        lambda: Option<u32>,
    },
    Method {
        name: String,
    },
    Exception {
        caught: bool,
        uncaught: bool,
        thrown_in: Option<String>,
        not_thrown_in: Vec<String>,
    },
    Field {
        name: String,
        reads: bool,
        writes: bool,
        filters: FieldFilters,
    },
}

#[derive(Clone, Debug)]
pub struct FieldFilters {
    pub thread: Option<ThreadId>,
    pub object: Option<ObjectId>,
    pub exclude_constructors: bool,
}

#[derive(Clone)]
pub struct Spec {
    pub owner: ClientId,
    pub class_name: String,
    pub target: Target,
    pub suspend: Suspend,
    pub condition: Option<Arc<Program>>,
    /// Makes it a logpoint.
    pub expression: Option<Arc<Program>>,
    pub hit_count: Option<u32>,
    /// Makes it a fast probe.
    pub fast: Option<Fast>,
}

/// What matters only while a breakpoint is being set.
#[derive(Default)]
pub struct Options {
    pub file: Option<String>,
    pub trigger: Option<BreakpointId>,
    pub one_shot: bool,
    pub force_load: bool,
    /// It serves one run to a line, and is not listed.
    pub temporary: bool,
    /// It is set even where it cannot bind now.
    pub may_fail: bool,
}

impl Options {
    fn new(trigger: Option<BreakpointId>, one_shot: Option<bool>, force_load: Option<bool>) -> Options {
        Options {
            trigger,
            one_shot: one_shot == Some(true),
            force_load: force_load == Some(true),
            ..Options::default()
        }
    }
}

/// `a.b.Outer` for `a.b.Outer$Inner`.
pub fn top_level(class_name: &str) -> &str {
    let simple = class_name.rfind('.').map_or(0, |dot| dot + 1);
    let nested = class_name.match_indices('$').find(|(at, _)| *at > simple);
    nested.map_or(class_name, |(at, _)| &class_name[..at])
}

/// Takes `a.b.Outer.Inner` and `a/b/Outer` too.
fn binary_name(given: &str) -> Checked<String> {
    let mut name = String::new();
    let mut in_class = false;
    for part in given.trim().split(['.', '/']) {
        if part.is_empty() || part.contains(|c: char| c.is_whitespace() || "*;[<(".contains(c)) {
            return Err(ToolError::invalid(format!("{given:?} is not the name of a class, such as a.b.Outer$Inner.")));
        }
        let is_class = part.starts_with(char::is_uppercase);
        name.extend((!name.is_empty()).then_some(if in_class && is_class { '$' } else { '.' }));
        name.push_str(part);
        in_class = is_class;
    }
    Ok(name)
}

fn program(text: Option<&str>) -> Checked<Option<Arc<Program>>> {
    text.filter(|text| !text.trim().is_empty()).map(|text| Program::parse(text).map(Arc::new)).transpose()
}

fn class_pattern(text: &str) -> Checked<String> {
    let text = text.trim();
    let rest = text.strip_prefix('*').or(text.strip_suffix('*')).unwrap_or(text);
    if rest.contains(['*', ',']) {
        return Err(ToolError::invalid(format!(
            "{text:?} must be one class name, with at most one * at its start or end."
        )));
    }
    Ok(text.to_owned())
}

impl Spec {
    fn new(owner: ClientId, class_name: String, target: Target, condition: Option<&str>) -> Checked<Spec> {
        let condition = program(condition)?;
        Ok(Spec {
            owner,
            class_name,
            target,
            suspend: Suspend::Thread,
            condition,
            expression: None,
            hit_count: None,
            fast: None,
        })
    }

    pub fn in_code(owner: ClientId, input: BreakpointInput) -> Checked<(Spec, Options)> {
        let target = match (input.line_number, input.method_name) {
            (Some(line @ 1..), None) => Target::Line { line: line.unsigned_abs(), lambda: input.lambda },
            (Some(line), None) => {
                return Err(ToolError::invalid(format!("lineNumber counts from 1, so cannot be {line}.")));
            }
            (None, Some(_)) if input.lambda.is_some() => return Err(ToolError::invalid("lambda needs lineNumber.")),
            (None, Some(name)) => Target::Method { name },
            _ => return Err(ToolError::invalid("Give one of lineNumber and methodName.")),
        };
        let (class_name, file) = match (input.class_name, input.file) {
            (Some(path), None) | (None, Some(path)) if path.ends_with(".java") => (String::new(), Some(path)),
            (Some(name), None) => (binary_name(&name)?, None),
            (None, Some(path)) => (String::new(), Some(path)),
            _ => return Err(ToolError::invalid("Give one of className and file.")),
        };
        let spec = Spec::new(owner, class_name, target, input.condition.as_deref())?;
        let spec = Spec { suspend: input.suspend_policy.unwrap_or(Suspend::All), hit_count: input.hit_count, ..spec };
        if spec.suspend == Suspend::None && spec.condition.is_some() {
            return Err(ToolError::invalid("suspendPolicy none cannot have a condition, which needs the thread held.")
                .hint("jdwp_set_logpoint records the hits for which a condition holds."));
        }
        Ok((spec, Options { file, ..Options::new(input.trigger_breakpoint_id, input.one_shot, input.force_load) }))
    }

    pub fn logpoint(owner: ClientId, input: LogpointInput) -> Checked<(Spec, Options)> {
        let LogpointInput { class_name, file, line_number, lambda, expression, condition, force_load, .. } = input;
        let place = BreakpointInput { class_name, file, lambda, condition, force_load, ..at_line(line_number) };
        Spec::logging(Spec::in_code(owner, place)?, &expression)
    }

    pub fn run_to(owner: ClientId, class_name: String, line: i32, suspend: Suspend) -> Checked<(Spec, Options)> {
        let place = BreakpointInput { class_name: Some(class_name), suspend_policy: Some(suspend), ..at_line(line) };
        let (spec, options) = Spec::in_code(owner, place)?;
        Ok((spec, Options { temporary: true, ..options }))
    }

    pub fn exception(owner: ClientId, input: ExceptionInput, suspend: Option<Suspend>) -> Checked<(Spec, Options)> {
        let name = input.class_name.or(input.exception_class);
        let name = name.ok_or_else(|| ToolError::invalid("className, the exception's type, is needed."))?;
        let (caught, uncaught) = (input.caught != Some(false), input.uncaught != Some(false));
        if !caught && !uncaught {
            return Err(ToolError::invalid("With caught and uncaught both false, no throw would match."));
        }
        if suspend == Some(Suspend::None) {
            return Err(ToolError::invalid("suspendPolicy must be thread or all.").hint("A logpoint never stops."));
        }
        let skipped = input.not_thrown_in.iter().flat_map(|list| list.split(',')).filter(|it| !it.trim().is_empty());
        let not_thrown_in = skipped.map(class_pattern).collect::<Checked<_>>()?;
        let thrown_in = input.thrown_in.as_deref().map(class_pattern).transpose()?;
        let target = Target::Exception { caught, uncaught, thrown_in, not_thrown_in };
        let spec = Spec::new(owner, binary_name(&name)?, target, input.condition.as_deref())?;
        let options = Options::new(input.trigger_breakpoint_id, input.one_shot, input.force_load);
        Ok((Spec { suspend: suspend.unwrap_or(Suspend::Thread), ..spec }, options))
    }

    pub fn field(owner: ClientId, input: FieldInput, handles: &Handles) -> Checked<(Spec, Options)> {
        let (reads, writes) = match input.mode.trim().to_lowercase().as_str() {
            "access" | "read" => (true, false),
            "modification" | "modify" | "write" => (false, true),
            "both" => (true, true),
            other => {
                return Err(ToolError::invalid(format!("mode must be access, modification or both, not {other:?}.")));
            }
        };
        let filters = FieldFilters {
            thread: input.thread_filter_id.map(|id| handles.thread(id)).transpose()?,
            object: input.object_filter_id.map(|id| handles.object(id)).transpose()?,
            exclude_constructors: input.exclude_constructors == Some(true),
        };
        let target = Target::Field { name: input.field_name, reads, writes, filters };
        let spec = Spec::new(owner, binary_name(&input.class_name)?, target, input.condition.as_deref())?;
        Ok((spec, Options::new(input.trigger_breakpoint_id, input.one_shot, input.force_load)))
    }

    pub fn logging((spec, options): (Spec, Options), expression: &str) -> Checked<(Spec, Options)> {
        Ok((Spec { suspend: Suspend::None, expression: Some(Program::parse(expression)?.into()), ..spec }, options))
    }

    pub fn line(&self) -> Option<u32> {
        if let Target::Line { line, .. } = self.target { Some(line) } else { None }
    }

    pub fn kind(&self) -> BreakpointKind {
        match self.target {
            _ if matches!(self.fast, Some(Fast::Logpoint { .. })) => BreakpointKind::FastLogpoint,
            _ if self.fast.is_some() => BreakpointKind::FastBreakpoint,
            _ if self.expression.is_some() => BreakpointKind::Logpoint,
            Target::Line { .. } | Target::Method { .. } => BreakpointKind::Breakpoint,
            Target::Exception { .. } => BreakpointKind::ExceptionBreakpoint,
            Target::Field { .. } => BreakpointKind::FieldBreakpoint,
        }
    }

    pub fn describe_target(&self) -> String {
        let mut words = Vec::new();
        let mut add = |applies: bool, text: &str| words.extend(applies.then(|| text.to_owned()));
        let subject = match &self.target {
            Target::Line { line, lambda } => {
                add(lambda.is_some(), &format!("lambda {}", lambda.unwrap_or_default()));
                format!(":{line}")
            }
            Target::Method { name } => format!(".{name}()"),
            Target::Exception { caught, uncaught, thrown_in, not_thrown_in } => {
                add(*caught, "caught");
                add(*uncaught, "uncaught");
                add(thrown_in.is_some(), &format!("thrown in {}", thrown_in.as_deref().unwrap_or_default()));
                add(!not_thrown_in.is_empty(), &format!("not thrown in {}", not_thrown_in.join(" ")));
                String::new()
            }
            Target::Field { name, reads, writes, filters } => {
                add(*reads, "access");
                add(*writes, "modification");
                add(filters.thread.is_some(), "one thread");
                add(filters.object.is_some(), "one object");
                add(filters.exclude_constructors, "not in constructors");
                format!(".{name}")
            }
        };
        let words = if words.is_empty() { String::new() } else { format!(" ({})", words.join(", ")) };
        format!("{}{subject}{words}", self.class_name)
    }
}

fn at_line(line: i32) -> BreakpointInput {
    BreakpointInput { line_number: Some(line), ..BreakpointInput::default() }
}
