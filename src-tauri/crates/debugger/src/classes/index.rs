//! Finds every loaded copy of a class.
//!
//! `AllClasses` and `ClassesBySignature` leave out a class that is loaded but not prepared, as after
//! `ClassLoader.loadClass` or `Foo.class`. It would still run its old code, and only its loader's own list shows it.
//! Loaders are known by their prepared classes, so one with none at all is missed, unless it is the system's.

use std::collections::{BTreeSet, HashMap, HashSet};

use futures_util::future::try_join_all;
use hotproof_jdwp::commands::{ClassWithStatus, Command, NamedClass, class_loader, reference_type, vm};
use hotproof_jdwp::{ClassId, ObjectId, TypeTag};

use crate::error::{Result, unless_gone};
use crate::session::Session;
use crate::{inspect, signature};

/// Signatures that lead to no application's loader.
const NOT_THE_APPLICATIONS: [&str; 4] = ["[", "Ljava/", "Ljdk/", "Lsun/"];

/// What never changes about a class, kept for as long as it is loaded.
#[derive(Default)]
pub struct ClassIndex {
    loaders: HashMap<ClassId, ObjectId>,
    unprepared_signatures: HashMap<ClassId, String>,
}

/// The loaded copies of each named class.
pub async fn copies(session: &Session, names: &[&str]) -> Result<Vec<Vec<ClassWithStatus>>> {
    let mut index = session.classes.lock().await;
    let prepared = session.send(vm::AllClasses {}).await?;
    let unprepared = index.unprepared_classes(session, &prepared).await?;

    let signatures: Vec<_> = names.iter().map(|name| signature::of_class(name)).collect();
    let mut found: HashMap<_, _> = signatures.iter().map(|signature| (signature, Vec::new())).collect();
    for NamedClass { tag, id, signature, status } in prepared {
        if let Some(copies) = found.get_mut(&signature) {
            copies.push(ClassWithStatus { tag, id, status });
        }
    }
    for (&id, signature) in &index.unprepared_signatures {
        if let Some(copies) = found.get_mut(signature)
            && let Some(status) = unless_gone(session.send(reference_type::Status { class: id }).await)?
        {
            copies.push(ClassWithStatus { tag: unprepared[&id], id, status });
        }
    }
    let all = found.values().flatten().map(|copy| copy.id).collect();
    let live: HashSet<ClassId> = super::keep_live(session, all, |id| *id).await?.into_iter().collect();
    found.values_mut().for_each(|copies| copies.retain(|copy| live.contains(&copy.id)));
    Ok(signatures.iter().map(|signature| found[signature].clone()).collect())
}

impl ClassIndex {
    async fn unprepared_classes(
        &mut self,
        session: &Session,
        prepared: &[NamedClass],
    ) -> Result<HashMap<ClassId, TypeTag>> {
        let is_own = |class: &&NamedClass| !NOT_THE_APPLICATIONS.iter().any(|start| class.signature.starts_with(start));
        let own = prepared.iter().filter(is_own).map(|class| class.id).collect();
        refresh(session, &mut self.loaders, own, |class| reference_type::ClassLoader { class }).await?;
        let mut loaders: BTreeSet<_> = self.loaders.values().filter_map(|loader| loader.non_null()).collect();
        loaders.extend(inspect::system_loader(session).await?);

        let list = async |loader| unless_gone(session.send(class_loader::VisibleClasses { loader }).await);
        let visible = try_join_all(loaders.into_iter().map(list)).await?.into_iter().flatten().flatten();
        let prepared: HashSet<_> = prepared.iter().map(|class| class.id).collect();
        let unprepared = visible.filter(|class| class.tag != TypeTag::Array && !prepared.contains(&class.id));
        let unprepared: HashMap<_, _> = unprepared.map(|class| (class.id, class.tag)).collect();
        let ids = unprepared.keys().copied().collect();
        refresh(session, &mut self.unprepared_signatures, ids, |class| reference_type::Signature { class }).await?;
        Ok(unprepared)
    }
}

/// Makes `cache` hold the answers for exactly `classes`, asking only about those that are new to it.
async fn refresh<C: Command>(
    session: &Session,
    cache: &mut HashMap<ClassId, C::Reply>,
    classes: HashSet<ClassId>,
    question: fn(ClassId) -> C,
) -> Result<()> {
    cache.retain(|class, _| classes.contains(class));
    let new = classes.into_iter().filter(|class| !cache.contains_key(class));
    let asked: Vec<_> = new.map(|class| (class, session.send(question(class)))).collect();
    for (class, answer) in asked {
        cache.extend(unless_gone(answer.await)?.map(|answer| (class, answer)));
    }
    Ok(())
}
