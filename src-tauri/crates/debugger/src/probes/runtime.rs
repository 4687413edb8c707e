//! The two classes that run probes in the target, `FastProbe` and `FastSite`. Only making a probe runs code there. All
//! else reads and writes their fields, and so works whatever is suspended.

use std::sync::Arc;
use std::time::Duration;

use hotproof_api::debug::BreakpointId;
use hotproof_jdwp::commands::{array, class_object, class_type, object, reference_type};
use hotproof_jdwp::{ClassId, EventKind, Location, Modifier, ObjectId, SuspendPolicy, TypeTag, Untagged, Value};
use serde_json::json;

use super::ProbeHost;
use super::ring::Cursor;
use crate::agent_classes::{PROBE_CLASS, SITE_CLASS};
use crate::calls::Runner;
use crate::error::{DebuggerError, Result};
use crate::inspect;
use crate::mirror::Pin;
use crate::session::{Request, Session};

const PULSE: Duration = Duration::from_secs(1);
/// In the target's ticks of half a second.
const CREDIT: i32 = 10;

pub struct Runtime {
    pub site_class: ClassId,
    /// Every true hit reaches one of these breakpoints.
    pub stops: Vec<Request>,
    /// Holds a JVM that is ending until its rings have been read.
    pub death: Request,
}

/// In the order of `FastProbe`'s numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Logs,
    StopsOnce,
    Stops,
    /// Stands in for the condition of an ordinary breakpoint or logpoint.
    Filters,
}

pub struct Probe {
    pub object: Pin,
    pub mode: Mode,
    pub(super) cursor: tokio::sync::Mutex<Cursor>,
}

/// What a probe keeps in the target, for a later session to list it by.
pub struct Description {
    pub class_name: String,
    pub line: u32,
    pub condition: Option<String>,
    /// Only a logpoint has one.
    pub expression: Option<String>,
}

pub struct Found {
    pub object: Pin,
    pub about: Description,
    pub classes: Vec<(ClassId, String)>,
}

pub(super) fn unexpected(what: &str) -> DebuggerError {
    DebuggerError::Unexpected(format!("the code that runs its fast probes {what}"))
}

impl Runtime {
    pub async fn of<'a>(session: &'a Session, host: &dyn ProbeHost) -> Result<&'a Runtime> {
        session.probes.runtime.get_or_try_init(|| Runtime::start(session, host)).await
    }

    async fn start(session: &Session, host: &dyn ProbeHost) -> Result<Runtime> {
        let runner = Runner::new(session);
        let (probe_class, site_class) =
            (define(&runner, host, PROBE_CLASS).await?, define(&runner, host, SITE_CLASS).await?);
        let (probes, sites) = tokio::try_join!(session.class(probe_class), session.class(site_class))?;
        let credit = probes.field("credit").ok_or_else(|| unexpected("has no credit"))?.id;
        let mut stops = Vec::new();
        for method in sites.methods.iter().filter(|method| method.name.starts_with("breakHere")) {
            let at = Location { tag: TypeTag::Class, class: site_class, method: method.id, index: 0 };
            let only = vec![Modifier::LocationOnly(at)];
            stops.push(session.request(EventKind::Breakpoint, SuspendPolicy::EventThread, only).await?);
        }
        let death = session.request(EventKind::VmDeath, SuspendPolicy::All, Vec::new()).await?;

        let top_up = class_type::SetValues { class: probe_class, values: vec![(credit, Untagged(Value::Int(CREDIT)))] };
        session.send(top_up.clone()).await?;
        let client = session.client.clone();
        tokio::spawn(async move {
            while tokio::time::timeout(PULSE, client.closed()).await.is_err() {
                let _ = client.send(top_up.clone()).await;
            }
        });
        Ok(Runtime { site_class, stops, death })
    }
}

/// The agent brings these classes too, as may an earlier session.
async fn define(runner: &Runner<'_>, host: &dyn ProbeHost, name: &str) -> Result<ClassId> {
    let session = runner.session;
    if inspect::prepared_class(session, name).await?.is_none() {
        let bytes = host.runtime_class(name)?;
        let length = Value::Int(bytes.len() as i32);
        let byte = inspect::static_field(session, "java.lang.Byte", "TYPE").await?;
        let byte = byte.ok_or_else(|| unexpected("finds no type byte"))?;
        let buffer = runner.run("java.lang.reflect.Array.newInstance(Ljava/lang/Class;I)", &[byte, length]).await?;
        let values = bytes.iter().map(|byte| Untagged(Value::Byte(*byte as i8))).collect();
        let array = buffer.object().ok_or_else(|| unexpected("got no array"))?;
        session.send(array::SetValues { array, start: 0, values }).await?;

        let is_modular = inspect::prepared_class(session, "java.lang.Module").await?.is_some();
        let owner = if is_modular { "jdk.internal.misc.Unsafe" } else { "sun.misc.Unsafe" };
        let instance = inspect::static_field(session, owner, "theUnsafe").await?;
        let instance = instance.ok_or_else(|| unexpected("cannot be defined"))?;
        let method = format!(
            "{owner}.defineClass(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)"
        );
        let arguments = [instance, runner.string(name).await?, buffer, Value::Int(0), length, Value::Null, Value::Null];
        // It throws if the agent got there first. Any other failure shows in the next step.
        let _ = runner.try_run(&method, &arguments).await?;
    }
    runner.jdk_class(name).await
}

impl Probe {
    /// It is on from the start, and no code calls it yet.
    pub async fn create(
        session: &Session,
        id: BreakpointId,
        mode: Mode,
        capacity: i32,
        about: Description,
    ) -> Result<Arc<Probe>> {
        let runner = Runner::new(session);
        let about = json!([about.class_name, about.line, about.condition, about.expression]).to_string();
        let arguments =
            [Value::Long(id.0 as i64), Value::Int(mode as i32), Value::Int(capacity), runner.string(&about).await?];
        let made = runner.run(&format!("{PROBE_CLASS}.create(JIILjava/lang/String;)"), &arguments).await?;
        let object = pinned(session, made).await?;
        let probe = Probe { object, mode, cursor: Default::default() };
        probe.switch(session, true).await?;
        Ok(Arc::new(probe))
    }

    pub async fn switch(&self, session: &Session, on: bool) -> Result<()> {
        write(session, self.object.object, "state", Value::Int(on.into())).await
    }

    /// Lets the target forget it. Until then a later session would find it as a leftover.
    pub async fn remove(session: &Session, probe: &Pin) -> Result<()> {
        write(session, probe.object, "removed", Value::Boolean(true)).await
    }
}

async fn pinned(session: &Session, probe: Value) -> Result<Pin> {
    let object = probe.object().ok_or_else(|| unexpected("gave no probe"))?;
    session.pin(object).await?.ok_or_else(|| unexpected("has lost a probe"))
}

pub(super) async fn write(session: &Session, probe: ObjectId, name: &str, value: Value) -> Result<()> {
    let field = session.class_of(probe).await?.field(name).ok_or_else(|| unexpected("lacks a field"))?.id;
    Ok(session.send(object::SetValues { object: probe, values: vec![(field, Untagged(value))] }).await?)
}

async fn whole_array(session: &Session, array: Option<Value>) -> Result<Vec<Value>> {
    match array.and_then(Value::object) {
        Some(array) => session.elements(array, 0, session.array_length(array).await?).await,
        None => Ok(Vec::new()),
    }
}

/// The probes that earlier sessions left. Each is switched off, as our pulse would revive it.
pub async fn leftovers(session: &Session) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for probe in whole_array(session, inspect::static_field(session, PROBE_CLASS, "all").await?).await? {
        let probe = pinned(session, probe).await?;
        write(session, probe.object, "state", Value::Int(0)).await?;
        let [removed, about, hosts] = session.fields(probe.object, ["removed", "description", "hosts"]).await?;
        let about = serde_json::from_str(&inspect::text(session, about).await?.unwrap_or_default());
        let (Some(Value::Boolean(false)), Ok((class_name, line, condition, expression))) = (removed, about) else {
            continue;
        };
        let mut classes = Vec::new();
        for object in whole_array(session, hosts).await?.into_iter().filter_map(Value::object) {
            let class = session.send(class_object::ReflectedType { object }).await?.id;
            let signature = session.send(reference_type::Signature { class }).await?;
            classes.push((class, crate::signature::type_name(&signature)));
        }
        if !classes.is_empty() {
            found.push(Found {
                object: probe,
                about: Description { class_name, line, condition, expression },
                classes,
            });
        }
    }
    Ok(found)
}
