//! Running a program that went through the compiler: handing it its variables, and taking them back.

use std::sync::Arc;

use hotproof_java::snippet::{self, THIS};
use hotproof_java::types::{OBJECT, STRING, Type};
use hotproof_jdwp::{ObjectId, Value};

use super::evaluator::Evaluator;
use super::fault::{Eval, Fault};
use super::invoke::{CoreMethod, Dispatch};
use super::operand::Operand;
use super::places::Place;
use super::{Program, numbers};
use crate::compiled::{self, Input, Snippet, Wish};
use crate::error::DebuggerError;

const APPLY: CoreMethod = ("java.util.function.Function", "apply", "(Ljava/lang/Object;)Ljava/lang/Object;");

impl Evaluator<'_> {
    /// By whichever way the program takes. With `wanted`, the result is of that type.
    pub async fn run_program(&mut self, program: &Program, wanted: Option<&Type>) -> Eval<Operand> {
        let statements = match &program.body {
            Ok(statements) => statements,
            Err(reason) => return Box::pin(self.run_compiled(&program.text, reason, wanted)).await,
        };
        self.check(statements, wanted).await?;
        if self.guesses_overload
            && self.site().await?.is_some_and(|site| site.has_declared_types())
            && Box::pin(self.compiles(&program.text, wanted)).await?
        {
            return Box::pin(self.run_compiled(&program.text, "This", wanted)).await;
        }
        self.run(statements, wanted).await
    }

    pub async fn compiles(&mut self, text: &str, wanted: Option<&Type>) -> Eval<bool> {
        match self.snippet(text, "This", wanted).await {
            Ok(_) => Ok(true),
            Err(Fault::Problem(_) | Fault::Debugger(DebuggerError::Tool(_))) => Ok(false),
            Err(fault) => Err(fault),
        }
    }

    async fn snippet(&mut self, text: &str, reason: &str, wanted: Option<&Type>) -> Eval<Arc<Snippet>> {
        let lease = Some(self.require_thread(reason)?);
        let location = self.frame().await?.1.location;
        let (bindings, wanted) = (self.binding_types(text).await?, wanted.map(signature).unwrap_or_default());
        // Defining it may run the thread.
        self.frame_id = None;
        let wish = Wish { location, text, wanted, bindings, lease };
        Ok(compiled::prepare(self.session, &*self.context.sources, wish).await?)
    }

    async fn run_compiled(&mut self, text: &str, reason: &str, wanted: Option<&Type>) -> Eval<Operand> {
        let snippet = self.snippet(text, reason, wanted).await?;
        let mut operands = Vec::new();
        for input in &snippet.inputs {
            let place = self.place_of(input).await?;
            let operand = self.read(&place).await?;
            operands.push((place, operand));
        }
        let mut values = Vec::new();
        for (_, operand) in &operands {
            let boxed = self.boxed(operand.clone()).await?;
            values.push(self.in_target(&boxed).await?);
        }
        let inputs = self.array_of(&Type::Array(Box::new(Type::class(OBJECT))), &values).await?;
        let array = inputs.object().ok_or(Fault::Collected)?;

        self.prepare_for_cancel().await?;
        // Not through the function's own class: the JVM never frees a loader that a debugger has asked a class for.
        let (class, apply) = self.core_method(APPLY).await?;
        let outcome = self.attempt(&class, apply, Dispatch::Virtual(snippet.function.object), vec![inputs]).await;
        for &index in &snippet.assigned {
            self.take_back(array, index, &operands[index].0).await?;
        }
        let result = match outcome? {
            Ok(result) if result.object() == Some(array) => return Ok(Operand::plain(Value::Void)),
            Ok(result) => self.as_it_is(result).await?,
            Err(exception) => return Err(self.threw(exception).await),
        };
        match wanted {
            Some(Type::Primitive(_)) => self.unbox(result).await,
            Some(wanted) => Ok(result.seen_as(wanted.clone())),
            None => Ok(result),
        }
    }

    async fn place_of(&mut self, input: &Input) -> Eval<Place> {
        let name = match input {
            Input::This => THIS,
            Input::Local(local) => &local.name,
            Input::Binding(name) => name,
        };
        match self.variable(name).await? {
            Some(place) => Ok(place),
            None => Err(self.no_variable(name).await?),
        }
    }

    async fn take_back(&mut self, array: ObjectId, index: usize, place: &Place) -> Eval<()> {
        let value = self.session.elements(array, index, 1).await?.pop().unwrap_or(Value::Null);
        let mut operand = self.as_it_is(value).await?;
        if !place.erased.is_reference() {
            operand = self.unbox(operand).await?;
        }
        self.write(place, operand).await.map(drop)
    }

    async fn binding_types(&mut self, text: &str) -> Eval<Vec<(String, Vec<String>)>> {
        let (words, mut types) = (snippet::words(text), Vec::new());
        for (name, _) in self.context.texts.iter().filter(|it| words.contains(it.0)) {
            types.push(((*name).to_owned(), vec![Type::class(STRING).descriptor()]));
        }
        for (name, value) in self.context.values.iter().filter(|it| words.contains(it.0)) {
            let plain = numbers::primitive_of(*value).map_or(Type::class(OBJECT), Type::Primitive);
            let descriptors = match value.object() {
                Some(object) => compiled::descriptors(self.session, object).await?,
                None => vec![plain.descriptor()],
            };
            types.push(((*name).to_owned(), descriptors));
        }
        Ok(types)
    }
}

/// With its type arguments where all are known, since a lambda takes its parameters' types from them.
fn signature(ty: &Type) -> String {
    fn generic(ty: &Type) -> Option<String> {
        Some(match ty {
            Type::Class(name, arguments) if !arguments.is_empty() => {
                format!("L{}<{}>;", name.replace('.', "/"), arguments.iter().map(generic).collect::<Option<String>>()?)
            }
            Type::Array(element) => format!("[{}", generic(element)?),
            Type::Extends(bound) => format!("+{}", generic(bound)?),
            Type::Super(bound) => format!("-{}", generic(bound)?),
            Type::Variable(_) => return None,
            plain => plain.descriptor(),
        })
    }
    generic(ty).unwrap_or_else(|| ty.descriptor())
}
