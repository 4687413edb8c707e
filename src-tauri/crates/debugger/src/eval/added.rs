//! Using the fields and methods that a swap added, which are in companion classes.

use std::sync::Arc;

use hotproof_jdwp::commands::class_type;
use hotproof_jdwp::{ObjectId, Untagged, Value};

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, null_pointer, problem};
use super::invoke::{CoreMethod, Dispatch};
use super::operand::Operand;
use super::places::is_static;
use crate::agent_classes::ADDED_FIELD;
use crate::mirror::{AddedValue, ClassInfo, Field, Method, modifier};

const GET: CoreMethod = (ADDED_FIELD, "get", "(Ljava/lang/Object;)Ljava/lang/Object;");
const SET: CoreMethod = (ADDED_FIELD, "set", "(Ljava/lang/Object;Ljava/lang/Object;)V");

fn gone(name: &str) -> Fault {
    problem(format!("A swap has just removed {name}."))
}

impl Evaluator<'_> {
    async fn holder(&self, class: &ClassInfo, field: &Field) -> Eval<Arc<ClassInfo>> {
        self.session.holder_of(class, field).await?.ok_or_else(|| gone(&field.name))
    }

    async fn table(&mut self, holder: &ClassInfo, field: &Field) -> Eval<Dispatch> {
        self.require_thread(&format!("The added field {}", field.name))?;
        self.initialize(holder).await?;
        self.session.values_of(holder, field).await?.map(Dispatch::Exact).ok_or_else(|| gone(&field.name))
    }

    pub async fn read_added(&mut self, object: Option<ObjectId>, class: &ClassInfo, field: &Field) -> Eval<Value> {
        let holder = self.holder(class, field).await?;
        if is_static(field.modifiers) {
            self.initialize(class).await?;
            self.initialize(&holder).await?;
            return self.static_value(&holder, field).await;
        }
        let object = object.ok_or_else(|| null_pointer(&format!("read the field {}", field.name)))?;
        if let AddedValue::Known(value) = self.session.added_value(object, &holder, field).await? {
            return Ok(value);
        }
        let table = self.table(&holder, field).await?;
        let value = self.call_core(GET, table, vec![object.into()]).await?;
        Ok(self.session.as_held_by(field, value).await?)
    }

    pub async fn write_added(
        &mut self,
        object: Option<ObjectId>,
        class: &ClassInfo,
        field: &Field,
        value: Value,
    ) -> Eval<()> {
        let holder = self.holder(class, field).await?;
        if is_static(field.modifiers) {
            self.initialize(class).await?;
            self.initialize(&holder).await?;
            let values = vec![(field.id, Untagged(value))];
            self.session.send(class_type::SetValues { class: holder.id, values }).await?;
            return Ok(());
        }
        let object = object.ok_or_else(|| null_pointer(&format!("set the field {}", field.name)))?;
        let table = self.table(&holder, field).await?;
        let mut stored = value;
        if field.signature.len() == 1 {
            let boxed = self.boxed(Operand::plain(value)).await?;
            stored = self.in_target(&boxed).await?;
        }
        self.call_core(SET, table, vec![object.into(), stored]).await.map(drop)
    }

    /// `class` has its added members. The receiver goes first, and a constructor takes null in its place.
    pub async fn call_added(
        &mut self,
        class: &Arc<ClassInfo>,
        method: &Method,
        how: Dispatch,
        mut arguments: Vec<Value>,
    ) -> Eval<Value> {
        let (mut class, mut method) = (class.clone(), method.clone());
        if let Dispatch::Virtual(object) = how {
            for level in self.session.lineage(self.session.class_of(object).await?.id).await? {
                let level = self.session.with_added(level).await?;
                let overrides = |it: &&Method| {
                    (&it.name, &it.signature) == (&method.name, &method.signature)
                        && it.modifiers & (modifier::STATIC | modifier::PRIVATE | modifier::SYNTHETIC) == 0
                };
                if let Some(found) = level.methods.iter().find(overrides) {
                    (method, class) = (found.clone(), level.clone());
                    break;
                }
            }
        }
        if method.modifiers & modifier::ADDED == 0 {
            return self.call(&class, method.id, how, arguments).await;
        }
        match how {
            Dispatch::Static => {}
            Dispatch::New => arguments.insert(0, Value::Null),
            Dispatch::Virtual(object) | Dispatch::Exact(object) => arguments.insert(0, object.into()),
        }
        let mut companions = self.session.companions(&class).await?.into_iter();
        let companion = companions.find(|it| it.method(method.id).is_some()).ok_or_else(|| gone(&method.name))?;
        self.initialize(&companion).await?;
        self.call(&companion, method.id, Dispatch::Static, arguments).await
    }
}
