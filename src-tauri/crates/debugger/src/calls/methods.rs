//! Finds the class and the method that a call names. An ambiguous one is never guessed.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fmt;

use futures_util::future::try_join_all;
use hotproof_jdwp::commands::{method, reference_type};
use hotproof_jdwp::{ClassId, ErrorCode, MethodId, Value};

use super::Call;
use super::runner::{FOR_NAME, Runner};
use crate::error::{DebuggerError, Result, unless, unless_gone};
use crate::mirror::modifier;
use crate::session::Session;
use crate::{classes, inspect, signature};

const BRIDGE: u32 = 0x0040;
const MAX_OPTIONS: usize = 50;

#[derive(Clone)]
pub struct Method {
    /// The class that declares it.
    pub class: ClassId,
    pub name: String,
    pub descriptor: String,
    id: MethodId,
    modifiers: u32,
}

impl Method {
    pub fn is_static(&self) -> bool {
        self.modifiers & modifier::STATIC != 0
    }

    pub fn parameter_types(&self) -> Vec<String> {
        signature::parameters(&self.descriptor).into_iter().map(signature::type_name).collect()
    }

    /// `None` for each when the class was compiled without `-g`.
    pub async fn parameter_names(&self, session: &Session) -> Result<Vec<Option<String>>> {
        let table = session.send(method::VariableTable { class: self.class, method: self.id }).await;
        let table = unless(&[ErrorCode::ABSENT_INFORMATION, ErrorCode::NATIVE_METHOD], table)?;
        let variables = table.map(|table| table.variables).unwrap_or_default();
        let mut slot = u32::from(!self.is_static());
        let names = signature::parameters(&self.descriptor).into_iter().map(|parameter| {
            let variable = variables.iter().find(|variable| variable.slot == slot && variable.start == 0);
            slot += if matches!(parameter, "J" | "D") { 2 } else { 1 };
            variable.map(|variable| variable.name.clone())
        });
        Ok(names.collect())
    }

    fn is_bridge(&self) -> bool {
        self.modifiers & BRIDGE != 0
    }

    fn arity(&self) -> usize {
        signature::parameters(&self.descriptor).len()
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}({})", self.name, self.parameter_types().join(", "))
    }
}

/// The one loaded copy of the class, else the one that the application's loader gives. It is linked.
pub async fn find_class(runner: &Runner<'_>, name: &str) -> Result<ClassId> {
    let class = match classes::copies(runner.session, &[name]).await?.concat().as_slice() {
        [only] if only.status.is_prepared() => return Ok(only.id),
        [only] => only.id,
        copies => load(runner, name, copies.len()).await?,
    };
    match runner.link(class).await? {
        None => Ok(class),
        Some(exception) => {
            let cause = runner.summary(exception).await?;
            Err(DebuggerError::invalid_call(format!("{name} cannot be linked: {cause}. Check the class path.")))
        }
    }
}

/// An application's loader is the context loader of its threads. The system's comes last, as it is everyone's parent.
async fn load(runner: &Runner<'_>, name: &str, copies: usize) -> Result<ClassId> {
    let session = runner.session;
    let (field, system) = tokio::try_join!(inspect::context_loader_field(session), inspect::system_loader(session))?;
    let threads = session.platform_threads().await?;
    let loader_of = async |thread| unless_gone(inspect::read_field(session, thread, field).await);
    let loaders = try_join_all(threads.into_iter().map(Into::into).map(loader_of)).await?;
    let mut loaders: BTreeSet<_> = loaders.into_iter().flatten().filter_map(Value::object).collect();
    loaders.retain(|&loader| Some(loader) != system);

    let (text, mut found, mut failure) = (runner.string(name).await?, HashSet::new(), None);
    for loader in loaders.into_iter().chain(system) {
        if (Some(loader) == system && !found.is_empty()) || !runner.guard(loader.into()).await? {
            continue;
        }
        match runner.try_run(FOR_NAME, &[text, Value::Boolean(false), loader.into()]).await? {
            Ok(class) => drop(found.insert(runner.reflected_class(class).await?)),
            Err(exception) => failure = Some(runner.summary(exception).await?),
        }
    }
    Err(DebuggerError::invalid_call(match Vec::from_iter(found).as_slice() {
        [class] => return Ok(*class),
        [] if copies == 0 => {
            format!(
                "The class {name} was not found ({}). Give its binary name, as in a.b.Outer$Inner.",
                failure.unwrap_or_default()
            )
        }
        _ => format!("Several class loaders define {name}. Choosing one needs the agent."),
    }))
}

pub async fn declared_methods(session: &Session, class: ClassId) -> Result<Vec<Method>> {
    let members = session.send(reference_type::Methods { class }).await?.into_iter();
    Ok(members
        .map(|member| Method {
            class,
            name: member.name,
            descriptor: member.signature,
            id: member.id,
            modifiers: member.modifiers,
        })
        .collect())
}

/// The methods of a class, then those that it inherits and does not override.
async fn callable_methods(session: &Session, class: ClassId) -> Result<Vec<Method>> {
    let mut types = VecDeque::from(inspect::lineage(session, class).await?);
    let (mut visited, mut overridden, mut callable) = (HashSet::new(), HashSet::new(), Vec::new());
    while let Some(class) = types.pop_front() {
        let interfaces = session.send(reference_type::Interfaces { class });
        let methods = declared_methods(session, class).await?;
        let (bridges, plain): (Vec<_>, Vec<_>) = methods.into_iter().partition(Method::is_bridge);
        // A bridge to a method of its own class stands for an override; any other only widens an inherited one.
        let overrides = bridges
            .iter()
            .filter(|bridge| plain.iter().any(|method| method.name == bridge.name && method.arity() == bridge.arity()));
        let overrides: Vec<_> = overrides.map(Method::to_string).collect();
        let named = plain.into_iter().filter(|method| !method.name.starts_with('<'));
        callable.extend(named.filter(|method| overridden.insert(method.to_string())));
        overridden.extend(overrides);
        types.extend(interfaces.await?.into_iter().filter(|&interface| visited.insert(interface)));
    }
    Ok(callable)
}

pub async fn find_method(session: &Session, class: ClassId, call: &Call) -> Result<Method> {
    let Call { class_name, method_name, .. } = call;
    let methods = callable_methods(session, class).await?;
    let named: Vec<_> = methods.iter().filter(|method| method.name == *method_name).collect();
    let fits = |method: &&&Method| match &call.parameter_types {
        Some(written) => {
            let declared = method.parameter_types();
            declared.len() == written.len() && declared.iter().zip(written).all(|(a, b)| names_type(a, b))
        }
        None => named.len() == 1 || method.arity() == call.arguments.len(),
    };
    let message = match named.iter().filter(fits).collect::<Vec<_>>().as_slice() {
        [method] => return Ok(Method::clone(method)),
        [] if named.is_empty() => format!("{class_name} has no method {method_name}. Choose one of its methods."),
        [] => format!("No overload of {class_name}.{method_name} takes these parameters. Choose one of them."),
        _ => format!("{class_name}.{method_name} is overloaded. Choose one by giving its parameter types."),
    };
    let own = methods.iter().filter(|method| method.class == class && !method.name.starts_with("lambda$"));
    let options = if named.is_empty() { own.collect() } else { named };
    let options = options.into_iter().take(MAX_OPTIONS).map(Method::to_string).collect();
    Err(DebuggerError::InvalidCall { message, options })
}

/// People write a type with or without its package, its type arguments and the `$` of a nested class.
fn names_type(declared: &str, written: &str) -> bool {
    let erased = match (written.split_once('<'), written.rsplit_once('>')) {
        (Some((raw, _)), Some((_, dimensions))) => format!("{raw}{dimensions}"),
        _ => written.to_owned(),
    };
    let written = erased.replace("...", "[]").replace('$', ".").replace(' ', "");
    format!(".{}", declared.replace('$', ".")).ends_with(&format!(".{written}"))
}

#[cfg(test)]
mod tests {
    use super::names_type;

    #[test]
    fn a_type_may_be_written_as_in_source() {
        assert!(names_type("java.util.Map$Entry[]", "Map.Entry<String, List<int[]>>..."));
        assert!(names_type("int", "int"));
        assert!(!names_type("java.math.BigInteger", "Integer"));
        assert!(!names_type("int[]", "int"));
    }
}
