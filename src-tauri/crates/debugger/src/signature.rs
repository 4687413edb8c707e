//! Between JVM signatures (`Ljava/lang/String;`) and the names that people write.

use hotproof_java::types::Type;

pub fn of_class(name: &str) -> String {
    format!("L{};", name.replace('.', "/"))
}

/// `java/lang/String`, as a class file names a class.
pub fn internal_name(signature: &str) -> &str {
    signature.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(signature)
}

/// `int`, `a.b.Outer$Inner` or `byte[]`.
pub fn type_name(signature: &str) -> String {
    Type::parse(signature).map_or_else(|| signature.to_owned(), |parsed| parsed.to_string())
}

/// The signatures of a method descriptor's parameters.
pub fn parameters(descriptor: &str) -> Vec<&str> {
    let mut rest = descriptor.strip_prefix('(').unwrap_or_default();
    std::iter::from_fn(|| {
        let parameter;
        (parameter, rest) = rest.split_at(Type::parse(rest)?.descriptor().len());
        Some(parameter)
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_descriptor_gives_its_parameter_types() {
        let names: Vec<_> = parameters("(J[[ILa/L$B;[La/C;)La/D;").into_iter().map(type_name).collect();
        assert_eq!(names, ["long", "int[][]", "a.L$B", "a.C[]"]);
    }
}
