//! Turns JSON into arguments. Nothing is rounded, cut or defaulted to make it fit.

use hotproof_jdwp::Value;
use hotproof_jdwp::commands::{class_type, reference_type};
use serde_json::Value as Json;

use super::Argument;
use super::methods::Method;
use super::once::Handle;
use super::runner::Runner;
use crate::error::{DebuggerError, Result};
use crate::{inspect, signature};

const ENUM_CONSTANT: u32 = 0x4000;
const BOXES: [(&str, &str); 8] = [
    ("Z", "java.lang.Boolean"),
    ("B", "java.lang.Byte"),
    ("C", "java.lang.Character"),
    ("S", "java.lang.Short"),
    ("I", "java.lang.Integer"),
    ("J", "java.lang.Long"),
    ("F", "java.lang.Float"),
    ("D", "java.lang.Double"),
];

/// The method's arguments as objects in the target, in the order of its parameters.
pub async fn build(runner: &Runner<'_>, method: &Method, handle: &Handle, given: &[Argument]) -> Result<Vec<Value>> {
    let names = method.parameter_names(runner.session).await?;
    if names.len() != given.len() {
        let message = format!("{method} takes {} arguments, but {} were given.", names.len(), given.len());
        return Err(DebuggerError::InvalidCall { message, options: vec![method.to_string()] });
    }
    let mut values = Vec::new();
    let signatures = signature::parameters(&method.descriptor);
    for (position, content) in arrange(&names, given).into_iter().enumerate() {
        let name = names[position].clone().unwrap_or_else(|| (position + 1).to_string());
        let parameter = Parameter { runner, handle, position, name, signature: signatures[position] };
        values.push(parameter.convert(content).await?);
    }
    Ok(values)
}

/// An argument that names a parameter goes there. The others fill the remaining places in order.
fn arrange<'a>(names: &[Option<String>], given: &'a [Argument]) -> Vec<&'a Json> {
    let mut places = vec![None; names.len()];
    let mut others = Vec::new();
    for argument in given {
        match names.iter().position(|name| name.is_some() && *name == argument.name) {
            Some(position) if places[position].is_none() => places[position] = Some(&argument.content),
            _ => others.push(&argument.content),
        }
    }
    let mut others = others.into_iter();
    places.into_iter().filter_map(|place| place.or_else(|| others.next())).collect()
}

struct Parameter<'a> {
    runner: &'a Runner<'a>,
    handle: &'a Handle,
    position: usize,
    name: String,
    signature: &'a str,
}

impl Parameter<'_> {
    async fn convert(&self, content: &Json) -> Result<Value> {
        let (runner, type_name) = (self.runner, signature::type_name(self.signature));
        let text = match content {
            Json::Null if self.signature.len() > 1 => return Ok(Value::Null),
            Json::String(text) => text.clone(),
            Json::Null | Json::Bool(_) | Json::Number(_) => content.to_string(),
            Json::Array(_) | Json::Object(_) => return Err(self.needs_the_agent()),
        };
        let misfit = || self.refuse(&format!("cannot take the value {:.100}", content.to_string()), Vec::new());
        if let Some((tag, class)) = BOXES.iter().find(|(tag, class)| *tag == self.signature || *class == type_name) {
            let value = primitive(tag, &text).ok_or_else(misfit)?;
            return runner.run(&format!("{class}.valueOf({tag})"), &[value]).await;
        }
        match type_name.as_str() {
            "java.lang.String" | "java.lang.CharSequence" => runner.string(&text).await,
            "java.lang.Object" if content.is_string() => runner.string(&text).await,
            "java.math.BigDecimal" | "java.math.BigInteger" => {
                let constructor = format!("{type_name}.<init>(Ljava/lang/String;)");
                runner.try_run(&constructor, &[runner.string(&text).await?]).await?.map_err(|_| misfit())
            }
            _ => self.enum_constant(&text).await,
        }
    }

    async fn enum_constant(&self, name: &str) -> Result<Value> {
        let (runner, session) = (self.runner, self.runner.session);
        let class_object = self.handle.parameter_class(runner, self.position).await?;
        let class = runner.reflected_class(class_object).await?;
        match session.send(class_type::Superclass { class }).await?.non_null() {
            Some(superclass) if inspect::class_name(session, superclass).await? == "java.lang.Enum" => {}
            _ => return Err(self.needs_the_agent()),
        }
        let value_of = "java.lang.Enum.valueOf(Ljava/lang/Class;Ljava/lang/String;)";
        let exception = match runner.try_run(value_of, &[class_object, runner.string(name).await?]).await? {
            Ok(constant) => return Ok(constant),
            Err(exception) => runner.summary(exception).await?,
        };
        let fields = session.send(reference_type::Fields { class }).await?.into_iter();
        let constants = fields.filter(|field| field.modifiers & ENUM_CONSTANT != 0).map(|field| field.name);
        Err(self.refuse(&format!("cannot take that value ({exception:.200})"), constants.collect()))
    }

    fn needs_the_agent(&self) -> DebuggerError {
        let reason = "needs the agent for this value. The debugger alone passes primitives, their boxes, \
                      String, BigDecimal, BigInteger, enums and null";
        self.refuse(reason, Vec::new())
    }

    fn refuse(&self, reason: &str, options: Vec<String>) -> DebuggerError {
        let message = format!("Parameter {} ({}) {reason}.", self.name, signature::type_name(self.signature));
        DebuggerError::InvalidCall { message, options }
    }
}

fn primitive(tag: &str, text: &str) -> Option<Value> {
    // JSON does not tell 5 from 5.0, but from 2^53 on a number written that way has lost digits.
    let whole = text.strip_suffix(".0").filter(|digits| digits.len() < 16).unwrap_or(text);
    let fits = |is_infinite: bool| !is_infinite || text.ends_with("Infinity");
    Some(match tag {
        "Z" => Value::Boolean(text.parse().ok()?),
        "B" => Value::Byte(whole.parse().ok()?),
        "C" => Value::Char(u16::try_from(u32::from(text.parse::<char>().ok()?)).ok()?),
        "S" => Value::Short(whole.parse().ok()?),
        "I" => Value::Int(whole.parse().ok()?),
        "J" => Value::Long(whole.parse().ok()?),
        "F" => Value::Float(text.parse().ok().filter(|value: &f32| fits(value.is_infinite()))?),
        _ => Value::Double(text.parse().ok().filter(|value: &f64| fits(value.is_infinite()))?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_does_not_fit_its_type_is_refused() {
        let misfits = [("B", "128"), ("I", "1.5"), ("J", "9007199254740992.0"), ("F", "1e39"), ("C", "😀"), ("Z", "1")];
        for (tag, text) in misfits {
            assert_eq!(primitive(tag, text), None, "{text} as {tag}");
        }
        assert_eq!(primitive("I", "5.0"), Some(Value::Int(5)));
        assert_eq!(primitive("D", "-Infinity"), Some(Value::Double(f64::NEG_INFINITY)));
    }
}
