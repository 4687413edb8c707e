//! Between JVM signatures (`Ljava/lang/String;`) and the names that people write.

pub const STATIC: u32 = 0x0008;

pub fn of_class(name: &str) -> String {
    format!("L{};", name.replace('.', "/"))
}

/// `java/lang/String`, as a class file names a class.
pub fn internal_name(signature: &str) -> &str {
    signature.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(signature)
}

/// `int`, `a.b.Outer$Inner` or `byte[]`.
pub fn type_name(signature: &str) -> String {
    let element = signature.trim_start_matches('[');
    let name = match element {
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        class => internal_name(class),
    };
    name.replace('/', ".") + &"[]".repeat(signature.len() - element.len())
}

/// The signatures of a method descriptor's parameters.
pub fn parameters(descriptor: &str) -> Vec<&str> {
    let mut rest = descriptor.strip_prefix('(').unwrap_or_default();
    std::iter::from_fn(|| {
        let element = rest.trim_start_matches('[');
        let length = match element.chars().next()? {
            ')' => return None,
            'L' => element.find(';')? + 1,
            other => other.len_utf8(),
        };
        let parameter;
        (parameter, rest) = rest.split_at(rest.len() - element.len() + length);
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
