//! One evaluation: its state, and the walk over statements and expressions.
//!
//! A program is walked twice. The dry run finds types and errors, and does nothing to the target but load classes.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use hotproof_java::syntax::{Binary, Expr, Kind, Statement, TypeName};
use hotproof_java::types::{Primitive, Type};
use hotproof_jdwp::{FrameId, ObjectId, Value};

use super::Context;
use super::fault::{Eval, Fault, if_typed, problem};
use super::frame::Site;
use super::invoke::Running;
use super::operand::{Data, Operand};
use crate::mirror::{ClassInfo, Pin};
use crate::session::Session;

/// A variable that the program itself declares.
pub struct Declared {
    pub name: String,
    /// None in a dry run, for a `var` whose value has no type yet.
    pub ty: Option<Type>,
    pub data: Data,
}

pub struct Evaluator<'a> {
    pub context: &'a Context,
    pub session: &'a Session,
    pub dry: bool,
    /// The dry run met a choice of overloads that hangs on a type which only javac knows.
    pub guesses_overload: bool,
    pub declared: Vec<Declared>,
    pub site: Option<Arc<Site>>,
    /// None after an invocation.
    pub frame_id: Option<FrameId>,
    pub this: Option<Value>,
    /// The frame's locals that have been read, by slot. Nobody else can change them.
    pub slots: HashMap<u32, Value>,
    /// The classes behind the names in types. The frame's loader may not see them all.
    pub known: HashMap<String, Arc<ClassInfo>>,
    pub pins: HashMap<ObjectId, Pin>,
    /// From the first invocation on.
    pub running: Option<Running>,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: &'a Context) -> Self {
        Evaluator {
            context,
            session: &context.session,
            dry: false,
            guesses_overload: false,
            declared: Vec::new(),
            site: None,
            frame_id: None,
            this: None,
            slots: HashMap::new(),
            known: HashMap::new(),
            pins: HashMap::new(),
            running: None,
        }
    }

    /// The dry run. With `wanted`, every result must be assignable to that type.
    pub async fn check(&mut self, program: &[Statement], wanted: Option<&Type>) -> Eval<()> {
        self.dry = true;
        let checked = self.block(program, wanted).await;
        self.dry = false;
        checked.map(drop)
    }

    /// Call `check` first.
    pub async fn run(&mut self, program: &[Statement], wanted: Option<&Type>) -> Eval<Operand> {
        match (self.block(program, wanted).await?, wanted) {
            (Some(result), _) => Ok(result),
            (None, None) => Ok(Operand::plain(Value::Void)),
            (None, Some(wanted)) => Err(problem(format!("The block ended without returning a {wanted}."))),
        }
    }

    /// Gives what a `return` in it gave. A dry run goes through every statement and gives nothing.
    fn block<'e>(&'e mut self, all: &'e [Statement], wanted: Option<&'e Type>) -> BoxFuture<'e, Eval<Option<Operand>>> {
        Box::pin(async move {
            let (outer, mut result) = (self.declared.len(), Ok(None));
            for statement in all {
                result = if_typed(self.statement(statement, wanted).await).map(|it| it.flatten().filter(|_| !self.dry));
                if !matches!(result, Ok(None)) {
                    break;
                }
            }
            self.declared.truncate(outer);
            result
        })
    }

    async fn statement(&mut self, statement: &Statement, wanted: Option<&Type>) -> Eval<Option<Operand>> {
        match statement {
            Statement::Declare { declared, name, value, at } => {
                self.declare(declared.as_ref(), name, value.as_ref()).await.map_err(|it| it.at(*at)).map(|()| None)
            }
            Statement::Run(expr) => self.eval(expr).await.map(|_| None),
            Statement::Block(statements) => self.block(statements, wanted).await,
            Statement::If { condition, then, otherwise } => {
                let holds = if_typed(self.condition(condition).await)?.and_then(|it| it.value());
                if self.dry {
                    self.block(then, wanted).await?;
                }
                let takes_first = !self.dry && holds == Some(Value::Boolean(true));
                self.block(if takes_first { then } else { otherwise }, wanted).await
            }
            Statement::Return(value) => match (value, wanted) {
                (Some(value), Some(wanted)) => self.eval_as(value, wanted).await.map(Some),
                (Some(value), None) => self.eval(value).await.map(Some),
                (None, Some(wanted)) => Err(problem(format!("This return needs a value of type {wanted}."))),
                (None, None) => Ok(Some(Operand::plain(Value::Void))),
            },
        }
    }

    async fn declare(&mut self, declared: Option<&TypeName>, name: &str, value: Option<&Expr>) -> Eval<()> {
        if self.declared.iter().any(|it| it.name == name) {
            return Err(problem(format!("The variable {name} is already declared in this block.")));
        }
        let (ty, initial) = match (declared, value) {
            (Some(declared), Some(value)) => {
                let ty = self.resolve_type(declared).await?;
                let initial = if_typed(self.eval_as(value, &ty).await)?;
                (Some(ty), initial)
            }
            (Some(declared), None) => (Some(self.resolve_type(declared).await?), None),
            (None, Some(value)) => {
                let initial = if_typed(self.operand(value).await)?;
                (initial.as_ref().map(|it| it.ty.clone()), initial)
            }
            (None, None) => return Err(problem(format!("var {name} needs a value to take its type from."))),
        };
        let data = match initial {
            Some(initial) if !self.dry => self.lasting(initial).await?.data,
            _ => Data::Absent,
        };
        self.declared.push(Declared { name: name.to_owned(), ty, data });
        Ok(())
    }

    /// Each kind has a future of its own, which keeps the stack small for deep expressions.
    pub fn eval<'e>(&'e mut self, expr: &'e Expr) -> BoxFuture<'e, Eval<Operand>> {
        let work: BoxFuture<'e, Eval<Operand>> = match &*expr.kind {
            Kind::Literal(literal) => Box::pin(async { Ok(Operand::literal(literal)) }),
            Kind::Name(_) | Kind::Select(..) | Kind::Index(..) => Box::pin(async move {
                let place = self.place(expr).await?;
                self.read(&place).await
            }),
            Kind::This(class) => Box::pin(self.qualified_this(class.as_ref())),
            Kind::Super => Box::pin(async { Err(problem("super needs a field or a method after it.")) }),
            Kind::Call { target, name, arguments } => Box::pin(self.method_call(target.as_ref(), name, arguments)),
            Kind::New { class, arguments } => Box::pin(self.construct(class, arguments)),
            Kind::NewArray { array, lengths } => Box::pin(self.sized_array(array, lengths)),
            Kind::Elements { array: Some(array), elements } => Box::pin(async move {
                let ty = self.resolve_type(array).await?;
                self.listed_array(&ty, elements).await
            }),
            Kind::Elements { .. } => Box::pin(async { Err(problem("These elements need an array type.")) }),
            Kind::ClassLiteral(class) => Box::pin(self.class_literal(class)),
            Kind::Cast(target, value) => Box::pin(self.cast_expression(target, value)),
            Kind::InstanceOf(value, class) => Box::pin(self.instance_test(value, class)),
            Kind::Unary(operator, value) => Box::pin(self.unary(*operator, value)),
            Kind::Increment { target, operator, postfix } => Box::pin(self.increment(target, *operator, *postfix)),
            Kind::Binary(operator @ (Binary::And | Binary::Or), a, b) => Box::pin(self.logical(*operator, a, b)),
            Kind::Binary(operator, a, b) => Box::pin(self.binary(*operator, a, b)),
            Kind::Conditional(condition, yes, no) => Box::pin(self.conditional(condition, yes, no)),
            Kind::Assign { target, operator, value } => Box::pin(self.assign(target, *operator, value)),
        };
        Box::pin(async move { work.await.map_err(|fault| fault.at(expr.at)) })
    }

    /// An expression that must have a value.
    pub async fn operand(&mut self, expr: &Expr) -> Eval<Operand> {
        match self.eval(expr).await? {
            Operand { ty: Type::Void, .. } => Err(problem("This method is void, so it gives no value.").at(expr.at)),
            operand => Ok(operand),
        }
    }

    /// A dry run checks them all, also when one has no type.
    pub async fn operands(&mut self, all: &[Expr]) -> Eval<Vec<Operand>> {
        let mut operands = Vec::new();
        for expr in all {
            operands.push(if_typed(self.operand(expr).await)?);
        }
        operands.into_iter().collect::<Option<_>>().ok_or(Fault::Untyped)
    }

    /// With assignment conversion.
    pub fn eval_as<'e>(&'e mut self, expr: &'e Expr, wanted: &'e Type) -> BoxFuture<'e, Eval<Operand>> {
        Box::pin(async move {
            let converted = match (&*expr.kind, wanted) {
                (Kind::Elements { array: None, elements }, Type::Array(_)) => self.listed_array(wanted, elements).await,
                _ => match if_typed(self.operand(expr).await)? {
                    Some(operand) => self.assignable(operand, wanted).await,
                    None => Ok(Operand::typed(wanted.clone())),
                },
            };
            converted.map_err(|fault| fault.at(expr.at))
        })
    }

    pub async fn condition(&mut self, expr: &Expr) -> Eval<Operand> {
        self.eval_as(expr, &Type::Primitive(Primitive::Boolean)).await
    }

    /// A dry run of one expression, in the midst of either run.
    pub async fn type_of(&mut self, expr: &Expr) -> Eval<Option<Operand>> {
        let was_dry = std::mem::replace(&mut self.dry, true);
        let typed = if_typed(self.operand(expr).await);
        self.dry = was_dry;
        typed
    }
}
