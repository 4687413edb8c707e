//! Finding where a breakpoint is in one JVM, and keeping that JVM's requests in line with it.

use futures_util::future::try_join_all;
use hotproof_api::debug::Place;
use hotproof_jdwp::commands::{NamedClass, vm};
use hotproof_jdwp::{ClassId, EventKind, Location, Modifier, RequestId, SuspendPolicy};

use super::lines;
use super::spec::{FieldFilters, Spec, Target, top_level};
use crate::classes;
use crate::error::{Result, unless_gone};
use crate::mirror::{ClassInfo, modifier, written_in};
use crate::probes::Probing;
use crate::session::{Request, Session};
use crate::signature;
use crate::sources::nearest;

/// Enough for hundreds of swaps during one stop.
const MOST_FORMER_REQUESTS: usize = 1024;

/// One thing to ask the JVM for.
pub struct Site {
    kind: EventKind,
    modifiers: Vec<Modifier>,
    /// For a place in code: where, and which lambda of its line.
    pub place: Option<(Place, Option<u32>)>,
    request: Option<(Request, SuspendPolicy)>,
}

impl Site {
    pub(super) fn new(kind: EventKind, modifiers: Vec<Modifier>, place: Option<(Place, Option<u32>)>) -> Site {
        Site { kind, modifiers, place, request: None }
    }

    pub fn location(&self) -> Option<Location> {
        self.modifiers.iter().find_map(|it| if let Modifier::LocationOnly(at) = it { Some(*at) } else { None })
    }
}

/// Why a breakpoint has no site.
#[derive(Clone, Debug)]
pub enum Unbound {
    Pending(String),
    Failed(String),
}

#[derive(Default)]
pub struct Binding {
    pub sites: Vec<Site>,
    /// The classes that have been looked at.
    pub classes: Vec<(ClassId, String)>,
    /// None until one of its classes has loaded.
    pub unbound: Option<Unbound>,
    pub probing: Probing,
    class_watches: Vec<Request>,
    /// The requests that binding afresh has replaced, oldest first. While a stop holds all threads, the JVM keeps back
    /// the events that others have raised, so those can arrive after a swap.
    former: Vec<RequestId>,
}

impl Binding {
    pub fn has_site(&self, request: RequestId) -> bool {
        self.sites.iter().any(|site| site.request.as_ref().is_some_and(|(own, _)| own.id == request))
    }

    pub fn had_site(&self, request: RequestId) -> bool {
        self.former.contains(&request)
    }

    /// Clears its requests. Events that they have raised already are still its own.
    pub fn leave_sites(&mut self) {
        self.former.extend(self.sites.drain(..).filter_map(|site| Some(site.request?.0.id)));
        self.former.drain(..self.former.len().saturating_sub(MOST_FORMER_REQUESTS));
    }

    pub fn watches(&self, request: RequestId) -> bool {
        self.class_watches.iter().any(|watch| watch.id == request)
    }

    /// Looks at all its classes afresh. `roots` are the top-level classes of its file, or else its one class.
    pub async fn bind(&mut self, session: &Session, spec: &Spec, roots: &[String]) -> Result<()> {
        self.leave_sites();
        (self.classes, self.unbound) = Default::default();
        if self.class_watches.is_empty() {
            // Asked for before the list is read, so that no class falls between the two.
            for root in roots {
                let pattern =
                    Modifier::ClassMatch(if spec.line().is_some() { format!("{root}*") } else { root.clone() });
                self.class_watches
                    .push(session.request(EventKind::ClassPrepare, SuspendPolicy::EventThread, vec![pattern]).await?);
            }
        }
        let loaded = session.send(vm::AllClasses {}).await?;
        self.add_classes(session, spec, roots, &loaded).await.map(drop)
    }

    /// Says whether any of them was its own.
    pub async fn add_classes(
        &mut self,
        session: &Session,
        spec: &Spec,
        roots: &[String],
        loaded: &[NamedClass],
    ) -> Result<bool> {
        let starts: Vec<_> = roots.iter().map(|root| format!("L{}", root.replace('.', "/"))).collect();
        let mut any = false;
        for class in loaded.iter().filter(|class| starts.iter().any(|start| class.signature.starts_with(start))) {
            let name = signature::type_name(&class.signature);
            let root = match spec.target {
                Target::Line { .. } => top_level(&name),
                Target::Method { .. } => written_in(&name),
                _ => &name,
            };
            let is_own = roots.iter().any(|own| own == root) && (name == spec.class_name || !name.contains("$$"));
            if !is_own || self.classes.iter().any(|(known, _)| *known == class.id) {
                continue;
            }
            let Some(info) = unless_gone(session.class(class.id).await)? else { continue };
            any = true;
            self.classes.push((class.id, name));
            let found = match &spec.target {
                Target::Line { line, lambda } => Ok(lines::on_line(session, class.tag, &info, *line, *lambda).await?),
                Target::Method { name } => lines::of_method(session, class.tag, &info, name).await?,
                Target::Exception { .. } => of_exception(session, &info, &spec.target).await?,
                Target::Field { name, reads, writes, filters } => {
                    of_field(session, &info, name, [*reads, *writes], filters).await?
                }
            };
            match found {
                Ok(sites) => self.sites.extend(sites),
                Err(reason) => self.unbound = Some(Unbound::Failed(reason)),
            }
        }
        if any {
            self.leave_replaced_loaders(session).await?;
        }
        let is_loaded = any && !self.classes.is_empty();
        if let (true, [], Target::Line { line, lambda }) = (is_loaded, &self.sites[..], &spec.target) {
            self.unbound = Some(lines::explain(session, &self.classes, roots, *line, *lambda).await?);
        }
        Ok(any)
    }

    async fn leave_replaced_loaders(&mut self, session: &Session) -> Result<()> {
        let live = classes::keep_live(session, self.classes.clone(), |(id, _)| *id).await?;
        let known = std::mem::replace(&mut self.classes, live);
        for (replaced, _) in known.iter().filter(|class| !self.classes.contains(class)) {
            self.sites.retain(|site| site.location().is_none_or(|at| at.class != *replaced));
        }
        Ok(())
    }

    /// Asks the JVM for every site with this policy, or with `None` for none.
    pub async fn install(&mut self, session: &Session, policy: Option<SuspendPolicy>) -> Result<()> {
        let probed = &self.probing.classes;
        let install = async |site: &mut Site| {
            let policy = policy.filter(|_| site.location().is_none_or(|at| !probed.contains(&at.class)));
            if site.request.as_ref().map(|(_, own)| *own) != policy {
                // The new request comes before the old one goes, so that no hit falls between.
                site.request = match policy {
                    Some(policy) => {
                        let request = session.request(site.kind, policy, site.modifiers.clone()).await;
                        unless_gone(request)?.map(|request| (request, policy))
                    }
                    None => None,
                };
            }
            Result::Ok(())
        };
        let installing: Vec<_> = self.sites.iter_mut().map(install).collect();
        try_join_all(installing).await.map(drop)
    }
}

/// The sites in one class, or why it can have none.
pub(super) type Found = Result<std::result::Result<Vec<Site>, String>>;

async fn of_exception(session: &Session, class: &ClassInfo, target: &Target) -> Found {
    let Target::Exception { caught, uncaught, thrown_in, not_thrown_in } = target else { return Ok(Ok(Vec::new())) };
    if !session.lineage(class.id).await?.iter().any(|class| class.name == "java.lang.Throwable") {
        return Ok(Err(format!("{} is not a Throwable.", class.name)));
    }
    let skipped =
        not_thrown_in.iter().cloned().chain(crate::agent_classes::AGENT_PACKAGES.map(|start| format!("{start}*")));
    let mut modifiers = vec![Modifier::ExceptionOnly { class: class.id, caught: *caught, uncaught: *uncaught }];
    modifiers
        .extend(thrown_in.clone().map(Modifier::ClassMatch).into_iter().chain(skipped.map(Modifier::ClassExclude)));
    Ok(Ok(vec![Site::new(EventKind::Exception, modifiers, None)]))
}

async fn of_field(session: &Session, class: &ClassInfo, name: &str, modes: [bool; 2], filters: &FieldFilters) -> Found {
    let types = session.supertypes(class.id).await?;
    let declared: Vec<_> = types.iter().filter_map(|owner| Some((owner, owner.field(name)?))).collect();
    let (owner, field) = match declared[..] {
        [only] => only,
        [] if session.with_added(session.class(class.id).await?).await?.field(name).is_some() => {
            return Ok(Err(format!("A swap added the field {name}, so the JVM cannot watch it until a restart.")));
        }
        [] => {
            let names = types.iter().flat_map(|owner| &owner.fields).map(|field| field.name.as_str());
            return Ok(Err(format!("{} has no field {name}.{}", class.name, did_you_mean(name, names))));
        }
        _ => {
            let owners: Vec<_> = declared.iter().map(|(owner, _)| owner.name.as_str()).collect();
            return Ok(Err(format!("The field {name} is ambiguous: it is declared in {}.", owners.join(" and "))));
        }
    };
    if field.modifiers & modifier::STATIC != 0 && filters.object.is_some() {
        return Ok(Err(format!("{name} is static, so objectFilterId cannot apply.")));
    }
    let mut modifiers = vec![Modifier::FieldOnly(owner.id, field.id)];
    modifiers
        .extend(filters.thread.map(Modifier::ThreadOnly).into_iter().chain(filters.object.map(Modifier::InstanceOnly)));
    let kinds = [EventKind::FieldAccess, EventKind::FieldModification].into_iter().zip(modes).filter(|mode| mode.1);
    Ok(Ok(kinds.map(|(kind, _)| Site::new(kind, modifiers.clone(), None)).collect()))
}

pub(super) fn did_you_mean<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let near = nearest(wanted, known);
    if near.is_empty() { String::new() } else { format!(" Did you mean {}?", near.join(" or ")) }
}
