//! Descriptors, written the short way a person would.

pub(super) fn simple(binary_name: &str) -> &str {
    binary_name.rsplit(['.', '/']).next().unwrap_or(binary_name)
}

pub(super) fn field_type(descriptor: &str) -> String {
    next_type(descriptor).map_or_else(|| descriptor.to_owned(), |(name, _)| name)
}

pub(super) fn parameters(descriptor: &str) -> Vec<String> {
    let mut rest = descriptor.trim_start_matches('(');
    let mut types = Vec::new();
    while let Some((name, after)) = next_type(rest) {
        types.push(name);
        rest = after;
    }
    types
}

fn next_type(text: &str) -> Option<(String, &str)> {
    let element = text.trim_start_matches('[');
    let (kind, mut rest) = element.split_at_checked(1)?;
    let name = match kind {
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        "L" => {
            let (name, after) = rest.split_once(';')?;
            rest = after;
            simple(name)
        }
        _ => return None,
    };
    Some((format!("{name}{}", "[]".repeat(text.len() - element.len())), rest))
}
