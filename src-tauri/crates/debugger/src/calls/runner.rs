//! Runs the JDK's own methods on a borrowed thread, and keeps what they return from being collected.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hotproof_jdwp::commands::{INVOKE_SINGLE_THREADED, Invoked, class_object, class_type, object, reference_type, vm};
use hotproof_jdwp::{ClassId, MethodId, ObjectId, Value};

use super::idle_thread;
use crate::error::{DebuggerError, Result};
use crate::inspect;
use crate::mirror::{Pin, modifier};
use crate::session::Session;
use crate::suspension::Lease;

/// A new object can be collected before the command that guards it arrives. It is then made again.
const MAX_ATTEMPTS: usize = 200;
pub const FOR_NAME: &str = "java.lang.Class.forName(Ljava/lang/String;ZLjava/lang/ClassLoader;)";

/// What a method returned, or the exception that it threw.
pub type Completion = std::result::Result<Value, ObjectId>;

#[derive(Clone, Copy)]
pub struct JdkMethod {
    class: ClassId,
    method: MethodId,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Static,
    Instance,
    Constructor,
}

/// Borrows a thread when it first needs one. Dropping it gives back the thread and the objects that it guards.
pub struct Runner<'a> {
    pub session: &'a Session,
    stop: tokio::sync::Mutex<Option<Lease>>,
    guarded: Mutex<Vec<Pin>>,
}

impl<'a> Runner<'a> {
    pub fn new(session: &'a Session) -> Runner<'a> {
        Runner::on(session, None)
    }

    /// With a lease it uses that thread, and borrows none.
    pub fn on(session: &'a Session, lease: Option<Lease>) -> Runner<'a> {
        Runner { session, stop: lease.into(), guarded: Mutex::default() }
    }

    pub async fn give_thread_back(&self) {
        self.stop.lock().await.take();
    }

    /// Like `try_run`, for a method that has no reason to throw.
    pub async fn run(&self, method: &str, arguments: &[Value]) -> Result<Value> {
        match self.try_run(method, arguments).await? {
            Ok(value) => Ok(value),
            Err(exception) => {
                Err(DebuggerError::Unexpected(format!("{method} threw {}", self.summary(exception).await?)))
            }
        }
    }

    /// `method` is `a.b.Class.name(PARAMETER_SIGNATURES)`, and a receiver is the first argument. JDWP checks no
    /// argument's type. The method may run more than once if it returns an object.
    pub async fn try_run(&self, method: &str, arguments: &[Value]) -> Result<Completion> {
        self.complete(self.find_method(method).await?, arguments).await
    }

    /// Like `try_run`, for a static method of any class that is initialised.
    pub async fn try_static(&self, class: ClassId, method: MethodId, arguments: &[Value]) -> Result<Completion> {
        self.complete(JdkMethod { class, method, kind: Kind::Static }, arguments).await
    }

    /// Keeps a result beyond the life of this runner.
    pub async fn keep(&self, result: Value) -> Result<Pin> {
        self.session.pin(expect_object(result)?).await?.ok_or_else(collected_every_time)
    }

    async fn complete(&self, found: JdkMethod, arguments: &[Value]) -> Result<Completion> {
        for _ in 0..MAX_ATTEMPTS {
            let Invoked { value, exception } = self.invoke(found, arguments).await?;
            let completion = exception.object().map_or(Ok(value), Err);
            if self.guard(completion.unwrap_or(exception)).await? {
                return Ok(completion);
            }
        }
        Err(collected_every_time())
    }

    pub async fn string(&self, text: &str) -> Result<Value> {
        for _ in 0..MAX_ATTEMPTS {
            let string = self.session.send(vm::CreateString { text: text.into() }).await?.into();
            if self.guard(string).await? {
                return Ok(string);
            }
        }
        Err(collected_every_time())
    }

    /// Keeps an object for as long as this runner lives. False when it has been collected already.
    pub async fn guard(&self, value: Value) -> Result<bool> {
        let Some(object) = value.object() else { return Ok(true) };
        Ok(self.session.pin(object).await?.map(|pin| self.guarded().push(pin)).is_some())
    }

    /// Links a class without initialising it, as a side effect of asking for its public fields. Gives what was thrown.
    pub async fn link(&self, class: ClassId) -> Result<Option<ObjectId>> {
        let arguments = [self.class_object(class).await?, Value::Boolean(true)];
        Ok(self.try_run("java.lang.Class.getDeclaredFields0(Z)", &arguments).await?.err())
    }

    pub async fn class_object(&self, class: ClassId) -> Result<Value> {
        let object = self.session.send(reference_type::ClassObject { class }).await?.into();
        self.guard(object).await?;
        Ok(object)
    }

    pub async fn reflected_class(&self, class_object: Value) -> Result<ClassId> {
        Ok(self.session.send(class_object::ReflectedType { object: expect_object(class_object)? }).await?.id)
    }

    /// A class of the JDK, initialised, because an invocation through JDWP does not see to that.
    pub async fn jdk_class(&self, name: &str) -> Result<ClassId> {
        if let Some(class) = inspect::prepared_class(self.session, name).await?
            && class.status.is_initialized()
        {
            return Ok(class.id);
        }
        let arguments = [self.string(name).await?, Value::Boolean(true), Value::Null];
        self.reflected_class(Box::pin(self.run(FOR_NAME, &arguments)).await?).await
    }

    /// An exception's class and message, read without running any of its code.
    pub async fn summary(&self, exception: ObjectId) -> Result<String> {
        let session = self.session;
        let class_name = inspect::class_name(session, inspect::class_of(session, exception).await?).await?;
        let message = inspect::text(session, inspect::field(session, exception, &["detailMessage"]).await?).await?;
        Ok(message.map_or(class_name.clone(), |message| format!("{class_name}: {message}")))
    }

    async fn find_method(&self, wanted: &str) -> Result<JdkMethod> {
        if let Some(known) = self.session.jdk_methods.lock().await.get(wanted) {
            return Ok(*known);
        }
        let missing = || DebuggerError::Unexpected(format!("it has no {wanted}"));
        let (qualified_name, parameters) = wanted.split_at(wanted.find('(').ok_or_else(missing)?);
        let (class_name, name) = qualified_name.rsplit_once('.').ok_or_else(missing)?;
        let class = self.jdk_class(class_name).await?;
        let methods = self.session.send(reference_type::Methods { class }).await?;
        let method = methods.iter().find(|method| method.name == name && method.signature.starts_with(parameters));
        let method = method.ok_or_else(missing)?;
        let kind = match name {
            "<init>" => Kind::Constructor,
            _ if method.modifiers & modifier::STATIC != 0 => Kind::Static,
            _ => Kind::Instance,
        };
        let found = JdkMethod { class, method: method.id, kind };
        self.session.jdk_methods.lock().await.insert(wanted.to_owned(), found);
        Ok(found)
    }

    async fn invoke(&self, JdkMethod { class, method, kind }: JdkMethod, arguments: &[Value]) -> Result<Invoked> {
        let mut borrowed = self.stop.lock().await;
        let stop = match &mut *borrowed {
            Some(stop) => stop,
            none => none.insert(idle_thread::stop_one(self.session).await?),
        };
        let (thread, options, mut arguments) = (stop.thread(), INVOKE_SINGLE_THREADED, arguments.to_vec());
        match kind {
            Kind::Static => stop.invoke(class_type::InvokeMethod { class, thread, method, arguments, options }).await,
            Kind::Constructor => {
                stop.invoke(class_type::NewInstance { class, thread, method, arguments, options }).await
            }
            Kind::Instance => {
                let object = expect_object(arguments.remove(0))?;
                stop.invoke(object::InvokeMethod { object, thread, class, method, arguments, options }).await
            }
        }
    }

    fn guarded(&self) -> MutexGuard<'_, Vec<Pin>> {
        self.guarded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn expect_object(value: Value) -> Result<ObjectId> {
    value.object().ok_or_else(|| DebuggerError::Unexpected(format!("it gave {value:?} in place of an object")))
}

fn collected_every_time() -> DebuggerError {
    DebuggerError::Unexpected("it collects garbage so often that no new object could be kept".to_owned())
}
