//! Java text that javac compiles, as if it stood at a place in the target's code, and that runs in the target.

mod cache;
mod compiler;
mod define;

use std::sync::Arc;

use hotproof_java::snippet::{self, Order, THIS};
use hotproof_java::syntax::Outline;
use hotproof_jdwp::{Location, ObjectId};

pub use cache::SnippetCache;
pub use compiler::{Compiler, rejected};
pub(crate) use define::{byte_array, define_alone, trusted_lookup};

use crate::calls::Runner;
use crate::error::{Result, unless_gone};
use crate::mirror::{ClassInfo, Local, Pin, modifier};
use crate::session::Session;
use crate::sources::Sources;
use crate::suspension::Lease;

/// Compiled text whose classes are defined in the target. They can be unloaded once this is dropped.
pub struct Snippet {
    /// What `function` takes, in order.
    pub inputs: Vec<Input>,
    /// The positions of the inputs that the text may assign to.
    pub assigned: Vec<usize>,
    /// A `java.util.function.Function<Object[], Object>`, which any number of threads may call at once. It takes the
    /// inputs boxed, gives the result boxed, or the array itself for none, and throws whatever the text throws,
    /// checked or not. It stores the inputs that it may assign to back into the array.
    pub function: Pin,
}

#[derive(Clone, Debug)]
pub enum Input {
    This,
    Local(Local),
    /// A mark or a binding such as `$exception`, with the `$`.
    Binding(String),
}

/// What a snippet is made from.
pub struct Wish<'a> {
    pub location: Location,
    pub text: &'a str,
    /// The signature of the result, such as `Z` for a condition. Empty when any result will do, or none.
    pub wanted: String,
    /// The bindings beside the marks, each with the descriptors that `descriptors` gives for its value.
    pub bindings: Vec<(String, Vec<String>)>,
    /// The thread that defines the classes. With none, an idle thread is borrowed, so that no stop is needed.
    pub lease: Option<&'a Lease>,
}

/// What javac refuses is EVALUATION_FAILED, pointing at the place in the text.
pub async fn prepare(session: &Session, sources: &dyn Sources, wish: Wish<'_>) -> Result<Arc<Snippet>> {
    let Wish { location, text, wanted, bindings: mut variables, lease } = wish;
    let (class, (locals, hidden)) = (session.class(location.class).await?, session.locals(location).await?);
    let class = session.with_added(session.host_of(class).await?).await?;
    variables.extend(marks(session, text).await?);
    let signatures = |local: &Local| [&local.generic, &local.signature].map(String::clone).into_iter();
    variables.extend(locals.iter().map(|it| (it.name.clone(), signatures(it).filter(|it| !it.is_empty()).collect())));
    let method = class.method(location.method);
    if method.is_none_or(|method| method.modifiers & (modifier::STATIC | modifier::NATIVE) == 0) {
        variables.push((THIS.to_owned(), vec![class.signature.clone()]));
    }
    let order = Order {
        text: text.to_owned(),
        class_name: class.name.clone(),
        method_name: method.map(|method| method.name.clone()).unwrap_or_default(),
        method_descriptor: method.map(|method| method.signature.clone()).unwrap_or_default(),
        wanted,
        variables,
        ..Order::default()
    };
    let cell = session.snippets.cell(&class, &order, locals.iter().map(|local| local.slot).collect());
    let compile = || async {
        let order = with_imports(order, &class, sources).await;
        let product = match sources.compiler().snippet(&order).await? {
            Ok(product) => product,
            Err(rejection) => return Result::Ok(Err(rejection)),
        };
        let function = define::define(&Runner::on(session, lease.cloned()), &product, class.loader).await?;
        let input = |(name, _): &(String, bool)| match locals.iter().rfind(|local| local.name == *name) {
            _ if name == THIS => Input::This,
            Some(local) => Input::Local(local.clone()),
            None => Input::Binding(name.clone()),
        };
        let assigned = (0..product.inputs.len()).filter(|index| product.inputs[*index].1).collect();
        Ok(Ok(Arc::new(Snippet { inputs: product.inputs.iter().map(input).collect(), assigned, function })))
    };
    Box::pin(cell.get_or_try_init(compile)).await?.clone().map_err(|mut rejection| {
        rejection.message.extend(hidden.filter(|_| !rejection.unknown.is_empty()).map(|why| format!(" {why}")));
        rejected(&rejection, text).into()
    })
}

/// Of an object's class and all its supertypes, since source code may have no name for the class itself.
pub async fn descriptors(session: &Session, object: ObjectId) -> Result<Vec<String>> {
    let class = session.class_of(object).await?;
    if class.signature.starts_with('[') {
        return Ok(vec![class.signature.clone()]);
    }
    Ok(session.supertypes(class.id).await?.iter().map(|it| it.signature.clone()).collect())
}

async fn marks(session: &Session, text: &str) -> Result<Vec<(String, Vec<String>)>> {
    let mut found = Vec::new();
    for name in snippet::words(text) {
        let marked = name.strip_prefix('$').and_then(|label| Some(session.handles.marks.lock().get(label)?.object));
        if let Some(object) = marked {
            found.extend(unless_gone(descriptors(session, object).await)?.map(|types| (name.to_owned(), types)));
        }
    }
    Ok(found)
}

async fn with_imports(order: Order, class: &ClassInfo, sources: &dyn Sources) -> Order {
    let source = sources.of_class(&class.name, class.source_file.as_deref()).await;
    let imports = source.map(|source| Outline::of(&source.text).imports).unwrap_or_default().into_iter();
    let imports = imports.map(|it| format!("{}{}.{}", if it.is_static { "static " } else { "" }, it.from, it.name));
    Order { imports: imports.collect(), other_classes: project_classes(sources, &order.text).await, ..order }
}

/// The project's classes that words of a text name, or nearly name.
pub async fn project_classes(sources: &dyn Sources, text: &str) -> Vec<String> {
    let mut classes = Vec::new();
    for word in snippet::words(text).into_iter().filter(|word| word.starts_with(char::is_uppercase)) {
        classes.extend(sources.classes_like(word).await);
    }
    classes
}
