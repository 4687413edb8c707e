//! The places in code of a line or a method, and what to say when there are none.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::try_join_all;
use hotproof_api::ToolError;
use hotproof_api::debug::Place;
use hotproof_java::bytecode;
use hotproof_jdwp::commands::{Line, method, reference_type};
use hotproof_jdwp::{ClassId, EventKind, Location, Modifier, TypeTag};

use super::binding::{Found, Site, Unbound, did_you_mean};
use crate::error::{Result, unless_gone};
use crate::mirror::{ClassInfo, Method, modifier, written_in};
use crate::session::Session;
use crate::sources::SourceFile;

/// The methods that someone wrote, with their lines. javac gives a bridge the line of its class's name.
async fn written<'a>(session: &Session, class: &'a ClassInfo) -> Result<Vec<(&'a Method, Arc<[Line]>)>> {
    let directory = session.directory().await?;
    let is_written = |method: &&Method| {
        let is_generated = method.modifiers & modifier::BRIDGE != 0
            || method.name.starts_with("access$")
            || directory.is_removed(class, method);
        !is_generated && method.modifiers & (modifier::ABSTRACT | modifier::NATIVE) == 0
    };
    let methods: Vec<_> = class.methods.iter().filter(is_written).collect();
    let tables: Vec<_> = methods.iter().map(|method| session.lines(class.id, method.id)).collect();
    Ok(methods.into_iter().zip(try_join_all(tables).await?).collect())
}

fn site(tag: TypeTag, class: &ClassInfo, method: &Method, index: i64, line: Option<u32>, lambda: Option<u32>) -> Site {
    let location = Location { tag, class: class.id, method: method.id, index };
    let place = Place {
        class_name: written_in(&class.name).into(),
        method_name: Some(class.written_name(method).into()),
        line,
    };
    Site::new(EventKind::Breakpoint, vec![Modifier::LocationOnly(location)], Some((place, lambda)))
}

/// javac numbers the lambdas of a line from left to right.
fn lambda_number(method: &Method) -> Option<u32> {
    method.name.strip_prefix("lambda$")?.rsplit('$').next()?.parse().ok()
}

/// A `catch` that is written on one line has one entry in the line table, for the jump around its handler.
fn handler_after(code: &[u8], start: usize) -> Option<usize> {
    const GOTO: u8 = 167;
    const ASTORE: u8 = 58;
    const ASTORE_0: u8 = 75;
    const ASTORE_3: u8 = 78;
    matches!(code.get(start..)?, [GOTO, _, _, ASTORE | ASTORE_0..=ASTORE_3, ..]).then_some(start + 3)
}

pub async fn on_line(
    session: &Session,
    tag: TypeTag,
    class: &ClassInfo,
    line: u32,
    chosen: Option<u32>,
) -> Result<Vec<Site>> {
    let mut methods = written(session, class).await?;
    methods.retain(|(_, lines)| lines.iter().any(|entry| entry.number == line));
    methods.sort_by_key(|(method, _)| lambda_number(method));
    let (mut sites, mut lambdas) = (Vec::new(), 0);
    for (method, lines) in methods {
        lambdas += u32::from(lambda_number(method).is_some());
        if chosen.is_some_and(|chosen| chosen != lambdas) {
            continue;
        }
        let code = session.send(method::Bytecodes { class: class.id, method: method.id }).await?;
        let mut table: Vec<_> = lines.iter().map(|entry| (entry.index as usize, entry.number)).collect();
        let handlers = table.iter().filter_map(|(start, number)| Some((handler_after(&code, *start)?, *number)));
        let unlisted: Vec<_> = handlers.filter(|(start, _)| table.iter().all(|entry| entry.0 != *start)).collect();
        table.extend(unlisted);
        let starts = bytecode::line_starts(&code, &table, line);
        let lambda = Some(lambdas).filter(|count| *count > 0);
        sites.extend(starts.into_iter().map(|index| site(tag, class, method, index as i64, Some(line), lambda)));
    }
    Ok(sites)
}

pub async fn of_method(session: &Session, tag: TypeTag, class: &ClassInfo, name: &str) -> Found {
    let is_constructor = written_in(&class.name).rsplit(['.', '$']).next() == Some(name);
    let mut methods = written(session, class).await?;
    methods.retain(|(method, _)| class.written_name(method) == if is_constructor { "<init>" } else { name });
    let start = |(method, lines): &(&Method, Arc<[Line]>)| {
        site(tag, class, method, lines.first().map_or(0, |it| it.index), lines.first().map(|it| it.number), None)
    };
    let added = session.with_added(session.class(class.id).await?).await?;
    let is_elsewhere =
        added.methods.iter().any(|method| method.name == name && method.modifiers & modifier::ADDED != 0);
    if !methods.is_empty() || is_elsewhere || written_in(&class.name) != class.name {
        return Ok(Ok(methods.iter().map(start).collect()));
    }
    let types = session.supertypes(class.id).await?;
    Ok(Err(match types.iter().find(|owner| owner.methods.iter().any(|method| method.name == name)) {
        Some(owner) if owner.id == class.id => {
            format!("{}.{name} has no code. Name a class that implements it.", class.name)
        }
        Some(owner) => format!("{} inherits {name} from {}. Name that class.", class.name, owner.name),
        None => {
            let names = class.methods.iter().map(|method| method.name.as_str());
            format!("{} has no method {name}.{}", class.name, did_you_mean(name, names))
        }
    }))
}

/// Why none of the loaded `classes` of a file has a site. The line may still be in one that has not loaded.
pub async fn explain(
    session: &Session,
    classes: &[(ClassId, String)],
    roots: &[String],
    line: u32,
    lambda: Option<u32>,
) -> Result<Unbound> {
    let (mut with_code, mut is_in_method) = (BTreeSet::new(), false);
    let mut missing: BTreeSet<String> = roots.iter().cloned().collect();
    for (id, _) in classes {
        let Some(class) = unless_gone(session.class(*id).await)? else { continue };
        let pool = session.send(reference_type::ConstantPool { class: *id }).await?;
        missing.extend(roots.iter().flat_map(|root| nested_names(&pool.bytes, root)));
        for (method, lines) in written(session, &class).await? {
            let numbers = || lines.iter().map(|entry| entry.number);
            // Field initialisers spread a constructor over the whole class.
            is_in_method |=
                !method.name.starts_with('<') && numbers().any(|it| it < line) && numbers().any(|it| it > line);
            with_code.extend(numbers());
        }
    }
    let is_local = |name: &str| name.split('$').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
    missing.retain(|name| !classes.iter().any(|class| class.1 == *name) && (!is_in_method || is_local(name)));
    let nearest = nearest_lines(&with_code, line);
    Ok(match (missing.first(), lambda) {
        (_, Some(number)) if with_code.contains(&line) => {
            Unbound::Failed(format!("Line {line} has no lambda {number}."))
        }
        (None, _) if with_code.is_empty() => {
            Unbound::Failed("The class has no line numbers. Compile it with -g, or use methodName.".to_owned())
        }
        (None, _) => Unbound::Failed(format!("Line {line} has no code.{nearest}")),
        (Some(name), _) => {
            Unbound::Pending(format!("No loaded class has code on line {line}, and {name} is not loaded yet.{nearest}"))
        }
    })
}

fn nearest_lines(with_code: &BTreeSet<u32>, line: u32) -> String {
    let around = with_code.range(..line).next_back().into_iter().chain(with_code.range(line + 1..).next());
    let around: Vec<_> = around.map(u32::to_string).collect();
    if around.is_empty() { String::new() } else { format!(" Nearest lines with code: {}.", around.join(", ")) }
}

/// The texts of a constant pool, and whatever else looks like one: the tag 1 and a two-byte length.
pub fn pool_texts(pool: &[u8]) -> impl Iterator<Item = &str> {
    (0..pool.len()).filter_map(|at| {
        let [1, high, low, text @ ..] = &pool[at..] else { return None };
        str::from_utf8(text.get(..usize::from(u16::from_be_bytes([*high, *low])))?).ok()
    })
}

fn nested_names(pool: &[u8], root: &str) -> Vec<String> {
    let start = format!("{}$", root.replace('.', "/"));
    pool_texts(pool).filter(|text| text.starts_with(&start)).map(|text| text.replace('/', ".")).collect()
}

/// Refuses a line that the source alone shows to have no code, so that the mistake need not wait for its class.
pub fn refuse_text_without_code(source: &SourceFile, line: u32) -> std::result::Result<(), ToolError> {
    let mut in_comment = false;
    let may_have_code = |(text, _): &(&str, u32)| {
        let text = text.trim();
        let is_comment = in_comment || text.starts_with("/*");
        in_comment = is_comment && !text.contains("*/");
        let text = if is_comment { text.split_once("*/").unwrap_or_default().1 } else { text };
        !text.is_empty()
            && !["//", "import ", "package "].iter().any(|start| text.starts_with(start) && !text.contains('{'))
    };
    let with_code: BTreeSet<u32> =
        source.text.lines().zip(1..).filter(may_have_code).map(|(_, number)| number).collect();
    if with_code.contains(&line) {
        return Ok(());
    }
    Err(ToolError::invalid(format!("Line {line} of {} has no code.{}", source.origin, nearest_lines(&with_code, line))))
}
