//! The JDK's objects that read best as one text, which is made from their fields.

use hotproof_java::print::{decimal, escaped, magnitude, one_line};
use hotproof_jdwp::commands::{class_object, reference_type};
use hotproof_jdwp::{ObjectId, Value};

use super::object::{Object, Reader, View, integer, unexpected};
use super::time;
use crate::error::Result;
use crate::signature::type_name;

/// About 3,850 digits.
const MAX_WORDS: usize = 400;

#[derive(Clone, Copy)]
enum Text {
    Builder,
    /// A string in this field, quoted.
    Quoted(&'static str),
    /// A string in this field, as it is.
    Bare(&'static str),
    Integer,
    Decimal,
    Time,
    Date,
    Uuid,
    Uri,
    Class,
    Optional,
    Atomic,
    AtomicBoolean,
    Adder,
}

fn kind(class: &str) -> Option<Text> {
    Some(match class.strip_prefix("java.")? {
        "lang.StringBuilder" | "lang.StringBuffer" => Text::Builder,
        "lang.Throwable" => Text::Quoted("detailMessage"),
        "lang.Thread" => Text::Quoted("name"),
        "lang.Class" => Text::Class,
        "io.File" => Text::Bare("path"),
        "net.URI" => Text::Uri,
        "math.BigInteger" => Text::Integer,
        "math.BigDecimal" => Text::Decimal,
        "time.ZoneOffset" | "time.ZoneRegion" => Text::Bare("id"),
        "util.Date" | "sql.Timestamp" => Text::Date,
        "util.UUID" => Text::Uuid,
        "util.Optional" | "util.OptionalInt" | "util.OptionalLong" | "util.OptionalDouble" => Text::Optional,
        name if name.strip_prefix("time.").is_some_and(|name| time::TYPES.contains(&name)) => Text::Time,
        name => match name.strip_prefix("util.concurrent.atomic.")? {
            "AtomicInteger" | "AtomicLong" | "AtomicReference" => Text::Atomic,
            "AtomicBoolean" => Text::AtomicBoolean,
            "LongAdder" => Text::Adder,
            _ => return None,
        },
    })
}

impl Reader<'_> {
    /// `None` for an object that has no text of its own. `within` ends with the object.
    pub async fn own_text(&self, object: &Object, room: usize, within: &[ObjectId]) -> Result<Option<String>> {
        let Some((level, kind)) = object.nearest(kind) else { return Ok(None) };
        let view = self.view(object, level).await?;
        Ok(Some(match kind {
            Text::Builder => self.string(object.id, room).await?,
            Text::Quoted(field) => match view.link(field)? {
                Some(string) => self.string(string, room).await?,
                None => String::new(),
            },
            Text::Bare(field) => self.bare(view.object(field)?, room).await?,
            Text::Integer => self.digits(&view).await?.unwrap_or_else(|size| size),
            Text::Decimal => {
                let unscaled = match view.number("intCompact")? {
                    i64::MIN => self.digits(&self.follow(&view, "intVal").await?).await?,
                    compact => Ok(compact.to_string()),
                };
                let scale = view.number("scale")?;
                unscaled.map_or_else(|size| format!("{size}, scale {scale}"), |digits| decimal(&digits, scale as i32))
            }
            Text::Time => self.time(&view).await?,
            Text::Date => self.date(&view).await?,
            Text::Uuid => {
                let hex = format!("{:016x}{:016x}", view.number("mostSigBits")?, view.number("leastSigBits")?);
                [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
            }
            Text::Uri => self.uri(&view, room).await?,
            Text::Class => {
                let class = self.session.send(class_object::ReflectedType { object: object.id }).await?.id;
                one_line(&type_name(&self.session.send(reference_type::Signature { class }).await?))
            }
            Text::Optional => {
                let name = view.class.name.trim_start_matches("java.util.");
                match view.get("value")? {
                    value if value == Value::Null || (view.has("isPresent") && !view.is_set("isPresent")) => {
                        format!("{name}.empty")
                    }
                    value => {
                        format!("{name}[{}]", self.render(value, room.saturating_sub(name.len() + 2), within).await?)
                    }
                }
            }
            Text::Atomic => self.render(view.get("value")?, room, within).await?,
            Text::AtomicBoolean => (view.number("value")? != 0).to_string(),
            Text::Adder => self.striped(&view, "base", "cells").await?.to_string(),
        }))
    }

    /// A string without quotes, on one line.
    pub async fn bare(&self, string: ObjectId, room: usize) -> Result<String> {
        let (units, total) = self.session.text(string, 0, room).await?;
        Ok(escaped(&units, None) + if units.len() < total { "…" } else { "" })
    }

    /// A BigInteger's sign and digits, or else how large it is.
    async fn digits(&self, view: &View) -> Result<std::result::Result<String, String>> {
        let (array, is_negative) = (view.object("mag")?, view.number("signum")? < 0);
        let length = self.session.array_length(array).await?;
        if length > MAX_WORDS {
            let sign = if is_negative { "negative" } else { "positive" };
            return Ok(Err(format!("{sign}, about {} bits", length * 32)));
        }
        let words = self.session.elements(array, 0, length).await?;
        let digits = magnitude(words.into_iter().filter_map(integer).map(|word| word as u32).collect());
        Ok(Ok(if is_negative { format!("-{digits}") } else { digits }))
    }

    async fn date(&self, view: &View) -> Result<String> {
        // After a setter such as `setYear`, `fastTime` is stale until the date is next used.
        if let Some(calendar) = view.link("cdate")?
            && !self.open(calendar).await?.is_set("normalized")
        {
            return Err(unexpected("cdate"));
        }
        let millis = view.number("fastTime")?;
        let nanos = millis.rem_euclid(1000) * 1_000_000 + view.number("nanos").unwrap_or(0);
        Ok(time::instant(millis.div_euclid(1000), nanos))
    }

    /// A URI that was made from another has no text until something asks for it.
    async fn uri(&self, view: &View, room: usize) -> Result<String> {
        if let Some(string) = view.link("string")? {
            return self.bare(string, room).await;
        }
        let parts: &[_] = match view.link("path")? {
            Some(_) => &[("", "scheme", ":"), ("//", "authority", ""), ("", "path", ""), ("?", "query", "")],
            None => &[("", "scheme", ":"), ("", "schemeSpecificPart", "")],
        };
        let mut text = String::new();
        for (before, field, after) in [parts, &[("#", "fragment", "")]].concat() {
            if let Some(part) = view.link(field)? {
                text += &format!("{before}{}{after}", self.bare(part, room).await?);
            }
        }
        Ok(text)
    }
}
