//! Descriptors, written the short way a person would.

use crate::types::{MethodType, Type};

pub(super) fn simple(binary_name: &str) -> &str {
    binary_name.rsplit(['.', '/']).next().unwrap_or(binary_name)
}

pub(super) fn field_type(descriptor: &str) -> String {
    Type::parse(descriptor).map_or_else(|| descriptor.to_owned(), |parsed| short(&parsed))
}

pub(super) fn parameters(descriptor: &str) -> Vec<String> {
    MethodType::parse(descriptor).map(|method| method.parameters.iter().map(short).collect()).unwrap_or_default()
}

fn short(erased: &Type) -> String {
    simple(&erased.to_string()).to_owned()
}
