//! Edits that a class cannot take once it is loaded.

use std::collections::BTreeSet;

use crate::class::{
    Class, Method, access,
    code::{Op, opcode},
};

const SWITCH_TABLE: &str = "$SwitchMap$";

/// Why a loaded `old` cannot become `new`, each reason naming its member. Empty when it can.
pub fn refusals(old: &Class, new: &Class, initialized: bool) -> Vec<String> {
    let mut reasons = Vec::new();
    if old.super_name != new.super_name {
        reasons.push(format!("its superclass changed from {} to {}", old.super_name, new.super_name));
    }
    if old.interfaces != new.interfaces {
        reasons.push(format!(
            "its interfaces changed from [{}] to [{}]",
            old.interfaces.join(", "),
            new.interfaces.join(", ")
        ));
    }
    if old.access != new.access {
        reasons.push("its modifiers changed".into());
    }
    if initialized && is_switch_table(old) && !switch_tables_hold(old, new) {
        return vec!["a switch on an enum has new or reordered cases, and the JVM has already built its table".into()];
    }

    let fields = |class: &Class| {
        class
            .fields
            .iter()
            .map(|it| (format!("field {}", it.declaration()), it.descriptor.clone(), it.access))
            .collect()
    };
    let (old_fields, new_fields): (Vec<Member>, Vec<Member>) = (fields(old), fields(new));
    let before = reasons.len();
    compare(&old_fields, &new_fields, &mut reasons);
    if reasons.len() == before
        && let Some((moved, _)) = new_fields.iter().zip(&old_fields).find(|(new, old)| new != old)
    {
        reasons.push(format!("{} moved, and the order of fields is fixed", moved.0));
    }
    let methods = |class: &Class| -> Vec<Member> {
        class
            .methods
            .iter()
            .map(|it| (describe(class, it), format!("{}{}", it.name, it.descriptor), it.access))
            .collect()
    };
    compare(&methods(old), &methods(new), &mut reasons);

    let classes = |kind: &str, names: &BTreeSet<String>| -> Vec<Member> {
        names.iter().map(|name| (format!("{kind} {name}"), String::new(), 0)).collect()
    };
    compare(&classes("nested class", &old.nest_members), &classes("nested class", &new.nest_members), &mut reasons);
    let permitted = |class: &Class| classes("permitted subclass", &class.permitted_subclasses);
    compare(&permitted(old), &permitted(new), &mut reasons);
    if initialized {
        reasons.extend(reordered_lambda(old, new));
    }
    reasons
}

/// In words, its exact type, and its modifiers.
type Member = (String, String, u16);

fn compare(old: &[Member], new: &[Member], reasons: &mut Vec<String>) {
    let find = |members: &[Member], wanted: &Member| {
        members.iter().find(|member| (&member.0, &member.1) == (&wanted.0, &wanted.1)).map(|member| member.2)
    };
    let removed: Vec<&Member> = old.iter().filter(|member| find(new, member).is_none()).collect();
    let mut retyped = BTreeSet::new();
    for member in new {
        match find(old, member) {
            None if removed.iter().any(|gone| gone.0 == member.0) => {
                retyped.insert(&member.0);
                reasons.push(format!("the type of {} changed", member.0));
            }
            None => reasons.push(format!("{} was added", member.0)),
            Some(modifiers) if modifiers != member.2 => reasons.push(format!("the modifiers of {} changed", member.0)),
            Some(_) => {}
        }
    }
    reasons
        .extend(removed.iter().filter(|gone| !retyped.contains(&gone.0)).map(|gone| format!("{} was removed", gone.0)));
}

fn describe(class: &Class, method: &Method) -> String {
    let signature = method.signature(class);
    match method.name.as_str() {
        "<clinit>" => signature,
        "<init>" => format!("constructor {signature}"),
        _ if is_lambda(method) => format!("lambda {signature}"),
        _ => format!("method {signature}"),
    }
}

fn is_lambda(method: &Method) -> bool {
    method.access & access::PRIVATE != 0 && method.name.starts_with("lambda$")
}

/// Lambdas are numbered in order. The JVM would accept two that changed places, and each stored one would then run
/// the other's body.
fn reordered_lambda(old: &Class, new: &Class) -> Option<String> {
    let changed: Vec<(&Method, &Method)> = (new.methods.iter().filter(|method| is_lambda(method)))
        .filter_map(|after| Some((old.method(&after.name, &after.descriptor)?, after)))
        .filter(|(before, after)| !before.code.runs_as(&after.code))
        .collect();
    let (_, moved) =
        changed.iter().find(|(_, after)| changed.iter().any(|(other, _)| other.code.runs_as(&after.code)))?;
    Some(format!("{} took the place of another, so a stored one would run the wrong body", describe(new, moved)))
}

fn is_switch_table(class: &Class) -> bool {
    class.fields.iter().any(|field| field.name.starts_with(SWITCH_TABLE))
}

/// Whether `old` is javac's helper class for switches on enums, and the tables it built also serve `new`.
pub fn switch_tables_hold(old: &Class, new: &Class) -> bool {
    is_switch_table(old) && is_switch_table(new) && switch_entries(new).is_subset(&switch_entries(old))
}

/// Each entry is written as `table[CONSTANT.ordinal()] = number`.
fn switch_entries(class: &Class) -> BTreeSet<(&str, i32)> {
    let ops: Vec<&Op> = class.method("<clinit>", "()V").into_iter().flat_map(|method| method.code.ops()).collect();
    let entries = ops.windows(4).filter_map(|window| match window {
        [table, constant, _, Op::Int(number)] if table.operand_of(opcode::GETSTATIC)?.contains(SWITCH_TABLE) => {
            Some((constant.operand_of(opcode::GETSTATIC)?, *number))
        }
        _ => None,
    });
    entries.collect()
}
