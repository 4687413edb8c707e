//! Fast probes: conditions and log expressions that run inside the target, from a call that is put into the class.
//! This is their side in one JVM. `desk/probes` decides which there should be.

mod base;
mod ring;
mod runtime;
mod sites;
mod spec;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use hotproof_api::ToolError;
use hotproof_api::debug::{Breakpoint, BreakpointId};
use hotproof_java::bytecode::ProbeSite;
use hotproof_jdwp::{ClassId, ThreadId};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

pub use base::rewritten;
pub use ring::{Outcome, Record};
pub use runtime::{Description, Found, Mode, Probe, Runtime, leftovers};
pub use sites::{Placed, place};
pub use spec::{Fast, Probing};

use crate::mirror::Pin;
use crate::session::Request;
use crate::suspension::Proposal;

#[derive(Default)]
pub struct ClassFiles {
    /// What the agent reads out of the JVM.
    pub running: Option<Arc<[u8]>>,
    /// What the class path has.
    pub file: Option<Arc<[u8]>>,
}

/// What probes need from outside the debugger.
pub trait ProbeHost: Send + Sync {
    fn class_files<'a>(&'a self, class_name: &'a str) -> BoxFuture<'a, Result<ClassFiles, ToolError>>;

    /// The class with these probes and no others. `file` may supply the names of parameters.
    fn weave<'a>(
        &'a self,
        class: &'a [u8],
        file: Option<&'a [u8]>,
        sites: &'a [ProbeSite],
    ) -> BoxFuture<'a, Result<Vec<u8>, ToolError>>;

    /// One of the classes that run probes in the target.
    fn runtime_class(&self, name: &str) -> Result<Vec<u8>, ToolError>;

    /// Whether the project lets ordinary conditions become probes.
    fn makes_conditions_fast(&self) -> Result<bool, ToolError>;
}

/// The probes of one session.
#[derive(Default)]
pub struct Probes {
    pub runtime: OnceCell<Runtime>,
    /// What is in each class now. Held from reading a class to redefining it, and through every swap, so that neither
    /// undoes the other.
    pub woven: tokio::sync::Mutex<HashMap<ClassId, Vec<Placed>>>,
    pub live: Mutex<BTreeMap<BreakpointId, Arc<Probe>>>,
    pub leftovers: Mutex<Vec<Leftover>>,
    /// By name, the bytes that classes were last known to have. Without the agent they cannot be read back in full.
    pub known: Mutex<HashMap<String, Arc<[u8]>>>,
    /// Threads on their way from a true hit back to the frame that it belongs to.
    pub landings: Mutex<HashMap<ThreadId, Landing>>,
    /// Threads whose stop waits until they have passed the probes at the start of its line.
    pub put_off: Mutex<HashMap<ThreadId, (Request, Proposal)>>,
    /// Threads whose step has led into a probe's code.
    pub strayed: Mutex<HashSet<ThreadId>>,
}

pub struct Landing {
    pub request: Request,
    pub breakpoint: BreakpointId,
    pub outcome: Outcome,
    pub ended_step: bool,
}

/// A probe that an earlier session did not take out.
pub struct Leftover {
    pub view: Breakpoint,
    pub object: Pin,
    pub classes: Vec<(ClassId, String)>,
}

impl Probes {
    pub fn get(&self, id: BreakpointId) -> Option<Arc<Probe>> {
        self.live.lock().get(&id).cloned()
    }
}
